//! Builds the effect descriptor: a JSON tree of labelled fields that tools can show.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{CookedEffect, CookedEmitter, CustomStage, Field};
use crate::effect::source::Shape;

/// The capabilities that the descriptor reports as fully supported.
const EXECUTABLE_CAPABILITIES: [&str; 9] = [
    "wgsl-behavior",
    "multi-emitter",
    "deterministic-replay",
    "emitter-visibility",
    "runtime-parameters",
    "custom-attributes",
    "force-fields",
    "renderer-semantics",
    "material-particle-inputs",
];

impl CookedEffect {
    /// Returns the descriptor that `emberscope describe` prints.
    pub fn describe(&self) -> Value {
        let emitters =
            || self.emitters.iter().enumerate().map(|(index, emitter)| (format!("emitters[{index}]"), emitter));
        let mut dependencies = Vec::new();
        let mut listed = HashSet::new();
        for Dependency { kind, identity, path } in
            emitters().flat_map(|(path, emitter)| dependencies_of(&path, emitter))
        {
            if listed.insert((kind, identity.clone())) {
                dependencies.push(json!({ "kind": kind, "identity": identity, "sourcePath": path }));
            }
        }
        let partial = json!({ "id": "data-interfaces", "state": "partial", "reason": "the host must provide each declared interface" });
        let capabilities =
            EXECUTABLE_CAPABILITIES.iter().map(|id| json!({ "id": id, "state": "executable" })).chain([partial]);
        json!({
            "version": 1,
            "assetGuid": self.guid.to_string(),
            "schemaVersion": 3,
            "artifactFingerprint": self.fingerprint,
            "emitters": emitters().map(|(path, emitter)| emitter_node(&path, emitter)).collect::<Value>(),
            "timeline": self.emitters.iter().map(timeline).collect::<Value>(),
            "dependencies": dependencies,
            "capabilities": capabilities.collect::<Value>(),
        })
    }
}

/// Describes an emitter's spawn schedule as one track of the timeline.
fn timeline(emitter: &CookedEmitter) -> Value {
    let mut track = json!({ "emitterId": emitter.source.id, "rate": 0, "bursts": [] });
    for (key, value) in emitter.source.authored["schedule"].as_object().into_iter().flatten() {
        track[key] = value.clone();
    }
    track
}

/// A module, an asset or a data interface that an emitter needs.
struct Dependency {
    kind: &'static str,
    identity: String,
    /// The JSON path at which the effect refers to the dependency.
    path: String,
}

fn dependencies_of(emitter_path: &str, emitter: &CookedEmitter) -> Vec<Dependency> {
    let CookedEmitter { source, program, .. } = emitter;
    let mut dependencies = Vec::new();
    let mut add = |kind, identity: &str, key: &str| {
        dependencies.push(Dependency { kind, identity: identity.to_owned(), path: format!("{emitter_path}.{key}") });
    };
    add("module", &source.module.name, "program.module");
    for name in &program.imports {
        add("module", name, "program.imports");
    }
    for (index, field) in source.force_fields.iter().enumerate() {
        if let Some((file, _)) = &field.grid {
            add("asset", &file.name, &format!("forceFields[{index}].texture"));
        }
    }
    for (index, renderer) in source.renderers.iter().enumerate() {
        if let Some(material) = &renderer.material {
            add("asset", &material.name, &format!("renderers[{index}].material"));
        }
        if let Shape::Mesh { mesh: Some(mesh), .. } = &renderer.shape {
            add("asset", &mesh.name, &format!("renderers[{index}].mesh"));
        }
    }
    for interface in &program.interfaces {
        add("data-interface", &interface.token(), "program");
    }
    dependencies
}

/// Describes one value. The label is the last key of `path`, changed from camel case to separate words.
fn field(path: String, value: Value) -> Value {
    let mut label = String::new();
    for letter in path.rsplit('.').next().unwrap_or_default().chars() {
        match label.is_empty() {
            true => label.extend(letter.to_uppercase()),
            false if letter.is_uppercase() => label.extend([' ', letter]),
            false => label.push(letter),
        }
    }
    let value_type = match &value {
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Array(items) if items.iter().all(Value::is_number) => "vector",
        Value::Array(_) | Value::Object(_) => "object",
        _ => "text",
    };
    json!({ "path": path, "label": label, "value": value, "valueType": value_type })
}

/// Describes one node of the tree. The node's role is the part of `id` before the first colon.
fn node(id: String, label: &str, path: &str, fields: impl IntoIterator<Item = Value>) -> Value {
    let role = id.split(':').next();
    json!({ "id": id, "role": role, "label": label, "sourcePath": path, "fields": fields.into_iter().collect::<Value>(), "children": [] })
}

fn emitter_node(path: &str, emitter: &CookedEmitter) -> Value {
    let CookedEmitter { source, program, .. } = emitter;
    let id = &source.id;
    let module = &source.module.name;
    let program_path = format!("{path}.program");
    let mut children = vec![node(
        format!("program:{id}"),
        module,
        &format!("{program_path}.module"),
        [
            field(format!("{program_path}.module"), json!(module)),
            field(format!("{program_path}.imports"), json!(program.imports)),
        ],
    )];
    for (role, label, fields) in
        [("parameters", "VfxParameters", &program.parameters), ("custom", "VfxCustom", &program.custom)]
    {
        let described = fields.iter().map(|member| field(format!("{role}.{}", member.name), member.describe()));
        if !fields.is_empty() {
            children.push(node(format!("{role}:{id}"), label, &program_path, described));
        }
    }
    for stage in &program.stages {
        let fields = fields_except(&format!("stages.{}", stage.id), &stage.describe(), "id");
        children.push(node(format!("stage:{id}:{}", stage.id), &stage.id, &program_path, fields));
    }
    for (role, naming_key) in [("channel", "id"), ("event", "id"), ("renderer", "kind")] {
        for (index, item) in source.authored[format!("{role}s")].as_array().into_iter().flatten().enumerate() {
            let path = format!("{path}.{role}s[{index}]");
            let name = item[naming_key].as_str().unwrap_or_default();
            let (key, label) = match role {
                "renderer" => (index.to_string(), format!("{name} renderer")),
                _ => (name.to_owned(), name.to_owned()),
            };
            children.push(node(format!("{role}:{id}:{key}"), &label, &path, fields_except(&path, item, naming_key)));
        }
    }
    let mut authored = source.authored.clone();
    authored["simulationWhenCulled"] = json!(source.cull_policy.to_string());
    let keys = ["capacity", "space", "bounds", "simulationWhenCulled", "forceFields"];
    let fields = keys.iter().filter_map(|key| Some(field(format!("{path}.{key}"), authored.get(key)?.clone())));
    let mut described = node(format!("emitter:{id}"), id, path, fields);
    described["children"] = children.into();
    described["module"] = json!(module);
    described
}

/// Describes each member of a JSON object as a field, except the member `excluded_key`.
fn fields_except(path: &str, object: &Value, excluded_key: &str) -> Vec<Value> {
    let members = object.as_object().into_iter().flatten().filter(|(key, _)| *key != excluded_key);
    members.map(|(key, value)| field(format!("{path}.{key}"), value.clone())).collect()
}

impl Field {
    pub fn describe(&self) -> Value {
        json!({
            "type": self.ty.to_string(),
            "offset": self.offset,
            "size": self.ty.width() * 4,
            "alignment": self.ty.alignment() * 4,
            "defaultValue": self.default.map(|bits| self.ty.json(bits)),
        })
    }
}

impl CustomStage {
    pub fn describe(&self) -> Value {
        json!({
            "id": self.id,
            "entry": self.entry,
            "domain": "particle",
            "resources": self.resources.iter().map(|resource| json!({ "name": resource.name, "access": resource.access })).collect::<Value>(),
            "dependsOn": self.depends_on,
            "iterationBudget": self.iterations,
        })
    }
}

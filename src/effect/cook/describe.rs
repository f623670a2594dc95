//! The descriptor: an effect as a tree of labelled fields, for tools.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{CookedEffect, CookedEmitter, Field, Stage};
use crate::source::Shape;

const EXECUTABLE: [&str; 9] = [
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
    /// What `emberscope describe` prints.
    pub fn describe(&self) -> Value {
        let emitters = || self.emitters.iter().enumerate().map(|(at, emitter)| (format!("emitters[{at}]"), emitter));
        let (mut dependencies, mut seen) = (Vec::new(), HashSet::new());
        for (kind, identity, path) in emitters().flat_map(|(path, emitter)| dependencies_of(&path, emitter)) {
            if seen.insert((kind, identity.clone())) {
                dependencies.push(json!({ "kind": kind, "identity": identity, "sourcePath": path }));
            }
        }
        let partial = json!({ "id": "data-interfaces", "state": "partial", "reason": "the host must provide each declared interface" });
        let capabilities = EXECUTABLE.iter().map(|id| json!({ "id": id, "state": "executable" })).chain([partial]);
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

fn timeline(emitter: &CookedEmitter) -> Value {
    let mut track = json!({ "emitterId": emitter.source.id, "rate": 0, "bursts": [] });
    for (key, value) in emitter.source.authored["schedule"].as_object().into_iter().flatten() {
        track[key] = value.clone();
    }
    track
}

fn dependencies_of(path: &str, emitter: &CookedEmitter) -> Vec<(&'static str, String, String)> {
    let CookedEmitter { source, program, .. } = emitter;
    let mut found = vec![("module", source.module.name.clone(), format!("{path}.program.module"))];
    found.extend(program.imports.iter().map(|name| ("module", name.clone(), format!("{path}.program.imports"))));
    for (at, field) in source.force_fields.iter().enumerate() {
        found.extend(
            field
                .grid
                .iter()
                .map(|(file, _)| ("asset", file.name.clone(), format!("{path}.forceFields[{at}].texture"))),
        );
    }
    for (at, renderer) in source.renderers.iter().enumerate() {
        found.extend(
            renderer
                .material
                .iter()
                .map(|file| ("asset", file.name.clone(), format!("{path}.renderers[{at}].material"))),
        );
        if let Shape::Mesh { mesh, .. } = &renderer.shape {
            found.push(("asset", mesh.name.clone(), format!("{path}.renderers[{at}].mesh")));
        }
    }
    found.extend(
        program.interfaces.iter().map(|interface| ("data-interface", interface.token(), format!("{path}.program"))),
    );
    found
}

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

fn node(id: String, label: &str, path: &str, fields: impl IntoIterator<Item = Value>) -> Value {
    let role = id.split(':').next();
    json!({ "id": id, "role": role, "label": label, "sourcePath": path, "fields": fields.into_iter().collect::<Value>(), "children": [] })
}

fn emitter_node(path: &str, emitter: &CookedEmitter) -> Value {
    let CookedEmitter { source, program, .. } = emitter;
    let (id, module, program_path) = (&source.id, &source.module.name, format!("{path}.program"));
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
        let fields = keys_but(&format!("stages.{}", stage.id), &stage.describe(), "id");
        children.push(node(format!("stage:{id}:{}", stage.id), &stage.id, &program_path, fields));
    }
    for (role, naming_key) in [("channel", "id"), ("event", "id"), ("renderer", "kind")] {
        for (at, item) in source.authored[format!("{role}s")].as_array().into_iter().flatten().enumerate() {
            let (path, name) = (format!("{path}.{role}s[{at}]"), item[naming_key].as_str().unwrap_or_default());
            let (key, label) = match role {
                "renderer" => (at.to_string(), format!("{name} renderer")),
                _ => (name.to_owned(), name.to_owned()),
            };
            children.push(node(format!("{role}:{id}:{key}"), &label, &path, keys_but(&path, item, naming_key)));
        }
    }
    let mut authored = source.authored.clone();
    authored["simulationWhenCulled"] = json!(source.when_culled.to_string());
    let keys = ["capacity", "space", "bounds", "simulationWhenCulled", "forceFields"];
    let fields = keys.iter().filter_map(|key| Some(field(format!("{path}.{key}"), authored.get(key)?.clone())));
    let mut described = node(format!("emitter:{id}"), id, path, fields);
    described["children"] = children.into();
    described["module"] = json!(module);
    described
}

fn keys_but(path: &str, object: &Value, left_out: &str) -> Vec<Value> {
    let members = object.as_object().into_iter().flatten().filter(|(key, _)| *key != left_out);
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

impl Stage {
    pub fn describe(&self) -> Value {
        json!({
            "id": self.id,
            "entry": self.entry,
            "domain": "particle",
            "resources": self.resources.iter().map(|(name, access)| json!({ "name": name, "access": access })).collect::<Value>(),
            "dependsOn": self.depends_on,
            "iterationBudget": self.iterations,
        })
    }
}

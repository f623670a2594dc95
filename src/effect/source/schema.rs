//! Builds the JSON Schemas of effects, scenes and materials, which text editors and the inspector use for completion
//! and help.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::{
    format::DEFINITION_KEYWORD,
    json::{keywords, normalize_whole_numbers},
    material,
    printer::pretty_print,
    scene,
};

/// Program v3 is ForgeaX's format and is not declared with `json_object!`, so its schema is written by hand.
const EFFECT_SCHEMA: &str = include_str!("../../../assets/schema/effect.json");

keywords! {
    /// A kind of file that has a schema.
    SchemaKind { Effect, Scene, Material }
}

impl SchemaKind {
    /// Returns the schema for the inspector, which includes Emberscope's private keywords that start with `x-`.
    pub fn annotated(self) -> &'static Value {
        static SCHEMAS: LazyLock<Vec<Value>> = LazyLock::new(|| {
            let schemas = SchemaKind::VARIANTS.iter().map(|kind| match kind {
                SchemaKind::Effect => serde_json::from_str(EFFECT_SCHEMA).expect("our schemas are JSON"),
                SchemaKind::Scene => document(*kind, scene::FORMAT.schema.clone()),
                SchemaKind::Material => document(*kind, material::FORMAT.schema.clone()),
            });
            schemas.collect()
        });
        &SCHEMAS[self as usize]
    }

    /// Returns the text of the published schema, which has no private keywords.
    pub fn text(self) -> String {
        let mut schema = self.annotated().clone();
        visit_objects(&mut schema, &mut |subschema| subschema.retain(|keyword, _| !keyword.starts_with("x-")));
        pretty_print(&schema)
    }

    /// Returns the file name suffix of this kind of file.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Effect => ".vfx.json",
            Self::Scene => ".scene.json",
            Self::Material => ".material.json",
        }
    }
}

/// Calls `change` for each object in `value`, children before their parent.
fn visit_objects(value: &mut Value, change: &mut impl FnMut(&mut Map<String, Value>)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit_objects(item, change)),
        Value::Object(members) => {
            members.values_mut().for_each(|member| visit_objects(member, change));
            change(members);
        }
        _ => {}
    }
}

/// Turns a format's schema into a complete schema document: adds `$schema` and `title`, and moves each named
/// subschema into `definitions`.
fn document(kind: SchemaKind, mut schema: Value) -> Value {
    let mut definitions = Map::new();
    visit_objects(&mut schema, &mut |subschema| {
        if let Some(Value::String(name)) = subschema.shift_remove(DEFINITION_KEYWORD) {
            let reference = Map::from_iter([("$ref".to_owned(), format!("#/definitions/{name}").into())]);
            definitions.insert(name, std::mem::replace(subschema, reference).into());
        }
    });
    let mut document =
        json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": format!("Emberscope {kind}") });
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        document[keyword] = value.clone();
    }
    if !definitions.is_empty() {
        document["definitions"] = definitions.into();
    }
    normalize_whole_numbers(document)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use strum::VariantArray;

    use super::SchemaKind;
    use crate::effect::source::{RendererKind, channel, effect, force_field, parameters, schedule};

    fn assert_keys(pointer: &str, keys: &[&str]) {
        let object = SchemaKind::Effect.annotated().pointer(pointer).unwrap();
        let listed = object["properties"].as_object().unwrap().keys().map(String::as_str);
        assert_eq!(listed.collect::<BTreeSet<_>>(), keys.iter().copied().collect(), "{pointer}");
        assert_eq!(object["additionalProperties"], false, "{pointer} is open");
    }

    #[test]
    fn the_effect_schema_lists_exactly_the_keys_that_the_parser_takes() {
        assert_keys("", effect::EFFECT_KEYS);
        assert_keys("/definitions/emitter", effect::EMITTER_KEYS);
        assert_keys("/definitions/parameter", parameters::PARAMETER_KEYS);
        assert_keys("/definitions/emitter/properties/schedule", schedule::SCHEDULE_KEYS);
        assert_keys("/definitions/emitter/properties/schedule/properties/bursts/items", schedule::BURST_KEYS);
        assert_keys("/definitions/forceField", force_field::FIELD_KEYS);
        assert_keys("/definitions/channel", channel::CHANNEL_KEYS);
        assert_keys("/definitions/event", channel::EVENT_KEYS);
        for kind in RendererKind::VARIANTS {
            assert_keys(&format!("/definitions/{kind}"), &kind.keys());
            let semantics: Vec<&str> = kind.semantics().iter().map(Into::into).collect();
            assert_keys(&format!("/definitions/{kind}/properties/attributes"), &semantics);
        }
    }
}

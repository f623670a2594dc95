//! JSON Schemas, with which an editor completes and explains our files.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::{
    format::DEFINITION,
    json::{keywords, with_plain_numbers},
    material,
    printer::printed,
    scene,
};

/// Program v3 is not our format, so its schema is written by hand.
const EFFECT_SCHEMA: &str = include_str!("../../../assets/schema/effect.json");

keywords! {
    /// A kind of file that has a schema.
    SchemaKind { Effect, Scene, Material }
}

impl SchemaKind {
    /// The schema for the inspector, with the keywords of our own that start with `x-`.
    pub fn annotated(self) -> &'static Value {
        static ALL: LazyLock<Vec<Value>> = LazyLock::new(|| {
            let each = SchemaKind::VARIANTS.iter().map(|kind| match kind {
                SchemaKind::Effect => serde_json::from_str(EFFECT_SCHEMA).expect("our schemas are JSON"),
                SchemaKind::Scene => document(*kind, scene::FORMAT.schema.clone()),
                SchemaKind::Material => document(*kind, material::FORMAT.schema.clone()),
            });
            each.collect()
        });
        &ALL[self as usize]
    }

    /// The schema for other programs.
    pub fn text(self) -> String {
        if self == Self::Effect {
            return EFFECT_SCHEMA.to_owned();
        }
        let mut schema = self.annotated().clone();
        visit(&mut schema, &mut |part| part.retain(|keyword, _| !keyword.starts_with("x-")));
        printed(&schema)
    }

    /// How the names of such files end.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Effect => ".vfx.json",
            Self::Scene => ".scene.json",
            Self::Material => ".material.json",
        }
    }
}

/// Calls `change` for each object in `value`, after those that it holds.
fn visit(value: &mut Value, change: &mut impl FnMut(&mut Map<String, Value>)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, change)),
        Value::Object(members) => {
            members.values_mut().for_each(|member| visit(member, change));
            change(members);
        }
        _ => {}
    }
}

/// Gives the schema of a file its heading, and moves its named parts into `definitions`.
fn document(kind: SchemaKind, mut schema: Value) -> Value {
    let mut definitions = Map::new();
    visit(&mut schema, &mut |part| {
        if let Some(Value::String(name)) = part.shift_remove(DEFINITION) {
            let reference = Map::from_iter([("$ref".to_owned(), format!("#/definitions/{name}").into())]);
            definitions.insert(name, std::mem::replace(part, reference).into());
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
    with_plain_numbers(document)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use strum::VariantArray;

    use super::SchemaKind;
    use crate::source::{RendererKind, channel, effect, force_field};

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

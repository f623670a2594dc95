//! Walks our JSON Schemas, which tell the inspector every key, its range and what it is for.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use crate::effect::source::{Environment, SchemaKind};

/// A node of a schema. References are resolved when a node is reached.
#[derive(Clone, Copy)]
pub struct Schema {
    root: &'static Value,
    node: &'static Value,
}

impl std::ops::Index<&str> for Schema {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        &self.node[key]
    }
}

impl Schema {
    pub fn of(kind: SchemaKind) -> Self {
        Self { root: kind.annotated(), node: kind.annotated() }
    }

    /// Returns the schema of a scene whose players are all a pack's. Such a scene has other defaults.
    pub fn of_pack_scene() -> Self {
        static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
            let Environment { tone_map, bloom, .. } = Environment::default().as_in_forgeax();
            let mut schema = SchemaKind::Scene.annotated().clone();
            schema["properties"]["toneMap"]["default"] = tone_map.to_string().into();
            schema["properties"]["bloom"]["default"] = bloom.into();
            schema
        });
        Self { root: &SCHEMA, node: &SCHEMA }
    }

    /// Returns the schema of the parts of a pack's material that the inspector shows.
    pub fn of_pack() -> Self {
        static PARSED: LazyLock<Value> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../assets/schema/pack-material.json")).expect("our schemas are JSON")
        });
        Self { root: &PARSED, node: &PARSED }
    }

    fn with_node(self, node: &'static Value) -> Self {
        let target = node["$ref"].as_str().and_then(|reference| self.root.pointer(&reference[1..]));
        Self { node: target.unwrap_or(node), ..self }
    }

    pub fn definition(self, name: &str) -> Self {
        self.with_node(&self.root["definitions"][name])
    }

    pub fn property(self, key: &str) -> Self {
        self.with_node(&self.node["properties"][key])
    }

    pub fn items(self) -> Self {
        self.with_node(&self.node["items"])
    }

    /// Returns the schema of the values of an object whose keys the author chooses.
    pub fn named_values(self) -> Self {
        self.with_node(&self.node["additionalProperties"])
    }

    /// The keys that `value` may have, in order.
    pub fn properties(self, value: &Value) -> impl Iterator<Item = (&'static str, Self)> + use<> {
        let left_out = if self.has_condition(value) == Some(false) { &self.node["then"] } else { &Value::Null };
        let all = self.node["properties"].as_object().into_iter().flatten();
        all.filter(move |(key, _)| !requires(left_out, key)).map(move |(key, node)| (&**key, self.with_node(node)))
    }

    /// Returns whether `value` meets the schema's `if` condition, or `None` if there is no condition.
    fn has_condition(self, value: &Value) -> Option<bool> {
        Some(self.node["if"]["properties"].as_object()?.iter().all(|(key, wanted)| value[key] == wanted["const"]))
    }

    pub fn requires(self, value: &Value, key: &str) -> bool {
        requires(self.node, key) || self.has_condition(value) == Some(true) && requires(&self.node["then"], key)
    }

    /// Returns the alternatives of a `oneOf`, each with the value of `kind` that selects it.
    pub fn kinds(self) -> Vec<(&'static str, Self)> {
        let all = self.node["oneOf"].as_array().into_iter().flatten().map(|node| self.with_node(node));
        all.filter_map(|variant| Some((variant.node["properties"]["kind"]["const"].as_str()?, variant))).collect()
    }

    /// Returns the alternative that matches `value`, or this schema if none does.
    pub fn chosen(self, value: &Value) -> Self {
        self.kinds().into_iter().find(|(kind, _)| value["kind"] == *kind).map_or(self, |(_, variant)| variant)
    }

    /// Returns a valid value to start from.
    pub fn example(self) -> Value {
        let given = [&self["const"], &self["default"], &self["examples"][0], &self["enum"][0]]
            .into_iter()
            .find(|value| !value.is_null());
        match (given, self["type"].as_str()) {
            (Some(given), _) => given.clone(),
            (_, Some("object")) => self.conform(&json!({})),
            (_, Some("array")) => vec![self.items().example(); self["minItems"].as_u64().unwrap_or(0) as usize].into(),
            (_, Some("string")) => "".into(),
            (_, Some("boolean")) => false.into(),
            _ if self["oneOf"].is_array() => self.with_node(&self.node["oneOf"][0]).example(),
            _ if self["exclusiveMinimum"].is_number() => 1.into(),
            _ => self["minimum"].as_i64().unwrap_or(0).max(0).into(),
        }
    }

    /// Converts `old` to this schema, keeping the keys that still apply and adding the required ones.
    pub fn conform(self, old: &Value) -> Value {
        let each = self.properties(old).filter_map(|(key, property)| {
            let kept = old.get(key).filter(|_| property["const"].is_null());
            let value = match kept {
                Some(kept) if property["properties"].is_object() => property.conform(kept),
                Some(kept) => kept.clone(),
                None => self.requires(old, key).then(|| property.example())?,
            };
            Some((key.to_owned(), value))
        });
        each.collect::<Map<_, _>>().into()
    }
}

fn requires(node: &Value, key: &str) -> bool {
    node["required"].as_array().is_some_and(|keys| keys.contains(&key.into()))
}

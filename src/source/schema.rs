//! JSON Schemas, with which an editor completes and explains our files.

use super::json::keywords;

keywords! {
    /// A kind of file that has a schema.
    SchemaKind { Effect, Scene, Material }
}

impl SchemaKind {
    pub fn text(self) -> &'static str {
        match self {
            Self::Effect => include_str!("../../assets/schema/effect.json"),
            Self::Scene => include_str!("../../assets/schema/scene.json"),
            Self::Material => include_str!("../../assets/schema/material.json"),
        }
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use strum::VariantArray;

    use super::SchemaKind::{self, Effect, Material, Scene};
    use crate::source::{
        RendererKind, camera, channel, effect, force_field, input, material, motion::MotionKind, scene,
    };

    fn assert_keys(kind: SchemaKind, pointer: &str, keys: &[&str]) {
        let schema: serde_json::Value = serde_json::from_str(kind.text()).unwrap();
        let object = schema.pointer(pointer).unwrap();
        let listed = object["properties"].as_object().unwrap().keys().map(String::as_str);
        assert_eq!(listed.collect::<BTreeSet<_>>(), keys.iter().copied().collect(), "{kind}{pointer}");
        assert_eq!(object["additionalProperties"], false, "{kind}{pointer} is open");
    }

    #[test]
    fn schemas_list_exactly_the_keys_that_the_parsers_take() {
        assert_keys(Effect, "", effect::EFFECT_KEYS);
        assert_keys(Effect, "/definitions/emitter", effect::EMITTER_KEYS);
        assert_keys(Effect, "/definitions/forceField", force_field::FIELD_KEYS);
        assert_keys(Effect, "/definitions/channel", channel::CHANNEL_KEYS);
        assert_keys(Effect, "/definitions/event", channel::EVENT_KEYS);
        for kind in RendererKind::VARIANTS {
            assert_keys(Effect, &format!("/definitions/{kind}"), &kind.keys());
            let semantics: Vec<&str> = kind.semantics().iter().map(Into::into).collect();
            assert_keys(Effect, &format!("/definitions/{kind}/properties/attributes"), &semantics);
        }
        assert_keys(Scene, "", scene::SCENE_KEYS);
        assert_keys(Scene, "/definitions/camera", camera::CAMERA_KEYS);
        assert_keys(Scene, "/definitions/player", scene::PLAYER_KEYS);
        assert_keys(Scene, "/definitions/input", input::INPUT_KEYS);
        for kind in MotionKind::VARIANTS {
            assert_keys(Scene, &format!("/definitions/{kind}"), &kind.keys());
        }
        assert_keys(Material, "", material::MATERIAL_KEYS);
    }
}

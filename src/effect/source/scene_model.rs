//! The keys with which a scene places models, attaches players to them and changes their clips.

use std::{collections::HashSet, sync::LazyLock};

use super::{
    format::{DEFINITION_KEYWORD, Format, boolean, double_between, json_object, key, list, name, nullable, reference},
    json::{SpannedName, unique_id},
    limits,
    transform::Transform,
};

json_object! {
    /// One item of a scene's `models`.
    #[derive(Clone, Debug)]
    pub struct SceneModel {
        /// The name by which players and inputs refer to it.
        pub id: String = key("id", name()),
        /// A glTF, GLB, FBX or OBJ file, from this file.
        pub file: SpannedName = key("file", reference()),
        pub transform: Transform = Transform::keys(),
        /// The clip that plays from the scene's start. Without one, the model is at rest.
        pub animation: Option<SpannedName> = key("animation", reference()).optional(),
        /// A clip starts again at its end. Otherwise it holds its last pose.
        pub loops: bool = key("loop", boolean()).default(true),
        /// Multiplies the pace of its clips; 0 freezes.
        pub speed: f64 = key("speed", double_between(0.0, 1000.0)).default(1.0),
    }
}

impl SceneModel {
    /// The id of the studio's figure, unless the scene gives that id to a model of its own.
    pub const FIGURE_ID: &str = "figure";

    /// Creates a model at the origin and at rest.
    pub fn new(id: impl Into<String>, file: impl Into<String>) -> Self {
        static DEFAULTS: LazyLock<SceneModel> =
            LazyLock::new(|| SceneModel::keys().open_object().defaults(r#"{"id": "any", "file": "any"}"#));
        let file = SpannedName { name: file.into(), span: DEFAULTS.file.span.clone() };
        Self { id: id.into(), file, ..DEFAULTS.clone() }
    }

    /// The format of a scene's list of models, which enforces their limit and that no two have the same id.
    pub(super) fn list() -> Format<Vec<Self>> {
        list(Self::keys().closed_object().annotated(DEFINITION_KEYWORD, "model")).with_reader(|format, node| {
            node.report(limits::MODELS.check(node.array_length().unwrap_or(0), &node.span))?;
            let models = format.read(node)?;
            let mut ids = HashSet::new();
            for item in node.report(node.items(0..=usize::MAX))? {
                node.report(unique_id(&item.get("id"), &mut ids))?;
            }
            Some(models)
        })
    }
}

json_object! {
    /// A player's `attach`.
    #[derive(Clone, Debug)]
    pub struct Attachment {
        /// The id of a model.
        pub model: SpannedName = key("model", reference()),
        /// The name of a bone or node. Without one, the player follows the model's origin.
        pub node: Option<SpannedName> = key("node", reference()).optional(),
    }
}

json_object! {
    /// The timed input that starts a clip from its beginning. It holds names rather than indices, so that it stays
    /// valid after a reload.
    #[derive(Clone, Debug, PartialEq)]
    pub struct ClipChange {
        /// The clip that `model` starts to play; null is the rest pose.
        pub clip: Option<String> = key("animation", nullable(name())),
        /// The id of the model whose `animation` changes.
        pub model: String = key("model", name()),
        /// Whether this `animation` loops; by default as the model's `loop` says.
        pub loops: Option<bool> = key("loop", boolean()).optional(),
/// The pace of this `animation`; by default the model's `speed`.
pub speed: Option<f64> = key("clipSpeed", double_between(0.0, 1000.0)).optional(),
    }
}

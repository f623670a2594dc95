//! Extracts the file references from an effect or scene that failed validation, so that the referenced files can be
//! checked in the same pass.

use std::collections::HashSet;

use super::{
    RendererKind, TableParameter,
    json::{self, Node, SpannedName},
};
use crate::effect::diagnostic::{Code, Span};

/// The modules, materials and meshes that an effect refers to, as far as they can be read. Each name is listed once.
#[derive(Default)]
pub struct EffectReferences {
    /// The `parameters` table that the modules are cooked with, or `None` if it is not valid.
    pub parameters: Option<Vec<TableParameter>>,
    pub modules: Vec<SpannedName>,
    /// Each material, with the kind of the first renderer that uses it.
    pub materials: Vec<(SpannedName, RendererKind)>,
    pub meshes: Vec<SpannedName>,
}

/// Reads the name at `node`, or returns `None` if the same name has already been read under the same key.
fn read_new_name(node: &Node<'_>, visited: &mut HashSet<String>) -> Option<SpannedName> {
    SpannedName::read(node).ok().filter(|named| visited.insert(format!("{} {}", node.key, named.name)))
}

impl EffectReferences {
    /// Finds the references of an effect. The result is empty if the text is not JSON or has another schema version.
    pub fn find(effect: &Span) -> Self {
        let read = |root: Node<'_>| {
            root.get("schemaVersion").read(|version| version.integer(3..=3))?;
            let (mut references, mut visited) = (Self::default(), HashSet::new());
            for emitter in root.get("emitters").elements() {
                references.modules.extend(read_new_name(&emitter.get("program").get("module"), &mut visited));
                for renderer in emitter.get("renderers").elements() {
                    let kind = renderer.get("kind").choice().unwrap_or(RendererKind::Billboard);
                    references
                        .materials
                        .extend(read_new_name(&renderer.get("material"), &mut visited).map(|name| (name, kind)));
                    if kind == RendererKind::Mesh {
                        references.meshes.extend(read_new_name(&renderer.get("mesh"), &mut visited));
                    }
                }
            }
            Some(references)
        };
        let table =
            json::read_all(effect, Code::SourceInvalid, |root| TableParameter::read_table(&root.get("parameters")));
        Self { parameters: table.ok(), ..json::read_all(effect, Code::SourceInvalid, read).unwrap_or_default() }
    }
}

/// Finds the effects that a scene's players refer to. The result is empty if the text is not JSON or has another
/// scene version.
pub fn effects_in_scene(scene: &Span) -> Vec<SpannedName> {
    let read = |root: Node<'_>| {
        root.get("sceneVersion").read(|version| version.integer(1..=1))?;
        Some(
            root.get("players").elements().filter_map(|player| SpannedName::read(&player.get("effect")).ok()).collect(),
        )
    };
    json::read_all(scene, Code::SceneInvalid, read).unwrap_or_default()
}

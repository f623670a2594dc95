//! The names in a file that has mistakes, so that the files they lead to can be checked in the same pass.

use std::collections::HashSet;

use super::{
    RendererKind,
    json::{self, Named, Node},
};
use crate::diagnostic::{Code, Place};

/// What an effect names, as far as that can be read. Each name comes once.
#[derive(Default)]
pub struct EffectReferences {
    pub modules: Vec<Named>,
    /// Each with the kind of the first renderer that uses it.
    pub materials: Vec<(Named, RendererKind)>,
    pub meshes: Vec<Named>,
}

/// The name at `node`, unless it has been seen before.
fn unseen(node: &Node<'_>, seen: &mut HashSet<String>) -> Option<Named> {
    Named::read(node).ok().filter(|named| seen.insert(format!("{} {}", node.key, named.name)))
}

impl EffectReferences {
    /// There are none in a text that is no JSON, or is of another version.
    pub fn find(effect: &Place) -> Self {
        let read = |root: Node<'_>| {
            root.get("schemaVersion").read(|version| version.integer(3..=3))?;
            let (mut found, mut seen) = (Self::default(), HashSet::new());
            for emitter in root.get("emitters").elements() {
                found.modules.extend(unseen(&emitter.get("program").get("module"), &mut seen));
                for renderer in emitter.get("renderers").elements() {
                    let kind = renderer.get("kind").choice().unwrap_or(RendererKind::Billboard);
                    found.materials.extend(unseen(&renderer.get("material"), &mut seen).map(|name| (name, kind)));
                    if kind == RendererKind::Mesh {
                        found.meshes.extend(unseen(&renderer.get("mesh"), &mut seen));
                    }
                }
            }
            Some(found)
        };
        json::read_all(effect, Code::SourceInvalid, read).unwrap_or_default()
    }
}

/// The effects that a scene's players name. There are none in a text that is no JSON, or is of another version.
pub fn effects_in_scene(scene: &Place) -> Vec<Named> {
    let read = |root: Node<'_>| {
        root.get("sceneVersion").read(|version| version.integer(1..=1))?;
        Some(root.get("players").elements().filter_map(|player| Named::read(&player.get("effect")).ok()).collect())
    };
    json::read_all(scene, Code::SceneInvalid, read).unwrap_or_default()
}

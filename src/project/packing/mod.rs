//! Packs the sources of a compiled scene into a form that is safe to share, for a repro or a `.vfxprogram`.
//!
//! The packed copy plays identically, contains only what the load read, mentions no folder outside the project, and
//! can be written on any operating system.

mod fbx;
mod images;
mod json;
mod meshes;
mod path_map;
mod program;
mod text;

use std::{collections::BTreeMap, sync::Arc};

pub use self::{
    json::for_each_string,
    program::{program_from_loaded, program_from_scene},
    text::{last_component, without_folders},
};

use self::path_map::PathMap;
use super::{
    CompiledScene, Files, Folder, Panorama, PlacedModel, Project,
    cooked_file::{SUFFIX as PROGRAM_SUFFIX, open as open_program},
    paths::{IMAGES, has_suffix, split_asset},
};
use crate::effect::{
    diagnostic::{Checked, Code, Diagnostic, Result},
    source::RandomSettings,
};

/// The sanitized source files of a compiled scene, all under one root.
pub struct PackedSources {
    pub files: Files,
    /// The path of the entry among the packed files.
    pub entry: String,
    /// The path of each of the scene's effects among the packed files.
    pub effect_paths: Vec<String>,
    /// The path of each player's mesh file among the packed files, by the player's index.
    mesh_paths: BTreeMap<usize, String>,
    /// The scene's models and its panorama, with their paths among the packed files.
    models: Vec<PlacedModel>,
    panorama: Option<Panorama>,
}

impl PackedSources {
    pub fn new(compiled: &CompiledScene) -> Result<Self> {
        let path_map = PathMap::new(compiled);
        let mut files = compiled.sources.clone();
        for (path, bytes) in &compiled.sources {
            let sanitized = if has_suffix(path, ".json") {
                json::sanitize(&path_map, path, bytes)
            } else if has_suffix(path, ".gltf") || has_suffix(path, ".glb") {
                meshes::sanitize_gltf(&path_map, path, bytes, &mut files)
            } else if has_suffix(path, ".fbx") {
                Some(fbx::sanitize_fbx(&path_map, path, bytes).ok_or_else(|| unsanitizable_fbx(path))?)
            } else if has_suffix(path, ".obj") || has_suffix(path, ".mtl") {
                Some(meshes::sanitize_obj(&path_map, path, bytes))
            } else if has_suffix(path, ".wgsl") {
                str::from_utf8(bytes).ok().map(|code| text::sanitize_wgsl(code).into_bytes())
            } else if IMAGES.iter().any(|suffix| has_suffix(path, suffix)) {
                images::without_metadata(path, bytes)
            } else if has_suffix(path, PROGRAM_SUFFIX) {
                Some(recook_program(compiled, path)?.into_bytes())
            } else {
                None
            };
            files.extend(sanitized.map(|sanitized| (path.clone(), sanitized.into())));
        }
        let files = files.into_iter().map(|(path, bytes)| (path_map.new_path(&path), bytes)).collect();
        let paths = compiled.effect_paths.iter().map(|path| path_map.new_path(path)).collect();
        let mesh_paths = compiled.mesh_paths.iter().map(|(player, path)| (*player, path_map.new_path(path))).collect();
        let (mut models, mut panorama) = (compiled.models.clone(), compiled.panorama.clone());
        let model_paths = models.iter_mut().filter_map(|placed| placed.path.as_mut());
        model_paths.chain(panorama.as_mut().map(|sky| &mut sky.path)).for_each(|path| *path = path_map.new_path(path));
        Ok(Self { files, mesh_paths, models, panorama, entry: path_map.new_path(&compiled.entry), effect_paths: paths })
    }

    /// Returns `compiled`, from which these files were packed, with the paths that its parts have among them.
    pub fn with_packed_paths(&self, compiled: &CompiledScene) -> CompiledScene {
        CompiledScene {
            effect_paths: self.effect_paths.clone(),
            mesh_paths: self.mesh_paths.clone(),
            models: self.models.clone(),
            panorama: self.panorama.clone(),
            ..compiled.clone()
        }
    }

    /// Loads `entry` from these files alone.
    pub(super) fn load(&self, entry: &str, random: RandomSettings) -> Checked<CompiledScene> {
        let mut project = Project::new(Folder::in_memory("", Arc::new(self.files.clone())), Some(entry.to_owned()));
        project.random = random;
        project.load().compiled
    }

    /// Whether `compiled`, which was loaded from these files, plays the packed effects in their original order.
    pub fn has_same_effects(&self, compiled: &CompiledScene) -> bool {
        compiled
            .effect_paths
            .iter()
            .map(|path| split_asset(path).0)
            .eq(self.effect_paths.iter().map(|path| split_asset(path).0))
    }
}

fn unsanitizable_fbx(path: &str) -> Diagnostic {
    let message =
        format!("`{}` cannot be shared, because the folder names in it cannot be removed", last_component(path));
    Diagnostic::new(Code::MeshInvalid, message, "an FBX file in the usual layout", "export it again as FBX or GLB")
}

/// Cooks a `.vfxprogram` again, because whoever cooked it may not have sanitized the files embedded in it.
fn recook_program(compiled: &CompiledScene, path: &str) -> Result<String> {
    let program = open_program(&Folder::in_memory("", Arc::new(compiled.sources.clone())), path)?;
    let mut project = Project::new(program.folder, Some(program.entry));
    project.random = program.random;
    program_from_loaded(&project.load()).map_err(Diagnostic::first)
}

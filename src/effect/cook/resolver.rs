//! The traits through which the cook loads a project's modules and assets, and the values that they return.

use std::sync::Arc;

use super::MaterialMap;
use crate::effect::{
    diagnostic::{Checked, Diagnostic, Result, SourceFile},
    source::{
        Material, Mesh, ModelDetail, PackMaterial, RandomSettings, RendererKind, Sampler, SpannedName, Texture,
        VectorGrid,
    },
};

/// Finds the modules that WGSL imports.
pub trait ModuleResolver: Sync {
    /// Returns the file whose `#define_import_path` is `name`.
    fn shared_module(&self, name: &str) -> Result<Option<Arc<SourceFile>>>;
    fn shared_module_names(&self) -> Vec<String>;
    /// Returns the project's copy of a library module, if it has one. A repro has a copy of each library module
    /// that it uses.
    fn library_copy(&self, name: &'static str) -> Result<Option<Arc<SourceFile>>>;
}

/// Finds and loads the files that one effect refers to.
pub trait Resolver: ModuleResolver {
    /// Loads the `.vfx.wgsl` file of an emitter.
    fn module(&self, name: &SpannedName) -> Result<Arc<SourceFile>>;
    /// Loads a material. A missing material adds to `warnings` and is replaced by the built-in material.
    fn material(
        &self,
        name: &SpannedName,
        kind: RendererKind,
        warnings: &mut Vec<Diagnostic>,
    ) -> Checked<ResolvedMaterial>;
    /// The random numbers and the schedule arithmetic that the effect plays with.
    fn random(&self) -> RandomSettings;
    /// Loads a mesh. `detail` says whether its file's own materials are needed.
    fn mesh(&self, name: &SpannedName, detail: ModelDetail) -> Checked<Arc<Mesh>>;
    /// The mesh of the player that the effect is cooked for, if that player has one.
    fn player_mesh(&self) -> Option<Arc<Mesh>>;
    fn grid(&self, name: &SpannedName) -> Checked<Arc<VectorGrid>>;
}

/// A material with the files that it refers to.
pub struct ResolvedMaterial {
    pub material: Material,
    pub texture: Option<Arc<Texture>>,
    pub maps: Vec<MaterialMap>,
    pub hook: Option<Arc<SourceFile>>,
    /// The pack material and its textures, if it has a custom shader for this kind of renderer.
    pub custom_shader: Option<(PackMaterial, Vec<BoundTexture>)>,
}

/// A texture for a material's custom shader. The texels are as the file has them, in linear light.
#[derive(Clone, Debug)]
pub struct BoundTexture {
    pub name: String,
    pub texture: Arc<Texture>,
    pub sampler: Sampler,
}

impl ResolvedMaterial {
    /// Returns the material's own WGSL for this kind of renderer: its fragment hook, or the shader of its pass.
    pub(super) fn shader_file(&self, kind: RendererKind, modules: &dyn ModuleResolver) -> Option<Arc<SourceFile>> {
        let Some((material, _)) = &self.custom_shader else { return self.hook.clone() };
        modules.shared_module(&material.custom_pass(kind)?.module.as_ref()?.name).ok()?
    }
}

impl From<Material> for ResolvedMaterial {
    fn from(material: Material) -> Self {
        Self { material, texture: None, maps: Vec::new(), hook: None, custom_shader: None }
    }
}

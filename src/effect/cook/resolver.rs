//! The traits through which the cook loads a project's modules and assets, and the values that they return.

use std::sync::Arc;

use crate::{
    diagnostic::{Checked, Diagnostic, Outcome, SourceFile},
    source::{Grid, Material, Mesh, Named, PackMaterial, RandomStream, RendererKind, Sampler, Texture},
};

/// Finds the modules that WGSL imports.
pub trait Modules: Sync {
    /// Returns the file whose `#define_import_path` is `name`.
    fn shared_module(&self, name: &str) -> Outcome<Option<Arc<SourceFile>>>;
    fn shared_module_names(&self) -> Vec<String>;
    /// Returns the project's copy of a library module, if it has one. A repro has a copy of each library module
    /// that it uses.
    fn library_copy(&self, name: &'static str) -> Outcome<Option<Arc<SourceFile>>>;
}

/// Finds and loads the files that one effect refers to.
pub trait Resolver: Modules {
    /// Loads the `.vfx.wgsl` file of an emitter.
    fn module(&self, name: &Named) -> Outcome<Arc<SourceFile>>;
    /// Loads a material. A missing material adds to `warnings` and is replaced by the built-in material.
    fn material(&self, name: &Named, kind: RendererKind, warnings: &mut Vec<Diagnostic>) -> Checked<FoundMaterial>;
    /// The random number generator that the effect's programs use.
    fn random(&self) -> RandomStream;
    fn mesh(&self, name: &Named) -> Checked<Arc<Mesh>>;
    fn grid(&self, name: &Named) -> Checked<Arc<Grid>>;
}

/// A material with the files that it refers to.
pub struct FoundMaterial {
    pub material: Material,
    pub texture: Option<Arc<Texture>>,
    pub hook: Option<Arc<SourceFile>>,
    /// The pack material and its textures, if it has a custom shader for this kind of renderer.
    pub with_shader: Option<(PackMaterial, Vec<BoundTexture>)>,
}

/// A texture for a material's custom shader. The texels are as the file has them, in linear light.
#[derive(Clone, Debug)]
pub struct BoundTexture {
    pub name: String,
    pub texture: Arc<Texture>,
    pub sampler: Sampler,
}

impl From<Material> for FoundMaterial {
    fn from(material: Material) -> Self {
        Self { material, texture: None, hook: None, with_shader: None }
    }
}

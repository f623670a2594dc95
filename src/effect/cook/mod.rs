//! Turns parsed effects and their WGSL into validated shaders, with no GPU.
//!
//! Tokens answer what must be known before a module compiles; all else comes from naga's IR.

mod annotations;
mod budget;
mod cache;
mod compile_cost;
mod compose;
mod cost;
mod describe;
mod effect;
mod explain;
mod extensions;
mod fragment;
mod glue;
mod graph;
mod guards;
mod hints;
mod hooks;
mod inline;
mod ir;
mod library;
mod link;
mod literal;
mod look;
mod numbers;
mod parallel;
mod pass;
mod pointer_arguments;
mod pointing;
mod portable;
mod program;
mod record;
mod scopes;
mod stages;
mod structs;
mod tokens;
mod unit;
mod value;
mod vintage;

use std::sync::Arc;

pub use cache::{Cache, fingerprint};
pub use compose::{engine_shader, engine_shader_with, on_compiler_threads};
pub use effect::{CookedEffect, CookedEmitter};
pub use fragment::FragmentHook;
pub use inline::{Inlined, inlined};
pub use library::{DATA as DATA_MODULES, DEFAULT_MODULE, default_module, library_modules, library_text};
pub use literal::{Literal, NumberKind};
pub use look::Look;
pub use numbers::{NUMBERS_BINDING, Numbers};
pub use parallel::once_each;
pub use pass::{Binding, FIRST_BINDING, Feed, OwnShader, PassShader, ViewValue};
pub use pointing::HookNames;
pub use portable::not_portable;
pub use program::{Interface, LOOP_BUDGET, Program, check_shared_module};
pub use record::{Column, Record};
pub use stages::Stage;
pub use structs::Field;
pub use tokens::Tokens;
pub use unit::import_path;
pub use value::{Bits, ValueType};
pub use vintage::{name_later_addition, upgrade_steps};

use crate::{
    diagnostic::{Checked, Diagnostic, Outcome, SourceFile},
    source::{Grid, Material, Mesh, Named, PackMaterial, RandomStream, RendererKind, Sampler, Texture},
};

/// Finds the modules that WGSL imports.
pub trait Modules: Sync {
    /// The file whose `#define_import_path` is `name`.
    fn shared_module(&self, name: &str) -> Outcome<Option<Arc<SourceFile>>>;
    fn shared_module_names(&self) -> Vec<String>;
    /// The project's own copy of a library module, if it has one. A repro has one of each that it uses.
    fn library_copy(&self, name: &'static str) -> Outcome<Option<Arc<SourceFile>>>;
}

/// Finds the files that one effect names.
pub trait Resolver: Modules {
    /// The `.vfx.wgsl` file of an emitter.
    fn module(&self, name: &Named) -> Outcome<Arc<SourceFile>>;
    /// A missing material adds a warning to `remarks` and gives the built-in look.
    fn material(&self, name: &Named, kind: RendererKind, remarks: &mut Vec<Diagnostic>) -> Checked<FoundMaterial>;
    fn random(&self) -> RandomStream;
    fn mesh(&self, name: &Named) -> Checked<Arc<Mesh>>;
    fn grid(&self, name: &Named) -> Checked<Arc<Grid>>;
}

/// A material and the files that it names.
pub struct FoundMaterial {
    pub material: Material,
    pub texture: Option<Arc<Texture>>,
    pub hook: Option<Arc<SourceFile>>,
    /// A pack's material that has a shader for the renderer, with its textures.
    pub with_shader: Option<(PackMaterial, Vec<BoundTexture>)>,
}

/// A texture for a material's own shader. Its texels are as the file has them, in linear light.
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

/// Cooks effects, and compiles no module again while its last result is still in use.
#[derive(Default)]
pub struct Cook {
    programs: Cache<Program>,
    tick_shaders: Cache<program::TickShader>,
    hooks: Cache<FragmentHook>,
    passes: Cache<PassShader>,
}

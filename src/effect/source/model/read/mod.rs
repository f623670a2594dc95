//! Reads glTF, GLB, FBX and OBJ files into models, for the stage and for mesh particles alike.

mod checks;
mod fbx;
mod gltf;
mod mtl;
mod obj;
mod size;
mod textures;

use std::{fmt::Display, sync::Arc};

pub use self::{
    gltf::split_glb,
    mtl::MtlMap,
    obj::{for_each_obj_statement, obj_library_names},
    size::DeclaredSize,
};
use self::{size::SizeTally, textures::TexturePlan};
use super::{Model, ModelParts};
use crate::effect::{
    diagnostic::{Code, Diagnostic, Result, push_once},
    source::{ColorSpace, SpannedName, Texture, limits::Limit},
};

/// How much of a file is read. The files of textures that are left out are not opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ModelDetail {
    /// The triangles at rest, for a mesh particle that has a material file.
    Shape,
    /// Also the materials with their base colour maps, for a mesh particle that has none.
    BaseColor,
    /// Also the other maps, the lights and the clips.
    Everything,
}

/// Supplies the files that a model refers to. Each name is a path from the model, as the model spells it.
pub trait ModelFiles: Sync {
    fn buffer(&self, name: &str) -> Result<Arc<[u8]>>;
    /// Returns the MTL file of an OBJ.
    fn material_library(&self, name: &str) -> Result<Arc<[u8]>>;
    /// The name is a path from `library` instead, if there is one.
    fn image(&self, name: &str, library: Option<&str>) -> Result<Arc<[u8]>>;
    /// Returns what [`Texture::decode`] does, or the texture that an earlier call has returned for the same content.
    fn texture(
        &self,
        bytes: &Arc<[u8]>,
        name: &SpannedName,
        space: Option<ColorSpace>,
        premultiplied: Option<bool>,
    ) -> Result<Arc<Texture>>;
}

/// A model file that is being read.
pub struct ModelFile<'a> {
    pub bytes: &'a [u8],
    /// The extension of the name selects the format, and errors point at its span.
    pub name: &'a SpannedName,
    pub detail: ModelDetail,
    pub files: &'a dyn ModelFiles,
}

/// What the reader of one format returns: a model whose textures are not decoded yet.
#[derive(Default)]
struct Draft {
    parts: ModelParts,
    textures: TexturePlan,
    tally: SizeTally,
    warnings: Vec<Diagnostic>,
}

/// How far the reader of a format goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    /// It counts the meshes and lists the materials, but decodes no mesh and no clip.
    Outline,
    Whole,
}

impl Model {
    /// The files that can be read, as a phrase for error messages.
    pub const EXPECTED_FILE: &str = "a glTF, GLB, FBX or OBJ file";
}

impl ModelFile<'_> {
    fn draft(&self, extent: Extent) -> Result<Draft> {
        let bytes = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(self.bytes);
        match self.name.name.to_lowercase().rsplit('.').next() {
            Some("gltf" | "glb") => gltf::read(self, bytes, extent),
            Some("fbx") => fbx::read(self, bytes, extent),
            Some("obj") => obj::read(self, bytes, extent),
            _ => {
                let error = self.error("its name ends in none of `.gltf`, `.glb`, `.fbx` and `.obj`");
                Err(error.with_hint("export it as GLB or FBX"))
            }
        }
    }

    fn size_of(&self, draft: &Draft) -> Result<DeclaredSize> {
        let textures = draft.textures.declare(self, &draft.parts.materials)?;
        Ok(DeclaredSize { triangles: draft.tally.triangles, textures })
    }

    /// Measures the model without decoding its meshes or its images.
    pub fn declared_size(&self) -> Result<DeclaredSize> {
        self.size_of(&self.draft(Extent::Outline)?)
    }

    /// Decodes and validates the file. `fingerprint` is called once all other files have been read.
    pub fn read(&self, fingerprint: impl FnOnce() -> String) -> Result<(Model, DeclaredSize)> {
        let draft = self.draft(Extent::Whole)?;
        let size = self.size_of(&draft)?;
        let Draft { mut parts, textures, mut warnings, .. } = draft;
        if parts.primitives.is_empty() && parts.lights.is_empty() && parts.clips.is_empty() {
            let error = self.error("it has no triangles, so it is damaged or holds no mesh");
            return Err(error.with_hint("export it again with the meshes selected"));
        }
        checks::check_parts(self, &mut parts, &mut warnings)?;
        textures.load(self, &mut parts.materials, &mut warnings);
        let mut model = Model::new(parts, fingerprint());
        let is_finite = model.bounds.min.is_finite() && model.bounds.max.is_finite();
        if !is_finite && !model.primitives.is_empty() {
            return Err(self.error("a node places a mesh at a position that is not finite"));
        }
        warnings.into_iter().for_each(|warning| push_once(&mut model.warnings, warning));
        Ok((model, size))
    }

    fn error(&self, cause: impl Display) -> Diagnostic {
        let message = format!("`{}` cannot be read: {cause}", self.name.name);
        Diagnostic::new(Code::MeshInvalid, message, Model::EXPECTED_FILE, "export it again").at(&self.name.span)
    }

    /// Refuses the file if it has more of something than the limit allows.
    fn check(&self, limit: Limit, count: usize) -> Result<()> {
        limit.check(count, &self.name.span).map_err(|error| {
            let message = format!("`{}` is too large: {}", self.name.name, error.message).into();
            Diagnostic { message, ..error }
        })
    }
}

//! The size of models as their files declare it, by which those past a limit are refused before they are decoded.

use std::{collections::BTreeSet, sync::Arc};

use super::ModelFile;
use crate::effect::{
    diagnostic::{Result, Span},
    source::limits,
};

/// Adds up the meshes of one model.
#[derive(Default)]
pub(super) struct SizeTally {
    pub triangles: usize,
    vertices: usize,
}

impl SizeTally {
    /// Counts one instance of a mesh.
    pub fn add(&mut self, file: &ModelFile<'_>, triangles: usize, vertices: usize, morph_targets: usize) -> Result<()> {
        self.triangles = self.triangles.saturating_add(triangles);
        self.vertices = self.vertices.saturating_add(vertices.saturating_mul(1 + morph_targets));
        file.check(limits::MODEL_TRIANGLES, self.triangles)?;
        file.check(limits::MODEL_VERTICES, self.vertices)
    }
}

/// An image and the way in which it is decoded. Equal ones become one texture, also in different models.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DeclaredTexture {
    pub texels: usize,
    pub is_color: bool,
    pub uses_alpha: bool,
    pub bytes: Arc<[u8]>,
}

/// What one model counts towards the limits of a scene.
#[derive(Clone)]
pub struct DeclaredSize {
    pub(super) triangles: usize,
    pub(super) textures: Vec<DeclaredTexture>,
}

impl DeclaredSize {
    /// Holds all of a scene's models together to the limits that each has by itself. The error has the span of the one
    /// that goes past.
    pub fn check_totals<'a>(models: impl IntoIterator<Item = (&'a Self, &'a Span)>) -> Result<()> {
        let (mut triangles, mut texels) = (0, 0);
        let (mut seen_sizes, mut seen_textures) = (BTreeSet::new(), BTreeSet::new());
        for (size, span) in models {
            triangles += size.triangles;
            limits::MODEL_TRIANGLES.check(triangles, span)?;
            // This spares comparing the images of a model that is placed again.
            if seen_sizes.insert(std::ptr::from_ref(size)) {
                let new_textures = size.textures.iter().filter(|texture| seen_textures.insert(*texture));
                texels += new_textures.map(|texture| texture.texels).sum::<usize>();
                limits::TEXTURE_MEBIBYTES.check(limits::texture_mebibytes(texels), span)?;
            }
        }
        Ok(())
    }
}

//! Keeps long arrays in textures, because a tick kernel may already use all eight of its storage buffers.
//! `shaders/engine/bodies/cells.wgsl` finds an element's texel.

use glam::{UVec2, Vec3};
use wgpu::{TextureFormat, TextureView};

use crate::{
    effect::diagnostic::{Diagnostic, Result},
    engine::gpu::Gpu,
};

/// The elements in one row. wgpu's default limits allow as many rows.
const ROW_LENGTH: usize = 8192;

/// Four words, which are one texel.
pub type Cell = [u32; 4];

/// Packs a vector and one more word.
pub fn cell(vector: Vec3, word: u32) -> Cell {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), word]
}

/// Returns the size of a texture with room for this many elements.
pub fn size_for(elements: usize) -> UVec2 {
    UVec2::new(elements.clamp(1, ROW_LENGTH) as u32, elements.div_ceil(ROW_LENGTH).max(1) as u32)
}

/// Uploads the slices one after the other. `what` names them in the error for too many cells.
pub fn upload(gpu: &Gpu, what: &str, slices: &[&[Cell]]) -> Result<TextureView> {
    let count: usize = slices.iter().map(|cells| cells.len()).sum();
    if count > ROW_LENGTH * ROW_LENGTH {
        let message = format!("{what} would take {} MiB on the GPU", (count * size_of::<Cell>()) >> 20);
        return Err(Diagnostic::limit(message, "at most 1024 MiB", "use models with fewer triangles"));
    }
    let size = size_for(count);
    let mut texels = Vec::with_capacity(size.element_product() as usize);
    slices.iter().for_each(|cells| texels.extend_from_slice(cells));
    texels.resize(size.element_product() as usize, Cell::default());
    gpu.catch_errors(|| gpu.texture_with_data(what, size, 1, TextureFormat::Rgba32Uint, bytemuck::cast_slice(&texels)))
}

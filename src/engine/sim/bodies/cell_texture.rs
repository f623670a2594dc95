//! Keeps long arrays in textures, because a tick kernel may already use all eight of its storage buffers.
//! `shaders/engine/bodies/cells.wgsl` finds an element's texel.

use glam::{UVec2, Vec3};
use wgpu::{TextureFormat, TextureView};

use crate::{
    effect::diagnostic::{Diagnostic, Result},
    engine::gpu::Gpu,
};

/// The texels in one row.
const ROW_LENGTH: usize = 8192;
/// The elements run down the columns of bands that have this many rows. A GPU's cache holds small tiles of a texture, and
/// each tile then has elements that follow one another.
const BAND_HEIGHT: usize = 4;

/// Four words, which are one texel.
pub type Cell = [u32; 4];

/// Packs a vector and one more word.
pub fn cell(vector: Vec3, word: u32) -> Cell {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), word]
}

/// Returns the size of a texture with room for this many elements.
pub fn size_for(elements: usize) -> UVec2 {
    let columns = elements.div_ceil(BAND_HEIGHT).max(1);
    UVec2::new(columns.min(ROW_LENGTH) as u32, (columns.div_ceil(ROW_LENGTH) * BAND_HEIGHT) as u32)
}

/// Uploads the slices one after the other. `what` names them in the error for too many cells.
pub fn upload(gpu: &Gpu, what: &str, slices: &[&[Cell]]) -> Result<TextureView> {
    let count: usize = slices.iter().map(|cells| cells.len()).sum();
    let max_count = ROW_LENGTH * gpu.device.limits().max_texture_dimension_2d as usize;
    if count > max_count {
        let message = format!("{what} would take {} MiB on the GPU", (count * size_of::<Cell>()) >> 20);
        let max = format!("{} MiB", (max_count * size_of::<Cell>()) >> 20);
        return Err(Diagnostic::limit(message, max, "use models with fewer triangles"));
    }
    let size = size_for(count);
    let mut texels = vec![Cell::default(); size.element_product() as usize];
    for (index, cell) in slices.iter().copied().flatten().enumerate() {
        let column = index / BAND_HEIGHT;
        let row = column / ROW_LENGTH * BAND_HEIGHT + index % BAND_HEIGHT;
        texels[row * size.x as usize + column % ROW_LENGTH] = *cell;
    }
    gpu.catch_errors(|| gpu.texture_with_data(what, size, 1, TextureFormat::Rgba32Uint, bytemuck::cast_slice(&texels)))
}

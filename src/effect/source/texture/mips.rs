//! Generates a texture's mip chain with a box filter. The filter never mixes the cells of a sprite sheet, and levels
//! are streamed in bands to keep peak memory low.

use std::ops::Range;

use glam::{UVec2, Vec4};
use half::f16;
use rayon::prelude::*;

use super::{Texels, Texture, to_half_floats};
use crate::effect::diagnostic::Result;

/// Each level is uploaded and freed in horizontal bands of about this many texels.
const BAND_TEXELS: u32 = 1 << 18;

/// How a texture is laid out on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MipLayout {
    /// The columns and rows of the sprite sheet. No texel of any level mixes two cells.
    pub grid: UVec2,
    pub has_mips: bool,
    /// Whether level 0 is a separate texture that holds the file's 8-bit values exactly, at half the memory.
    /// Otherwise level 0 holds linear, premultiplied half floats, as the other levels always do.
    pub has_separate_base: bool,
}

impl MipLayout {
    /// The layout of a single texture with a full mip chain, which a pack's custom shader expects.
    pub const PLAIN: Self = Self { grid: UVec2::ONE, has_mips: true, has_separate_base: false };
}

/// A band of complete rows of one mip level, ready to upload.
pub struct MipRows<'a> {
    pub level: u32,
    pub rows: Range<u32>,
    pub bytes: &'a [u8],
}

impl Texture {
    pub fn level_size(&self, level: u32) -> UVec2 {
        (self.size >> level).max(UVec2::ONE)
    }

    /// Returns the number of mip levels. A sprite sheet's chain stops while each cell is still two texels wide, so
    /// that every cell is sure to contain one whole texel.
    pub fn level_count(&self, layout: MipLayout) -> u32 {
        let min_size = UVec2::select(layout.grid.cmpgt(UVec2::ONE), layout.grid * 2, UVec2::ONE);
        let levels = 1..=self.size.max_element().ilog2();
        1 + levels.take_while(|level| layout.has_mips && self.level_size(*level).cmpge(min_size).all()).count() as u32
    }

    /// Passes every mip level to `write`, in bands from the bottom row up. Each band is freed as soon as it has been
    /// written, so the whole texture is never in CPU and GPU memory at once.
    pub fn write_levels(&self, layout: MipLayout, mut write: impl FnMut(MipRows<'_>) -> Result<()>) -> Result<()> {
        let mut texels = self.take_texels();
        let level_count = self.level_count(layout);
        for level in 0..level_count {
            let (size, next_size) = (self.level_size(level), self.level_size(level + 1));
            let width = size.x as usize;
            let columns = filter_footprints(size.x, next_size.x, layout.grid.x);
            let rows = if level + 1 < level_count {
                filter_footprints(size.y, next_size.y, layout.grid.y)
            } else {
                Vec::new()
            };
            // Zeroed pages take no physical memory until they are written.
            let mut next_level: Vec<[f16; 4]> = bytemuck::zeroed_vec(columns.len() * rows.len());
            let mut end = size.y as usize;
            let mut next_end = rows.len();
            while end > 0 {
                // Every row of the next level that reads from this band is computed before the band is freed.
                let start = end.saturating_sub((BAND_TEXELS / size.x) as usize);
                let next_start = rows[..next_end].partition_point(|footprint| footprint.end <= start);
                let band = &mut next_level[next_start * columns.len()..next_end * columns.len()];
                band.par_chunks_mut(columns.len()).zip(&rows[next_start..next_end]).for_each(|(row, source_rows)| {
                    for (texel, source_columns) in row.iter_mut().zip(&columns) {
                        *texel = to_half_floats(average(&texels, width, source_columns, source_rows));
                    }
                });
                let converted: Vec<_>;
                let indices = start * width..end * width;
                let bytes = match &texels {
                    Texels::HalfFloats(halves) => bytemuck::cast_slice(&halves[indices]),
                    Texels::Bytes { rgba, .. } if layout.has_separate_base => &rgba[indices.start * 4..indices.end * 4],
                    Texels::Bytes { .. } => {
                        converted = indices.into_par_iter().map(|index| to_half_floats(texels.get(index))).collect();
                        bytemuck::cast_slice(&converted)
                    }
                };
                write(MipRows { level, rows: start as u32..end as u32, bytes })?;
                texels.truncate(start * width);
                end = start;
                next_end = next_start;
            }
            texels = Texels::HalfFloats(next_level);
        }
        Ok(())
    }
}

/// Returns the mean of a rectangle of texels, or zero if the rectangle is empty.
fn average(texels: &Texels, width: usize, columns: &Range<usize>, rows: &Range<usize>) -> Vec4 {
    let mut sum = Vec4::ZERO;
    for y in rows.clone() {
        for x in columns.clone() {
            sum += texels.get(y * width + x);
        }
    }
    sum / (columns.len() * rows.len()).max(1) as f32
}

/// Returns the texels along one axis of a level that lie wholly inside a cell. The sprite sheet sampling in
/// `texture.wgsl` reads only these texels.
fn cell_texels(cell: u32, side: u32, cells: u32) -> Range<usize> {
    (cell * side).div_ceil(cells) as usize..((cell + 1) * side / cells) as usize
}

/// For each texel along one axis of the next level, returns the range of this level's texels that it averages. The
/// ranges are in ascending order. A texel that straddles two cells is never sampled, so its range is empty.
fn filter_footprints(side: u32, next_side: u32, cells: u32) -> Vec<Range<usize>> {
    let mut footprints = Vec::with_capacity(next_side as usize);
    for cell in 0..cells {
        let (source, target) = (cell_texels(cell, side, cells), cell_texels(cell, next_side, cells));
        footprints.resize(target.start, source.start..source.start);
        let edge = |index: usize| source.start + index * source.len() / target.len();
        footprints.extend((0..target.len()).map(|index| edge(index)..edge(index + 1)));
    }
    footprints
}

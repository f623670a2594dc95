//! Makes a texture's mip levels, without mixing the cells of a sprite sheet and without holding much at a time.

use std::ops::Range;

use glam::{UVec2, Vec4};
use half::f16;
use rayon::prelude::*;

use super::{Texels, Texture, to_halves};
use crate::diagnostic::Outcome;

/// A level is handed over, and freed, in bands of about this many texels.
const BAND_TEXELS: u32 = 1 << 18;

/// How a texture is laid out on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MipLayout {
    /// The columns and rows of its sprite sheet. No texel of any level mixes two cells.
    pub grid: UVec2,
    pub has_mips: bool,
    /// Level 0 is a texture of its own that holds the file's 8-bit values exactly, at half the memory.
    /// All other levels are linear, premultiplied half floats, as is level 0 otherwise.
    pub has_separate_base: bool,
}

impl MipLayout {
    /// One texture with all its levels, as a pack's own shader expects.
    pub const PLAIN: Self = Self { grid: UVec2::ONE, has_mips: true, has_separate_base: false };
}

/// Some whole rows of one mip level.
pub struct MipRows<'a> {
    pub level: u32,
    pub rows: Range<u32>,
    pub bytes: &'a [u8],
}

impl Texture {
    pub fn level_size(&self, level: u32) -> UVec2 {
        (self.size >> level).max(UVec2::ONE)
    }

    /// A sheet's levels stop while each cell is still two texels wide, so that it is sure to hold a whole one.
    pub fn level_count(&self, layout: MipLayout) -> u32 {
        let smallest = UVec2::select(layout.grid.cmpgt(UVec2::ONE), layout.grid * 2, UVec2::ONE);
        let levels = 1..=self.size.max_element().ilog2();
        1 + levels.take_while(|level| layout.has_mips && self.level_size(*level).cmpge(smallest).all()).count() as u32
    }

    /// Hands every level to `write`, in bands from the bottom up. Each band is freed as soon as it has been written,
    /// so the texture is never whole both here and on the GPU.
    pub fn write_levels(&self, layout: MipLayout, mut write: impl FnMut(MipRows<'_>) -> Outcome<()>) -> Outcome<()> {
        let (mut texels, level_count) = (self.take_texels(), self.level_count(layout));
        for level in 0..level_count {
            let (size, next_size) = (self.level_size(level), self.level_size(level + 1));
            let width = size.x as usize;
            let columns = covered_texels(size.x, next_size.x, layout.grid.x);
            let rows =
                if level + 1 < level_count { covered_texels(size.y, next_size.y, layout.grid.y) } else { Vec::new() };
            // Zeroed memory takes no room until it is written.
            let mut next: Vec<[f16; 4]> = bytemuck::zeroed_vec(columns.len() * rows.len());
            let (mut end, mut next_end) = (size.y as usize, rows.len());
            while end > 0 {
                // Every row of the next level that reads from this band is made before the band is freed.
                let start = end.saturating_sub((BAND_TEXELS / size.x) as usize);
                let next_start = rows[..next_end].partition_point(|covered| covered.end <= start);
                let band = &mut next[next_start * columns.len()..next_end * columns.len()];
                band.par_chunks_mut(columns.len()).zip(&rows[next_start..next_end]).for_each(|(row, covered_rows)| {
                    for (texel, covered_columns) in row.iter_mut().zip(&columns) {
                        *texel = to_halves(average(&texels, width, covered_columns, covered_rows));
                    }
                });
                let converted: Vec<_>;
                let indices = start * width..end * width;
                let bytes = match &texels {
                    Texels::Halves(halves) => bytemuck::cast_slice(&halves[indices]),
                    Texels::Bytes { rgba, .. } if layout.has_separate_base => &rgba[indices.start * 4..indices.end * 4],
                    Texels::Bytes { .. } => {
                        converted = indices.into_par_iter().map(|index| to_halves(texels.get(index))).collect();
                        bytemuck::cast_slice(&converted)
                    }
                };
                write(MipRows { level, rows: start as u32..end as u32, bytes })?;
                texels.truncate(start * width);
                (end, next_end) = (start, next_start);
            }
            texels = Texels::Halves(next);
        }
        Ok(())
    }
}

fn average(texels: &Texels, width: usize, columns: &Range<usize>, rows: &Range<usize>) -> Vec4 {
    let mut sum = Vec4::ZERO;
    for y in rows.clone() {
        for x in columns.clone() {
            sum += texels.get(y * width + x);
        }
    }
    sum / (columns.len() * rows.len()).max(1) as f32
}

/// Along one axis of a level, the texels that lie wholly inside a cell. `place_in_sheet` in `texture.wgsl` reads only these.
fn cell_texels(cell: u32, side: u32, cells: u32) -> Range<usize> {
    (cell * side).div_ceil(cells) as usize..((cell + 1) * side / cells) as usize
}

/// Along one axis, the texels of a level that each texel of the next level averages, in rising order.
/// A texel that lies across the border of two cells is never read, and covers none.
fn covered_texels(side: u32, next_side: u32, cells: u32) -> Vec<Range<usize>> {
    let mut covered = Vec::with_capacity(next_side as usize);
    for cell in 0..cells {
        let (from, to) = (cell_texels(cell, side, cells), cell_texels(cell, next_side, cells));
        covered.resize(to.start, from.start..from.start);
        let edge = |at: usize| from.start + at * from.len() / to.len();
        covered.extend((0..to.len()).map(|at| edge(at)..edge(at + 1)));
    }
    covered
}

//! The data that can be drawn in place of the particles' colours, from which a flipbook's maps are made.

use glam::Vec2;

/// What the pipelines of a [`GpuRendererCache::for_maps`](super::GpuRendererCache::for_maps) draw. The WGSL side is
/// `map_pass.wgsl`.
///
/// Except for density, red and green hold two values from 0 to 1, multiplied by a weight that blue holds. The weight is
/// a fragment's opacity or, if it is additive, its brightness. All three channels are multiplied by [`MapPass::GAIN`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MapPass {
    /// The normal's components to the right and upwards, times 0.5 plus 0.5.
    #[default]
    Normal,
    /// The view depth as a share of the range that starts at `near`, and 1 for a mesh or 0 for anything else.
    Depth { near: f32, length: f32 },
    /// The way that the particle's velocity takes it in this time, to the right and upwards, in picture sizes, times 0.5
    /// plus 0.5.
    Motion { seconds: f32 },
    /// The optical depth of three slabs, which follow each other from the view depth `near` on.
    Density { near: f32, slab_thickness: f32 },
}

impl MapPass {
    /// Tiles add light up in fixed point, so the data is drawn this many times as large to keep its precision.
    pub const GAIN: f32 = 16.0;

    /// Returns the value of `view.map`.
    pub(super) fn index(self) -> u32 {
        match self {
            Self::Normal => 0,
            Self::Depth { .. } => 1,
            Self::Motion { .. } => 2,
            Self::Density { .. } => 3,
        }
    }

    /// Returns the value of `view.map_range`, which is a start and a length in depth or in time.
    pub(super) fn range(self) -> Vec2 {
        match self {
            Self::Normal => Vec2::ZERO,
            Self::Depth { near, length } | Self::Density { near, slab_thickness: length } => Vec2::new(near, length),
            Self::Motion { seconds } => Vec2::new(0.0, seconds),
        }
    }
}

//! Corrects predicted motion by the optical flow between a frame and the pictures around it.

use super::kernels::{Compositor, Image, Kernel, halved};

/// The flow is searched for in the levels of the pyramid that have from and up to this many pixels a side.
const COARSEST_SIDE: u32 = 16;
const FINEST_SIDE: u32 = 256;
const STEPS_PER_LEVEL: u32 = 10;
/// A pixel shows only the motion across its own edge, so the search starts with blocks of this many pixels a side.
const FIRST_BLOCKS: [u32; 2] = [16, 4];

const APPEARANCE: Kernel = Kernel { file: "flow", entry: "appearance" };
const HALVE: Kernel = Kernel { file: "flow", entry: "halve" };
const REFINE: Kernel = Kernel { file: "flow", entry: "refine" };
const APPLY_CORRECTION: Kernel = Kernel { file: "flow", entry: "apply_correction" };

/// Returns ever smaller copies of an image, starting with the image itself.
fn pyramid(compositor: &mut Compositor<'_, '_>, image: Image) -> Vec<Image> {
    let next = |image: &Image| {
        let size = halved(image.size());
        (size.max_element() >= COARSEST_SIDE).then(|| compositor.run_at_size(HALVE, (), &[image], size))
    };
    std::iter::successors(Some(image), next).collect()
}

/// The colour layers around a frame.
#[derive(Clone, Copy)]
pub struct Neighbours<'a> {
    /// The first frame has no earlier picture.
    pub half_a_frame_earlier: Option<&'a Image>,
    pub half_a_frame_later: &'a Image,
    pub next_frame: &'a Image,
}

/// Returns the way, in uv, from each pixel of a frame's colour layer to its place in the next frame. Its alpha says
/// how far that is known.
pub fn corrected_motion(
    compositor: &mut Compositor<'_, '_>,
    prediction: &Image,
    color: &Image,
    neighbours: Neighbours<'_>,
) -> Image {
    let Neighbours { half_a_frame_earlier, half_a_frame_later, next_frame } = neighbours;
    let has_previous = f32::from(half_a_frame_earlier.is_some());
    let predictions = pyramid(compositor, prediction.clone());
    let [this, next, later, earlier] = [color, next_frame, half_a_frame_later, half_a_frame_earlier.unwrap_or(color)]
        .map(|color| {
            let appearance = compositor.run(APPEARANCE, (), &[color]);
            pyramid(compositor, appearance)
        });
    let coarsest = this.len() - 1;
    let levels = (0..=coarsest).rev().take_while(|level| this[*level].size().max_element() <= FINEST_SIDE);
    let mut correction = compositor.zeros();
    for (level, block) in FIRST_BLOCKS.map(|block| (coarsest, block)).into_iter().chain(levels.map(|level| (level, 1)))
    {
        let size = this[level].size().map(|side| side.div_ceil(block));
        for _ in 0..STEPS_PER_LEVEL {
            let inputs = [&correction, &predictions[level], &this[level], &next[level], &later[level], &earlier[level]];
            correction = compositor.run_at_size(REFINE, has_previous, &inputs, size);
        }
    }
    compositor.run_at_size(APPLY_CORRECTION, (), &[&correction, prediction, color, next_frame], prediction.size())
}

//! Writes an animated GIF. All frames share one palette and one dither pattern, so static areas neither flicker nor add
//! to the file size.

use std::{fs::File, io::BufWriter};

use color_quant::NeuQuant;
use rayon::prelude::*;

use super::frame_renderer::FrameRenderer;
use crate::{
    effect::diagnostic::Result,
    project::{Output, unwritable},
};

/// The palette is trained on this many frames, and on about [`PIXELS_PER_SAMPLE_FRAME`] pixels of each.
const PALETTE_SAMPLE_FRAMES: u32 = 8;
const PIXELS_PER_SAMPLE_FRAME: usize = 40_000;
/// The transparent palette index, which leaves a pixel as it was in the previous frame.
const TRANSPARENT_INDEX: u8 = 255;
/// The bits per channel of the lookup table that maps a colour to its palette index.
const LUT_BITS: u32 = 7;

/// A quantised colour palette with a lookup table for the nearest entry.
struct Palette {
    /// The entries as RGB triples.
    colors: Vec<u8>,
    /// The nearest entry for each colour, indexed by the top [`LUT_BITS`] bits of red, green and blue.
    nearest: Vec<u8>,
}

impl Palette {
    /// Trains a palette on RGBA pixels with the NeuQuant algorithm.
    fn train(pixels: &[u8]) -> Self {
        let network = NeuQuant::new(3, TRANSPARENT_INDEX.into(), pixels);
        let level =
            |index: u32, shift: u32| (((index >> (shift * LUT_BITS)) % (1 << LUT_BITS)) << (8 - LUT_BITS)) as u8;
        let nearest = (0..1 << (3 * LUT_BITS))
            .into_par_iter()
            .map(|index| network.index_of(&[level(index, 2), level(index, 1), level(index, 0), 255]) as u8);
        Self { nearest: nearest.collect(), colors: network.color_map_rgb() }
    }

    /// Maps each pixel to a palette index, with ordered dithering.
    fn indices(&self, image: &image::RgbaImage) -> Vec<u8> {
        /// A 4 by 4 Bayer matrix, centred on zero.
        const DITHER: [[i8; 4]; 4] = [[-4, 0, -3, 1], [2, -2, 3, -1], [-3, 1, -4, 0], [3, -1, 2, -2]];
        let indices = image.enumerate_pixels().map(|(x, y, pixel)| {
            let level = |index: usize| {
                usize::from(pixel[index].saturating_add_signed(DITHER[y as usize % 4][x as usize % 4]))
                    >> (8 - LUT_BITS)
            };
            self.nearest[level(0) << (2 * LUT_BITS) | level(1) << LUT_BITS | level(2)]
        });
        indices.collect()
    }
}

/// Renders the animation and stages it as the first output file. Returns false if the export was cancelled.
pub fn write(mut renderer: FrameRenderer<'_>, output: &Output) -> Result<bool> {
    let plan = renderer.plan;
    let mut pixels = Vec::new();
    let write_error = |error: &dyn std::fmt::Display| unwritable(&plan.path, error);
    let file = BufWriter::new(File::create(output.staged_path(0)?).map_err(|error| write_error(&error))?);
    // Bursts change most at their start, so more of the samples are early.
    for number in (0..PALETTE_SAMPLE_FRAMES)
        .map(|index| (index * index + index) * plan.frames / (PALETTE_SAMPLE_FRAMES * PALETTE_SAMPLE_FRAMES + 1))
    {
        let Some(frame) = renderer.render_frame(number, 0)? else { return Ok(false) };
        let image = frame.into_image().into_rgba8();
        pixels.extend(
            image.pixels().step_by((image.pixels().len() / PIXELS_PER_SAMPLE_FRAME) | 1).flat_map(|pixel| pixel.0),
        );
    }
    let palette = Palette::train(&pixels);
    let [width, height] = plan.size.to_array().map(|side| side as u16);
    let mut encoder = gif::Encoder::new(file, width, height, &palette.colors).map_err(|error| write_error(&error))?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(|error| write_error(&error))?;
    let centiseconds = |number: u32| (f64::from(number) * 100.0 / plan.fps).round();
    let mut previous_indices = vec![TRANSPARENT_INDEX; plan.size.element_product() as usize];
    let is_complete = renderer.render_all(|first, frames| {
        let indexed_frames: Vec<_> =
            frames.into_par_iter().map(|frame| palette.indices(&frame.into_image().into_rgba8())).collect();
        indexed_frames.into_iter().zip(first..).try_for_each(|(indices, number)| {
            let changes = indices
                .iter()
                .zip(&previous_indices)
                .map(|(new, old)| if new == old { TRANSPARENT_INDEX } else { *new });
            let mut frame =
                gif::Frame::from_indexed_pixels(width, height, changes.collect::<Vec<_>>(), Some(TRANSPARENT_INDEX));
            frame.delay = (centiseconds(number + 1) - centiseconds(number)) as u16;
            previous_indices = indices;
            encoder.write_frame(&frame).map_err(|error| write_error(&error))
        })
    })?;
    encoder.into_inner().map_err(|error| write_error(&error))?.into_inner().map_err(|error| write_error(&error))?;
    Ok(is_complete)
}

//! Writes an animated GIF. All frames share one palette and one dither pattern, so what stands
//! still neither flickers nor takes room.

use std::{fs::File, io::BufWriter};

use color_quant::NeuQuant;
use rayon::prelude::*;

use super::reel::Reel;
use crate::{
    diagnostic::Outcome,
    project::{Output, unwritable},
};

/// The frames from which the palette is learnt, and about how many pixels of each.
const SAMPLES: u32 = 8;
const SAMPLED_PIXELS: usize = 40_000;
/// The index that leaves a pixel as the frame before had it.
const UNCHANGED: u8 = 255;
/// The side of the table that maps a colour to its index, in bits.
const BITS: u32 = 7;

struct Palette {
    colors: Vec<u8>,
    nearest: Vec<u8>,
}

impl Palette {
    fn learn(pixels: &[u8]) -> Self {
        let network = NeuQuant::new(3, UNCHANGED.into(), pixels);
        let level = |index: u32, shift: u32| (((index >> (shift * BITS)) % (1 << BITS)) << (8 - BITS)) as u8;
        let nearest = (0..1 << (3 * BITS))
            .into_par_iter()
            .map(|at| network.index_of(&[level(at, 2), level(at, 1), level(at, 0), 255]) as u8);
        Self { nearest: nearest.collect(), colors: network.color_map_rgb() }
    }

    fn indices(&self, image: &image::RgbaImage) -> Vec<u8> {
        /// Bayer's matrix, about zero.
        const DITHER: [[i8; 4]; 4] = [[-4, 0, -3, 1], [2, -2, 3, -1], [-3, 1, -4, 0], [3, -1, 2, -2]];
        let each = image.enumerate_pixels().map(|(x, y, pixel)| {
            let level = |at: usize| {
                usize::from(pixel[at].saturating_add_signed(DITHER[y as usize % 4][x as usize % 4])) >> (8 - BITS)
            };
            self.nearest[level(0) << (2 * BITS) | level(1) << BITS | level(2)]
        });
        each.collect()
    }
}

/// Stages the animation as the first file. Says whether it got to the end.
pub fn write(mut reel: Reel<'_>, output: &Output) -> Outcome<bool> {
    let (plan, mut pixels) = (reel.plan, Vec::new());
    let failed = |error: &dyn std::fmt::Display| unwritable(&plan.path, error);
    let file = BufWriter::new(File::create(output.staged_path(0)?).map_err(|error| failed(&error))?);
    // Bursts change most at their start, so more of the samples are early.
    for number in (0..SAMPLES).map(|at| (at * at + at) * plan.frames / (SAMPLES * SAMPLES + 1)) {
        let Some(frame) = reel.frame(number, 0)? else { return Ok(false) };
        let image = frame.into_image().into_rgba8();
        pixels.extend(image.pixels().step_by((image.pixels().len() / SAMPLED_PIXELS) | 1).flat_map(|pixel| pixel.0));
    }
    let (palette, [width, height]) = (Palette::learn(&pixels), plan.size.to_array().map(|side| side as u16));
    let mut encoder = gif::Encoder::new(file, width, height, &palette.colors).map_err(|error| failed(&error))?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(|error| failed(&error))?;
    let hundredths = |number: u32| (f64::from(number) * 100.0 / plan.fps).round();
    let mut shown = vec![UNCHANGED; plan.size.element_product() as usize];
    let is_whole = reel.play(|first, frames| {
        let all: Vec<_> =
            frames.into_par_iter().map(|frame| palette.indices(&frame.into_image().into_rgba8())).collect();
        all.into_iter().zip(first..).try_for_each(|(indices, number)| {
            let changes = indices.iter().zip(&shown).map(|(new, old)| if new == old { UNCHANGED } else { *new });
            let mut frame =
                gif::Frame::from_indexed_pixels(width, height, changes.collect::<Vec<_>>(), Some(UNCHANGED));
            (frame.delay, shown) = ((hundredths(number + 1) - hundredths(number)) as u16, indices);
            encoder.write_frame(&frame).map_err(|error| failed(&error))
        })
    })?;
    encoder.into_inner().map_err(|error| failed(&error))?.into_inner().map_err(|error| failed(&error))?;
    Ok(is_whole)
}

//! Finds what can be seen of an effect at one time, by drawing small pictures of it.

use glam::{BVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use half::f16;

use super::{
    canvas::Subject,
    kernels::MapImage,
    sheet::Encoding,
    shot::{Crop, DepthRange, Lens, Shot},
    studio::Studio,
};
use crate::{
    effect::diagnostic::Result,
    session::{EmitterExtent, Moment},
};

/// A pixel's level is its brightest channel in linear light or, if that is more, this share of its coverage.
const LEVEL_OF_COVERAGE: f32 = 0.25;
/// A pixel below this level is black and clear in 8 bits.
const FAINTEST_LEVEL: f32 = 0.0005;
/// The level from which a pixel must be inside the frame: 2% of coverage, or 16 of 255 in sRGB.
const VISIBLE_LEVEL: f32 = 0.005;
/// In an effect that is faint all over, pixels count from this share of its highest level on.
const VISIBLE_SHARE_OF_PEAK: f32 = 0.05;
/// The first picture shows this many times the box around the particles.
const FIRST_MARGIN: f32 = 1.5;
/// A picture is drawn again, closer, if the effect spans less than this share of it.
const MIN_SPAN: f32 = 0.3;
const MAX_PICTURES: u32 = 5;

/// What one picture has shown.
pub struct Sighting {
    window: Crop,
    /// The highest level in each column of the picture, from the left, and in each row, from the bottom.
    columns: Vec<f32>,
    rows: Vec<f32>,
    /// Where all particles are, and where those are that cover what is behind them.
    pub depths: DepthRange,
    pub covering_depths: Option<DepthRange>,
}

/// The box around some particles, as a lens sees it.
#[derive(Clone, Copy)]
struct SeenBox {
    crop: Crop,
    depths: DepthRange,
}

impl SeenBox {
    fn around<'a>(extents: impl Iterator<Item = &'a EmitterExtent>, lens: &Lens) -> Option<Self> {
        let corners = extents.flat_map(|EmitterExtent { extent, .. }| {
            let is_high = |corner: u32| BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
            (0..8).map(move |corner| lens.project(Vec3::select(is_high(corner), extent.max, extent.min)))
        });
        let boxes = corners.map(|corner| Self {
            crop: Crop { center: corner.xy(), half_size: Vec2::ZERO },
            depths: DepthRange { near: corner.z, far: corner.z },
        });
        boxes.reduce(|a, b| Self { crop: a.crop.union(b.crop), depths: a.depths.union(b.depths) })
    }
}

impl Sighting {
    /// Looks at a moment in pictures of `side` pixels. Returns `None` if it has no particles.
    ///
    /// Without a `fixed_window`, the picture is moved and zoomed until it holds all that can be seen.
    pub fn of(
        studio: &mut Studio,
        moment: &mut Moment<'_>,
        lens: Lens,
        fixed_window: Option<Crop>,
        side: u32,
    ) -> Result<Option<Self>> {
        let extents = moment.extents()?;
        let Some(SeenBox { crop, depths }) = SeenBox::around(extents.iter(), &lens) else { return Ok(None) };
        let covering_depths =
            SeenBox::around(extents.iter().filter(|extent| extent.covers), &lens).map(|seen| seen.depths);
        let window = fixed_window.unwrap_or(crop.square(FIRST_MARGIN));
        let mut sighting = Self { window, columns: Vec::new(), rows: Vec::new(), depths, covering_depths };
        for pictures_left in (0..MAX_PICTURES).rev() {
            let shot = Shot { lens, crop: sighting.window, depths };
            sighting.measure(studio, Subject { moment, shot, size: UVec2::splat(side) })?;
            match sighting.better_window().filter(|_| fixed_window.is_none() && pictures_left > 0) {
                Some(window) => sighting.window = window,
                None => break,
            }
        }
        Ok(Some(sighting))
    }

    fn measure(&mut self, studio: &mut Studio, subject: Subject<'_>) -> Result<()> {
        let Studio { kernels, colors, lights, environment, .. } = studio;
        let words = kernels.read(
            |compositor| {
                let picture = colors.draw_colors(compositor, subject, lights.lights())?;
                let scale = Vec3::splat(environment.exposure.exp2()).extend(LEVEL_OF_COVERAGE);
                Ok(MapImage { scale, ..MapImage::new(picture.clone(), &picture) })
            },
            Encoding::HalfFloats,
        )?;
        // Half floats that are not negative sort in the order of their bits.
        let side = subject.size.x as usize;
        let (mut columns, mut rows) = (vec![0; side], vec![0; side]);
        for (row, pixels) in rows.iter_mut().rev().zip(bytemuck::cast_slice::<_, [u16; 4]>(&words).chunks(side)) {
            for (column, &[red, green, blue, alpha]) in columns.iter_mut().zip(pixels) {
                let level = red.max(green).max(blue).max(alpha);
                (*column, *row) = (level.max(*column), level.max(*row));
            }
        }
        [self.columns, self.rows] =
            [columns, rows].map(|line| line.into_iter().map(|bits| f16::from_bits(bits).to_f32()).collect());
        Ok(())
    }

    /// Returns another window if this one cuts the effect off, or shows it too small to measure.
    fn better_window(&self) -> Option<Crop> {
        let level = visible_level(self.peak());
        let is_cut = |line: &[f32]| line[0].max(line[line.len() - 1]) >= level;
        if is_cut(&self.columns) || is_cut(&self.rows) {
            return Some(self.window.square(2.0));
        }
        let closer = self.bounds(FAINTEST_LEVEL)?;
        (closer.half_size.max_element() < self.window.half_size.x * MIN_SPAN).then(|| closer.square(FIRST_MARGIN))
    }

    pub fn peak(&self) -> f32 {
        self.rows.iter().copied().fold(0.0, f32::max)
    }

    /// Returns the box around the pixels that reach `level`, if there are any.
    pub fn bounds(&self, level: f32) -> Option<Crop> {
        let first = |line: &[f32]| line.iter().position(|peak| *peak >= level);
        let end = |line: &[f32]| line.iter().rposition(|peak| *peak >= level).map(|last| last + 1);
        let pixel_size = self.window.half_size * 2.0 / self.rows.len() as f32;
        let place = |column: usize, row: usize| self.window.min() + Vec2::new(column as f32, row as f32) * pixel_size;
        Some(Crop::between(
            place(first(&self.columns)?, first(&self.rows)?),
            place(end(&self.columns)?, end(&self.rows)?),
        ))
    }

    /// Whether anything can be seen in a frame of this moment.
    pub fn is_visible(&self) -> bool {
        self.peak() >= VISIBLE_LEVEL
    }
}

/// Returns the level from which pixels count as visible, in an effect whose highest level is `peak`.
pub fn visible_level(peak: f32) -> f32 {
    (peak * VISIBLE_SHARE_OF_PEAK).clamp(FAINTEST_LEVEL, VISIBLE_LEVEL)
}

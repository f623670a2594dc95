//! Fits the frames of a bake to the effect: their times to its life, and their camera to all that can be seen of it.

use glam::Vec2;

use super::{
    plan::{BakePlan, Layout},
    progress::Progress,
    shot::{Crop, DepthRange, Lens, Shot},
    studio::Studio,
    survey::{Sighting, visible_level},
};
use crate::{
    effect::{
        diagnostic::{Code, Diagnostic, Result},
        source::Camera,
    },
    session::{Session, Timing},
    tools::capture::export::{check_length, loop_overlap},
};

/// The effect's first and last visible moments are searched for among this many, in pictures of this many pixels.
const LIFE_SAMPLES: u32 = 96;
const LIFE_PICTURE_SIDE: u32 = 128;
/// A pilot run watches only the first seconds, so a one-shot's end is looked for at these multiples of its estimate.
const LIFE_EXTENSIONS: [f64; 4] = [1.0, 2.0, 4.0, 8.0];
/// The least and the most pixels a side of the pictures in which each frame's extent is measured.
const MIN_SURVEY_SIDE: u32 = 128;
const MAX_SURVEY_SIDE: u32 = 256;
/// The path of a camera that follows is smoothed once for each this many frames, so that it does not jitter.
const FRAMES_PER_SMOOTHING: usize = 4;

/// The times and the cameras of all frames.
#[derive(Clone, Debug)]
pub struct Framing {
    pub layout: Layout,
    /// The time of the first frame, in seconds.
    pub from: f64,
    pub fps: f64,
    /// This is `None` if the frames take the scene's camera.
    lens: Option<Lens>,
    /// The crop of each frame, and of those after the end that a loop fades in.
    crops: Vec<Crop>,
    /// Where the particles are over all frames, and where those are that cover what is behind them.
    pub depths: DepthRange,
    pub covering_depths: DepthRange,
    /// The largest share of its cell's width or height that a frame spans.
    pub fullest_span: f32,
}

/// The stretch of time in which the first frame and the last lie, in seconds.
#[derive(Clone, Copy)]
struct Life {
    first: f64,
    length: f64,
    /// Whether the last frame lies at the end of the stretch, and not one frame before that.
    ends_with_frame: bool,
}

/// Looks at a session at chosen times.
struct Scout<'a, 'b> {
    session: &'a mut Session,
    studio: &'a mut Studio,
    progress: &'a mut Progress<'b>,
    aspect: f32,
}

impl Scout<'_, '_> {
    fn look(&mut self, seconds: f64, side: u32) -> Result<Option<Sighting>> {
        let fraction = self.progress.seek(self.session, seconds)?;
        self.session.with_moment(fraction, |moment| {
            let whole_view = Shot::of(&moment.camera(), self.aspect, DepthRange { near: 0.0, far: 0.0 });
            let fixed_window = self.studio.lens.is_none().then_some(whole_view.crop);
            let lens = self.studio.lens.unwrap_or(whole_view.lens);
            Sighting::of(self.studio, moment, lens, fixed_window, side)
        })
    }

    /// Returns the first of the times at which something can be seen.
    fn first_visible(&mut self, times: impl Iterator<Item = f64>) -> Result<Option<f64>> {
        for time in times {
            if self.look(time, LIFE_PICTURE_SIDE)?.is_some_and(|sighting| sighting.is_visible()) {
                return Ok(Some(time));
            }
        }
        Ok(None)
    }

    /// Lengthens the stretch of a one-shot that can still be seen at its end, unless it stays for good.
    fn length_until_gone(&mut self, first: f64, length: f64) -> Result<f64> {
        if self.session.compiled_scene().is_one_shot() {
            for longer in LIFE_EXTENSIONS.map(|factor| length * factor) {
                if self.first_visible([first + longer].into_iter())?.is_none() {
                    return Ok(longer);
                }
            }
        }
        Ok(length)
    }

    /// Chooses the start and the length that the settings leave open.
    fn find_life(&mut self, plan: &BakePlan) -> Result<Life> {
        let settings = &plan.settings;
        if let (Some(first), Some(length)) = (settings.from, settings.seconds) {
            return Ok(Life { first, length, ends_with_frame: false });
        }
        let timing = Timing::of(self.session.timeline())?;
        let whole = Life {
            first: settings.from.unwrap_or(timing.start),
            length: settings.seconds.unwrap_or(timing.length),
            ends_with_frame: false,
        };
        // A loop lasts whole rounds of the effect, with their pauses.
        if settings.loops {
            return Ok(whole);
        }
        let length = self.length_until_gone(whole.first, timing.length)?;
        let time = |sample: u32| whole.first + length * f64::from(sample) / f64::from(LIFE_SAMPLES);
        let Some(first_visible) = self.first_visible((0..=LIFE_SAMPLES).map(time))? else { return Ok(whole) };
        let first = settings.from.unwrap_or(first_visible);
        if settings.seconds.is_some() {
            return Ok(Life { first, ..whole });
        }
        let later_times = (0..=LIFE_SAMPLES).rev().map(time).take_while(|time| *time > first);
        Ok(match self.first_visible(later_times)? {
            Some(last) => Life { first, length: last - first, ends_with_frame: last < time(LIFE_SAMPLES) },
            None => Life { first, length: time(1) - time(0), ends_with_frame: false },
        })
    }
}

impl Framing {
    /// Plays the effect through, and fits the frames to it. Fails if none of them would show anything.
    pub fn fit(
        session: &mut Session,
        studio: &mut Studio,
        plan: &BakePlan,
        progress: &mut Progress<'_>,
    ) -> Result<Self> {
        let cell = plan.layout(plan.settings.seconds.unwrap_or(0.0))?.cell.as_vec2();
        let lens = studio.lens;
        let mut scout = Scout { session, studio, progress, aspect: cell.x / cell.y };
        let life = scout.find_life(plan)?;
        let layout = plan.layout(life.length)?;
        let steps = (layout.frames - u32::from(life.ends_with_frame)).max(1);
        let fps = plan.settings.fps.unwrap_or(f64::from(steps) / life.length);
        check_length(life.first, layout.frames.into(), fps)?;

        let count = layout.frames + if plan.settings.loops { loop_overlap(layout.frames) } else { 0 };
        let side = layout.cell.max_element().clamp(MIN_SURVEY_SIDE, MAX_SURVEY_SIDE);
        let mut sightings = Vec::new();
        for frame in 0..count {
            scout.progress.set_surveyed(frame as f32 / count as f32);
            sightings.push(scout.look(life.first + f64::from(frame) / fps, side)?);
        }
        let level = visible_level(sightings.iter().flatten().map(Sighting::peak).fold(0.0, f32::max));
        let bounds: Vec<_> = sightings.iter().map(|sighting| sighting.as_ref()?.bounds(level)).collect();
        let seen = || sightings.iter().flatten();
        let whole = bounds.iter().flatten().copied().reduce(Crop::union);
        let (Some(whole), Some(depths)) = (whole, seen().map(|seen| seen.depths).reduce(DepthRange::union)) else {
            return Err(nothing_to_see(life.first, life.first + f64::from(layout.frames) / fps));
        };
        let centers = if plan.settings.follows { following_path(&bounds) } else { vec![whole.center; bounds.len()] };
        let crops = match lens {
            Some(_) => crops_around(&centers, &bounds, &layout),
            None => vec![Shot::of(&scout.session.camera(), scout.aspect, depths).crop; bounds.len()],
        };
        let spans = bounds.iter().flatten().map(|seen| (seen.half_size / crops[0].half_size).max_element());
        Ok(Self {
            layout,
            from: life.first,
            fps,
            lens,
            depths,
            covering_depths: seen().filter_map(|seen| seen.covering_depths).reduce(DepthRange::union).unwrap_or(depths),
            fullest_span: spans.fold(0.0, f32::max),
            crops,
        })
    }

    /// Returns the time of a frame, which may lie between two, in seconds.
    pub fn time_of(&self, frame: f64) -> f64 {
        self.from + frame / self.fps
    }

    /// Returns the width and the height of a frame in world units.
    pub fn world_size(&self) -> Vec2 {
        self.crops[0].half_size * 2.0
    }

    /// Returns the middle of a frame's crop. After the last one that was surveyed, the camera keeps its speed.
    pub fn center_of(&self, frame: f64) -> Vec2 {
        let first = (frame as usize).min(self.crops.len().saturating_sub(2));
        let second = self.crops.get(first + 1).unwrap_or(&self.crops[first]);
        self.crops[first].center.lerp(second.center, (frame - first as f64) as f32)
    }

    /// Returns the camera of a frame, unless it is the scene's.
    pub fn fitted_shot(&self, frame: f64) -> Option<Shot> {
        let crop = Crop { center: self.center_of(frame), ..self.crops[0] };
        self.lens.map(|lens| Shot { lens, crop, depths: self.depths })
    }

    /// Returns the camera of a frame, given the scene's camera at its time.
    pub fn shot(&self, frame: f64, scene_camera: &Camera) -> Shot {
        let cell = self.layout.cell.as_vec2();
        self.fitted_shot(frame).unwrap_or_else(|| Shot::of(scene_camera, cell.x / cell.y, self.depths))
    }
}

/// Returns crops of one size and of a cell's shape, each of which holds its frame's bounds inside its usable part.
fn crops_around(centers: &[Vec2], bounds: &[Option<Crop>], layout: &Layout) -> Vec<Crop> {
    let reach =
        |(center, bounds): (&Vec2, &Option<Crop>)| bounds.map(|seen| (seen.center - center).abs() + seen.half_size);
    let needed = centers.iter().zip(bounds).filter_map(reach).fold(Vec2::ZERO, Vec2::max) / layout.usable_share();
    let cell = layout.cell.as_vec2();
    let half_size = cell * (needed / cell).max_element();
    centers.iter().map(|&center| Crop { center, half_size }).collect()
}

/// Returns a smooth path through the middles of the frames' bounds. It rests while there is nothing to see.
fn following_path(bounds: &[Option<Crop>]) -> Vec<Vec2> {
    let mut latest = bounds.iter().flatten().next().map_or(Vec2::ZERO, |first| first.center);
    let middles = bounds.iter().map(|bounds| {
        latest = bounds.map_or(latest, |seen| seen.center);
        latest
    });
    let mut path: Vec<_> = middles.collect();
    for _ in 0..path.len() / FRAMES_PER_SMOOTHING {
        let smoothed: Vec<_> = path.windows(3).map(|three| (three[0] + three[1] * 2.0 + three[2]) / 4.0).collect();
        path[1..=smoothed.len()].copy_from_slice(&smoothed);
    }
    path
}

fn nothing_to_see(from: f64, to: f64) -> Diagnostic {
    Diagnostic::new(
        Code::ExportInvalid,
        format!("the effect shows nothing from {from:.2} s to {to:.2} s, so there is nothing to bake"),
        "particles that can be seen in at least one frame",
        "choose a time at which it plays, and check that its emitters spawn, are not muted and are not transparent; \
        decals and distortions are not baked",
    )
}

//! Measures what each emitter and renderer of a scene costs over its life, and says what would make it cheaper.
//!
//! The scene is played twice. The first time (`survey`) counts the particles on every tick, and finds the length of
//! the effect's life. The second time (`sampler`) stops on chosen ticks, to time each part alone and to count its
//! pixels. Nothing here draws the stage, so no figure includes it.

mod advice;
mod allowance;
mod assets;
mod budget;
mod canvas;
mod curve;
mod json;
mod layers;
mod parts;
mod report;
mod sampler;
mod samples;
mod sprite;
mod stopwatch;
mod survey;
mod units;
mod unseen;

use glam::UVec2;

pub use self::{
    advice::{Advice, AdviceKind},
    curve::Curve,
    report::{Cost, EmitterCost, Profile, RendererCost},
    units::format_value,
};
use self::{parts::Parts, sampler::Sampler, survey::Survey};
use crate::{
    effect::diagnostic::{Diagnostic, Result},
    session::Session,
};

/// The size of the picture that is measured unless another is asked for.
pub const DEFAULT_SIZE: UVec2 = UVec2::new(1920, 1080);
/// The longest time that is measured.
pub const MAX_SECONDS: f64 = 600.0;
/// The part of the progress bar that the survey fills.
const SURVEY_SHARE: f32 = 0.15;

/// What to measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProfileRequest {
    pub size: UVec2,
    /// How long to play. `None` plays the effect's own life or loop.
    pub seconds: Option<f64>,
}

/// Why a profile has ended early.
enum Stop {
    Cancelled,
    Failed(Diagnostic),
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Failed(error)
    }
}

/// Reports how much of the work is done, from 0 to 1, and stops the work if it is no longer wanted.
type Progress<'a> = &'a mut dyn FnMut(f32) -> Result<(), Stop>;

/// Plays `session` from its start and measures it. If the device is lost, the measurement starts again.
///
/// `keep_going` is called between small pieces of GPU work, with the share that is done. If it returns false, the
/// result is `None`.
pub fn profile(
    session: &mut Session,
    request: ProfileRequest,
    keep_going: &mut dyn FnMut(f32) -> bool,
) -> Result<Option<Profile>> {
    let mut progress = |done| if keep_going(done) { Ok(()) } else { Err(Stop::Cancelled) };
    session.recovering(|session| match measure(session, request, &mut progress) {
        Ok(profile) => Ok(Some(profile)),
        Err(Stop::Cancelled) => Ok(None),
        Err(Stop::Failed(error)) => Err(error),
    })
}

fn measure(session: &mut Session, request: ProfileRequest, progress: Progress<'_>) -> Result<Profile, Stop> {
    let parts = Parts::of(session);
    // The sampler comes first, so that a size that is too large is refused before anything is played.
    let sampler = Sampler::new(session, &parts, request.size)?;
    let survey = Survey::run(session, &parts, request.seconds, &mut |done| progress(done * SURVEY_SHARE))?;
    let samples = sampler.run(session, &survey, &mut |done| progress(SURVEY_SHARE + done * (1.0 - SURVEY_SHARE)))?;
    Ok(Profile::new(session, request.size, &parts, &survey, &samples))
}

/// Brings the session to `tick`. Unlike [`Session::seek`], this fails if the device is lost, because the profiler's own
/// textures and pipelines are lost with it.
fn play_to(session: &mut Session, tick: u32) -> Result<()> {
    if session.timeline().is_seeking() || session.timeline().playhead() != tick {
        session.timeline_mut().request_seek(tick);
        while !session.catch_up()? {}
    }
    Ok(())
}

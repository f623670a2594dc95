//! Renders the frames of an export, each at its exact time, even if that time lies between two ticks.

use super::{
    Backdrop,
    frame::Frame,
    looping::loop_tail_share,
    plan::{ExportPlan, Format},
};
use crate::{
    effect::{
        diagnostic::Result,
        source::{CameraChange, EnvironmentKind},
    },
    session::{Fork, Session, StageChoice},
};

/// Frames are rendered in sequence and then encoded in parallel, in batches of about this many pixels.
const BATCH_PIXELS: u32 = 16 << 20;

/// A progress callback. It receives the number of finished frames and the total, and cancels by returning false.
pub type Progress<'a> = &'a mut dyn FnMut(u32, u32) -> bool;

/// Hides the session's stage, models and panorama, unless they are the backdrop.
pub fn set_backdrop(session: &mut Session, backdrop: Backdrop) {
    let (view, has_stage) = (session.view_mut(), backdrop == Backdrop::Stage);
    if !has_stage {
        view.choose_stage(StageChoice { kind: Some(EnvironmentKind::None), ..view.stage_choice() });
    }
    view.set_scenery_hidden(!has_stage);
}

/// Seeks a session to each frame of an export and reads the frame back.
pub struct FrameRenderer<'a> {
    pub plan: &'a ExportPlan,
    session: &'a mut Session,
    /// A looping export has this second session, which plays on past the end and is cross-faded into the start.
    loop_tail: Option<Session>,
    progress: Progress<'a>,
}

impl<'a> FrameRenderer<'a> {
    /// Sets up the session's environment and camera for the export.
    pub fn new<'b: 'a>(session: &'a mut Session, plan: &'a ExportPlan, progress: Progress<'b>) -> Result<Self> {
        set_backdrop(session, plan.backdrop);
        if plan.fits_camera {
            let aspect = Some(plan.size.x as f32 / plan.size.y as f32);
            session.set_camera(CameraChange { aspect, ..CameraChange::default() });
            let framed = session.framing_camera(-session.camera().forward())?;
            session.set_camera(framed.into());
        }
        Ok(Self { plan, loop_tail: plan.loops.then(|| session.fork(Fork::Offline)).transpose()?, session, progress })
    }

    /// Renders one frame, or returns `None` if the export is cancelled while seeking to it. `frames_done` is passed to
    /// the progress callback.
    pub fn render_frame(&mut self, number: u32, frames_done: u32) -> Result<Option<Frame>> {
        let plan = self.plan;
        let progress = &mut self.progress;
        let mut should_continue = || progress(frames_done, plan.frames);
        let Some(mut frame) = seek_and_draw(self.session, plan, number, &mut should_continue)? else { return Ok(None) };
        let share = loop_tail_share(number.into(), plan.frames);
        if let Some(loop_tail) = self.loop_tail.as_mut().filter(|_| share > 0.0) {
            let Some(later) = seek_and_draw(loop_tail, plan, number + plan.frames, &mut should_continue)? else {
                return Ok(None);
            };
            frame.fade_to(&later, share);
        }
        Ok(Some(frame))
    }

    /// Renders all frames and passes them to `consume` in batches, each with the number of its first frame. Returns
    /// false if the export was cancelled.
    pub fn render_all(&mut self, mut consume: impl FnMut(u32, Vec<Frame>) -> Result<()>) -> Result<bool> {
        let batch_size =
            (BATCH_PIXELS / self.plan.size.x / self.plan.size.y).clamp(1, rayon::current_num_threads() as u32);
        for first in (0..self.plan.frames).step_by(batch_size as usize) {
            let frames =
                (first..self.plan.frames.min(first + batch_size)).map(|number| self.render_frame(number, number));
            let Some(frames) = frames.collect::<Result<Option<_>>>()? else { return Ok(false) };
            consume(first, frames)?;
        }
        Ok((self.progress)(self.plan.frames, self.plan.frames))
    }
}

/// Seeks to the time of frame `number`, draws it and reads it back. Returns `None` if `should_continue` cancels the
/// seek.
fn seek_and_draw(
    session: &mut Session,
    plan: &ExportPlan,
    number: u32,
    should_continue: &mut dyn FnMut() -> bool,
) -> Result<Option<Frame>> {
    let seconds = plan.from + f64::from(number) / plan.fps;
    session.recovering(|session| {
        let Some(fraction) = session.seek_to_time(seconds, should_continue)? else { return Ok(None) };
        Frame::read(
            &session.draw_ahead(plan.size, fraction)?,
            plan.format == Format::Exr,
            plan.backdrop == Backdrop::Transparent,
        )
        .map(Some)
    })
}

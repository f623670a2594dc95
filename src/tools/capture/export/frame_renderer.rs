//! Renders the frames of an export, each at its exact time, even if that time lies between two ticks.

use super::{
    Backdrop, Form,
    frame::Frame,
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
        let current = session.view().stage_choice();
        session.view_mut().choose_stage(StageChoice {
            kind: if plan.backdrop == Backdrop::Stage { current.kind } else { Some(EnvironmentKind::None) },
            // A flipbook gets no bloom, because a game adds its own and ours would be cut off at the frame's edge.
            bloom: if plan.form == Form::Flipbook { Some(0.0) } else { current.bloom },
            ..current
        });
        session.view_mut().set_scenery_hidden(plan.backdrop != Backdrop::Stage);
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
        let overlap = plan.frames / 2;
        if let Some(loop_tail) = self.loop_tail.as_mut().filter(|_| number < overlap) {
            let Some(later) = seek_and_draw(loop_tail, plan, number + plan.frames, &mut should_continue)? else {
                return Ok(None);
            };
            let weight = 1.0 - number as f32 / overlap as f32;
            frame.fade_to(&later, weight * weight * (3.0 - 2.0 * weight));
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
    let ticks = (plan.from + f64::from(number) / plan.fps) * session.runtime().rate().hz();
    // Snap to a whole tick if the time misses it only by a rounding error.
    let ticks = (ticks * 1e4).round() / 1e4;
    session.timeline_mut().request_seek(ticks as u32);
    session.recovering(|session| {
        loop {
            if !should_continue() {
                return Ok(None);
            }
            if session.catch_up()? {
                break;
            }
        }
        let picture =
            if ticks.fract() > 0.0 { session.draw_ahead(plan.size, ticks.fract()) } else { session.draw(plan.size) };
        Frame::read(&picture?, plan.format == Format::Exr, plan.backdrop == Backdrop::Transparent).map(Some)
    })
}

//! Draws the frames of an export, each at its exact time, also between two ticks.

use super::{
    Backdrop, Form, Progress,
    frame::Frame,
    plan::{Format, Plan},
};
use crate::{
    diagnostic::Outcome,
    session::{Fork, Session, StageChoice},
    source::{CameraChange, StageKind},
};

/// Frames are drawn one after the other and then encoded side by side, about this many pixels at a time.
const BATCH_PIXELS: u32 = 16 << 20;

pub struct Reel<'a> {
    pub plan: &'a Plan,
    session: &'a mut Session,
    /// For a loop: plays on past the end, and is faded into the start.
    sequel: Option<Session>,
    progress: Progress<'a>,
}

impl<'a> Reel<'a> {
    pub fn new<'b: 'a>(session: &'a mut Session, plan: &'a Plan, progress: Progress<'b>) -> Outcome<Self> {
        let own = session.view().stage_choice();
        session.view_mut().choose_stage(StageChoice {
            kind: if plan.backdrop == Backdrop::Stage { own.kind } else { Some(StageKind::None) },
            // A game adds its own glow, and this one would be cut off at the frame's edge.
            bloom: if plan.form == Form::Flipbook { Some(0.0) } else { own.bloom },
            ..own
        });
        if plan.reframes {
            let aspect = Some(plan.size.x as f32 / plan.size.y as f32);
            session.set_camera(CameraChange { aspect, ..CameraChange::default() });
            let framed = session.framed(-session.camera().forward())?;
            session.set_camera(framed.into());
        }
        Ok(Self { plan, sequel: plan.loops.then(|| session.fork(Fork::Offline)).transpose()?, session, progress })
    }

    /// `None` if it is cancelled on the way there.
    pub fn frame(&mut self, number: u32, done: u32) -> Outcome<Option<Frame>> {
        let (plan, progress) = (self.plan, &mut self.progress);
        let mut goes_on = || progress(done, plan.frames);
        let Some(mut frame) = shoot(self.session, plan, number, &mut goes_on)? else { return Ok(None) };
        let overlap = plan.frames / 2;
        if let Some(sequel) = self.sequel.as_mut().filter(|_| number < overlap) {
            let Some(later) = shoot(sequel, plan, number + plan.frames, &mut goes_on)? else { return Ok(None) };
            let share = 1.0 - number as f32 / overlap as f32;
            frame.fade_to(&later, share * share * (3.0 - 2.0 * share));
        }
        Ok(Some(frame))
    }

    /// Hands all frames to `take`, a few at a time with the number of the first. Says whether it got to the end.
    pub fn play(&mut self, mut take: impl FnMut(u32, Vec<Frame>) -> Outcome<()>) -> Outcome<bool> {
        let most = (BATCH_PIXELS / self.plan.size.x / self.plan.size.y).clamp(1, rayon::current_num_threads() as u32);
        for first in (0..self.plan.frames).step_by(most as usize) {
            let frames = (first..self.plan.frames.min(first + most)).map(|number| self.frame(number, number));
            let Some(frames) = frames.collect::<Outcome<Option<_>>>()? else { return Ok(false) };
            take(first, frames)?;
        }
        Ok((self.progress)(self.plan.frames, self.plan.frames))
    }
}

fn shoot(session: &mut Session, plan: &Plan, number: u32, goes_on: &mut dyn FnMut() -> bool) -> Outcome<Option<Frame>> {
    let ticks = (plan.from + f64::from(number) / plan.fps) * session.runtime().rate().hz();
    // A time that is a whole tick but for rounding is that tick.
    let ticks = (ticks * 1e4).round() / 1e4;
    session.timeline_mut().request_seek(ticks as u32);
    session.recovering(|session| {
        loop {
            if !goes_on() {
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

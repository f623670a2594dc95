//! Draws the session at the size of the window's viewport, and keeps the newest picture.

use std::time::Instant;

use glam::UVec2;

use super::{collider_wait::ColliderWait, resolution::DynamicResolution};
use crate::{
    device::PassTime,
    effect::{diagnostic::Result, source::CameraChange},
    live::{background::Waker, comparison::Comparison, status::DebugSettings, tick_rates::RateComparison},
    session::{Picture, Session},
};

#[derive(Default)]
pub struct Viewport {
    /// The size in pixels, or `None` while the viewport is hidden.
    size: Option<UVec2>,
    debug: DebugSettings,
    resolution: DynamicResolution,
    colliders: ColliderWait,
    needs_redraw: bool,
    picture: Option<Picture>,
    pass_times: Vec<PassTime>,
}

impl Viewport {
    pub fn size(&self) -> Option<UVec2> {
        self.size
    }

    pub fn resize(&mut self, size: Option<UVec2>) {
        self.size = size;
    }

    pub fn debug(&self) -> &DebugSettings {
        &self.debug
    }

    pub fn set_debug(&mut self, debug: DebugSettings) {
        self.debug = debug;
    }

    pub fn picture(&self) -> Option<&Picture> {
        self.picture.as_ref()
    }

    pub fn pass_times(&self) -> &[PassTime] {
        &self.pass_times
    }

    pub fn request_redraw(&mut self) {
        self.needs_redraw = true;
    }

    /// Drops the picture, because the device that holds it is lost.
    pub fn discard_picture(&mut self) {
        self.picture = None;
    }

    /// The fraction of the viewport's width and height that is drawn. A paused picture is always drawn in full.
    pub fn scale(&self, is_playing: bool) -> f32 {
        if is_playing { self.resolution.scale() } else { 1.0 }
    }

    /// Gives the camera the viewport's aspect ratio. A repro keeps its recorded one until the user moves the camera.
    pub fn apply_aspect(&self, session: &mut Session) {
        if let Some(size) = self.size.filter(|_| session.compiled_scene().repro.is_none()) {
            let aspect = Some(size.x as f32 / size.y.max(1) as f32);
            session.set_camera(CameraChange { aspect, ..CameraChange::default() });
        }
    }

    /// Draws the session and what is compared with it, if a redraw was requested and the viewport is visible.
    pub fn draw(
        &mut self,
        session: &mut Session,
        pinned: Option<&mut Comparison>,
        tick_rates: Option<&mut RateComparison>,
        is_playing: bool,
        waker: &Waker,
    ) -> Result<()> {
        self.needs_redraw |= self.colliders.has_just_ended();
        let Some(size) = self.size.filter(|_| self.needs_redraw) else { return Ok(()) };
        let started = Instant::now();
        let size = (size.as_vec2() * self.scale(is_playing)).round().as_uvec2();
        let view = self.colliders.drawable_view(self.debug.view, session, waker)?;
        let debug = DebugSettings { view, ..self.debug.clone() };
        let DebugSettings { view, coloring } = &debug;
        if let Some(pinned) = pinned {
            pinned.draw(size, *view, coloring)?;
        }
        #[cfg(test)]
        crate::effect::diagnostic::panic_if_asked("drawing", session.compiled_scene().sources.values());
        let picture = self.picture.insert(session.draw_as(size, *view, coloring)?);
        if let Some(tick_rates) = tick_rates {
            tick_rates.draw(session, picture, size, &debug, is_playing)?;
        }
        let earlier_times = session.timeline_mut().end_frame();
        // The window shares this queue, and waiting here keeps frames from piling up in front of its own.
        session.gpu().wait(None)?;
        if let Some(times) = session.timeline_mut().pass_times().or(earlier_times) {
            self.pass_times = times;
        }
        if is_playing {
            self.resolution.record_frame(started.elapsed());
        }
        self.needs_redraw = false;
        Ok(())
    }
}

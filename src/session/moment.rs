//! Lends a session's state at an exact time, even between two ticks, to a tool that draws it in its own way.

use super::{Session, extent::Extent, pilot::particle_boxes, run::Run, view_settings::ViewSettings};
use crate::{
    effect::{
        diagnostic::Result,
        source::{Blend, Camera},
    },
    engine::draw::Population,
    stage::Sky,
};

/// The particles at one time.
pub struct Moment<'a> {
    run: &'a mut Run,
    view: &'a ViewSettings,
}

/// Where the particles of one emitter are, without the few that lie furthest out.
pub struct EmitterExtent {
    pub extent: Extent,
    /// Whether they hide what is behind them, which additive particles do not.
    pub covers: bool,
}

impl Session {
    /// Seeks to the last tick that is not after a time, and returns the share of the next tick that is left to that
    /// time. Returns `None` if `should_continue` cancels the seek.
    pub fn seek_to_time(&mut self, seconds: f64, should_continue: &mut dyn FnMut() -> bool) -> Result<Option<f64>> {
        // Snap to a whole tick if the time misses it only by a rounding error.
        let ticks = (seconds * self.runtime().rate().hz() * 1e4).round() / 1e4;
        self.timeline_mut().request_seek(ticks as u32);
        while should_continue() {
            if self.catch_up()? {
                return Ok(Some(ticks.fract()));
            }
        }
        Ok(None)
    }

    /// Calls `work` with the state at `fraction` of the way through the next tick. The playhead stays where it is.
    pub fn with_moment<T>(&mut self, fraction: f64, work: impl FnOnce(&mut Moment<'_>) -> Result<T>) -> Result<T> {
        let view = &self.view().clone();
        let (run, context) = self.timeline_mut().run_with_context();
        let visit = |run: &mut Run| work(&mut Moment { run, view });
        if fraction > 0.0 { run.with_partial_tick(fraction, context, visit) } else { visit(run) }
    }

    /// Returns the lights that fall on the particles where no model is shown.
    pub fn sky(&self) -> Result<Sky> {
        let scenery = self.view().scenery(self.runtime());
        Sky::without_models(self.timeline().context().scenery_cache(), self.camera(), self.environment(), &scenery)
    }
}

impl Moment<'_> {
    /// The camera of the session's picture.
    pub fn camera(&self) -> Camera {
        self.view.camera(self.run.runtime())
    }

    /// Whether a renderer is drawn. Decals and distortions are not, because they show nothing without a scene.
    fn shows(&self, player: usize, emitter: usize, renderer: usize) -> bool {
        let emitter = &self.run.runtime().players()[player].effect.emitters[emitter];
        self.view.visibility().shows(player, &emitter.source.id, renderer)
            && !emitter.renderers[renderer].needs_backdrop(&emitter.source.renderers[renderer])
    }

    /// Calls `draw` with the particles that are shown. `camera` may see emitters that are culled.
    pub fn with_population<T>(&self, camera: Camera, draw: impl FnOnce(Population<'_>) -> T) -> T {
        draw(Population {
            runtime: self.run.runtime(),
            simulation: self.run.simulation(),
            is_renderer_visible: &|player, emitter, renderer| self.shows(player, emitter, renderer),
            render_camera: Some(camera),
        })
    }

    /// Waits for the particles, and returns an extent for each emitter that shows any. The emitters' bounds stand in
    /// for particles that are too faint to count one by one.
    pub fn extents(&mut self) -> Result<Vec<EmitterExtent>> {
        let all = self.run.read_particles(|_, _| true)?;
        let runtime = self.run.runtime();
        let (mut extents, mut has_particles) = (Vec::new(), false);
        for particles in all.iter().filter(|particles| !particles.is_empty()) {
            let renderers = &runtime.players()[particles.player].effect.emitters[particles.emitter].renderers;
            let shown = (0..renderers.len()).filter(|index| self.shows(particles.player, particles.emitter, *index));
            let blends: Vec<_> = shown.map(|index| renderers[index].blend).collect();
            if !blends.is_empty() {
                has_particles = true;
                let covers = blends.iter().any(|blend| *blend != Blend::Additive);
                let extent = Extent::without_outliers(&particle_boxes(particles, runtime));
                extents.extend(extent.map(|extent| EmitterExtent { extent, covers }));
            }
        }
        if has_particles && extents.is_empty() {
            extents.push(EmitterExtent { extent: Extent::of_bounds(runtime), covers: true });
        }
        Ok(extents)
    }
}

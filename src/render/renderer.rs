//! Shows one frame: lists its passes in order, and hands each what it reads and writes.

use std::sync::Arc;

use glam::UVec2;
use wgpu::{Color, LoadOp, TextureView};

use super::{
    debug::{Coloring, DebugView, Debugger},
    frame::{BoundView, FrameLayouts, View},
    particles::{Attachments, Drawing, Painters, PaintersCache, Particles, Sums},
    post::{Post, PostPasses},
    stage::{Geometry, Lighting, LightingPasses, Lights},
    targets::Targets,
};
use crate::{
    cook::on_compiler_threads,
    diagnostic::{Diagnostic, Outcome},
    gpu::{Gpu, Recorder, Timer},
    runtime::Runtime,
    sim::Simulation,
    source::{Camera, Stage},
};

const CLEARED: (LoadOp<Color>, Option<LoadOp<f32>>) = (LoadOp::Clear(Color::TRANSPARENT), Some(LoadOp::Clear(0.0)));

/// What a frame shows.
pub struct Sight<'a> {
    pub runtime: &'a Runtime,
    pub simulation: &'a Simulation,
    /// Its aspect is the picture's.
    pub camera: Camera,
    pub stage: Stage,
    pub size: UVec2,
    pub debug: (DebugView, &'a Coloring),
    /// Whether a player's emitter's renderer is to be drawn, given those three indices.
    pub shows: &'a dyn Fn(usize, usize, usize) -> bool,
}

pub struct Renderer {
    gpu: Gpu,
    geometry: Geometry,
    lighting: Lighting,
    particles: Particles,
    post: Post,
    layouts: FrameLayouts,
    debugger: Option<Debugger>,
    view: BoundView,
    sun: BoundView,
    sized: Option<Sized>,
    /// What the shadow map holds, if that is the stage alone.
    shadow: Option<(View, Stage)>,
}

/// All that a resize replaces.
struct Sized {
    targets: Targets,
    lighting: LightingPasses,
    post: PostPasses,
    sums: Option<Sums>,
    /// What the G-buffer holds and what the lit stage shows, if particles had no part in them.
    gbuffer: Option<(View, Stage)>,
    lit: Option<(View, Stage)>,
}

/// Notes that a cached result is to show `wanted`, and says whether it must be drawn for that.
/// A result in which particles have a part is never kept.
fn is_stale(cached: &mut Option<(View, Stage)>, wanted: (View, Stage), has_particles: bool) -> bool {
    std::mem::replace(cached, Some(wanted).filter(|_| !has_particles)) != Some(wanted) || has_particles
}

impl Renderer {
    pub fn new(gpu: &Gpu, cache: &Arc<PaintersCache>) -> Self {
        let layouts = cache.frame_layouts();
        let (lighting, (particles, post)) = on_compiler_threads(|| {
            rayon::join(
                || Lighting::new(gpu, layouts),
                || rayon::join(|| Particles::new(gpu, cache), || Post::new(gpu)),
            )
        });
        Self {
            gpu: gpu.clone(),
            geometry: Geometry::new(gpu, layouts),
            lighting,
            particles,
            post,
            layouts: layouts.clone(),
            debugger: None,
            view: BoundView::new(gpu, layouts, "view"),
            sun: BoundView::new(gpu, layouts, "sun's view"),
            sized: None,
            shadow: None,
        }
    }

    fn resized(&self, size: UVec2) -> Outcome<Sized> {
        let (gpu, most) = (&self.gpu, self.gpu.device.limits().max_texture_dimension_2d.min(8192));
        if size.max_element() > most {
            let message = format!("a picture of {} by {} pixels is too large", size.x, size.y);
            return Err(Diagnostic::limit(message, format!("{most} pixels a side"), "ask for a smaller size"));
        }
        gpu.attempt(|| {
            let targets = Targets::new(gpu, size);
            let (lighting, post) =
                (self.lighting.passes(gpu, &targets, &self.view.buffer), self.post.passes(gpu, &targets));
            Sized { sums: self.particles.sums(&targets), lighting, post, targets, gbuffer: None, lit: None }
        })
    }

    /// Submits a frame. Gives the stage's depth, the linear light, and the finished picture in 8-bit sRGB.
    /// It waits for a frame that has enough particles to be too heavy for one submission.
    pub fn draw(
        &mut self,
        sight: &Sight<'_>,
        painters: &mut Painters,
        timer: Option<&Timer>,
    ) -> Outcome<[TextureView; 3]> {
        let sized = match self.sized.take().filter(|sized| sized.targets.size == sight.size) {
            Some(sized) => sized,
            None => self.resized(sight.size)?,
        };
        let Sized { targets, lighting, post, sums, gbuffer, lit } = self.sized.insert(sized);
        let is_shaded = sight.debug.0 == DebugView::Shaded;
        let mut particles: Drawing<'_> = self.particles.begin(sight, painters, sums.as_ref().filter(|_| is_shaded))?;
        let (stage, view) = (&sight.stage, View::new(&sight.camera, sight.size));
        let lights = Lights::new(stage, &sight.camera, particles.glow_count());
        let sun = view.with_light(lights.shadow_from_world);
        self.gpu.write(&self.view.buffer, &view);
        self.gpu.write(&self.sun.buffer, &sun);
        self.gpu.write(&self.lighting.lights, &lights);

        let (has_meshes, has_casters) = (particles.has_opaque_meshes(), particles.casts_shadows());
        let mut record = |recorder: &mut Recorder<'_>, particles: &Drawing<'_>| {
            let gbuffer_targets = targets.gbuffer.each_ref();
            let cleared =
                |name, colors, depth| Attachments { name, colors, color_load: CLEARED.0, depth, depth_load: CLEARED.1 };
            particles.select(recorder, &self.view.group)?;
            particles.gather_glows(recorder, &self.lighting.lights);
            if is_stale(&mut self.shadow, (sun.only_matrix(), *stage), has_casters) {
                let target = cleared("shadows", &[], &self.lighting.shadow_map);
                particles.draw_shadows(recorder, target, &self.sun.group, |pass| {
                    self.geometry.draw_shadow(pass, stage, &self.sun.group)
                })?;
            }
            if is_stale(gbuffer, (view, *stage), has_meshes) {
                let target = cleared("G-buffer", &gbuffer_targets, &targets.stage_depth);
                particles.draw_gbuffer(recorder, target, &self.view.group, |pass| {
                    self.geometry.draw_gbuffer(pass, stage, &self.view.group)
                })?;
            }
            if is_stale(lit, (view, *stage), has_meshes || has_casters || particles.glow_count() > 0) {
                self.lighting.draw(recorder, lighting, targets);
            }
            if !is_shaded {
                let debugger = self.debugger.get_or_insert_with(|| Debugger::new(&self.gpu, &self.layouts));
                return debugger.draw(recorder, sight, particles, targets, [&self.view.group, &lighting.frames[0]]);
            }
            recorder.copy(&targets.stage, &targets.hdr);
            particles.draw_forward(recorder, targets, &lighting.frames)?;
            self.post.draw(recorder, post, targets, stage.bloom);
            Ok(())
        };
        // A frame that turns out to be heavy is recorded a second time, in pieces.
        loop {
            let mut recorder = Recorder::new(&self.gpu, timer);
            record(&mut recorder, &particles)?;
            recorder.submit();
            if !particles.must_be_redrawn()? {
                break;
            }
        }
        self.gpu.check()?;
        Ok([&targets.stage_depth, &targets.hdr, &targets.picture].map(Clone::clone))
    }
}

/// Draws the stage alone into the depth texture that effects read.
pub struct SceneDepth {
    geometry: Geometry,
    view: BoundView,
    drawn: Option<(View, Stage)>,
}

impl SceneDepth {
    pub fn new(gpu: &Gpu, cache: &PaintersCache) -> Self {
        let layouts = cache.frame_layouts();
        Self {
            geometry: Geometry::new(gpu, layouts),
            view: BoundView::new(gpu, layouts, "scene depth view"),
            drawn: None,
        }
    }

    /// Does nothing if `depth` shows this already.
    pub fn draw(&mut self, gpu: &Gpu, depth: &TextureView, camera: &Camera, stage: &Stage) {
        let view = View::new(camera, UVec2::new(depth.texture().width(), depth.texture().height()));
        if is_stale(&mut self.drawn, (view, *stage), false) {
            gpu.write(&self.view.buffer, &view);
            let mut recorder = Recorder::new(gpu, None);
            recorder.render("scene depth", (&[], CLEARED.0), (depth, CLEARED.1), |pass| {
                self.geometry.draw_depth(pass, stage, &self.view.group)
            });
            recorder.submit();
        }
    }
}

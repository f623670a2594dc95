//! Shows one frame: lists its passes in order, and hands each what it reads and writes.

use glam::{Mat4, UVec2};
use wgpu::{Color, LoadOp, TextureView};

use super::{
    debug::{DebugView, Debugger},
    geometry::Geometry,
    lighting::{Lighting, LightingPasses},
    post::{Post, PostPasses},
    sky::Sky,
    targets::{FORMATS, StageTargets},
};
use crate::{
    Coloring, Frame, FrameDesc, PassTargets, Recorder, Targets, View,
    cook::on_compiler_threads,
    diagnostic::{Diagnostic, Outcome},
    engine::{
        draw::view::{BoundView, FrameLayouts, GpuView},
        gpu::Gpu,
    },
    source::{Camera, Stage},
};

/// How the stage is looked at.
#[derive(Clone, Copy)]
pub struct StageView<'a> {
    /// Its aspect is the picture's.
    pub camera: Camera,
    pub stage: Stage,
    pub size: UVec2,
    pub debug: DebugView,
    pub coloring: &'a Coloring,
}

/// One frame's settings, lights and textures. The next frame of the same size overwrites the textures.
pub struct StageFrame<'a> {
    view: StageView<'a>,
    sky: Sky,
    shadow_map: TextureView,
    pub targets: StageTargets,
    can_draw_lines: bool,
}

impl StageFrame<'_> {
    /// What the engine needs to begin the frame's particles.
    pub fn particles(&self) -> FrameDesc<'_> {
        let targets = &self.targets;
        FrameDesc {
            view: View::from(&self.view.camera),
            targets: Targets { color: &targets.hdr, depth: &targets.stage_depth, scratch_depth: Some(&targets.depth) },
            lights: self.sky.lights(&self.shadow_map),
            style: self.view.debug.particle_style(self.view.coloring, self.can_draw_lines),
        }
    }
}

pub struct StageRenderer {
    gpu: Gpu,
    geometry: Geometry,
    lighting: Lighting,
    post: Post,
    debugger: Option<Debugger>,
    view: BoundView,
    sun: BoundView,
    view_resources: Option<ViewResources>,
    shadow_map: Kept<Mat4>,
}

/// All that a resize replaces.
struct ViewResources {
    targets: StageTargets,
    lighting: Option<LightingPasses>,
    post: PostPasses,
    gbuffer: Kept<Camera>,
    lit: Kept<Camera>,
}

/// What a texture shows, from which viewpoint, if that is the stage alone and so can serve the next frame too.
struct Kept<Viewpoint>(Option<(Viewpoint, Stage)>);

impl<Viewpoint: Copy + PartialEq> Kept<Viewpoint> {
    /// Notes what the texture is to show, and says whether it must be drawn for that.
    fn must_draw(&mut self, viewpoint: Viewpoint, stage: &Stage, has_particles: bool) -> bool {
        let wanted = Some((viewpoint, *stage));
        std::mem::replace(&mut self.0, wanted.filter(|_| !has_particles)) != wanted || has_particles
    }
}

impl StageRenderer {
    pub fn new(gpu: &Gpu) -> Self {
        let layouts = FrameLayouts::new(gpu);
        let (lighting, post) = on_compiler_threads(|| rayon::join(|| Lighting::new(gpu, &layouts), || Post::new(gpu)));
        Self {
            gpu: gpu.clone(),
            geometry: Geometry::new(gpu, &layouts),
            lighting,
            post,
            debugger: None,
            view: BoundView::new(gpu, &layouts, "stage view"),
            sun: BoundView::new(gpu, &layouts, "stage sun's view"),
            view_resources: None,
            shadow_map: Kept(None),
        }
    }

    fn resized(&self, size: UVec2) -> Outcome<ViewResources> {
        let (gpu, most) = (&self.gpu, self.gpu.device.limits().max_texture_dimension_2d.min(8192));
        if size.max_element() > most {
            let message = format!("a picture of {} by {} pixels is too large", size.x, size.y);
            return Err(Diagnostic::limit(message, format!("{most} pixels a side"), "ask for a smaller size"));
        }
        gpu.attempt(|| {
            let targets = StageTargets::new(gpu, size);
            ViewResources {
                post: self.post.passes(gpu, &targets),
                lighting: None,
                targets,
                gbuffer: Kept(None),
                lit: Kept(None),
            }
        })
    }

    /// Makes the textures and the lights for a frame.
    pub fn begin<'a>(&mut self, view: StageView<'a>) -> Outcome<StageFrame<'a>> {
        let resources = match self.view_resources.take().filter(|resources| resources.targets.size == view.size) {
            Some(resources) => resources,
            None => self.resized(view.size)?,
        };
        Ok(StageFrame {
            view,
            sky: Sky::new(&view.stage, &view.camera),
            shadow_map: self.lighting.shadow_map.clone(),
            targets: self.view_resources.insert(resources).targets.clone(),
            can_draw_lines: DebugView::Wireframe.works_on(&self.gpu),
        })
    }

    /// Records the frame that was begun last. It waits for one that has enough particles to be too heavy for one submission.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &StageFrame<'_>,
        particles: &mut Frame<'_>,
    ) -> Result<(), crate::Error> {
        let view = GpuView::new(&View::from(&frame.view.camera), frame.view.size, FORMATS.depth_convention)?;
        let sun = view.with_light(frame.sky.shadow_from_world);
        recorder.write(&[(&self.view.buffer, bytemuck::bytes_of(&view)), (&self.sun.buffer, bytemuck::bytes_of(&sun))]);
        self.record_passes(recorder, frame, particles)?;
        if particles.must_be_redrawn(recorder)? {
            self.record_passes(recorder, frame, particles)?;
        }
        Ok(())
    }

    fn record_passes(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &StageFrame<'_>,
        particles: &Frame<'_>,
    ) -> Result<(), crate::Error> {
        let ViewResources { targets, lighting, post, gbuffer, lit } =
            self.view_resources.as_mut().expect("a frame has been begun");
        let StageView { camera, stage, debug, .. } = &frame.view;
        let (has_meshes, has_casters) = (particles.has_gbuffer_meshes(), particles.casts_shadows());
        let far = LoadOp::Clear(FORMATS.depth_convention.far());

        if self.shadow_map.must_draw(frame.sky.shadow_from_world, stage, has_casters) {
            self.geometry.prepare(recorder, stage);
            particles.draw_shadows(recorder, far, |pass| self.geometry.draw_shadow(pass, stage, &self.sun.group))?;
        }
        if gbuffer.must_draw(*camera, stage, has_meshes) {
            self.geometry.prepare(recorder, stage);
            let colors = &targets.gbuffer.each_ref();
            let cleared = PassTargets {
                colors,
                color_load: LoadOp::Clear(Color::TRANSPARENT),
                depth: &targets.stage_depth,
                depth_load: Some(far),
            };
            particles
                .draw_gbuffer(recorder, cleared, |pass| self.geometry.draw_gbuffer(pass, stage, &self.view.group))?;
        }
        if lit.must_draw(*camera, stage, has_meshes || has_casters || particles.light_count() > 0) {
            let passes = lighting
                .get_or_insert_with(|| self.lighting.passes(&self.gpu, targets, &self.view.buffer, particles.lights()));
            self.lighting.draw(recorder, passes, targets, &frame.sky);
        }
        if *debug == DebugView::Shaded {
            recorder.copy(&targets.stage, &targets.hdr);
            particles.draw(recorder)?;
            self.post.draw(recorder, post, targets, stage.bloom);
        } else {
            if debug.shows_particles() {
                particles.draw(recorder)?;
            }
            self.debugger.get_or_insert_with(|| Debugger::new(&self.gpu)).draw(recorder, &frame.view, targets);
        }
        Ok(())
    }
}

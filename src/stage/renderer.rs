//! Renders one frame of the stage: records the shadow, G-buffer, lighting, particle and post-processing passes in
//! order, and skips those whose output from the previous frame is still valid.

use glam::{Mat4, UVec2};
use wgpu::{BindGroup, Color, LoadOp, TextureView};

use super::{
    debug::{DebugPass, DebugView},
    geometry::StageGeometry,
    lighting::{LightingBindGroups, LightingPass},
    post::{PostPasses, PostProcessor},
    sky::Sky,
    targets::{FORMATS, StageTargets},
};
use crate::{
    Coloring, Frame, FrameDesc, PassTargets, Recorder, Targets, View,
    effect::{
        cook::on_compiler_threads,
        diagnostic::{Diagnostic, Result},
        source::{Camera, Environment},
    },
    engine::gpu::Gpu,
};

/// The settings of one frame.
#[derive(Clone, Copy)]
pub struct StageView<'a> {
    /// The camera's aspect ratio must be that of `size`.
    pub camera: Camera,
    pub environment: Environment,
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
    /// Describes the frame to the particle engine.
    pub fn particles(&self) -> FrameDesc<'_> {
        let targets = &self.targets;
        FrameDesc {
            view: View::from(&self.view.camera),
            targets: Targets {
                color: &targets.hdr,
                depth: &targets.stage_depth,
                scratch_depth: Some(&targets.scratch_depth),
            },
            lights: self.sky.lights(&self.shadow_map),
            style: self.view.debug.particle_style(self.view.coloring, self.can_draw_lines),
        }
    }
}

/// Owns the stage's passes and the textures that they keep between frames.
pub struct StageRenderer {
    gpu: Gpu,
    geometry: StageGeometry,
    lighting: LightingPass,
    post: PostProcessor,
    debug_pass: Option<DebugPass>,
    /// The bind groups are created in the first frame, which supplies their buffers.
    view_groups: Option<ViewGroups>,
    view_resources: Option<ViewResources>,
    shadow_map: PassCache<Mat4>,
}

/// The bind groups through which the stage's geometry is seen from the camera and from the sun.
struct ViewGroups {
    camera: BindGroup,
    sun: BindGroup,
}

/// The resources that depend on the picture's size, which a resize replaces.
struct ViewResources {
    targets: StageTargets,
    lighting: Option<LightingBindGroups>,
    post: PostPasses,
    gbuffer: PassCache<Camera>,
    lit: PassCache<Camera>,
}

/// Remembers the viewpoint and environment that a texture was drawn with, so that the next frame can reuse it. It
/// holds `None` if particles contributed to the texture, because they change from frame to frame.
struct PassCache<Viewpoint>(Option<(Viewpoint, Environment)>);

impl<Viewpoint: Copy + PartialEq> PassCache<Viewpoint> {
    /// Returns whether the texture must be redrawn for these inputs, and records them as its new contents.
    fn needs_redraw(&mut self, viewpoint: Viewpoint, environment: &Environment, has_particles: bool) -> bool {
        let key = Some((viewpoint, *environment));
        std::mem::replace(&mut self.0, key.filter(|_| !has_particles)) != key || has_particles
    }
}

impl StageRenderer {
    pub fn new(gpu: &Gpu) -> Self {
        let (lighting, post) =
            on_compiler_threads(|| rayon::join(|| LightingPass::new(gpu), || PostProcessor::new(gpu)));
        Self {
            gpu: gpu.clone(),
            geometry: StageGeometry::new(gpu),
            lighting,
            post,
            debug_pass: None,
            view_groups: None,
            view_resources: None,
            shadow_map: PassCache(None),
        }
    }

    fn create_view_resources(&self, size: UVec2) -> Result<ViewResources> {
        let gpu = &self.gpu;
        let max_size = gpu.device.limits().max_texture_dimension_2d.min(8192);
        if size.max_element() > max_size {
            let message = format!("a picture of {} by {} pixels is too large", size.x, size.y);
            return Err(Diagnostic::limit(message, format!("{max_size} pixels a side"), "ask for a smaller size"));
        }
        gpu.catch_errors(|| {
            let targets = StageTargets::new(gpu, size);
            ViewResources {
                post: self.post.passes(gpu, &targets),
                lighting: None,
                targets,
                gbuffer: PassCache(None),
                lit: PassCache(None),
            }
        })
    }

    /// Prepares the render targets and the lights for a frame.
    pub fn begin<'a>(&mut self, view: StageView<'a>) -> Result<StageFrame<'a>> {
        let resources = match self.view_resources.take().filter(|resources| resources.targets.size == view.size) {
            Some(resources) => resources,
            None => self.create_view_resources(view.size)?,
        };
        Ok(StageFrame {
            view,
            sky: Sky::new(&view.environment, &view.camera),
            shadow_map: self.lighting.shadow_map.clone(),
            targets: self.view_resources.insert(resources).targets.clone(),
            can_draw_lines: DebugView::Wireframe.is_supported_by(&self.gpu),
        })
    }

    /// Records the frame that was begun last. If the frame has so many particles that it could be too heavy for one
    /// submission, this waits for the GPU.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &StageFrame<'_>,
        particles: &mut Frame<'_>,
    ) -> Result<(), crate::Error> {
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
        let views = self.view_groups.get_or_insert_with(|| ViewGroups {
            camera: self.geometry.bind_view(particles.view()),
            sun: self.geometry.bind_view(particles.shadow_view()),
        });
        let StageView { camera, environment, debug, .. } = &frame.view;
        let has_meshes = particles.has_gbuffer_meshes();
        let has_casters = particles.casts_shadows();
        let far = LoadOp::Clear(FORMATS.depth_convention.far());

        if self.shadow_map.needs_redraw(frame.sky.shadow_from_world, environment, has_casters) {
            self.geometry.prepare(recorder, environment);
            particles.draw_shadows(recorder, far, |pass| self.geometry.draw_shadow(pass, environment, &views.sun))?;
        }
        if gbuffer.needs_redraw(*camera, environment, has_meshes) {
            self.geometry.prepare(recorder, environment);
            let colors = &targets.gbuffer.each_ref();
            let cleared = PassTargets {
                colors,
                color_load: LoadOp::Clear(Color::TRANSPARENT),
                depth: &targets.stage_depth,
                depth_load: Some(far),
            };
            particles
                .draw_gbuffer(recorder, cleared, |pass| self.geometry.draw_gbuffer(pass, environment, &views.camera))?;
        }
        if lit.needs_redraw(*camera, environment, has_meshes || has_casters || particles.light_count() > 0) {
            let bind_groups = lighting.get_or_insert_with(|| {
                self.lighting.bind_groups(&self.gpu, targets, particles.view(), particles.lights())
            });
            self.lighting.draw(recorder, bind_groups, targets, &frame.sky);
        }
        if *debug == DebugView::Shaded {
            recorder.copy(&targets.antialiased, &targets.hdr);
            particles.draw(recorder)?;
            self.post.draw(recorder, post, targets, environment);
        } else {
            if debug.shows_particles() {
                particles.draw(recorder)?;
            }
            self.debug_pass.get_or_insert_with(|| DebugPass::new(&self.gpu)).draw(recorder, *debug, camera, targets);
        }
        Ok(())
    }
}

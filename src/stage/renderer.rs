//! Renders one frame of the stage: records the shadow, G-buffer, lighting, particle and post-processing passes in
//! order, and skips those whose output from the previous frame is still valid.

use std::sync::Arc;

use glam::UVec2;
use wgpu::{BindGroup, LoadOp, TextureView};

use super::{
    debug::{DebugPass, DebugView},
    geometry::{StageGeometry, bind_view},
    lighting::LightingInputs,
    models::{DrawList, ModelPass, Motion, PosedModels},
    panorama::GpuPanorama,
    pass_cache::{PassCache, StageContents},
    post::PostPasses,
    scenery::{Scenery, SceneryCache},
    shadows::{Casters, Shadows},
    sky::Sky,
    targets::{FORMATS, StageTargets},
};
use crate::{
    Coloring, Frame, FrameDesc, PassTargets, Recorder, Targets, View,
    effect::{
        diagnostic::Result,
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
    pub scenery: &'a Scenery,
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
    debug_pass: Option<DebugPass>,
    scenery_cache: Arc<SceneryCache>,
    models: PosedModels,
    panorama: Option<Arc<GpuPanorama>>,
    shadows: Shadows,
    /// The bind group through which the stage is seen from the camera. The first frame supplies its buffer.
    camera_group: Option<BindGroup>,
    view_resources: Option<ViewResources>,
}

/// The resources that depend on the picture's size, which a resize replaces.
struct ViewResources {
    targets: StageTargets,
    post: PostPasses,
    gbuffer: PassCache<StageContents>,
    lit: PassCache<LitContents>,
}

/// All that decides the lit stage, apart from the panorama, whose change empties the cache.
#[derive(PartialEq)]
struct LitContents {
    surfaces: StageContents,
    has_own_models: bool,
    is_panorama_hidden: bool,
}

impl StageRenderer {
    pub fn new(gpu: &Gpu, scenery_cache: &Arc<SceneryCache>) -> Self {
        scenery_cache.pipelines.build(false);
        Self {
            gpu: gpu.clone(),
            geometry: StageGeometry::new(gpu, &scenery_cache.pipelines),
            debug_pass: None,
            scenery_cache: Arc::clone(scenery_cache),
            models: PosedModels::new(&scenery_cache.models),
            panorama: None,
            shadows: Shadows::new(gpu),
            camera_group: None,
            view_resources: None,
        }
    }

    fn create_view_resources(&self, size: UVec2, has_glass: bool) -> Result<ViewResources> {
        let gpu = &self.gpu;
        gpu.check_picture_size(size)?;
        gpu.catch_errors(|| {
            let targets = StageTargets::new(gpu, size, has_glass);
            ViewResources {
                post: self.scenery_cache.pipelines.post().passes(gpu, &targets),
                targets,
                gbuffer: PassCache::default(),
                lit: PassCache::default(),
            }
        })
    }

    /// Prepares the render targets, the models' poses and the lights for a frame.
    pub fn begin<'a>(&mut self, view: StageView<'a>) -> Result<StageFrame<'a>> {
        self.models.update(&view.scenery.models)?;
        let panorama = self.scenery_cache.panorama(view.scenery)?;
        let has_glass = view.scenery.models.iter().any(|placed| placed.model.has_blended_materials());
        let fits = |targets: &StageTargets| targets.size == view.size && targets.glass.is_some() == has_glass;
        let mut resources = match self.view_resources.take().filter(|resources| fits(&resources.targets)) {
            Some(resources) => resources,
            None => self.create_view_resources(view.size, has_glass)?,
        };
        if panorama.as_ref().map(Arc::as_ptr) != self.panorama.as_ref().map(Arc::as_ptr) {
            self.panorama = panorama;
            resources.lit = PassCache::default();
        }
        Ok(StageFrame {
            view,
            sky: Sky::new(&view, &self.models, self.panorama.as_deref()),
            shadow_map: self.shadows.near_map().clone(),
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
        let ViewResources { targets, post, gbuffer, lit } =
            self.view_resources.as_mut().expect("a frame has been begun");
        let pipelines = &self.scenery_cache.pipelines;
        let camera_group = self.camera_group.get_or_insert_with(|| bind_view(&self.gpu, particles.view()));
        let StageView { camera, environment, scenery, debug, .. } = &frame.view;
        let surfaces =
            StageContents { camera: *camera, environment: *environment, models_version: self.models.version() };
        let visible_models = |pass| DrawList::new(&self.models, pass, camera.clip_from_world(), Motion::Any);
        let has_meshes = particles.has_gbuffer_meshes();
        let has_casters = particles.casts_shadows();
        let far = LoadOp::Clear(FORMATS.depth_convention.far());

        let casters = Casters { props: &self.geometry, environment, models: &self.models };
        self.shadows.draw(recorder, frame.sky.shadows, casters, particles)?;
        if gbuffer.needs_redraw(surfaces, has_meshes) {
            self.geometry.prepare(recorder, environment);
            let colors = &targets.gbuffer.each_ref();
            // The colours are read only where there is a depth, and clearing them can cost more than drawing them.
            let cleared =
                PassTargets { colors, color_load: LoadOp::Load, depth: &targets.stage_depth, depth_load: Some(far) };
            particles.draw_gbuffer(recorder, cleared, |pass| {
                pass.set_bind_group(3, &*camera_group, &[]);
                visible_models(ModelPass::GBuffer).record(pass);
                self.geometry.draw_gbuffer(pass, environment, camera_group);
            })?;
        }
        let Scenery { has_own_models, is_panorama_hidden, .. } = **scenery;
        let contents = LitContents { surfaces, has_own_models, is_panorama_hidden };
        let decals = particles.draw_decals(recorder)?;
        if lit.needs_redraw(contents, has_meshes || has_casters || decals.is_some() || particles.light_count() > 0) {
            let inputs = LightingInputs {
                sky: &frame.sky,
                shadows: &self.shadows,
                panorama: self.panorama.as_deref(),
                particles,
                decals,
            };
            pipelines.lighting().draw(recorder, inputs, targets, visible_models);
        }
        if *debug == DebugView::Shaded {
            pipelines.post().restore_stage(recorder, post, targets);
            particles.draw(recorder)?;
            pipelines.post().draw(recorder, post, targets, environment);
        } else {
            if debug.shows_particles() {
                particles.draw(recorder)?;
            }
            self.debug_pass.get_or_insert_with(|| DebugPass::new(&self.gpu)).draw(recorder, *debug, camera, targets);
        }
        Ok(())
    }
}

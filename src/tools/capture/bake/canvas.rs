//! Draws a moment's particles by themselves into an empty picture, as colours or as the data of a map.

use std::sync::Arc;

use glam::{UVec2, Vec3};
use wgpu::{Color, Features, LoadOp, TextureFormat, TextureUsages as Usage, TextureView};

use super::{
    kernels::{Compositor, Image},
    shot::Shot,
};
use crate::{
    DrawStyle, Frame, FrameDesc, Lights, PassTargets, Recorder, TargetFormats, Targets,
    device::Device,
    effect::{diagnostic::Result, source::Shape},
    engine::draw::{GpuRendererCache, GpuRenderers, MapPass, ParticleRenderer},
    project::CompiledScene,
    session::{Moment, Session},
    stage::{FORMATS, Sky},
};

/// The side of the sun's shadow map, which is the one that the stage's projection is made for.
const SHADOW_MAP_SIDE: u32 = 2048;

/// Returns the formats of a canvas. It has no G-buffer, and has full floats wherever they can be blended.
fn formats(gpu: &Device) -> TargetFormats {
    let has_full_floats = gpu.device.features().contains(Features::FLOAT32_BLENDABLE | Features::FLOAT32_FILTERABLE);
    let color = if has_full_floats { TextureFormat::Rgba32Float } else { FORMATS.color };
    TargetFormats { color, has_gbuffer: false, ..FORMATS }
}

/// Returns light of this brightness that comes from all sides alike.
pub fn even_light(brightness: f32) -> Lights<'static> {
    let ambient = Vec3::splat(brightness);
    Lights { sun: Vec3::ZERO, zenith: ambient, horizon: ambient, ground: ambient, ..Lights::default() }
}

/// The lights of the viewport, without its stage.
pub struct SceneLights {
    sky: Sky,
    shadow_map: TextureView,
    has_casters: bool,
}

impl SceneLights {
    pub fn of(session: &Session) -> Result<Self> {
        let mut renderers = session.compiled_scene().emitters().flat_map(|emitter| &emitter.source.renderers);
        let has_casters = renderers.any(|renderer| matches!(renderer.shape, Shape::Mesh { casts_shadows: true, .. }));
        let size = UVec2::splat(if has_casters { SHADOW_MAP_SIDE } else { 1 });
        let shadow_map = session.gpu().texture("bake's shadow map", size, FORMATS.depth, Usage::RENDER_ATTACHMENT);
        Ok(Self { sky: session.sky()?, shadow_map, has_casters })
    }

    pub fn lights(&self) -> Lights<'_> {
        let lights = self.sky.lights(&self.shadow_map);
        Lights { shadow: lights.shadow.filter(|_| self.has_casters), ..lights }
    }
}

/// The pipelines and textures that draw a scene's renderers.
pub struct Brushes {
    gpu: Device,
    cache: Arc<GpuRendererCache>,
    renderers: GpuRenderers,
    /// One canvas for each size that has been drawn.
    canvases: Vec<Canvas>,
}

struct Canvas {
    particles: ParticleRenderer,
    color: Image,
    depth: TextureView,
}

/// What one picture shows.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub moment: &'a Moment<'a>,
    pub shot: Shot,
    pub size: UVec2,
}

impl Brushes {
    pub fn for_colors(gpu: &Device, scene: &CompiledScene) -> Result<Self> {
        Self::new(gpu, GpuRendererCache::new(gpu, formats(gpu)), scene)
    }

    pub fn for_maps(gpu: &Device, scene: &CompiledScene) -> Result<Self> {
        Self::new(gpu, GpuRendererCache::for_maps(gpu, formats(gpu)), scene)
    }

    fn new(gpu: &Device, cache: GpuRendererCache, scene: &CompiledScene) -> Result<Self> {
        Ok(Self { gpu: gpu.clone(), renderers: cache.prepare(scene)?, cache: Arc::new(cache), canvases: Vec::new() })
    }

    /// Draws linear, premultiplied light, with coverage as alpha. The next picture of the same size overwrites it.
    pub fn draw_colors(
        &mut self,
        compositor: &mut Compositor<'_, '_>,
        subject: Subject<'_>,
        lights: Lights<'_>,
    ) -> Result<Image> {
        self.draw(compositor.recorder, subject, lights, MapPass::default())
    }

    /// Like [`Brushes::draw_colors`], for brushes that were made for maps.
    pub fn draw_map(
        &mut self,
        compositor: &mut Compositor<'_, '_>,
        subject: Subject<'_>,
        pass: MapPass,
    ) -> Result<Image> {
        self.draw(compositor.recorder, subject, even_light(1.0), pass)
    }

    fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        subject: Subject<'_>,
        lights: Lights<'_>,
        pass: MapPass,
    ) -> Result<Image> {
        let Self { gpu, cache, renderers, canvases } = self;
        let size = subject.size;
        let index = canvases.iter().position(|canvas| canvas.color.size() == size).unwrap_or_else(|| {
            let usage = Usage::RENDER_ATTACHMENT | Usage::STORAGE_BINDING | Usage::COPY_SRC;
            canvases.push(Canvas {
                particles: ParticleRenderer::new(gpu, cache),
                color: gpu.texture("bake's canvas", size, formats(gpu).color, usage).into(),
                depth: gpu.texture("bake's depth", size, FORMATS.depth, Usage::RENDER_ATTACHMENT),
            });
            canvases.len() - 1
        });
        let Canvas { particles, color, depth } = &mut canvases[index];
        particles.map_pass = pass;
        let far = LoadOp::Clear(FORMATS.depth_convention.far());
        let record_passes = |recorder: &mut Recorder<'_>, frame: &Frame<'_>| {
            let color_load = LoadOp::Clear(Color::TRANSPARENT);
            recorder.render(
                "clear",
                PassTargets { colors: &[color.view()], color_load, depth, depth_load: Some(far) },
                |_| {},
            );
            frame.draw_shadows(recorder, far, |_| {})?;
            frame.draw(recorder)
        };
        let view = subject.shot.view();
        let targets = Targets { color: color.view(), depth, scratch_depth: None };
        subject.moment.with_population(view.upright_camera(FORMATS.depth_convention), |population| {
            let desc = FrameDesc { view, targets, lights, style: DrawStyle::Shaded };
            let mut frame = particles.begin(recorder, population, renderers, desc)?;
            record_passes(recorder, &frame)?;
            if frame.must_be_redrawn(recorder)? {
                record_passes(recorder, &frame)?;
            }
            Ok(color.clone())
        })
    }
}

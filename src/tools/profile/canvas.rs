//! Draws chosen renderers into empty targets, as a game with nothing else in its scene would.

use std::sync::Arc;

use glam::{UVec2, Vec3, camera::rh};
use wgpu::{Color, LoadOp, TextureFormat, TextureUsages as Usage, TextureView};

use super::parts::{Parts, RendererId};
use crate::{
    DrawStyle, Frame, FrameDesc, GBUFFER, Lights, PassTargets, Recorder, SunShadow, TargetFormats, Targets, View,
    device::Device,
    effect::{diagnostic::Result, source::Camera},
    engine::draw::{GpuRendererCache, GpuRenderers, ParticleRenderer, Population},
    session::{Drawable, Session},
    stage::{FORMATS, formats_for},
};

/// The side of the sun's shadow map in texels, and the half size of the area that it covers in world units.
const SHADOW_MAP_SIDE: u32 = 2048;
const SHADOW_HALF_EXTENT: f32 = 10.0;

/// What one draw shows.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub parts: &'a Parts,
    /// The renderers that are drawn, in ascending order.
    pub renderers: &'a [RendererId],
}

/// A particle renderer with its own targets.
pub struct Canvas {
    gpu: Device,
    pub size: UVec2,
    particles: ParticleRenderer,
    /// The scene's pipelines, if the colour format is not the one that the session's own were built for.
    own_renderers: Option<GpuRenderers>,
    pub color: TextureView,
    depth: TextureView,
    shadow_map: TextureView,
    /// The G-buffer is created when an opaque mesh first needs it.
    gbuffer: Option<[TextureView; 3]>,
    stale: StaleTargets,
}

/// What the targets hold of an earlier draw. The overdraw style clears its own colour and writes no depth, so it leaves
/// nothing that matters.
#[derive(Default)]
struct StaleTargets {
    has_picture: bool,
    has_shadows: bool,
}

impl Canvas {
    /// Creates a canvas with the formats of the viewport, which shares the session's pipelines.
    pub fn new(session: &Session, size: UVec2) -> Result<Self> {
        session.gpu().check_picture_size(size)?;
        Self::with_pipelines(
            session.gpu(),
            session.timeline().context().renderer_cache(),
            formats_for(session.gpu()).color,
            size,
        )
    }

    /// Creates a canvas of 32-bit floats, for which all pipelines are built anew. Returns `None` if the device cannot
    /// blend that format.
    pub fn with_full_floats(session: &Session, size: UVec2) -> Result<Option<Self>> {
        let gpu = session.gpu();
        if !gpu.device.features().contains(wgpu::Features::FLOAT32_BLENDABLE) {
            return Ok(None);
        }
        let color = TextureFormat::Rgba32Float;
        let cache = Arc::new(GpuRendererCache::new(gpu, TargetFormats { color, ..FORMATS }));
        let own_renderers = Some(cache.prepare(session.compiled_scene())?);
        Ok(Some(Self { own_renderers, ..Self::with_pipelines(gpu, &cache, color, size)? }))
    }

    fn with_pipelines(gpu: &Device, cache: &Arc<GpuRendererCache>, color: TextureFormat, size: UVec2) -> Result<Self> {
        let depth = |label, size| gpu.texture(label, size, FORMATS.depth, Usage::RENDER_ATTACHMENT);
        gpu.catch_errors(|| Self {
            gpu: gpu.clone(),
            size,
            particles: ParticleRenderer::new(gpu, cache),
            own_renderers: None,
            color: gpu.texture("profile", size, color, Usage::RENDER_ATTACHMENT | Usage::STORAGE_BINDING),
            depth: depth("profile's depth", size),
            shadow_map: depth("profile's shadow map", UVec2::splat(SHADOW_MAP_SIDE)),
            gbuffer: None,
            stale: StaleTargets { has_picture: true, has_shadows: true },
        })
    }

    /// The session's camera, with this canvas's aspect ratio.
    pub fn camera(&self, session: &Session) -> Camera {
        Camera { aspect: self.size.x as f32 / self.size.y as f32, ..session.camera() }
    }

    /// Empties the targets that the last draw has left something in. This is a submission of its own, so that it is
    /// never timed: a game clears its targets with or without the effect.
    pub fn clear(&mut self) -> Result<()> {
        let stale = std::mem::take(&mut self.stale);
        if !stale.has_picture {
            return Ok(());
        }
        let clear = |recorder: &mut Recorder<'_>, colors: &[&TextureView], depth: &TextureView| {
            let depth_load = Some(LoadOp::Clear(FORMATS.depth_convention.far()));
            let color_load = LoadOp::Clear(Color::TRANSPARENT);
            recorder.render("clear", PassTargets { colors, color_load, depth, depth_load }, |_| {});
        };
        self.gpu.record(None, |recorder| {
            clear(recorder, &[&self.color], &self.depth);
            if stale.has_shadows {
                clear(recorder, &[], &self.shadow_map);
            }
            Ok(())
        })
    }

    /// Records the engine's passes for the subject, and nothing else. [`Canvas::clear`] must be called first.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        session: &mut Session,
        subject: Subject<'_>,
        style: DrawStyle<'static>,
    ) -> Result<()> {
        let camera = self.camera(session);
        let Drawable { runtime, simulation, renderers } = session.drawable()?;
        let is_renderer_visible = |player, emitter, renderer| {
            let id = RendererId { emitter: subject.parts.emitter_of(player, emitter), renderer };
            subject.renderers.binary_search(&id).is_ok() && subject.parts.shows(player, id)
        };
        let population =
            Population { runtime, simulation, is_renderer_visible: &is_renderer_visible, render_camera: Some(camera) };
        let Self { gpu, size, particles, own_renderers, color, depth, shadow_map, gbuffer, stale } = self;
        let desc = FrameDesc {
            view: View::from(&camera),
            targets: Targets { color, depth, scratch_depth: None },
            lights: daylight(shadow_map, camera.target),
            style,
        };
        let mut frame = particles.begin(recorder, population, own_renderers.as_mut().unwrap_or(renderers), desc)?;
        let is_shaded = style == DrawStyle::Shaded;
        if is_shaded && frame.has_gbuffer_meshes() && gbuffer.is_none() {
            let create = |format| gpu.texture("profile's G-buffer", *size, format, Usage::RENDER_ATTACHMENT);
            *gbuffer = Some(gpu.catch_errors(|| GBUFFER.map(create))?);
        }
        *stale = StaleTargets { has_picture: is_shaded, has_shadows: is_shaded && frame.casts_shadows() };
        let record_passes = |recorder: &mut Recorder<'_>, frame: &Frame<'_>| {
            if stale.has_shadows {
                frame.draw_shadows(recorder, LoadOp::Load, |_| {})?;
            }
            if let Some(gbuffer) = gbuffer.as_ref().filter(|_| is_shaded && frame.has_gbuffer_meshes()) {
                let colors = &gbuffer.each_ref();
                let targets = PassTargets { colors, color_load: LoadOp::Load, depth, depth_load: Some(LoadOp::Load) };
                frame.draw_gbuffer(recorder, targets, |_| {})?;
            }
            frame.draw_decals(recorder)?;
            frame.draw(recorder)
        };
        record_passes(recorder, &frame)?;
        if frame.must_be_redrawn(recorder)? {
            record_passes(recorder, &frame)?;
        }
        Ok(())
    }
}

/// The engine's default lights, with a shadow map around `center`.
fn daylight(shadow_map: &TextureView, center: Vec3) -> Lights<'_> {
    let lights = Lights::default();
    let half = SHADOW_HALF_EXTENT;
    // Near and far are swapped, because depth is reversed.
    let clip_from_sun = rh::proj::directx::orthographic(-half, half, -half, half, half * 3.0, -half * 3.0);
    let clip_from_world = clip_from_sun * rh::view::look_to_mat4(center, -lights.to_sun, Vec3::Y);
    let texel_size = 2.0 * half / SHADOW_MAP_SIDE as f32;
    Lights { shadow: Some(SunShadow { map: shadow_map, clip_from_world, texel_size }), ..lights }
}

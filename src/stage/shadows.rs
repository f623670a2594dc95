//! The sun's two shadow maps. The near one is sharp, and is shared with the particles. The far one covers all models,
//! and is drawn only if they reach out of the near one.

use bytemuck::Zeroable;
use glam::{Mat4, UVec2, Vec3, camera::rh};
use wgpu::{BindGroup, LoadOp, RenderPass, TextureUsages, TextureView};

use super::{
    geometry::{StageGeometry, bind_view},
    models::{DrawList, Frustum, ModelPass, Motion, PosedModels},
    pass_cache::PassCache,
    targets::{DEPTH_FORMAT, FORMATS},
};
use crate::{
    Frame, GpuView, PassTargets, Recorder,
    effect::source::{Aabb, Camera, Environment},
    engine::gpu::Gpu,
};

/// The width and height of each map, in texels.
const NEAR_MAP_SIZE: u32 = 2048;
const FAR_MAP_SIZE: u32 = 4096;
/// The shaders fade from the near map to the far one outside this share of its width.
const NEAR_MAP_CORE: f32 = 0.85;

/// The sun's view for one shadow map.
#[derive(Clone, Copy)]
pub struct ShadowProjection {
    pub clip_from_world: Mat4,
    /// The width of one texel in world units.
    pub texel_size: f32,
}

/// A square of the world as the sun sees it.
struct SunWindow {
    to_sun: Vec3,
    center: Vec3,
    half_extent: f32,
}

impl SunWindow {
    /// Casters up to `half_depth` in front of the centre and behind it are drawn.
    fn projection(&self, half_depth: f32, map_size: u32) -> ShadowProjection {
        let half = self.half_extent;
        let up = if self.to_sun.y.abs() < 0.99 { Vec3::Y } else { Vec3::Z };
        // Near and far are swapped, because depth is reversed in every pass.
        let clip_from_view = rh::proj::directx::orthographic(-half, half, -half, half, half_depth, -half_depth);
        ShadowProjection {
            clip_from_world: clip_from_view * rh::view::look_to_mat4(self.center, -self.to_sun, up),
            texel_size: 2.0 * half / map_size as f32,
        }
    }
}

/// The projections of one frame. They change in steps, so that shadow edges do not crawl and the maps can be kept.
#[derive(Clone, Copy)]
pub struct ShadowProjections {
    pub near: ShadowProjection,
    pub far: Option<ShadowProjection>,
}

fn snapped(point: Vec3, step: f32) -> Vec3 {
    (point / step).round() * step
}

/// Returns the half width of a near map that must reach this far: 10, or that doubled up to six times.
fn near_half_extent(needed: f32) -> f32 {
    (needed / 10.0).log2().ceil().clamp(0.0, 6.0).exp2() * 10.0
}

impl ShadowProjections {
    /// Covers the studio, whose props stand around `floor`.
    pub fn for_studio(to_sun: Vec3, camera: &Camera, floor: Vec3) -> Self {
        let half_extent =
            near_half_extent(camera.target.distance(floor) + camera.target.distance(camera.position) * 0.5);
        let window = SunWindow { to_sun, center: floor, half_extent };
        Self { near: window.projection(half_extent * 3.0, NEAR_MAP_SIZE), far: None }
    }

    /// Covers all casters within `bounds`, and sharply those around the point that the camera looks at.
    pub fn for_level(to_sun: Vec3, camera: &Camera, bounds: Aabb) -> Self {
        let half_extent = near_half_extent(camera.target.distance(camera.position));
        let window = SunWindow { to_sun, center: snapped(camera.target, half_extent / 4.0), half_extent };
        let furthest = (bounds.min - window.center).abs().max((bounds.max - window.center).abs()).length();
        let near = window.projection(furthest.max(half_extent * 3.0).log2().ceil().exp2(), NEAR_MAP_SIZE);
        // The margin leaves room for the snapping of the centre.
        let radius = bounds.min.distance(bounds.max) / 2.0 * 1.1;
        let half_extent = ((radius.max(1.0).log2() * 4.0).ceil() / 4.0).exp2();
        let window =
            SunWindow { to_sun, center: snapped(bounds.min.midpoint(bounds.max), half_extent / 16.0), half_extent };
        let far = (!near.core().contains(bounds)).then(|| window.projection(half_extent, FAR_MAP_SIZE));
        Self { near, far }
    }
}

impl ShadowProjection {
    /// Returns the part of a near map in which the far one has no say.
    fn core(&self) -> Frustum {
        Frustum::new(Mat4::from_scale(Vec3::splat(NEAR_MAP_CORE.recip())) * self.clip_from_world)
    }
}

/// Everything that casts shadows in one frame.
#[derive(Clone, Copy)]
pub struct Casters<'a> {
    pub props: &'a StageGeometry,
    pub environment: &'a Environment,
    pub models: &'a PosedModels,
}

/// What a depth texture holds.
#[derive(Clone, Copy, PartialEq)]
struct Contents {
    clip_from_world: Mat4,
    floor: Option<f32>,
    still_version: u64,
    moving: Option<MovingCasters>,
}

/// Identifies the moving primitives that are in a map.
#[derive(Clone, Copy, PartialEq)]
struct MovingCasters {
    version: u64,
    motion: Motion,
}

/// One shadow map. While something moves in it, the rest is kept in a second texture and copied in each frame.
struct ShadowMap {
    map: TextureView,
    map_contents: PassCache<Contents>,
    still: Option<TextureView>,
    still_contents: PassCache<Contents>,
    view: wgpu::Buffer,
    view_group: BindGroup,
}

fn depth_texture(gpu: &Gpu, size: u32) -> TextureView {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    gpu.texture("shadow map", UVec2::splat(size), DEPTH_FORMAT, usage)
}

fn depth_only(depth: &TextureView, load: LoadOp<f32>) -> PassTargets<'_> {
    PassTargets { colors: &[], color_load: LoadOp::Load, depth, depth_load: Some(load) }
}

impl ShadowMap {
    fn new(gpu: &Gpu, size: u32) -> Self {
        let view = gpu.uniform_buffer::<GpuView>("sun view");
        Self {
            map: depth_texture(gpu, size),
            map_contents: PassCache::default(),
            still: None,
            still_contents: PassCache::default(),
            view_group: bind_view(gpu, &view),
            view,
        }
    }

    /// Brings the map up to date. `particles` is given if they cast shadows into this map.
    fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        clip_from_world: Mat4,
        Casters { props, environment, models }: Casters<'_>,
        motion: Motion,
        particles: Option<&Frame<'_>>,
    ) -> Result<(), crate::Error> {
        let moving = DrawList::new(models, ModelPass::Shadow, clip_from_world, motion);
        let still = Contents {
            clip_from_world,
            floor: environment.floor(),
            still_version: models.still_version(),
            moving: None,
        };
        let contents = Contents {
            moving: (!moving.is_empty()).then(|| MovingCasters { version: models.version(), motion }),
            ..still
        };
        if !self.map_contents.needs_redraw(contents, particles.is_some()) {
            return Ok(());
        }
        let mut view = GpuView::zeroed();
        view.clip_from_world = clip_from_world;
        recorder.write(&[(&self.view, bytemuck::bytes_of(&view))]);
        let draw_still = |recorder: &mut Recorder<'_>, target: &TextureView| {
            props.prepare(recorder, environment);
            recorder.render("shadows", depth_only(target, LoadOp::Clear(FORMATS.depth_convention.far())), |pass| {
                pass.set_bind_group(3, &self.view_group, &[]);
                DrawList::new(models, ModelPass::Shadow, clip_from_world, Motion::Still).record(pass);
                props.draw_shadow(pass, environment, &self.view_group);
            });
        };
        if moving.is_empty() && particles.is_none() {
            draw_still(recorder, &self.map);
            return Ok(());
        }
        let kept = self.still.get_or_insert_with(|| depth_texture(&recorder.gpu, self.map.texture().width()));
        if self.still_contents.needs_redraw(still, false) {
            draw_still(recorder, kept);
        }
        recorder.copy(kept, &self.map);
        let draw_moving = |pass: &mut RenderPass<'_>| {
            pass.set_bind_group(3, &self.view_group, &[]);
            moving.record(pass);
        };
        match particles {
            Some(particles) => particles.draw_shadows(recorder, LoadOp::Load, draw_moving)?,
            None => recorder.render("moving shadows", depth_only(&self.map, LoadOp::Load), draw_moving),
        }
        Ok(())
    }
}

pub struct Shadows {
    near: ShadowMap,
    /// It is created when a frame first needs it.
    far: Option<ShadowMap>,
}

impl Shadows {
    pub fn new(gpu: &Gpu) -> Self {
        Self { near: ShadowMap::new(gpu, NEAR_MAP_SIZE), far: None }
    }

    pub fn near_map(&self) -> &TextureView {
        &self.near.map
    }

    /// Returns the far map or, until there is one, a map to bind in its place.
    pub fn far_map(&self) -> &TextureView {
        &self.far.as_ref().unwrap_or(&self.near).map
    }

    /// Redraws the maps whose casters or projection have changed.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        ShadowProjections { near, far }: ShadowProjections,
        casters: Casters<'_>,
        particles: &Frame<'_>,
    ) -> Result<(), crate::Error> {
        if let Some(far) = far {
            let map = self.far.get_or_insert_with(|| ShadowMap::new(&recorder.gpu, FAR_MAP_SIZE));
            map.draw(recorder, far.clip_from_world, casters, Motion::MovingOutside(near.core()), None)?;
        }
        let particles = particles.casts_shadows().then_some(particles);
        self.near.draw(recorder, near.clip_from_world, casters, Motion::Moving, particles)
    }
}

//! The stage's part in collisions: the props as a model for particles to collide with, and the debug view of the
//! distance to all that they collide with.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use wgpu::{BindingResource::TextureView as Texture, BufferUsages, TextureView};

use super::props;
use crate::{
    Recorder,
    effect::source::{Camera, Geometry, Model, ModelNode, ModelParts, PbrMaterial, Primitive, Transform},
    engine::gpu::{BindingKind, Gpu, pipeline::dispatch_per_pixel},
};

/// The binding in group 3 at which `colliders.wgsl` reads its texture.
const COLLIDERS_BINDING: u32 = 15;

/// Returns the shape of the studio's props, with the floor at height 0.
pub fn props_model() -> Arc<Model> {
    static PROPS: LazyLock<Arc<Model>> = LazyLock::new(|| {
        let mesh = props::build();
        let geometry = Arc::new(Geometry::new(mesh.vertices, mesh.indices));
        let parts = ModelParts {
            nodes: vec![ModelNode::new("props", None, Transform::IDENTITY)],
            primitives: vec![Primitive { node: 0, geometry, material: 0, skin: None }],
            materials: vec![PbrMaterial::default()],
            ..ModelParts::default()
        };
        Arc::new(Model::new(parts, "builtin:props".to_owned()))
    });
    Arc::clone(&PROPS)
}

/// The uniform of the pass. Its layout matches `SliceView` in `distance_field.wgsl`, which explains each field.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SliceView {
    eye: Vec3,
    contour_spacing: f32,
    to_middle: Vec4,
    to_right: Vec4,
    to_top: Vec4,
}

impl SliceView {
    fn new(camera: &Camera) -> Self {
        let distance = camera.position.distance(camera.target);
        let half_height = distance * camera.tan_half_fov();
        let (right, up) = camera.right_and_up();
        Self {
            eye: camera.position,
            contour_spacing: (half_height / 16.0).log2().round().exp2(),
            to_middle: (camera.forward() * distance).extend(0.0),
            to_right: (right * half_height * camera.aspect).extend(0.0),
            to_top: (up * half_height).extend(0.0),
        }
    }
}

/// The compute pass that draws the distance field in place of the picture.
pub struct DistanceFieldPass {
    pipeline: wgpu::ComputePipeline,
    view_layout: wgpu::BindGroupLayout,
    colliders_layout: wgpu::BindGroupLayout,
}

impl DistanceFieldPass {
    pub fn new(gpu: &Gpu) -> Self {
        let picture = BindingKind::WriteOnlyStorageTexture(wgpu::TextureFormat::Rgba8Unorm);
        let view_layout =
            gpu.bind_group_layout("slice", &[BindingKind::Uniform, BindingKind::ReadOnlyStorage, picture]);
        let colliders_layout =
            gpu.sparse_bind_group_layout("colliders", [(COLLIDERS_BINDING, BindingKind::UintTexture)]);
        let layout = gpu.sparse_pipeline_layout(&[Some(&view_layout), None, None, Some(&colliders_layout)]);
        let shader = gpu.engine_shader("stage/distance_field.wgsl", &[]);
        let pipeline = gpu.compute_pipeline_with_layout(&shader, "slice_pixel", Some(&layout));
        Self { pipeline, view_layout, colliders_layout }
    }

    /// Writes `picture`. `colliders` and `scene` are the texture and the cells that `colliders.wgsl` searches.
    pub fn draw(
        &self,
        recorder: &mut Recorder<'_>,
        camera: &Camera,
        colliders: &TextureView,
        scene: &[[u32; 4]],
        picture: &TextureView,
    ) {
        let gpu = &recorder.gpu;
        let view = gpu.buffer_with_data("slice", &[SliceView::new(camera)], BufferUsages::UNIFORM);
        let scene = gpu.buffer_with_data("collision scene", scene, BufferUsages::STORAGE);
        let view_group =
            gpu.bind_group(&self.view_layout, [view.as_entire_binding(), scene.as_entire_binding(), Texture(picture)]);
        let colliders_group = gpu.sparse_bind_group(&self.colliders_layout, [(COLLIDERS_BINDING, Texture(colliders))]);
        recorder.compute("distance field", |pass| {
            pass.set_bind_group(3, &colliders_group, &[]);
            dispatch_per_pixel(pass, &self.pipeline, &view_group, picture);
        });
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(SliceView, "stage/distance_field.wgsl", "SliceView",
        eye contour_spacing to_middle to_right to_top);
}

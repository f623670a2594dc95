//! A model's material as `model.wgsl` binds it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use wgpu::{BindGroup, BindGroupLayout, BindingResource, BufferUsages, TextureView};

use crate::{
    effect::source::{AlphaMode, MaterialTexture, PbrMaterial, UvSet},
    engine::gpu::{BindingKind, Gpu},
};

/// Where the alpha of a blended material reaches this, it is drawn as a solid surface. Hair and foliage are mostly
/// solid, and so they hide particles and cast shadows there.
const SOLID_BLEND_ALPHA: f32 = 0.98;

/// The layout matches `MaterialParams` in `model.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MaterialParams {
    base_color: Vec4,
    emissive: Vec3,
    solid_alpha: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    maps: u32,
    second_uv_maps: u32,
    is_unlit: u32,
    is_premultiplied: u32,
}

/// Returns the alpha from which a material's surface is solid, or `None` if it is solid everywhere.
pub fn solid_alpha(material: &PbrMaterial) -> Option<f32> {
    match material.alpha_mode {
        AlphaMode::Opaque => None,
        AlphaMode::Mask { cutoff } => Some(cutoff),
        AlphaMode::Blend => Some(SOLID_BLEND_ALPHA),
    }
}

pub fn material_layout(gpu: &Gpu) -> BindGroupLayout {
    let maps = [[BindingKind::Texture, BindingKind::Sampler]; PbrMaterial::MAP_COUNT];
    gpu.bind_group_layout("model material", &[&[BindingKind::ReadOnlyStorage], maps.as_flattened()].concat())
}

/// What is bound for one map.
pub struct BoundMap {
    pub texture: TextureView,
    pub sampler: wgpu::Sampler,
}

/// Creates a material's bind group. `bind_map` is also asked for the maps that the material lacks.
pub fn bind_material(
    gpu: &Gpu,
    layout: &BindGroupLayout,
    material: &PbrMaterial,
    bind_map: impl FnMut(Option<&MaterialTexture>) -> BoundMap,
) -> BindGroup {
    // The bindings and the bits of `model.wgsl` are in this order.
    let maps = material.map_slots();
    let bits = |is_set: fn(&MaterialTexture) -> bool| {
        maps.iter().enumerate().map(|(bit, map)| u32::from(map.is_some_and(is_set)) << bit).sum()
    };
    let params = MaterialParams {
        base_color: material.base_color,
        emissive: material.emissive,
        solid_alpha: solid_alpha(material).unwrap_or(0.0),
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        maps: bits(|_| true),
        second_uv_maps: bits(|map| map.uv_set == UvSet::Second),
        is_unlit: material.is_unlit.into(),
        is_premultiplied: (material.alpha_mode != AlphaMode::Opaque).into(),
    };
    let buffer = gpu.buffer_with_data("model material", &[params], BufferUsages::STORAGE);
    let bound = maps.map(bind_map);
    let resources = bound
        .iter()
        .flat_map(|map| [BindingResource::TextureView(&map.texture), BindingResource::Sampler(&map.sampler)]);
    gpu.bind_group(layout, std::iter::once(buffer.as_entire_binding()).chain(resources))
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(MaterialParams, "stage/model.wgsl", "MaterialParams",
        base_color emissive solid_alpha metallic roughness normal_scale occlusion_strength maps second_uv_maps is_unlit
        is_premultiplied);
}

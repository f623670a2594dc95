//! Supplies the bindings of a custom shader, which is a vertex and fragment shader that a pack material brings with it.

use glam::Mat4;
use wgpu::BindingResource;

use super::{desc::FrameParams, view::GpuView};
use crate::{
    effect::cook::{Binding, CustomShader, UniformSource, ValueType, ViewValue},
    engine::gpu::{BindingKind, Recorder},
};

/// The GPU resource behind one binding of a custom shader.
pub enum Resource {
    Uniform(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Resource {
    pub fn binding(&self) -> BindingResource<'_> {
        match self {
            Self::Uniform(buffer) => buffer.as_entire_binding(),
            Self::Texture(view) => BindingResource::TextureView(view),
            Self::Sampler(sampler) => BindingResource::Sampler(sampler),
        }
    }
}

/// Returns the kind of binding that the layout needs. The shader's uniforms are bound as read-only storage buffers.
pub fn binding_kind(binding: &Binding) -> BindingKind {
    match binding {
        Binding::Uniform { .. } => BindingKind::ReadOnlyStorage,
        Binding::Texture(_) => BindingKind::Texture,
        Binding::Sampler(_) => BindingKind::Sampler,
    }
}

/// Returns the components of a camera value or the time, for a uniform member that asks for it.
fn view_components(value: ViewValue, params: &FrameParams<'_>) -> Vec<f32> {
    let view_from_world = params.desc.view.view_from_world;
    let camera = &params.view;
    let runtime = params.population.runtime;
    let GpuView { clip_from_world, size, .. } = *camera;
    let matrix = |matrix: Mat4| matrix.to_cols_array().to_vec();
    match value {
        ViewValue::ClipFromWorld => matrix(clip_from_world),
        ViewValue::WorldFromClip => matrix(clip_from_world.inverse()),
        ViewValue::ClipFromView => matrix(clip_from_world * view_from_world.inverse()),
        ViewValue::ViewFromClip => matrix(view_from_world * clip_from_world.inverse()),
        ViewValue::ViewFromWorld => matrix(view_from_world),
        ViewValue::WorldFromView => matrix(view_from_world.inverse()),
        ViewValue::Eye => camera.eye.extend(1.0).to_array().into(),
        ViewValue::Right => camera.right.to_array().into(),
        ViewValue::Up => camera.up.to_array().into(),
        ViewValue::Forward => camera.forward.to_array().into(),
        ViewValue::Size => vec![size.x, size.y, size.x.recip(), size.y.recip()],
        ViewValue::Near => vec![camera.near],
        ViewValue::Time => vec![(f64::from(runtime.ticks_run()) / runtime.rate().hz()) as f32],
    }
}

/// Writes a custom shader's uniforms for one frame.
pub fn write_uniforms(
    recorder: &mut Recorder<'_>,
    shader: &CustomShader,
    resources: &[Resource],
    params: &FrameParams<'_>,
) {
    for pair in shader.code.bindings.iter().zip(resources) {
        let (Binding::Uniform { words, members }, Resource::Uniform(buffer)) = pair else { continue };
        let mut contents = vec![0; *words];
        for member in members {
            let components = match &member.source {
                UniformSource::View(value) => view_components(*value, params),
                UniformSource::Material(name) => shader.material.linear_value(name, false),
            };
            for (word, component) in contents[member.words.clone()].iter_mut().zip(components) {
                *word = if member.scalar == ValueType::F32 { component.to_bits() } else { component as i64 as u32 };
            }
        }
        recorder.write(&[(buffer, bytemuck::cast_slice::<u32, u8>(&contents))]);
    }
}

//! Fills the bindings of a pack material's own shader.

use glam::{Mat4, Vec2};
use wgpu::BindingResource;

use crate::{
    cook::{Binding, Feed, OwnShader, ValueType, ViewValue},
    gpu::{Gpu, Slot},
    render::Sight,
    source::Camera,
};

/// What one of its bindings holds.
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

pub fn slot(binding: &Binding) -> Slot {
    match binding {
        Binding::Uniform { .. } => Slot::Read,
        Binding::Texture(_) => Slot::Texture,
        Binding::Sampler(_) => Slot::Sampler,
    }
}

fn view_numbers(value: ViewValue, sight: &Sight<'_>) -> Vec<f32> {
    let (camera, size): (&Camera, Vec2) = (&sight.camera, sight.size.as_vec2());
    let (whole, view, matrix) =
        (camera.clip_from_world(), camera.view_from_world(), |matrix: Mat4| matrix.to_cols_array().to_vec());
    match value {
        ViewValue::ClipFromWorld => matrix(whole),
        ViewValue::WorldFromClip => matrix(whole.inverse()),
        ViewValue::ClipFromView => matrix(whole * view.inverse()),
        ViewValue::ViewFromClip => matrix(view * whole.inverse()),
        ViewValue::ViewFromWorld => matrix(view),
        ViewValue::WorldFromView => matrix(view.inverse()),
        ViewValue::Eye => camera.position.extend(1.0).to_array().into(),
        ViewValue::Right => camera.right_and_up().0.to_array().into(),
        ViewValue::Up => camera.right_and_up().1.to_array().into(),
        ViewValue::Forward => camera.forward().to_array().into(),
        ViewValue::Size => vec![size.x, size.y, size.x.recip(), size.y.recip()],
        ViewValue::Near => vec![Camera::NEAR],
        ViewValue::Time => vec![(f64::from(sight.runtime.ticks_run()) / sight.runtime.rate().hz()) as f32],
    }
}

/// Writes its uniforms for one frame.
pub fn fill(gpu: &Gpu, shader: &OwnShader, resources: &[Resource], sight: &Sight<'_>) {
    for pair in shader.code.bindings.iter().zip(resources) {
        let (Binding::Uniform { words, members }, Resource::Uniform(buffer)) = pair else { continue };
        let mut contents = vec![0; *words];
        for member in members {
            let numbers = match &member.feed {
                Feed::View(value) => view_numbers(*value, sight),
                Feed::Material(name) => shader.material.linear(name, false),
            };
            for (word, number) in contents[member.words.clone()].iter_mut().zip(numbers) {
                *word = if member.scalar == ValueType::F32 { number.to_bits() } else { number as i64 as u32 };
            }
        }
        gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&contents));
    }
}

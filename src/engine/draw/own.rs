//! Fills the bindings of a pack material's own shader.

use glam::Mat4;
use wgpu::BindingResource;

use super::{View, desc::FrameParams};
use crate::{
    cook::{Binding, Feed, OwnShader, ValueType, ViewValue},
    engine::gpu::{Recorder, Slot},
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

fn view_numbers(value: ViewValue, params: &FrameParams<'_>) -> Vec<f32> {
    let (View { view_from_world: view, .. }, camera, runtime) =
        (params.desc.view, &params.view, params.population.runtime);
    let (whole, size, matrix) = (camera.clip_from_world, camera.pixels, |matrix: Mat4| matrix.to_cols_array().to_vec());
    match value {
        ViewValue::ClipFromWorld => matrix(whole),
        ViewValue::WorldFromClip => matrix(whole.inverse()),
        ViewValue::ClipFromView => matrix(whole * view.inverse()),
        ViewValue::ViewFromClip => matrix(view * whole.inverse()),
        ViewValue::ViewFromWorld => matrix(view),
        ViewValue::WorldFromView => matrix(view.inverse()),
        ViewValue::Eye => camera.eye.extend(1.0).to_array().into(),
        ViewValue::Right => camera.rightward.to_array().into(),
        ViewValue::Up => camera.upward.to_array().into(),
        ViewValue::Forward => camera.ahead.to_array().into(),
        ViewValue::Size => vec![size.x, size.y, size.x.recip(), size.y.recip()],
        ViewValue::Near => vec![camera.near],
        ViewValue::Time => vec![(f64::from(runtime.ticks_run()) / runtime.rate().hz()) as f32],
    }
}

/// Writes its uniforms for one frame.
pub fn fill(recorder: &mut Recorder<'_>, shader: &OwnShader, resources: &[Resource], params: &FrameParams<'_>) {
    for pair in shader.code.bindings.iter().zip(resources) {
        let (Binding::Uniform { words, members }, Resource::Uniform(buffer)) = pair else { continue };
        let mut contents = vec![0; *words];
        for member in members {
            let numbers = match &member.feed {
                Feed::View(value) => view_numbers(*value, params),
                Feed::Material(name) => shader.material.linear(name, false),
            };
            for (word, number) in contents[member.words.clone()].iter_mut().zip(numbers) {
                *word = if member.scalar == ValueType::F32 { number.to_bits() } else { number as i64 as u32 };
            }
        }
        recorder.write(&[(buffer, bytemuck::cast_slice::<u32, u8>(&contents))]);
    }
}

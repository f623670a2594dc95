//! The bind group layouts that all particle pipelines share.

use wgpu::BindGroupLayout;

use super::{
    pipeline::{HDR, TargetFormats},
    view::FrameLayouts,
};
use crate::engine::gpu::{BindingKind, Gpu, JobTable};

/// The bindings that every renderer's bind group starts with: the particle buffer, the renderer's parameters, the
/// texture, its sampler, the trail history, and the texture's base level.
pub const RENDERER_BINDINGS: [BindingKind; crate::effect::cook::FIRST_BINDING as usize] = [
    BindingKind::ReadOnlyStorage,
    BindingKind::Uniform,
    BindingKind::Texture,
    BindingKind::Sampler,
    BindingKind::ReadOnlyStorage,
    BindingKind::Texture,
];

/// The layouts for one device and one set of target formats.
#[derive(Clone)]
pub struct Layouts {
    pub jobs: BindGroupLayout,
    /// The layout of a renderer that has no custom shader.
    pub renderer: BindGroupLayout,
    /// Any two scratch buffers, bound read-only or writable.
    pub scratch_read: BindGroupLayout,
    pub scratch_write: BindGroupLayout,
    /// The index of selected particles, the sort keys, the accumulation buffer, and the list of its touched tiles.
    pub splat: BindGroupLayout,
    /// The accumulation buffer, the list of its touched tiles, and the colour target. This is `None` where the device
    /// or the target's format does not allow a kernel to add to the target in place.
    pub composite: Option<BindGroupLayout>,
    /// The buffer of the point lights that particles give off.
    pub particle_lights: BindGroupLayout,
    pub frame: FrameLayouts,
    pub formats: TargetFormats,
}

impl Layouts {
    pub fn new(gpu: &Gpu, formats: TargetFormats) -> Self {
        // A device refuses this layout if one kernel cannot both read and write such a texture.
        let composite = || {
            gpu.catch_errors(|| {
                gpu.bind_group_layout(
                    "compositing",
                    &[
                        BindingKind::ReadWriteStorage,
                        BindingKind::ReadWriteStorage,
                        BindingKind::ReadWriteStorageTexture,
                    ],
                )
            })
            .ok()
        };
        Self {
            jobs: JobTable::layout(gpu),
            renderer: gpu.bind_group_layout("renderer", &RENDERER_BINDINGS),
            scratch_read: gpu.bind_group_layout("scratch, read", &[BindingKind::ReadOnlyStorage; 2]),
            scratch_write: gpu.bind_group_layout("scratch, written", &[BindingKind::ReadWriteStorage; 2]),
            splat: gpu.bind_group_layout("splatting", &[BindingKind::ReadWriteStorage; 4]),
            composite: (formats.color == HDR && formats.sample_count == 1).then(composite).flatten(),
            particle_lights: gpu.bind_group_layout("particle lights", &[BindingKind::ReadWriteStorage]),
            frame: FrameLayouts::new(gpu),
            formats,
        }
    }
}

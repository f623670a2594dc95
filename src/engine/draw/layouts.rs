//! The bind group layouts that all particle pipelines share.

use wgpu::BindGroupLayout;

use super::{
    pipeline::{HDR, TargetFormats},
    view::FrameLayouts,
};
use crate::engine::gpu::{BindingKind, Gpu, JobTable};

/// The bindings that every renderer's bind group starts with: the particle buffer, the renderer's parameters, the
/// texture, its sampler, the trail history or the mesh, and the texture's base level.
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
    /// The draw records, the draw list, the bins and the accumulation buffer. Binning writes the bins, and tiles only
    /// read them. Kernels that only splat bind the index of selected particles in their place.
    pub binning: BindGroupLayout,
    pub tiles: BindGroupLayout,
    /// The accumulation buffer and the colour target. This is `None` where the device or the target's format does not
    /// allow a kernel to blend into the target in place.
    pub composite_in_place: Option<BindGroupLayout>,
    /// The accumulation buffer alone, for the rasteriser to read and for a kernel to empty.
    pub accumulation_read: BindGroupLayout,
    pub accumulation_write: BindGroupLayout,
    /// The buffer of the point lights that particles give off.
    pub particle_lights: BindGroupLayout,
    pub frame: FrameLayouts,
    pub formats: TargetFormats,
    /// Whether the pipelines draw a [`MapPass`](super::MapPass) instead of colours.
    pub draws_maps: bool,
    /// Whether the pipelines read [`ParticleRenderer::glass`](super::ParticleRenderer::glass).
    pub has_glass: bool,
}

impl Layouts {
    pub fn new(gpu: &Gpu, formats: TargetFormats) -> Self {
        use BindingKind::{ReadOnlyStorage as Read, ReadWriteStorage as Written};
        // A device refuses this layout if one kernel cannot both read and write such a texture.
        let in_place = || {
            gpu.catch_errors(|| {
                gpu.bind_group_layout("compositing", &[Written, BindingKind::ReadWriteStorageTexture(formats.color)])
            })
            .ok()
        };
        Self {
            jobs: JobTable::layout(gpu),
            renderer: gpu.bind_group_layout("renderer", &RENDERER_BINDINGS),
            scratch_read: gpu.bind_group_layout("scratch, read", &[BindingKind::ReadOnlyStorage; 2]),
            scratch_write: gpu.bind_group_layout("scratch, written", &[BindingKind::ReadWriteStorage; 2]),
            binning: gpu.bind_group_layout("binning", &[Read, Read, Written, Written]),
            tiles: gpu.bind_group_layout("tiles", &[Read, Read, Read, Written]),
            composite_in_place: ([HDR, wgpu::TextureFormat::Rgba32Float].contains(&formats.color)
                && formats.sample_count == 1)
                .then(in_place)
                .flatten(),
            accumulation_read: gpu.bind_group_layout("accumulation, read", &[Read]),
            accumulation_write: gpu.bind_group_layout("accumulation, written", &[Written]),
            particle_lights: gpu.bind_group_layout("particle lights", &[BindingKind::ReadWriteStorage]),
            frame: FrameLayouts::new(gpu),
            formats,
            draws_maps: false,
            has_glass: false,
        }
    }
}

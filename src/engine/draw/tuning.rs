//! Chooses the parameters of splatting that depend on the kind of device.

use crate::engine::gpu::Gpu;

/// Returns half the size, in pixels, of the largest sprite that is splatted instead of rasterised.
pub fn max_splat_half_size(gpu: &Gpu) -> u32 {
    // Data-centre accelerators have hardly any raster hardware. On other GPUs, atomics beat the rasteriser only for
    // the smallest sprites.
    let name = gpu.device.adapter_info().name;
    let is_accelerator = name.split([' ', '-']).any(|word| ["A100", "H100", "H200", "B200"].contains(&word));
    if is_accelerator { 24 } else { 4 }
}

/// Returns the number of workgroups that composite the accumulation buffer. A software device gets few, because a
/// CPU has few cores to fill and pays for each workgroup that it starts.
pub fn composite_workgroups(gpu: &Gpu) -> u32 {
    if gpu.is_software() { 16 } else { 512 }
}

/// Returns the defines that every shader which imports `accumulation.wgsl` must be built with.
pub fn device_defines(gpu: &Gpu) -> &'static [&'static str] {
    if gpu.is_software() { &["ON_CPU"] } else { &[] }
}

//! The parameters of splatting that depend on the kind of device. None of them changes a picture by more than rounding.

/// How small additive sprites are drawn by a compute pass.
#[derive(Clone, Copy, Debug)]
pub struct SplatTuning {
    /// Half the size, in pixels, of the largest sprite that is splatted instead of rasterised.
    pub max_half_size: u32,
    /// The number of workgroups that composite the accumulation buffer.
    pub composite_workgroups: u32,
    /// Whether the shaders use the tile shape that suits a software driver.
    pub is_on_cpu: bool,
}

impl SplatTuning {
    pub fn for_adapter(adapter: &wgpu::AdapterInfo) -> Self {
        let is_on_cpu = adapter.device_type == wgpu::DeviceType::Cpu;
        let is_accelerator =
            adapter.name.split([' ', '-']).any(|word| ["A100", "H100", "H200", "B200"].contains(&word));
        Self {
            // Data-centre accelerators have hardly any raster hardware. On other GPUs, atomics beat the rasteriser
            // only for the smallest sprites.
            max_half_size: if is_accelerator { 24 } else { 4 },
            // A CPU has few cores to fill, and pays for each workgroup that it starts.
            composite_workgroups: if is_on_cpu { 16 } else { 512 },
            is_on_cpu,
        }
    }

    /// The defines that every shader which imports `accumulation.wgsl` must be built with.
    pub fn defines(&self) -> &'static [&'static str] {
        if self.is_on_cpu { &["ON_CPU"] } else { &[] }
    }
}

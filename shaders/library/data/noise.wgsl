// 64 by 64 texels of white noise, the same in every run. Read it with `textureLoad`.
#define_import_path forgeax_vfx::data::noise

struct VfxNoiseData {
    seed: u32,
}

@group(3) @binding(14) var forgeax_vfx_noise: texture_2d<f32>;

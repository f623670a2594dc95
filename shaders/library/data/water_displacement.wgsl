// The game's water. Here it is flat, at height 0.
#define_import_path forgeax_vfx::data::water_displacement

struct VfxWaterSample {
    height: f32,
    normal: vec3<f32>,
    // Only its vertical part is ever used.
    velocity: vec3<f32>,
}

// The water's surface above or below a point in world space. ForgeaX also needs `water_hull` and `water_config`
// imported.
fn vfx_water_sample(world: vec3<f32>) -> VfxWaterSample {
    return VfxWaterSample(0.0, vec3(0.0, 1.0, 0.0), vec3(0.0));
}

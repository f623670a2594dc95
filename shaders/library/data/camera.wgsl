// The camera that culling sees.
#define_import_path forgeax_vfx::data::camera

struct VfxCameraData {
    view_projection: mat4x4<f32>,
}

// World to clip space. Depth is 1 at the near plane and falls towards 0.
var<private> forgeax_vfx_camera: mat4x4<f32>;

// The engine calls this before the hooks, because one dispatch table serves many ticks.
fn set_camera(clip_from_world: mat4x4<f32>) {
    forgeax_vfx_camera = clip_from_world;
}

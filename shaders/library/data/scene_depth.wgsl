// The depth of the stage alone, from the camera that culling sees. 0 is empty.
#define_import_path forgeax_vfx::data::scene_depth

struct VfxSceneDepthData {
    depth_scale: f32,
}

@group(3) @binding(13) var forgeax_vfx_scene_depth: texture_depth_2d;

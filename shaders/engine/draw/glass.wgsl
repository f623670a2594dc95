// Dims the particles that lie behind the blended surfaces of the host's scene, such as glass and water. The host has
// drawn those already, so each fragment is changed in a way that gives the picture of having drawn it before them.
#define_import_path emberscope::engine::glass

#import emberscope::engine::renderer_params::renderer
#import emberscope::engine::surface::ADDITIVE
#import emberscope::engine::view::distance_at

// `ParticleRenderer::glass` in Rust describes these two. They are storage textures, because a material may use all the
// sampled ones that a device allows.
@group(3) @binding(5) var glass_color: texture_storage_2d<rgba16float, read>;
@group(3) @binding(6) var glass_distances: texture_storage_2d<rgba16float, read>;

// This allows for the rounding of half floats, so that what lies on a blended surface is not behind it.
const DISTANCE_MARGIN: f32 = 1.002;

// Takes the result of `blend_source` for a fragment, and its value of the depth buffer.
fn through_glass(source: vec4<f32>, pixel: vec2<u32>, depth: f32) -> vec4<f32> {
    let texel = min(pixel, textureDimensions(glass_color) - 1u);
    let glass = textureLoad(glass_color, texel);
    let distances = textureLoad(glass_distances, texel);
    let distance = distance_at(depth) / DISTANCE_MARGIN;
    if glass.a <= 0.0 || distance * distances.x <= 1.0 {
        return source;
    }
    // Between the nearest and the farthest surface, as inside a bottle, half of the glass counts.
    let behind_all = saturate(1.0 - glass.a);
    let transmittance = select(sqrt(behind_all), behind_all, distance > distances.y);
    // A fragment that covers the target also covers the light of the glass in front of it, so it adds that again.
    let covered = select(source.a, 0.0, renderer.blend == ADDITIVE);
    return vec4(source.rgb * transmittance + glass.rgb * ((1.0 - transmittance) / glass.a * covered), source.a);
}

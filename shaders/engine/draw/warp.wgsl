// Bends the colour target by the shifts that distorting particles have drawn. `surface.wgsl` says how a shift is stored.
// One pass reads the target and writes the bent pixels to a texture of their own, and a second puts them back.
#import emberscope::engine::surface::scene_depth_at
#import emberscope::engine::view::is_nearer_or_equal

@group(0) @binding(0) var shifts: texture_2d<f32>;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var bent: texture_storage_2d<rgba16float, write>;

// Returns whether a pixel may be shown in place of one whose scene has this depth. One that stands in front of the
// distortion may not, or its outline would be smeared. Such a pixel is nearer, and has no shift drawn on it.
fn lies_behind(pixel: vec2<u32>, depth: f32) -> bool {
    return textureLoad(shifts, pixel, 0).a > 0.0 || is_nearer_or_equal(depth, scene_depth_at(pixel));
}

// Returns the colour of one of a bilinear filter's taps times its weight, or `fallback` where it may not be shown.
fn tap(position: vec2<f32>, weight: f32, depth: f32, fallback: vec4<f32>) -> vec4<f32> {
    let pixel = vec2<u32>(clamp(position, vec2(0.0), vec2<f32>(textureDimensions(picture) - 1u)));
    return select(fallback, textureLoad(picture, pixel, 0), lies_behind(pixel, depth)) * weight;
}

@compute @workgroup_size(8, 8)
fn bend_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    let pixel = thread.xy;
    if any(pixel >= textureDimensions(bent)) {
        return;
    }
    let stored = textureLoad(shifts, pixel, 0);
    // A negative alpha marks a pixel that stays as it is.
    var color = vec4(-1.0);
    if stored.b > 0.0 {
        let source = vec2<f32>(pixel) + 2.0 * stored.rg - stored.b;
        let corner = floor(source);
        let far = source - corner;
        let near = 1.0 - far;
        let depth = scene_depth_at(pixel);
        let own = textureLoad(picture, pixel, 0);
        color = tap(corner, near.x * near.y, depth, own) + tap(corner + vec2(1.0, 0.0), far.x * near.y, depth, own)
            + tap(corner + vec2(0.0, 1.0), near.x * far.y, depth, own) + tap(corner + 1.0, far.x * far.y, depth, own);
    }
    textureStore(bent, pixel, color);
}

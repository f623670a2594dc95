// One thread smooths one pixel of the lit stage. Where it lies on an edge, it follows the edge
// both ways to the ends of its stair step, and blends across by its place along that step.
// The idea is that of FXAA (Lottes, 2009).

@group(0) @binding(0) var lit: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;
@group(0) @binding(2) var smoothed: texture_storage_2d<rgba16float, write>;

// Roughly as the eye will see it, after tone mapping.
fn brightness(color: vec4<f32>) -> f32 {
    let luma = dot(color.rgb, vec3(0.3, 0.5, 0.2));
    return sqrt(luma / (1.0 + luma));
}

fn texel(pixel: vec2<i32>) -> vec4<f32> {
    return textureLoad(lit, clamp(pixel, vec2(0), vec2<i32>(textureDimensions(lit)) - 1), 0);
}

fn brightness_between(point: vec2<f32>) -> f32 {
    return brightness(textureSampleLevel(lit, bilinear, point / vec2<f32>(textureDimensions(lit)), 0.0));
}

// Walks along the edge until its brightness changes. Returns the distance and the change.
fn step_end(start: vec2<f32>, way: vec2<f32>, contrast: f32) -> vec2<f32> {
    let along = brightness_between(start);
    var found = vec2(0.0);
    for (var turn = 0; turn < 10; turn++) {
        found.x += 1.0 + f32(turn / 3);
        found.y = brightness_between(start + way * found.x) - along;
        if abs(found.y) > contrast * 0.25 {
            break;
        }
    }
    return found;
}

@compute @workgroup_size(8, 8)
fn smooth_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    if any(thread.xy >= textureDimensions(lit)) {
        return;
    }
    let pixel = vec2<i32>(thread.xy);
    var color = texel(pixel);
    let own = brightness(color);
    let around = vec4(
        brightness(texel(pixel - vec2(1, 0))),
        brightness(texel(pixel + vec2(1, 0))),
        brightness(texel(pixel - vec2(0, 1))),
        brightness(texel(pixel + vec2(0, 1))),
    ) - own;
    let jumps = abs(around);
    let contrast = max(max(jumps.x, jumps.y), max(jumps.z, jumps.w));
    if contrast > max(0.012, own * 0.1) {
        // At the corner of a step both ways jump, and the diagonals tell which way the edge runs.
        let rising = brightness(texel(pixel + vec2(1, -1))) - brightness(texel(pixel + vec2(-1, 1)));
        let falling = brightness(texel(pixel + vec2(1, 1))) - brightness(texel(pixel + vec2(-1, -1)));
        let is_level = 2.0 * (jumps.z + jumps.w) + abs(falling - rising) > 2.0 * (jumps.x + jumps.y) + abs(falling + rising);
        let sides = select(around.xy, around.zw, is_level);
        let is_after = abs(sides.y) > abs(sides.x);
        let jump = select(sides.x, sides.y, is_after);
        let across = select(vec2(1.0, 0.0), vec2(0.0, 1.0), is_level) * select(-1.0, 1.0, is_after);

        let on_edge = vec2<f32>(pixel) + 0.5 + across * 0.5;
        let back = step_end(on_edge, -across.yx, abs(jump));
        let forth = step_end(on_edge, across.yx, abs(jump));
        let nearer = select(forth, back, back.x < forth.x);
        // Only the half of the step that ends in the other side's colour is blended.
        let share = select(0.0, 0.5 - (nearer.x - 0.5) / (back.x + forth.x - 1.0), nearer.y * jump > 0.0);
        // Weighing by darkness keeps a sliver of a lamp from turning the whole pixel white.
        let other = texel(pixel + vec2<i32>(across));
        let weights = vec2(1.0 - max(share, 0.08), max(share, 0.08)) / (1.0 + vec2(color.g, other.g));
        color = (color * weights.x + other * weights.y) / (weights.x + weights.y);
    }
    textureStore(smoothed, pixel, color);
}

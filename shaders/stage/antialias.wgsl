// Anti-aliases the lit stage in the manner of FXAA (Lottes, 2009). One thread handles one pixel. If the pixel lies
// on an edge, the thread follows the edge both ways to the ends of its stair step, and blends with the pixel across
// the edge according to its position along that step.

@group(0) @binding(0) var lit: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;
#ifdef FLOAT32_TARGET
@group(0) @binding(2) var antialiased: texture_storage_2d<rgba32float, write>;
#else
@group(0) @binding(2) var antialiased: texture_storage_2d<rgba16float, write>;
#endif

// Returns the luma of a colour roughly as it will appear after tone mapping.
fn perceived_luma(color: vec4<f32>) -> f32 {
    let luma = dot(color.rgb, vec3(0.3, 0.5, 0.2));
    return sqrt(luma / (1.0 + luma));
}

fn load_clamped(pixel: vec2<i32>) -> vec4<f32> {
    return textureLoad(lit, clamp(pixel, vec2(0), vec2<i32>(textureDimensions(lit)) - 1), 0);
}

fn sample_luma(point: vec2<f32>) -> f32 {
    return perceived_luma(textureSampleLevel(lit, bilinear, point / vec2<f32>(textureDimensions(lit)), 0.0));
}

struct EdgeEnd {
    // The distance from the start of the search, in pixels.
    offset: f32,
    // The change in luma at that distance.
    luma_change: f32,
}

// Walks along the edge until its luma changes, which is where the stair step ends.
fn find_edge_end(start: vec2<f32>, direction: vec2<f32>, contrast: f32) -> EdgeEnd {
    let start_luma = sample_luma(start);
    var edge_end = EdgeEnd(0.0, 0.0);
    for (var iteration = 0; iteration < 10; iteration++) {
        edge_end.offset += 1.0 + f32(iteration / 3);
        edge_end.luma_change = sample_luma(start + direction * edge_end.offset) - start_luma;
        if abs(edge_end.luma_change) > contrast * 0.25 {
            break;
        }
    }
    return edge_end;
}

@compute @workgroup_size(8, 8)
fn antialias_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    if any(thread.xy >= textureDimensions(lit)) {
        return;
    }
    let pixel = vec2<i32>(thread.xy);
    var color = load_clamped(pixel);
    let center_luma = perceived_luma(color);
    let luma_deltas = vec4(
        perceived_luma(load_clamped(pixel - vec2(1, 0))),
        perceived_luma(load_clamped(pixel + vec2(1, 0))),
        perceived_luma(load_clamped(pixel - vec2(0, 1))),
        perceived_luma(load_clamped(pixel + vec2(0, 1))),
    ) - center_luma;
    let contrasts = abs(luma_deltas);
    let contrast = max(max(contrasts.x, contrasts.y), max(contrasts.z, contrasts.w));
    if contrast > max(0.012, center_luma * 0.1) {
        // At the corner of a step the luma changes on both axes, so the diagonals decide which way the edge runs.
        let rising = perceived_luma(load_clamped(pixel + vec2(1, -1))) - perceived_luma(load_clamped(pixel + vec2(-1, 1)));
        let falling = perceived_luma(load_clamped(pixel + vec2(1, 1))) - perceived_luma(load_clamped(pixel + vec2(-1, -1)));
        let is_horizontal = 2.0 * (contrasts.z + contrasts.w) + abs(falling - rising) > 2.0 * (contrasts.x + contrasts.y) + abs(falling + rising);
        let sides = select(luma_deltas.xy, luma_deltas.zw, is_horizontal);
        let is_positive_side = abs(sides.y) > abs(sides.x);
        let edge_delta = select(sides.x, sides.y, is_positive_side);
        let across = select(vec2(1.0, 0.0), vec2(0.0, 1.0), is_horizontal) * select(-1.0, 1.0, is_positive_side);

        let on_edge = vec2<f32>(pixel) + 0.5 + across * 0.5;
        let backward = find_edge_end(on_edge, -across.yx, abs(edge_delta));
        let forward = find_edge_end(on_edge, across.yx, abs(edge_delta));
        var nearer = forward;
        if backward.offset < forward.offset {
            nearer = backward;
        }
        // Only the half of the step that ends in the other side's colour is blended.
        let blend = select(0.0, 0.5 - (nearer.offset - 0.5) / (backward.offset + forward.offset - 1.0), nearer.luma_change * edge_delta > 0.0);
        // Weighting by inverse brightness keeps a sliver of a lamp from turning the whole pixel white.
        let neighbor = load_clamped(pixel + vec2<i32>(across));
        let weights = vec2(1.0 - max(blend, 0.08), max(blend, 0.08)) / (1.0 + vec2(color.g, neighbor.g));
        color = (color * weights.x + neighbor * weights.y) / (weights.x + weights.y);
    }
    textureStore(antialiased, pixel, color);
}

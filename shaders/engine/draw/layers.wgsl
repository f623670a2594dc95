// The parts of a material that are layered over its texture: scrolling, the mask, erosion, the colour ramp, and the
// direction in which a distortion shifts the picture.
#define_import_path emberscope::engine::layers

#import emberscope::engine::flipbook::flipbook
#import emberscope::engine::maps::{edge_margin, erosion_image, mapped_normal, mask_image, sample_repeating}
#import emberscope::engine::numbers::normalize_or
#import emberscope::engine::renderer_params::renderer
#import emberscope::noise::{value_noise, vector_noise}

// Built-in noise has this many bumps across a particle, and that of a distortion rises by this many particles a second.
const NOISE_BUMPS = 4.0;
const HAZE_RISE = 0.6;

// Repeats and scrolls a uv. `motion` holds the repeats in xy and the scrolling speed in zw.
fn moved_uv(uv: vec2<f32>, motion: vec4<f32>, seconds: f32) -> vec2<f32> {
    return uv * motion.xy - motion.zw * seconds;
}

fn brightness(color: vec3<f32>) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// Returns smooth noise that fills the range from 0 to 1. Each `seed` has a pattern of its own.
fn layer_noise(uv: vec2<f32>, seed: f32) -> f32 {
    let point = vec3(uv * NOISE_BUMPS, seed * 64.0);
    return smoothstep(-0.9, 0.9, value_noise(point) * 0.8 + value_noise(point * 2.7 + 11.3) * 0.35);
}

fn mask_at(uv: vec2<f32>, seconds: f32, seed: f32) -> f32 {
    let moved = moved_uv(uv, renderer.mask_uv, seconds);
#ifdef MASK_MAP
    // Along an axis on which the mask spans the particle once and stands still, its two edges must not be mixed.
    let spans_once = (renderer.mask_uv.zw == vec2(0.0)) & (abs(renderer.mask_uv.xy) <= vec2(1.0)) & (abs(uv - 0.5) < vec2(0.51));
    let margin = edge_margin(mask_image, renderer.mask_uv.xy);
    let start = min(sign(renderer.mask_uv.xy), vec2(0.0));
    let inside = select(moved, start + clamp(moved - start, margin, 1.0 - margin), spans_once);
    return brightness(sample_repeating(mask_image, inside, renderer.mask_uv.xy).rgb);
#else
    return layer_noise(moved, seed + 0.5);
#endif
}

struct Eroded {
    // The share of the pixel that is left.
    coverage: f32,
    // How close the pixel is to the edge, from 0 to 1.
    edge: f32,
}

// Erodes a particle of which the share `remaining` is left. At 1 no pixel is touched, and at 0 all are gone.
fn erode(uv: vec2<f32>, seconds: f32, seed: f32, remaining: f32) -> Eroded {
    let moved = moved_uv(uv, renderer.erosion_uv, seconds);
#ifdef EROSION_MAP
    let noise = saturate(brightness(sample_repeating(erosion_image, moved, renderer.erosion_uv.xy).rgb));
#else
    let noise = layer_noise(moved, seed);
#endif
    let softness = max(renderer.erosion_softness, 1e-3);
    let inside = (noise - 1.0 + saturate(remaining) * (1.0 + 2.0 * softness)) / softness;
    return Eroded(saturate(inside), saturate(2.0 - inside));
}

// Returns the colour ramp's colour at a position from 0 to 1.
fn ramp_color(position: f32) -> vec3<f32> {
    let last = renderer.ramp_length - 1u;
    let scaled = saturate(position) * f32(last);
    return mix(renderer.ramp[u32(scaled)].rgb, renderer.ramp[min(u32(scaled) + 1u, last)].rgb, fract(scaled));
}

// Returns the direction on the screen in which a distortion looks, with a length of at most 1.
fn distortion_direction(uv: vec2<f32>, seconds: f32, seed: f32) -> vec2<f32> {
#ifdef NORMAL_MAP
    let tilt = mapped_normal(uv).xy;
    let along_u = vec2(flipbook.uv_dx.x, flipbook.uv_dy.x);
    let along_v = vec2(flipbook.uv_dx.y, flipbook.uv_dy.y);
    let direction = along_u / max(length(along_u), 1e-12) * tilt.x - along_v / max(length(along_v), 1e-12) * tilt.y;
#else
    let point = vec3((uv + vec2(0.0, HAZE_RISE * seconds)) * NOISE_BUMPS, seed * 64.0 + seconds * 1.5);
    let direction = vector_noise(point).xy * 1.25;
#endif
    return direction / max(length(direction), 1.0);
}

#ifdef RELIEF
// The normal map's direction at the current pixel of a strip or a mesh.
var<private> relief: vec3<f32>;

// Tilts a normal by `relief`. The directions of u and v on the surface follow from their derivatives on the screen.
fn with_relief(normal: vec3<f32>, position: vec3<f32>) -> vec3<f32> {
    let across = dpdx(position);
    let gradients = mat2x3(cross(dpdy(position), normal), cross(normal, across));
    let side = sign(dot(across, gradients[0]));
    let along_u = normalize_or(gradients * vec2(flipbook.uv_dx.x, flipbook.uv_dy.x), vec3(0.0));
    let along_v = normalize_or(gradients * vec2(flipbook.uv_dx.y, flipbook.uv_dy.y), vec3(0.0));
    return normalize_or((along_u * relief.x - along_v * relief.y) * side + normal * relief.z, normal);
}

fn read_relief(uv: vec2<f32>) {
    relief = mapped_normal(uv);
}
#endif

// Draws the props and the endless, gridded floor: into the G-buffer, or as depth alone.

#import emberscope::engine::gbuffer::{GBuffer, packed_surface}
#import emberscope::engine::light::Shading
#import emberscope::engine::view::{ray_through, view}

// A prop's outline on the floor: a box with rounded corners.
struct Footprint {
    center: vec2<f32>,
    half_size: vec2<f32>,
    rounding: f32,
    // How far its darkening spreads.
    spread: f32,
}

// Its Rust twin is `render::stage::geometry::Floor`.
struct Floor {
    lamp_glow: vec3<f32>,
    height: f32,
    // Two cells each: centre and half size, then rounding and spread.
    footprints: array<vec4<f32>, 16>,
}

@group(0) @binding(0) var<uniform> stage: Floor;

struct Prop {
    @builtin(position) clip: vec4<f32>,
    // From the floor.
    @location(0) point: vec3<f32>,
    @location(1) normal: vec3<f32>,
    // Roughness and metallic.
    @location(2) finish: vec2<f32>,
    // Alpha is 0 for a lamp, 1 for a plain prop and 2 for one that is ruled in metres.
    @location(3) color: vec4<f32>,
}

@vertex
fn place_prop(
    @location(0) point: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) finish: vec2<f32>,
    @location(3) color: vec4<f32>,
) -> Prop {
    return Prop(view.clip_from_world * vec4(point + vec3(0.0, stage.height, 0.0), 1.0), point, normal, finish, color);
}

// How much of a pixel the lines at whole coordinates cover; `width` is in the same units.
fn ruled(point: vec2<f32>, width: f32) -> f32 {
    let pixel = max(fwidth(point), vec2(1e-6));
    let away = abs(fract(point + 0.5) - 0.5);
    let drawn = max(vec2(width), pixel);
    // A line thinner than a pixel is drawn a pixel wide and fainter; in the far distance, as its average.
    let sharp = saturate((drawn * 0.5 - away) / pixel + 0.5) * width / drawn;
    let lines = mix(sharp, vec2(width), saturate(pixel * 3.0 - 0.5));
    return max(lines.x, lines.y);
}

@fragment
fn paint_prop(prop: Prop) -> GBuffer {
    let lines = ruled(prop.point.xy + vec2(0.0, 1e-3), 0.014) * f32(prop.color.a > 1.5 && abs(prop.normal.z) > 0.5);
    let grounded = 1.0 - 0.4 * exp(-prop.point.y * 5.0);
    let albedo = prop.color.rgb * grounded * (1.0 - 0.45 * lines);
    let shading = Shading(albedo, normalize(prop.normal), prop.finish.x, prop.finish.y, true);
    return packed_surface(shading, stage.lamp_glow * f32(prop.color.a < 0.5));
}

@vertex
fn cover_view(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

// How far ahead a pixel's ray meets the floor; not positive where it never does.
fn floor_distance(ray: vec3<f32>) -> f32 {
    return select((stage.height - view.eye.y) / ray.y, 0.0, abs(ray.y) < 1e-7);
}

@fragment
fn floor_depth(@builtin(position) pixel: vec4<f32>) -> @builtin(frag_depth) f32 {
    let ahead = floor_distance(ray_through(pixel.xy));
    if ahead < view.near {
        discard;
    }
    return view.near / ahead;
}

fn contact_shade(point: vec2<f32>) -> f32 {
    var open = 1.0;
    for (var at = 0u; at < 16u; at += 2u) {
        let outline = stage.footprints[at];
        let footprint = Footprint(outline.xy, outline.zw, stage.footprints[at + 1u].x, stage.footprints[at + 1u].y);
        let gap = length(max(abs(point - footprint.center) - footprint.half_size, vec2(0.0))) - footprint.rounding;
        open *= 1.0 - 0.55 * exp(-max(gap, 0.0) / max(footprint.spread, 1e-6)) * f32(footprint.spread > 0.0);
    }
    return open;
}

struct FloorPixel {
    @location(0) albedo: vec4<f32>,
    @location(1) normal: vec4<f32>,
    @location(2) emissive: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn paint_floor(@builtin(position) pixel: vec4<f32>) -> FloorPixel {
    let ray = ray_through(pixel.xy);
    let ahead = floor_distance(ray);
    let point = (view.eye + ray * ahead).xz;
    let lines = max(max(ruled(point * 4.0, 0.03) * 0.22, ruled(point, 0.016) * 0.6), ruled(point / 5.0, 0.005));
    if ahead < view.near {
        discard;
    }
    let albedo = mix(vec3(0.15, 0.157, 0.165), vec3(0.42, 0.43, 0.46), lines) * contact_shade(point);
    let stored = packed_surface(Shading(albedo, vec3(0.0, -sign(ray.y), 0.0), 0.62, 0.0, true), vec3(0.0));
    return FloorPixel(stored.albedo, stored.normal, stored.emissive, view.near / ahead);
}

// Draws the props and the infinite, gridded floor, either into the G-buffer or as depth only. The floor is a
// full-screen triangle whose pixels intersect their view rays with a plane.

#import emberscope::engine::gbuffer::{GBuffer, packed_surface}
#import emberscope::engine::light::SurfaceMaterial
#import emberscope::engine::view::{ray_through, view}

// A prop's outline on the floor: a box with rounded corners.
struct Footprint {
    center: vec2<f32>,
    half_size: vec2<f32>,
    corner_radius: f32,
    // The distance over which the contact shadow fades.
    falloff: f32,
}

// The layout matches `stage::geometry::Floor` in Rust.
struct Floor {
    lamp_emissive: vec3<f32>,
    height: f32,
    // Each footprint takes two elements: its centre and half size, and then its corner radius and falloff.
    footprints: array<vec4<f32>, 16>,
}

@group(0) @binding(0) var<uniform> stage: Floor;

struct PropVaryings {
    @builtin(position) clip: vec4<f32>,
    // The position relative to the floor.
    @location(0) point: vec3<f32>,
    @location(1) normal: vec3<f32>,
    // The material's roughness is in x, and its metallic value in y.
    @location(2) roughness_metallic: vec2<f32>,
    // Alpha is 0 for a lamp, 1 for a plain prop and 2 for a prop with a grid line at every metre.
    @location(3) color: vec4<f32>,
}

@vertex
fn prop_vertex(
    @location(0) point: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) roughness_metallic: vec2<f32>,
    @location(3) color: vec4<f32>,
) -> PropVaryings {
    return PropVaryings(view.clip_from_world * vec4(point + vec3(0.0, stage.height, 0.0), 1.0), point, normal, roughness_metallic, color);
}

// Returns the fraction of a pixel that grid lines at whole coordinates cover. `width` is in the units of `point`.
fn grid_coverage(point: vec2<f32>, width: f32) -> f32 {
    let pixel = max(fwidth(point), vec2(1e-6));
    let line_distance = abs(fract(point + 0.5) - 0.5);
    let drawn_width = max(vec2(width), pixel);
    // A line thinner than a pixel is drawn one pixel wide and fainter. Far away, the grid fades to its average
    // coverage.
    let sharp = saturate((drawn_width * 0.5 - line_distance) / pixel + 0.5) * width / drawn_width;
    let lines = mix(sharp, vec2(width), saturate(pixel * 3.0 - 0.5));
    return max(lines.x, lines.y);
}

@fragment
fn prop_gbuffer(prop: PropVaryings) -> GBuffer {
    let lines = grid_coverage(prop.point.xy + vec2(0.0, 1e-3), 0.014) * f32(prop.color.a > 1.5 && abs(prop.normal.z) > 0.5);
    let ground_occlusion = 1.0 - 0.4 * exp(-prop.point.y * 5.0);
    let albedo = prop.color.rgb * ground_occlusion * (1.0 - 0.45 * lines);
    let shading = SurfaceMaterial(albedo, normalize(prop.normal), prop.roughness_metallic.x, prop.roughness_metallic.y, true);
    return packed_surface(shading, stage.lamp_emissive * f32(prop.color.a < 0.5));
}

@vertex
fn fullscreen_vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

// Returns the view depth at which a pixel's ray meets the floor. The result is not positive if the ray misses.
fn floor_distance(ray: vec3<f32>) -> f32 {
    return select((stage.height - view.eye.y) / ray.y, 0.0, abs(ray.y) < 1e-7);
}

@fragment
fn floor_depth(@builtin(position) pixel: vec4<f32>) -> @builtin(frag_depth) f32 {
    let view_depth = floor_distance(ray_through(pixel.xy));
    if view_depth < view.near {
        discard;
    }
    return view.near / view_depth;
}

// Returns the factor by which the props' contact shadows darken a point of the floor.
fn contact_shadow(point: vec2<f32>) -> f32 {
    var visibility = 1.0;
    for (var index = 0u; index < 16u; index += 2u) {
        let outline = stage.footprints[index];
        let footprint = Footprint(outline.xy, outline.zw, stage.footprints[index + 1u].x, stage.footprints[index + 1u].y);
        let gap = length(max(abs(point - footprint.center) - footprint.half_size, vec2(0.0))) - footprint.corner_radius;
        visibility *= 1.0 - 0.55 * exp(-max(gap, 0.0) / max(footprint.falloff, 1e-6)) * f32(footprint.falloff > 0.0);
    }
    return visibility;
}

struct FloorPixel {
    @location(0) albedo: vec4<f32>,
    @location(1) normal: vec4<f32>,
    @location(2) emissive: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn floor_gbuffer(@builtin(position) pixel: vec4<f32>) -> FloorPixel {
    let ray = ray_through(pixel.xy);
    let view_depth = floor_distance(ray);
    let point = (view.eye + ray * view_depth).xz;
    let lines = max(max(grid_coverage(point * 4.0, 0.03) * 0.22, grid_coverage(point, 0.016) * 0.6), grid_coverage(point / 5.0, 0.005));
    if view_depth < view.near {
        discard;
    }
    let albedo = mix(vec3(0.15, 0.157, 0.165), vec3(0.42, 0.43, 0.46), lines) * contact_shadow(point);
    let surface = packed_surface(SurfaceMaterial(albedo, vec3(0.0, -sign(ray.y), 0.0), 0.62, 0.0, true), vec3(0.0));
    return FloorPixel(surface.albedo, surface.normal, surface.emissive, view.near / view_depth);
}

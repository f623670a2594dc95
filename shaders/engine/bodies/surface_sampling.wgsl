// Picks a point of a posed surface, for `sample_surface`. This is the engine's code and not the library's, so its loops
// do not count against the author's budget.
#define_import_path emberscope::engine::surface_sampling

#import emberscope::engine::cells::texel_of
#import emberscope::engine::job::{current_particle, job}
#import emberscope::engine::numbers::normalize_or
#import emberscope::engine::surface_mesh::{GROUP_SIZE, PosedVertex, Surface, load_surface, pose_vertex, surface_cell}

// `surface_areas.wgsl` writes this table.
@group(3) @binding(20) var area_table: texture_2d<u32>;

fn area_through(entry: u32) -> u32 {
    return textureLoad(area_table, texel_of(entry), 0).x;
}

// Returns the index of the triangle that lies at a share of the surface's area.
fn pick_triangle(surface: Surface, share_of_area: f32) -> u32 {
    var share = share_of_area;
    var picked = 0u;
    for (var level = surface.level_count; level > 0u; level--) {
        let first = (surface.first_groups[level - 1u] + picked) * GROUP_SIZE;
        var high = area_through(first + GROUP_SIZE - 1u);
        let wanted = saturate(share) * f32(high);
        let whole = min(u32(wanted), max(high, 1u) - 1u);
        var low = 0u;
        var entry = 0u;
        for (var stride = GROUP_SIZE / 2u; stride > 0u; stride /= 2u) {
            let middle = area_through(first + entry + stride - 1u);
            if middle <= whole && middle < high {
                entry += stride;
                low = middle;
            } else {
                high = middle;
            }
        }
        share = (f32(whole - low) + fract(wanted)) / f32(max(high - low, 1u));
        picked = picked * GROUP_SIZE + entry;
    }
    return picked;
}

// Reads the nearest texel of an image. Its first cell holds its size, and then for each axis whether it repeats (0), is
// mirrored (1) or is clamped (2). The cells after it hold two texels each, as half floats.
fn image_color(image: u32, uv: vec2<f32>) -> vec4<f32> {
    let size = surface_cell(image).xy;
    let wrap = surface_cell(image).zw;
    let mirrored = 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0);
    let wrapped = select(select(saturate(uv), mirrored, wrap == vec2(1u)), fract(uv), wrap == vec2(0u));
    let texel = min(vec2<u32>(wrapped * vec2<f32>(size)), size - 1u);
    let index = texel.y * size.x + texel.x;
    let pair = surface_cell(image + 1u + index / 2u);
    let halves = select(pair.xy, pair.zw, index % 2u == 1u);
    return vec4(unpack2x16float(halves.x), unpack2x16float(halves.y));
}

struct PickedPoint {
    position: vec3<f32>,
    normal: vec3<f32>,
    velocity: vec3<f32>,
    uv: vec2<f32>,
    color: vec4<f32>,
}

fn pick_point(u: vec3<f32>) -> PickedPoint {
    let surface = load_surface(job.surface);
    if surface.triangle_count == 0u {
        return PickedPoint(vec3(0.0), vec3(0.0, 1.0, 0.0), vec3(0.0), vec2(0.0), vec4(1.0));
    }
    let vertices = surface_cell(surface.first_triangle + pick_triangle(surface, u.x));
    let along = sqrt(saturate(u.y));
    let weights = vec3(1.0 - along, along * (1.0 - saturate(u.z)), along * saturate(u.z));
    var point: PickedPoint;
    var corners: mat3x3<f32>;
    var handedness = 1.0;
    // Each corner is posed at the start of the tick and then at its end. One call in a loop keeps the kernel small.
    for (var turn = 0u; turn < 6u; turn++) {
        let corner = turn / 2u;
        let is_end = turn % 2u == 1u;
        let vertex = pose_vertex(surface, select(surface.start_pose, surface.end_pose, is_end), vertices[corner]);
        let weight = weights[corner] * select(1.0 - current_particle.moment, current_particle.moment, is_end);
        point.normal += normalize_or(vertex.normal, vec3(0.0)) * weight;
        point.uv += vertex.uv * weight;
        point.color += vertex.color * weight;
        if is_end {
            point.velocity += (vertex.position - corners[corner]) * weights[corner];
        }
        corners[corner] = vertex.position;
        handedness = vertex.handedness;
    }
    point.position = corners * weights - point.velocity * (1.0 - current_particle.moment);
    point.velocity *= surface.ticks_per_second;
    let face_normal = cross(corners[1] - corners[0], corners[2] - corners[0]) * handedness;
    point.normal = normalize_or(point.normal, normalize_or(face_normal, vec3(0.0, 1.0, 0.0)));
    if vertices.w != 0u {
        point.color *= image_color(vertices.w, point.uv);
    }
    return point;
}

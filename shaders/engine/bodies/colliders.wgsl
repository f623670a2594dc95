// Answers two questions about the scene's triangles: which one a line meets first, and which one is nearest to a point.
// Each rigid part has a bounding volume hierarchy (BVH) in a texture. A second hierarchy, over the parts as they stand
// in this tick, is in the job data. `src/engine/sim/bodies/collider.rs` and `collision_scene.rs` write them.
#define_import_path emberscope::engine::colliders

#import emberscope::engine::batch::{data, load_floats}
#import emberscope::engine::cells::{load_rows, texel_of}

@group(3) @binding(15) var collider_cells: texture_2d<u32>;

// The distance to nothing.
const FAR: f32 = 1e30;
// No hierarchy is deeper than this.
const MAX_DEPTH: u32 = 32u;
// A link holds a leaf's number of triangles above this bit, or 0 for a pair of nodes, and their first cell below it.
const COUNT_SHIFT: u32 = 28u;
// The loop iterations that all searches of one thread may take together. This keeps the GPU from hanging, and stays
// well below the software driver's own limit.
const MAX_SEARCH_STEPS: u32 = 8192u;

var<private> search_steps: u32;

fn is_out_of_steps() -> bool {
    return search_steps >= MAX_SEARCH_STEPS;
}

// The height of the endless floor, under which all is solid. It is `-FAR` if there is none. `scene` is the first cell
// of the scene in the job data, here and below.
fn floor_height(scene: u32) -> f32 {
    return load_floats(scene).x;
}

// A rigid part of a body. The layout matches `GpuPart` in `collision_scene.rs`.
struct Part {
    part_from_world: mat3x4<f32>,
    world_from_part: mat3x4<f32>,
    // Takes a point of the part from where it was at the start of the tick to where it is at the end.
    motion: mat3x4<f32>,
    // The boxes of the hierarchy are stored as fractions of this box.
    origin: vec3<f32>,
    first_cell: u32,
    size: vec3<f32>,
    root: u32,
    // How far above a triangle particles are kept, so that rounding cannot put them on its other side.
    skin: f32,
    // The least length in the world of one of the part's units.
    least_scale: f32,
    is_moving: u32,
}

fn load_part(cell: u32) -> Part {
    let origin = data[cell + 9u];
    let size = data[cell + 10u];
    let last = data[cell + 11u];
    return Part(
        load_rows(cell), load_rows(cell + 3u), load_rows(cell + 6u),
        bitcast<vec3<f32>>(origin.xyz), origin.w, bitcast<vec3<f32>>(size.xyz), size.w,
        bitcast<f32>(last.x), bitcast<f32>(last.y), last.z,
    );
}

// What a search looks for: the first triangle on the line from `start` to `end`, or the nearest one to `start`.
struct Query {
    is_line: bool,
    start: vec3<f32>,
    end: vec3<f32>,
    // The share of the tick that is left at `start`. Moving parts sweep through that much of their motion.
    time_left: f32,
    skips_moving_parts: bool,
}

// What a search has found, in world space.
struct Found {
    is_found: bool,
    // For a line, the share of it that lies before `point`. Otherwise, the distance to `point`.
    distance: f32,
    // Where the line enters the triangle's skin, or the triangle's nearest point.
    point: vec3<f32>,
    // The triangle's normal. For a line, it is on the side from which the line comes.
    normal: vec3<f32>,
    // The rest is only for a line: the offset of the skin's plane along the normal, the skin's thickness, and how far
    // the part would carry the line's start in a whole tick.
    offset: f32,
    skin: f32,
    carried: vec3<f32>,
}

// A query's line in the space of the boxes that it is tested against.
struct Probe {
    is_line: bool,
    start: vec3<f32>,
    travel: vec3<f32>,
    inverse_travel: vec3<f32>,
    margin: f32,
    least_scale: f32,
}

fn new_probe(is_line: bool, start: vec3<f32>, end: vec3<f32>, margin: f32, least_scale: f32) -> Probe {
    let travel = end - start;
    return Probe(is_line, start, travel, 1.0 / select(travel, vec3(1e-20), abs(travel) < vec3(1e-20)), margin, least_scale);
}

// Returns a lower bound on `Found::distance` for anything in a box.
fn box_distance(probe: Probe, low: vec3<f32>, high: vec3<f32>) -> f32 {
    if !probe.is_line {
        return distance(probe.start, clamp(probe.start, low, high)) * probe.least_scale;
    }
    let at_low = (low - probe.margin - probe.start) * probe.inverse_travel;
    let at_high = (high + probe.margin - probe.start) * probe.inverse_travel;
    let enters = min(at_low, at_high);
    let leaves = max(at_low, at_high);
    let first = max(max(enters.x, enters.y), max(enters.z, 0.0));
    return select(FAR, first, first <= min(min(leaves.x, leaves.y), min(leaves.z, 1.0)));
}

// The same for a node, whose first three words hold its box as six 16-bit fractions.
fn node_distance(probe: Probe, part: Part, node: vec4<u32>) -> f32 {
    let middle = unpack2x16unorm(node.y);
    let low = vec3(unpack2x16unorm(node.x), middle.x);
    let high = vec3(middle.y, unpack2x16unorm(node.z));
    return box_distance(probe, part.origin + part.size * low, part.origin + part.size * high);
}

fn load_cell(cell: u32) -> vec4<u32> {
    return textureLoad(collider_cells, texel_of(cell), 0);
}

fn load_triangle(cell: u32) -> mat3x3<f32> {
    return mat3x3(bitcast<vec3<f32>>(load_cell(cell).xyz), bitcast<vec3<f32>>(load_cell(cell + 1u).xyz), bitcast<vec3<f32>>(load_cell(cell + 2u).xyz));
}

fn is_inside_edge(start: vec3<f32>, end: vec3<f32>, unit_normal: vec3<f32>, point: vec3<f32>, margin: f32) -> bool {
    return dot(cross(end - start, point - start), unit_normal) >= -margin * distance(start, end);
}

// Whether a point is straight above or below a triangle, or within `margin` of that.
fn is_over(corners: mat3x3<f32>, unit_normal: vec3<f32>, point: vec3<f32>, margin: f32) -> bool {
    return all(vec3(
        is_inside_edge(corners[0], corners[1], unit_normal, point, margin),
        is_inside_edge(corners[1], corners[2], unit_normal, point, margin),
        is_inside_edge(corners[2], corners[0], unit_normal, point, margin),
    ));
}

// Records a triangle if the line comes within half a skin of it, on either side, sooner than of what has been found.
fn test_line(probe: Probe, part: Part, corners: mat3x3<f32>, found: ptr<function, Found>) {
    let unit_normal = normalize(cross(corners[1] - corners[0], corners[2] - corners[0]));
    // The plane's equation in world space, scaled to give distances there.
    let unscaled = part.part_from_world * unit_normal;
    let to_world = inverseSqrt(dot(unscaled.xyz, unscaled.xyz));
    let front_height = dot(unit_normal, probe.start - corners[0]) * to_world;
    // A line that starts on the triangle itself is in front of it.
    let side = select(-1.0, 1.0, front_height > -0.125 * part.skin);
    let height = side * front_height;
    let descent = -side * dot(unit_normal, probe.travel) * to_world;
    if !(descent > 0.0 && height - descent < 0.5 * part.skin) {
        return;
    }
    let at_skin = saturate((height - part.skin) / descent);
    let at_plane = saturate(height / descent);
    // Of two triangles whose skins the line starts in, the one that it would pass through first counts.
    let order = at_skin + 0.001 * at_plane;
    if order >= (*found).distance {
        return;
    }
    // The test at the plane leaves no gap between triangles. That at the skin keeps a particle clear of both sides of a
    // corner, although its line passes through only one.
    let entry = probe.start + probe.travel * at_skin;
    let margin = 0.25 * probe.margin;
    if is_over(corners, unit_normal, entry, margin) || is_over(corners, unit_normal, probe.start + probe.travel * at_plane, margin) {
        (*found).is_found = true;
        (*found).distance = order;
        (*found).point = vec4(entry, 1.0) * part.world_from_part;
        (*found).normal = side * to_world * unscaled.xyz;
        (*found).offset = side * to_world * (dot(unit_normal, corners[0]) - unscaled.w) + part.skin;
        (*found).skin = part.skin;
    }
}

// Returns the way from `point` to the nearest point of an edge.
fn way_to_edge(start: vec3<f32>, end: vec3<f32>, point: vec3<f32>) -> vec3<f32> {
    let edge = end - start;
    return start - point + edge * saturate(dot(point - start, edge) / max(dot(edge, edge), 1e-30));
}

fn shorter(one: vec3<f32>, other: vec3<f32>) -> vec3<f32> {
    return select(other, one, dot(one, one) < dot(other, other));
}

// Records a triangle if it is nearer to a point of the world than what has been found.
fn test_point(point: vec3<f32>, part: Part, in_part: mat3x3<f32>, found: ptr<function, Found>) {
    let a = vec4(in_part[0], 1.0) * part.world_from_part;
    let b = vec4(in_part[1], 1.0) * part.world_from_part;
    let c = vec4(in_part[2], 1.0) * part.world_from_part;
    let normal = normalize(cross(b - a, c - a));
    var way = normal * dot(normal, a - point);
    if !is_over(mat3x3(a, b, c), normal, point, 0.0) {
        way = shorter(way_to_edge(a, b, point), shorter(way_to_edge(b, c, point), way_to_edge(c, a, point)));
    }
    let gap = length(way);
    if gap < (*found).distance {
        (*found).is_found = true;
        (*found).distance = gap;
        (*found).point = point + way;
        (*found).normal = select(normal, -way / gap, gap > 0.125 * part.skin);
    }
}

// Searches one part's hierarchy, always through the nearer child first.
fn search_part(query: Query, part: Part, found: ptr<function, Found>) {
    let carried = select(vec3(0.0), vec4(query.start, 1.0) * part.motion - query.start, part.is_moving != 0u);
    let start = vec4(query.start + carried * query.time_left, 1.0) * part.part_from_world;
    let end = vec4(query.end, 1.0) * part.part_from_world;
    let probe = new_probe(query.is_line, start, end, part.skin / part.least_scale, part.least_scale);
    let distance_before = (*found).distance;
    var postponed: array<u32, MAX_DEPTH>;
    var depth = 0u;
    var link = part.root;
    while !is_out_of_steps() {
        search_steps++;
        let cell = part.first_cell + (link & ((1u << COUNT_SHIFT) - 1u));
        if link >> COUNT_SHIFT == 0u {
            let left = load_cell(cell);
            let right = load_cell(cell + 1u);
            let distances = vec2(node_distance(probe, part, left), node_distance(probe, part, right));
            let is_left_nearer = distances.x <= distances.y;
            if max(distances.x, distances.y) < (*found).distance {
                postponed[depth] = select(left.w, right.w, is_left_nearer);
                depth++;
            }
            if min(distances.x, distances.y) < (*found).distance {
                link = select(right.w, left.w, is_left_nearer);
                continue;
            }
        } else {
            if query.is_line {
                test_line(probe, part, load_triangle(cell), found);
            } else {
                test_point(query.start, part, load_triangle(cell), found);
            }
            // The rest of the leaf is a leaf with one triangle fewer, three cells on.
            link = link - (1u << COUNT_SHIFT) + 3u;
            if link >> COUNT_SHIFT != 0u {
                continue;
            }
        }
        if depth == 0u {
            break;
        }
        depth--;
        link = postponed[depth];
    }
    (*found).carried = select((*found).carried, carried, (*found).distance < distance_before);
}

// Searches all parts for something that is nearer than `found`. Their hierarchy is stored depth first. A node is two
// cells: its box's low corner with the offset of the node after its children, and the high corner with that of its part.
fn search(scene: u32, query: Query, so_far: Found) -> Found {
    var found = so_far;
    let probe = new_probe(query.is_line, query.start, query.end, 0.0, 1.0);
    let end = data[scene].y;
    var node = 1u;
    while node < end && !is_out_of_steps() {
        search_steps++;
        let low = data[scene + node];
        let high = data[scene + node + 1u];
        let is_near = box_distance(probe, bitcast<vec3<f32>>(low.xyz), bitcast<vec3<f32>>(high.xyz)) < found.distance;
        node = select(low.w, node + 2u, is_near && high.w == 0u);
        if is_near && high.w != 0u {
            let part = load_part(scene + high.w);
            if !(query.skips_moving_parts && part.is_moving != 0u) {
                search_part(query, part, &found);
            }
        }
    }
    return found;
}

// Finds the first surface that a line meets. A line that starts under the floor meets the floor at once.
fn cast_line(scene: u32, start: vec3<f32>, end: vec3<f32>, time_left: f32, skips_moving_parts: bool) -> Found {
    var found: Found;
    found.distance = 2.0;
    let ground = floor_height(scene);
    if end.y < ground || (end.y == ground && start.y > ground) {
        let share = saturate((start.y - ground) / max(start.y - end.y, 1e-20));
        var point = start + (end - start) * share;
        point.y = ground;
        // The extra distance lets a model's own floor at this height come first.
        found = Found(true, share * 1.002 + 1e-9, point, vec3(0.0, 1.0, 0.0), ground, 2e-6 * abs(ground) + 2e-7, vec3(0.0));
    }
    return search(scene, Query(true, start, end, time_left, skips_moving_parts), found);
}

// Finds the nearest surface within `reach` of a point. The distance is negative only under the floor.
fn find_nearest(scene: u32, point: vec3<f32>, reach: f32) -> Found {
    let ground = floor_height(scene);
    var found: Found;
    found.is_found = point.y - ground < reach;
    found.distance = min(point.y - ground, reach);
    found.point = vec3(point.x, ground, point.z);
    found.normal = vec3(0.0, 1.0, 0.0);
    return search(scene, Query(false, point, point, 0.0, false), found);
}

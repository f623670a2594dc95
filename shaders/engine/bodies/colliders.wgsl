// Answers two questions about the scene's triangles: which one a line meets first, and which one is nearest to a point.
// Each part has a bounding volume hierarchy (BVH) in a texture, and a grid of places at which to enter it. A second
// hierarchy, over the parts as they stand in this tick, is in the job data. `triangle_tree.rs`, `entry_grid.rs` and
// `collision_scene.rs` in `src/engine/sim/bodies` write them.
#define_import_path emberscope::engine::colliders

#import emberscope::engine::batch::{data, load_floats}
#import emberscope::engine::cells::{load_rows, texel_of}
#import emberscope::engine::triangle_geometry::{Triangle, corner_weights, is_over, normal_of, transform_triangle, triangle_between, way_to_triangle}

@group(3) @binding(15) var collider_cells: texture_2d<u32>;

// The distance to nothing.
const FAR: f32 = 1e30;
// No search passes more groups of siblings on its way down to a triangle.
const MAX_DEPTH: u32 = 17u;
// The lowest bits of a link are a cell. Above them are four bits that say which of the four nodes from there it leads
// to, and then two with its number of triangles, if it leads to those instead.
const MASK_SHIFT: u32 = 26u;
const COUNT_SHIFT: u32 = 30u;
const CELL_BITS: u32 = (1u << MASK_SHIFT) - 1u;
// How far a voxel of a grid reaches into the next one, as a share of its width.
const VOXEL_OVERLAP: f32 = 0.5;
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

// Triangles that are placed together. The layout matches `GpuPart` in `collision_scene.rs`.
struct Part {
    part_from_world: mat3x4<f32>,
    world_from_part: mat3x4<f32>,
    // Takes a point of the part from where it was at the start of the tick to where it is at the end.
    motion: mat3x4<f32>,
    // The boxes of the hierarchy are stored as fractions of this box.
    origin: vec3<f32>,
    first_cell: u32,
    size: vec3<f32>,
    // The grid's first cell, and the shape of its finest level.
    grid_cell: u32,
    grid_size: vec3<u32>,
    voxels_per_unit: f32,
    // How far above a triangle particles are kept, so that rounding cannot put them on its other side.
    skin: f32,
    // How far outside its box a triangle may be touched, in the part's units.
    margin: f32,
    // The least length in the world of one of the part's units.
    least_scale: f32,
    is_moving: u32,
    // For a skinned part, the offset in the scene of its joints' matrices. Each joint has that of the start of the tick
    // and then that of the end. It is 0 for a rigid part.
    poses: u32,
}

fn load_part(cell: u32) -> Part {
    let origin = data[cell + 9u];
    let size = data[cell + 10u];
    let grid = data[cell + 11u];
    let lengths = data[cell + 12u];
    return Part(
        load_rows(cell), load_rows(cell + 3u), load_rows(cell + 6u),
        bitcast<vec3<f32>>(origin.xyz), origin.w, bitcast<vec3<f32>>(size.xyz), size.w, grid.xyz, bitcast<f32>(grid.w),
        bitcast<f32>(lengths.x), bitcast<f32>(lengths.y), bitcast<f32>(lengths.z), lengths.w, data[cell + 13u].x,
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

// A query as it is tested against boxes. `side * scale + bias` says for a line at what share of it a box's side lies,
// and for a point how far from it.
struct Probe {
    is_line: bool,
    scale: vec3<f32>,
    low_bias: vec3<f32>,
    high_bias: vec3<f32>,
}

// The boxes will be given as fractions of `size`, and are widened by `margin`. `unit` is the length in the world of one
// unit of the other arguments.
fn new_probe(is_line: bool, start: vec3<f32>, end: vec3<f32>, size: vec3<f32>, margin: f32, unit: f32) -> Probe {
    let travel = end - start;
    let scale = select(vec3(unit), 1.0 / select(travel, vec3(1e-20), abs(travel) < vec3(1e-20)), is_line);
    return Probe(is_line, size * scale, (-margin - start) * scale, (margin - start) * scale);
}

// Returns a lower bound on `Found::distance` for anything in a box.
fn box_distance(probe: Probe, low: vec3<f32>, high: vec3<f32>) -> f32 {
    let at_low = low * probe.scale + probe.low_bias;
    let at_high = high * probe.scale + probe.high_bias;
    if !probe.is_line {
        return length(max(max(at_low, -at_high), vec3(0.0)));
    }
    let enters = min(at_low, at_high);
    let leaves = max(at_low, at_high);
    let first = max(max(enters.x, enters.y), max(enters.z, 0.0));
    return select(FAR, first, first <= min(min(leaves.x, leaves.y), min(leaves.z, 1.0)));
}

// The same for a node, whose first three words hold its box as six 16-bit fractions.
fn node_distance(probe: Probe, node: vec4<u32>) -> f32 {
    let middle = unpack2x16unorm(node.y);
    return box_distance(probe, vec3(unpack2x16unorm(node.x), middle.x), vec3(middle.y, unpack2x16unorm(node.z)));
}

fn load_cell(cell: u32) -> vec4<u32> {
    return textureLoad(collider_cells, texel_of(cell), 0);
}

fn load_position(cell: u32) -> vec3<f32> {
    return bitcast<vec3<f32>>(load_cell(cell).xyz);
}

// Returns how far a part would carry a point in a whole tick.
fn carry(part: Part, point: vec3<f32>) -> vec3<f32> {
    return select(vec3(0.0), vec4(point, 1.0) * part.motion - point, part.is_moving != 0u);
}

// A triangle as it stands in the world at the end of the tick, and how it has moved towards a query's line.
struct Obstacle {
    triangle: Triangle,
    // How far the triangle would carry the line's start in a whole tick.
    carried: vec3<f32>,
    // How far beside the triangle a line may pass because it has changed shape on the way.
    slack: f32,
}

fn rigid_obstacle(query: Query, part: Part, cell: u32) -> Obstacle {
    let in_part = triangle_between(mat3x3(load_position(cell), load_position(cell + 1u), load_position(cell + 2u)));
    return Obstacle(transform_triangle(in_part, part.world_from_part), carry(part, query.start), 0.0);
}

fn skinned_obstacle(query: Query, poses: u32, skin: f32, first_cell: u32) -> Obstacle {
    var corners: mat3x3<f32>;
    var moves: mat3x3<f32>;
    for (var cell = first_cell; cell < first_cell + 9u; cell += 3u) {
        search_steps++;
        let position = vec4(load_position(cell), 1.0);
        var joints = poses + 6u * load_cell(cell + 1u);
        var at_start = vec3(0.0);
        var at_end = vec3(0.0);
        // Taking one joint at a time keeps the kernel small, and its registers few.
        for (var weights = bitcast<vec4<f32>>(load_cell(cell + 2u)); any(weights != vec4(0.0)); weights = vec4(weights.yzw, 0.0)) {
            at_start += position * load_rows(joints.x) * weights.x;
            at_end += position * load_rows(joints.x + 3u) * weights.x;
            joints = joints.yzwx;
        }
        corners = mat3x3(corners[1], corners[2], at_end);
        moves = mat3x3(moves[1], moves[2], at_end - at_start);
    }
    let triangle = triangle_between(corners);
    if !query.is_line || all(abs(moves[0]) + abs(moves[1]) + abs(moves[2]) == vec3(0.0)) {
        return Obstacle(triangle, vec3(0.0), 0.0);
    }
    // The line is carried as that point of the triangle is where it enters the skin, or comes nearest to that.
    let normal = normal_of(triangle);
    let earlier = triangle_between(corners - moves * query.time_left);
    let start_height = dot(normal_of(earlier), query.start - earlier.corner);
    let end_height = dot(normal, query.end - triangle.corner);
    let share = max(abs(start_height) - skin, 0.0) / max(abs(start_height) + abs(end_height), 1e-20);
    let when_met = triangle_between(corners - moves * (query.time_left * (1.0 - share)));
    let weights = max(corner_weights(when_met, mix(query.start, query.end, share)), vec3(0.0));
    let carried = moves * weights / (weights.x + weights.y + weights.z);
    // The triangle also tilts, which must not change the side of it that the line starts on.
    let lift = start_height - dot(normal, query.start + carried * query.time_left - triangle.corner);
    let lift_per_tick = select(0.0, lift / query.time_left, query.time_left > 0.0);
    return Obstacle(triangle, carried + normal * lift_per_tick, abs(lift));
}

// Records a triangle if the line comes within half a skin of it, on either side, sooner than of what has been found.
fn test_line(query: Query, obstacle: Obstacle, skin: f32, found: ptr<function, Found>) {
    let triangle = obstacle.triangle;
    let normal = normal_of(triangle);
    let start = query.start + obstacle.carried * query.time_left;
    let travel = query.end - start;
    let front_height = dot(normal, start - triangle.corner);
    // A line that starts on the triangle itself is in front of it.
    let side = select(-1.0, 1.0, front_height > -0.125 * skin);
    let height = side * front_height;
    let descent = -side * dot(normal, travel);
    if !(descent > 0.0 && height - descent < 0.5 * skin) {
        return;
    }
    let at_skin = saturate((height - skin) / descent);
    let at_plane = saturate(height / descent);
    // Of two triangles whose skins the line starts in, the one that it would pass through first counts.
    let order = at_skin + 0.001 * at_plane;
    if order >= (*found).distance {
        return;
    }
    // The test at the plane leaves no gap between triangles. That at the skin keeps a particle clear of both sides of a
    // corner, although its line passes through only one.
    let entry = start + travel * at_skin;
    let crossing = start + travel * at_plane;
    let enters_over = is_over(triangle, normal, entry, 0.25 * skin);
    // Beside a triangle that has tilted, its plane may have passed through its neighbours, so no particle is put there.
    let is_beside_tilted = !enters_over && obstacle.slack > 0.0;
    let share = select(order, 1.001 * at_plane, is_beside_tilted);
    if share < (*found).distance && (enters_over || is_over(triangle, normal, crossing, 0.25 * skin + obstacle.slack)) {
        let point = select(entry, crossing + side * normal * skin, is_beside_tilted);
        *found = Found(true, share, point, side * normal, side * dot(normal, triangle.corner) + skin, skin, obstacle.carried);
    }
}

// Records a triangle if it is nearer to a point than what has been found.
fn test_point(point: vec3<f32>, triangle: Triangle, skin: f32, found: ptr<function, Found>) {
    let normal = normal_of(triangle);
    let way = way_to_triangle(triangle, normal, point);
    let gap = length(way);
    if gap < (*found).distance {
        *found = Found(true, gap, point + way, select(normal, -way / gap, gap > 0.125 * skin), 0.0, 0.0, vec3(0.0));
    }
}

// Tests the triangle that begins at a cell, and returns how many cells it has.
fn test_triangle(scene: u32, query: Query, part: Part, cell: u32, found: ptr<function, Found>) -> u32 {
    var obstacle: Obstacle;
    if part.poses == 0u {
        obstacle = rigid_obstacle(query, part, cell);
    } else {
        obstacle = skinned_obstacle(query, scene + part.poses, part.skin, cell);
    }
    if query.is_line {
        test_line(query, obstacle, part.skin, found);
    } else {
        test_point(query.start, obstacle.triangle, part.skin, found);
    }
    return select(9u, 3u, part.poses == 0u);
}

// Returns the link under which are all of a part's triangles in a box, which is measured from the part's origin. It is
// 0 if there are none.
fn find_entry(part: Part, low: vec3<f32>, high: vec3<f32>) -> u32 {
    var size = part.grid_size;
    let first = clamp(low * part.voxels_per_unit, vec3(0.0), vec3<f32>(size));
    let span = min(high * part.voxels_per_unit, vec3<f32>(size)) - first;
    var voxel = min(vec3<u32>(first), size - 1u);
    var index = 0u;
    // The box is covered by one voxel of the first level whose voxels overlap by as much as it is wide.
    for (var width = max(span.x, max(span.y, span.z)); width > VOXEL_OVERLAP && any(size > vec3(1u)); width *= 0.5) {
        index += size.x * size.y * size.z;
        size = (size + 1u) / 2u;
        voxel /= 2u;
    }
    index += voxel.x + size.x * (voxel.y + size.y * voxel.z);
    let links = load_cell(part.grid_cell + index / 4u);
    let pair = select(links.xy, links.zw, (index & 2u) != 0u);
    return select(pair.x, pair.y, (index & 1u) != 0u);
}

// The links that a search must follow from some siblings. Either is 0 if there is none.
struct Branches {
    nearest: u32,
    others: u32,
}

// Tests the siblings that a link leads to, for anything that may be nearer than `limit`.
fn test_siblings(probe: Probe, first_cell: u32, link: u32, limit: f32) -> Branches {
    let cell = first_cell + (link & CELL_BITS);
    let a = load_cell(cell);
    let b = load_cell(cell + 1u);
    let c = load_cell(cell + 2u);
    let d = load_cell(cell + 3u);
    let bits = vec4(1u, 2u, 4u, 8u) << vec4(MASK_SHIFT);
    let all_distances = vec4(node_distance(probe, a), node_distance(probe, b), node_distance(probe, c), node_distance(probe, d));
    let distances = select(vec4(FAR), all_distances, (vec4(link) & bits) != vec4(0u));
    let least = min(min(distances.x, distances.y), min(distances.z, distances.w));
    let nearest_bit = select(select(bits.w, bits.z, distances.z == least), select(bits.y, bits.x, distances.x == least), min(distances.x, distances.y) == least);
    let other_bits = pick(bits, distances < vec4(limit)) & ~nearest_bit;
    let links = vec4(a.w, b.w, c.w, d.w);
    // The others are tested again later, when more may have been found. A line seldom gains by that if only one is left.
    let only_other = pick(links, bits == vec4(other_bits));
    let others = select((link & CELL_BITS) | other_bits, only_other, other_bits == 0u || (probe.is_line && only_other != 0u));
    return Branches(select(0u, pick(links, bits == vec4(nearest_bit)), least < limit), others);
}

// Returns the union of the bits of the chosen words.
fn pick(words: vec4<u32>, is_chosen: vec4<bool>) -> u32 {
    let chosen = select(vec4(0u), words, is_chosen);
    return chosen.x | chosen.y | chosen.z | chosen.w;
}

// Searches what a link leads to, always through the nearest sibling first. Nodes and triangles have a loop each, so
// that the threads which run together do the same kind of work.
fn search_tree(scene: u32, query: Query, part_cell: u32, probe: Probe, entry: u32, found: ptr<function, Found>) {
    let first_cell = load_part(part_cell).first_cell;
    var postponed: array<u32, MAX_DEPTH>;
    var depth = 0u;
    var link = entry;
    while link != 0u && !is_out_of_steps() {
        while link != 0u && link >> COUNT_SHIFT == 0u && !is_out_of_steps() {
            search_steps++;
            let branches = test_siblings(probe, first_cell, link, (*found).distance);
            link = branches.nearest;
            if branches.others != 0u {
                postponed[depth] = branches.others;
                depth++;
            } else if link == 0u && depth > 0u {
                depth--;
                link = postponed[depth];
            }
        }
        // The rest of a leaf is a leaf with one triangle fewer. The part is loaded for each triangle, which keeps its
        // matrices from occupying registers in between.
        while link >> COUNT_SHIFT != 0u {
            search_steps++;
            link += test_triangle(scene, query, load_part(part_cell), first_cell + (link & CELL_BITS), found) - (1u << COUNT_SHIFT);
        }
        link = 0u;
        if depth > 0u {
            depth--;
            link = postponed[depth];
        }
    }
}

fn search_part(scene: u32, query: Query, part_cell: u32, found: ptr<function, Found>) {
    let part = load_part(part_cell);
    if query.skips_moving_parts && part.is_moving != 0u {
        return;
    }
    let carried = carry(part, query.start);
    let start = vec4(query.start + carried * query.time_left, 1.0) * part.part_from_world - part.origin;
    let end = vec4(query.end, 1.0) * part.part_from_world - part.origin;
    // A skinned triangle carries the line as it does the point where they meet, and not as the part does the line's start.
    let turn = select(0.0, distance(carried, carry(part, query.end)), part.poses != 0u);
    let margin = part.margin + turn / part.least_scale;
    let reach = margin + select(max((*found).distance, 0.0) / part.least_scale, 0.0, query.is_line);
    let entry = find_entry(part, min(start, end) - reach, max(start, end) + reach);
    if entry != 0u {
        search_tree(scene, query, part_cell, new_probe(query.is_line, start, end, part.size, margin, part.least_scale), entry, found);
    }
}

// Searches all parts for something that is nearer than `found`. Their hierarchy is stored depth first. A node is two
// cells: its box's low corner with the offset of the node after its children, and the high corner with that of its part.
fn search(scene: u32, query: Query, so_far: Found) -> Found {
    var found = so_far;
    let probe = new_probe(query.is_line, query.start, query.end, vec3(1.0), 0.0, 1.0);
    var node = data[scene].y;
    let end = data[scene].z;
    while node < end && !is_out_of_steps() {
        search_steps++;
        let low = data[scene + node];
        let high = data[scene + node + 1u];
        let is_near = box_distance(probe, bitcast<vec3<f32>>(low.xyz), bitcast<vec3<f32>>(high.xyz)) < found.distance;
        node = select(low.w, node + 2u, is_near && high.w == 0u);
        if is_near && high.w != 0u {
            search_part(scene, query, scene + high.w, &found);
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

// Builds the table from which a triangle of a posed surface is picked by its area. Each dispatch makes one level. The
// first level has an entry for each triangle, and each later one has an entry for each group of the level before it.
// An entry holds the sum of the areas in its group up to and including its own, as an integer, so that it never falls.

#import emberscope::engine::batch::{batch, dispatch_index}
#import emberscope::engine::cells::texel_of
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::prefix::prefix_sum
#import emberscope::engine::surface_mesh::{GROUP_SIZE, load_surface, pose_vertex, surface_cell}

@group(2) @binding(0) var area_table: texture_storage_2d<r32uint, write>;
@group(2) @binding(1) var<storage, read_write> group_areas: array<f32>;

// The integer that stands for the largest area of a group. A whole group of these fits in 31 bits.
const LARGEST_SHARE: f32 = 8388608.0;

var<workgroup> largest_area_bits: atomic<u32>;

@compute @workgroup_size(256)
fn sum_areas(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = dispatch_index(workgroup);
    if group >= batch.end_group {
        return;
    }
    let surface = load_surface(batch.arguments.x);
    let level = batch.arguments.y;
    let entry = group * GROUP_SIZE + thread;
    var area = 0.0;
    if level > 0u {
        let below = surface.first_groups[level - 1u] + entry;
        if below < surface.first_groups[level] {
            area = group_areas[below];
        }
    } else if entry < surface.triangle_count {
        let vertices = surface_cell(surface.first_triangle + entry);
        let a = pose_vertex(surface, surface.end_pose, vertices.x).position;
        let b = pose_vertex(surface, surface.end_pose, vertices.y).position;
        let c = pose_vertex(surface, surface.end_pose, vertices.z).position;
        area = length(cross(b - a, c - a));
    }
    area = select(0.0, area, is_finite(vec4(area)));
    // The bits of floats that are not negative are ordered as the floats are.
    atomicMax(&largest_area_bits, bitcast<u32>(area));
    workgroupBarrier();
    let unit = max(bitcast<f32>(atomicLoad(&largest_area_bits)), 1e-30) / LARGEST_SHARE;
    let share = u32(area / unit + 0.5);
    let sums = prefix_sum(thread, share);
    let table_group = surface.first_groups[level] + group;
    textureStore(area_table, texel_of(table_group * GROUP_SIZE + thread), vec4(sums.x + share));
    if thread == 0u {
        group_areas[table_group] = f32(sums.y) * unit;
    }
}

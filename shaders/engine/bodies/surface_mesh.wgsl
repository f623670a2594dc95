// Reads and poses the mesh that a player emits from. `src/engine/sim/bodies/surface.rs` describes its cells.
#define_import_path emberscope::engine::surface_mesh

#import emberscope::engine::batch::{data, load_floats}
#import emberscope::engine::cells::{load_rows, texel_of}

@group(3) @binding(19) var surface_cells: texture_2d<u32>;

// The entries in one group of the area table.
const GROUP_SIZE: u32 = 256u;

// A surface in one tick, as it stands in the job data. The layout matches `SurfaceHeader` in `surface_motion.rs`.
struct Surface {
    first_triangle: u32,
    triangle_count: u32,
    // The poses at the start and at the end of the tick. Each has three cells for each joint's matrix, and after
    // `weights_offset` cells one for each morph weight.
    start_pose: u32,
    end_pose: u32,
    // The first group of each level of the area table.
    first_groups: vec3<u32>,
    level_count: u32,
    weights_offset: u32,
    ticks_per_second: f32,
}

fn load_surface(cell: u32) -> Surface {
    let first = data[cell];
    let second = data[cell + 1u];
    let third = data[cell + 2u];
    return Surface(first.x, first.y, cell + first.z, cell + first.w, second.xyz, second.w, third.x, bitcast<f32>(third.y));
}

fn surface_cell(cell: u32) -> vec4<u32> {
    return textureLoad(surface_cells, texel_of(cell), 0);
}

struct PosedVertex {
    position: vec3<f32>,
    // It has any length, and is zero if the mesh has no normals.
    normal: vec3<f32>,
    // Is -1 if the pose mirrors the mesh, and otherwise 1.
    handedness: f32,
    uv: vec2<f32>,
    color: vec4<f32>,
}

// Morphs and skins the vertex that begins at a cell.
fn pose_vertex(surface: Surface, pose: u32, vertex: u32) -> PosedVertex {
    let position_and_u = bitcast<vec4<f32>>(surface_cell(vertex));
    let normal_and_v = bitcast<vec4<f32>>(surface_cell(vertex + 1u));
    let color_and_morphs = surface_cell(vertex + 2u);
    var position = position_and_u.xyz;
    var normal = normal_and_v.xyz;
    for (var cell = color_and_morphs.z; cell < color_and_morphs.w; cell += 2u) {
        let offset = surface_cell(cell);
        let weight = load_floats(pose + surface.weights_offset + offset.w).x;
        position += weight * bitcast<vec3<f32>>(offset.xyz);
        normal += weight * bitcast<vec3<f32>>(surface_cell(cell + 1u).xyz);
    }
    let joints = pose + 3u * surface_cell(vertex + 3u);
    let weights = bitcast<vec4<f32>>(surface_cell(vertex + 4u));
    let rows = load_rows(joints.x) * weights.x + load_rows(joints.y) * weights.y + load_rows(joints.z) * weights.z + load_rows(joints.w) * weights.w;
    // The cofactors are the inverse transpose times the determinant.
    let cofactors = mat3x3(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    let handedness = select(1.0, -1.0, dot(cofactors[0], rows[0].xyz) < 0.0);
    let color = vec4(unpack2x16float(color_and_morphs.x), unpack2x16float(color_and_morphs.y));
    return PosedVertex(vec4(position, 1.0) * rows, normal * cofactors * handedness, handedness, vec2(position_and_u.w, normal_and_v.w), color);
}

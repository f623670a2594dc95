// The emitter's `forceFields`.
#define_import_path forgeax_vfx::data::force_fields

#import emberscope::engine::job::{job, player_pose}
#import emberscope::engine::numbers::normalize_or
#import emberscope::engine::poses::{point_to_world, vector_from_world}
#import forgeax_vfx::prelude::{VfxParticle, VfxUpdateContext}

// Its Rust twin is `sim::fields::GpuField`.
struct Field {
    world_from_field: mat4x4<f32>,
    field_from_world: mat4x4<f32>,
    nodes: vec3<u32>,
    first_node: u32,
    // 0: none. 1: sphere. 2: box. 3: vector.
    kind: u32,
    is_nearest: u32,
    strength: f32,
    attenuation: f32,
}

struct Fields {
    list: array<Field, 8>,
    vectors: array<vec4<f32>>,
}

@group(3) @binding(17) var<storage, read> fields: Fields;

fn node_vector(at: u32, node: vec3<u32>) -> vec3<f32> {
    let size = fields.list[at].nodes;
    return fields.vectors[fields.list[at].first_node + node.x + size.x * (node.y + size.y * node.z)].xyz;
}

fn row_vector(at: u32, node: vec3<u32>, share: f32) -> vec3<f32> {
    return mix(node_vector(at, node), node_vector(at, node + vec3(1u, 0u, 0u)), share);
}

// `point` lies in the field's own cube, from -1 to 1.
fn grid_vector(at: u32, point: vec3<f32>) -> vec3<f32> {
    let size = fields.list[at].nodes;
    let place = (point + 1.0) * 0.5 * vec3<f32>(size - 1u);
    if fields.list[at].is_nearest != 0u {
        return node_vector(at, vec3<u32>(place + 0.5));
    }
    let low = min(vec3<u32>(place), size - 2u);
    let share = place - vec3<f32>(low);
    let back = mix(row_vector(at, low, share.x), row_vector(at, low + vec3(0u, 1u, 0u), share.x), share.y);
    let front = mix(row_vector(at, low + vec3(0u, 0u, 1u), share.x), row_vector(at, low + vec3(0u, 1u, 1u), share.x), share.y);
    return mix(back, front, share.z);
}

fn field_acceleration(at: u32, world: vec3<f32>) -> vec3<f32> {
    let kind = fields.list[at].kind;
    let point = (fields.list[at].field_from_world * vec4(world, 1.0)).xyz;
    let reach = select(max(abs(point.x), max(abs(point.y), abs(point.z))), length(point), kind == 1u);
    if !(reach <= 1.0) {
        return vec3(0.0);
    }
    let attenuation = fields.list[at].attenuation;
    let fade = select(select(0.0, pow(1.0 - reach, attenuation), reach < 1.0), 1.0, attenuation == 0.0);
    let world_from_field = fields.list[at].world_from_field;
    var push = normalize_or(world_from_field[3].xyz - world, vec3(0.0));
    if kind == 3u {
        push = (world_from_field * vec4(grid_vector(at, point), 0.0)).xyz;
    }
    return push * fields.list[at].strength * fade;
}

// Fields stand in the world. `position` and the result are in the emitter's space.
fn vfx_force_field_acceleration(position: vec3<f32>) -> vec3<f32> {
    let is_local = job.is_local != 0u;
    let pose = player_pose(1.0);
    let world = select(position, point_to_world(pose, position), is_local);
    var sum = vec3(0.0);
    for (var at = 0u; at < 8u && fields.list[at].kind != 0u; at++) {
        sum += field_acceleration(at, world);
    }
    return select(sum, select(vector_from_world(pose, sum), vec3(0.0), pose.scale == vec3(0.0)), is_local);
}

fn vfx_apply_force_fields(ctx: VfxUpdateContext, particle: ptr<function, VfxParticle>) {
    (*particle).velocity += vfx_force_field_acceleration((*particle).position) * ctx.delta;
}

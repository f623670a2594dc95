// One thread decides whether one slot's particle is drawn, and gives it a sort key.
// The batch's first argument is where the index of the selected starts. `cost.wgsl` reads the others.

#import emberscope::engine::batch::{BLOCK, batch, find_work, group_of}
#import emberscope::engine::cost::{add_cost, store_cost}
#import emberscope::engine::look::{
    COLOR, ENDPOINT, LIFETIME, ORIENTATION, POSITION, SCALE, SORT, WIDTH, field, is_offered, job, look, particle_at, take_job,
    world_position,
}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::ranked::{ranked, slot_of, standing_of}
#import emberscope::engine::ranking::publish
#import emberscope::engine::record::{UNSTORED, field_cell}
#import emberscope::engine::view::view
#ifdef BILLBOARD
#import emberscope::engine::billboard::project
#import emberscope::engine::cost::sprite_pixels
#else ifdef MESH
#import emberscope::engine::cost::mesh_pixels
#else ifdef TRAIL
#import emberscope::engine::cost::trail_pixels
#else
#import emberscope::engine::cost::{beam_pixels, segment_pixels}
#endif

// One for each thread of a job that sorts.
@group(2) @binding(1) var<storage, read_write> keys: array<u32>;

fn is_drawable(slot: u32) -> bool {
    let particle = particle_at(slot);
#ifdef BILLBOARD
    return project(particle).is_visible;
#else
    var is_sound = is_finite(vec4(world_position(particle), field(particle, WIDTH).x)) && is_finite(field(particle, COLOR));
#ifdef MESH
    let scale = abs(field(particle, SCALE).xyz);
    let rotation = field(particle, ORIENTATION);
    is_sound &= is_finite(vec4(scale, 0.0)) && is_finite(rotation) && length(rotation) > 1e-6 && all(abs(rotation) <= vec4(1e6));
    is_sound &= all(scale > vec3(1e-6)) && all(scale <= vec3(1e6));
#else ifdef BEAM
    is_sound &= is_finite(field(particle, ENDPOINT) * field(particle, LIFETIME).x);
#else ifdef RIBBON
    // A particle on top of the one before it has no direction, and would pinch the ribbon.
    let rank = standing_of(job.start, slot).rank;
    let before = slot_of(job.start, max(rank, 1u) - 1u);
    is_sound &= rank == 0u || !is_offered(before) || any(field(particle_at(before), POSITION) != field(particle, POSITION));
#endif
    return is_sound;
#endif
}

// About how many pixels a drawable particle covers.
fn covered_pixels(slot: u32) -> f32 {
    let particle = particle_at(slot);
#ifdef BILLBOARD
    return sprite_pixels(project(particle));
#else ifdef MESH
    return mesh_pixels(particle);
#else ifdef TRAIL
    return trail_pixels(particle, slot);
#else ifdef RIBBON
    let before = slot_of(job.start, max(standing_of(job.start, slot).rank, 1u) - 1u);
    return segment_pixels(particle, world_position(particle_at(before)), world_position(particle));
#else
    return beam_pixels(particle);
#endif
}

// Unsigned bits that rise in drawing order. `look.sorting` numbers the variants of `source::Sorting`.
fn sort_key(particle: u32) -> u32 {
    let source = look.sources[SORT];
    if look.sorting >= 3u && source.scalar != 0u {
        // A float would make large integers tie.
        let whole = ranked[field_cell(particle, source)][source.component] ^ select(0u, 0x80000000u, source.scalar == 1u);
        return select(select(whole, ~whole, look.sorting == 4u), 0u, source.lane == UNSTORED);
    }
    let offset = world_position(particle) - view.eye;
    let custom = field(particle, SORT).x;
    let choices = vec4(-dot(offset, view.ahead), -length(offset), custom, -custom);
    let key = choices[look.sorting - 1u];
    // Zero and minus zero tie. The order of negative floats is the reverse of their bits'.
    let bits = select(bitcast<u32>(key), 0u, (bitcast<u32>(key) << 1u) == 0u);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

@compute @workgroup_size(256)
fn select_particles(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = group_of(workgroup);
    if group >= batch.end_group {
        return;
    }
    let work = find_work(group);
    take_job(work.number);
    let slot = work.block * BLOCK + thread;
    let is_drawn = is_offered(slot) && is_drawable(slot);
    if is_drawn && look.sorting != 0u {
        keys[group * BLOCK + thread] = sort_key(particle_at(slot));
    }
    if is_drawn {
        add_cost(thread, covered_pixels(slot));
    }
    // This holds the barrier after which the block's cost is whole.
    publish(batch.arguments.x, group, thread, BLOCK, !is_drawn);
    store_cost(batch.arguments.x, group, thread);
}

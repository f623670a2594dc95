// Culls particles before they are drawn. Each thread decides whether the particle in one slot is drawn, computes its
// sort key, and adds its cost to its block's total.

#import emberscope::engine::arguments::select_arguments
#import emberscope::engine::batch::{BLOCK_SIZE, batch, find_job_block, batch_group_index}
#import emberscope::engine::cost::{add_cost, store_cost}
#import emberscope::engine::renderer_params::{
    ENDPOINT, LIFETIME, POSITION, SORT, read_field, is_slot_eligible, job, renderer,
    particle_cell, half_span, has_finite_fields, is_same_ribbon, load_job, world_position,
}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::src_pool::{src_pool, slot_with_rank, rank_of_slot}
#import emberscope::engine::dst_pool::write_block_bits
#import emberscope::engine::record::{UNSTORED, field_cell}
#import emberscope::engine::view::view
#ifdef BILLBOARD
#import emberscope::engine::billboard::{fits_within, project_sprite}
#import emberscope::engine::cost::sprite_pixels
#else ifdef MESH
#import emberscope::engine::cost::mesh_pixels
#import emberscope::engine::mesh::is_mesh_drawable
#else ifdef TRAIL
#import emberscope::engine::cost::trail_pixels
#import emberscope::engine::strip::is_trail_small
#else
#import emberscope::engine::cost::{beam_pixels, segment_pixels}
#endif

// One sort key for each thread of the jobs that are sorted.
@group(2) @binding(1) var<storage, read_write> keys: array<u32>;

// Returns whether a particle's values are usable and, for a billboard, whether it is in view. A billboard or a trail that
// is small enough to be splatted is left out.
fn is_drawable(slot: u32) -> bool {
    let particle = particle_cell(slot);
#ifdef BILLBOARD
    let sprite = project_sprite(particle);
    return sprite.is_visible && !fits_within(sprite, select_arguments().max_splat_size);
#else
    var is_valid = has_finite_fields(particle);
#ifdef MESH
    is_valid = is_mesh_drawable(particle);
#else ifdef BEAM
    is_valid &= is_finite(read_field(particle, ENDPOINT) * read_field(particle, LIFETIME).x);
#else ifdef TRAIL
    let max_size = f32(select_arguments().max_splat_size);
    is_valid = is_valid && (max_size == 0.0 || !is_trail_small(particle, max_size));
#else ifdef RIBBON
    // A particle at the same position as its predecessor has no direction, and would pinch the ribbon.
    let rank = rank_of_slot(job.index_offset, slot).rank;
    let previous_slot = slot_with_rank(job.index_offset, max(rank, 1u) - 1u);
    let previous = particle_cell(previous_slot);
    is_valid &= rank == 0u || !is_slot_eligible(previous_slot) || !is_same_ribbon(previous, particle)
        || any(read_field(previous, POSITION) != read_field(particle, POSITION))
        || any(half_span(previous) != half_span(particle));
#endif
    return is_valid;
#endif
}

// Estimates the number of pixels that a drawable particle covers.
fn covered_pixels(slot: u32) -> f32 {
    let particle = particle_cell(slot);
#ifdef BILLBOARD
    return sprite_pixels(project_sprite(particle));
#else ifdef MESH
    return mesh_pixels(particle);
#else ifdef TRAIL
    return trail_pixels(particle, slot);
#else ifdef RIBBON
    let previous_slot = slot_with_rank(job.index_offset, max(rank_of_slot(job.index_offset, slot).rank, 1u) - 1u);
    return segment_pixels(particle, world_position(particle_cell(previous_slot)), world_position(particle));
#else
    return beam_pixels(particle);
#endif
}

// Returns an unsigned key that increases in drawing order. `renderer.sorting` is the index of a variant of
// `source::Sorting`.
fn sort_key(particle: u32) -> u32 {
    let source = renderer.sources[SORT];
    if renderer.sorting >= 3u && source.scalar != 0u {
        // An integer field is used as it is, because converting it to a float would make large values tie.
        let integer_key = src_pool[field_cell(particle, source)][source.component]
            ^ select(0u, 0x80000000u, source.scalar == 1u);
        return select(select(integer_key, ~integer_key, renderer.sorting == 4u), 0u, source.lane == UNSTORED);
    }
    let offset = world_position(particle) - view.eye;
    let custom = read_field(particle, SORT).x;
    let view_depth = dot(offset, view.forward);
    let choices = vec4(-view_depth, -select(length(offset), view_depth, view.is_orthographic != 0u), custom, -custom);
    let key = choices[renderer.sorting - 1u];
    // Zero and minus zero must tie. Negative floats sort in the reverse order of their bit patterns, so those are
    // inverted.
    let bits = select(bitcast<u32>(key), 0u, (bitcast<u32>(key) << 1u) == 0u);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

@compute @workgroup_size(256)
fn select_particles(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = batch_group_index(workgroup);
    if group >= batch.end_group {
        return;
    }
    let work = find_job_block(group);
    load_job(work.job_index);
    let slot = work.block * BLOCK_SIZE + thread;
    let is_drawn = is_slot_eligible(slot) && is_drawable(slot);
    if is_drawn && renderer.sorting != 0u {
        keys[group * BLOCK_SIZE + thread] = sort_key(particle_cell(slot));
    }
    if is_drawn {
        add_cost(thread, covered_pixels(slot));
    }
    // The next call contains the workgroup barrier after which the block's cost is complete.
    write_block_bits(0u, group, thread, BLOCK_SIZE, !is_drawn);
    store_cost(group, thread);
}

// Raises events from a particle, and tells a child about the event that caused it.
#define_import_path emberscope::events

#import emberscope::engine::job::{current_particle, job, start_at_moment, states}
#import emberscope::engine::dst_pool::dst_pool
#import emberscope::engine::record::lane_cell
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext}

// `channel` indexes the emitter's `channels`. A particle raises one event a channel and tick;
// more count as dropped.
fn emit_event(channel: u32, position: vec3<f32>, strength: f32) {
    if channel >= job.channels || ((current_particle.raised >> channel) & 1u) != 0u {
        atomicAdd(&states[job.segment].new_refused_events, 1u);
        return;
    }
    current_particle.raised |= 1u << channel;
    dst_pool[lane_cell(current_particle.cell, job.event_lane + 1u + channel)] = bitcast<vec4<u32>>(vec4(position, strength));
}

// The rest are for `vfx_spawn`. A particle that a schedule spawns gets zeros, and white.

// Where the event was. The engine adds this to the child's position after `vfx_spawn`.
fn event_position() -> vec3<f32> {
    return current_particle.cause.xyz;
}

fn event_strength() -> f32 {
    return current_particle.cause.w;
}

// The parent's velocity at the end of the tick in which it raised the event.
fn parent_velocity() -> vec3<f32> {
    return current_particle.parent_velocity;
}

// The parent's colour at the end of that tick.
fn parent_color() -> vec4<f32> {
    return current_particle.parent_color;
}

// 0 for a scheduled particle, 1 for its child, and so on.
fn event_generation() -> u32 {
    return current_particle.generation;
}

// Spreads the children of one event over the way that their parent came in that tick, so that a parent that raises an
// event on every tick leaves an even line. It belongs below `place_in_world`.
// @block "Spread along parent" in Events
fn spread_along_parent(ctx: VfxSpawnContext, particle: ptr<function, VfxParticle>) {
    if current_particle.generation != 0u {
        (*particle).position -= current_particle.parent_velocity * job.delta * (1.0 - current_particle.sibling_share);
        start_at_moment(current_particle.sibling_share);
    }
}

// Sends records from a particle to the game. They spawn nothing.
#define_import_path forgeax_vfx::data::gpu_events

#import emberscope::engine::outbox::{CHANNEL_COUNT, OBSERVATION_SLOTS, post}

// Appends a record for the game to read. Channels count from 1 to 16. Returns false for another channel, and after
// the particle's fourth record in a tick.
fn vfx_emit_event(channel: u32, position: vec3<f32>, strength: f32, particleId: u32) -> bool {
    if channel - 1u >= CHANNEL_COUNT {
        return false;
    }
    return post(channel, 0u, vec4(position, strength), particleId);
}

// Like `vfx_emit_event`, but writes the slot `ordinal` of the channel, from 0 to 1023. Of the particles that write one
// slot in a tick, the youngest wins.
fn vfx_write_observation(channel: u32, ordinal: u32, position: vec3<f32>, strength: f32, particleId: u32) -> bool {
    if channel - 1u >= CHANNEL_COUNT || ordinal >= OBSERVATION_SLOTS {
        return false;
    }
    return post(channel, ordinal + 1u, vec4(position, strength), particleId);
}

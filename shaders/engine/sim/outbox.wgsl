// The records that one particle sends to the game in one tick. They are kept in the last lanes of the particle's own
// record until `gpu_events.wgsl` collects them, so that no result depends on the order in which threads run.
//
// The outbox's first lane holds the number of records. Each record has two lanes: its position and strength, and then
// its channel, its observation slot plus one or else 0, and its particle id.
#define_import_path emberscope::engine::outbox

#import emberscope::engine::dst_pool::dst_pool
#import emberscope::engine::job::{current_particle, job}
#import emberscope::engine::record::lane_cell

const CHANNEL_COUNT: u32 = 16u;
const OBSERVATION_SLOTS: u32 = 1024u;
// These two match the constants in `src/engine/sim/gpu_events.rs`.
const OUTBOX_RECORDS: u32 = 4u;
const OUTBOX_LANES: u32 = 9u;

// Returns the cell of one lane of the outbox of the particle whose record starts at `cell`.
fn outbox_cell(cell: u32, lane_count: u32, lane: u32) -> u32 {
    return lane_cell(cell, lane_count - OUTBOX_LANES + lane);
}

// Empties the outbox of this thread's particle.
fn clear() {
    dst_pool[outbox_cell(current_particle.cell, job.lane_count, 0u)] = vec4(0u);
}

// Adds a record to the outbox of this thread's particle, and returns false if that is full.
fn post(channel: u32, slot: u32, payload: vec4<f32>, id: u32) -> bool {
    let header = outbox_cell(current_particle.cell, job.lane_count, 0u);
    let count = dst_pool[header].x;
    if count >= OUTBOX_RECORDS {
        return false;
    }
    dst_pool[header] = vec4(count + 1u, 0u, 0u, 0u);
    dst_pool[lane_cell(header, 1u + 2u * count)] = bitcast<vec4<u32>>(payload);
    dst_pool[lane_cell(header, 2u + 2u * count)] = vec4(channel, slot, id, 0u);
    return true;
}

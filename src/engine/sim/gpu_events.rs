//! The logs of the records that hooks send to the game through `forgeax_vfx::data::gpu_events`.
//!
//! Each emitter of each player has a ring of its newest records. The rings are part of the simulation's state, so a
//! seek shows the same records as playing does. `shaders/engine/sim/gpu_events.wgsl` fills them.

use std::collections::HashSet;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde_json::{Value, json};

use super::{
    counters::join_words,
    kernels::Kernels,
    simulation::Simulation,
    steps::{JobKind, Step, TickBatch},
};
use crate::{
    effect::{
        cook::{CookedEmitter, DataInterface},
        diagnostic::Result,
        source::writer::number,
    },
    engine::gpu::{Dispatch, Readback, Recorder},
};

/// The number of records that a log holds, which is also the most that one tick can add to it.
const LOG_RECORDS: usize = 1024;
/// The number of records that one particle can send in a tick, and the lanes in which it keeps them and their count.
const OUTBOX_RECORDS: u32 = 4;
pub(super) const OUTBOX_LANES: u32 = 1 + 2 * OUTBOX_RECORDS;
const LOG_BYTES: u64 = (size_of::<Header>() + LOG_RECORDS * size_of::<StoredRecord>()) as u64;

/// A record that a hook has sent to the game with `vfx_emit_event` or `vfx_write_observation`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GpuEvent {
    /// The index of the emitter in its effect.
    pub emitter: usize,
    /// The channel, from 1 to 16.
    pub channel: u32,
    /// The slot that an observation has overwritten. It is `None` for an event.
    pub ordinal: Option<u32>,
    /// The position as the hook gave it.
    pub position: Vec3,
    /// The strength as the hook gave it.
    pub strength: f32,
    /// The particle id as the hook gave it.
    pub particle_id: u32,
    /// The hook's `ctx.tick`.
    pub tick: u32,
    /// The tick number on the clock that all players share.
    pub global_tick: u32,
}

impl GpuEvent {
    fn to_json(self) -> Value {
        let mut record = json!({
            "tick": self.tick,
            "channel": self.channel,
            "particleId": self.particle_id,
            "position": self.position.to_array().map(number),
            "strength": number(self.strength),
        });
        if let Some(ordinal) = self.ordinal {
            record["ordinal"] = ordinal.into();
        }
        record
    }
}

/// The contents of the log of one emitter of one player.
#[derive(Clone, Debug)]
pub struct GpuEventLog {
    pub player: usize,
    pub emitter: usize,
    /// The records in order of tick and then of their particles' births.
    pub events: Vec<GpuEvent>,
    /// The number of records of this play cycle that were lost, because their tick had sent too many.
    pub dropped: u64,
}

impl GpuEventLog {
    /// Returns the log as a snapshot shows it.
    pub fn to_json(&self) -> Value {
        json!({ "dropped": self.dropped, "records": self.events.iter().map(|event| event.to_json()).collect::<Value>() })
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    /// The position in the ring of the next record, which is that of the oldest one.
    next: u32,
    /// How many of the newest records are from this play cycle.
    in_cycle: u32,
    dropped: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct StoredRecord {
    position: [f32; 3],
    strength: f32,
    channel: u16,
    /// This is 0 for an event.
    ordinal_plus_one: u16,
    particle_id: u32,
    tick: u32,
    /// This is 0 where the ring has never been written.
    global_tick_plus_one: u32,
}

/// The logs of one emitter for all its players.
pub(super) struct LogBuffer {
    pub buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl LogBuffer {
    /// Creates the logs, if the emitter's program can send records.
    pub fn for_emitter(kernels: &Kernels, emitter: &CookedEmitter, players: usize) -> Result<Option<Self>> {
        if !emitter.program.uses(DataInterface::GpuEvents) {
            return Ok(None);
        }
        let (gpu, bytes) = (&kernels.gpu, players as u64 * LOG_BYTES);
        let fits = gpu.check_fits(bytes, || format!("the GPU events of `{}`", emitter.source.id), "use fewer players");
        fits.map_err(|error| error.at(&emitter.source.module.span))?;
        let buffer = gpu.catch_errors(|| gpu.storage_buffer("GPU event logs", bytes))?;
        Ok(Some(Self { group: gpu.bind_buffers(&kernels.gpu_events().layout, &[&buffer]), buffer }))
    }

    /// Builds the step that collects a tick's records. `dispatch` has one workgroup for each of the tick's jobs.
    pub fn collect_step(&self, batch: TickBatch<'_>, dispatch: Dispatch) -> Step {
        batch.writing_step(&batch.kernels.gpu_events().collect, JobKind::Tick, dispatch, &self.group)
    }
}

/// Selects the records of a log that a reader wants.
#[derive(Clone, Copy)]
pub enum LogRange {
    /// The records of each emitter's present play cycle.
    PlayCycle,
    /// The records from this tick of the shared clock on, even if a restart has come between.
    FromTick(u32),
}

/// A readback of logs that may still be in flight.
pub struct GpuEventReadback {
    readback: Readback,
    /// The logs in the order in which they are read, still without their contents.
    logs: Vec<GpuEventLog>,
    range: LogRange,
}

impl GpuEventReadback {
    pub fn is_ready(&mut self) -> bool {
        self.readback.is_ready()
    }

    /// Blocks until the readback has finished, and decodes it; see [`Readback::take`].
    pub fn take(mut self) -> Result<Vec<GpuEventLog>> {
        let words = self.readback.take()?;
        for (log, words) in self.logs.iter_mut().zip(words.chunks(LOG_BYTES as usize / 4)) {
            let (header, ring) = words.split_at(size_of::<Header>() / 4);
            let header: Header = bytemuck::cast_slice(header)[0];
            let (newer, older) = bytemuck::cast_slice::<_, StoredRecord>(ring).split_at(header.next as usize);
            let newest_first = older.iter().chain(newer).rev().zip(0..);
            let wanted = newest_first.take_while(|(record, age)| match self.range {
                LogRange::PlayCycle => *age < header.in_cycle,
                LogRange::FromTick(first) => record.global_tick_plus_one > first,
            });
            let events = wanted.map(|(record, _)| GpuEvent {
                emitter: log.emitter,
                channel: record.channel.into(),
                ordinal: record.ordinal_plus_one.checked_sub(1).map(u32::from),
                position: record.position.into(),
                strength: record.strength,
                particle_id: record.particle_id,
                tick: record.tick,
                global_tick: record.global_tick_plus_one - 1,
            });
            // Within a step, an observation overwrites the earlier ones of its slot.
            let mut written = HashSet::new();
            let is_kept = |event: &GpuEvent| {
                event.ordinal.is_none() || written.insert((event.global_tick, event.tick, event.channel, event.ordinal))
            };
            log.events = events.filter(is_kept).collect();
            log.events.reverse();
            log.dropped = join_words(header.dropped);
        }
        Ok(self.logs)
    }
}

impl Simulation {
    /// Records copies of the logs of `players`. Returns `None` if none of their emitters has one.
    pub fn start_reading_gpu_events(
        &self,
        recorder: &mut Recorder<'_>,
        players: impl Iterator<Item = usize>,
        range: LogRange,
    ) -> Option<GpuEventReadback> {
        self.pools.iter().find(|pool| pool.gpu_events.is_some())?;
        let mut ranges = Vec::new();
        let mut logs = Vec::new();
        for player in players {
            for emitter in 0..self.counters[player].len() {
                let (pool, segment) = self.locate(player, emitter);
                let Some(LogBuffer { buffer, .. }) = &self.pools[pool].gpu_events else { continue };
                let start = segment as u64 * LOG_BYTES;
                ranges.push((buffer, start..start + LOG_BYTES));
                logs.push(GpuEventLog { player, emitter, events: Vec::new(), dropped: 0 });
            }
        }
        (!logs.is_empty()).then(|| GpuEventReadback { readback: Readback::of_buffers(recorder, &ranges), logs, range })
    }
}

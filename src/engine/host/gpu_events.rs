//! Brings the records that hooks send through `forgeax_vfx::data::gpu_events` to the host, without waiting for the GPU.

use std::collections::{HashMap, VecDeque};

use super::PlayerId;
use crate::{
    effect::diagnostic::Result,
    engine::{
        gpu::Recorder,
        sim::{GpuEvent, GpuEventReadback, LogRange, Simulation},
    },
};

/// Beyond this many events that the host has not taken, the oldest are dropped.
const MAX_UNTAKEN_EVENTS: usize = 65_536;

/// The readback of one update's records.
struct UpdateReadback {
    readback: GpuEventReadback,
    /// The player that had each index of the simulation during that update.
    players: HashMap<usize, PlayerId>,
}

/// The records that are on their way from the GPU, and those that have arrived.
#[derive(Default)]
pub(super) struct GpuEventInbox {
    in_flight: VecDeque<UpdateReadback>,
    arrived: VecDeque<(PlayerId, GpuEvent)>,
}

impl GpuEventInbox {
    /// Starts to read the records of the ticks from `first_tick` on. `players` yields each playing player's index in
    /// the simulation and its id, oldest first.
    pub fn request(
        &mut self,
        simulation: &Simulation,
        recorder: &mut Recorder<'_>,
        players: impl Iterator<Item = (usize, PlayerId)> + Clone,
        first_tick: u32,
    ) {
        let indices = players.clone().map(|(index, _)| index);
        let readback = simulation.start_reading_gpu_events(recorder, indices, LogRange::FromTick(first_tick));
        self.in_flight.extend(readback.map(|readback| UpdateReadback { readback, players: players.collect() }));
    }

    /// Decodes the readbacks that have finished.
    pub fn collect(&mut self) -> Result<()> {
        while let Some(update) = self.in_flight.pop_front_if(|update| update.readback.is_ready()) {
            let logs = update.readback.take()?;
            let events =
                logs.iter().flat_map(|log| log.events.iter().map(|event| (update.players[&log.player], *event)));
            let mut events: Vec<_> = events.collect();
            events.sort_by_key(|(_, event)| event.global_tick);
            self.arrived.extend(events);
            self.arrived.drain(..self.arrived.len().saturating_sub(MAX_UNTAKEN_EVENTS));
        }
        Ok(())
    }

    pub fn take(&mut self) -> Vec<(PlayerId, GpuEvent)> {
        std::mem::take(&mut self.arrived).into()
    }
}

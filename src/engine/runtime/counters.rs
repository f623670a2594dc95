//! The particle and event counters that the runtime reports for each emitter and player.

use crate::effect::{cook::CookedEffect, source::HostEvent};

/// What the GPU has counted for one emitter of one player, since its last reset.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counters {
    /// The number of particles that are alive.
    pub alive: u32,
    /// The highest number of particles that have been alive at once.
    pub peak_alive: u32,
    /// The number of particles that have been spawned, not counting dropped spawns.
    pub spawned: u64,
    /// The number of spawns that were dropped because the emitter was at its capacity.
    pub dropped: u64,
    /// An upper bound on how many of the dropped particles would have been alive at once.
    pub most_missing: u64,
    /// The greatest age that any particle has reached, in seconds.
    pub longest_life: f32,
    /// Identifies the shader loop that has exceeded its iteration budget, in this play cycle or an earlier one.
    pub loop_mark: Option<u32>,
    /// The first tick that left a NaN or an infinity in a living particle, in this cycle or an earlier one.
    pub first_fault: Option<u32>,
    /// The number of events that were refused, because one particle raised them twice in a tick or because their
    /// channel does not exist.
    pub refused_events: u32,
    /// The counters of each entry in the emitter's `events`.
    pub links: Vec<LinkCounters>,
}

/// The counters of one entry in an emitter's `events`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LinkCounters {
    /// The number of events that particles and the host have raised.
    pub raised: u64,
    /// The number of events that were dropped, because they exceeded the channel's capacity or because the sub-emitter
    /// did not tick.
    pub dropped: u64,
    /// The number of events that were last written to the queue.
    pub length: u32,
}

impl Counters {
    /// Returns the number of events that spawned no children, for any reason.
    pub fn dropped_events(&self) -> u64 {
        u64::from(self.refused_events) + self.links.iter().map(|link| link.dropped).sum::<u64>()
    }
}

/// The CPU's counts of the events that the host has sent to one player.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChannelCounters {
    pub(super) produced: u64,
    pub(super) dropped: u64,
    /// The fan-out and the recursion depth of the link that the latest host event triggered.
    pub(super) fan_out: u32,
    pub(super) recursion_depth: u32,
}

impl ChannelCounters {
    /// Counts the events of one tick.
    pub(super) fn count(&mut self, events: &[HostEvent], effect: &CookedEffect) {
        self.produced += events.len() as u64;
        for emitter in effect.emitters.iter().filter(|_| !events.is_empty()).map(|emitter| &emitter.source) {
            for (channel_index, channel) in emitter.channels.iter().enumerate() {
                let sent = events.iter().filter(|event| event.channel == channel.id).count() as u64;
                self.dropped += sent.saturating_sub(channel.capacity.into());
                for link in emitter.events.iter().filter(|link| link.channel == channel_index && sent > 0) {
                    self.fan_out = link.fan_out;
                    self.recursion_depth = link.recursion_depth;
                }
            }
        }
    }
}

//! The `inspectPlayers` tree, and the counters that it shows.

use serde_json::{Value, json};

use super::{player::PlayerState, queue::Runtime};
use crate::{
    cook::CookedEffect,
    diagnostic::Diagnostic,
    source::{Camera, CullPolicy, HostEvent},
};

/// What the GPU has counted for one emitter of one player, since its last reset.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counters {
    /// The particles that are alive.
    pub alive: u32,
    /// The most that have been alive at once.
    pub peak_alive: u32,
    /// Leaves out the dropped.
    pub spawned: u64,
    /// Spawns that found the pool full.
    pub dropped: u64,
    /// At most how many of the dropped would have been alive at once.
    pub most_missing: u64,
    /// The greatest age that any particle has reached, in seconds.
    pub longest_life: f32,
    /// Names the loop that has spent its budget, in this cycle or an earlier one.
    pub loop_mark: Option<u32>,
    /// The first tick that left a NaN or an infinity in a living particle, in this cycle or an earlier one.
    pub first_fault: Option<u32>,
    /// Events raised twice in one tick by one particle, or on a channel that is not there.
    pub refused_events: u32,
    /// One for each of the emitter's `events`.
    pub links: Vec<LinkCounters>,
}

/// What has happened on one of an emitter's `events`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LinkCounters {
    /// The events that particles and the host have raised.
    pub raised: u64,
    /// Those that were past the channel's capacity, or whose sub-emitter did not tick.
    pub dropped: u64,
    /// How many its queue was last given.
    pub length: u32,
}

impl Counters {
    /// The events that bore no children, for any reason.
    pub fn dropped_events(&self) -> u64 {
        u64::from(self.refused_events) + self.links.iter().map(|link| link.dropped).sum::<u64>()
    }
}

/// The host's events, as the CPU counts them.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChannelCounters {
    produced: u64,
    dropped: u64,
    /// Of the events that the latest of them set off.
    fan_out: u32,
    recursion_depth: u32,
}

impl ChannelCounters {
    /// Counts the events of one tick.
    pub(super) fn count(&mut self, events: &[HostEvent], effect: &CookedEffect) {
        self.produced += events.len() as u64;
        for emitter in effect.emitters.iter().filter(|_| !events.is_empty()).map(|emitter| &emitter.source) {
            for (at, channel) in emitter.channels.iter().enumerate() {
                let sent = events.iter().filter(|event| event.channel == channel.id).count() as u64;
                self.dropped += sent.saturating_sub(channel.capacity.into());
                for link in emitter.events.iter().filter(|link| link.channel == at && sent > 0) {
                    (self.fan_out, self.recursion_depth) = (link.fan_out, link.recursion_depth);
                }
            }
        }
    }
}

impl Runtime {
    /// Whether an emitter is in the picture, as far as its mask and its bounds decide.
    pub fn is_drawn(&self, player: usize, emitter: usize) -> bool {
        self.players()[player].emitters[emitter].enabled && self.is_seen(player, emitter)
    }

    /// Whether `camera` sees an emitter that keeps running while it is culled.
    pub fn runs_in_view_of(&self, camera: &Camera, player: usize, emitter: usize) -> bool {
        let own = &self.players()[player];
        let (state, cooked) = (&own.emitters[emitter], &own.effect.emitters[emitter]);
        let is_running = state.enabled && state.policy(cooked) == CullPolicy::Continue;
        is_running && cooked.is_seen(&own.transform, camera)
    }

    /// Whether an emitter's bounds are in view now, even if no tick has run since the camera moved.
    pub fn is_seen(&self, player: usize, emitter: usize) -> bool {
        let player = &self.players()[player];
        player.effect.emitters[emitter].is_seen(&player.transform, self.camera())
    }

    /// One player's snapshot. `counters` has one entry for each of its emitters.
    pub fn snapshot(&self, index: usize, counters: &[Counters], diagnostics: &[Diagnostic]) -> Value {
        let player = &self.players()[index];
        let queued = self.queue.iter().map(|plan| plan.intents.iter().filter(|intent| intent.player == index).count());
        let parameters = player.effect.parameters.iter().enumerate();
        let ChannelCounters { produced, dropped, fan_out, recursion_depth } = player.channels;
        json!({
            "player": index,
            "assetGuid": player.effect.guid.to_string(),
            "programFingerprint": player.effect.fingerprint,
            "seed": player.seed,
            "fixedDelta": player.delta,
            "playing": player.playing,
            "values": {
                "layoutFingerprint": player.effect.layout_fingerprint(),
                "generation": player.generation,
                "pendingPatchCount": player.pending_patches,
                "parameters": parameters.map(|(at, field)| (field.name.clone(), field.ty.json(player.parameter(at)))).collect::<Value>(),
            },
            "queuedIntents": queued.clone().sum::<usize>(),
            "queuedTicks": queued.filter(|intents| *intents > 0).count(),
            "lastCommitted": player.last,
            "channels": {
                "queued": player.pending_events.len(),
                "produced": produced,
                "consumed": produced.saturating_sub(dropped),
                "dropped": dropped,
                "overflow": u8::from(dropped > 0),
                "fanOut": fan_out,
                "recursionDepth": recursion_depth,
                "lastSequence": produced.cast_signed() - 1,
            },
            "emitters": counters.iter().enumerate().map(|(at, counters)| self.emitter_snapshot(index, player, at, counters)).collect::<Value>(),
            "diagnostics": diagnostics,
        })
    }

    fn emitter_snapshot(&self, index: usize, player: &PlayerState, at: usize, counters: &Counters) -> Value {
        let (state, emitter) = (&player.emitters[at], &player.effect.emitters[at]);
        let (source, last) = (&emitter.source, state.last);
        let renderers = source.renderers.iter().enumerate().map(|(number, renderer)| {
            let offered = if renderer.enabled && self.is_drawn(index, at) { counters.alive } else { 0 };
            let drawn = renderer.drawn(offered);
            json!({ "index": number, "kind": renderer.kind().to_string(), "enabled": renderer.enabled, "drawn": drawn, "overflow": offered - drawn })
        });
        let events = source.events.iter().zip(&counters.links);
        json!({
            "id": source.id,
            "module": source.module.name,
            "capacity": source.capacity,
            "cameraVisible": self.is_seen(index, at),
            "sessionEnabled": state.enabled,
            "phaseTick": last.map(|last| last.phase_tick),
            "tick": last.map(|last| last.tick),
            "playCycle": last.map(|last| last.play_cycle),
            "spawnCount": last.map_or(0, |last| last.spawn_count),
            "firstParticleId": last.map_or(0, |last| last.first_particle_id),
            "reset": last.is_some_and(|last| last.reset),
            "lastCommitted": last,
            "counters": { "alive": counters.alive, "peakAlive": counters.peak_alive, "spawned": counters.spawned, "dropped": counters.dropped },
            "schedule": source.authored["schedule"],
            "bounds": source.authored["bounds"],
            "simulationWhenCulled": state.policy(emitter).to_string(),
            "renderers": renderers.collect::<Value>(),
            "events": events.map(|(event, link)| json!({ "id": event.id, "raised": link.raised, "dropped": link.dropped })).collect::<Value>(),
            "refusedEvents": counters.refused_events,
            "stages": emitter.program.stages.iter().map(|stage| &*stage.id).collect::<Value>(),
            "dataInterfaces": emitter.program.interfaces.iter().map(|interface| interface.token()).collect::<Value>(),
        })
    }
}

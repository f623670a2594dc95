//! Read-only queries of the runtime: which emitters are visible, and the `inspectPlayers` JSON tree.

use serde_json::{Value, json};

use super::{
    counters::{ChannelCounters, Counters},
    player::PlayerState,
    tick_loop::Runtime,
};
use crate::effect::{
    diagnostic::Diagnostic,
    source::{Camera, CullPolicy},
};

impl Runtime {
    /// Returns whether an emitter is drawn, as far as its mask and its bounds decide.
    pub fn is_drawn(&self, player: usize, emitter: usize) -> bool {
        let state = &self.players()[player];
        !state.is_only_prepared() && state.emitters[emitter].enabled && self.is_in_view(player, emitter)
    }

    /// Returns whether an emitter keeps running while it is culled and is inside the frustum of `camera`.
    pub fn runs_in_view_of(&self, camera: &Camera, player: usize, emitter: usize) -> bool {
        let player = &self.players()[player];
        let state = &player.emitters[emitter];
        let cooked = &player.effect.emitters[emitter];
        let is_running = state.enabled && state.policy(cooked) == CullPolicy::Continue;
        is_running && !player.is_only_prepared() && cooked.is_in_view(&player.transform, player.world_bounds, camera)
    }

    /// Returns whether an emitter's bounds are in view now, even if no tick has run since the camera moved.
    pub fn is_in_view(&self, player: usize, emitter: usize) -> bool {
        let player = &self.players()[player];
        player.effect.emitters[emitter].is_in_view(&player.transform, player.world_bounds, self.camera())
    }

    /// Builds the JSON snapshot of the player with this index. `counters` has an entry for each of its emitters.
    pub fn snapshot(&self, player_index: usize, counters: &[Counters], diagnostics: &[Diagnostic]) -> Value {
        let player = &self.players()[player_index];
        let queued =
            self.queue.iter().map(|plan| plan.intents.iter().filter(|intent| intent.player == player_index).count());
        let parameters = player.effect.parameters.iter().enumerate();
        let ChannelCounters { produced, dropped, fan_out, recursion_depth } = player.channels;
        json!({
            "player": player_index,
            "assetGuid": player.effect.guid.to_string(),
            "programFingerprint": player.effect.fingerprint,
            "seed": player.seed,
            "fixedDelta": player.delta,
            "playing": player.playing,
            "values": {
                "layoutFingerprint": player.effect.layout_fingerprint(),
                "generation": player.parameters.generation,
                "pendingPatchCount": player.parameters.pending_patches,
                "parameters": parameters.map(|(parameter, field)| (field.name.clone(), field.ty.json(player.parameter(parameter)))).collect::<Value>(),
            },
            "queuedIntents": queued.clone().sum::<usize>(),
            "queuedTicks": queued.filter(|intents| *intents > 0).count(),
            "lastCommitted": player.last_commit,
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
            "emitters": counters.iter().enumerate().map(|(emitter_index, counters)| self.emitter_snapshot(player_index, player, emitter_index, counters)).collect::<Value>(),
            "diagnostics": diagnostics,
        })
    }

    fn emitter_snapshot(
        &self,
        player_index: usize,
        player: &PlayerState,
        emitter_index: usize,
        counters: &Counters,
    ) -> Value {
        let state = &player.emitters[emitter_index];
        let emitter = &player.effect.emitters[emitter_index];
        let source = &emitter.source;
        let last = state.last_commit;
        let renderers = source.renderers.iter().enumerate().map(|(renderer_index, renderer)| {
            let candidates = if renderer.enabled && self.is_drawn(player_index, emitter_index) { counters.alive } else { 0 };
            let drawn = renderer.drawn_count(candidates);
            json!({ "index": renderer_index, "kind": renderer.kind().to_string(), "enabled": renderer.enabled, "drawn": drawn, "overflow": candidates - drawn })
        });
        let events = source.events.iter().zip(&counters.links);
        json!({
            "id": source.id,
            "module": source.module.name,
            "capacity": source.capacity,
            "cameraVisible": self.is_in_view(player_index, emitter_index),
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

//! Turns the runtime's counters into diagnostics: dropped spawns, dropped events, runaway loops and a stalled clock.

use serde_json::Value;

use super::{
    capacity::required_capacity,
    counters::Counters,
    player::PlayerState,
    tick_loop::{MAX_QUEUED_TICKS, Runtime},
};
use crate::effect::{
    diagnostic::{Code, Diagnostic},
    source::limits,
};

/// Suggests a capacity that would have held every particle that an emitter has been asked to spawn so far.
pub fn suggested_capacity(player: &PlayerState, emitter: usize, counters: &Counters) -> u64 {
    let source = &player.effect.emitters[emitter].source;
    // A slot that is freed can be reused only from the next tick on, so each particle occupies it for one more tick.
    let seconds = (f64::from(counters.longest_life) + player.delta) * 1.001;
    let scheduled = required_capacity(&source.schedule, player.rate_scale(), seconds);
    // Births from events or from distance travelled follow no schedule, so only the counters tell of them.
    let is_unscheduled =
        player.effect.is_sub_emitter(emitter) || player.effect.emitters[emitter].births_per_unit() > 0.0;
    let needed = match is_unscheduled {
        true => scheduled.max(u64::from(source.capacity) + counters.most_missing),
        false => scheduled.min(counters.spawned + counters.dropped),
    };
    // Round up to two significant digits.
    let unit = 10_u64.pow(needed.max(10).ilog10() - 1);
    needed.max(u64::from(source.capacity) + 1).div_ceil(unit).saturating_mul(unit)
}

/// Lists the faults and overflows of the player with this index. `counters` has an entry for each of its emitters.
pub fn player_diagnostics(index: usize, player: &PlayerState, counters: &[Counters]) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for (emitter_index, (emitter, counters)) in player.effect.emitters.iter().zip(counters).enumerate() {
        let source = &emitter.source;
        let first_problem = problems.len();
        problems.extend(counters.loop_mark.map(|mark| emitter.program.loop_fault(mark)));
        if counters.dropped > 0 {
            let suggested = suggested_capacity(player, emitter_index, counters);
            let message = format!(
                "`{}` has dropped {} spawns, because its capacity of {} was full",
                source.id, counters.dropped, source.capacity
            );
            let hint = match suggested > limits::CAPACITY.max as u64 {
                true => format!(
                    "they would need {suggested} slots, which no emitter can have; spawn fewer, or shorten their lives"
                ),
                false => format!("a capacity of {suggested} would hold them; or spawn fewer, or shorten their lives"),
            };
            let overflow = Diagnostic::new(Code::CapacityOverflow, message, "room for every spawn", hint);
            problems.push(overflow.warning().at(&source.capacity_span).with("capacityThatHolds", suggested));
        }
        if counters.dropped_events() > 0 {
            let overflowed = source.events.iter().zip(&counters.links).find(|(_, link)| link.dropped > 0);
            let (on_channel, span, hint) = match overflowed.map(|(event, _)| &source.channels[event.channel]) {
                Some(channel) => (
                    format!(" on the channel `{}`", channel.id),
                    &channel.capacity_span,
                    "raise this `capacity`, and check that the sub-emitter is not muted or culled",
                ),
                None if source.channels.is_empty() => {
                    (String::new(), &source.module.span, "`emit_event` needs a channel; add `channels` to this emitter")
                }
                None => (
                    String::new(),
                    &source.module.span,
                    "call `emit_event` at most once a channel and tick, with an index into `channels`",
                ),
            };
            let message = format!("`{}` has dropped {} events{on_channel}", source.id, counters.dropped_events());
            problems
                .push(Diagnostic::new(Code::ChannelOverflow, message, "room for every event", hint).warning().at(span));
        }
        for problem in &mut problems[first_problem..] {
            problem.detail.extend([("player", index.into()), ("emitterId", source.id.as_str().into())]);
        }
    }
    problems
}

/// Builds the warning that more ticks fell due in one frame than may be queued.
pub fn queue_overflow() -> Diagnostic {
    let message =
        format!("more than {MAX_QUEUED_TICKS} ticks fell due in one frame, so the clock waited and time ran slow");
    let hint = "no tick was lost; for real time, make the viewport smaller or the effect lighter";
    Diagnostic::new(Code::IntentQueueOverflow, message, format!("at most {MAX_QUEUED_TICKS} ticks a frame"), hint)
        .warning()
        .with("maxQueuedTicks", MAX_QUEUED_TICKS)
}

/// Builds one player's part of the `inspectPlayers` tree, including its diagnostics.
pub fn player_snapshot(runtime: &Runtime, player: usize, counters: &[Counters], has_stalled: bool) -> Value {
    let mut problems = player_diagnostics(player, &runtime.players()[player], counters);
    problems.extend(runtime.players()[player].parameters.problem.clone().map(|problem| problem.with("player", player)));
    problems.extend(has_stalled.then(|| queue_overflow().with("player", player)));
    runtime.snapshot(player, counters, &problems)
}

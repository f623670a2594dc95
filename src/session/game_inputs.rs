//! Chooses the inputs that lead to a game's moment, by trying them on the CPU.

use std::sync::Arc;

use crate::{
    effect::source::{Action, Input, TimedInput},
    engine::runtime::{Runtime, TickRate},
    project::{CompiledScene, GameMoment},
};

/// Runs the schedules of a scene that was opened at `moment` up to that moment, with these inputs.
pub fn runtime_at_moment(compiled: &CompiledScene, moment: &GameMoment, inputs: Vec<TimedInput>) -> Runtime {
    let mut scripted = compiled.clone();
    scripted.scene.inputs = inputs;
    let mut runtime = Runtime::new(&Arc::new(scripted), compiled.scene.hz.and_then(TickRate::new).unwrap_or_default());
    for _ in 0..moment.approach(compiled.effect_of(0)).tick {
        runtime.tick().expect("the queue is emptied after every tick");
        runtime.take_queued();
    }
    // The masks of the moment itself fall due only with the next tick.
    runtime.future_inputs().to_vec().iter().for_each(|timed| runtime.apply(&timed.input));
    runtime
}

/// Returns the inputs that lead to `moment`.
///
/// ForgeaX gives a new player a first step of no length if a frame draws it before an update has seen it. A snapshot
/// does not say whether that happened, so the step is taken if only that explains the game's spawn counts.
pub fn inputs_to_moment(compiled: &CompiledScene, moment: &GameMoment) -> Vec<TimedInput> {
    let (game, effect) = (moment.player(), compiled.effect_of(0));
    let has_the_games_counts = |inputs: &[TimedInput]| {
        let runtime = runtime_at_moment(compiled, moment, inputs.to_vec());
        runtime.players()[0].emitters.iter().zip(&effect.emitters).all(|(state, emitter)| {
            state.last_commit.zip(game.emitter(&emitter.source.id)).is_none_or(|(ours, theirs)| {
                theirs.json["spawnCount"] == ours.spawn_count
                    && theirs.json["firstParticleId"] == ours.first_particle_id
            })
        })
    };
    let plain = moment.approach(effect).inputs;
    if game.play_cycle > 0 || has_the_games_counts(&plain) {
        return plain;
    }
    let time_scale =
        |tick, scale| TimedInput { tick, input: Input::Player(Some(0), Action::TimeScale(scale)), span: None };
    let mut with_idle_step = [&plain[..], &[time_scale(0, 0.0), time_scale(1, 1.0)]].concat();
    with_idle_step.sort_by_key(|timed| timed.tick);
    if has_the_games_counts(&with_idle_step) { with_idle_step } else { plain }
}

//! The kinds of copy that can be made of a session.

use super::InputLog;
use crate::{
    effect::source::{Action, Input},
    engine::runtime::Runtime,
};

/// What a copy of a session is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fork {
    /// To be scrubbed beside the original, as in a comparison. It has the same inputs and half the checkpoint budget.
    Alongside,
    /// To be played once, as in an export. It has the same inputs and view settings, and keeps no checkpoints.
    Offline,
    /// Like `Offline`, but its only inputs set the present camera, seeds, parameters and masks before the first tick.
    PresentSettings,
}

/// Returns the seeds and parameters that the user has set through the inputs in `log`, as actions for the players with
/// these indices. What only the scene's script has set is left to that script.
pub(super) fn present_settings(runtime: &Runtime, log: &InputLog) -> Vec<(usize, Action)> {
    let is_recorded = |is_wanted: fn(&Action) -> bool| {
        log.entries().iter().any(|timed| matches!(&timed.input, Input::Player(_, action) if is_wanted(action)))
    };
    let has_seeds = is_recorded(|action| matches!(action, Action::Seed(_)));
    let has_parameters = is_recorded(|action| matches!(action, Action::Set(_)));
    let mut actions = Vec::new();
    for (index, player) in runtime.players().iter().enumerate() {
        actions.extend(has_seeds.then_some((index, Action::Seed(player.seed))));
        actions.extend(has_parameters.then(|| (index, player.patches())));
    }
    actions
}

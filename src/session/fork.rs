//! The kinds of copy that can be made of a session.

use super::timeline::Timeline;
use crate::effect::source::{Action, Camera, Input};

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

/// The inputs that give a new timeline `camera`, and the seeds and parameters that the user has set in `timeline`.
/// What only the scene's script has set is left to that script.
pub(super) fn present_settings(timeline: &Timeline, camera: Camera) -> Vec<Input> {
    let is_recorded = |is_wanted: fn(&Action) -> bool| {
        let mut entries = timeline.inputs().entries().iter();
        entries.any(|timed| matches!(&timed.input, Input::Player(_, action) if is_wanted(action)))
    };
    let has_seeds = is_recorded(|action| matches!(action, Action::Seed(_)));
    let has_parameters = is_recorded(|action| matches!(action, Action::Set(_)));
    let mut inputs = vec![Input::Camera(camera.into())];
    for (index, player) in timeline.runtime().players().iter().enumerate() {
        inputs.extend(has_seeds.then_some(Input::Player(Some(index), Action::Seed(player.seed))));
        inputs.extend(has_parameters.then(|| Input::Player(Some(index), player.patches())));
    }
    inputs
}

//! Maps between the ticks of a profile and those of the timeline.
//!
//! A profile plays from the start with the present seeds and parameters. The timeline has those only from the tick on
//! which the user set them, and may have restarted the effect many times.

use crate::{
    effect::source::{Action, Input},
    live::{Command, Status, is_setting},
};

/// The tick on which the effect last started. Returns `None` for a script or a repro, whose ticks are the profile's.
fn cycle_start(status: &Status) -> Option<u32> {
    let runtime = &status.playback.as_ref()?.runtime;
    let compiled = runtime.compiled_scene();
    let starts_together = compiled.scene.players.iter().all(|player| player.start_tick == 0);
    let is_plain = compiled.repro.is_none() && compiled.scene.inputs.is_empty() && starts_together;
    runtime.players().first().filter(|_| is_plain).map(|player| player.cycle_start())
}

/// The profile's tick that matches the playhead.
pub fn of_playhead(status: &Status) -> u32 {
    status.timeline.playhead.saturating_sub(cycle_start(status).unwrap_or(0))
}

/// The commands that pause on a tick of the profile, with the settings that it was measured with.
pub fn commands_to_show(status: &Status, tick: u32) -> Vec<Command> {
    let last_setting = status.timeline.inputs.entries().iter().rfind(|timed| is_setting(&timed.input));
    let pause = Command::Play(false);
    match cycle_start(status).zip(last_setting.filter(|timed| timed.tick > 0)) {
        None => vec![pause, Command::Seek(tick)],
        Some((start, setting)) if start >= setting.tick => vec![pause, Command::Seek(start.saturating_add(tick))],
        // A restart while paused runs its first tick by itself.
        Some(_) => vec![pause, Command::Input(Input::Player(None, Action::Restart)), Command::Step(tick as i32 - 1)],
    }
}

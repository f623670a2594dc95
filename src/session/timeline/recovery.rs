//! Survives a lost device: moves to the next one, and brings the same sources and inputs to the same tick.

use super::{State, Timeline};
use crate::effect::diagnostic::{Code, Diagnostic, Result};

impl Timeline {
    /// If the device is lost, makes the runs anew on its replacement and starts a seek to the playhead.
    pub(in crate::session) fn rebuild_if_lost(&mut self) -> Result<()> {
        if !self.context.gpu().is_known_lost() {
            return Ok(());
        }
        if self.context.gpu().renewed()?.is_halted() {
            return Err(lost_too_often(&self.runtime().compiled_scene().title, self.playhead));
        }
        let context = self.context.current()?;
        let run = self.run.on_new_device(&context)?;
        if let State::Reloading(pending) = &mut self.state {
            pending.run = pending.run.on_new_device(&context)?;
        }
        self.run = run;
        self.context = context;
        self.timer = None;
        self.recoveries += 1;
        self.request_seek(self.playhead);
        Ok(())
    }

    /// How often the device has been replaced.
    pub fn recoveries(&self) -> u32 {
        self.recoveries
    }
}

fn lost_too_often(title: &str, tick: u32) -> Diagnostic {
    let message = format!("the GPU was reset three times within a minute, so `{title}` has been paused at tick {tick}");
    let hint = "your edits are kept; make the effect lighter, then press Play or step to try again";
    Diagnostic::new(Code::DeviceLost, message, "a device that stays", hint).with("effect", title)
}

/// The note that tells of a recovery.
pub fn recovered(tick: u32) -> Diagnostic {
    let message = format!("the GPU device was lost; a new one has brought the same state to tick {tick}");
    Diagnostic::new(
        Code::DeviceRecovered,
        message,
        "a device that stays",
        "nothing was lost; if it happens often, update the driver",
    )
    .note()
}

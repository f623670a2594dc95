//! Outlasts a lost device: moves to the next one, and brings the same sources and inputs to the same tick.

use super::{Session, run::Run};
use crate::diagnostic::{Code, Diagnostic, Outcome, catch_panic};

impl Session {
    /// Runs `work`, and runs it again on a new device if the device is lost before or during it, for as
    /// long as the device's owner allows. The session is then heading for its playhead, so `work` must
    /// catch up before it reads anything.
    pub fn recovering<T>(&mut self, mut work: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<T> {
        loop {
            // wgpu unwinds from some calls when the driver goes away.
            let attempt = || self.rebuild_if_lost().and_then(|()| work(self));
            match catch_panic("playing the effect", attempt).flatten() {
                Err(error)
                    if !matches!(error.code, Code::GpuUnavailable | Code::DeviceLost) && self.gpu().is_lost() => {}
                done => return done,
            }
        }
    }

    fn rebuild_if_lost(&mut self) -> Outcome<()> {
        if !self.gpu().is_known_lost() {
            return Ok(());
        }
        if self.gpu().renewed()?.is_halted() {
            return Err(lost_too_often(&self.show().title, self.playhead));
        }
        let engine = self.engine.current()?;
        let again = |old: &Run| {
            let mut run = Run::new(&engine, old.prepared(), old.runtime().rate(), old.checkpoints.budget)?;
            run.history = old.history.clone();
            Ok::<_, Diagnostic>(run)
        };
        (self.run, self.coming) = (again(&self.run)?, self.coming.as_ref().map(again).transpose()?);
        (self.renderer, self.timer, self.engine) = (None, None, engine);
        self.recoveries += 1;
        self.aim(self.playhead);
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

//! Outlasts a lost device: opens another, and brings the same sources and inputs to the same tick.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::{Session, run::Run};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    gpu,
};

/// A device that is lost this often in a row is not coming back.
const ATTEMPTS: u32 = 4;

impl Session {
    /// Runs `work`, and runs it again on a new device if the device is lost before or during it.
    /// The session is then heading for its playhead, so `work` must catch up before it reads anything.
    pub fn recovering<T>(&mut self, mut work: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<T> {
        for _ in 0..ATTEMPTS {
            // wgpu unwinds from some calls when the driver goes away.
            let done = catch_unwind(AssertUnwindSafe(|| self.rebuild_if_lost().and_then(|()| work(self))));
            match done {
                Ok(Ok(made)) => return Ok(made),
                Ok(Err(error)) if error.code == Code::GpuUnavailable || !self.gpu().is_lost() => return Err(error),
                Err(panic) if !self.gpu().is_lost() => resume_unwind(panic),
                _ => {}
            }
        }
        Err(gpu::failed(format_args!("the device was lost {ATTEMPTS} times in a row")))
    }

    fn rebuild_if_lost(&mut self) -> Outcome<()> {
        if !self.gpu().is_known_lost() {
            return Ok(());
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

//! Decides what happens after a failure. This is the only part of the worker that asks about device loss.
//!
//! The device's owner decides whether a lost device is replaced, and [`Session::recovering`] rebuilds on the new one.

use crate::{
    effect::diagnostic::{Code, Diagnostic, Result, print_to_stderr},
    session::{GpuContext, Session, recovered},
};

/// What a failed command or frame means for playback.
pub enum FailureKind {
    /// The device is lost, and the next frame rebuilds the session on another.
    Recoverable,
    /// The device has been lost so often that the user must ask for another try.
    Halted,
    /// Something else has failed, and nothing runs until the files or the playhead change.
    Stopped,
}

#[derive(Clone, Copy)]
struct LastRecovery {
    /// How many recoveries the session had made by then.
    count: u32,
    tick: u32,
}

pub struct Recovery {
    /// The GPU context for the next session. A running session renews its own.
    context: GpuContext,
    /// The error that has stopped the simulation or the drawing.
    failure: Option<Diagnostic>,
    last_recovery: Option<LastRecovery>,
}

/// Returns true if the session must be rebuilt on another device before it can be used. This never blocks.
pub fn needs_rebuild(session: &Session) -> bool {
    session.gpu().is_known_lost()
}

/// Returns true if a lost device explains an error that the session has just returned. This waits for the GPU.
pub fn failed_from_device_loss(session: &Session) -> bool {
    session.gpu().is_lost()
}

impl Recovery {
    pub fn new(context: GpuContext) -> Self {
        Self { context, failure: None, last_recovery: None }
    }

    pub fn failure(&self) -> Option<&Diagnostic> {
        self.failure.as_ref()
    }

    pub fn clear_failure(&mut self) {
        self.failure = None;
    }

    /// Clears the failure and lifts a halt, because the user has asked for the effect to run.
    pub fn allow_retry(&mut self) {
        self.context.gpu().allow_retry();
        self.failure = None;
    }

    /// Classifies `error`, and keeps it as the failure unless the next frame can recover from it.
    pub fn report(&mut self, error: Diagnostic, session: Option<&Session>) -> FailureKind {
        let kind = match error.code {
            Code::DeviceLost => FailureKind::Halted,
            Code::GpuUnavailable => FailureKind::Stopped,
            _ if session.is_some_and(failed_from_device_loss) => return FailureKind::Recoverable,
            _ => FailureKind::Stopped,
        };
        self.failure = Some(error);
        kind
    }

    /// Returns a GPU context on a working device.
    pub fn context(&mut self) -> Result<&GpuContext> {
        self.context = self.context.current()?;
        Ok(&self.context)
    }

    /// Forgets the recoveries of a session that has been replaced.
    pub fn start_session(&mut self) {
        self.last_recovery = None;
    }

    /// Returns true, and tells the user, if the session has moved to a new device since the last call.
    pub fn notice_recovery(&mut self, session: &Session) -> bool {
        let is_new = session.timeline().recoveries() > self.last_recovery.map_or(0, |last| last.count);
        if is_new {
            self.last_recovery =
                Some(LastRecovery { count: session.timeline().recoveries(), tick: session.timeline().playhead() });
            // The old context would keep the lost device alive until the next session is opened.
            self.context = session.timeline().context().clone();
            print_to_stderr(recovered(session.timeline().playhead()));
        }
        is_new
    }

    /// The note about the last recovery, for the list of problems.
    pub fn note(&self) -> Option<Diagnostic> {
        self.last_recovery.map(|last| recovered(last.tick))
    }
}

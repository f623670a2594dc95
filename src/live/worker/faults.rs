//! Seeks to the first NaN or infinity in the simulation, and identifies the particle that has it.

use crate::{
    effect::diagnostic::Result,
    engine::runtime::Counters,
    session::Session,
    tools::analysis::{NonFiniteValue, PickedParticle, first_non_finite},
};

/// The tick and the emitter that produced a NaN or an infinity. Earlier ticks sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FaultLocation {
    pub tick: u32,
    pub player: usize,
    pub emitter: usize,
}

pub fn earliest_fault(counters: &[Vec<Counters>]) -> Option<FaultLocation> {
    let faults = counters.iter().enumerate().flat_map(|(player, emitters)| {
        let emitters = emitters.iter().enumerate();
        emitters
            .filter_map(move |(emitter, counters)| Some(FaultLocation { tick: counters.first_fault?, player, emitter }))
    });
    faults.min()
}

/// Tracks the fault that the user is being shown.
#[derive(Default)]
pub struct FaultTracker {
    /// True while the seek in progress leads to a fault, which is to be identified on arrival.
    is_seeking: bool,
    /// Whether the counters had a fault after the latest seek or played frame. The counters themselves cannot tell
    /// whether a fault is new, because any readback of particles updates them between frames.
    had_fault: bool,
    fault: Option<NonFiniteValue>,
}

impl FaultTracker {
    pub fn fault(&self) -> Option<&NonFiniteValue> {
        self.fault.as_ref()
    }

    /// Records whether the counters have a fault. Returns true if they have one now and had none at the last call.
    pub fn note_counters(&mut self, session: &Session) -> bool {
        let has_fault = earliest_fault(session.counters()).is_some();
        !std::mem::replace(&mut self.had_fault, has_fault) && has_fault
    }

    /// Starts a seek to the first state that has a fault. Returns false if there is none.
    pub fn seek_to_fault(&mut self, session: &mut Session) -> bool {
        let Some(location) = earliest_fault(session.counters()) else { return false };
        session.timeline_mut().request_seek(location.tick + 1);
        self.is_seeking = true;
        true
    }

    /// Identifies the fault once its seek has arrived, and forgets it once the playhead has left it.
    /// Returns the faulty particle when it has just been identified. `session` must be at its playhead.
    pub fn update(&mut self, session: &mut Session) -> Result<Option<PickedParticle>> {
        let (location, tick) = (earliest_fault(session.counters()), session.timeline().playhead());
        self.fault.take_if(|fault| fault.tick != tick || location.is_none());
        let has_arrived = std::mem::take(&mut self.is_seeking);
        let Some(FaultLocation { player, emitter, .. }) = location.filter(|_| has_arrived) else { return Ok(None) };
        self.fault = session
            .timeline_mut()
            .run_mut()
            .particles_of(player, emitter)?
            .and_then(|particles| first_non_finite(&particles, tick));
        Ok(self.fault.as_ref().and_then(|fault| fault.particle).map(|id| PickedParticle { player, emitter, id, tick }))
    }
}

//! Stops at the first NaN or infinity, and names it.

use super::Worker;
use crate::{
    analysis::{Fault, Pick, first_fault},
    diagnostic::Outcome,
    runtime::Counters,
};

/// The tick that left the first, and its player and emitter.
pub fn earliest(counters: &[Vec<Counters>]) -> Option<(u32, usize, usize)> {
    let each = counters.iter().enumerate().flat_map(|(player, emitters)| {
        emitters
            .iter()
            .enumerate()
            .filter_map(move |(emitter, counters)| Some((counters.first_fault?, player, emitter)))
    });
    each.min()
}

impl Worker {
    /// Pauses, and heads for the state that first has one.
    pub(super) fn go_to_fault(&mut self) {
        if let Some(session) = &mut self.session
            && let Some((tick, ..)) = earliest(session.counters())
        {
            session.aim(tick + 1);
            (self.status.is_playing, self.seeks_fault) = (false, true);
        }
    }

    /// Once the session is there, picks the particle.
    pub(super) fn name_fault(&mut self) -> Outcome<()> {
        let Some(session) = self.session.as_mut().filter(|_| std::mem::take(&mut self.seeks_fault)) else {
            return Ok(());
        };
        let Some((_, player, emitter)) = earliest(session.counters()) else { return Ok(()) };
        let tick = session.playhead();
        self.status.fault = session.particles_of(player, emitter)?.and_then(|particles| first_fault(&particles, tick));
        if let Some(Fault { particle: Some(id), .. }) = self.status.fault {
            self.lab.choose(Some(Pick { player, emitter, id, tick }));
        }
        Ok(())
    }
}

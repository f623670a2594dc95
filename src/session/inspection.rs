//! Reads what a session holds at its playhead: particles, problems, the hash and the snapshot.

use serde_json::{Value, json};

use super::Session;
use crate::{
    diagnostic::{Diagnostic, Outcome},
    runtime::{player_snapshot, problems_of, queue_overflow},
    sim::{Particles, state_hash},
};

impl Session {
    /// Waits for the live particles of every emitter of every player.
    pub fn particles(&mut self) -> Outcome<Vec<Particles>> {
        self.run.read_particles(|_, _| true)
    }

    /// Waits for the live particles of one emitter of one player, if there is such a one.
    pub fn particles_of(&mut self, player: usize, emitter: usize) -> Outcome<Option<Particles>> {
        Ok(self.run.read_particles(|own, at| (own, at) == (player, emitter))?.pop())
    }

    /// What has gone wrong while simulating; of the same problem in many players, the first.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let mut problems: Vec<Diagnostic> = Vec::new();
        for (index, (player, counters)) in self.runtime().players().iter().zip(self.counters()).enumerate() {
            for problem in problems_of(index, player, counters) {
                if !problems.iter().any(|known| (known.code, &known.place) == (problem.code, &problem.place)) {
                    problems.push(problem);
                }
            }
        }
        problems.extend((self.queue_overflows > 0).then(queue_overflow));
        problems
    }

    /// Waits for the hash of every live particle's values, trail history and pending events.
    pub fn state_hash(&mut self) -> Outcome<String> {
        Ok(state_hash(&self.particles()?))
    }

    /// What `emberscope inspect` prints.
    pub fn snapshot(&mut self) -> Outcome<Value> {
        let hash = self.state_hash()?;
        let players = (0..self.counters().len())
            .map(|player| player_snapshot(self.runtime(), player, &self.counters()[player], self.queue_overflows > 0));
        Ok(json!({ "tick": self.playhead, "stateHash": hash, "players": players.collect::<Value>() }))
    }
}

//! Keeps a reload quick after long play, by leaving out ticks that can no longer be seen.
//!
//! Ticks before a player's last restart are left out, which changes nothing. In a cycle that has
//! run for long, the start is simulated until it shows how long particles live, and then the run
//! jumps to shortly before the playhead. Ids and randoms come from the CPU, so the particles are
//! the same, unless the pool was full or lifetimes grew meanwhile. The counters start at the jump.

use super::inputs::InputLog;
use crate::runtime::{Counters, PlayerState, Runtime, TickPlan};

/// A cycle shorter than this, in seconds, is always simulated whole.
const ALWAYS_WHOLE: f64 = 30.0;
/// The least that is simulated before the playhead.
const SHORTEST_RUN_UP: f64 = 5.0;

pub struct Shortcut {
    players: Vec<PlayerCut>,
    /// Whether any player has jumped within its cycle.
    pub has_jumped: bool,
}

struct PlayerCut {
    /// The earliest of the ticks on which its emitters were last reset.
    first_tick: u32,
    /// For each emitter, the seconds on its clock at the playhead, and whether it has just been left out.
    emitters: Vec<(f64, bool)>,
    /// How long its particles lived before the reload.
    known_life: f64,
    /// The seconds before the playhead from which it is simulated, once that is known.
    run_up: Option<f64>,
}

/// How long a birth can have an effect, counting the children that it leads to.
fn longest_life(player: &PlayerState, counters: &[Counters]) -> f64 {
    let lives = counters.iter().map(|counters| f64::from(counters.longest_life));
    let events = player.effect.emitters.iter().flat_map(|emitter| &emitter.source.events);
    lives.fold(0.0, f64::max) * f64::from(1 + events.map(|event| event.recursion_depth).max().unwrap_or(0))
}

impl Shortcut {
    /// Looks ahead, on the CPU alone, from a fresh `runtime` to `target`.
    /// `old` is the run that is being replaced, with its counters.
    pub fn new(runtime: &Runtime, log: &InputLog, target: u32, old: (&Runtime, &[Vec<Counters>])) -> Self {
        let (mut ahead, mut next_input) = (runtime.clone(), 0);
        let mut resets: Vec<Vec<Option<u32>>> =
            ahead.players().iter().map(|player| vec![None; player.emitters.len()]).collect();
        for _ in 0..target {
            log.feed(&mut ahead, &mut next_input);
            ahead.tick().expect("the queue is emptied after every tick");
            for intent in ahead.take_queued().iter().flat_map(|plan| &plan.intents).filter(|intent| intent.commit.reset)
            {
                resets[intent.player][intent.emitter] = Some(intent.commit.tick);
            }
        }
        let players = ahead.players().iter().zip(resets).enumerate().map(|(at, (player, resets))| PlayerCut {
            first_tick: resets.into_iter().flatten().min().unwrap_or(0),
            emitters: player.emitters.iter().map(|emitter| (emitter.elapsed(), false)).collect(),
            known_life: old.0.players().get(at).map_or(0.0, |before| longest_life(before, &old.1[at])),
            run_up: None,
        });
        Self { players: players.collect(), has_jumped: false }
    }

    /// Whether [`Shortcut::watch`] still wants exact counters.
    pub fn is_watching(&self) -> bool {
        self.players.iter().any(PlayerCut::is_watched)
    }

    /// Decides on a jump for each player whose particles have shown how long they live.
    pub fn watch(&mut self, runtime: &Runtime, counters: &[Vec<Counters>]) {
        for ((cut, player), counters) in self.players.iter_mut().zip(runtime.players()).zip(counters) {
            let life = longest_life(player, counters);
            let mut emitters = player.emitters.iter().zip(&player.effect.emitters).zip(&cut.emitters);
            let has_settled = emitters.all(|((state, emitter), (end, _))| {
                let schedule = &emitter.source.schedule;
                state.elapsed()
                    >= end.min(schedule.last_burst() + schedule.loop_duration.unwrap_or(0.0) + life * 1.5 + 1.0)
            });
            if cut.is_watched() && has_settled && runtime.ticks_run() > cut.first_tick {
                cut.run_up = Some((life.max(cut.known_life) * 1.5).max(SHORTEST_RUN_UP));
            }
        }
    }

    /// Removes the intents that need not run, and resets an emitter when it runs again.
    pub fn trim(&mut self, plan: &mut TickPlan) {
        plan.intents.retain_mut(|intent| {
            let cut = &mut self.players[intent.player];
            let (end, was_left_out) = &mut cut.emitters[intent.emitter];
            let jumps = cut.run_up.is_some_and(|run_up| *end - intent.elapsed > run_up);
            let is_left_out = jumps || intent.commit.tick < cut.first_tick;
            intent.commit.reset |= std::mem::replace(was_left_out, is_left_out);
            self.has_jumped |= jumps;
            !is_left_out
        });
    }
}

impl PlayerCut {
    fn is_watched(&self) -> bool {
        self.run_up.is_none() && self.emitters.iter().any(|(end, _)| *end > ALWAYS_WHOLE)
    }
}

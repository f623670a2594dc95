//! Keeps a long way short, by leaving out ticks that can no longer be seen at its end.
//!
//! Ticks before a player's last restart are left out, which changes nothing. After a reload, a
//! cycle that has run for long is simulated until it shows how long particles live, and then jumps
//! to shortly before the playhead. Ids and randoms come from the CPU, so the particles are the same,
//! unless the pool was full or they outlive the run-up. Each jump is kept as a [`Gap`], so that
//! seeking, recovery and repros arrive at the very same state.

use super::inputs::{Cursor, InputLog};
use crate::{
    runtime::{Counters, Intent, PlayerState, Runtime, TickPlan},
    source::Gap,
};

/// A cycle shorter than this, in seconds, is always simulated whole.
const ALWAYS_WHOLE: f64 = 30.0;
/// The seconds that are simulated before a jump at most, and after it at least and at most.
const LONGEST_START: f64 = 60.0;
const RUN_UP: (f64, f64) = (5.0, 90.0);

/// What is left out of a run.
#[derive(Default)]
pub struct Omissions {
    pub gaps: Vec<Gap>,
    /// The players and emitters whose reset was left out, and is made up for when they next run.
    pub missed_resets: Vec<(usize, usize)>,
    /// One for each player while a way is being shortened.
    cuts: Vec<Cut>,
}

struct Cut {
    /// Its ticks before the first of these are left out, and its state is whole after the second.
    first_reset: u32,
    last_reset: u32,
    /// For each emitter, the seconds on its clock at the end of the way.
    ends: Vec<f64>,
    jump: Jump,
}

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Never,
    /// Holds how long its particles lived before the reload.
    Watching(f64),
    /// From a tick on, until only so many seconds are left.
    Under {
        from: u32,
        run_up: f64,
    },
    /// Until a third of that is left, older particles may still be alive.
    Settling {
        run_up: f64,
    },
}

/// How long a birth can have an effect, counting the children that it leads to.
pub fn longest_life(player: &PlayerState, counters: &[Counters]) -> f64 {
    let lives = counters.iter().map(|counters| f64::from(counters.longest_life));
    let events = player.effect.events();
    lives.fold(0.0, f64::max) * f64::from(1 + events.map(|event| event.recursion_depth).max().unwrap_or(0))
}

impl Omissions {
    /// Looks ahead, on the CPU alone, from `cursor` to `target`. With `known_lives`, which has the
    /// longest life of each player before a reload, it may jump too.
    pub fn shorten(&mut self, cursor: &Cursor, log: &InputLog, target: u32, known_lives: Option<&[f64]>) {
        let mut ahead = cursor.clone();
        // For each emitter that ticks on the way, its last reset; 0 where it has none.
        let mut resets: Vec<Vec<Option<u32>>> =
            ahead.runtime.players().iter().map(|player| vec![None; player.emitters.len()]).collect();
        while ahead.runtime.ticks_run() < target {
            for Intent { player, emitter, commit, .. } in ahead.tick(log).intents {
                let reset = resets[player][emitter].get_or_insert(0);
                *reset = if commit.reset { commit.tick } else { *reset };
            }
            ahead.leap(log, u32::MAX, target);
        }
        let cuts = ahead.runtime.players().iter().zip(resets).enumerate().map(|(at, (player, resets))| {
            let resets = resets.into_iter().flatten();
            let (first, last) = (resets.clone().min().unwrap_or(0), resets.max().unwrap_or(0));
            // A child's particles may come from its parent's earlier cycle.
            let is_entangled =
                first != last && player.effect.emitters.iter().any(|emitter| !emitter.source.events.is_empty());
            let ends: Vec<_> = player.emitters.iter().map(|emitter| emitter.elapsed()).collect();
            let known = known_lives.filter(|_| ends.iter().any(|end| *end > ALWAYS_WHOLE));
            let first_reset = if is_entangled { 0 } else { first };
            let jump = known.map_or(Jump::Never, |lives| Jump::Watching(lives.get(at).copied().unwrap_or(0.0)));
            Cut { first_reset, last_reset: last, ends, jump }
        });
        self.cuts = cuts.collect();
    }

    /// Makes a way that has just been shortened jump at once, trusting that particles live about as long as they did.
    pub fn hurry(&mut self, lives: &[f64]) {
        for (cut, life) in self.cuts.iter_mut().zip(lives).filter(|(_, life)| **life > 0.0) {
            cut.jump = Jump::Under { from: cut.first_reset, run_up: life * 1.5 + 0.5 };
        }
    }

    /// Ends the shortening, at the end of the way or before it.
    pub fn finish(&mut self) {
        self.cuts.clear();
    }

    /// Whether the state after `tick` ticks is one that playing could have shown.
    pub fn is_whole(&self, tick: u32) -> bool {
        let is_cut =
            |cut: &Cut| cut.first_reset > 0 && tick <= cut.last_reset || matches!(cut.jump, Jump::Under { .. });
        !self.cuts.iter().any(is_cut) && self.spoiling(tick).is_none()
    }

    /// The start of the first gap that shows in the state after `tick` ticks.
    pub fn spoiling(&self, tick: u32) -> Option<u32> {
        self.gaps.iter().filter(|gap| gap.ticks.start < tick && tick < gap.settled).map(|gap| gap.ticks.start).min()
    }

    /// Whether [`Omissions::watch`] still wants exact counters.
    pub fn is_watching(&self) -> bool {
        self.cuts.iter().any(|cut| matches!(cut.jump, Jump::Watching(_)))
    }

    /// Starts a jump for each player whose particles have shown how long they live.
    pub fn watch(&mut self, runtime: &Runtime, counters: &[Vec<Counters>]) {
        for ((cut, player), counters) in self.cuts.iter_mut().zip(runtime.players()).zip(counters) {
            let Jump::Watching(known) = cut.jump else { continue };
            let life = longest_life(player, counters);
            let mut emitters = player.emitters.iter().zip(&player.effect.emitters).zip(&cut.ends);
            let has_shown = emitters.all(|((state, emitter), end)| {
                let schedule = &emitter.source.schedule;
                let start = schedule.last_burst() + schedule.loop_duration.unwrap_or(0.0) + life * 1.5 + 1.0;
                state.elapsed() >= start.min(LONGEST_START).min(*end)
            });
            if has_shown && runtime.ticks_run() > cut.last_reset {
                cut.jump = Jump::Under {
                    from: runtime.ticks_run(),
                    run_up: (life.max(known) * 1.5).clamp(RUN_UP.0, RUN_UP.1),
                };
            }
        }
    }

    /// Ends each jump that has come near enough to the end of the way at `target`.
    fn land(&mut self, plan: &TickPlan, target: u32) {
        for &Intent { player, emitter, elapsed, commit, .. } in &plan.intents {
            let Some(cut) = self.cuts.get_mut(player) else { return };
            match (cut.jump, cut.ends[emitter] - elapsed) {
                (Jump::Under { from, run_up }, left) if left <= run_up => {
                    self.gaps.extend((from < commit.tick).then_some(Gap {
                        player,
                        ticks: from..commit.tick,
                        settled: target,
                    }));
                    cut.jump = if from < commit.tick { Jump::Settling { run_up } } else { Jump::Never };
                }
                (Jump::Settling { run_up }, left) if left <= run_up / 3.0 => {
                    self.gaps
                        .iter_mut()
                        .filter(|gap| gap.player == player)
                        .for_each(|gap| gap.settled = gap.settled.min(commit.tick + 1));
                    cut.jump = Jump::Never;
                }
                _ => {}
            }
        }
    }

    /// For an intent that is left out, how many of its emitter's next ticks surely are too.
    fn left_out(&self, intent: &Intent) -> Option<u32> {
        let tick = intent.commit.tick;
        let gap = self.gaps.iter().find(|gap| gap.player == intent.player && gap.ticks.contains(&tick));
        match self.cuts.get(intent.player) {
            Some(cut) if tick < cut.first_reset => Some(cut.first_reset - tick - 1),
            Some(Cut { jump: Jump::Under { run_up, .. }, ends, .. }) => {
                Some(((ends[intent.emitter] - run_up - intent.elapsed) / f64::from(intent.delta) * 0.99) as u32)
            }
            _ => gap.map(|gap| gap.ticks.end - tick - 1),
        }
    }

    /// Removes the intents that need not run. Gives how many more ticks can be left out whole.
    pub fn trim(&mut self, plan: &mut TickPlan, target: u32) -> u32 {
        if self.cuts.is_empty() && self.gaps.is_empty() {
            return if plan.intents.is_empty() { u32::MAX } else { 0 };
        }
        self.land(plan, target);
        let mut more = u32::MAX;
        plan.intents.retain_mut(|intent| {
            let (left_out, own) = (self.left_out(intent), (intent.player, intent.emitter));
            match (left_out, self.missed_resets.binary_search(&own)) {
                (Some(_), Err(at)) if intent.commit.reset => self.missed_resets.insert(at, own),
                (None, Ok(at)) => {
                    self.missed_resets.remove(at);
                    intent.commit.reset = true;
                }
                _ => {}
            }
            more = more.min(left_out.unwrap_or(0));
            left_out.is_none()
        });
        more
    }
}

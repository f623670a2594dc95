//! Speeds up a long seek by leaving out the ticks before a player's last restart. A restart clears
//! all that those ticks made, so the state at the end of the seek is exactly the same.

use crate::{
    engine::runtime::{Intent, TickPlan},
    session::inputs::{Cursor, InputLog},
};

/// Which ticks the seek that is under way need not simulate.
#[derive(Default)]
pub struct SkipPlan {
    /// The players and emitters whose reset was left out, and is made up for when they next run.
    pub missed_resets: Vec<(usize, usize)>,
    /// One for each player during a seek, and none otherwise.
    players: Vec<LastResets>,
}

/// The ticks on which a player's emitters start their last cycles. They differ where one was masked or culled.
struct LastResets {
    /// The player's ticks before this one are left out.
    earliest: u32,
    /// After this tick, the player's state is complete.
    latest: u32,
}

impl SkipPlan {
    /// Plans a seek by running it on the CPU alone, from `cursor` to `target`.
    pub fn look_ahead(&mut self, cursor: &Cursor, log: &InputLog, target: u32) {
        let mut ahead = cursor.clone();
        // For each emitter that ticks on the way, its last reset; 0 where it has none.
        let mut resets: Vec<Vec<Option<u32>>> =
            ahead.runtime.players().iter().map(|player| vec![None; player.emitters.len()]).collect();
        while ahead.runtime.ticks_run() < target {
            for Intent { player, emitter, commit, .. } in ahead.tick(log).intents {
                let reset = resets[player][emitter].get_or_insert(0);
                *reset = if commit.reset { commit.tick } else { *reset };
            }
            ahead.skip(log, u32::MAX, target);
        }
        let players = ahead.runtime.players().iter().zip(resets).map(|(player, resets)| {
            let resets = resets.into_iter().flatten();
            let (earliest, latest) = (resets.clone().min().unwrap_or(0), resets.max().unwrap_or(0));
            // A child's particles may come from its parent's earlier cycle.
            let needs_earlier_cycles = earliest != latest && player.effect.events().next().is_some();
            LastResets { earliest: if needs_earlier_cycles { 0 } else { earliest }, latest }
        });
        self.players = players.collect();
    }

    /// Forgets the plan, at the end of the seek or before it.
    pub fn finish(&mut self) {
        self.players.clear();
    }

    /// The first tick that the seek simulates for a player.
    pub fn first_simulated(&self, player: usize) -> u32 {
        self.players.get(player).map_or(0, |resets| resets.earliest)
    }

    /// Whether the state after `tick` ticks is the one that playing would have shown.
    pub fn is_complete(&self, tick: u32) -> bool {
        self.players.iter().all(|resets| resets.earliest == 0 || tick > resets.latest)
    }

    /// Removes the intents that need not run. Returns how many of the following ticks have none that must.
    pub fn trim(&mut self, plan: &mut TickPlan) -> u32 {
        let mut skippable = u32::MAX;
        plan.intents.retain_mut(|intent| {
            let ticks_to_first = self.first_simulated(intent.player).saturating_sub(intent.commit.tick);
            let emitter = (intent.player, intent.emitter);
            match (ticks_to_first > 0, self.missed_resets.binary_search(&emitter)) {
                (true, Err(index)) if intent.commit.reset => self.missed_resets.insert(index, emitter),
                (false, Ok(index)) => {
                    self.missed_resets.remove(index);
                    intent.commit.reset = true;
                }
                _ => {}
            }
            skippable = skippable.min(ticks_to_first.saturating_sub(1));
            ticks_to_first == 0
        });
        skippable
    }
}

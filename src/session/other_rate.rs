//! A copy of a session that runs at another tick rate, and is kept at the same effect time as the original.

use super::{facade::Session, inputs::InputLog, run::CHECKPOINT_BUDGET};
use crate::{
    effect::{diagnostic::Result, source::TimedInput},
    engine::runtime::TickRate,
    project::CompiledScene,
};

/// The most ticks that one frame of playback asks of a follower: a full queue of 60 Hz ticks, at 144 Hz.
const MAX_FRAME_TICKS: u32 = 20;

/// Converts ticks of one rate to ticks of another.
#[derive(Clone, Copy)]
struct Retiming {
    from: TickRate,
    to: TickRate,
}

impl Retiming {
    /// Returns the same time in ticks of the other rate. A time that misses a whole tick only by rounding is that tick.
    fn exact(self, tick: u32) -> f64 {
        (f64::from(tick) * self.to.hz() / self.from.hz() * 1e6).round() / 1e6
    }

    /// Returns the number of the other rate's ticks that are complete at the same time.
    fn whole(self, tick: u32) -> u32 {
        self.exact(tick) as u32
    }

    fn inputs(self, inputs: &[TimedInput]) -> Vec<TimedInput> {
        inputs.iter().map(|timed| TimedInput { tick: self.whole(timed.tick), ..timed.clone() }).collect()
    }
}

/// Plays one revision of a leading session at a fixed tick rate of its own. Every input happens at the same time as in
/// the leader.
pub struct RateFollower {
    pub session: Session,
    retiming: Retiming,
    /// The leader's inputs as they were last seen, and the same inputs in this session's ticks.
    leader_inputs: InputLog,
    inputs: InputLog,
    tick_fraction: f64,
}

impl RateFollower {
    pub fn new(leader: &Session, rate: TickRate) -> Result<Self> {
        let retiming = Retiming { from: leader.runtime().rate(), to: rate };
        let mut compiled = CompiledScene::clone(leader.compiled_scene());
        compiled.scene.world_tick = retiming.whole(compiled.scene.world_tick);
        compiled.scene.inputs = retiming.inputs(&compiled.scene.inputs);
        compiled.scene.players.iter_mut().for_each(|player| player.start_tick = retiming.whole(player.start_tick));
        let context = leader.timeline().context();
        let mut session = Session::without_inputs(context, context.prepare(compiled)?, rate)?;
        session.timeline_mut().make_interactive();
        session.timeline_mut().run_mut().set_checkpoint_budget(CHECKPOINT_BUDGET / 4);
        Ok(Self {
            session,
            retiming,
            leader_inputs: InputLog::default(),
            inputs: InputLog::default(),
            tick_fraction: 0.0,
        })
    }

    /// Simulates a bounded step towards the last tick that is complete at the leader's time. Returns true once it is
    /// there.
    pub fn catch_up(&mut self, leader: &Session) -> Result<bool> {
        let (leader_inputs, playhead) = (leader.timeline().inputs(), leader.timeline().playhead());
        if self.leader_inputs.first_difference(leader_inputs).is_some() {
            self.leader_inputs = leader_inputs.clone();
            self.inputs = InputLog::new(self.retiming.inputs(leader_inputs.entries()));
        }
        self.tick_fraction = self.retiming.exact(playhead).fract();
        self.session.recovering(|session| {
            *session.view_mut() = leader.view().clone();
            let target = self.retiming.whole(playhead);
            session.timeline_mut().follow(&self.inputs, target);
            // A frame's ticks are run to their end, because the leader's clock stops for a follower that is behind.
            while !session.catch_up()? {
                if target.saturating_sub(session.runtime().ticks_run()) > MAX_FRAME_TICKS {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    /// How far the leader's time lies into this session's next tick, from 0 to 1.
    pub fn tick_fraction(&self) -> f64 {
        self.tick_fraction
    }
}

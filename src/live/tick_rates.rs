//! Plays the live session's effect at three tick rates side by side, as a game that steps once a frame would show it on
//! three displays.

use glam::UVec2;

use super::{background::RevisionKey, status::DebugSettings};
use crate::{
    effect::diagnostic::Result,
    engine::runtime::TickRate,
    session::{DebugView, Picture, RateFollower, Session},
};

/// The ticks a second that are compared.
pub const COMPARED_RATES: [f64; 3] = [30.0, 60.0, 144.0];

/// What the window shows of one tick rate.
#[derive(Clone)]
pub struct RateStatus {
    pub hz: f64,
    pub picture: Picture,
    /// The number of ticks that have run at this rate.
    pub ticks: u32,
    pub alive: u64,
}

/// Keeps a session at each compared rate in step with the live one.
#[derive(Default)]
pub struct RateComparison {
    /// The revision that the followers play.
    revision: Option<RevisionKey>,
    /// A follower for each of [`COMPARED_RATES`]. The live session stands for its own rate, which needs none.
    followers: [Option<RateFollower>; 3],
    statuses: Vec<RateStatus>,
}

impl RateComparison {
    /// Simulates each rate a bounded step towards the time of `live`. Returns true once all are there.
    pub fn catch_up(&mut self, live: &Session) -> Result<bool> {
        if self.revision != Some(RevisionKey::of(live)) {
            for (slot, hz) in self.followers.iter_mut().zip(COMPARED_RATES) {
                let rate = TickRate::new(hz).filter(|_| hz != live.runtime().rate().hz());
                let old = std::mem::replace(slot, rate.map(|rate| RateFollower::new(live, rate)).transpose()?);
                if let Some((new, old)) = slot.as_mut().zip(old) {
                    new.session.reuse_renderer_of(old.session);
                }
            }
            self.revision = Some(RevisionKey::of(live));
        }
        self.followers
            .iter_mut()
            .flatten()
            .try_fold(true, |have_arrived, follower| Ok(follower.catch_up(live)? && have_arrived))
    }

    pub fn is_behind(&self) -> bool {
        self.followers.iter().flatten().any(|follower| follower.session.timeline().is_seeking())
    }

    /// Draws each rate beside `live_picture`, which shows `live`. While it plays, each shows its latest whole tick, as
    /// a display of that rate would. A paused picture shows all at exactly the same time.
    pub fn draw(
        &mut self,
        live: &Session,
        live_picture: &Picture,
        size: UVec2,
        debug: &DebugSettings,
        is_playing: bool,
    ) -> Result<()> {
        let statuses = self.followers.iter_mut().zip(COMPARED_RATES).map(|(follower, hz)| {
            let Some(follower) = follower else { return Ok(RateStatus::new(hz, live, live_picture.clone())) };
            let fraction = follower.tick_fraction();
            let picture = match fraction > 0.0 && !is_playing && debug.view == DebugView::Shaded {
                true => follower.session.draw_ahead(size, fraction),
                false => follower.session.draw_as(size, debug.view, &debug.coloring),
            };
            Ok(RateStatus::new(hz, &follower.session, picture?))
        });
        self.statuses = statuses.collect::<Result<_>>()?;
        Ok(())
    }

    /// The state of each rate when it was last drawn. The list is empty until then.
    pub fn status(&self) -> Vec<RateStatus> {
        self.statuses.clone()
    }
}

impl RateStatus {
    fn new(hz: f64, session: &Session, picture: Picture) -> Self {
        let alive = session.counters().iter().flatten().map(|counters| u64::from(counters.alive)).sum();
        Self { hz, picture, ticks: session.runtime().ticks_run(), alive }
    }
}

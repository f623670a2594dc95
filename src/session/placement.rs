//! Frames the particles, notices an effect that plays under the floor, and lifts it out.

use std::sync::{Arc, Weak};

use glam::Vec3;

use super::{Session, framing::pilot};
use crate::{
    diagnostic::Outcome,
    project::Show,
    source::{Action, Camera, Input},
};

/// An effect is reported from this share of its particles on. A burst around the origin has half of them under the
/// floor, give or take, and is included.
const REPORTED_SHARE: f32 = 0.4;

/// Says that the floor hides much of an effect that plays without a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BelowFloor {
    /// The share of its particles that are under the floor.
    pub share: f32,
    /// How far the player must rise to clear it. `None` if the particles would not follow their player.
    pub lift: Option<f32>,
}

/// A finding, which holds for as long as the revision and the player's place are those that were surveyed.
pub(super) struct FloorSurvey {
    found: BelowFloor,
    show: Weak<Show>,
    position: Vec3,
}

impl Session {
    /// A camera that sees, from `direction`, where the particles go. It waits for a pilot run.
    pub fn framed(&mut self, direction: Vec3) -> Outcome<Camera> {
        let (show, lens) = (self.show_as_placed(), self.camera());
        let floor = self.stage().floor();
        let survey = pilot(&self.engine, &show, self.runtime().rate())?;
        let is_reported = show.is_lone_effect() && survey.share_below_floor >= REPORTED_SHARE;
        self.floor_survey = show.scene.stage.floor().filter(|_| is_reported).map(|floor| {
            let follows = show.emitters().any(|emitter| emitter.follows_player());
            let lift = ((floor - survey.extent.bottom()) * 10.0).ceil().max(1.0) / 10.0;
            FloorSurvey {
                found: BelowFloor { share: survey.share_below_floor, lift: follows.then_some(lift) },
                show: Arc::downgrade(self.show()),
                position: show.scene.players[0].transform.position,
            }
        });
        let extent = floor.and(survey.above_floor).unwrap_or(survey.extent);
        let tight = extent.camera(&lens, direction, floor);
        Ok(extent.with_culled_bounds(self.runtime(), &tight).camera(&lens, direction, floor))
    }

    /// What the last framing found under the floor, unless the effect, its place or the stage has changed since.
    pub fn below_floor(&self) -> Option<BelowFloor> {
        let survey = self.floor_survey.as_ref()?;
        let is_current = survey.show.as_ptr() == Arc::as_ptr(self.show())
            && self.runtime().players()[0].home.position == survey.position;
        (is_current && self.stage().floor().is_some()).then_some(survey.found)
    }

    /// Raises a lone effect's player clear of the floor, starts it again there and frames it.
    pub fn lift_above_floor(&mut self) -> Outcome<()> {
        let Some(lift) = self.below_floor().and_then(|found| found.lift) else { return Ok(()) };
        let position = self.runtime().players()[0].home.position + Vec3::Y * lift;
        self.apply(Input::Player(None, Action::Position(position)));
        self.apply(Input::Player(None, Action::Restart));
        let from = -self.camera().forward();
        let camera = self.framed(from.with_y(from.y.max(super::framing::FIRST_VIEW.y)).normalize())?;
        self.set_camera(camera.into());
        Ok(())
    }

    /// The show, with the players of a lone effect starting where the user has put them by now.
    fn show_as_placed(&self) -> Arc<Show> {
        if !self.show().is_lone_effect() {
            return Arc::clone(self.show());
        }
        let mut show = Show::clone(self.show());
        for timed in self.log.entries().iter().filter(|timed| timed.tick <= self.playhead) {
            let Input::Player(chosen, action) = &timed.input else { continue };
            let players = show.scene.players.iter_mut().enumerate();
            for (_, player) in players.filter(|(index, _)| chosen.is_none_or(|chosen| chosen == *index)) {
                match action {
                    Action::Position(position) => player.transform.position = *position,
                    Action::Rotation(rotation) => player.transform.rotation = *rotation,
                    Action::Scale(scale) => player.transform.scale = *scale,
                    _ => {}
                }
            }
        }
        Arc::new(show)
    }
}

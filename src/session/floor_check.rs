//! Frames the particles, and notices when the floor hides much of an effect.

use std::sync::{Arc, Weak};

use glam::Vec3;

use super::{pilot::pilot, timeline::Timeline, view_settings::ViewSettings};
use crate::{
    effect::{
        diagnostic::Result,
        source::{Action, Camera, Input},
    },
    engine::runtime::Runtime,
    project::CompiledScene,
};

/// An effect is reported when at least this share of its particles is under the floor. A burst around the
/// origin has about half of them there, and is included.
const REPORTED_SHARE: f32 = 0.4;

/// Says that the floor hides much of an effect that plays without a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BelowFloor {
    /// The share of its particles that are under the floor.
    pub share: f32,
    /// How far the player must rise to clear the floor. `None` if the particles would not follow their player.
    pub lift: Option<f32>,
}

/// Remembers what the last framing found under the floor.
#[derive(Default)]
pub(super) struct FloorCheck(Option<Finding>);

/// A finding holds for as long as the revision and the player's position are those that were surveyed.
struct Finding {
    below_floor: BelowFloor,
    scene: Weak<CompiledScene>,
    position: Vec3,
}

impl FloorCheck {
    /// Waits for a pilot run, and returns a camera that sees its particles from `direction`.
    pub fn frame(&mut self, timeline: &Timeline, view: &ViewSettings, direction: Vec3) -> Result<Camera> {
        let runtime = timeline.runtime();
        let placed = scene_as_placed(timeline);
        let survey = pilot(timeline.context(), &placed, runtime.rate())?;
        let is_reported = placed.is_lone_effect() && survey.share_below_floor >= REPORTED_SHARE;
        self.0 = placed.scene.environment.floor().filter(|_| is_reported).map(|floor| {
            let follows = placed.emitters().any(|emitter| emitter.follows_player());
            let lift = ((floor - survey.extent.bottom()) * 10.0).ceil().max(1.0) / 10.0;
            Finding {
                below_floor: BelowFloor { share: survey.share_below_floor, lift: follows.then_some(lift) },
                scene: Arc::downgrade(runtime.compiled_scene()),
                position: placed.scene.players[0].transform.position,
            }
        });
        let lens = view.camera(runtime);
        let floor = view.environment(runtime).floor();
        let extent = floor.and(survey.above_floor).unwrap_or(survey.extent);
        let tight = extent.camera(&lens, direction, floor);
        Ok(extent.with_culled_bounds(runtime, &tight).camera(&lens, direction, floor))
    }

    /// The last finding, unless the revision or the player's position has changed since.
    pub fn finding(&self, runtime: &Runtime) -> Option<BelowFloor> {
        let finding = self.0.as_ref()?;
        let is_current = finding.scene.as_ptr() == Arc::as_ptr(runtime.compiled_scene())
            && runtime.players()[0].home.position == finding.position;
        is_current.then_some(finding.below_floor)
    }
}

/// The scene, with the players of a lone effect starting where the user has put them by the playhead.
fn scene_as_placed(timeline: &Timeline) -> Arc<CompiledScene> {
    let authored = timeline.runtime().compiled_scene();
    if !authored.is_lone_effect() {
        return Arc::clone(authored);
    }
    let mut placed = CompiledScene::clone(authored);
    for timed in timeline.inputs().entries().iter().filter(|timed| timed.tick <= timeline.playhead()) {
        let Input::Player(target, action) = &timed.input else { continue };
        let players = placed.scene.players.iter_mut().enumerate();
        for (_, player) in players.filter(|(index, _)| target.is_none_or(|target| target == *index)) {
            match action {
                Action::Position(position) => player.transform.position = *position,
                Action::Rotation(rotation) => player.transform.rotation = *rotation,
                Action::Scale(scale) => player.transform.scale = *scale,
                _ => {}
            }
        }
    }
    Arc::new(placed)
}

//! The settings that change a session's picture and none of its particles.

use super::{scenery::scenery_at, visibility::Visibility};
use crate::{
    effect::source::{Camera, CameraChange, Environment, EnvironmentKind, Input, Lighting, ToneMap, View},
    engine::runtime::Runtime,
    stage::Scenery,
};

/// What the viewer wants in place of the scene's environment. `None` keeps the scene's value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StageChoice {
    pub kind: Option<EnvironmentKind>,
    pub lighting: Option<Lighting>,
    pub tone_map: Option<ToneMap>,
    pub exposure: Option<f32>,
    pub bloom: Option<f32>,
}

/// The viewer's camera, environment and choice of emitters.
#[derive(Clone, Default)]
pub struct ViewSettings {
    /// Where the user has put the camera. It stays there while the playhead moves. Without it,
    /// the picture follows the recorded camera.
    held_camera: Option<Camera>,
    is_cull_camera_frozen: bool,
    stage_choice: StageChoice,
    is_scenery_hidden: bool,
    visibility: Visibility,
}

impl ViewSettings {
    /// The settings that a repro has stored.
    pub(super) fn from_saved(view: &View) -> Self {
        Self {
            held_camera: view.camera.map(|camera| Camera::default().with_change(camera)),
            is_cull_camera_frozen: view.is_cull_camera_frozen,
            stage_choice: StageChoice {
                kind: Some(view.environment.kind),
                lighting: Some(view.environment.lighting),
                tone_map: Some(view.environment.tone_map),
                exposure: Some(view.environment.exposure),
                bloom: Some(view.environment.bloom),
            },
            is_scenery_hidden: false,
            visibility: Visibility {
                isolated: view.isolated.iter().cloned().collect(),
                hidden: view.hidden.iter().cloned().collect(),
                ..Visibility::default()
            },
        }
    }

    /// The settings as a repro stores them.
    pub fn to_saved(&self, runtime: &Runtime) -> View {
        let differs = |held: &Camera| self.is_cull_camera_frozen || held != runtime.camera();
        View {
            camera: self.held_camera.filter(differs).map(Into::into),
            is_cull_camera_frozen: self.is_cull_camera_frozen,
            environment: self.environment(runtime),
            isolated: self.visibility.isolated.iter().cloned().collect(),
            hidden: self.visibility.hidden.iter().cloned().collect(),
        }
    }

    pub(super) fn camera(&self, runtime: &Runtime) -> Camera {
        self.held_camera.unwrap_or(*runtime.camera())
    }

    /// Moves the picture's camera. Returns the input to record, if the cull camera must move too.
    pub(super) fn move_camera(&mut self, change: CameraChange, runtime: &Runtime) -> Option<Input> {
        let moved = self.camera(runtime).with_change(change);
        if !moved.clip_from_world().is_finite() || !moved.position.distance(moved.target).is_normal() {
            return None;
        }
        if change.position.is_some() || self.held_camera.is_some() {
            self.held_camera = Some(moved);
        }
        let moves_cull_camera =
            !self.is_cull_camera_frozen && runtime.camera().with_change(change) != *runtime.camera();
        moves_cull_camera.then_some(Input::Camera(change))
    }

    /// Whether the picture's camera moves as it was recorded or scripted.
    pub fn follows_recorded_camera(&self) -> bool {
        self.held_camera.is_none()
    }

    /// Lets the picture follow the recorded camera again, unless the cull camera is frozen.
    pub fn follow_recorded_camera(&mut self) {
        if !self.is_cull_camera_frozen {
            self.held_camera = None;
        }
    }

    pub fn is_cull_camera_frozen(&self) -> bool {
        self.is_cull_camera_frozen
    }

    pub(super) fn set_cull_camera_frozen(&mut self, frozen: bool) {
        self.is_cull_camera_frozen = frozen;
    }

    pub fn stage_choice(&self) -> StageChoice {
        self.stage_choice
    }

    pub fn choose_stage(&mut self, choice: StageChoice) {
        self.stage_choice = choice;
    }

    /// The scene's environment, with the viewer's choices on top.
    pub(super) fn environment(&self, runtime: &Runtime) -> Environment {
        let authored = runtime.compiled_scene().scene.environment;
        Environment {
            kind: self.stage_choice.kind.unwrap_or(authored.kind),
            lighting: self.stage_choice.lighting.unwrap_or(authored.lighting),
            tone_map: self.stage_choice.tone_map.unwrap_or(authored.tone_map),
            exposure: self.stage_choice.exposure.unwrap_or(authored.exposure),
            bloom: self.stage_choice.bloom.unwrap_or(authored.bloom),
            ..authored
        }
    }

    /// Leaves the models and the panorama out of the picture. The panorama still lights the particles.
    pub fn set_scenery_hidden(&mut self, hidden: bool) {
        self.is_scenery_hidden = hidden;
    }

    /// The models and the panorama of the picture.
    pub(super) fn scenery(&self, runtime: &Runtime) -> Scenery {
        let scenery = scenery_at(runtime.compiled_scene(), runtime.models(), &self.environment(runtime));
        if self.is_scenery_hidden {
            Scenery { panorama: scenery.panorama, is_panorama_hidden: true, ..Scenery::default() }
        } else {
            scenery
        }
    }

    pub(super) fn visibility(&self) -> &Visibility {
        &self.visibility
    }

    pub(super) fn set_visibility(&mut self, visibility: Visibility) {
        self.visibility = visibility;
    }
}

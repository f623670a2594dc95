//! Keeps a small bake of what plays up to date, and plays it beside the live effect, for as long as the window asks.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use glam::Vec3;
use image::RgbImage;

use super::{
    background::{BackgroundTask, CancelToken, Waker},
    cost::{SETTLE_TIME, SettingsKey},
};
use crate::{
    effect::{
        diagnostic::{Diagnostic, Result},
        source::{BakeCamera, Camera, Environment},
    },
    session::{Fork, Session},
    tools::capture::{BakePlan, BakePreview, CardComparison, Flipbook, Framing, PreviewStep, SheetKind},
};

/// The two pictures are drawn at most this often, and with this many pixels on their longer side.
const FRAME_TIME: Duration = Duration::from_millis(25);
const PICTURE_SIDE: u32 = 320;

/// Asks for the preview of a bake.
#[derive(Clone, Debug, PartialEq)]
pub struct BakeQuery {
    pub plan: BakePlan,
    pub controls: CardControls,
}

/// What can change without baking again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CardControls {
    /// The direction to the light along the picture's right, up and front, or `None` for the scene's light.
    pub to_light: Option<Vec3>,
    /// The frame that is shown. Without it, the card plays whenever the viewport does.
    pub held_frame: Option<u32>,
}

/// The sheets of a preview, and what has been measured in them.
pub struct PreviewedSheets {
    pub flipbook: Flipbook,
    pub pictures: BTreeMap<SheetKind, RgbImage>,
}

/// The newest preview, and the state of the next one.
#[derive(Clone, Default)]
pub struct BakeStatus {
    /// How far the next preview has come, from 0 to 1. Until it is done, the rest may belong to the last one.
    pub progress: Option<f32>,
    pub framing: Option<Arc<Framing>>,
    pub sheets: Option<Arc<PreviewedSheets>>,
    pub comparison: Option<Arc<CardComparison>>,
    pub failure: Option<Diagnostic>,
}

/// Everything that a preview depends on.
#[derive(Clone, PartialEq)]
struct BakeKey {
    settings: SettingsKey,
    plan: BakePlan,
    environment: Environment,
    /// The camera, if the bake takes it as it is and the user has moved it.
    camera: Option<Camera>,
}

/// What the session's thread and the preview's tell each other.
#[derive(Default)]
struct Shared {
    controls: CardControls,
    is_playing: bool,
    status: BakeStatus,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub struct BakePreviewer {
    /// The task plays the card until it is cancelled, so it has a result only if it fails.
    task: BackgroundTask<BakeKey, ()>,
    key: Option<BakeKey>,
    /// Each run has one of its own, so that a cancelled run cannot change the next one's status.
    shared: Arc<Mutex<Shared>>,
}

impl BakePreviewer {
    /// Ends the preview, and frees what it holds.
    pub fn reset(&mut self) {
        self.task.reset();
        self.key = None;
        self.shared = Arc::default();
    }

    /// Passes the controls on, and bakes again if anything that the preview depends on has changed.
    pub fn update(&mut self, session: &Session, query: &BakeQuery, is_playing: bool, waker: &Waker) -> Result<()> {
        let has_own_camera = query.plan.camera == BakeCamera::Scene && !session.view().follows_recorded_camera();
        let key = BakeKey {
            settings: SettingsKey::of(session),
            plan: query.plan.clone(),
            environment: session.environment(),
            camera: has_own_camera.then(|| Camera { aspect: 1.0, ..session.camera() }),
        };
        if self.key.replace(key.clone()).as_ref() != Some(&key) {
            self.task.reset();
            let status = BakeStatus { progress: Some(0.0), failure: None, ..self.status() };
            self.shared = Arc::new(Mutex::new(Shared { status, ..Shared::default() }));
        }
        self.task.update(key, waker, || {
            // A copy that does not fit on the device is the preview's failure, and must not stop the viewport.
            let copy = session.fork(Fork::PresentSettings);
            let (plan, shared, wake) = (query.plan.clone(), Arc::clone(&self.shared), Arc::clone(waker));
            Ok(move |token: &CancelToken| PreviewRun { shared, wake, token }.bake_and_play(copy?, &plan))
        })?;
        let mut shared = lock(&self.shared);
        (shared.controls, shared.is_playing) = (query.controls, is_playing);
        if let Some(Err(failure)) = self.task.take_result() {
            shared.status = BakeStatus { failure: Some(failure), ..BakeStatus::default() };
        }
        Ok(())
    }

    pub fn status(&self) -> BakeStatus {
        lock(&self.shared).status.clone()
    }
}

/// The preview's own thread.
struct PreviewRun<'a> {
    shared: Arc<Mutex<Shared>>,
    wake: Waker,
    token: &'a CancelToken,
}

impl PreviewRun<'_> {
    fn publish(&self, change: impl FnOnce(&mut BakeStatus)) {
        change(&mut lock(&self.shared).status);
        (self.wake)();
    }

    fn bake_and_play(&self, session: Session, plan: &BakePlan) -> Result<()> {
        std::thread::sleep(SETTLE_TIME);
        if self.token.is_cancelled() {
            return Ok(());
        }
        let mut reported = 0.0;
        let preview = BakePreview::new(session, plan, &mut |step| {
            match step {
                PreviewStep::Framed(framing) => self.publish(|status| status.framing = Some(Arc::new(framing.clone()))),
                // Each report redraws the window.
                PreviewStep::Progress(share) if share >= reported + 0.05 => {
                    reported = share;
                    self.publish(|status| status.progress = Some(share));
                }
                PreviewStep::Progress(_) => {}
            }
            !self.token.is_cancelled()
        })?;
        let Some(preview) = preview else { return Ok(()) };
        let sheets = PreviewedSheets { flipbook: preview.flipbook.clone(), pictures: preview.sheet_pictures() };
        self.publish(|status| (status.sheets, status.progress) = (Some(Arc::new(sheets)), None));
        self.play(preview)
    }

    /// Draws the live effect and the card whenever the time or the light has changed.
    fn play(&self, mut preview: BakePreview) -> Result<()> {
        let Framing { fps, layout, .. } = preview.flipbook.framing;
        // A bake that plays once ends at its last frame, and a loop goes on to its first.
        let length = f64::from(layout.frames - u32::from(!preview.flipbook.plan.settings.loops)).max(1e-3);
        // A paused card starts well into the effect, where there is something to see.
        let mut frame = (length / 3.0).floor();
        let mut shown = None;
        while !self.token.is_cancelled() {
            let started = Instant::now();
            let Shared { controls: CardControls { to_light, held_frame }, is_playing, .. } = *lock(&self.shared);
            frame = held_frame.map_or(frame, |held| f64::from(held.min(layout.frames - 1)));
            if shown.replace((frame, to_light)) != Some((frame, to_light)) {
                let comparison = preview.compare(frame, to_light, PICTURE_SIDE)?;
                self.publish(|status| status.comparison = Some(Arc::new(comparison)));
            }
            // The rest is at least as long as the work, so the viewport has the GPU for half of the time.
            std::thread::sleep(FRAME_TIME.saturating_sub(started.elapsed()).max(started.elapsed().min(SETTLE_TIME)));
            if is_playing {
                frame = (frame + started.elapsed().as_secs_f64() * fps) % length;
            }
        }
        Ok(())
    }
}

//! Keeps a profile of what plays up to date, on a copy of the session, for as long as the window asks for one.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::{Duration, Instant},
};

use glam::UVec2;

use super::background::{BackgroundTask, CancelToken, RevisionKey, Waker};
use crate::{
    effect::{
        diagnostic::Result,
        source::{Action, Camera, Input},
    },
    session::{Session, Visibility},
    tools::profile::{Profile, ProfileRequest, profile},
};

/// A measurement starts with this pause. A drag of the camera or of a parameter cancels each measurement at once, and
/// the pause keeps it from copying the session in every frame.
pub(super) const SETTLE_TIME: Duration = Duration::from_millis(300);
/// After working for this long, the profiler rests for as long as it has worked, so the viewport has the GPU for at
/// least half of the time.
const WORK_SLICE: Duration = Duration::from_millis(4);
const MAX_REST: Duration = Duration::from_millis(250);
/// Progress is reported in steps of this many percent, because each report redraws the window.
const PROGRESS_STEP: u32 = 5;

/// Asks for a profile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CostQuery {
    pub size: UVec2,
    /// A new number measures again, although nothing has changed.
    pub attempt: u32,
}

/// The newest profile, and the state of the next one.
#[derive(Clone, Default)]
pub struct CostStatus {
    pub profile: Option<Result<Arc<Profile>>>,
    /// Whether the effect or the view has changed since `profile` was measured.
    pub is_stale: bool,
    /// How far the running measurement has come, from 0 to 1.
    pub progress: Option<f32>,
}

/// All that decides how a copy of a session plays with its present settings, apart from the camera. What a scene's
/// script does belongs to the revision.
#[derive(Clone, PartialEq)]
pub(super) struct SettingsKey {
    revision: RevisionKey,
    /// The seeds, parameters and masks that the user has set.
    inputs: Vec<Input>,
    left_out: Visibility,
}

/// Everything that a profile depends on.
#[derive(Clone, PartialEq)]
struct CostKey {
    settings: SettingsKey,
    query: CostQuery,
    /// The camera, if the user has moved it.
    camera: Option<Camera>,
}

/// Whether an input sets something that a profile applies from its first tick on.
pub fn is_setting(input: &Input) -> bool {
    matches!(input, Input::Player(_, Action::Seed(_) | Action::Set(_) | Action::Mask(..)))
}

impl SettingsKey {
    pub fn of(session: &Session) -> Self {
        let inputs = session.timeline().inputs().entries().iter().map(|timed| &timed.input);
        Self {
            revision: RevisionKey::of(session),
            inputs: inputs.filter(|input| is_setting(input)).cloned().collect(),
            left_out: Visibility { muted: Default::default(), ..session.visibility() },
        }
    }
}

impl CostKey {
    fn of(session: &Session, query: CostQuery) -> Self {
        Self {
            settings: SettingsKey::of(session),
            query,
            // The viewport's shape is left out, because the profile has a size of its own.
            camera: (!session.view().follows_recorded_camera()).then(|| Camera { aspect: 1.0, ..session.camera() }),
        }
    }
}

#[derive(Default)]
pub struct CostMeter {
    /// The task's result is `None` if it was cancelled.
    task: BackgroundTask<CostKey, Option<Arc<Profile>>>,
    /// What the running or the last measurement is of.
    key: Option<CostKey>,
    percent_done: Arc<AtomicU32>,
    status: CostStatus,
}

impl CostMeter {
    /// Cancels the running measurement. A finished one is kept, for when it is asked for again.
    pub fn cancel(&mut self) {
        if self.task.is_running() {
            self.task.reset();
        }
        self.status.progress = None;
    }

    /// Drops the profile, because another effect or scene has been opened.
    pub fn reset(&mut self) {
        self.task.reset();
        self.key = None;
        self.status = CostStatus::default();
    }

    /// Collects a finished profile, and starts a new one if anything that it depends on has changed.
    pub fn update(&mut self, session: &Session, query: CostQuery, waker: &Waker) -> Result<()> {
        let key = CostKey::of(session, query);
        // A measurement that has just finished belongs to the old key, so it is collected first.
        self.task.poll();
        if let Some(result) = self.task.take_result() {
            self.status.profile = result.map(Arc::unwrap_or_clone).transpose();
            self.status.is_stale = false;
        }
        if self.key.replace(key.clone()).as_ref() != Some(&key) {
            self.status.is_stale = true;
            self.percent_done = Arc::default();
        }
        self.task.update(key, waker, || {
            // A copy that does not fit on the device is the profile's failure, and must not stop the viewport.
            let copy = session.fork_to_measure();
            let (percent_done, wake) = (Arc::clone(&self.percent_done), Arc::clone(waker));
            Ok(move |token: &CancelToken| {
                std::thread::sleep(SETTLE_TIME);
                if token.is_cancelled() {
                    return Ok(None);
                }
                let mut working_since = Instant::now();
                let measured = profile(&mut copy?, ProfileRequest { size: query.size, seconds: None }, &mut |done| {
                    let percent = (done * 100.0) as u32 / PROGRESS_STEP * PROGRESS_STEP;
                    if percent_done.swap(percent, Ordering::Relaxed) != percent {
                        wake();
                    }
                    if working_since.elapsed() >= WORK_SLICE {
                        std::thread::sleep(working_since.elapsed().min(MAX_REST));
                        working_since = Instant::now();
                    }
                    !token.is_cancelled()
                });
                Ok(measured?.map(Arc::new))
            })
        })?;
        self.status.progress = self.task.is_running().then(|| self.percent_done.load(Ordering::Relaxed) as f32 / 100.0);
        Ok(())
    }

    pub fn status(&self) -> CostStatus {
        self.status.clone()
    }
}

//! Keeps a pinned revision, A, in step with the live revision, B, and finds where they first differ.

use glam::UVec2;

use super::background::{BackgroundTask, CancelToken, RevisionKey, Waker};
use crate::{
    effect::diagnostic::Result,
    project::CompiledScene,
    session::{Coloring, DebugView, Fork, Picture, Session},
    tools::capture::{Difference, first_difference},
};

/// The search covers as many ticks as have been played, within these limits.
const MIN_SEARCH_TICKS: u32 = 300;
const MAX_SEARCH_TICKS: u32 = 3600;

/// The state of the search for the first tick at which A and B differ.
#[derive(Clone, Debug, PartialEq)]
pub enum DifferenceSearch {
    /// B simulates with the same JSON and WGSL as A, so there is nothing to search for.
    Unchanged,
    Running,
    Found(Difference),
    /// No particle differs within this many ticks.
    Same(u32),
    Failed(String),
}

/// What the window shows of a comparison.
#[derive(Clone)]
pub struct ComparisonStatus {
    /// The picture of A, at the same tick and from the same camera as B.
    pub picture: Option<Picture>,
    pub search: DifferenceSearch,
}

pub struct Comparison {
    pinned: Session,
    picture: Option<Picture>,
    search: BackgroundTask<RevisionKey, DifferenceSearch>,
}

fn simulates_alike(a: &CompiledScene, b: &CompiledScene) -> bool {
    let fingerprints =
        |compiled: &CompiledScene| compiled.effects.iter().map(|effect| effect.fingerprint.clone()).collect::<Vec<_>>();
    fingerprints(a) == fingerprints(b) && a.scene.to_text() == b.scene.to_text()
}

impl Comparison {
    pub fn pin(session: &Session) -> Result<Self> {
        Ok(Self { pinned: session.fork(Fork::Alongside)?, picture: None, search: BackgroundTask::default() })
    }

    /// Simulates A a bounded step towards the playhead of `live`. Returns true once it is there.
    pub fn catch_up(&mut self, live: &Session) -> Result<bool> {
        self.pinned.recovering(|pinned| {
            pinned.follow(live);
            pinned.catch_up()
        })
    }

    pub fn is_behind(&self) -> bool {
        self.pinned.timeline().progress().is_some()
    }

    pub fn draw(&mut self, size: UVec2, view: DebugView, coloring: &Coloring) -> Result<()> {
        self.picture = Some(self.pinned.draw_as(size, view, coloring)?);
        Ok(())
    }

    /// Starts the search for the first difference from `live`, unless it has been done for that revision.
    pub fn update_search(&mut self, live: &Session, waker: &Waker) -> Result<()> {
        self.search.update(RevisionKey::of(live), waker, || {
            let copies = match simulates_alike(live.compiled_scene(), self.pinned.compiled_scene()) {
                true => None,
                false => Some((self.pinned.fork(Fork::Alongside)?, live.fork(Fork::Alongside)?)),
            };
            let ticks = live.timeline().furthest().clamp(MIN_SEARCH_TICKS, MAX_SEARCH_TICKS);
            Ok(move |token: &CancelToken| {
                let Some((mut a, mut b)) = copies else { return Ok(DifferenceSearch::Unchanged) };
                let difference = first_difference(&mut a, &mut b, ticks, |_| !token.is_cancelled())?;
                Ok(difference.map_or(DifferenceSearch::Same(ticks), DifferenceSearch::Found))
            })
        })
    }

    pub fn status(&self) -> ComparisonStatus {
        let search = match self.search.result().filter(|_| !self.search.is_running()) {
            Some(Ok(search)) => DifferenceSearch::clone(&search),
            Some(Err(error)) => DifferenceSearch::Failed(error.message.to_string()),
            None => DifferenceSearch::Running,
        };
        ComparisonStatus { picture: self.picture.clone(), search }
    }
}

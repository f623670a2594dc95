//! Checks the repairs of the Lab's findings in the background, and draws the one that the user is looking at.

use std::sync::Arc;

use super::background::{BackgroundTask, CancelToken, RevisionKey, Waker};
use crate::{
    effect::diagnostic::Result,
    engine::runtime::TickRate,
    project::Folder,
    session::{Fork, Session},
    tools::analysis::{CheckedFinding, FindingKind, RepairChecker, RepairPictures, Report, repair_pictures},
};

/// A repair is shown at most this far into its effect, so that drawing it stays quick.
const MAX_PICTURE_TICK: u32 = 600;

/// The findings of one report, with their repairs.
pub struct CheckedReport {
    pub report: Arc<Report>,
    pub findings: Vec<CheckedFinding>,
}

/// The pictures of one finding's repair.
pub struct RepairPreview {
    pub checked: Arc<CheckedReport>,
    /// The index of the finding.
    pub finding: usize,
    pub tick: u32,
    /// The tick rate of the pictures, if it is not the session's.
    pub other_rate: Option<TickRate>,
    pub pictures: RepairPictures,
}

/// Identifies a result by where it is in memory. Holding it keeps that place from being used again.
struct Identity<T>(Arc<T>);

impl<T> PartialEq for Identity<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Default)]
pub struct Repairs {
    check: BackgroundTask<(RevisionKey, Identity<Report>), CheckedReport>,
    preview: BackgroundTask<(Identity<CheckedReport>, usize), RepairPreview>,
}

impl Repairs {
    pub fn reset(&mut self) {
        self.check.reset();
        self.preview.reset();
    }

    /// Checks the repairs of `report`, which must be that of the revision that `session` plays. `previewed` is the index of
    /// the finding whose repair is to be drawn.
    pub fn update(
        &mut self,
        session: &Session,
        folder: &Folder,
        report: Arc<Report>,
        previewed: Option<usize>,
        waker: &Waker,
    ) -> Result<()> {
        self.check.update((RevisionKey::of(session), Identity(Arc::clone(&report))), waker, || {
            let (snapshot, folder, report) = (session.scene_snapshot(), folder.fresh_view(), Arc::clone(&report));
            Ok(move |token: &CancelToken| {
                let checker = RepairChecker { snapshot: &snapshot, folder: &folder, report: &report };
                Ok(CheckedReport { findings: checker.check_all(|| !token.is_cancelled())?, report })
            })
        })?;
        let checked = self.checked().filter(|checked| Arc::ptr_eq(&checked.report, &report));
        let Some((checked, index)) = checked.zip(previewed) else { return Ok(()) };
        let Some(CheckedFinding { effect, finding, repair: Some(repair) }) = checked.findings.get(index).cloned()
        else {
            return Ok(());
        };
        self.preview.update((Identity(Arc::clone(&checked)), index), waker, || {
            let copy = session.fork(Fork::PresentSettings)?;
            let fullest_ticks = report.analysis_of(effect, &finding.emitter).map(|before| before.fullest_tick);
            let tick = fullest_ticks.unwrap_or(1).min(MAX_PICTURE_TICK);
            // A dependence on the tick rate shows only at another rate.
            let other_rate = TickRate::new(session.runtime().rate().hz() * 2.0)
                .filter(|_| finding.kind == FindingKind::TickRateDependent);
            Ok(move |_: &CancelToken| {
                let pictures = repair_pictures(copy, &repair, tick, other_rate)?;
                Ok(RepairPreview { checked, finding: index, tick, other_rate, pictures })
            })
        })
    }

    /// The newest report whose repairs have been checked.
    pub fn checked(&self) -> Option<Arc<CheckedReport>> {
        self.check.result().and_then(Result::ok)
    }

    pub fn preview(&self) -> Option<Result<Arc<RepairPreview>>> {
        self.preview.result()
    }
}

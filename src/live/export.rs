//! Runs one export at a time in the background, on a copy of the session, while the original plays on.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use super::background::{BackgroundTask, CancelToken, Waker};
use crate::{
    effect::diagnostic::Result,
    project::conflicting_files,
    session::{Fork, Session},
    tools::capture::{ExportRequest, Exported, export},
};

#[derive(Clone, Debug)]
pub struct ExportJob {
    pub request: ExportRequest,
    /// If true, the request's times refer to the recording. Otherwise the effect restarts with its current settings.
    pub is_recorded: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExportProgress {
    pub frames_done: u32,
    pub frame_count: u32,
}

/// The state of the latest export.
#[derive(Clone, Debug)]
pub enum ExportStatus {
    Running(ExportProgress),
    Finished(Result<Exported>),
    /// Nothing was written, because protected files would have been replaced.
    Refused,
}

/// An export that protected files were in the way of.
pub struct RefusedExport {
    pub files: Vec<PathBuf>,
    /// The same job, with permission to replace those files.
    pub retry: ExportJob,
}

#[derive(Default)]
pub struct Exporter {
    /// The task's result is `None` if the export was cancelled.
    task: BackgroundTask<(), Option<Exported>>,
    job: Option<ExportJob>,
    progress: Arc<Mutex<ExportProgress>>,
    last_result: Option<ExportStatus>,
}

impl Exporter {
    /// Starts `job`. This does nothing while another export is running.
    pub fn start(&mut self, session: &Session, job: ExportJob, waker: &Waker) -> Result<()> {
        if self.task.is_running() {
            return Ok(());
        }
        self.cancel();
        self.job = Some(job.clone());
        self.progress = Arc::default();
        let (shared_progress, wake) = (Arc::clone(&self.progress), Arc::clone(waker));
        self.task.update((), waker, || {
            let mut copy =
                if job.is_recorded { session.fork(Fork::Offline) } else { session.fork(Fork::PresentSettings) }?;
            Ok(move |token: &CancelToken| {
                // If the folder cannot be created, the export fails too and reports the reason.
                _ = job.request.path.parent().map(std::fs::create_dir_all);
                export(&mut copy, &job.request, &mut |frames_done, frame_count| {
                    let progress = ExportProgress { frames_done, frame_count };
                    let mut shared = shared_progress.lock().unwrap_or_else(PoisonError::into_inner);
                    if std::mem::replace(&mut *shared, progress) != progress {
                        wake();
                    }
                    !token.is_cancelled()
                })
            })
        })
    }

    pub fn cancel(&mut self) {
        self.task.reset();
        self.last_result = None;
    }

    /// Collects the result of an export that has just ended, and returns its refusal if it was refused.
    pub fn poll(&mut self) -> Option<RefusedExport> {
        self.task.poll();
        let result = self.task.take_result()?.map(Arc::unwrap_or_clone);
        let mut retry = self.job.take()?;
        let Some(files) = result.as_ref().err().and_then(conflicting_files) else {
            self.last_result = result.transpose().map(ExportStatus::Finished);
            return None;
        };
        self.last_result = Some(ExportStatus::Refused);
        retry.request.overwrite = retry.request.overwrite.extended_with(&files);
        Some(RefusedExport { files, retry })
    }

    pub fn status(&self) -> Option<ExportStatus> {
        if self.task.is_running() {
            return Some(ExportStatus::Running(*self.progress.lock().unwrap_or_else(PoisonError::into_inner)));
        }
        self.last_result.clone()
    }
}

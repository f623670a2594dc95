//! Drives the thread that the window uses, and waits for it.

use std::{
    sync::{Arc, mpsc},
    time::Duration,
};

use tempfile::TempDir;

use super::{measure::SIZE, workloads::SCENE};
use crate::{
    diagnostic::Outcome,
    edit::Documents,
    gpu::{self, Gpu},
    live::{Command, Live, Status},
    project::{Project, create_files, unwritable},
};

/// The module of a workload's first effect.
pub(super) const MODULE: &str = "0.vfx.wgsl";

/// A live session that can be waited for.
pub(super) struct Watched {
    pub live: Live,
    news: mpsc::Receiver<()>,
}

impl Watched {
    pub fn open(gpu: &Gpu, path: std::path::PathBuf) -> Outcome<Self> {
        let (tell, news) = mpsc::channel();
        let watched = Self { live: Live::start(gpu, move || _ = tell.send(())), news };
        watched.live.send(Command::Viewport(Some(SIZE)));
        watched.live.send(Command::open(path));
        watched.until(|status| status.playback.is_some()).map(|_| watched)
    }

    pub fn until(&self, mut holds: impl FnMut(&Status) -> bool) -> Outcome<Arc<Status>> {
        loop {
            let status = self.live.status();
            match status.problems.iter().find(|problem| problem.is_error()) {
                Some(error) => return Err(error.clone()),
                None if status.progress.is_none() && holds(&status) => return Ok(status),
                None => self.news.recv_timeout(Duration::from_secs(600)).map_err(gpu::failed)?,
            }
        }
    }

    /// Opens a copy of a workload's files, to be edited. The copy lasts as long as its folder.
    pub fn copy_of(gpu: &Gpu, project: &Project) -> Outcome<(Self, Documents, TempDir)> {
        let folder = tempfile::tempdir().map_err(|error| unwritable(&std::env::temp_dir(), &error))?;
        create_files(folder.path(), &project.load().files)?;
        let watched = Self::open(gpu, folder.path().join(SCENE))?;
        let documents = Documents::new(&watched.live.status().project.clone().expect("it is open").folder);
        Ok((watched, documents, folder))
    }

    /// Sends the unsaved edits, and waits until their picture is finished.
    pub fn show_edits(&self, documents: &mut Documents) -> Outcome<()> {
        let Some(edits) = documents.take_edits() else { return Ok(()) };
        let (on_shown, shown) = mpsc::channel();
        self.live.send(Command::Edit { edits, on_shown: Some(on_shown) });
        let mut is_shown = false;
        self.until(|_| {
            is_shown |= shown.try_recv().is_ok();
            is_shown
        })
        .map(drop)
    }

    /// Pauses at `tick`, and waits until the session is there and has no work left.
    pub fn pause_at(&self, tick: u32) -> Outcome<Arc<Status>> {
        self.live.send(Command::Play(false));
        self.live.request(Command::Seek(tick)).recv().map_err(gpu::failed)?;
        self.until(|status| status.timeline.playhead == tick && !status.lab.is_measuring)
    }
}

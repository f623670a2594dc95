//! Drives the live worker thread that the window uses, with blocking calls, so that workloads can time its responses.

use std::{
    sync::{Arc, mpsc},
    time::Duration,
};

use tempfile::TempDir;

use super::workloads::{SCENE, VIEWPORT_SIZE};
use crate::{
    device::{self, Device},
    edit::Documents,
    effect::diagnostic::Result,
    live::{Command, Live, Status},
    project::{Project, create_files, unwritable},
};

/// The file name of the WGSL module of a workload's first effect.
pub(super) const MODULE: &str = "0.vfx.wgsl";

/// A live session whose status can be waited for.
pub(crate) struct LiveDriver {
    pub live: Live,
    /// Receives a message whenever the worker publishes a new status.
    status_changes: mpsc::Receiver<()>,
}

impl LiveDriver {
    /// Starts a worker on `path`, and waits until the scene has loaded.
    pub fn open(gpu: &Device, path: std::path::PathBuf) -> Result<Self> {
        let (notify, status_changes) = mpsc::channel();
        let driver = Self { live: Live::start(gpu.clone(), move || _ = notify.send(())), status_changes };
        driver.live.send(Command::Viewport(Some(VIEWPORT_SIZE)));
        driver.live.send(Command::open(path));
        driver.wait_until(|status| status.playback.is_some()).map(|_| driver)
    }

    /// Blocks until the worker has no work in progress and its status meets `condition`. Fails if the worker reports an
    /// error.
    pub fn wait_until(&self, mut condition: impl FnMut(&Status) -> bool) -> Result<Arc<Status>> {
        loop {
            let status = self.live.status();
            match status.problems.iter().find(|problem| problem.is_error()) {
                Some(error) => return Err(error.clone()),
                None if status.progress.is_none() && condition(&status) => return Ok(status),
                None => self.status_changes.recv_timeout(Duration::from_secs(600)).map_err(device::gpu_failure)?,
            }
        }
    }

    /// Opens an editable copy of a workload's files in a temporary folder, which is deleted when the returned `TempDir`
    /// is dropped.
    pub fn open_copy(gpu: &Device, project: &Project) -> Result<(Self, Documents, TempDir)> {
        let folder = tempfile::tempdir().map_err(|error| unwritable(&std::env::temp_dir(), &error))?;
        create_files(folder.path(), &project.load().files)?;
        let driver = Self::open(gpu, folder.path().join(SCENE))?;
        let documents = Documents::new(&driver.live.status().project.clone().expect("it is open").folder);
        Ok((driver, documents, folder))
    }

    /// Sends the unsaved edits, and waits until their picture is finished.
    pub fn show_edits(&self, documents: &mut Documents) -> Result<()> {
        let Some(edits) = documents.take_edits() else { return Ok(()) };
        let (on_shown, shown) = mpsc::channel();
        self.live.send(Command::Edit { edits, on_shown: Some(on_shown) });
        let mut is_shown = false;
        self.wait_until(|_| {
            is_shown |= shown.try_recv().is_ok();
            is_shown
        })
        .map(drop)
    }

    /// Pauses at `tick`, and waits until the session is there and has no work left.
    pub fn pause_at(&self, tick: u32) -> Result<Arc<Status>> {
        self.live.send(Command::Play(false));
        self.live.request(Command::Seek(tick)).recv().map_err(device::gpu_failure)?;
        self.wait_until(|status| status.timeline.playhead == tick && !status.lab.is_measuring)
    }
}

//! The files that the window writes from a session: repros, recorded scenes and tables.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use glam::UVec2;

use super::{Command, Table};
use crate::{
    capture::capture,
    diagnostic::{Diagnostic, Outcome},
    project::{
        Files, Output, Overwrite, Replace, create_files, files_in_the_way, folder_and_name, free_name,
        paths::{SCENE, stem},
    },
    session::{Session, write_csv},
};

/// A write that would have replaced protected files. The window asks about each refusal once.
#[derive(Debug)]
pub struct Refusal {
    pub files: Vec<PathBuf>,
    /// Writes again, and replaces those files.
    pub retry: Command,
    was_asked: AtomicBool,
}

impl Refusal {
    /// `None` if `error` has another cause. `retry` is given what was `agreed` before, and these files.
    pub fn of(error: &Diagnostic, agreed: &Overwrite, retry: impl FnOnce(Overwrite) -> Command) -> Option<Arc<Self>> {
        let files = files_in_the_way(error)?;
        Some(Arc::new(Self { retry: retry(agreed.and(&files)), files, was_asked: AtomicBool::new(false) }))
    }

    /// True the first time that it is called.
    pub fn take_question(&self) -> bool {
        !self.was_asked.swap(true, Ordering::Relaxed)
    }
}

/// Writes to `repros` under the project's root or, for what is not on disk, under the home folder.
pub fn save_repro(session: &mut Session, viewport: Option<UVec2>, note: &str) -> Outcome<PathBuf> {
    let bytes = capture(session, viewport.unwrap_or(UVec2::new(960, 540)), note)?.to_bytes();
    let show = session.show();
    let folder = show
        .location
        .as_ref()
        .map_or_else(|| etcetera::home_dir().unwrap_or_default().join("Emberscope repros"), |root| root.join("repros"));
    let stem = format!("{}-tick-{}", stem(&show.title), session.playhead());
    let file = |name: &str| format!("{name}.vfxrepro");
    let name = file(&free_name(&stem, |name| folder.join(file(name)).exists()));
    create_files(&folder, &Files::from([(name.clone(), bytes.into())]))?;
    Ok(folder.join(name))
}

/// `preset` is the name of the preset that is open, if one is.
pub fn save_scene(
    session: &Session,
    mut path: PathBuf,
    preset: Option<&str>,
    overwrite: &Overwrite,
) -> Outcome<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_as_chosen = name.to_lowercase().ends_with(SCENE);
    if !is_as_chosen {
        path.set_file_name(format!("{}.scene.json", name.trim_end_matches(".json")));
    }
    let text = session.show().scene_text(session.recorded_scene(), &path, preset)?;
    let (folder, name) = folder_and_name(&path)?;
    let mut output = Output::new(folder, session.show(), overwrite);
    // In the file dialog, the user has agreed to replace only the very name that was chosen.
    let is_new = path.symlink_metadata().is_err();
    output.add(name, if is_as_chosen || is_new { Replace::UnlessSource } else { Replace::IfOurs });
    output.write(text.as_bytes())?;
    Ok(path)
}

pub fn save_csv(session: &Session, table: &Table, path: PathBuf, overwrite: &Overwrite) -> Outcome<PathBuf> {
    let (rows, mut text) = (table.particles.only(table.rows.as_deref().unwrap_or_default()), Vec::new());
    write_csv(&mut text, session.show(), &[rows]).expect("memory can be written");
    Output::single(&path, session.show(), overwrite)?.write(&text).map(|()| path)
}

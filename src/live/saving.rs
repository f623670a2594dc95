//! The files that the window writes from a session: repros, recorded scenes and tables.

use std::path::PathBuf;

use glam::UVec2;

use super::Table;
use crate::{
    capture::capture,
    diagnostic::Outcome,
    project::{
        Files, create_files, free_name,
        paths::{SCENE, stem},
        write_file,
    },
    session::{Session, write_csv},
};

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
pub fn save_scene(session: &Session, mut path: PathBuf, preset: Option<&str>) -> Outcome<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_as_chosen = name.to_lowercase().ends_with(SCENE);
    if !is_as_chosen {
        path.set_file_name(format!("{}.scene.json", name.trim_end_matches(".json")));
    }
    let text = session.show().scene_text(session.recorded_scene(), &path, preset)?;
    match (path.parent(), path.file_name()) {
        // The user has agreed to replace only the very name that was chosen.
        (Some(folder), Some(name)) if !is_as_chosen => {
            create_files(folder, &Files::from([(name.to_string_lossy().into_owned(), text.into_bytes().into())]))?
        }
        _ => write_file(&path, text.as_bytes())?,
    }
    Ok(path)
}

pub fn save_csv(session: &Session, table: &Table, path: PathBuf) -> Outcome<PathBuf> {
    let (rows, mut text) = (table.particles.only(table.rows.as_deref().unwrap_or_default()), Vec::new());
    write_csv(&mut text, session.show(), &[rows]).expect("memory can be written");
    write_file(&path, &text).map(|()| path)
}

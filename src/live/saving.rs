//! Writes the files that come from a session: repros, recorded scenes, tables, packs and unpacked repros.

use std::{path::PathBuf, sync::Arc};

use glam::UVec2;

use super::lab::ParticleRows;
use crate::{
    effect::diagnostic::{Diagnostic, Result},
    project::{
        Files, Output, Overwrite, Replace, conflicting_files, create_files, export_pack, folder_and_name, free_name,
        paths::{SCENE, stem},
    },
    session::{Session, write_csv},
    tools::capture::{capture, unpack},
};

#[derive(Clone, Debug)]
pub enum SaveRequest {
    /// Captures a repro of the current moment, under a file name that is not taken yet.
    Repro { note: String },
    /// Writes the scene with its recorded inputs.
    Scene(PathBuf),
    /// Writes the rows of the particle table.
    Csv(PathBuf),
    /// Writes a player's effect as a ForgeaX pack.
    Pack { player: usize, path: PathBuf },
    /// Writes the open repro's files to this folder, and opens them.
    Unpack(PathBuf),
}

/// What a save reads from.
pub struct SaveSource<'a> {
    pub session: &'a mut Session,
    pub viewport_size: Option<UVec2>,
    /// The name of the open preset, if a preset is open.
    pub preset: Option<&'a str>,
    pub table: Option<Arc<ParticleRows>>,
}

/// What remains to be done after a save.
pub enum FollowUp {
    Open(PathBuf),
    /// Nothing was written, and the user must be asked whether to replace these files.
    ConfirmOverwrite(Vec<PathBuf>),
}

/// Carries out saves, and keeps the result of the latest for the window to show.
#[derive(Default)]
pub struct Saver {
    last_save: Option<Result<PathBuf>>,
    pack_losses: Vec<Diagnostic>,
}

impl Saver {
    /// A failure is only kept for the window to show, because it is no reason to stop playing.
    pub fn save(&mut self, request: SaveRequest, overwrite: &Overwrite, source: SaveSource<'_>) -> Option<FollowUp> {
        let SaveSource { session, viewport_size, preset, table } = source;
        let mut follow_up = None;
        self.last_save = match request {
            SaveRequest::Repro { note } => Some(save_repro(session, viewport_size, &note)),
            SaveRequest::Scene(path) => Some(save_scene(session, path, preset, overwrite)),
            SaveRequest::Csv(path) => table.map(|table| save_csv(session, &table, path, overwrite)),
            SaveRequest::Pack { player, path } => {
                self.pack_losses.clear();
                let compiled = session.compiled_scene();
                compiled.player_effects.get(player).map(|&effect| {
                    let losses = export_pack(compiled, &compiled.effects[effect], &path, overwrite);
                    self.pack_losses = losses.map_err(Diagnostic::first)?;
                    Ok(path)
                })
            }
            SaveRequest::Unpack(folder) => {
                let scene = unpack(session.compiled_scene(), &folder, overwrite);
                follow_up = scene.clone().ok().map(FollowUp::Open);
                Some(scene)
            }
        };
        if let Some(files) = self.error().and_then(conflicting_files) {
            self.last_save = None;
            return Some(FollowUp::ConfirmOverwrite(files));
        }
        follow_up
    }

    pub fn last_save(&self) -> Option<&Result<PathBuf>> {
        self.last_save.as_ref()
    }

    pub fn error(&self) -> Option<&Diagnostic> {
        self.last_save.as_ref()?.as_ref().err()
    }

    pub fn pack_losses(&self) -> &[Diagnostic] {
        &self.pack_losses
    }

    pub fn clear_error(&mut self) {
        self.last_save.take_if(|saved| saved.is_err());
    }

    /// Forgets the latest save, because another project is being opened.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Clears the error and the pack's losses, because the user has moved on to other sources.
    pub fn clear_problems(&mut self) {
        self.clear_error();
        self.pack_losses.clear();
    }
}

/// Writes a repro to `repros` under the project's root or, if the project is not on disk, under the home folder.
fn save_repro(session: &mut Session, viewport: Option<UVec2>, note: &str) -> Result<PathBuf> {
    let bytes = capture(session, viewport.unwrap_or(UVec2::new(960, 540)), note)?.to_bytes();
    let compiled = session.compiled_scene();
    let folder = compiled
        .location
        .as_ref()
        .map_or_else(|| etcetera::home_dir().unwrap_or_default().join("Emberscope repros"), |root| root.join("repros"));
    let stem = format!("{}-tick-{}", stem(&compiled.title), session.timeline().playhead());
    let file = |name: &str| format!("{name}.vfxrepro");
    let name = file(&free_name(&stem, |name| folder.join(file(name)).exists()));
    create_files(&folder, &Files::from([(name.clone(), bytes.into())]))?;
    Ok(folder.join(name))
}

/// Writes the recorded scene, adding `.scene.json` to the name if needed. `preset` names the open preset, if any.
fn save_scene(session: &Session, mut path: PathBuf, preset: Option<&str>, overwrite: &Overwrite) -> Result<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let has_chosen_name = name.to_lowercase().ends_with(SCENE);
    if !has_chosen_name {
        path.set_file_name(format!("{}.scene.json", name.trim_end_matches(".json")));
    }
    let text = session.compiled_scene().scene_text(session.recorded_scene(), &path, preset)?;
    let (folder, name) = folder_and_name(&path)?;
    let mut output = Output::new(folder, session.compiled_scene(), overwrite);
    // In the file dialog, the user has agreed to replace only the very name that was chosen.
    let is_new = path.symlink_metadata().is_err();
    output.add(name, if has_chosen_name || is_new { Replace::UnlessSource } else { Replace::IfUnchangedExport });
    output.write(text.as_bytes())?;
    Ok(path)
}

fn save_csv(session: &Session, table: &ParticleRows, path: PathBuf, overwrite: &Overwrite) -> Result<PathBuf> {
    let (rows, mut text) = (table.particles.subset(table.rows.as_deref().unwrap_or_default()), Vec::new());
    write_csv(&mut text, session.compiled_scene(), &[rows]).expect("memory can be written");
    Output::single(&path, session.compiled_scene(), overwrite)?.write(&text).map(|()| path)
}

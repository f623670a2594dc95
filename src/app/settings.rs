//! The preferences that the window keeps between runs.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use super::dock::Layouts;
use crate::project::write_file;

const MAX_RECENT: usize = 10;

/// Returns the default folder for new files while no project on disk is open.
pub fn default_folder() -> PathBuf {
    etcetera::home_dir().unwrap_or_default().join("Emberscope")
}

#[derive(Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub layouts: Layouts,
    pub window_size: [f32; 2],
    /// The recently opened paths, newest first.
    pub recent: Vec<PathBuf>,
    pub shows_bounds: bool,
    pub shows_fields: bool,
    pub is_side_by_side: bool,
    /// The file that the settings are saved to. Settings that were not loaded from a file are never saved.
    #[serde(skip)]
    file: Option<PathBuf>,
    #[serde(skip)]
    saved: Vec<u8>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            layouts: Layouts::default(),
            window_size: [1440.0, 900.0],
            recent: Vec::new(),
            shows_bounds: false,
            shows_fields: true,
            is_side_by_side: false,
            file: None,
            saved: Vec::new(),
        }
    }
}

impl Settings {
    /// Loads the settings. They are only preferences, so unreadable ones are replaced by the defaults.
    pub fn load() -> Self {
        let file =
            etcetera::choose_base_strategy().ok().map(|folders| folders.config_dir().join("emberscope/window.json"));
        let bytes = file.as_ref().and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        let mut settings: Self = serde_json::from_slice(&bytes).unwrap_or_default();
        settings.layouts.repair();
        Self { file, window_size: settings.window_size.map(|side| side.clamp(320.0, 8192.0)), saved: bytes, ..settings }
    }

    /// Writes the settings if they have changed. A failure loses no work, so it is only logged.
    pub fn save(&mut self) {
        let (Some(file), Ok(bytes)) = (&self.file, serde_json::to_vec(self)) else { return };
        if bytes != self.saved {
            _ = file.parent().map(std::fs::create_dir_all);
            write_file(file, &bytes).unwrap_or_else(|error| log::warn!("{error}"));
            self.saved = bytes;
        }
    }

    pub fn add_recent(&mut self, path: &Path) {
        if let Ok(path) = std::path::absolute(path) {
            self.recent.retain(|known| *known != path);
            self.recent.insert(0, path);
            self.recent.truncate(MAX_RECENT);
            self.save();
        }
    }
}

//! What the window remembers between runs.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use super::dock::Layouts;
use crate::project::write_file;

const MOST_RECENT: usize = 10;

/// Where files go while no project on disk is open.
pub fn own_folder() -> PathBuf {
    etcetera::home_dir().unwrap_or_default().join("Emberscope")
}

#[derive(Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub layouts: Layouts,
    pub window_size: [f32; 2],
    /// The newest first.
    pub recent: Vec<PathBuf>,
    pub shows_bounds: bool,
    pub shows_fields: bool,
    pub is_side_by_side: bool,
    /// Where they are kept; nowhere, unless they were loaded.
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
    /// Settings that cannot be read are only preferences, so the defaults take their place.
    pub fn load() -> Self {
        let file =
            etcetera::choose_base_strategy().ok().map(|folders| folders.config_dir().join("emberscope/window.json"));
        let bytes = file.as_ref().and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        let mut settings: Self = serde_json::from_slice(&bytes).unwrap_or_default();
        settings.layouts.mend();
        Self { file, window_size: settings.window_size.map(|side| side.clamp(320.0, 8192.0)), saved: bytes, ..settings }
    }

    /// Writes them if they have changed. A failure costs no work, so it is only logged.
    pub fn save(&mut self) {
        let (Some(file), Ok(bytes)) = (&self.file, serde_json::to_vec(self)) else { return };
        if bytes != self.saved {
            _ = file.parent().map(std::fs::create_dir_all);
            write_file(file, &bytes).unwrap_or_else(|error| log::warn!("{error}"));
            self.saved = bytes;
        }
    }

    pub fn remember(&mut self, path: &Path) {
        if let Ok(path) = std::path::absolute(path) {
            self.recent.retain(|known| *known != path);
            self.recent.insert(0, path);
            self.recent.truncate(MOST_RECENT);
            self.save();
        }
    }
}

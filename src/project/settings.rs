//! Reads what the project file sets for a project's folder: its budget and its bakes.

use super::Folder;
use crate::effect::{
    diagnostic::Checked,
    source::{BakeSettings, Budget, PROJECT_FILE, ProjectFile},
};

impl Folder {
    fn project_file(&self) -> Checked<Option<ProjectFile>> {
        self.exists(PROJECT_FILE).then(|| ProjectFile::parse(&self.text(PROJECT_FILE)?)).transpose()
    }

    /// Reads the budget in the project file at the root. It has no limits if there is no such file.
    pub fn budget(&self) -> Checked<Budget> {
        Ok(self.project_file()?.map(|file| file.budget).unwrap_or_default())
    }

    /// Reads the settings with which an effect or a scene is baked. They are the defaults if none have been saved.
    pub fn bake_settings(&self, entry: &str) -> Checked<BakeSettings> {
        Ok(self.project_file()?.map(|file| file.bake_settings(entry)).unwrap_or_default())
    }
}

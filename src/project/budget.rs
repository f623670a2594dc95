//! Reads a budget from a project's folder.

use super::Folder;
use crate::effect::{
    diagnostic::Checked,
    source::{Budget, PROJECT_FILE, ProjectFile},
};

impl Folder {
    /// Reads the budget in the project file at the root. It has no limits if there is no such file.
    pub fn budget(&self) -> Checked<Budget> {
        if !self.exists(PROJECT_FILE) {
            return Ok(Budget::default());
        }
        Ok(ProjectFile::parse(&self.text(PROJECT_FILE)?)?.budget)
    }
}

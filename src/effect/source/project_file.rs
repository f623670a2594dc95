//! Reads the project file, which holds the project's budget, its bakes, and substitutes for the assets that only a
//! build script generates.

use std::sync::{Arc, LazyLock};

use super::{
    BakeSettings, Budget,
    format::{Format, json_object, key, map, reference},
    json::SpannedName,
};
use crate::effect::diagnostic::{Checked, Code, SourceFile};

pub const PROJECT_FILE: &str = "emberscope.project.json";
pub(super) const VERSION_KEY: &str = "projectVersion";

json_object! {
    /// A validated project file.
    pub struct ProjectFile {
        /// For each GUID, a built-in or a path from the project file.
        guids: Vec<(String, SpannedName)> = key("guids", map(reference())).default(Vec::new()).always_written(),
        /// The most that each effect or scene of the project may cost.
        pub budget: Budget = key("budget", Budget::format()).hidden_default(Budget::default()),
        /// For each effect or scene, by its path from the project file, how its flipbook is baked.
        bakes: Vec<(String, BakeSettings)> = key("bakes", map(BakeSettings::format())).hidden_default(Vec::new()),
    }
}

static FORMAT: LazyLock<Format<ProjectFile>> = LazyLock::new(|| ProjectFile::keys().file(VERSION_KEY, true));

impl ProjectFile {
    /// Returns the text of a new project file.
    pub fn empty_file() -> String {
        format!("{:#}\n", FORMAT.write(&ProjectFile::keys().open_object().defaults("{}")))
    }

    pub fn parse(file: &Arc<SourceFile>) -> Checked<Self> {
        FORMAT.parse(file, Code::ProjectInvalid)
    }

    /// Returns the settings with which an effect or a scene is baked, given its path below the root.
    pub fn bake_settings(&self, entry: &str) -> BakeSettings {
        self.bakes.iter().find(|(path, _)| path == entry).map(|(_, settings)| settings.clone()).unwrap_or_default()
    }

    /// Returns the substitute for a GUID. Letter case is ignored.
    pub fn substitute_for(&self, guid: &str) -> Option<&SpannedName> {
        self.guids.iter().find(|(mapped, _)| mapped.eq_ignore_ascii_case(guid)).map(|(_, target)| target)
    }
}

//! Reads the project file, which maps the GUIDs of assets that only a build script generates to substitutes.

use std::sync::{Arc, LazyLock};

use crate::effect::{
    diagnostic::{Checked, Code, SourceFile},
    source::{
        format::{Format, json_object, key, map, reference},
        json::SpannedName,
    },
};

pub const PROJECT_FILE: &str = "emberscope.project.json";

json_object! {
    /// A validated project file.
    pub struct GuidMap {
        /// For each GUID, a built-in or a path from the project file.
        guids: Vec<(String, SpannedName)> = key("guids", map(reference())).default(Vec::new()).always_written(),
    }
}

static FORMAT: LazyLock<Format<GuidMap>> = LazyLock::new(|| GuidMap::keys().file("projectVersion", true));

impl GuidMap {
    /// Returns the text of a new project file.
    pub fn empty_file() -> String {
        format!("{:#}\n", FORMAT.write(&GuidMap::keys().open_object().defaults("{}")))
    }

    pub fn parse(file: &Arc<SourceFile>) -> Checked<Self> {
        FORMAT.parse(file, Code::ProjectInvalid)
    }

    /// Returns the substitute for a GUID. Letter case is ignored.
    pub fn get(&self, guid: &str) -> Option<&SpannedName> {
        self.guids.iter().find(|(mapped, _)| mapped.eq_ignore_ascii_case(guid)).map(|(_, target)| target)
    }
}

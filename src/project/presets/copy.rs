//! Writes an editable copy of a preset.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::json;
use strum::VariantArray;

use super::{PREFIX, open};
use crate::{
    effect::{
        diagnostic::{Code, Diagnostic, Result},
        source::SchemaKind,
    },
    project::{
        Files, Project, create_files,
        paths::{is_device_name, is_outside},
    },
};

/// Describes an editable copy of a preset that is to be written to disk.
#[derive(Clone, Default)]
pub struct PresetCopy {
    pub preset: String,
    /// Replaces the preset's name in the names of the copied files.
    pub name: Option<String>,
    /// The user's unsaved edits of the preset's files.
    pub overlay: Files,
    /// The file that plays, if it is not the preset's default entry.
    pub entry: Option<String>,
}

/// Replaces the preset's name in a file's text wherever it stands between `before` and `after`.
#[derive(Clone, Copy)]
struct NameReplacement<'a> {
    before: &'a str,
    after: &'a str,
    new_name: &'a str,
}

impl PresetCopy {
    /// Writes the files into `folder` and returns the path of the entry. If any of the files already exists,
    /// nothing is written.
    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        let preset = self.preset.strip_prefix(PREFIX).unwrap_or(&self.preset);
        let name = self.name.as_deref().unwrap_or(preset);
        check_name(name)?;
        let (stored, effect) = open(preset)?;
        let entry = self.entry.clone().unwrap_or(effect.clone());
        let edited = stored.with_overlay(self.overlay.clone());
        // Edits that fail to cook hide some of their dependencies, so the files of the unedited preset are included
        // too.
        let mut files = Project::new(stored, Some(effect)).load().files;
        files.extend(Project::new(edited, Some(entry.clone())).load().files.into_iter().chain(self.overlay.clone()));
        // A model that was added to the preset stays where it is.
        files.retain(|path, _| !is_outside(path));
        let renamed = |path: &str| path.strip_prefix(preset).map_or(path.to_owned(), |rest| format!("{name}{rest}"));
        let module: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let module = if module.starts_with(char::is_alphabetic) { module } else { format!("fx{module}") };
        let replacements = [
            NameReplacement { before: "\"", after: "-", new_name: name },
            NameReplacement { before: "\"", after: ".", new_name: name },
            NameReplacement { before: " ", after: "::", new_name: &module },
        ];
        let mut files: Files = files
            .iter()
            .map(|(path, bytes)| match str::from_utf8(bytes).ok() {
                Some(text) => {
                    let replace_name = |text: String, NameReplacement { before, after, new_name }| {
                        text.replace(&format!("{before}{preset}{after}"), &format!("{before}{new_name}{after}"))
                    };
                    (renamed(path), replacements.into_iter().fold(text.to_owned(), replace_name).into_bytes().into())
                }
                None => (renamed(path), Arc::clone(bytes)),
            })
            .collect();
        files.extend(editor_files().into_iter().filter(|(path, _)| folder.join(path).symlink_metadata().is_err()));
        create_files(folder, &files)?;
        Ok(folder.join(renamed(&entry)))
    }
}

/// Checks that `name` can be used in file names on every platform.
fn check_name(name: &str) -> Result<()> {
    let hint = if is_device_name(name) {
        "choose another: Windows keeps this one for a device, whatever its ending"
    } else if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c)) {
        "use letters, digits, spaces, - and _"
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(Code::FileUnwritable, format!("`{name}` cannot name an effect's files"), "a plain name", hint))
}

/// Returns the JSON schemas, and the VS Code settings that associate them with the files. The file formats reject
/// unknown keys, so a `$schema` key cannot be used for this.
fn editor_files() -> Files {
    let path = |kind: &SchemaKind| format!(".vscode/{kind}.schema.json");
    let rules = SchemaKind::VARIANTS
        .iter()
        .map(|kind| json!({ "fileMatch": [format!("*{}", kind.suffix())], "url": format!("./{}", path(kind)) }));
    let settings = format!("{:#}\n", json!({ "json.schemas": rules.collect::<Vec<_>>() }));
    let schemas = SchemaKind::VARIANTS.iter().map(|kind| (path(kind), kind.text().as_bytes().into()));
    schemas.chain([(".vscode/settings.json".to_owned(), settings.as_bytes().into())]).collect()
}

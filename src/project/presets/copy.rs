//! Writes an editable copy of a preset.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::json;
use strum::VariantArray;

use super::{PREFIX, open};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    project::{Files, Project, create_files, paths::is_device_name},
    source::SchemaKind,
};

/// What a copy of a preset is to be.
#[derive(Clone, Default)]
pub struct Copy {
    pub preset: String,
    /// Takes the place of the preset's name in those of its files.
    pub name: Option<String>,
    /// Edits of the preset, and the file that plays if that is not its effect.
    pub drafts: Files,
    pub entry: Option<String>,
}

impl Copy {
    /// Writes the files into `folder`, and gives the path of the one that plays.
    /// If any of them is there already, it writes nothing.
    pub fn write(&self, folder: &Path) -> Outcome<PathBuf> {
        let preset = self.preset.strip_prefix(PREFIX).unwrap_or(&self.preset);
        let name = self.name.as_deref().unwrap_or(preset);
        check_name(name)?;
        let (stored, effect) = open(preset)?;
        let entry = self.entry.clone().unwrap_or(effect.clone());
        let edited = stored.drafted(self.drafts.clone());
        // Edits that do not cook hide some of the files that they use.
        let mut files = Project::new(stored, Some(effect)).load().files;
        files.extend(Project::new(edited, Some(entry.clone())).load().files.into_iter().chain(self.drafts.clone()));
        // Presets share assets, so an earlier copy may have brought the very same one.
        files.retain(|path, bytes| {
            !(path.starts_with("assets/") && fs::read(folder.join(path)).is_ok_and(|there| there == **bytes))
        });
        let renamed = |path: &str| path.strip_prefix(preset).map_or(path.to_owned(), |rest| format!("{name}{rest}"));
        let module: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let module = if module.starts_with(char::is_alphabetic) { module } else { format!("fx{module}") };
        let mentions = [("\"", "-", name), ("\"", ".", name), (" ", "::", &module)];
        let mut files: Files = files
            .iter()
            .map(|(path, bytes)| match str::from_utf8(bytes).ok().filter(|_| !path.starts_with("assets/")) {
                Some(text) => {
                    let swap = |text: String, (before, after, new)| {
                        text.replace(&format!("{before}{preset}{after}"), &format!("{before}{new}{after}"))
                    };
                    (renamed(path), mentions.into_iter().fold(text.to_owned(), swap).into_bytes().into())
                }
                None => (path.clone(), Arc::clone(bytes)),
            })
            .collect();
        files.extend(editor_files().into_iter().filter(|(path, _)| folder.join(path).symlink_metadata().is_err()));
        create_files(folder, &files)?;
        Ok(folder.join(renamed(&entry)))
    }
}

fn check_name(name: &str) -> Outcome<()> {
    let hint = if is_device_name(name) {
        "choose another: Windows keeps this one for a device, whatever its ending"
    } else if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c)) {
        "use letters, digits, spaces, - and _"
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(Code::FileUnwritable, format!("`{name}` cannot name an effect's files"), "a plain name", hint))
}

/// Tells an editor which schema each file has. The formats are closed, so a `$schema` key cannot.
fn editor_files() -> Files {
    let path = |kind: &SchemaKind| format!(".vscode/{kind}.schema.json");
    let rules = SchemaKind::VARIANTS
        .iter()
        .map(|kind| json!({ "fileMatch": [format!("*{}", kind.suffix())], "url": format!("./{}", path(kind)) }));
    let settings = format!("{:#}\n", json!({ "json.schemas": rules.collect::<Vec<_>>() }));
    let schemas = SchemaKind::VARIANTS.iter().map(|kind| (path(kind), kind.text().as_bytes().into()));
    schemas.chain([(".vscode/settings.json".to_owned(), settings.as_bytes().into())]).collect()
}

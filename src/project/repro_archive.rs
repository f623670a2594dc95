//! Reads and writes the `.vfxrepro` format: a zip archive of a manifest, a screenshot and a project's files.

use std::{
    io::{Cursor, Read, Write},
    sync::Arc,
};

use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{Files, Folder, Repro};
use crate::effect::{
    diagnostic::{Checked, Code, Diagnostic, SourceFile},
    source::{Manifest, limits},
};

const MANIFEST: &str = "repro.json";
const SCREENSHOT: &str = "screenshot.png";
const PROJECT: &str = "project/";

impl Repro {
    /// Encodes the repro as a zip archive.
    pub fn to_bytes(&self) -> Vec<u8> {
        let manifest = self.manifest.to_text();
        let screenshot = self.screenshot.as_deref().map(|png| (SCREENSHOT.to_owned(), png));
        let metadata = std::iter::once((MANIFEST.to_owned(), manifest.as_bytes())).chain(screenshot);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let entries = metadata.chain(self.files.iter().map(|(path, bytes)| (format!("{PROJECT}{path}"), &bytes[..])));
        for (name, bytes) in entries {
            zip.start_file(name, SimpleFileOptions::DEFAULT).expect("the names differ");
            zip.write_all(bytes).expect("memory can be written");
        }
        zip.finish().expect("memory can be written").into_inner()
    }

    /// Decodes and validates a repro archive. `name` is the file name to use in messages.
    pub(super) fn read(name: &str, bytes: &[u8]) -> Checked<Self> {
        let refuse = |cause: &dyn std::fmt::Display| {
            let message = format!("`{name}` is not a whole repro: {cause}");
            Diagnostic::new(
                Code::ReproInvalid,
                message,
                "a zip that `emberscope capture` wrote",
                "it may have been cut short; copy or capture it again",
            )
        };
        let span = SourceFile::new(name, "").span(0..0);
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| refuse(&error))?;
        limits::REPRO_ENTRIES.check(zip.len(), &span)?;
        let sizes = (0..zip.len()).filter_map(|index| Some(zip.by_index_raw(index).ok()?.size() as usize));
        limits::REPRO_BYTES.check(sizes.fold(0, usize::saturating_add), &span)?;
        let mut entries = Files::new();
        for index in 0..zip.len() {
            let entry = zip.by_index(index).map_err(|error| refuse(&error))?;
            let path = entry.name().map_err(|error| refuse(&error))?.into_owned();
            let size = entry.size();
            if entry.is_dir() {
                continue;
            }
            if path.contains(['\\', ':']) || path.split('/').any(|part| matches!(part, "" | "." | "..")) {
                return Err(refuse(&format_args!("its entry `{path}` would lie outside its folder")).into());
            }

            // An entry that is longer than its declared size either fails its checksum or is cut off here.
            let mut content = Vec::new();
            if entry.take(size + 1).read_to_end(&mut content).map_err(|error| refuse(&error))? as u64 != size {
                return Err(refuse(&format_args!("its entry `{path}` is not as long as it says")).into());
            }
            entries.insert(path, content.into());
        }
        let required_entry =
            |entry: &str| entries.get(entry).ok_or_else(|| refuse(&format_args!("it has no `{entry}`")));
        let manifest =
            Manifest::parse(&Folder::in_memory(name, Arc::default()).decode(MANIFEST, required_entry(MANIFEST)?)?)?;
        Ok(Self {
            warning: manifest.had_gaps.then(|| gaps_warning(name, &manifest.app)),
            manifest,
            screenshot: entries.get(SCREENSHOT).map(|png| png.to_vec()),
            files: entries
                .iter()
                .filter_map(|(path, bytes)| Some((path.strip_prefix(PROJECT)?.to_owned(), bytes.clone())))
                .collect(),
            path: None,
        })
    }
}

/// Builds the warning for a repro that was captured after a seek had skipped ticks.
fn gaps_warning(name: &str, version: &str) -> Diagnostic {
    let message = format!(
        "Emberscope {version} left out some ticks when it captured `{name}`; every tick plays now, so the particles may differ from its screenshot"
    );
    Diagnostic::new(Code::ReproMismatch, message, "a repro in which every tick ran", "capture it again").warning()
}

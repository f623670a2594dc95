//! The `.vfxrepro` file: a zip of a manifest, a screenshot and a project's files.

use std::io::{Cursor, Read, Write};

use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{Files, Folder, packing::Packed};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome, SourceFile},
    source::{Manifest, limits},
};

pub const SUFFIX: &str = ".vfxrepro";
const MANIFEST: &str = "repro.json";
const SCREENSHOT: &str = "screenshot.png";
const PROJECT: &str = "project/";

/// The contents of a repro.
#[derive(Debug)]
pub struct Repro {
    pub manifest: Manifest,
    /// A PNG.
    pub screenshot: Vec<u8>,
    /// By their paths under `project/`, none of which leads out of it.
    pub files: Files,
}

impl Repro {
    pub fn to_bytes(&self) -> Vec<u8> {
        let manifest = self.manifest.to_text();
        let own = [(MANIFEST.to_owned(), manifest.as_bytes()), (SCREENSHOT.to_owned(), &self.screenshot)];
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let entries =
            own.into_iter().chain(self.files.iter().map(|(path, bytes)| (format!("{PROJECT}{path}"), &bytes[..])));
        for (name, bytes) in entries {
            zip.start_file(name, SimpleFileOptions::DEFAULT).expect("the names differ");
            zip.write_all(bytes).expect("memory can be written");
        }
        zip.finish().expect("memory can be written").into_inner()
    }

    pub(super) fn read(folder: &Folder, path: &str) -> Outcome<Self> {
        let (name, bytes) = (folder.display(path), folder.bytes(path)?);
        let refuse = |cause: &dyn std::fmt::Display| {
            let message = format!("`{name}` is not a whole repro: {cause}");
            Diagnostic::new(
                Code::ReproInvalid,
                message,
                "a zip that `emberscope capture` wrote",
                "it may have been cut short; copy or capture it again",
            )
        };
        let place = SourceFile::new(&*name, "").place(0..0);
        let mut zip = ZipArchive::new(Cursor::new(&bytes[..])).map_err(|error| refuse(&error))?;
        limits::REPRO_ENTRIES.check(zip.len(), &place)?;
        let sizes = (0..zip.len()).filter_map(|at| Some(zip.by_index_raw(at).ok()?.size() as usize));
        limits::REPRO_BYTES.check(sizes.fold(0, usize::saturating_add), &place)?;
        let mut entries = Files::new();
        for at in 0..zip.len() {
            let entry = zip.by_index(at).map_err(|error| refuse(&error))?;
            let (path, size) = (entry.name().map_err(|error| refuse(&error))?.into_owned(), entry.size());
            if entry.is_dir() {
                continue;
            }
            if path.contains(['\\', ':']) || path.split('/').any(|part| matches!(part, "" | "." | "..")) {
                return Err(refuse(&format_args!("its entry `{path}` would lie outside its folder")));
            }

            // An entry that holds more than it says fails its checksum, or is cut off here.
            let mut content = Vec::new();
            if entry.take(size + 1).read_to_end(&mut content).map_err(|error| refuse(&error))? as u64 != size {
                return Err(refuse(&format_args!("its entry `{path}` is not as long as it says")));
            }
            entries.insert(path, content.into());
        }
        let take = |entry: &str| entries.get(entry).ok_or_else(|| refuse(&format_args!("it has no `{entry}`")));
        Ok(Self {
            manifest: Manifest::parse(&folder.decode(&format!("{path}/{MANIFEST}"), take(MANIFEST)?)?)?,
            screenshot: take(SCREENSHOT)?.to_vec(),
            files: entries
                .iter()
                .filter_map(|(path, bytes)| Some((path.strip_prefix(PROJECT)?.to_owned(), bytes.clone())))
                .collect(),
        })
    }

    /// Its files by their paths from the root that they had, and the one that plays.
    pub(super) fn sources(&self) -> (Files, String) {
        let Manifest { root, entry, .. } = &self.manifest;
        Packed { files: self.files.clone(), root: root.clone(), entry: entry.clone() }.into_sources()
    }
}

//! The `.vfxrepro` file: a zip of a manifest, a screenshot and a project's files.

use std::{
    io::{Cursor, Read, Write},
    path::Path,
};

use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{
    Files, Folder,
    paths::{beside, has_suffix, parent, relative},
};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    source::{Manifest, limits},
};

pub const SUFFIX: &str = ".vfxrepro";
const MANIFEST: &str = "repro.json";
const SCREENSHOT: &str = "screenshot.png";
const PROJECT: &str = "project/";
/// Takes the place of the folder that all files named by an absolute path share.
const EXTERNAL: &str = "external";

/// The contents of a repro.
#[derive(Debug)]
pub struct Repro {
    pub manifest: Manifest,
    /// A PNG.
    pub screenshot: Vec<u8>,
    /// By their paths under `project/`, none of which leads out of it.
    pub files: Files,
}

fn is_absolute(path: &str) -> bool {
    Path::new(path).is_absolute()
}

/// The sources of a show, moved so that none lies above the top or names a place on this machine.
pub struct Packed {
    pub files: Files,
    /// Where the project's root has ended up, and the file that plays.
    pub root: String,
    pub entry: String,
}

impl Packed {
    pub fn new(sources: &Files, entry: &str) -> Self {
        let outside: Vec<_> = sources.keys().filter(|path| is_absolute(path)).collect();
        let shared = std::iter::successors(outside.first().map(|path| parent(path)), |folder| {
            (!folder.is_empty()).then(|| parent(folder))
        });
        let shared = shared
            .clone()
            .find(|folder| outside.iter().all(|path| path.starts_with(&format!("{folder}/"))))
            .unwrap_or_default();
        let local = |path: &str| {
            if is_absolute(path) {
                format!("{EXTERNAL}/{}", path[shared.len()..].replace(':', "").trim_start_matches('/'))
            } else {
                path.to_owned()
            }
        };
        // What lay above the root keeps its place beside it, once the root has moved down far enough.
        let root = "root/".repeat(sources.keys().map(|path| path.matches("../").count()).max().unwrap_or(0));
        let moved = |path: &str| beside(&root, &local(path));

        let files = sources.iter().map(|(path, bytes)| {
            let Some(text) = str::from_utf8(bytes).ok().filter(|_| has_suffix(path, ".json")) else {
                return (moved(path), bytes.clone());
            };
            let quoted = |path: &str| serde_json::Value::from(path).to_string();
            let text = outside.iter().fold(text.to_owned(), |text, named| {
                let way = quoted(&relative(parent(&moved(path)), &moved(named)));
                text.replace(&quoted(named), &way).replace(&quoted(&named.replace('/', "\\")), &way)
            });
            (moved(path), text.into_bytes().into())
        });
        Self { files: files.collect(), entry: moved(entry), root }
    }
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
        let place = crate::diagnostic::SourceFile::new(&*name, "").place(0..0);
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
        let from_root = |path: &str| relative(self.manifest.root.trim_end_matches('/'), path);
        (
            self.files.iter().map(|(path, bytes)| (from_root(path), bytes.clone())).collect(),
            from_root(&self.manifest.entry),
        )
    }
}

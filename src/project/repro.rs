//! The `.vfxrepro` file: a zip of a manifest, a screenshot and a project's files.

use std::{
    io::{Cursor, Read, Write},
    path::PathBuf,
    sync::Arc,
};

use serde_json::Value;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{
    Files, Folder, Packed, Show, add_library_copies, change_strings, last_part,
    load::{Caches, Load},
    paths::relative,
    without_folders,
};
use crate::{
    diagnostic::{Checked, Code, Diagnostic, Outcome, SourceFile},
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
    /// A PNG. A repro from a game has none.
    pub screenshot: Option<Vec<u8>>,
    /// By their paths under `project/`, none of which leads out of it.
    pub files: Files,
    /// The file that it was read from.
    pub path: Option<PathBuf>,
    /// Says so if it cannot play as it was recorded.
    pub warning: Option<Diagnostic>,
}

impl Repro {
    pub fn to_bytes(&self) -> Vec<u8> {
        let manifest = self.manifest.to_text();
        let screenshot = self.screenshot.as_deref().map(|png| (SCREENSHOT.to_owned(), png));
        let own = std::iter::once((MANIFEST.to_owned(), manifest.as_bytes())).chain(screenshot);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let entries = own.chain(self.files.iter().map(|(path, bytes)| (format!("{PROJECT}{path}"), &bytes[..])));
        for (name, bytes) in entries {
            zip.start_file(name, SimpleFileOptions::DEFAULT).expect("the names differ");
            zip.write_all(bytes).expect("memory can be written");
        }
        zip.finish().expect("memory can be written").into_inner()
    }

    /// A repro of `show` at the moment that `manifest` describes. It is read back and loaded as `replay` will do it.
    pub fn of(show: &Show, mut manifest: Manifest, screenshot: Option<Vec<u8>>) -> Outcome<Self> {
        let mut packed = Packed::new(show)?;
        add_library_copies(show, &mut packed.files);
        strip_folders(&mut manifest.snapshot);
        let app = env!("CARGO_PKG_VERSION").to_owned();
        let manifest = Manifest { app, entry: packed.entry.clone(), random: show.scene.random, ..manifest };
        const NAME: &str = "the new repro";
        let repro = Self { manifest, screenshot, files: packed.files.clone(), path: None, warning: None };
        let refuse = |cause: &str| {
            let message = format!("no repro was written, because it would not open: {cause}");
            let hint = "put the effect's files into one folder, under plain names, and capture again";
            Diagnostic::new(Code::ReproInvalid, message, "a repro that can be replayed", hint)
        };
        let bytes = repro.to_bytes();
        limits::ASSET_BYTES.check(bytes.len(), &SourceFile::new(NAME, "").place(0..0))?;
        let show =
            Self::read(NAME, &bytes).and_then(|read| read.load(&Caches::default(), NAME)).map_err(Diagnostic::first);
        match show {
            Ok(show) if packed.is_played_by(&show) => Ok(repro),
            Ok(_) => Err(refuse("it would play other effects")),
            Err(error) if error.code == Code::LimitExceeded => Err(error),
            Err(error) => Err(refuse(&error.message)),
        }
    }

    /// `name` is what messages call the file.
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
        let place = SourceFile::new(name, "").place(0..0);
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| refuse(&error))?;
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
                return Err(refuse(&format_args!("its entry `{path}` would lie outside its folder")).into());
            }

            // An entry that holds more than it says fails its checksum, or is cut off here.
            let mut content = Vec::new();
            if entry.take(size + 1).read_to_end(&mut content).map_err(|error| refuse(&error))? as u64 != size {
                return Err(refuse(&format_args!("its entry `{path}` is not as long as it says")).into());
            }
            entries.insert(path, content.into());
        }
        let take = |entry: &str| entries.get(entry).ok_or_else(|| refuse(&format_args!("it has no `{entry}`")));
        let manifest = Manifest::parse(&Folder::in_memory(name, Arc::default()).decode(MANIFEST, take(MANIFEST)?)?)?;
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

    /// Cooks its files, which it takes by their paths from the root that they had.
    pub(super) fn load(&self, caches: &Caches, name: &str) -> Checked<Show> {
        let Manifest { root, entry, random, hz, .. } = &self.manifest;
        let files = self.files.iter().map(|(path, bytes)| (relative(root, path), Arc::clone(bytes)));
        let folder = Folder::in_memory(name, Arc::new(files.collect()));
        let mut show = Load::new(caches, &folder, Some(*random)).show(&relative(root, entry))?;
        show.scene.hz = Some(*hz);
        Ok(show)
    }
}

/// Leaves only the last part of every path in a snapshot, so that it tells nothing of this machine.
fn strip_folders(snapshot: &mut Value) {
    change_strings(snapshot, "", &mut |key, text| match key {
        "file" | "module" => *text = last_part(text).to_owned(),
        "message" | "expected" | "hint" => *text = without_folders(text),
        _ => {}
    });
}

fn gaps_warning(name: &str, version: &str) -> Diagnostic {
    let message = format!(
        "Emberscope {version} left out some ticks when it captured `{name}`; every tick plays now, so the particles may differ from its screenshot"
    );
    Diagnostic::new(Code::ReproMismatch, message, "a repro in which every tick ran", "capture it again").warning()
}

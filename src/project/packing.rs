//! Moves a show's sources to where they can travel inside one file.

use std::path::Path;

use super::{
    Files,
    paths::{beside, has_suffix, parent, relative},
};

/// Takes the place of the folder that all files named by an absolute path share.
const EXTERNAL: &str = "external";

/// The sources of a show, moved so that none lies above the top or names a place on this machine.
pub struct Packed {
    pub files: Files,
    /// Where the project's root has ended up, and the file that plays.
    pub root: String,
    pub entry: String,
}

fn is_absolute(path: &str) -> bool {
    Path::new(path).is_absolute()
}

/// The deepest folder that holds all of `paths`.
fn shared_folder<'a>(paths: &[&'a str]) -> &'a str {
    let mut folder = paths.first().map_or("", |path| parent(path));
    while !folder.is_empty() && !paths.iter().all(|path| path.starts_with(&format!("{folder}/"))) {
        folder = parent(folder);
    }
    folder
}

/// JSON in which each string that is the path `old`, or names an asset in it, has `new` instead.
fn redirected(mut json: String, old: &str, new: &str) -> String {
    let opened = |path: &str| {
        let mut quoted = serde_json::Value::from(path).to_string();
        quoted.pop();
        quoted
    };
    for spelling in [old.to_owned(), old.replace('/', "\\")] {
        for end in ['"', '#'] {
            json = json.replace(&format!("{}{end}", opened(&spelling)), &format!("{}{end}", opened(new)));
        }
    }
    json
}

impl Packed {
    pub fn new(sources: &Files, entry: &str) -> Self {
        let outside: Vec<_> = sources.keys().map(String::as_str).filter(|path| is_absolute(path)).collect();
        let shared = shared_folder(&outside);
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
            let text = outside.iter().fold(text.to_owned(), |text, named| {
                redirected(text, named, &relative(parent(&moved(path)), &moved(named)))
            });
            (moved(path), text.into_bytes().into())
        });
        Self { files: files.collect(), entry: moved(entry), root }
    }

    /// Its files by their paths from the root that they had, and the one that plays.
    pub(super) fn into_sources(self) -> (Files, String) {
        let files = self.files.into_iter().map(|(path, bytes)| (relative(&self.root, &path), bytes));
        (files.collect(), relative(&self.root, &self.entry))
    }
}

//! Computes relative paths between real folders on disk, taking symbolic links into account.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use super::{
    Folder,
    paths::{is_outside, is_same_ignoring_case, parent, relative, split_root, with_slashes},
};

impl Folder {
    /// Returns the name by which the project's file `from` can refer to a file on disk. It is a relative path if there
    /// is one, so that the two can move together.
    pub fn reference_to(&self, from: &str, file: &Path) -> String {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        let root = self.location().filter(|_| !is_outside(from));
        match root.and_then(|root| relative_file_path(&root, &file)) {
            Some(path) => relative(parent(from), &path),
            None => with_slashes(&file).unwrap_or_else(|| file.display().to_string()),
        }
    }
}

/// Returns the path of the file `path` relative to the folder `root`. If `path` is spelled as a path under `root`,
/// that spelling is kept and its symbolic links are not resolved.
pub fn relative_file_path(root: &Path, path: &Path) -> Option<String> {
    let folder = relative_folder_path(root, path.parent()?)?;
    match path.strip_prefix(root) {
        Ok(as_written) if as_written.components().all(|part| matches!(part, Component::Normal(_))) => {
            with_slashes(as_written)
        }
        _ => Some(format!("{}{}", &folder["./".len()..], path.file_name()?.to_str()?)),
    }
}

/// Returns the relative path from one folder to another, starting with `./` and ending in `/`. No such path exists
/// between two Windows drives.
pub fn relative_folder_path(from: &Path, to: &Path) -> Option<String> {
    let from = canonical_folder(from)?;
    let to = canonical_folder(to)?;
    let (levels_up, common_ancestor) = from.ancestors().enumerate().find(|(_, ancestor)| to.starts_with(ancestor))?;
    let parts_down = to.strip_prefix(common_ancestor).ok()?.iter().map(|part| Some(format!("{}/", part.to_str()?)));
    Some(format!("./{}{}", "../".repeat(levels_up), parts_down.collect::<Option<String>>()?))
}

/// Spells each part of `path`, which may be relative to `root`, as it is stored. Returns `None` unless that leads to
/// exactly one file.
pub fn stored_spelling(root: &Path, path: &str) -> Option<String> {
    let (path_root, parts) = split_root(path);
    let mut spelled = path_root.to_owned();
    for part in parts.split('/') {
        let folder = Path::new(".").join(root).join(&spelled);
        if folder.join(part).exists() {
            spelled += part;
        } else {
            let names = folder.read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
            let mut matches = names.filter(|name| is_same_ignoring_case(name, part));
            spelled += &matches.next().filter(|_| matches.next().is_none())?;
        }
        spelled.push('/');
    }
    spelled.pop();
    root.join(&spelled).is_file().then_some(spelled)
}

/// Canonicalizes a folder's path. An empty path means the current directory.
pub fn canonical_folder(folder: &Path) -> Option<PathBuf> {
    canonicalize(Path::new(".").join(folder)).ok()
}

/// Resolves all links in a path. Windows answers with a verbatim path such as `\\?\UNC\server\share`, also for a mapped
/// drive. That is turned into the usual spelling, which users know and which still works when written with slashes.
pub fn canonicalize(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    let on_network = real.to_str().and_then(|real| real.strip_prefix(r"\\?\UNC\"));
    Ok(on_network.map(|rest| format!(r"\\{rest}").into()).unwrap_or(real))
}

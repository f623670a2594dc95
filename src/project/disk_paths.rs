//! Computes relative paths between real folders on disk, taking symbolic links into account.

use std::path::{Component, Path, PathBuf};

use super::{
    Folder,
    paths::{is_outside, parent, relative, with_slashes},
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

/// Canonicalizes a folder's path. An empty path means the current directory.
pub fn canonical_folder(folder: &Path) -> Option<PathBuf> {
    dunce::canonicalize(Path::new(".").join(folder)).ok()
}

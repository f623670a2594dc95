//! Paths inside a project: strings below its root, with `/` between their parts.

use std::path::Path;

/// Whether a file's name ends with `suffix`, in any case.
pub fn has_suffix(path: &str, suffix: &str) -> bool {
    path.len() >= suffix.len() && path.as_bytes()[path.len() - suffix.len()..].eq_ignore_ascii_case(suffix.as_bytes())
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The path that `relative`, written in the file at `path`, stands for.
pub fn beside(path: &str, relative: &str) -> String {
    let relative = relative.replace('\\', "/");
    if Path::new(&relative).is_absolute() {
        return relative;
    }
    let mut parts: Vec<&str> = path.split('/').collect();
    parts.pop();
    // An empty first part is the root of an absolute path.
    let is_rooted = parts.first() == Some(&"");
    parts.retain(|part| !matches!(*part, "" | "."));
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match parts.last() {
            Some(&last) if part == ".." && last != ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if is_rooted { "/" } else { "" }, parts.join("/"))
}

/// The way from `folder` to `path`. Both are below the same root, or both are absolute.
pub fn relative(folder: &str, path: &str) -> String {
    let [from, to] = [folder, path].map(|path| path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(own, other)| own == other).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}

/// A file's name without its folder and its endings.
pub fn stem(path: &str) -> &str {
    file_name(path).rsplitn(3, '.').last().unwrap_or_default()
}

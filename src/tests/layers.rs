//! The parts of the architecture import each other one way only, and the stage reaches the engine as a game does.

use std::{fs, path::Path};

/// The parts in the order of `docs/architecture.md`. Each may use itself and those before it.
const PARTS: &[&str] = &[
    "effect::diagnostic",
    "effect::source",
    "effect::cook",
    "project",
    "engine::error",
    "engine::gpu",
    "engine::runtime",
    "engine::sim",
    "engine::draw",
    "engine::host",
    "stage",
    "edit",
    "device",
    "session",
    "tools::wording",
    "tools::analysis",
    "tools::capture",
    "tools::profile",
    "live",
    "tools::bench",
    "preview",
    "app",
    "cli",
];

/// A path from the crate's root that a source file names.
struct Import {
    /// The module of the file, such as `stage::post`.
    from: String,
    path: String,
}

/// Consumes a path or a tree of paths such as `a::{b, c::D}` from the start of `text`, and adds each path in it.
fn read_tree(text: &mut &str, prefix: &str, paths: &mut Vec<String>) {
    let end = text.find(|letter: char| !letter.is_alphanumeric() && !"_:*".contains(letter)).unwrap_or(text.len());
    let path = format!("{prefix}{}", &text[..end]);
    *text = &text[end..];
    if !(path.is_empty() || path.ends_with("::")) || !text.starts_with('{') {
        return paths.push(path);
    }
    while !text.starts_with('}') {
        *text = text[1..].trim_start();
        if !text.starts_with('}') {
            read_tree(text, &path, paths);
            *text = &text[text.find([',', '}']).expect("a tree is closed")..];
        }
    }
    *text = &text[1..];
}

/// Returns the paths from the crate's root that the code of the module `from` names through `crate::` or `super::`.
fn paths_in(code: &str, from: &str) -> Vec<String> {
    let code: String = code.lines().filter_map(|line| line.split("//").next()).collect::<Vec<_>>().join("\n");
    let parent = from.rsplit_once("::").map_or(String::new(), |(parent, _)| format!("{parent}::"));
    let mut paths = Vec::new();
    for (keyword, prefix) in [("crate::", ""), ("super::", &*parent)] {
        for (offset, _) in code.match_indices(keyword) {
            read_tree(&mut &code[offset + keyword.len()..], prefix, &mut paths);
        }
    }
    paths
}

/// Lists the imports of every module below `folder`, except for those named `tests`.
fn imports_below(folder: &Path, prefix: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let module = format!("{prefix}{}", path.file_stem().unwrap().to_str().unwrap());
        if path.file_stem().is_some_and(|name| name == "tests") {
            continue;
        }
        if !path.is_dir() {
            let from = module.trim_end_matches("::mod");
            let code = fs::read_to_string(&path).unwrap();
            // A module's own tests come last in its file, and may use any part.
            let end = ["\n#[test]", "\n#[cfg(test)]\nmod tests"].iter().filter_map(|start| code.find(start)).min();
            let paths = paths_in(&code[..end.unwrap_or(code.len())], from);
            imports.extend(paths.into_iter().map(|path| Import { from: from.to_owned(), path }));
        } else {
            imports.extend(imports_below(&path, &format!("{module}::")));
        }
    }
    imports
}

fn is_within(path: &str, part: &str) -> bool {
    format!("{path}::").starts_with(&format!("{part}::"))
}

fn rank(path: &str) -> Option<usize> {
    PARTS.iter().position(|part| is_within(path, part))
}

fn assert_no_import(is_forbidden: impl Fn(&Import) -> bool) {
    let imports = imports_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "");
    assert!(imports.iter().any(|import| import.from == "stage::renderer"), "the sources were not read");
    let is_above_parts = |module: &str| ["lib", "main", "effect", "engine", "tools"].contains(&module);
    let unlisted = imports.iter().map(|import| &import.from).find(|from| rank(from).is_none() && !is_above_parts(from));
    assert_eq!(unlisted, None, "a new part needs its place in `PARTS`");
    let forbidden = imports.iter().filter(|import| is_forbidden(import));
    let forbidden: Vec<_> = forbidden.map(|Import { from, path }| format!("{from} uses {path}")).collect();
    assert!(forbidden.is_empty(), "{forbidden:#?}");
}

#[test]
fn every_path_of_an_import_tree_is_found() {
    let code = "use crate::{A, b::{c as d, e::F,}}; // crate::g\nfn h() { super::i::J { k } }";
    assert_eq!(paths_in(code, "x::y"), ["A", "b::c", "b::e::F", "x::i::J"]);
}

#[test]
fn a_part_uses_only_the_parts_before_it() {
    assert_no_import(|Import { from, path }| {
        // The names at the crate's root are the engine's public API.
        let is_public_api = path.starts_with(char::is_uppercase);
        let used = if is_public_api { rank("engine::host") } else { rank(path) };
        rank(from).zip(used).is_some_and(|(user, used)| used > user)
    });
}

#[test]
fn the_stage_uses_nothing_private_of_the_engine_but_its_wgpu_plumbing() {
    assert_no_import(|Import { from, path }| {
        is_within(from, "stage") && is_within(path, "engine") && !is_within(path, "engine::gpu")
    });
}

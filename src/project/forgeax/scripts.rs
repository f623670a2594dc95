//! Tells what a `*.pack.ts` would build, without running it.

use uuid::Uuid;

use crate::{
    diagnostic::{Code, Diagnostic},
    project::Folder,
    source::{guid_in, limits},
};

pub const SCRIPT: &str = ".pack.ts";

fn text(folder: &Folder, path: &str) -> String {
    folder.peek(path, limits::WGSL_BYTES).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
}

pub fn builds_effects(folder: &Folder, path: &str) -> bool {
    let text = text(folder, path);
    ["particle-effect", "ParticleEffect", ".vfx.wgsl"].iter().any(|word| text.contains(word))
}

/// For a script that builds effects.
pub fn skipped(folder: &Folder, path: &str) -> Diagnostic {
    let message = format!("`{}` makes its effects in TypeScript, which Emberscope does not run", folder.display(path));
    let hint = "to preview one, write its source into a .pack.json or a .vfx.json file";
    Diagnostic::new(Code::BuildScriptSkipped, message, "effects in JSON", hint).with("file", folder.display(path))
}

/// A clause about the build script that makes `guid`.
pub(super) fn maker_of(folder: &Folder, guid: &str) -> Option<String> {
    folder.with_suffix(SCRIPT).find_map(|path| {
        let text = text(folder, path);
        let words: Vec<_> =
            text.split(['"', '\'', '`']).filter(|word| word.len() < 200 && !word.contains('\n')).collect();
        let packages = words.iter().filter_map(|word| Uuid::try_parse(word).ok()).take(8);
        let key = packages.flat_map(|package| words.iter().filter(move |key| guid_in(&package, key) == guid)).next();
        Some(format!("it is `{}` of the build script `{}`, which Emberscope does not run", key?, folder.display(path)))
    })
}

/// A clause about the build scripts that there are.
pub(super) fn suspects(folder: &Folder) -> Option<String> {
    let named: Vec<_> = folder.with_suffix(SCRIPT).take(6).map(|path| format!("`{}`", folder.display(path))).collect();
    (!named.is_empty()).then(|| {
        format!("it may come from a build script, which Emberscope does not run, such as {}", named.join(", "))
    })
}

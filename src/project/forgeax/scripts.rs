//! Guesses what a ForgeaX build script (`*.pack.ts`) would generate, without running it, in order to give helpful
//! diagnostics.

use uuid::Uuid;

use crate::{
    effect::{
        diagnostic::{Code, Diagnostic},
        source::{derive_guid, limits},
    },
    project::Folder,
};

pub const SCRIPT: &str = ".pack.ts";

/// Returns a script's text, which is empty if the script cannot be read.
fn text(folder: &Folder, path: &str) -> String {
    folder.peek(path, limits::WGSL_BYTES).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
}

/// Whether a script appears to generate particle effects.
pub fn builds_effects(folder: &Folder, path: &str) -> bool {
    let text = text(folder, path);
    ["particle-effect", "ParticleEffect", ".vfx.wgsl"].iter().any(|literal| text.contains(literal))
}

/// Builds the diagnostic which says that a script's effects cannot be previewed.
pub fn script_skipped(folder: &Folder, path: &str) -> Diagnostic {
    let message = format!("`{}` makes its effects in TypeScript, which Emberscope does not run", folder.display(path));
    let hint = "to preview one, write its source into a .pack.json or a .vfx.json file";
    Diagnostic::new(Code::BuildScriptSkipped, message, "effects in JSON", hint).with("file", folder.display(path))
}

/// Looks for the build script that generates `guid`, and returns a clause about it for an error message.
pub(super) fn describe_generating_script(folder: &Folder, guid: &str) -> Option<String> {
    folder.with_suffix(SCRIPT).find_map(|path| {
        let text = text(folder, path);
        let literals: Vec<_> =
            text.split(['"', '\'', '`']).filter(|literal| literal.len() < 200 && !literal.contains('\n')).collect();
        let packages = literals.iter().filter_map(|literal| Uuid::try_parse(literal).ok()).take(8);
        let key =
            packages.flat_map(|package| literals.iter().filter(move |key| derive_guid(&package, key) == guid)).next();
        Some(format!("it is `{}` of the build script `{}`, which Emberscope does not run", key?, folder.display(path)))
    })
}

/// Returns a clause for an error message that lists build scripts from which a missing asset may come.
pub(super) fn describe_candidate_scripts(folder: &Folder) -> Option<String> {
    let script_names: Vec<_> =
        folder.with_suffix(SCRIPT).take(6).map(|path| format!("`{}`", folder.display(path))).collect();
    (!script_names.is_empty()).then(|| {
        format!("it may come from a build script, which Emberscope does not run, such as {}", script_names.join(", "))
    })
}

//! Tells the user which models a repro carries, because a level may be confidential.

use crate::{
    project::{CompiledScene, paths::file_name},
    tools::wording::format_bytes,
};

/// Returns a sentence that names the models and the panorama which a repro of the scene holds, with their sizes.
/// Returns `None` if it holds none.
pub fn model_notice(compiled: &CompiledScene) -> Option<String> {
    let describe = |(path, bytes): (&str, usize)| format!("{} ({})", file_name(path), format_bytes(bytes as f64));
    let files: Vec<_> = compiled.scenery_sizes().into_iter().map(describe).collect();
    (!files.is_empty()).then(|| {
        format!(
            "A repro of this scene carries its models: {}. Share it only with people who may have them.",
            files.join(", ")
        )
    })
}

//! Diagnostics that several parts of project loading report.

use crate::effect::diagnostic::{Code, Diagnostic};

/// Builds the error for a path or name that does not lead to anything playable.
pub fn effect_unavailable(message: String, hint: impl Into<Box<str>>) -> Diagnostic {
    Diagnostic::new(Code::EffectUnavailable, message, "an effect, a module, a scene, a folder or preset:NAME", hint)
}

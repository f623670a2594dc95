//! Builds the diagnostic that all parts of the cook report for invalid WGSL.

use crate::effect::diagnostic::{Code, Diagnostic};

/// Builds the diagnostic for WGSL that does not compile.
pub fn shader_invalid(message: impl Into<String>, hint: impl Into<Box<str>>) -> Diagnostic {
    let message = message.into();
    Diagnostic::new(Code::ShaderInvalid, &*message, "valid WGSL", hint)
        .with("causeCode", "shader-compile-failed")
        .with("cause", message)
}

//! Refuses WGSL that declares what only the engine may declare: bindings, entry points and workgroup memory.

use super::{errors::shader_invalid, unit::SourceUnit};
use crate::effect::diagnostic::{Code, Diagnostic, Result};

/// Refuses bindings, entry points and functions named `forgeax_vfx_*`, which all belong to the engine.
pub fn check_reserved(unit: &SourceUnit) -> Result<()> {
    for pair in unit.tokens().code.windows(2) {
        let (gap, hint) = match (pair[0].text, pair[1].text) {
            ("@", "group" | "binding") => ("", "remove it; pass values in through `struct VfxParameters`"),
            ("@", "compute" | "vertex" | "fragment") => ("", "remove it; the engine calls the hooks by name"),
            ("fn", name) if name.starts_with("forgeax_vfx_") => (" ", "give the function another name"),
            _ => continue,
        };
        let found = format!("{}{gap}{}", pair[0].text, pair[1].text);
        let message = format!("`{found}` is reserved for the engine");
        let expected = "only helper functions, constants and structs beside the hooks";
        return Err(Diagnostic::new(Code::ReservedSurfaceConflict, message, expected, hint)
            .at(&unit.file.span(pair[0].offset..pair[1].range().end))
            .with("token", found));
    }
    Ok(())
}

/// Refuses `var<workgroup>`, which is valid WGSL but has no meaning for a particle that is simulated on its own.
pub fn check_globals(unit: &SourceUnit) -> Result<()> {
    let code = unit.tokens().code;
    let shared = code.windows(3).find(|window| window.iter().map(|token| token.text).eq(["var", "<", "workgroup"]));
    shared.map_or(Ok(()), |window| {
        let message = "particles cannot share memory, because the result would differ from run to run";
        Err(shader_invalid(message, "use `var<private>`").at(&unit.span(window[0])))
    })
}

//! Refuses WGSL that would overflow the compiler's stack or reach past its hooks.

use std::sync::Arc;

use super::{
    tokens::Tokens,
    unit::{Unit, shader_invalid},
};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome, SourceFile},
    source::limits,
};

/// The compiler recurses once for each open bracket and each operator of a chain.
pub fn check_depth(file: &Arc<SourceFile>, tokens: &Tokens<'_>) -> Outcome<()> {
    // The length of the chain so far inside each open bracket, and their sum.
    let (mut chains, mut total) = (vec![0], 0);
    for (at, token) in tokens.code.iter().enumerate() {
        if matches!(token.text, ")" | "]" | "}") && chains.len() > 1 {
            total -= chains.pop().unwrap_or(0);
        }
        let top = chains.len() - 1;
        let continues = tokens.code.get(at + 1).is_some_and(|next| next.text == "else");
        match token.text {
            ";" | "," | "}" if !continues => total -= std::mem::take(&mut chains[top]),
            "else" | "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "!" | "~" | "<" | ">" | "=" | "." | "[" => {
                chains[top] += 1;
                total += 1;
            }
            _ => {}
        }
        if matches!(token.text, "(" | "[" | "{") {
            chains.push(0);
        }
        if chains.len() > limits::NESTING.most || total > limits::CHAIN.most {
            let place = file.place(token.range());
            limits::NESTING.check(chains.len() - 1, &place)?;
            limits::CHAIN.check(total, &place)?;
        }
    }
    Ok(())
}

/// Bindings, entry points and `forgeax_vfx_` functions belong to the engine.
pub fn check_reserved(unit: &Unit) -> Outcome<()> {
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
            .at(&unit.file.place(pair[0].at..pair[1].range().end))
            .with("token", found));
    }
    Ok(())
}

/// Refuses valid WGSL that has no meaning for one particle by itself.
pub fn check_globals(unit: &Unit) -> Outcome<()> {
    let code = unit.tokens().code;
    let shared = code.windows(3).find(|three| three.iter().map(|token| token.text).eq(["var", "<", "workgroup"]));
    shared.map_or(Ok(()), |three| {
        let message = "particles cannot share memory, because the result would differ from run to run";
        Err(shader_invalid(message, "use `var<private>`").at(&unit.place(three[0])))
    })
}

//! Rewrites the parts of WGSL that need a device feature or a pipeline's help as plain WGSL.
//!
//! The composer takes `enable`, `requires` and `diagnostic` only in some spellings and places, and
//! cannot import an `override`. Every edit keeps the length of the text, so all offsets still hold.

use std::{ops::Range, sync::Arc};

use super::{tokens::Tokens, unit::shader_invalid};
use crate::diagnostic::{Outcome, SourceFile, did_you_mean, spliced};

const ENABLE_EXTENSIONS: [&str; 5] = ["f16", "clip_distances", "dual_source_blending", "subgroups", "primitive_index"];
const LANGUAGE_EXTENSIONS: [&str; 4] = [
    "readonly_and_readwrite_storage_textures",
    "packed_4x8_integer_dot_product",
    "unrestricted_pointer_parameters",
    "pointer_composite_access",
];
const SEVERITIES: [&str; 4] = ["error", "warning", "info", "off"];

/// The edit that turns a range of `text` into spaces and keeps its line breaks.
pub fn blank(text: &str, range: Range<usize>) -> (Range<usize>, String) {
    let spaces = text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
    (range, spaces)
}

/// `text`, which has the offsets of `file`, without directives, with each `override` as a `const`,
/// and with `f16` as `f32`. What is malformed is left for the compiler to report.
pub fn lowered(file: &Arc<SourceFile>, text: &str) -> Outcome<String> {
    let tokens = Tokens::of(text);
    let bytes = |first: usize, last: usize| tokens.code[first].at..tokens.code[last].range().end;
    let check_name = |at: usize, known: &[&'static str]| match tokens.text(at) {
        name if known.contains(&name) => Ok(()),
        name => {
            let hint = did_you_mean(name, known.iter().copied());
            Err(shader_invalid(format!("`{name}` is not supported here"), hint).at(&file.place(bytes(at, at))))
        }
    };
    let (mut edits, mut enables_f16) = (Vec::new(), false);
    for (at, token) in tokens.code.iter().enumerate() {
        let semicolon = || (at..tokens.code.len()).find(|&next| tokens.text(next) == ";");
        let closing_bracket = || tokens.arguments(at + 1).map(|(_, close)| close);
        match (tokens.text(at.wrapping_sub(1)), token.text) {
            (_, keyword @ ("enable" | "requires")) if tokens.code.get(at + 1).is_some_and(|next| next.is_word()) => {
                let Some(end) = semicolon() else { break };
                for name in (at + 1..end).filter(|&name| tokens.text(name) != ",") {
                    check_name(name, if keyword == "enable" { &ENABLE_EXTENSIONS } else { &LANGUAGE_EXTENSIONS })?;
                    enables_f16 |= tokens.text(name) == "f16";
                }
                edits.push(blank(text, bytes(at, end)));
            }
            // The compiler raises none of the warnings that these would filter.
            ("@", "diagnostic") | ("@", "id") => {
                edits.extend(closing_bracket().map(|close| blank(text, bytes(at - 1, close))));
            }
            (_, "diagnostic") => {
                let Some(close) = closing_bracket().filter(|close| tokens.text(close + 1) == ";") else { continue };
                check_name(at + 2, &SEVERITIES)?;
                edits.push(blank(text, bytes(at, close + 1)));
            }
            // Nothing sets an override, so it always has the value that it is declared with.
            (_, "override") if tokens.text(at + 1) != "fn" && matches!(tokens.text(at + 2), ":" | "=" | ";") => {
                let Some(end) = semicolon() else { break };
                if (at..end).all(|next| tokens.text(next) != "=") {
                    let message = "this `override` has no value, and nothing gives it one";
                    let hint = "add `= VALUE`, or make it a field of `struct VfxParameters`";
                    return Err(shader_invalid(message, hint).at(&file.place(token.range())));
                }
                edits.push((token.range(), "const   ".to_owned()));
            }
            _ if enables_f16 => {
                edits.extend(single_precision(token.text, token.is_number()).map(|wider| (token.range(), wider)));
            }
            _ => {}
        }
    }
    Ok(spliced(text, edits))
}

/// The `f32` spelling of a half-precision type or literal. Not every device has `f16`.
fn single_precision(word: &str, is_number: bool) -> Option<String> {
    let is_shorthand = matches!(
        word.as_bytes(),
        [b'v', b'e', b'c', b'2'..=b'4', b'h'] | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4', b'h']
    );
    match word {
        "f16" => Some("f32".to_owned()),
        _ => word.strip_suffix('h').filter(|_| is_number || is_shorthand).map(|stem| format!("{stem}f")),
    }
}

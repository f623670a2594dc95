//! Lowers the parts of WGSL that need a device feature or pipeline constants to plain WGSL.
//!
//! The composer accepts `enable`, `requires` and `diagnostic` only in some spellings and positions, and cannot
//! import an `override`. Every edit keeps the length of the text, so all byte offsets stay valid.

use std::{ops::Range, sync::Arc};

use super::{errors::shader_invalid, tokens::Tokens};
use crate::effect::diagnostic::{Result, SourceFile, did_you_mean, replace_ranges};

const ENABLE_EXTENSIONS: [&str; 5] = ["f16", "clip_distances", "dual_source_blending", "subgroups", "primitive_index"];
const LANGUAGE_EXTENSIONS: [&str; 4] = [
    "readonly_and_readwrite_storage_textures",
    "packed_4x8_integer_dot_product",
    "unrestricted_pointer_parameters",
    "pointer_composite_access",
];
const SEVERITIES: [&str; 4] = ["error", "warning", "info", "off"];

/// Returns the edit that replaces a range of `text` with spaces and keeps its line breaks.
pub fn blank(text: &str, range: Range<usize>) -> (Range<usize>, String) {
    let spaces = text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
    (range, spaces)
}

/// Returns `text` without directives, with each `override` as a `const`, and with `f16` as `f32`. `text` must have
/// the same byte offsets as `file`. Malformed code is left for the compiler to report.
pub fn lower_to_plain_wgsl(file: &Arc<SourceFile>, text: &str) -> Result<String> {
    let tokens = Tokens::of(text);
    let bytes = |first: usize, last: usize| tokens.code[first].offset..tokens.code[last].range().end;
    let check_name = |index: usize, supported: &[&'static str]| match tokens.text(index) {
        name if supported.contains(&name) => Ok(()),
        name => {
            let hint = did_you_mean(name, supported.iter().copied());
            Err(shader_invalid(format!("`{name}` is not supported here"), hint).at(&file.span(bytes(index, index))))
        }
    };
    let mut edits = Vec::new();
    let mut enables_f16 = false;
    for (index, token) in tokens.code.iter().enumerate() {
        let semicolon = || (index..tokens.code.len()).find(|&next| tokens.text(next) == ";");
        let closing_bracket = || tokens.arguments(index + 1).map(|(_, close)| close);
        match (tokens.text(index.wrapping_sub(1)), token.text) {
            (_, keyword @ ("enable" | "requires")) if tokens.code.get(index + 1).is_some_and(|next| next.is_word()) => {
                let Some(end) = semicolon() else { break };
                for name in (index + 1..end).filter(|&name| tokens.text(name) != ",") {
                    check_name(name, if keyword == "enable" { &ENABLE_EXTENSIONS } else { &LANGUAGE_EXTENSIONS })?;
                    enables_f16 |= tokens.text(name) == "f16";
                }
                edits.push(blank(text, bytes(index, end)));
            }
            // The compiler raises none of the warnings that `@diagnostic` would filter, and an `@id` has no use
            // once its override is a constant.
            ("@", "diagnostic") | ("@", "id") => {
                edits.extend(closing_bracket().map(|close| blank(text, bytes(index - 1, close))));
            }
            (_, "diagnostic") => {
                let Some(close) = closing_bracket().filter(|close| tokens.text(close + 1) == ";") else { continue };
                check_name(index + 2, &SEVERITIES)?;
                edits.push(blank(text, bytes(index, close + 1)));
            }
            // Nothing sets an override, so it always has the value that it is declared with.
            (_, "override") if tokens.text(index + 1) != "fn" && matches!(tokens.text(index + 2), ":" | "=" | ";") => {
                let Some(end) = semicolon() else { break };
                if (index..end).all(|next| tokens.text(next) != "=") {
                    let message = "this `override` has no value, and nothing gives it one";
                    let hint = "add `= VALUE`, or make it a field of `struct VfxParameters`";
                    return Err(shader_invalid(message, hint).at(&file.span(token.range())));
                }
                edits.push((token.range(), "const   ".to_owned()));
            }
            _ if enables_f16 => {
                edits.extend(single_precision(token.text, token.is_number()).map(|wider| (token.range(), wider)));
            }
            _ => {}
        }
    }
    Ok(replace_ranges(text, edits))
}

/// Returns the `f32` spelling of a half-precision type or literal, because not every device supports `f16`.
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

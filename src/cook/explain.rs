//! Turns a compiler's error into a diagnostic that points into the author's own file.

use std::{error::Error, ops::Range, sync::Arc};

use naga_oil::compose::{Composer, ComposerError, ComposerErrorInner as Inner};

use super::{graph::Graph, ir, library, record::CORE_FIELDS, tokens::Tokens, unit::shader_invalid};
use crate::diagnostic::{Diagnostic, Place, SourceFile, closest};

/// naga_oil keeps a module's number above these bits of an offset.
const OFFSET_MASK: usize = (1 << 21) - 1;

/// `submitted` is the text that the composer was last given.
pub fn explain(error: &ComposerError, composer: &Composer, graph: &Graph, submitted: &str) -> Diagnostic {
    let path = error.source.path(composer);
    let mut units = graph.authored().chain(library::MODULES.values().map(Arc::as_ref));
    let file = &units.find(|unit| unit.file.name == *path).unwrap_or(&graph.root).file;
    let in_source = |span: naga::Span| {
        let shift = |at: usize| (at & OFFSET_MASK).checked_sub(error.source.offset());
        let range = span.to_range()?;
        Some(original_place(file, &error.source.source(composer), shift(range.start)?..shift(range.end)?))
    };
    let (message, place) = match &error.inner {
        Inner::WgslParseError(parse) => {
            (parse.message().to_owned(), parse.labels().find_map(|(span, _)| in_source(span)))
        }
        Inner::HeaderValidationError(invalid) | Inner::ShaderValidationError(invalid) => {
            let causes = std::iter::successors(Some(invalid.as_inner() as &dyn Error), |&cause| cause.source());
            let cause = causes.last().map(ToString::to_string).unwrap_or_default();
            (without_handles(&cause), invalid.spans().filter_map(|(span, _)| in_source(*span)).last())
        }
        Inner::InvalidIdentifier { original, at } => {
            let message = format!("a shared module cannot use the name `{original}`");
            let place = in_source(*at).unwrap_or_else(|| file.place(0..0));
            return shader_invalid(message, "rename it so that it ends in neither a digit nor `_`").at(&place);
        }
        Inner::ImportParseError(_, at)
        | Inner::ImportNotFound(_, at)
        | Inner::NotEnoughEndIfs(at)
        | Inner::TooManyEndIfs(at)
        | Inner::ElseWithoutCondition(at)
        | Inner::DefineInModule(at)
        | Inner::UnknownShaderDef { pos: at, .. }
        | Inner::UnknownShaderDefOperator { pos: at, .. }
        | Inner::InvalidShaderDefComparisonValue { pos: at, .. } => {
            (error.inner.to_string(), Some(original_place(file, submitted, *at..*at)))
        }
        other => (other.to_string(), None),
    };
    let place = place.unwrap_or_else(|| file.place(0..0));
    if let (Some((open, end)), Inner::WgslParseError(_)) = (unclosed_brace(file), &error.inner)
        && place.range.start >= end
    {
        return shader_invalid("this `{` is never closed", "add the `}` that is missing below it").at(&open);
    }
    let message = ir::plain(&message);
    let hint = hint(&message, &place, graph);
    shader_invalid(message, hint).at(&place)
}

/// Composition keeps lines but lengthens imported names, so a column is found by counting tokens.
fn original_place(file: &Arc<SourceFile>, composed: &str, range: Range<usize>) -> Place {
    let start = composed.floor_char_boundary(range.start);
    let number = composed[..start].matches('\n').count();
    let line_start: usize = file.text.split_inclusive('\n').take(number).map(str::len).sum();
    let line = file.text[line_start..].lines().next().unwrap_or_default();
    let composed_start = composed[..start].rfind('\n').map_or(0, |at| at + 1);
    let composed_tokens = Tokens::of(composed[composed_start..].lines().next().unwrap_or_default()).code;
    let first = composed_tokens.iter().take_while(|token| composed_start + token.range().end <= start).count();
    let count = composed_tokens[first..].iter().take_while(|token| composed_start + token.at < range.end).count();
    let tokens = Tokens::of(line).code;
    let from = tokens.get(first).map_or(line.len(), |token| token.at);
    let to = tokens.get(first + count.max(1) - 1).map_or(line.len(), |token| token.range().end);
    file.place(line_start + from..line_start + to)
}

/// The innermost `{` that is still open when the next function starts or the file ends, and where that is.
fn unclosed_brace(file: &Arc<SourceFile>) -> Option<(Place, usize)> {
    let (mut open, mut end) = (Vec::new(), 0);
    for token in Tokens::of(&file.text).code {
        match token.text {
            "{" => open.push(token),
            "}" => _ = open.pop(),
            "fn" if !open.is_empty() => break,
            _ => {}
        }
        end = token.range().end;
    }
    open.last().map(|token| (file.place(token.range()), end))
}

/// Replaces naga's `[12]`, which numbers an expression that the author cannot see.
fn without_handles(message: &str) -> String {
    let is_handle = |word: &str| {
        word.strip_prefix('[').and_then(|w| w.split_once(']')).is_some_and(|(n, _)| n.parse::<u32>().is_ok())
    };
    let words = message.split(' ').map(|word| if is_handle(word) { "this value" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

fn hint(message: &str, place: &Place, graph: &Graph) -> String {
    let name = message.split('`').nth(1).unwrap_or_default();
    let tokens = Tokens::of(&place.file.text);
    let words = || tokens.code.iter().filter(|token| token.is_word() && token.text != name).map(|token| token.text);
    let offer = |nearest: Option<&str>| nearest.map(|nearest| format!("did you mean `{nearest}`?"));
    let hint = if name == "size_rotation" {
        Some("this is a v2 field; use `sprite_size` and `sprite_rotation`".to_owned())
    } else if message.contains("field accessor") {
        offer(closest(name, CORE_FIELDS.iter().map(|field| field.name).chain(words())))
    } else if !message.contains("no definition in scope") && !message.starts_with("unknown") {
        None
    } else if graph.shared.iter().any(|unit| unit.declaration("const", name).is_some() && unit.file != place.file) {
        Some(format!("import `{name}`, and give it a type where it is declared, as in `const {name}: f32`"))
    } else if let Some(home) = library::home_of(name) {
        Some(match home.starts_with(library::DATA) {
            true => format!("add `#import {home}` at the top"),
            false => format!("add `#import {home}::{{{name}}}` at the top"),
        })
    } else if name == "forgeax_vfx_parameters" {
        Some("declare `struct VfxParameters`; only the module with the hooks can read it".to_owned())
    } else {
        let built_in = library::public().flat_map(|(_, unit)| unit.items());
        offer(closest(name, words().chain(built_in.map(|item| -> &str { item }))))
            .or(Some(format!("declare `{name}` before it is used, or import it")))
    };
    hint.unwrap_or_else(|| match message.starts_with("expected") {
        true => "look here and at the end of the line before".to_owned(),
        false => "check the types here; WGSL converts none by itself, so write `f32(i)` or `vec3f(x)`".to_owned(),
    })
}

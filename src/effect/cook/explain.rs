//! Turns a compiler's error into a diagnostic that points into the author's own file.

use std::{error::Error, ops::Range, sync::Arc};

use naga_oil::compose::{Composer, ComposerError, ComposerErrorInner as Inner};

use super::{
    graph::Graph,
    hints::{hint, reworded},
    ir, library,
    tokens::Tokens,
    unit::shader_invalid,
};
use crate::diagnostic::{Diagnostic, Place, SourceFile};

/// naga_oil keeps a module's number above these bits of an offset.
const OFFSET_MASK: usize = (1 << 21) - 1;

/// `submitted` is the text that the composer was last given.
pub fn explain(error: &ComposerError, composer: &Composer, graph: &Graph, submitted: &str) -> Diagnostic {
    let path = error.source.path(composer);
    let mut units =
        graph.authored().chain(graph.library_copies.values().chain(library::MODULES.values()).map(Arc::as_ref));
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
            let spans = || invalid.spans().filter_map(|(span, label)| Some((in_source(*span)?, &**label)));
            if let Some(plain) = reworded(invalid.as_inner(), &spans().collect::<Vec<_>>(), graph) {
                return plain;
            }
            let causes = std::iter::successors(Some(invalid.as_inner() as &dyn Error), |&cause| cause.source());
            let cause = causes.last().map(ToString::to_string).unwrap_or_default();
            (without_handles(&cause), spans().last().map(|(place, _)| place))
        }
        Inner::InvalidIdentifier { original, at } => {
            let message = format!("a shared module cannot use the name `{original}`");
            let place = in_source(*at).unwrap_or_else(|| file.place(0..0));
            return shader_invalid(message, "rename it").at(&place);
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
            let hint = match error.inner {
                Inner::ImportParseError(..) | Inner::ImportNotFound(..) => {
                    "write it as `#import module::{name, other}`"
                }
                _ => "each `#if` or `#ifdef` needs one `#endif`, and `#if` needs a name that a `#define` has set",
            };
            return shader_invalid(error.inner.to_string(), hint).at(&original_place(file, submitted, *at..*at));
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

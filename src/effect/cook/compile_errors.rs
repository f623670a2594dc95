//! Turns an error from naga or naga_oil into a diagnostic that points into the author's own file.

use std::{error::Error, ops::Range, sync::Arc};

use naga_oil::compose::{Composer, ComposerError, ComposerErrorInner as Inner};

use super::{
    error_hints::{hint, reword_validation_error},
    errors::shader_invalid,
    import_graph::ImportGraph,
    ir, library,
    tokens::Tokens,
};
use crate::effect::diagnostic::{Diagnostic, SourceFile, Span};

/// Extracts the byte offset from a naga_oil span, whose higher bits hold the index of the module.
const OFFSET_MASK: usize = (1 << 21) - 1;

/// Converts a composer error to a diagnostic. `submitted` is the source text that the composer was last given.
pub fn explain(error: &ComposerError, composer: &Composer, graph: &ImportGraph, submitted: &str) -> Diagnostic {
    let path = error.source.path(composer);
    let mut units =
        graph.authored().chain(graph.library_copies.values().chain(library::MODULES.values()).map(Arc::as_ref));
    let file = &units.find(|unit| unit.file.name == *path).unwrap_or(&graph.root).file;
    let to_source_span = |naga_span: naga::Span| {
        let to_source_offset = |offset: usize| (offset & OFFSET_MASK).checked_sub(error.source.offset());
        let range = naga_span.to_range()?;
        Some(original_span(
            file,
            &error.source.source(composer),
            to_source_offset(range.start)?..to_source_offset(range.end)?,
        ))
    };
    let (message, span) = match &error.inner {
        Inner::WgslParseError(parse) => {
            (parse.message().to_owned(), parse.labels().find_map(|(naga_span, _)| to_source_span(naga_span)))
        }
        Inner::HeaderValidationError(validation_error) | Inner::ShaderValidationError(validation_error) => {
            let spans = || {
                validation_error.spans().filter_map(|(naga_span, label)| Some((to_source_span(*naga_span)?, &**label)))
            };
            if let Some(diagnostic) =
                reword_validation_error(validation_error.as_inner(), &spans().collect::<Vec<_>>(), graph)
            {
                return diagnostic;
            }
            let causes =
                std::iter::successors(Some(validation_error.as_inner() as &dyn Error), |&cause| cause.source());
            let cause = causes.last().map(ToString::to_string).unwrap_or_default();
            (without_handles(&cause), spans().last().map(|(span, _)| span))
        }
        Inner::InvalidIdentifier { original, at: naga_span } => {
            let message = format!("a shared module cannot use the name `{original}`");
            let span = to_source_span(*naga_span).unwrap_or_else(|| file.span(0..0));
            return shader_invalid(message, "rename it").at(&span);
        }
        Inner::ImportParseError(_, offset)
        | Inner::ImportNotFound(_, offset)
        | Inner::NotEnoughEndIfs(offset)
        | Inner::TooManyEndIfs(offset)
        | Inner::ElseWithoutCondition(offset)
        | Inner::DefineInModule(offset)
        | Inner::UnknownShaderDef { pos: offset, .. }
        | Inner::UnknownShaderDefOperator { pos: offset, .. }
        | Inner::InvalidShaderDefComparisonValue { pos: offset, .. } => {
            let hint = match error.inner {
                Inner::ImportParseError(..) | Inner::ImportNotFound(..) => {
                    "write it as `#import module::{name, other}`"
                }
                _ => "each `#if` or `#ifdef` needs one `#endif`, and `#if` needs a name that a `#define` has set",
            };
            return shader_invalid(error.inner.to_string(), hint).at(&original_span(file, submitted, *offset..*offset));
        }
        other => (other.to_string(), None),
    };
    let span = span.unwrap_or_else(|| file.span(0..0));
    if let (Some((open, end)), Inner::WgslParseError(_)) = (unclosed_brace(file), &error.inner)
        && span.range.start >= end
    {
        return shader_invalid("this `{` is never closed", "add the `}` that is missing below it").at(&open);
    }
    // The parser has run on into the code that we add after the author's last line, so its message is about that code.
    if let (Some(last), Inner::WgslParseError(_)) = (unfinished_end(file), &error.inner)
        && span.range.start == file.text.len()
    {
        return shader_invalid("the file ends in the middle of a declaration", "finish it, or remove it").at(&last);
    }
    let message = ir::demangle(&message);
    let hint = hint(&message, &span, graph);
    shader_invalid(message, hint).at(&span)
}

/// Maps a byte range of the composed text back to the author's file. Composition keeps line numbers but lengthens
/// imported names, so the column is found by counting tokens.
fn original_span(file: &Arc<SourceFile>, composed: &str, range: Range<usize>) -> Span {
    let start = composed.floor_char_boundary(range.start);
    let line_index = composed[..start].matches('\n').count();
    let line_start: usize = file.text.split_inclusive('\n').take(line_index).map(str::len).sum();
    let line = file.text[line_start..].lines().next().unwrap_or_default();
    let composed_start = composed[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let composed_tokens = Tokens::of(composed[composed_start..].lines().next().unwrap_or_default()).code;
    let first = composed_tokens.iter().take_while(|token| composed_start + token.range().end <= start).count();
    let count = composed_tokens[first..].iter().take_while(|token| composed_start + token.offset < range.end).count();
    let tokens = Tokens::of(line).code;
    let start_column = tokens.get(first).map_or(line.len(), |token| token.offset);
    let end_column = tokens.get(first + count.max(1) - 1).map_or(line.len(), |token| token.range().end);
    file.span(line_start + start_column..line_start + end_column)
}

/// Finds the innermost `{` that is still open when the next function starts or the file ends. Returns the brace,
/// and the byte offset by which it should have been closed.
fn unclosed_brace(file: &Arc<SourceFile>) -> Option<(Span, usize)> {
    let mut open = Vec::new();
    let mut end = 0;
    for token in Tokens::of(&file.text).code {
        match token.text {
            "{" => open.push(token),
            "}" => _ = open.pop(),
            "fn" if !open.is_empty() => break,
            _ => {}
        }
        end = token.range().end;
    }
    open.last().map(|token| (file.span(token.range()), end))
}

/// Returns the file's last token, unless that token ends a declaration or belongs to a directive.
fn unfinished_end(file: &Arc<SourceFile>) -> Option<Span> {
    let last = file.span(Tokens::of(&file.text).code.last()?.range());
    let is_directive = file.text[last.line_range()].trim_start().starts_with('#');
    (!is_directive && ![";", "}"].contains(&last.text())).then_some(last)
}

/// Replaces IR handles such as `[12]` in a naga message with "this value", because the author cannot see the IR.
fn without_handles(message: &str) -> String {
    let is_handle = |word: &str| {
        word.strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
            .is_some_and(|(digits, _)| digits.parse::<u32>().is_ok())
    };
    let words = message.split(' ').map(|word| if is_handle(word) { "this value" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

//! Splits the body of a hook into its statements, and finds the lines and the comments that belong to each.

use std::ops::Range;

use crate::{
    edit::wgsl::line_around,
    effect::cook::{Tokens, directive_tokens},
};

/// A comment with one of these words means something to the cook or to the Lab, so it never moves with a statement.
const ANNOTATIONS: [&str; 3] = ["#vfx", "forgeax-vfx-", "emberscope-accept"];

/// Returns the token range of each outermost statement in `body`. All from an `#if` to its `#endif` counts as one.
pub fn split(text: &str, tokens: &Tokens<'_>, body: Range<usize>) -> Vec<Range<usize>> {
    let mut statements = Vec::new();
    let (mut start, mut index, mut depth) = (body.start, body.start, 0);
    while index < body.end {
        let token = tokens.text(index);
        depth += match (token, tokens.text(index + 1)) {
            ("(" | "[" | "{", _) | ("#", "if" | "ifdef" | "ifndef") => 1,
            (")" | "]" | "}", _) | ("#", "endif") => -1,
            _ => 0,
        };
        let is_whole_directive = token == "#" && tokens.text(start) == "#";
        index += if token == "#" { directive_tokens(text, tokens, index).len() } else { 1 };
        let may_end = is_whole_directive || token == ";" || token == "}" && tokens.text(index) != "else";
        if may_end && depth <= 0 || index >= body.end {
            statements.push(start..index.min(body.end));
            start = index;
        }
    }
    statements
}

/// Returns the byte offset of the `//` on each line within `gap` that holds nothing but a comment, in runs of
/// neighbouring lines. `gap` must hold no code.
pub fn comment_runs(text: &str, gap: Range<usize>) -> Vec<Vec<usize>> {
    let mut runs = vec![Vec::new()];
    let has_block_comment = text[gap.clone()].contains("/*");
    for (newline, _) in text[gap.clone()].match_indices('\n') {
        let line = text[gap.start + newline + 1..gap.end].split('\n').next().unwrap_or_default();
        let is_hidden = has_block_comment && ends_in_block_comment(&text[gap.start..][..newline]);
        match runs.last_mut() {
            Some(run) if line.trim_start().starts_with("//") && !is_hidden && !is_annotation(line) => {
                run.push(gap.start + newline + 1 + line.len() - line.trim_start().len());
            }
            _ => runs.push(Vec::new()),
        }
    }
    runs
}

/// Whether a text of only comments and spaces leaves a `/*` open.
fn ends_in_block_comment(comments: &str) -> bool {
    let (mut rest, mut depth) = (comments.as_bytes(), 0_u32);
    loop {
        (rest, depth) = match rest {
            [b'/', b'/', ..] if depth == 0 => (&rest[rest.iter().take_while(|byte| **byte != b'\n').count()..], 0),
            [b'/', b'*', after @ ..] => (after, depth + 1),
            [b'*', b'/', after @ ..] => (after, depth.saturating_sub(1)),
            [_, after @ ..] => (after, depth),
            [] => return depth > 0,
        };
    }
}

fn is_annotation(comment: &str) -> bool {
    ANNOTATIONS.iter().any(|word| comment.contains(word))
}

/// Returns the whole lines of a statement, if nothing else stands on them but a comment at the end.
pub fn own_lines(text: &str, statement: &Range<usize>) -> Option<Range<usize>> {
    let lines = line_around(text, statement.start).start..line_around(text, statement.end).end;
    let (before, after) = (text[lines.start..statement.start].trim(), text[statement.end..lines.end].trim());
    (before.is_empty() && (after.is_empty() || after.starts_with("//") && !is_annotation(after))).then_some(lines)
}

/// Returns where the comment lines begin that stand directly above the line which starts at the end of `gap`.
pub fn note_start(text: &str, gap: Range<usize>) -> usize {
    let touches = |run: &Vec<usize>| run.last().is_some_and(|&last| line_around(text, last).end == gap.end);
    let note = comment_runs(text, gap.clone()).into_iter().find(touches);
    note.map_or(gap.end, |run| line_around(text, run[0]).start)
}

//! Applies many byte-range replacements to a text in one pass.

use std::ops::Range;

/// Returns `text` with each byte range replaced by its string. Where ranges overlap, only the one that starts first
/// is replaced.
pub fn replace_ranges(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let mut edits: Vec<_> = edits.into_iter().collect();
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut copied_up_to) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in edits {
        if range.start >= copied_up_to {
            result.extend([&text[copied_up_to..range.start], &replacement]);
            copied_up_to = range.end;
        }
    }
    result + &text[copied_up_to..]
}

//! Applies many edits to a text at once.

use std::ops::Range;

/// `text` with some ranges of its bytes replaced. Of those that overlap, only the first is.
pub fn spliced(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let mut edits: Vec<_> = edits.into_iter().collect();
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, new) in edits {
        if range.start >= copied {
            result.extend([&text[copied..range.start], &new]);
            copied = range.end;
        }
    }
    result + &text[copied..]
}

//! Formats counts for people to read, in the terminal and in the window.

/// Formats a number with commas between its thousands.
pub fn with_commas(number: impl Into<u64>) -> String {
    let digits = number.into().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Formats a count with its noun, as in "1 error" and "2 errors".
pub fn pluralized(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", with_commas(count as u64), if count == 1 { "" } else { "s" })
}

//! Formats counts and sizes for people to read, in the terminal and in the window.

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

/// Formats a number to about three significant digits.
pub fn three_digits(value: f64, max_decimals: usize) -> String {
    match value {
        0.0 => "0".to_owned(),
        100.0.. => with_commas(value.round() as u64),
        _ => format!("{value:.*}", max_decimals.min((2.0 - value.log10().floor()) as usize)),
    }
}

/// Formats a number of bytes in the largest unit that suits it.
pub fn format_bytes(value: f64) -> String {
    let power = (value.max(1.0).log2() as usize / 10).min(3);
    let decimals = if power == 0 { 0 } else { 1 };
    format!("{} {}", three_digits(value / f64::from(1 << (10 * power)), decimals), ["B", "KiB", "MiB", "GiB"][power])
}

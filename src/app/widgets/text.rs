//! Formats numbers for display.

/// Formats a number in about six characters or fewer.
pub fn short(value: f32) -> String {
    match value.abs() {
        1e6.. => format!("{value:.1e}"),
        size => egui::emath::format_with_decimals_in_range(
            f64::from(value),
            0..=(2.0 - size.max(0.01).log10().floor()).max(0.0) as usize,
        ),
    }
}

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

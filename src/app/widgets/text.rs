//! Writes numbers for people to read.

/// A number in at most about six characters.
pub fn short(value: f32) -> String {
    match value.abs() {
        1e6.. => format!("{value:.1e}"),
        size => egui::emath::format_with_decimals_in_range(
            f64::from(value),
            0..=(2.0 - size.max(0.01).log10().floor()).max(0.0) as usize,
        ),
    }
}

/// A number with a comma between its thousands.
pub fn grouped(number: impl Into<u64>) -> String {
    let digits = number.into().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// As in "1 error" and "2 errors".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

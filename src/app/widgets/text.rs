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

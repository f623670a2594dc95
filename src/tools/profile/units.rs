//! Writes the figures of a profile for people to read.

use crate::{
    effect::source::Unit,
    tools::wording::{format_bytes, three_digits, with_commas},
};

/// Formats a value with its unit, to about three significant digits. A count is never rounded.
pub fn format_value(value: f64, unit: Unit) -> String {
    match unit {
        Unit::Milliseconds => format!("{} ms", three_digits(value, 3)),
        Unit::Particles => with_commas(value.round() as u64),
        Unit::Layers if value.fract() == 0.0 => with_commas(value as u64),
        Unit::Layers => three_digits(value, 1),
        Unit::Share if value > 0.0 && value < 0.001 => "<0.1%".to_owned(),
        Unit::Share => format!("{:.*}%", usize::from(value > 0.0 && value < 0.1), value * 100.0),
        Unit::Screens => format!("{} screens", three_digits(value, 3)),
        Unit::Bytes => format_bytes(value),
        Unit::Texels => format!("{value:.0} px"),
    }
}

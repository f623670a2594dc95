//! Filters and sorts particles for the particle table.

use rayon::prelude::*;

use super::charts::Measure;
use crate::{effect::diagnostic::closest, engine::sim::Particles};

/// Selects which particles a table shows, and in which order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableQuery {
    /// Conditions such as `age > 0.5 speed <= 2`, which must all hold.
    pub filter: String,
    /// The measure to sort by, and whether the order is descending. `None` means birth order.
    pub sort: Option<(Measure, bool)>,
}

/// Compares like `==`, except that NaN equals NaN, so that a filter can find it.
fn equals_or_both_nan(a: &f64, b: &f64) -> bool {
    a == b || a.is_nan() && b.is_nan()
}

/// Returns the birth-order ranks of the rows to show, or a message that says what is wrong with the filter.
pub fn query_rows(particles: &Particles, query: &TableQuery) -> Result<Vec<u32>, String> {
    let measures = Measure::field_measures(&particles.program);
    let mut conditions = Vec::new();
    let mut rest = query.filter.trim();
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.find(['<', '>', '=', '!']).ok_or("write it as `age > 0.5`")?);
        let (operator, after) = after.split_at(after.find(|letter| !"<>=!".contains(letter)).unwrap_or(after.len()));
        let (number, after) = after.trim_start().split_once([' ', ',']).unwrap_or((after.trim_start(), ""));
        let names: Vec<_> = measures.iter().map(ToString::to_string).collect();
        let measure =
            names.iter().position(|candidate| candidate == name.trim()).map(|index| &measures[index]).ok_or_else(
                || {
                    let nearest = closest(name.trim(), names.iter().map(String::as_str));
                    format!(
                        "there is no column `{}`{}",
                        name.trim(),
                        nearest.map(|candidate| format!("; did you mean `{candidate}`?")).unwrap_or_default()
                    )
                },
            )?;
        let compare: fn(&f64, &f64) -> bool = match operator {
            "<" => f64::lt,
            "<=" => f64::le,
            ">" => f64::gt,
            ">=" => f64::ge,
            "=" | "==" => equals_or_both_nan,
            "!=" => |a, b| !equals_or_both_nan(a, b),
            _ => return Err(format!("`{operator}` compares nothing")),
        };
        let number: f64 = number.parse().map_err(|_| format!("`{number}` is not a number"))?;
        // A fractional number is rounded to the 32-bit float that displays as that number. A whole number stays
        // exact, because it may be an id that a 32-bit float cannot hold.
        conditions.push((measure, compare, if number.fract() == 0.0 { number } else { f64::from(number as f32) }));
        rest = after.trim_start_matches([' ', ',']).trim_start_matches("and ");
    }
    let passes = |rank: &usize| {
        conditions.iter().all(|(measure, compare, number)| compare(&measure.value(particles, *rank), number))
    };
    let sort_key = |rank: usize| {
        query.sort.as_ref().map_or(0.0, |(measure, is_descending)| {
            measure.value(particles, rank) * if *is_descending { -1.0 } else { 1.0 }
        })
    };
    let mut rows: Vec<_> =
        (0..particles.len()).into_par_iter().filter(passes).map(|rank| (sort_key(rank), rank as u32)).collect();
    rows.par_sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(rows.into_iter().map(|(_, rank)| rank).collect())
}

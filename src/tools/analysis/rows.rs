//! Looks at single particles: finds a broken one, and sorts and filters them for a table.

use std::fmt;

use rayon::prelude::*;

use super::Measure;
use crate::{cook::Column, diagnostic::closest, sim::Particles};

/// A value that is NaN or infinite.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub particle: Option<u32>,
    pub field: String,
    pub value: f32,
    /// The ticks that had run; 0 straight after `vfx_spawn`.
    pub tick: u32,
}

impl Fault {
    /// One that was over before anyone looked.
    pub(super) fn passing(tick: u32) -> Self {
        Self { particle: None, field: String::new(), value: f32::NAN, tick }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let when = if self.tick == 0 { "at birth".to_owned() } else { format!("at tick {}", self.tick) };
        match self.particle {
            Some(id) => write!(out, "`{}` of particle {id} is {} {when}", self.field, self.value),
            None => write!(out, "A value is NaN or infinite {when}"),
        }
    }
}

pub fn first_fault(particles: &Particles, tick: u32) -> Option<Fault> {
    let record = &particles.program.record;
    let checked: Vec<&Column> = record.columns.iter().filter(|column| column.must_be_finite()).collect();
    (0..particles.len()).find_map(|rank| {
        checked.iter().find_map(|column| {
            let value =
                particles.bits(rank, column).map(f32::from_bits).into_iter().find(|value| !value.is_finite())?;
            Some(Fault { particle: Some(particles.id(rank)), field: column.title(), value, tick })
        })
    })
}

/// Which particles a table shows, and in which order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Order {
    /// Conditions such as `age > 0.5 speed <= 2`, which must all hold.
    pub filter: String,
    /// `None` is birth order. The flag turns it round.
    pub sort: Option<(Measure, bool)>,
}

fn is_same(a: &f64, b: &f64) -> bool {
    a == b || a.is_nan() && b.is_nan()
}

/// The ranks of the rows, or what is wrong with the filter.
pub fn ordered(particles: &Particles, order: &Order) -> Result<Vec<u32>, String> {
    let (measures, mut conditions) = (Measure::of_fields(&particles.program), Vec::new());
    let mut rest = order.filter.trim();
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.find(['<', '>', '=', '!']).ok_or("write it as `age > 0.5`")?);
        let (operator, after) = after.split_at(after.find(|letter| !"<>=!".contains(letter)).unwrap_or(after.len()));
        let (number, after) = after.trim_start().split_once([' ', ',']).unwrap_or((after.trim_start(), ""));
        let names: Vec<_> = measures.iter().map(ToString::to_string).collect();
        let measure = names.iter().position(|own| own == name.trim()).map(|at| &measures[at]).ok_or_else(|| {
            let nearest = closest(name.trim(), names.iter().map(String::as_str));
            format!(
                "there is no column `{}`{}",
                name.trim(),
                nearest.map(|own| format!("; did you mean `{own}`?")).unwrap_or_default()
            )
        })?;
        let holds: fn(&f64, &f64) -> bool = match operator {
            "<" => f64::lt,
            "<=" => f64::le,
            ">" => f64::gt,
            ">=" => f64::ge,
            "=" | "==" => is_same,
            "!=" => |a, b| !is_same(a, b),
            _ => return Err(format!("`{operator}` compares nothing")),
        };
        let number: f64 = number.parse().map_err(|_| format!("`{number}` is not a number"))?;
        // A fraction means the 32-bit float that shows as it. A whole number may be an id, which that cannot hold.
        conditions.push((measure, holds, if number.fract() == 0.0 { number } else { f64::from(number as f32) }));
        rest = after.trim_start_matches([' ', ',']).trim_start_matches("and ");
    }
    let passes = |rank: &usize| {
        conditions.iter().all(|(measure, holds, number)| holds(&measure.value(particles, *rank), number))
    };
    let key = |rank: usize| {
        order.sort.as_ref().map_or(0.0, |(by, turned)| by.value(particles, rank) * if *turned { -1.0 } else { 1.0 })
    };
    let mut rows: Vec<_> =
        (0..particles.len()).into_par_iter().filter(passes).map(|rank| (key(rank), rank as u32)).collect();
    rows.par_sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(rows.into_iter().map(|(_, rank)| rank).collect())
}

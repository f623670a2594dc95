//! Writes live particles as CSV.

use std::{fmt::Write as _, io};

use rayon::prelude::*;

use crate::{cook::Column, project::Show, sim::Particles};

const LEADING: [&str; 3] = ["id", "age", "lifetime"];
/// The rows that one thread formats at a time.
const PIECE: usize = 4096;

/// One column of the file: a field's name, whether it is Custom, and a component of it.
type Heading<'a> = (&'a str, bool, Option<usize>);

fn headings(column: &Column) -> impl Iterator<Item = Heading<'_>> {
    let width = column.ty.width();
    (0..width).map(move |at| (&*column.name, column.is_custom, (width > 1).then_some(at)))
}

/// A spreadsheet would run a cell that starts like a formula, unless an apostrophe marks it as text.
fn as_text(cell: &str) -> String {
    let mark = if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("{mark}{cell}")
}

fn record<'a>(cells: impl IntoIterator<Item = &'a String>) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells)?;
    writer.into_inner().map_err(|error| error.into_error())
}

/// A header, then a row for each particle. A cell is empty where its emitter has no such Custom field.
pub fn write_csv(out: &mut impl io::Write, show: &Show, populations: &[Particles]) -> io::Result<()> {
    let mut all: Vec<Heading<'_>> = LEADING.iter().map(|name| (*name, false, None)).collect();
    let columns = populations.iter().flat_map(|particles| &particles.program.record.columns);
    for heading in columns.flat_map(headings) {
        if !all.contains(&heading) {
            all.push(heading);
        }
    }
    let titles = all.iter().map(|(name, is_custom, component)| {
        format!(
            "{}{name}{}",
            if *is_custom { "custom." } else { "" },
            component.map_or("", |at| [".x", ".y", ".z", ".w"][at])
        )
    });
    out.write_all(&record(
        &["player".to_owned(), "emitter".to_owned()].into_iter().chain(titles).collect::<Vec<_>>(),
    )?)?;

    for particles in populations {
        let id = &show.effect_of(particles.player).emitters[particles.emitter].source.id;
        let start = record(&[particles.player.to_string(), as_text(id)])?;
        let start = String::from_utf8_lossy(&start[..start.len() - 1]);
        let find = |heading: &Heading<'_>| {
            let column =
                particles.program.record.columns.iter().find(|column| headings(column).any(|own| own == *heading))?;
            Some((column, heading.2.unwrap_or(0)))
        };
        let cells: Vec<_> = all.iter().map(find).collect();
        let piece = |first: &usize| {
            let mut text = String::new();
            for rank in *first..particles.len().min(first + PIECE) {
                text.push_str(&start);
                for cell in &cells {
                    text.push(',');
                    if let Some((column, component)) = cell {
                        _ = write!(text, "{}", column.ty.text(particles.bits(rank, column)[*component]));
                    }
                }
                text.push('\n');
            }
            text
        };
        for firsts in (0..particles.len()).step_by(PIECE).collect::<Vec<_>>().chunks(32) {
            firsts
                .par_iter()
                .map(piece)
                .collect::<Vec<_>>()
                .iter()
                .try_for_each(|text| out.write_all(text.as_bytes()))?;
        }
    }
    Ok(())
}

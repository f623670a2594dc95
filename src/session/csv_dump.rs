//! Writes live particles as CSV.

use std::{fmt::Write as _, io};

use rayon::prelude::*;

use crate::{effect::cook::Column, engine::sim::Particles, project::CompiledScene};

const LEADING: [&str; 3] = ["id", "age", "lifetime"];
/// The rows that one thread formats at a time.
const CHUNK_ROWS: usize = 4096;

/// The title, the field and the component of each column of the file that these particles fill.
fn headings(particles: &Particles) -> impl Iterator<Item = (String, &Column, usize)> {
    let columns = particles.program.layout.columns.iter();
    columns.flat_map(|column| {
        (0..column.ty.width()).map(move |component| (column.component_title(component), column, component))
    })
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

/// Writes a header, and then a row for each particle. A cell is empty where its emitter has no such Custom field.
pub fn write_csv(out: &mut impl io::Write, scene: &CompiledScene, populations: &[Particles]) -> io::Result<()> {
    let mut titles = LEADING.map(str::to_owned).to_vec();
    for (title, ..) in populations.iter().flat_map(headings) {
        if !titles.contains(&title) {
            titles.push(title);
        }
    }
    out.write_all(&record(["player".to_owned(), "emitter".to_owned()].iter().chain(&titles))?)?;

    for particles in populations {
        let id = &scene.effect_of(particles.player).emitters[particles.emitter].source.id;
        let start = record(&[particles.player.to_string(), as_text(id)])?;
        let start = String::from_utf8_lossy(&start[..start.len() - 1]);
        let columns: Vec<_> = headings(particles).collect();
        let cells: Vec<_> = titles.iter().map(|title| columns.iter().find(|(heading, ..)| heading == title)).collect();
        let format_chunk = |first: &usize| {
            let mut text = String::new();
            for rank in *first..particles.len().min(first + CHUNK_ROWS) {
                text.push_str(&start);
                for cell in &cells {
                    text.push(',');
                    if let Some((_, column, component)) = cell {
                        _ = write!(text, "{}", column.ty.text(particles.bits(rank, column)[*component]));
                    }
                }
                text.push('\n');
            }
            text
        };
        for firsts in (0..particles.len()).step_by(CHUNK_ROWS).collect::<Vec<_>>().chunks(32) {
            firsts
                .par_iter()
                .map(format_chunk)
                .collect::<Vec<_>>()
                .iter()
                .try_for_each(|text| out.write_all(text.as_bytes()))?;
        }
    }
    Ok(())
}

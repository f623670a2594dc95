//! Implements the `snapshot` command, which sets the players of a running game beside ours.

use std::{
    io::{self, Read, Write},
    path::Path,
    sync::Arc,
};

use serde_json::json;

use super::{CommandResult, Failure, report};
use crate::{
    effect::source::{GameSnapshot, limits},
    project::{CompiledScene, Project, read_snapshot_file},
    tools::capture::{ComparedValue, GameComparison},
};

/// Opens the project that has the effects of the snapshot at `path`, or of the one on standard input.
fn open(path: &Path, root: Option<&Path>) -> CommandResult<Project> {
    if path != "-" {
        return Ok(Project::open_at_snapshot(path, root, read_snapshot_file(path)?)?);
    }
    let mut bytes = Vec::new();
    io::stdin().take(limits::TEXT_BYTES.max as u64 + 1).read_to_end(&mut bytes)?;
    let snapshot = GameSnapshot::parse(&GameSnapshot::decode("standard input", &bytes))?;
    let mut project = Project::open(root.unwrap_or(".".as_ref()), None)?;
    project.open_snapshot(Arc::new(snapshot))?;
    Ok(project)
}

/// Compares one player, or all of them, and fails if one differs or cannot be opened.
pub fn run(
    path: &Path,
    player: Option<&str>,
    as_json: bool,
    root: Option<&Path>,
    out: &mut impl Write,
) -> CommandResult {
    let mut project = open(path, root)?;
    let matched = Arc::clone(project.snapshot().expect("it has been opened with one"));
    let indices = match player.map(|name| matched.find_player(name)).transpose()? {
        Some(index) => index..index + 1,
        None => 0..matched.entries.len(),
    };
    let (mut scenes, mut errors) = (Vec::new(), Vec::new());
    for index in indices {
        let loaded = matched.moment(index).map_err(Vec::from).and_then(|moment| {
            project.go_to(moment.clone());
            Ok((moment, project.load().compiled?))
        });
        scenes.extend(loaded.map_err(|found| errors.extend(found)).ok());
    }
    report(scenes.iter().map(|(_, compiled)| compiled).flat_map(CompiledScene::warnings));
    let comparisons: Vec<_> =
        scenes.into_iter().map(|(moment, compiled)| GameComparison::at_moment(&moment, &compiled)).collect();
    let is_same = errors.is_empty() && comparisons.iter().all(|comparison| comparison.difference_count() == 0);
    match as_json {
        true => writeln!(out, "{}", json!({ "same": is_same, "players": comparisons }))?,
        false => comparisons.iter().try_for_each(|comparison| print_table(comparison, out))?,
    }
    if is_same { Ok(()) } else { Err(Failure::Problems(errors)) }
}

fn print_table(comparison: &GameComparison, out: &mut impl Write) -> io::Result<()> {
    let GameComparison { player, effect, tick, values, emitters, notes } = comparison;
    let rows = |values: &[ComparedValue]| -> String {
        let row = |value: &ComparedValue| {
            let [game, ours] = value.texts();
            format!("  {} {:<24} {game:<28} {ours}\n", if value.differs { "!" } else { " " }, value.name)
        };
        values.iter().map(row).collect()
    };
    write!(
        out,
        "Player {player} plays {effect}, at tick {tick}\n{:29}{:<28} here\n{}",
        "",
        "in the game",
        rows(values)
    )?;
    emitters.iter().try_for_each(|emitter| write!(out, "  {}\n{}", emitter.id, rows(&emitter.values)))?;
    notes.iter().try_for_each(|note| writeln!(out, "  {note}"))?;
    writeln!(out, "  Differences: {}.\n", comparison.difference_count())
}

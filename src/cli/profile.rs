//! Implements the `profile` command: measures a target, prints its cost as a table or as JSON, and checks a budget.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use clap::Args;
use glam::UVec2;
use indicatif::{ProgressBar, ProgressStyle};

use super::{
    CommandResult,
    arguments::{PlayOptions, Target, number_between, parse_size},
    report,
    simulate::finish_with_problems,
};
use crate::{
    effect::{
        diagnostic::{Code, Diagnostic},
        source::{Budget, Metric, PROJECT_FILE},
    },
    project::{Folder, Project},
    session::recovered,
    tools::{
        profile::{Cost, DEFAULT_SIZE, MAX_SECONDS, Profile, ProfileRequest, format_value, profile},
        wording::pluralized,
    },
};

/// The table and the advice stop after this many emitters and suggestions. The JSON has all of them.
const MAX_EMITTERS: usize = 40;
const MAX_ADVICE: usize = 12;

#[derive(Args)]
pub struct ProfileOptions {
    /// How long to play, from the start [default: the effect's own life or loop]
    #[arg(long, value_name = "S", value_parser = number_between(0.001, MAX_SECONDS))]
    seconds: Option<f64>,
    /// The size of the picture that is measured [default: 1920x1080]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<UVec2>,
    /// Prints the figures and the advice as JSON
    #[arg(long)]
    json: bool,
    /// Fails if a total goes past a limit in this file or, with no FILE, in the project's own budget
    #[arg(long, value_name = "FILE")]
    budget: Option<Option<PathBuf>>,
}

pub fn run(
    target: &Target,
    play: &PlayOptions,
    options: ProfileOptions,
    root: Option<&Path>,
    out: &mut impl Write,
) -> CommandResult {
    let budget = read_budget(target, root, options.budget.as_ref())?;
    let [mut session] = play.open([target], root, true)?;
    let request = ProfileRequest { size: options.size.unwrap_or(DEFAULT_SIZE), seconds: options.seconds };
    let style = ProgressStyle::with_template("{bar:40} {percent}% measured").expect("the template is valid");
    let bar = ProgressBar::new(1000).with_style(style);
    if let Some(tick) = play.lose_device_at {
        play.advance_to(&mut session, tick)?;
    }
    let recoveries = session.timeline().recoveries();
    let measured = profile(&mut session, request, &mut |done| {
        bar.set_position((done * 1000.0) as u64);
        true
    });
    bar.finish_and_clear();
    let measured = measured?.expect("nothing cancels it");
    (recoveries..session.timeline().recoveries()).for_each(|_| report([&recovered(session.timeline().playhead())]));
    let printed = match options.json {
        true => writeln!(out, "{}", measured.to_json()),
        false => {
            print_table(&session.compiled_scene().title, &measured, out).and_then(|()| print_advice(&measured, out))
        }
    };
    let printed = printed.and_then(|()| out.flush());
    // Without `--budget`, the project's budget still warns.
    let overruns = measured.check(&budget).into_iter();
    let overruns = overruns.map(|problem| if options.budget.is_some() { problem } else { problem.warning() });
    // A reader that has closed the pipe must not turn an exceeded budget into a success.
    finish_with_problems(session.timeline().problems().into_iter().chain(overruns).collect())?;
    Ok(printed?)
}

/// Reads the budget that the `--budget` option names, or else the project's own.
fn read_budget(target: &Target, root: Option<&Path>, option: Option<&Option<PathBuf>>) -> CommandResult<Budget> {
    let (budget, file) = match option {
        Some(Some(path)) => {
            let file = path.to_string_lossy().into_owned();
            (Budget::parse(&Folder::on_disk(Path::new("")).text(&file)?)?, file)
        }
        _ => {
            let project = Project::open(&target.path, root)?;
            (project.folder().budget()?, project.folder().display(PROJECT_FILE))
        }
    };
    // A check that was asked for must not pass only because the project has no budget.
    if option.is_some() && budget.limits.is_empty() && file.ends_with(PROJECT_FILE) {
        let message = format!("there is no budget in `{file}`");
        let hint = "set one in the Cost panel, name the project's folder with `--root`, or write `--budget FILE`";
        return Err(Diagnostic::new(Code::BudgetInvalid, message, "a project file with a `budget`", hint).into());
    }
    Ok(budget)
}

struct Column {
    /// The heading has two lines.
    heading: [&'static str; 2],
    metric: Metric,
    is_for_renderers: bool,
}

const COLUMNS: [Column; 8] = [
    Column { heading: ["simulate", "mean"], metric: Metric::SimulateMs, is_for_renderers: false },
    Column { heading: ["draw", "mean"], metric: Metric::DrawMs, is_for_renderers: true },
    Column { heading: ["both", "peak"], metric: Metric::PeakFrameMs, is_for_renderers: true },
    Column { heading: ["alive", "peak"], metric: Metric::PeakAlive, is_for_renderers: false },
    Column { heading: ["overdraw", "peak"], metric: Metric::PeakOverdraw, is_for_renderers: true },
    Column { heading: ["", "mean"], metric: Metric::MeanOverdraw, is_for_renderers: true },
    Column { heading: ["coverage", "peak"], metric: Metric::PeakCoverage, is_for_renderers: true },
    Column { heading: ["memory", ""], metric: Metric::MemoryBytes, is_for_renderers: true },
];

/// One line of the table.
struct Row {
    name: String,
    cells: [String; COLUMNS.len()],
    textures: String,
}

impl Row {
    fn new(name: String, cost: &Cost, is_renderer: bool) -> Self {
        let cell = |column: &Column| match cost.value(column.metric) {
            _ if is_renderer && !column.is_for_renderers => String::new(),
            Some(value) => format_value(value, column.metric.info().unit),
            None => "-".to_owned(),
        };
        let sizes = cost.memory.textures.iter().map(|texture| format!("{}×{}", texture.size().x, texture.size().y));
        Self { name, cells: COLUMNS.each_ref().map(cell), textures: Vec::from_iter(sizes).join(" ") }
    }

    fn heading(line: usize) -> Self {
        let cells = COLUMNS.each_ref().map(|column| column.heading[line].to_owned());
        Self { name: String::new(), cells, textures: ["textures", ""][line].to_owned() }
    }
}

/// Prints a row for each emitter, costliest first. An emitter with several renderers has a row for each below it.
fn print_table(title: &str, profile: &Profile, out: &mut impl Write) -> io::Result<()> {
    let UVec2 { x: width, y: height } = profile.size;
    writeln!(out, "{title}: {:.2} s at {width}×{height} on {}\n", profile.seconds(), profile.adapter)?;
    let ranked = profile.ranked_by(if profile.has_times() { Metric::FrameMs } else { Metric::PeakFill });
    let mut rows = vec![Row::heading(0), Row::heading(1)];
    for emitter in ranked.iter().take(MAX_EMITTERS) {
        let players = if emitter.players > 1 { format!(" ×{}", emitter.players) } else { String::new() };
        rows.push(Row::new(format!("{}{players}", emitter.label), &emitter.cost, false));
        for renderer in emitter.renderers.iter().filter(|_| emitter.renderers.len() > 1) {
            rows.push(Row::new(format!("  {} {}", renderer.index, renderer.kind), &renderer.cost, true));
        }
    }
    if let Some(rest) = ranked.get(MAX_EMITTERS..).filter(|rest| !rest.is_empty()) {
        rows.push(Row { name: format!("and {} more", rest.len()), cells: Default::default(), textures: String::new() });
    }
    rows.push(Row { textures: String::new(), ..Row::new("total".to_owned(), &profile.total, false) });

    let widest = |text: &dyn Fn(&Row) -> &str| rows.iter().map(|row| text(row).chars().count()).max().unwrap_or(0);
    let name_width = widest(&|row| &row.name);
    let widths: [usize; COLUMNS.len()] = std::array::from_fn(|column| widest(&|row| &row.cells[column]) + 2);
    let has_textures = !profile.total.memory.textures.is_empty();
    for Row { name, cells, textures } in &rows {
        let cells: String = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
        let line = format!("{name:name_width$}{cells}  {}", if has_textures { textures } else { "" });
        writeln!(out, "{}", line.trim_end())?;
    }
    let peak = profile.total.frame_ms.as_ref().filter(|_| profile.total.alive.peak() > 0.0).map(|curve| {
        let step = curve.peak_step();
        format!("The slowest frame is at {:.2} s, tick {}.", profile.seconds_at(step), profile.tick_at(step))
    });
    writeln!(out)?;
    peak.into_iter().chain(profile.caveats()).try_for_each(|sentence| writeln!(out, "{sentence}"))
}

fn print_advice(profile: &Profile, out: &mut impl Write) -> io::Result<()> {
    if !profile.advice.is_empty() {
        writeln!(out, "\nWhat would help")?;
    }
    for advice in profile.advice.iter().take(MAX_ADVICE) {
        let label = &profile.emitters[advice.emitter].label;
        writeln!(out, "\n{label}: {}\n  {}\n  {}", advice.finding, advice.remedy, advice.saving)?;
    }
    match profile.advice.len().saturating_sub(MAX_ADVICE) {
        0 => Ok(()),
        rest => writeln!(out, "\n`--json` lists {}.", pluralized(rest, "more suggestion")),
    }
}

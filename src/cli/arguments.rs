//! Declares the commands and their options for clap. The doc comments on them are the user's help text.

use std::path::PathBuf;

use clap::{
    Args, Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use glam::UVec2;
use strum::VariantArray;

use super::profile::ProfileOptions;
use crate::{
    effect::{
        diagnostic::closest,
        source::{Environment, Lighting, RandomStream, SchemaKind, ToneMap},
    },
    engine::runtime::TickRate,
    project::Overwrite,
    session::{DebugView, Session, StageChoice},
    tools::{
        bench::Workload,
        capture::{Alpha, Backdrop, Form},
    },
};

/// Previews and debugs code-first GPU particle effects.
///
/// A PATH is a .vfx.json, .vfx.wgsl, .scene.json, .pack.json, .vfxprogram or .vfxrepro file, a folder, preset:NAME,
/// or a game's saved snapshot. With no command, the window opens.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// What to open in the window
    pub path: Option<PathBuf>,
    /// The folder under which modules and materials are found [default: the file's]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Whose random numbers and schedule the effects get [default: the scene's, or ForgeaX's for a pack]
    #[arg(long, value_name = "STREAM", value_parser = one_of::<RandomStream>())]
    pub random: Option<RandomStream>,
}

impl Arguments {
    /// Parses the process's arguments, and exits if they are invalid. A first word that looks like a misspelt command
    /// gets a suggestion instead of being opened as a PATH.
    pub fn from_process() -> Self {
        let mut command = <Self as clap::CommandFactory>::command();
        let first = std::env::args_os().nth(1).unwrap_or_default();
        let word =
            first.to_str().filter(|word| word.chars().all(char::is_alphabetic) && !std::path::Path::new(word).exists());
        let nearest = word.and_then(|word| closest(word, command.get_subcommands().map(clap::Command::get_name)));
        match nearest
            .filter(|name| first != **name && first != "help")
            .map(|name| format!("{} is no command; did you mean `{name}`?", first.display()))
        {
            Some(message) => command.error(clap::error::ErrorKind::InvalidSubcommand, message).exit(),
            None => Self::parse(),
        }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Writes an editable copy of a preset, and never overwrites
    New {
        dir: PathBuf,
        /// A preset, or `empty` for one plain emitter
        #[arg(long, value_name = "PRESET", default_value = "fire")]
        from: String,
        /// What its files are named for [default: the preset]
        #[arg(long)]
        name: Option<String>,
    },
    /// Validates and cooks, with no GPU
    Check {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Prints the diagnostics as JSON
        #[arg(long)]
        json: bool,
        /// Also reports what ForgeaX would refuse or treat differently
        #[arg(long)]
        portable: bool,
    },
    /// Writes the cooked program, which is itself a PATH
    Cook {
        #[command(flatten)]
        target: Target,
        #[arg(short, long, value_name = "FILE.vfxprogram", value_parser = ending_in("vfxprogram"))]
        output: PathBuf,
        #[command(flatten)]
        replacing: OverwriteOption,
    },
    /// Prints an effect's descriptor
    Describe {
        #[command(flatten)]
        target: Target,
    },
    /// Prints the JSON Schema of a kind of file
    Schema {
        #[arg(value_parser = one_of::<SchemaKind>())]
        kind: SchemaKind,
    },
    /// Prints one snapshot line for each tick, in the order given
    Inspect {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        play: PlayOptions,
        /// The state after this many ticks
        #[arg(long, required = true, value_delimiter = ',', value_name = "N[,N...]")]
        tick: Vec<u32>,
    },
    /// Prints the live particles as CSV
    Dump {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        play: PlayOptions,
        /// The state after this many ticks
        #[arg(long, value_name = "N")]
        tick: u32,
        /// Only this emitter's particles
        #[arg(long, value_name = "ID")]
        emitter: Option<String>,
    },
    /// Writes the viewport's picture, with no overlays
    Render {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        play: PlayOptions,
        /// The state after this many ticks
        #[arg(long, value_name = "N")]
        tick: u32,
        #[arg(short, long, value_name = "FILE.png", value_parser = ending_in("png"))]
        output: PathBuf,
        #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
        size: UVec2,
        #[command(flatten)]
        stage: StageOptions,
        /// A debug view; `field` colours by age
        #[arg(long, default_value = "shaded", value_parser = one_of::<DebugView>())]
        view: DebugView,
        #[command(flatten)]
        replacing: OverwriteOption,
    },
    /// Measures each emitter, and explains bias and other faults
    Analyze {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        play: PlayOptions,
        /// Prints the findings and the measurements as JSON
        #[arg(long)]
        json: bool,
        /// Fails if there is a finding that no comment accepts
        #[arg(long)]
        deny: bool,
        /// Makes every repair that passes its check, in the effect's own files
        #[arg(long)]
        fix: bool,
    },
    /// Measures what each emitter costs, says what would help, and checks a budget
    Profile {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        play: PlayOptions,
        #[command(flatten)]
        options: ProfileOptions,
    },
    /// Writes a repro: one moment, with all that it needs
    Capture {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        play: PlayOptions,
        /// The state after this many ticks
        #[arg(long, value_name = "N")]
        tick: u32,
        #[arg(short, long, value_name = "FILE.vfxrepro", value_parser = ending_in("vfxrepro"))]
        output: PathBuf,
        /// The size of its screenshot
        #[arg(long, value_name = "WxH", default_value = "960x540", value_parser = parse_size)]
        size: UVec2,
        /// What to look at, for whoever opens it
        #[arg(long, value_name = "TEXT", default_value = "")]
        note: String,
        #[command(flatten)]
        replacing: OverwriteOption,
    },
    /// Runs a repro, prints the snapshot, and fails if the moment does not come again
    Replay {
        #[arg(value_name = "FILE.vfxrepro")]
        path: PathBuf,
        #[command(flatten)]
        play: PlayOptions,
    },
    /// Writes a repro's files as an editable project
    Unpack {
        #[arg(value_name = "FILE.vfxrepro")]
        path: PathBuf,
        dir: PathBuf,
        #[command(flatten)]
        replacing: OverwriteOption,
    },
    /// Sets a running game's inspectPlayers() snapshot beside the project's effects, and fails if they differ
    Snapshot {
        /// The saved snapshot, or - to read it from standard input
        #[arg(value_name = "FILE")]
        path: PathBuf,
        /// Only the player with this number in the game
        #[arg(long, value_name = "NUMBER")]
        player: Option<String>,
        /// Prints the comparison as JSON
        #[arg(long)]
        json: bool,
    },
    /// Finds the first tick at which two effects differ, and fails if they do
    Diff {
        a: PathBuf,
        b: PathBuf,
        #[command(flatten)]
        play: PlayOptions,
        /// Which effect or scene of each folder
        #[arg(long, value_name = "NAME")]
        effect: Option<String>,
        /// How far to look
        #[arg(long, value_name = "N", default_value = "600")]
        ticks: u32,
        /// Prints the difference as JSON
        #[arg(long)]
        json: bool,
    },
    /// Writes a still, a sequence, a GIF, an MP4, a flipbook or a ForgeaX pack; what is left out is chosen to suit the effect
    Export {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        play: PlayOptions,
        #[command(flatten)]
        options: ExportOptions,
    },
    /// Bakes a flipbook again, with the settings that the Bake panel has saved in the project file
    Bake {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        play: PlayOptions,
        #[command(flatten)]
        stage: StageOptions,
        #[command(flatten)]
        replacing: OverwriteOption,
    },
    /// Times fixed workloads
    Bench {
        /// [default: all but accuracy, churn and soak]
        #[arg(value_name = "WORKLOAD", value_parser = one_of::<Workload>())]
        workloads: Vec<Workload>,
        /// Multiplies each emitter's particles
        #[arg(long, value_name = "F", default_value = "1", value_parser = number_between(1e-6, 1e3))]
        scale: f64,
        /// The frames that are measured
        #[arg(long, value_name = "N", default_value = "120", value_parser = clap::value_parser!(u32).range(1..=100_000))]
        frames: u32,
        /// Prints one line of JSON for each workload
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
pub struct Target {
    pub path: PathBuf,
    /// Which effect or scene of a folder or a pack, or which player of a game's snapshot
    #[arg(long, visible_alias = "player", value_name = "NAME")]
    pub effect: Option<String>,
}

#[derive(Args)]
pub struct ExportOptions {
    /// Ends in .png, .exr, .gif, .mp4, .pack.json or, for a flipbook, .tga. In a sequence, each frame's number replaces a run of #
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// [default: a sequence if it has a # or a length, and else a still]
    #[arg(long = "as", value_name = "FORM", value_parser = one_of::<Form>())]
    pub form: Option<Form>,
    /// Of one frame [default: 1920x1080; 640x360 for a GIF; 256x256 in a flipbook]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<UVec2>,
    /// The seconds at which it starts, or the moment of a still
    #[arg(long, value_name = "S", value_parser = number_between(0.0, 86_400.0))]
    pub from: Option<f64>,
    /// Its length
    #[arg(long, value_name = "S", value_parser = number_between(0.001, 86_400.0))]
    pub seconds: Option<f64>,
    /// A flipbook's columns and rows [default: 8x8]
    #[arg(long, value_name = "CxR", value_parser = parse_size)]
    pub grid: Option<UVec2>,
    /// Fades the end into the start, so that it loops without a seam
    #[arg(long = "loop")]
    pub loops: bool,
    /// [default: transparent for a flipbook, and else the stage]
    #[arg(long, value_parser = one_of::<Backdrop>())]
    pub backdrop: Option<Backdrop>,
    /// Of a transparent PNG [default: premultiplied for a flipbook, and else straight]
    #[arg(long, value_parser = one_of::<Alpha>())]
    pub alpha: Option<Alpha>,
    #[command(flatten)]
    pub stage: StageOptions,
    #[command(flatten)]
    pub replacing: OverwriteOption,
    #[command(flatten)]
    pub bake: super::bake_options::BakeOptions,
}

/// The options that change how a picture looks, instead of the scene's keys of the same names.
#[derive(Args)]
pub struct StageOptions {
    /// The time of day, instead of the scene's
    #[arg(long, value_parser = one_of::<Lighting>())]
    lighting: Option<Lighting>,
    /// The tone map, instead of the scene's; `none` clips
    #[arg(long, value_name = "CURVE", value_parser = one_of::<ToneMap>())]
    tone_map: Option<ToneMap>,
    /// The exposure, instead of the scene's
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true)]
    #[arg(value_parser = number_between((-Environment::MAX_STOPS).into(), Environment::MAX_STOPS.into()))]
    exposure: Option<f64>,
    /// The share of light that glows, instead of the scene's
    #[arg(long, value_name = "SHARE", value_parser = number_between(0.0, 1.0))]
    bloom: Option<f64>,
}

impl StageOptions {
    /// Gives a session the options that are set, and leaves the rest of its stage as it is.
    pub fn apply(&self, session: &mut Session) {
        let current = session.view().stage_choice();
        session.view_mut().choose_stage(StageChoice {
            lighting: self.lighting.or(current.lighting),
            tone_map: self.tone_map.or(current.tone_map),
            exposure: self.exposure.map(|stops| stops as f32).or(current.exposure),
            bloom: self.bloom.map(|share| share as f32).or(current.bloom),
            ..current
        });
    }
}

/// The option of every command that writes files.
#[derive(Args)]
pub struct OverwriteOption {
    /// Also replaces the effect's own sources, and files that Emberscope did not write or that were edited since
    #[arg(long)]
    overwrite: bool,
}

impl OverwriteOption {
    pub fn overwrite(&self) -> Overwrite {
        if self.overwrite { Overwrite::Anything } else { Overwrite::Nothing }
    }
}

/// The options of every command that simulates.
#[derive(Args)]
pub struct PlayOptions {
    /// The first player's seed; the others count on from it
    #[arg(long, value_name = "S")]
    pub seed: Option<u32>,
    /// Whose random numbers and schedule the effects get [default: the scene's, or ForgeaX's for a pack]
    #[arg(long, value_name = "STREAM", value_parser = one_of::<RandomStream>())]
    pub random: Option<RandomStream>,
    /// Ticks a second [default: the scene's or the repro's, or 60]
    #[arg(long, value_name = "H", value_parser = parse_tick_rate)]
    pub hz: Option<TickRate>,
    /// Frames a second: of an export, or of a display that the ticks are grouped for
    #[arg(long, value_name = "F", value_parser = number_between(0.001, 1e4))]
    pub fps: Option<f64>,
    /// Sets a parameter before the first tick
    #[arg(long, value_name = "NAME=V[,V...]", value_parser = parse_assignment)]
    pub set: Vec<(String, Vec<f64>)>,
    /// Stops an emitter from ticking and drawing
    #[arg(long, value_name = "ID")]
    pub mute: Vec<String>,
    /// Mutes all other emitters; a sub-emitter's parents run unseen
    #[arg(long, value_name = "ID")]
    pub isolate: Vec<String>,
    /// Destroys the GPU device after this many ticks, to exercise recovery
    #[arg(long, value_name = "N")]
    pub lose_device_at: Option<u32>,
}

/// Returns a parser that accepts the name of any variant of the enum `T`.
pub(super) fn one_of<T: VariantArray + ToString + Copy + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let names = T::VARIANTS.iter().map(|variant| &*variant.to_string().leak());
    let find =
        |name: String| T::VARIANTS.iter().copied().find(|variant| variant.to_string() == name).ok_or("unknown name");
    PossibleValuesParser::new(names).try_map(find)
}

/// Returns a parser for a number in an inclusive range.
pub(super) fn number_between(min: f64, max: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        text.parse()
            .ok()
            .filter(|number| (min..=max).contains(number))
            .ok_or(format!("use a number from {min} to {max}"))
    }
}

/// Returns a parser for a path with the given extension. The check also keeps a typo from overwriting a source file.
fn ending_in(extension: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| {
        let fits = |path: &PathBuf| path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension));
        Some(PathBuf::from(text)).filter(fits).ok_or(format!("use a name that ends in .{extension}"))
    }
}

fn parse_tick_rate(text: &str) -> Result<TickRate, &'static str> {
    text.parse().ok().and_then(TickRate::new).ok_or("use a number from 0.001 to 100000")
}

/// Parses a size such as `1280x720`.
pub(super) fn parse_size(text: &str) -> Result<UVec2, &'static str> {
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(width.parse().ok()?, height.parse().ok()?)));
    sides.filter(|size| size.min_element() > 0).ok_or("write it like 1280x720")
}

/// Parses a parameter assignment such as `wind=1,0,0.5`.
fn parse_assignment(text: &str) -> Result<(String, Vec<f64>), &'static str> {
    const HINT: &str = "write it like wind=1,0,0.5";
    let (name, values) = text.split_once('=').ok_or(HINT)?;
    let numbers = values.split(',').map(|number| number.trim().parse().map_err(|_| HINT));
    Ok((name.trim().to_owned(), numbers.collect::<Result<_, _>>()?))
}

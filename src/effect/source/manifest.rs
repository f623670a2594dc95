//! Reads and writes `repro.json`, the manifest that describes the moment that a repro captured. `docs/repros.md`
//! documents the format.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use serde_json::{Value, json};

use super::{
    CameraChange, Environment, ParameterValues, RandomSettings, TimedInput,
    format::{Format, any_json, boolean, integer, json_object, key, list, name, string},
    input::any_u32,
    json::Node,
    limits,
    scene::hz_key,
};
use crate::effect::diagnostic::{Checked, Code, SourceFile};

const VERSION_KEY: &str = "reproVersion";
const VERSION: u64 = 1;

json_object! {
    /// The GPU adapter on which a repro was captured.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    pub struct Adapter {
        pub name: String = key("name", string()),
        pub backend: String = key("backend", string()),
        pub driver: String = key("driver", string()),
    }
}

json_object! {
    /// The viewing settings at the captured moment.
    #[derive(Clone, Debug, Default)]
    pub struct View {
        /// The picture's camera, where that is not the recorded one.
        pub camera: Option<CameraChange> = key("camera", CameraChange::format()).optional(),
        pub is_cull_camera_frozen: bool = key("cullCameraFrozen", boolean()),
        pub environment: Environment = Environment::keys(),
        /// Each is a player and an emitter's id.
        pub isolated: Vec<(usize, String)> = key(
            "isolated",
            list(EmitterRef::keys().open_object().convert(EmitterRef::into_pair, EmitterRef::from_pair)),
        ),
        /// Each is a player, an emitter's id and a renderer.
        pub hidden: Vec<((usize, String), usize)> = key("hidden", list(RendererRef::format())),
    }
}

json_object! {
    /// A validated `repro.json`. Unknown keys are ignored.
    #[derive(Clone, Debug, Default)]
    pub struct Manifest {
        pub app: String = key("app", string()),
        pub adapter: Adapter = key("adapter", Adapter::keys().open_object()),
        pub note: String = key("note", string()),
        /// The path, under `project/`, of the file that plays.
        pub entry: String = key("entry", string()),
        /// The path, under `project/`, of the folder that was the root.
        pub root: String = key("root", string()),
        pub hz: f64 = hz_key(),
        pub random: RandomSettings = RandomSettings::keys(RandomSettings::UNRECORDED),
        /// The `parameters` that a pack gave each player, where the entry is no scene. A repro has none of a pack's scenes.
        pub pack_parameters: Vec<ParameterValues> =
            key("packParameters", list(ParameterValues::format())).default(Vec::new()),
        pub tick: u32 = key("tick", any_u32()),
        /// The ticks of interest, if they were marked.
        pub range: Option<Range<u32>> = key("range", TickRange::format()).optional(),
        /// Version 0.1.0 left out ticks after a reload, and listed them. They all play now, so the moment may differ.
        pub had_gaps: bool =
            key("gaps", list(any_json()).convert(|gaps| !gaps.is_empty(), |_| Vec::new())).default(false),
        pub view: View = key("view", View::keys().open_object()),
        pub inputs: Vec<TimedInput> = key("inputs", TimedInput::list()).check_order(-1),
        pub state_hash: String = key("stateHash", string()),
        pub statistics: Value = key("statistics", any_json()).default(Value::Null).always_written(),
        pub snapshot: Value = key("snapshot", any_json()).default(Value::Null).always_written(),
    }
}

static FORMAT: LazyLock<Format<Manifest>> = LazyLock::new(|| {
    Manifest::keys().tagged(VERSION_KEY, json!(VERSION), true).open_object().with_reader(|format, root| {
        let node = root.open_object()?.get(VERSION_KEY);
        if let Some(version) = node.read(Node::count).filter(|version| *version > VERSION) {
            let message = format!("this repro is of version {version}, from a newer Emberscope");
            let error = node.with_code(Code::ReproVersionUnsupported).error(message, "version 1", "update Emberscope");
            return root.report(Err(error));
        }
        format.read(root)
    })
});

impl Manifest {
    pub fn parse(file: &Arc<SourceFile>) -> Checked<Self> {
        let mut manifest = FORMAT.parse(file, Code::ReproInvalid)?;
        manifest.inputs.iter_mut().for_each(|timed| timed.span = None);
        Ok(manifest)
    }

    pub fn to_text(&self) -> String {
        format!("{:#}\n", FORMAT.write(self))
    }
}

/// The format of a player's or a renderer's index.
fn index() -> Format<usize> {
    integer(0..=limits::PLAYERS.max as u32).convert(|index| index as usize, |index| *index as u32)
}

json_object! {
    /// The JSON form of a reference to one emitter of one player.
    struct EmitterRef {
        player: usize = key("player", index()),
        emitter: String = key("emitter", name()),
    }
}

impl EmitterRef {
    fn into_pair(self) -> (usize, String) {
        (self.player, self.emitter)
    }

    fn from_pair((player, emitter): &(usize, String)) -> Self {
        Self { player: *player, emitter: emitter.clone() }
    }
}

json_object! {
    /// The JSON form of a reference to one renderer of one player's emitter.
    struct RendererRef {
        emitter: EmitterRef = EmitterRef::keys(),
        renderer: usize = key("renderer", index()),
    }
}

impl RendererRef {
    fn format() -> Format<((usize, String), usize)> {
        Self::keys().open_object().convert(
            |reference| (reference.emitter.into_pair(), reference.renderer),
            |(emitter, renderer)| Self { emitter: EmitterRef::from_pair(emitter), renderer: *renderer },
        )
    }
}

json_object! {
    /// The JSON form of a range of ticks, whose end may not be before its start.
    struct TickRange {
        from: u32 = key("from", any_u32()),
        to: u32 = key("to", any_u32().with_reader(|_, node| {
            let from = node.sibling("from").integer(0..=u32::MAX).unwrap_or(0);
            node.report(node.integer(from..=u32::MAX))
        })),
    }
}

impl TickRange {
    fn format() -> Format<Range<u32>> {
        Self::keys()
            .open_object()
            .convert(|range| range.from..range.to, |range| Self { from: range.start, to: range.end })
    }
}

impl From<wgpu::AdapterInfo> for Adapter {
    fn from(info: wgpu::AdapterInfo) -> Self {
        Self {
            name: info.name,
            backend: info.backend.to_string(),
            driver: format!("{} {}", info.driver, info.driver_info),
        }
    }
}

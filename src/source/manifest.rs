//! `repro.json`: all that a repro says about its moment. `docs/repros.md` gives the format.

use std::{ops::Range, sync::Arc};

use serde_json::{Value, json};

use super::{
    CameraChange, RandomStream, Stage, TimedInput,
    input::{self, read_tick},
    json::{self, ANY, Node},
    limits,
    scene::{read_hz, read_stage},
};
use crate::diagnostic::{Code, Outcome, SourceFile};

const VERSION: u32 = 1;

/// The device on which a repro was made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Adapter {
    pub name: String,
    pub backend: String,
    pub driver: String,
}

/// How the moment was looked at.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// The picture's camera, where that is not the recorded one.
    pub camera: Option<CameraChange>,
    pub is_cull_camera_frozen: bool,
    pub stage: Stage,
    /// Each is a player and an emitter's id, and for `hidden` a renderer too.
    pub isolated: Vec<(usize, String)>,
    pub hidden: Vec<((usize, String), usize)>,
}

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub app: String,
    pub adapter: Adapter,
    pub note: String,
    /// The path, under `project/`, of the file that plays, and of the folder that was its root.
    pub entry: String,
    pub root: String,
    pub hz: f64,
    pub random: RandomStream,
    pub tick: u32,
    /// The ticks of interest, if they were marked.
    pub range: Option<Range<u32>>,
    pub inputs: Vec<TimedInput>,
    /// Version 0.1.0 left out ticks after a reload, and listed them. They all play now, so the moment may differ.
    pub had_gaps: bool,
    pub view: View,
    pub state_hash: String,
    pub snapshot: Value,
    pub statistics: Value,
}

fn list<T>(node: &Node<'_>, read: impl Fn(&Node<'_>) -> Outcome<T>) -> Outcome<Vec<T>> {
    node.items(ANY)?.iter().map(read).collect()
}

fn index(node: &Node<'_>) -> Outcome<usize> {
    Ok(node.integer(0..=limits::PLAYERS.most as u32)? as usize)
}

fn emitter(node: &Node<'_>) -> Outcome<(usize, String)> {
    Ok((index(&node.get("player"))?, node.get("emitter").name()?.to_owned()))
}

fn range(node: &Node<'_>) -> Outcome<Range<u32>> {
    let start = read_tick(&node.get("from"))?;
    Ok(start..node.get("to").integer(start..=u32::MAX)?)
}

impl Manifest {
    pub fn parse(file: &Arc<SourceFile>) -> Outcome<Self> {
        json::read(file, Code::ReproInvalid, |root| {
            let version = root.object()?.get("reproVersion");
            if version.count()? > VERSION.into() {
                let message = format!("this repro is of version {}, from a newer Emberscope", version.count()?);
                return Err(version.coded(Code::ReproVersionUnsupported).error(
                    message,
                    "version 1",
                    "update Emberscope",
                ));
            }
            let text = |node: Node<'_>| node.string().map(str::to_owned);
            let (adapter, view, mut inputs) = (root.get("adapter"), root.get("view"), Vec::new());
            root.get("inputs")
                .items(ANY)?
                .iter()
                .try_for_each(|node| input::read(node, limits::PLAYERS.most, &mut inputs))?;
            inputs.sort_by_key(|timed| timed.tick);
            inputs.iter_mut().for_each(|timed| timed.place = None);
            Ok(Self {
                app: text(root.get("app"))?,
                adapter: Adapter {
                    name: text(adapter.get("name"))?,
                    backend: text(adapter.get("backend"))?,
                    driver: text(adapter.get("driver"))?,
                },
                note: text(root.get("note"))?,
                entry: text(root.get("entry"))?,
                root: text(root.get("root"))?,
                hz: read_hz(&root.get("hz"))?,
                random: root.get("random").optional(Node::choice)?.unwrap_or_default(),
                tick: read_tick(&root.get("tick"))?,
                range: root.get("range").optional(range)?,
                inputs,
                had_gaps: root.get("gaps").optional(|gaps| gaps.items(ANY))?.is_some_and(|gaps| !gaps.is_empty()),
                view: View {
                    camera: view.get("camera").optional(CameraChange::read)?,
                    is_cull_camera_frozen: view.get("cullCameraFrozen").boolean()?,
                    stage: read_stage(&view)?,
                    isolated: list(&view.get("isolated"), emitter)?,
                    hidden: list(&view.get("hidden"), |node| Ok((emitter(node)?, index(&node.get("renderer"))?)))?,
                },
                state_hash: text(root.get("stateHash"))?,
                snapshot: root.get("snapshot").authored(),
                statistics: root.get("statistics").authored(),
            })
        })
    }

    pub fn to_text(&self) -> String {
        let mut view = self.view.stage.to_json();
        view["cullCameraFrozen"] = self.view.is_cull_camera_frozen.into();
        view["isolated"] =
            self.view.isolated.iter().map(|(player, id)| json!({ "player": player, "emitter": id })).collect();
        view["hidden"] = self
            .view
            .hidden
            .iter()
            .map(|((player, id), at)| json!({ "player": player, "emitter": id, "renderer": at }))
            .collect();
        if let Some(camera) = self.view.camera {
            view["camera"] = camera.to_json();
        }
        let mut manifest = json!({
            "reproVersion": VERSION,
            "app": self.app,
            "adapter": { "name": self.adapter.name, "backend": self.adapter.backend, "driver": self.adapter.driver },
            "note": self.note,
            "entry": self.entry,
            "root": self.root,
            "hz": self.hz,
            "random": self.random.to_string(),
            "tick": self.tick,
            "view": view,
            "inputs": self.inputs.iter().map(TimedInput::to_json).collect::<Value>(),
            "stateHash": self.state_hash,
            "statistics": self.statistics,
            "snapshot": self.snapshot,
        });
        if let Some(range) = &self.range {
            manifest["range"] = json!({ "from": range.start, "to": range.end });
        }
        format!("{manifest:#}\n")
    }
}

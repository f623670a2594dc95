//! Parses a Program v3 effect: its emitters with their bounds, and its parameters.
//!
//! The checks run in the order that Program v3 specifies, so that the first error is the one that ForgeaX reports.

use std::{collections::HashSet, sync::Arc};

use glam::Vec3;
use serde_json::Value;

use super::{
    channel::{self, Channel, Event, IdList},
    force_field::ForceField,
    json::{self, ANY_LENGTH, NON_EMPTY, Node, SpannedName, keywords, normalize_whole_numbers, unique_id},
    limits,
    pack::PackAsset,
    parameters::TableParameter,
    renderer::Renderer,
    schedule::Schedule,
};
use crate::effect::diagnostic::{Checked, Code, SourceFile, Span};

pub(super) const EFFECT_KEYS: &[&str] = &["schemaVersion", "parameters", "emitters"];
pub(super) const EMITTER_KEYS: &[&str] = &[
    "id",
    "forceFields",
    "capacity",
    "backend",
    "space",
    "bounds",
    "schedule",
    "program",
    "renderers",
    "channels",
    "events",
    "simulationWhenCulled",
];

/// A validated `NAME.vfx.json`.
#[derive(Clone, Debug)]
pub struct Effect {
    /// The `parameters` table, which is empty if the modules declare `VfxParameters` themselves.
    pub parameters: Vec<TableParameter>,
    pub emitters: Vec<Emitter>,
}

/// One population of particles, with the WGSL module that spawns and updates them.
#[derive(Clone, Debug)]
pub struct Emitter {
    pub id: String,
    pub force_fields: Vec<ForceField>,
    /// The maximum number of live particles for each player.
    pub capacity: u32,
    pub capacity_span: Span,
    pub space: Space,
    pub bounds: Bounds,
    pub bounds_span: Span,
    pub schedule: Schedule,
    /// The WGSL module that holds the emitter's hooks.
    pub module: SpannedName,
    pub renderers: Vec<Renderer>,
    pub channels: Vec<Channel>,
    pub events: Vec<Event>,
    pub cull_policy: CullPolicy,
    /// The emitter's JSON as it was written, for snapshots and descriptors.
    pub authored: Value,
    /// Whether the emitter comes from a pack, and so keeps ForgeaX's behaviour where Emberscope's differs.
    pub is_from_pack: bool,
}

keywords! {
    /// The coordinate space in which particles are simulated. `World` ignores the player's transform.
    Space { Local, World }
}

keywords! {
    /// What an emitter does while its bounds are outside the view.
    #[derive(Default)]
    CullPolicy { #[default] Continue, Pause, RestartOnVisible }
}

/// The bounding volume within which the author promises that the particles stay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bounds {
    Aabb { min: Vec3, max: Vec3 },
    Sphere { center: Vec3, radius: f32 },
}

impl Bounds {
    /// Returns the centre and radius of the bounding sphere that frustum culling tests.
    pub fn sphere(self) -> (Vec3, f32) {
        match self {
            Self::Aabb { min, max } => (min.midpoint(max), min.distance(max) / 2.0),
            Self::Sphere { center, radius } => (center, radius),
        }
    }

    fn read(node: &Node<'_>) -> Option<Self> {
        let pinned = node.open_object()?.pin_error_path();
        let vector = |key| pinned.get(key).read(Node::vec3);
        match pinned.get("kind").read(|kind| kind.one_of(&["aabb", "sphere"])) {
            Some(0) => {
                node.closed_object(&["kind", "min", "max"]);
                let (min, max) = (vector("min"), vector("max"));
                Some(Self::Aabb { min: min?, max: max? })
            }
            Some(_) => {
                node.closed_object(&["kind", "center", "radius"]);
                let (center, radius) = (vector("center"), pinned.get("radius").read(Node::positive));
                Some(Self::Sphere { center: center?, radius: radius? as f32 })
            }
            None => {
                node.closed_object(&["kind", "min", "max", "center", "radius"]);
                None
            }
        }
    }
}

impl Effect {
    pub fn parse(file: &Arc<SourceFile>) -> Checked<Self> {
        json::read_all(&file.full_span(), Code::SourceInvalid, |root| Self::read(&root))
    }

    pub fn from_pack(asset: &PackAsset) -> Checked<Self> {
        let mut effect = asset.read_payload(Code::SourceInvalid, |root| Self::read(&root))?;
        effect.emitters.iter_mut().for_each(|emitter| emitter.is_from_pack = true);
        Ok(effect)
    }

    fn read(root: &Node<'_>) -> Option<Self> {
        let version = root.open_object()?.get("schemaVersion").with_code(Code::SourceVersionUnsupported);
        if let Some(scene_version) = root.get("sceneVersion").present() {
            let message = "this is a scene, where an effect is needed".to_owned();
            let hint = "name a .vfx.json file; scenes cannot be nested";
            return root.report(Err(scene_version.error(message, "an effect", hint)));
        }
        version.version(3.0, "3, for Program v3")?;
        let list = root.get("emitters");
        if !version.exists() && !list.exists() {
            // The file is some other kind of JSON, so an error for each of its unknown keys would not help.
            return None;
        }
        root.closed_object(EFFECT_KEYS);
        list.report(limits::EMITTERS.check(list.array_length().unwrap_or(0), &list.span))?;

        let parameters = TableParameter::read_table(&root.get("parameters"));
        let mut used_ids = HashSet::new();
        let emitters = list.read_list(NON_EMPTY, |node| Emitter::read(node, &mut used_ids));
        let nodes: Vec<_> = list.elements().map(|node| node.with_emitter_id(node.get("id").name().ok())).collect();
        let ids = IdList::from_list(&list);
        let events = list.read_each(&nodes, |node| channel::link_events(node, &ids));
        nodes.iter().for_each(check_limits);
        let linked = emitters?.into_iter().zip(events?).map(|(emitter, events)| Emitter { events, ..emitter });
        Some(Self { parameters: parameters?, emitters: linked.collect() })
    }
}

impl Emitter {
    fn read<'a>(node: &Node<'a>, ids: &mut HashSet<&'a str>) -> Option<Self> {
        let id = node.closed_object(EMITTER_KEYS)?.get("id").read(|id| unique_id(id, ids));
        let node = node.with_emitter_id(id);
        let force_fields = node.get("forceFields").present().and_then(|list| list.read_list(1..=8, ForceField::read));
        let capacity = node.get("capacity").read(Node::count);
        if let Some(backend) = node.get("backend").open_object() {
            backend.pin_error_path().get("required").read(|required| required.one_of(&["gpu"]));
            backend.closed_object(&["required"]);
        }
        let space = node.get("space").read(Node::choice);
        let bounds = Bounds::read(&node.get("bounds"));
        let schedule = Schedule::read(&node.get("schedule"));
        let module = read_module(&node.get("program"));
        let renderers = node.get("renderers").read_list(ANY_LENGTH, Renderer::read);
        let channels = channel::read_channels(&node);
        channel::check_events(&node);
        let when_culled = node.get("simulationWhenCulled").read_optional(Node::choice);
        Some(Self {
            id: id?.to_owned(),
            force_fields: force_fields.unwrap_or_default(),
            capacity: u32::try_from(capacity?).unwrap_or(u32::MAX),
            capacity_span: node.get("capacity").span,
            bounds_span: node.get("bounds").span,
            space: space?,
            bounds: bounds?,
            schedule: schedule?,
            module: module?,
            renderers: renderers?,
            channels: channels.unwrap_or_default(),
            events: Vec::new(),
            cull_policy: when_culled.unwrap_or_default(),
            authored: normalize_whole_numbers(node.to_value()),
            is_from_pack: false,
        })
    }
}

fn read_module(program: &Node<'_>) -> Option<SpannedName> {
    let module = program.get("module");
    program.with_error_path(module.path()).open_object()?;
    let module = module.read(SpannedName::read);
    program.closed_object(&["module"]);
    module
}

/// Reports each of Emberscope's size limits that the emitter exceeds.
fn check_limits(emitter: &Node<'_>) {
    let checks = [
        (limits::CAPACITY, emitter.get("capacity")),
        (limits::BURSTS, emitter.get("schedule").get("bursts")),
        (limits::RENDERERS, emitter.get("renderers")),
        (limits::CHANNELS, emitter.get("channels")),
        (limits::EVENTS, emitter.get("events")),
    ];
    for (limit, node) in checks {
        let count = node.array_length().or_else(|| node.count().ok().map(|count| count as usize));
        node.report(limit.check(count.unwrap_or(0), &node.span).map_err(|error| node.locate(error)));
    }
}

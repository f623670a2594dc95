//! The Program v3 effect: emitters, their bounds and their schedules.
//!
//! Checks run in the order that the format fixes, because only the first failure is reported.

use std::{collections::HashSet, sync::Arc};

use glam::Vec3;
use serde_json::Value;

use super::{
    channel::{self, Channel, Event},
    force_field::ForceField,
    json::{self, ANY, Named, Node, SOME, keywords, unique_id},
    limits,
    pack::PackAsset,
    renderer::Renderer,
};
use crate::diagnostic::{Code, Diagnostic, Outcome, Place, SourceFile};

pub(super) const EFFECT_KEYS: &[&str] = &["schemaVersion", "emitters"];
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
    pub emitters: Vec<Emitter>,
}

/// One population of particles and the module that moves it.
#[derive(Clone, Debug)]
pub struct Emitter {
    pub id: String,
    pub force_fields: Vec<ForceField>,
    /// The most particles alive at once, for each player.
    pub capacity: u32,
    pub capacity_place: Place,
    pub space: Space,
    pub bounds: Bounds,
    pub bounds_place: Place,
    pub schedule: Schedule,
    pub module: Named,
    pub renderers: Vec<Renderer>,
    pub channels: Vec<Channel>,
    pub events: Vec<Event>,
    pub when_culled: CullPolicy,
    /// The emitter's JSON as written, for snapshots and descriptors.
    pub authored: Value,
}

keywords! {
    /// The frame in which particles are simulated. `World` ignores the player's transform.
    Space { Local, World }
}

keywords! {
    /// What an emitter does while its bounds are outside the view.
    #[derive(Default)]
    CullPolicy { #[default] Continue, Pause, RestartOnVisible }
}

/// The volume that the author promises the particles stay in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bounds {
    Aabb { min: Vec3, max: Vec3 },
    Sphere { center: Vec3, radius: f32 },
}

impl Bounds {
    /// The centre and radius of the sphere that culling tests.
    pub fn sphere(self) -> (Vec3, f32) {
        match self {
            Self::Aabb { min, max } => (min.midpoint(max), min.distance(max) / 2.0),
            Self::Sphere { center, radius } => (center, radius),
        }
    }

    fn read(node: &Node<'_>) -> Outcome<Self> {
        let whole = node.object()?.whole();
        if whole.get("kind").word(&["aabb", "sphere"])? == 0 {
            node.closed(&["kind", "min", "max"])?;
            let (min, max) = (whole.get("min").vec3()?, whole.get("max").vec3()?);
            return Ok(Self::Aabb { min, max });
        }
        node.closed(&["kind", "center", "radius"])?;
        Ok(Self::Sphere { center: whole.get("center").vec3()?, radius: whole.get("radius").positive()? as f32 })
    }
}

/// When particles are born. Times are seconds on the emitter's own clock.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// Particles a second.
    pub rate: f64,
    pub bursts: Vec<Burst>,
    /// Repeats the bursts; the rate never stops.
    pub loop_duration: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Burst {
    pub time: f64,
    pub count: u64,
}

impl Schedule {
    /// When the last burst first fires.
    pub fn last_burst(&self) -> f64 {
        self.bursts.iter().map(|burst| burst.time).fold(0.0, f64::max)
    }

    /// Whether it stops emitting after its last burst.
    pub fn ends(&self) -> bool {
        self.rate == 0.0 && (self.loop_duration.is_none() || self.bursts.is_empty())
    }

    fn read(node: &Node<'_>) -> Outcome<Self> {
        let rate = node.object()?.whole().get("rate").non_negative()?;
        node.closed(&["rate", "bursts", "loopDuration"])?;
        let list = node.get("bursts");
        let items = list.optional(|list| list.items(ANY))?.unwrap_or_default();
        let bursts = items.iter().map(|item| {
            let item = item.blaming(list.path());
            Ok(Burst { time: item.object()?.get("time").non_negative()?, count: item.get("count").count()? })
        });
        let bursts = bursts.collect::<Outcome<_>>()?;
        for item in &items {
            item.closed(&["time", "count"])?;
        }
        Ok(Self { rate, bursts, loop_duration: node.get("loopDuration").optional(Node::positive)? })
    }
}

impl Effect {
    pub fn parse(file: &Arc<SourceFile>) -> Outcome<Self> {
        json::read(file, Code::SourceInvalid, |root| Self::read(&root))
    }

    pub fn from_pack(asset: &PackAsset) -> Outcome<Self> {
        asset.read_payload(Code::SourceInvalid, |root| Self::read(&root))
    }

    fn read(root: &Node<'_>) -> Outcome<Self> {
        let version = root.object()?.get("schemaVersion");
        let version = version.coded(Code::SourceVersionUnsupported);
        if root.get("sceneVersion").exists() {
            let message = "this is a scene, where an effect is needed".to_owned();
            return Err(root.get("sceneVersion").error(
                message,
                "an effect",
                "name a .vfx.json file; scenes cannot be nested",
            ));
        }
        version.number_that("3, for Program v3", |version| version == 3.0)?;
        let nodes = root.closed(EFFECT_KEYS)?.get("emitters").items(SOME)?;
        limits::EMITTERS.check(nodes.len(), &root.get("emitters").place)?;

        let mut ids = HashSet::new();
        let emitters = nodes.iter().map(|node| Emitter::read(node, &mut ids));
        let mut emitters = emitters.collect::<Outcome<Vec<_>>>()?;
        let ids: Vec<_> = emitters.iter().map(|emitter| emitter.id.clone()).collect();
        for ((emitter, node), id) in emitters.iter_mut().zip(&nodes).zip(&ids) {
            emitter.events = channel::link_events(&node.of_emitter(Some(id)), &emitter.channels, &ids)?;
        }
        for (emitter, node) in emitters.iter().zip(&nodes) {
            emitter.check_limits(node).map_err(|error| error.with("emitterId", &*emitter.id))?;
        }
        Ok(Self { emitters })
    }
}

/// Spells each whole number in one way.
fn with_plain_numbers(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(with_plain_numbers).collect(),
        Value::Object(members) => members.into_iter().map(|(key, own)| (key, with_plain_numbers(own))).collect(),
        _ => value
            .as_f64()
            .filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
            .map_or(value, |whole| (whole as i64).into()),
    }
}

impl Emitter {
    fn read<'a>(node: &Node<'a>, ids: &mut HashSet<&'a str>) -> Outcome<Self> {
        let id = unique_id(&node.closed(EMITTER_KEYS)?.get("id"), ids)?;
        let node = node.of_emitter(Some(id));
        let fields = node.get("forceFields").optional(|list| list.items(1..=8))?;
        let force_fields = fields.iter().flatten().map(ForceField::read).collect::<Outcome<_>>()?;
        let capacity = node.get("capacity").count()?;

        let backend = node.get("backend");
        backend.object()?.whole().get("required").word(&["gpu"])?;
        backend.closed(&["required"])?;
        let space = node.get("space").choice()?;
        let bounds = Bounds::read(&node.get("bounds"))?;
        let schedule = Schedule::read(&node.get("schedule"))?;

        let program = node.get("program");
        let module = program.get("module");
        program.blaming(module.path()).object()?;
        let module = Named::read(&module)?;
        program.closed(&["module"])?;

        let renderers = node.get("renderers").items(SOME)?;
        let renderers = renderers.iter().map(Renderer::read).collect::<Outcome<_>>()?;
        let channels = channel::read_channels(&node)?;
        channel::check_events(&node)?;
        Ok(Self {
            id: id.to_owned(),
            force_fields,
            capacity: u32::try_from(capacity).unwrap_or(u32::MAX),
            capacity_place: node.get("capacity").place,
            bounds_place: node.get("bounds").place.clone(),
            space,
            bounds,
            schedule,
            module,
            renderers,
            channels,
            events: Vec::new(),
            when_culled: node.get("simulationWhenCulled").optional(Node::choice)?.unwrap_or_default(),
            authored: with_plain_numbers(node.authored()),
        })
    }

    fn check_limits(&self, node: &Node<'_>) -> Result<(), Diagnostic> {
        let checks = [
            (limits::CAPACITY, node.get("capacity").count()? as usize, node.get("capacity")),
            (limits::BURSTS, self.schedule.bursts.len(), node.get("schedule").get("bursts")),
            (limits::RENDERERS, self.renderers.len(), node.get("renderers")),
            (limits::CHANNELS, self.channels.len(), node.get("channels")),
            (limits::EVENTS, self.events.len(), node.get("events")),
        ];
        checks.into_iter().try_for_each(|(limit, found, node)| {
            limit.check(found, &node.place).map_err(|error| error.with("path", node.path()))
        })
    }
}

//! Adds sub-emitters, and sets how many children an event has.

use serde_json::{Value, json};

use super::{
    documents::unreadable,
    emitters::{EditTransaction, items, list},
    stack::{self, Catalog, HookKind, Stack, StackEdit},
};
use crate::{
    effect::{diagnostic::Result, source::limits},
    project::free_name,
};

/// The most children that one entry of `events` can have. More children take several entries.
const MAX_FAN_OUT: u32 = 16;
const MAX_RECURSION_DEPTH: u64 = 8;
/// A new sub-emitter's capacity. It costs no memory until particles fill it.
const CHILD_CAPACITY: u32 = 16_384;

/// The event that spawns a sub-emitter's particles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum Trigger {
    #[strum(to_string = "When a particle dies")]
    Death,
    #[strum(to_string = "When a particle hits the floor")]
    Floor,
    #[strum(to_string = "When the game, or a projectile, fires a channel")]
    Host,
}

/// How the events of one channel spawn particles in one sub-emitter.
#[derive(Clone, Debug, PartialEq)]
pub struct ChildLink {
    pub channel: String,
    pub sub_emitter: String,
    /// The number of children for each event on the channel.
    pub count: u32,
    /// The greatest count for which the parent's `events` have room.
    pub max_count: u32,
}

impl ChildLink {
    /// Lists the links of the emitter with this JSON.
    pub fn all_of(parent: &Value) -> Vec<Self> {
        let spare_events = limits::EVENTS.max.saturating_sub(items(parent, "events").count()) as u32;
        let mut links: Vec<Self> = Vec::new();
        for event in items(parent, "events") {
            let index = links.iter().position(|link| link.covers(event)).unwrap_or_else(|| {
                let [channel, sub_emitter] =
                    ["channel", "subEmitter"].map(|key| event[key].as_str().unwrap_or_default().to_owned());
                links.push(Self { channel, sub_emitter, count: 0, max_count: spare_events * MAX_FAN_OUT });
                links.len() - 1
            });
            links[index].count += event["fanOut"].as_u64().unwrap_or(0).min(MAX_FAN_OUT.into()) as u32;
            links[index].max_count += MAX_FAN_OUT;
        }
        links
    }

    fn covers(&self, event: &Value) -> bool {
        event["channel"] == self.channel && event["subEmitter"] == self.sub_emitter
    }

    /// Changes the parent's JSON so that each event has `count` children, with as few entries in `events` as that takes.
    pub fn set_count(&self, parent: &mut Value, count: u32) {
        let events = list(parent, "events");
        let Some(first) = events.iter().find(|event| self.covers(event)).cloned() else { return };
        let mut remaining = count.clamp(1, self.max_count.max(1));
        let mut take = || {
            let fan_out = remaining.min(MAX_FAN_OUT);
            remaining -= fan_out;
            Some(fan_out).filter(|fan_out| *fan_out > 0)
        };
        events.retain_mut(|event| {
            !self.covers(event) || take().map(|fan_out| event["fanOut"] = fan_out.into()).is_some()
        });
        while let Some(fan_out) = take() {
            let mut event = first.clone();
            let is_taken = |id: &str| events.iter().any(|other| other["id"] == id);
            event["id"] = free_name(first["id"].as_str().unwrap_or_default(), is_taken).into();
            event["fanOut"] = fan_out.into();
            let last = events.iter().rposition(|other| self.covers(other));
            events.insert(last.map_or(0, |last| last + 1), event);
        }
    }
}

/// Returns the template's code, with its particles thrown up to `spread` degrees from straight up, and living briefly.
fn child_code(template: String, spread: f64) -> String {
    let lifetime = stack::Value::Random { key: None, low: vec![0.35], high: vec![0.6] };
    let settings = [("spread", stack::Value::Constant(vec![spread])), ("lifetime", lifetime)];
    settings.into_iter().fold(template, |text, (name, value)| {
        let edited = Stack::read(&text, Catalog::library()).and_then(|stack| {
            let (entry, position) =
                stack.entries(HookKind::Spawn).iter().enumerate().find_map(|(index, entry)| {
                    Some((index, entry.block()?.input_position(|input| input.name == name)?))
                })?;
            stack.edited(HookKind::Spawn, &StackEdit::SetInput { entry, position, value }).ok()
        });
        edited.expect("the template is made of blocks with these inputs")
    })
}

impl EditTransaction<'_> {
    /// Returns the length of the longest chain of events that leads to an emitter.
    fn event_depth(&self, index: usize, seen: &mut Vec<usize>) -> u64 {
        seen.push(index);
        let feeds = |parent: &usize| {
            items(&self.emitters[*parent], "events").any(|event| event["subEmitter"] == self.emitters[index]["id"])
        };
        let parents: Vec<_> = (0..self.emitters.len()).filter(|parent| !seen.contains(parent)).filter(feeds).collect();
        parents.into_iter().map(|parent| self.event_depth(parent, seen) + 1).max().unwrap_or(0)
    }

    /// Adds an emitter at the end, and a channel whose events spawn its particles. Returns the channel's index.
    pub(super) fn add_child(&mut self, trigger: Trigger) -> Result<usize> {
        let space = self.emitters[self.index]["space"].clone();
        let depth = (self.event_depth(self.index, &mut Vec::new()) + 1).min(MAX_RECURSION_DEPTH);
        let (wanted, spread) = match trigger {
            Trigger::Death => ("burst", 180.0),
            Trigger::Floor => ("splash", 70.0),
            Trigger::Host => ("impact", 85.0),
        };
        let (capacity, fan_out) = if trigger == Trigger::Host { (16, MAX_FAN_OUT) } else { (256, 6) };
        let id = self.add_from_template(wanted, |child, code| {
            child["schedule"] = json!({ "rate": 0 });
            child["space"] = space;
            child["capacity"] = CHILD_CAPACITY.into();
            child_code(code, spread)
        })?;
        self.emitter(self.index, |emitter| {
            let [channel, event] =
                ["channels", "events"].map(|key| free_name(&id, |id| items(emitter, key).any(|item| item["id"] == id)));
            list(emitter, "channels").push(json!({ "id": channel, "capacity": capacity, "overflow": "drop-newest" }));
            list(emitter, "events").push(
                json!({ "id": event, "channel": channel, "subEmitter": id, "fanOut": fan_out, "recursionDepth": depth }),
            );
            list(emitter, "channels").len() - 1
        })
    }

    /// Adds a sub-emitter, and the blocks that raise its events.
    pub(super) fn add_sub_emitter(&mut self, trigger: Trigger) -> Result<()> {
        let channel = self.add_child(trigger)?;
        let functions: &[&str] = match trigger {
            Trigger::Death => &["event_on_death"],
            Trigger::Floor => &["bounce_on_floor", "kill_on_hit", "event_on_hit"],
            Trigger::Host => return Ok(()),
        };
        let (path, mut text) = self.module()?;
        for function in functions {
            let stack = Stack::read(&text, Catalog::library())
                .ok_or_else(|| unreadable(path.as_deref().unwrap_or_default()))?;
            let block = Catalog::library().named(function).expect("the library has it").clone();
            let mut present = stack.entries(HookKind::Update).iter().filter(|entry| entry.is_enabled());
            let is_present = present.any(|entry| entry.block().is_some_and(|other| other.function == *function));
            if !is_present || block.takes(&stack::Parameter::Channel) {
                text = stack.edited(HookKind::Update, &StackEdit::Add { block, channel })?;
            }
        }
        self.code(|_| Some(text))
    }
}

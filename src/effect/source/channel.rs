//! Channels, which carry impacts, and events, which turn them into a sub-emitter's particles.

use std::{collections::HashSet, ops::RangeInclusive};

use super::json::{ANY, Node, SOME, keywords, unique_id};
use crate::diagnostic::{Code, Place};

pub(super) const CHANNEL_KEYS: &[&str] = &["id", "payload", "capacity", "overflow"];
pub(super) const EVENT_KEYS: &[&str] = &["id", "channel", "subEmitter", "fanOut", "recursionDepth"];

keywords! {
    /// Which end of a list that is too long is left out.
    #[derive(Default)]
    Overflow { #[default] DropNewest, DropOldest }
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub id: String,
    /// Events taken in one tick.
    pub capacity: u32,
    pub capacity_place: Place,
    pub overflow: Overflow,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub id: String,
    /// Indexes the emitter's channels.
    pub channel: usize,
    /// Indexes the effect's emitters.
    pub sub_emitter: usize,
    /// Children for each event.
    pub fan_out: u32,
    /// A particle raises the event only while its generation is below this.
    pub recursion_depth: u32,
}

pub(super) fn read_channels(emitter: &Node<'_>) -> Option<Vec<Channel>> {
    let mut ids = HashSet::new();
    emitter.get("channels").coded(Code::SourceChannelInvalid).present()?.read_list(SOME, |node| {
        let id = node.closed(CHANNEL_KEYS)?.get("id").read(|id| unique_id(id, &mut ids));
        let node = node.whole();
        node.get("payload").read_optional(|payload| payload.word(&["impact"]));
        let capacity = node.get("capacity").read(|capacity| capacity.integer(1..=65_536));
        let overflow = node.get("overflow").read(Node::choice);
        Some(Channel {
            id: id?.to_owned(),
            capacity: capacity?,
            capacity_place: node.get("capacity").place,
            overflow: overflow?,
        })
    })
}

const FAN_OUT: RangeInclusive<u32> = 1..=16;
const RECURSION_DEPTH: RangeInclusive<u32> = 1..=8;

fn events_of<'a>(emitter: &Node<'a>) -> Node<'a> {
    emitter.get("events").coded(Code::SourceEventInvalid)
}

/// Checks each event by itself; the names in it are looked up once all emitters are known.
pub(super) fn check_events(emitter: &Node<'_>) {
    let mut ids = HashSet::new();
    if let Some(list) = events_of(emitter).present() {
        list.read_list(ANY, |node| {
            node.closed(EVENT_KEYS)?.get("id").read(|id| unique_id(id, &mut ids));
            let node = node.whole();
            node.get("channel").read(Node::name);
            node.get("subEmitter").read(Node::name);
            node.get("fanOut").read(|count| count.integer(FAN_OUT));
            node.get("recursionDepth").read(|depth| depth.integer(RECURSION_DEPTH))
        });
    }
}

/// The ids in a list of emitters or channels.
pub(super) struct Ids<'a> {
    /// `None` if a mistake hides one of them, so that no name can be said to be unknown.
    names: Option<Vec<&'a str>>,
}

impl<'a> Ids<'a> {
    pub(super) fn of(list: &Node<'a>) -> Self {
        let is_readable = match list.array_length() {
            Some(length) => length > 0,
            None => !list.exists() && !list.is_misspelt(),
        };
        let names: Option<_> = list.elements().map(|item| item.get("id").name().ok()).collect();
        Self { names: names.filter(|_| is_readable) }
    }
}

/// Looks up the names in an emitter's events. What [`check_events`] has reported is passed over.
pub(super) fn link_events(emitter: &Node<'_>, emitters: &Ids<'_>) -> Option<Vec<Event>> {
    let (list, channels) = (events_of(emitter), Ids::of(&emitter.get("channels")));
    list.read_each(list.elements(), |node| {
        let id = node.get("id").name().map_or_else(|_| node.index.to_string(), str::to_owned);
        let find = |key, ids: &Ids<'_>| {
            let name = node.get(key).blaming(format!("{}.events.{id}.{key}", emitter.path()));
            let names = ids.names.as_ref().filter(|_| name.name().is_ok())?;
            if names.is_empty() {
                let message = format!("the event `{id}` names a channel, but the emitter has none");
                return name.report(Err(name.error(message, "a channel of this emitter", "declare it in `channels`")));
            }
            name.report(name.word(names))
        };
        let (channel, sub_emitter) = (find("channel", &channels), find("subEmitter", emitters));
        Some(Event {
            channel: channel?,
            sub_emitter: sub_emitter?,
            fan_out: node.get("fanOut").integer(FAN_OUT).ok()?,
            recursion_depth: node.get("recursionDepth").integer(RECURSION_DEPTH).ok()?,
            id,
        })
    })
}

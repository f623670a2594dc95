//! Parses an emitter's channels, which carry impacts, and its events, which spawn a sub-emitter's particles from
//! those impacts.

use std::{collections::HashSet, ops::RangeInclusive};

use super::json::{ANY_LENGTH, NON_EMPTY, Node, keywords, unique_id};
use crate::effect::diagnostic::{Code, Span};

pub(super) const CHANNEL_KEYS: &[&str] = &["id", "payload", "capacity", "overflow"];
pub(super) const EVENT_KEYS: &[&str] = &["id", "channel", "subEmitter", "fanOut", "recursionDepth"];

keywords! {
    /// Which entries are dropped when a list exceeds its capacity.
    #[derive(Default)]
    Overflow { #[default] DropNewest, DropOldest }
}

/// A bounded queue of impacts that belongs to one emitter.
#[derive(Clone, Debug)]
pub struct Channel {
    pub id: String,
    /// The maximum number of impacts that the channel accepts in one tick.
    pub capacity: u32,
    pub capacity_span: Span,
    pub overflow: Overflow,
}

/// A rule that spawns particles in a sub-emitter for each impact on a channel.
#[derive(Clone, Debug)]
pub struct Event {
    pub id: String,
    /// An index into the emitter's channels.
    pub channel: usize,
    /// An index into the effect's emitters.
    pub sub_emitter: usize,
    /// The number of child particles that each impact spawns.
    pub fan_out: u32,
    /// A particle raises the event only while its generation is below this.
    pub recursion_depth: u32,
}

pub(super) fn read_channels(emitter: &Node<'_>) -> Option<Vec<Channel>> {
    let mut ids = HashSet::new();
    emitter.get("channels").with_code(Code::SourceChannelInvalid).present()?.read_list(NON_EMPTY, |node| {
        let id = node.closed_object(CHANNEL_KEYS)?.get("id").read(|id| unique_id(id, &mut ids));
        let node = node.pin_error_path();
        node.get("payload").read_optional(|payload| payload.one_of(&["impact"]));
        let capacity = node.get("capacity").read(|capacity| capacity.integer(1..=65_536));
        let overflow = node.get("overflow").read(Node::choice);
        Some(Channel {
            id: id?.to_owned(),
            capacity: capacity?,
            capacity_span: node.get("capacity").span,
            overflow: overflow?,
        })
    })
}

const FAN_OUT: RangeInclusive<u32> = 1..=16;
const RECURSION_DEPTH: RangeInclusive<u32> = 1..=8;

fn events_of<'a>(emitter: &Node<'a>) -> Node<'a> {
    emitter.get("events").with_code(Code::SourceEventInvalid)
}

/// Validates the keys of each event. The channel and sub-emitter names are resolved later by [`link_events`], once
/// all emitters have been read.
pub(super) fn check_events(emitter: &Node<'_>) {
    let mut ids = HashSet::new();
    if let Some(list) = events_of(emitter).present() {
        list.read_list(ANY_LENGTH, |node| {
            node.closed_object(EVENT_KEYS)?.get("id").read(|id| unique_id(id, &mut ids));
            let node = node.pin_error_path();
            node.get("channel").read(Node::name);
            node.get("subEmitter").read(Node::name);
            node.get("fanOut").read(|count| count.integer(FAN_OUT));
            node.get("recursionDepth").read(|depth| depth.integer(RECURSION_DEPTH))
        });
    }
}

/// The ids in a list of emitters or channels, against which names are resolved.
pub(super) struct IdList<'a> {
    /// The ids, or `None` if an error makes one of them unreadable. No name can then be reported as unknown.
    names: Option<Vec<&'a str>>,
}

impl<'a> IdList<'a> {
    pub(super) fn from_list(list: &Node<'a>) -> Self {
        let is_readable = match list.array_length() {
            Some(length) => length > 0,
            None => !list.exists() && !list.is_misspelt(),
        };
        let names: Option<_> = list.elements().map(|item| item.get("id").name().ok()).collect();
        Self { names: names.filter(|_| is_readable) }
    }
}

/// Resolves the channel and sub-emitter names of an emitter's events to indices. Errors that [`check_events`] has
/// reported are not reported again.
pub(super) fn link_events(emitter: &Node<'_>, emitters: &IdList<'_>) -> Option<Vec<Event>> {
    let (list, channels) = (events_of(emitter), IdList::from_list(&emitter.get("channels")));
    list.read_each(list.elements(), |node| {
        let id = node.get("id").name().map_or_else(|_| node.index.to_string(), str::to_owned);
        let resolve = |key, ids: &IdList<'_>| {
            let name = node.get(key).with_error_path(format!("{}.events.{id}.{key}", emitter.path()));
            let names = ids.names.as_ref().filter(|_| name.name().is_ok())?;
            if names.is_empty() {
                let message = format!("the event `{id}` names a channel, but the emitter has none");
                return name.report(Err(name.error(message, "a channel of this emitter", "declare it in `channels`")));
            }
            name.report(name.one_of(names))
        };
        let (channel, sub_emitter) = (resolve("channel", &channels), resolve("subEmitter", emitters));
        Some(Event {
            channel: channel?,
            sub_emitter: sub_emitter?,
            fan_out: node.get("fanOut").integer(FAN_OUT).ok()?,
            recursion_depth: node.get("recursionDepth").integer(RECURSION_DEPTH).ok()?,
            id,
        })
    })
}

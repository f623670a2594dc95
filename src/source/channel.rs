//! Channels, which carry impacts, and events, which turn them into a sub-emitter's particles.

use std::collections::HashSet;

use super::json::{ANY, Node, SOME, keywords, unique_id};
use crate::diagnostic::{Code, Outcome, Place};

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

pub(super) fn read_channels(emitter: &Node<'_>) -> Outcome<Vec<Channel>> {
    let list = emitter.get("channels").coded(Code::SourceChannelInvalid);
    let mut ids = HashSet::new();
    let items = list.optional(|list| list.items(SOME))?.unwrap_or_default();
    let channels = items.iter().map(|node| {
        let id = unique_id(&node.closed(CHANNEL_KEYS)?.get("id"), &mut ids)?;
        let node = node.whole();
        node.get("payload").optional(|payload| payload.word(&["impact"]))?;
        Ok(Channel {
            id: id.to_owned(),
            capacity: node.get("capacity").integer(1..=65_536)?,
            capacity_place: node.get("capacity").place.clone(),
            overflow: node.get("overflow").choice()?,
        })
    });
    channels.collect()
}

fn event_nodes<'a>(emitter: &Node<'a>) -> Outcome<Vec<Node<'a>>> {
    let list = emitter.get("events").coded(Code::SourceEventInvalid);
    Ok(list.optional(|list| list.items(ANY))?.unwrap_or_default())
}

fn fan_out_and_depth(event: &Node<'_>) -> Outcome<(u32, u32)> {
    Ok((event.get("fanOut").integer(1..=16)?, event.get("recursionDepth").integer(1..=8)?))
}

/// Checks each event by itself; the names in it are looked up once all emitters are known.
pub(super) fn check_events(emitter: &Node<'_>) -> Outcome<()> {
    let mut ids = HashSet::new();
    for node in event_nodes(emitter)? {
        unique_id(&node.closed(EVENT_KEYS)?.get("id"), &mut ids)?;
        let node = node.whole();
        node.get("channel").name()?;
        node.get("subEmitter").name()?;
        fan_out_and_depth(&node)?;
    }
    Ok(())
}

pub(super) fn link_events(emitter: &Node<'_>, channels: &[Channel], emitter_ids: &[String]) -> Outcome<Vec<Event>> {
    let channel_ids: Vec<_> = channels.iter().map(|channel| &*channel.id).collect();
    let emitter_ids: Vec<_> = emitter_ids.iter().map(String::as_str).collect();
    let link = |node: Node<'_>| {
        let id = node.get("id").name()?;
        let find = |key, names: &[&str]| {
            let name = node.get(key).blaming(format!("{}.events.{id}.{key}", emitter.path()));
            if names.is_empty() {
                let message = format!("the event `{id}` names a channel, but the emitter has none");
                return Err(name.error(message, "a channel of this emitter", "declare it in `channels`"));
            }
            name.word(names)
        };
        let (fan_out, recursion_depth) = fan_out_and_depth(&node)?;
        Ok(Event {
            id: id.to_owned(),
            channel: find("channel", &channel_ids)?,
            sub_emitter: find("subEmitter", &emitter_ids)?,
            fan_out,
            recursion_depth,
        })
    };
    event_nodes(emitter)?.into_iter().map(link).collect()
}

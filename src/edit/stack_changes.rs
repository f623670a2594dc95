//! Applies the edits of a behaviour stack, together with what they need in the effect's JSON.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{
    documents::{refused, unreadable},
    emitters::{EditTransaction, list},
    json,
    stack::{self, Catalog, Entry, HookKind, Input, Parameter, Stack, StackEdit},
    sub_emitters::Trigger,
    wgsl::with_parameter,
};
use crate::{
    effect::{diagnostic::Result, source::limits},
    project::free_name,
};

/// The property in a block's `@sets` line that stands for the frame of a texture sheet.
const FRAME: &str = "frame";

/// An edit of one hook of an emitter's module.
#[derive(Clone, Debug, PartialEq)]
pub struct StackChange {
    /// The blocks that the module was read with.
    pub catalog: Arc<Catalog>,
    pub hook: HookKind,
    pub edit: StackEdit,
}

/// Makes an input of a block a new parameter, which starts with the input's value.
#[derive(Clone, Debug, PartialEq)]
pub struct NewParameter {
    pub catalog: Arc<Catalog>,
    pub hook: HookKind,
    pub entry: usize,
    pub position: usize,
    /// The names of the effect's parameters.
    pub taken_names: Vec<String>,
    /// Whether the effect's modules declare `VfxParameters` themselves, so that it cannot have a table.
    pub is_hand_written: bool,
}

fn sets_frame(stack: &Stack) -> bool {
    stack.all_entries().filter_map(Entry::block).any(|block| block.sets.iter().any(|property| property == FRAME))
}

/// Makes a billboard take its frame from the particle, or else from its age again.
fn map_frame(renderer: &mut Value, is_mapped: bool) {
    let mapping = json!({ "source": "core", "name": "sub_image" });
    let current = &renderer["attributes"]["subImage"];
    if is_mapped && current.is_null() && renderer["kind"] == "billboard" {
        if !renderer["attributes"].is_object() {
            renderer["attributes"] = json!({});
        }
        renderer["attributes"]["subImage"] = mapping;
    } else if !is_mapped && *current == mapping {
        renderer["attributes"].as_object_mut().map(|attributes| attributes.shift_remove("subImage"));
        if renderer["attributes"] == json!({}) {
            renderer.as_object_mut().map(|keys| keys.shift_remove("attributes"));
        }
    }
}

impl EditTransaction<'_> {
    fn stack(&mut self, catalog: &Catalog) -> Result<Stack> {
        let (path, text) = self.module()?;
        Stack::read(&text, catalog).ok_or_else(|| unreadable(path.as_deref().unwrap_or_default()))
    }

    /// Applies an edit, and returns the index of the emitter to select: a new sub-emitter if the edit has added one.
    pub(super) fn change_stack(&mut self, StackChange { catalog, hook, edit }: &StackChange) -> Result<usize> {
        let (before, mut edit, mut selected) = (self.stack(catalog)?, edit.clone(), self.index);
        if let StackEdit::Add { block, channel } = &mut edit
            && block.takes(&Parameter::Channel)
        {
            *channel = self.add_child(if block.needs.is_some() { Trigger::Floor } else { Trigger::Death })?;
            selected = self.emitters.len();
        }
        let text = before.edited(*hook, &edit)?;
        let has_frames = Stack::read(&text, catalog).is_some_and(|after| sets_frame(&after));
        if has_frames != sets_frame(&before) && (has_frames || !text.contains("sub_image")) {
            self.emitter(self.index, |emitter| {
                list(emitter, "renderers").iter_mut().for_each(|renderer| map_frame(renderer, has_frames));
            })?;
        }
        if text != before.text() {
            self.code(|_| Some(text))?;
        }
        Ok(selected)
    }

    pub(super) fn add_parameter(&mut self, new: &NewParameter) -> Result<()> {
        let NewParameter { hook, entry, position, .. } = *new;
        let stack = self.stack(&new.catalog)?;
        let found = stack.entries(hook).get(entry).and_then(|entry| {
            let call = entry.call.as_ref()?;
            let input = call.block.input(position)?;
            Some((&call.block, input, input.ty.parameter_type()?, call.arguments[position].value.typical(input)))
        });
        let (block, input, ty, default) =
            found.ok_or_else(|| refused("this input cannot be a parameter", "choose another"))?;
        let is_taken = |name: &str| new.taken_names.contains(&name.replace('-', "_"));
        let name = free_name(&parameter_name(&block.label, input), is_taken).replace('-', "_");
        let value = stack::Value::Parameter { name: name.clone(), is_from_table: !new.is_hand_written };
        let text = stack.edited(hook, &StackEdit::SetInput { entry, position, value })?;
        if new.is_hand_written {
            return self.code(|_| with_parameter(&text, &name, ty, &default));
        }
        if new.taken_names.len() >= limits::PARAMETERS.max {
            return Err(refused(format!("an effect can have {} parameters", limits::PARAMETERS.max), "reuse one"));
        }
        let default = match &default[..] {
            [only] => json::number(*only),
            numbers => numbers.iter().copied().map(json::number).collect(),
        };
        self.documents.modify(&self.label, self.effect, |effect| {
            if !effect["parameters"].is_object() {
                effect["parameters"] = json!({});
            }
            effect["parameters"][&name] = json!({ "type": ty.to_string().replace("<f32>", ""), "default": default });
        })?;
        self.code(|_| Some(text))
    }
}

/// Names a parameter after the first word of its block and after its input, as in `wind_velocity`.
fn parameter_name(block_label: &str, input: &Input) -> String {
    let word: String = block_label.chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
    if word.is_empty() || input.name.contains(&word) { input.name.clone() } else { format!("{word}_{}", input.name) }
}

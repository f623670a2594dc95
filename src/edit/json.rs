//! Edits JSON text while keeping its formatting, by changing only the bytes that must change.

use std::ops::Range;

use jsonc_parser::{ast, common::Ranged};
use serde_json::Value;

pub use crate::effect::source::printer::pretty_print;
use crate::effect::{
    diagnostic::replace_ranges,
    source::{
        json::parse,
        printer::{Style, indentation},
    },
};

/// Parses `text`, or returns `None` if it is not valid JSON.
pub fn value(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok()
}

/// Converts a number as an author would write it: a whole number without a point, and others to six digits.
pub fn number(value: f64) -> Value {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or_default();
    match value {
        whole if whole.fract() == 0.0 && whole.abs() < 1e15 => (whole as i64).into(),
        _ if rounded.fract() == 0.0 && rounded.abs() < 1e15 => (rounded as i64).into(),
        _ => rounded.into(),
    }
}

/// Converts numbers to an array, rounded to four decimals to hide the rounding errors of rotations and drags.
pub fn numbers(values: impl IntoIterator<Item = f32>) -> Value {
    values.into_iter().map(|value| number((f64::from(value) * 1e4).round() / 1e4)).collect()
}

/// Splits a JSON pointer into its unescaped keys and indices.
pub fn keys(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"))
}

/// Returns `text` with the value at `pointer` replaced by `new`, or `None` if it is not JSON or has no such value.
pub fn patched(text: &str, pointer: &str, new: &Value) -> Option<String> {
    let root = parse(text).ok()??;
    let old = keys(pointer).try_fold(&root, |node, step| match node {
        ast::Value::Array(array) => array.elements.get(step.parse::<usize>().ok()?),
        _ => Some(&node.as_object()?.get(&step)?.value),
    })?;
    let mut patcher = Patcher { style: Style::detect(text), text, edits: Vec::new() };
    patcher.change(old, new);
    Some(replace_ranges(text, patcher.edits))
}

struct Patcher<'a> {
    text: &'a str,
    style: Style<'a>,
    edits: Vec<(Range<usize>, String)>,
}

fn is_same(old: &ast::Value<'_>, new: &Value) -> bool {
    match (old, new) {
        (ast::Value::NumberLit(old), new) => old.value.parse().ok() == new.as_f64(),
        (ast::Value::Array(old), Value::Array(new)) => {
            old.elements.len() == new.len() && old.elements.iter().zip(new).all(|(old, new)| is_same(old, new))
        }
        (ast::Value::Object(old), Value::Object(new)) => {
            let is_kept = |property: &ast::ObjectProp<'_>| {
                new.get(property.name.as_str()).is_some_and(|new| is_same(&property.value, new))
            };
            old.properties.len() == new.len() && old.properties.iter().all(is_kept)
        }
        (ast::Value::Array(_) | ast::Value::Object(_), _) => false,
        _ => Value::from(old.clone()) == *new,
    }
}

impl<'a> Patcher<'a> {
    fn margin_at(&self, byte: usize) -> &'a str {
        indentation(&self.text[self.text[..byte].rfind('\n').map_or(0, |offset| offset + 1)..])
    }

    fn change(&mut self, old: &ast::Value<'_>, new: &Value) {
        // `items` holds each old item's byte range and value. `sources` maps each new item to the old item it replaces.
        let (items, sources): (Vec<_>, Vec<Option<usize>>) = match (old, new) {
            _ if is_same(old, new) => return,
            (ast::Value::Object(old), Value::Object(new)) => (
                old.properties.iter().map(|property| (property.start()..property.end(), &property.value)).collect(),
                new.keys()
                    .map(|key| old.properties.iter().position(|property| property.name.as_str() == key))
                    .collect(),
            ),
            (ast::Value::Array(old), Value::Array(new)) => (
                old.elements.iter().map(|element| (element.start()..element.end(), element)).collect(),
                match_items(&old.elements, new),
            ),
            _ => Default::default(),
        };
        let Some(last_kept) = sources.iter().flatten().copied().max() else {
            return self
                .edits
                .push((old.start()..old.end(), self.style.format_item("", new, self.margin_at(old.start()))));
        };
        // An array on one line is reformatted over several lines once it grows too long.
        let is_one_line = !self.text[old.start()..old.end()].contains('\n');
        let respread = (is_one_line && new.is_array() && sources.len() > items.len())
            .then(|| self.style.format_item("", new, self.margin_at(old.start())));
        if let Some(text) = respread.filter(|text| text.contains('\n')) {
            return self.edits.push((old.start()..old.end(), text));
        }
        let sample = items[1.min(items.len() - 1)].0.start;
        let gap = Some(&self.text[self.text[..sample].trim_end().len()..sample]).filter(|gap| gap.contains('\n'));
        let mut previous = None;
        for (source, (key, value)) in sources.iter().zip(self.style.items(new)) {
            if let Some(source) = *source {
                self.change(items[source].1, value);
                previous = Some(source);
                continue;
            }
            let item = self.style.format_item(&key, value, self.margin_at(sample));
            let gap = gap.unwrap_or(self.style.space);
            self.edits.push(match previous.map(|index| items[index].0.end) {
                Some(end) => (end..end, format!(",{gap}{item}")),
                None => (items[0].0.start..items[0].0.start, format!("{item},{gap}")),
            });
        }
        let kept: std::collections::HashSet<_> = sources.into_iter().flatten().collect();
        let removed = (0..last_kept)
            .filter(|index| !kept.contains(index))
            .map(|index| items[index].0.start..items[index + 1].0.start);
        let tail = items[last_kept].0.end..items[items.len() - 1].0.end;
        self.edits.extend(removed.chain([tail]).map(|range| (range, String::new())));
    }
}

/// Maps each new item to the index of the old item that it replaces. Equal items at the start and at the end are
/// matched first, and the rest are paired in order.
fn match_items(old: &[ast::Value<'_>], new: &[Value]) -> Vec<Option<usize>> {
    let head = old.iter().zip(new).take_while(|(old, new)| is_same(old, new)).count();
    let tail =
        old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| is_same(old, new)).count();
    let source = |index: usize| match new.len() - index {
        from_end if from_end <= tail => Some(old.len() - from_end),
        _ => (index < old.len() - tail).then_some(index),
    };
    (0..new.len()).map(source).collect()
}

//! Computes code completions for the word that is being typed in a WGSL module.

use std::{collections::BTreeSet, ops::Range, sync::LazyLock};

use super::{syntax::KEYWORDS, wgsl};
use crate::effect::{
    cook::{DATA_MODULES, Field, Tokens, is_interface_item, library_modules},
    diagnostic::replace_ranges,
};

const BUILT_IN: &str = "abs acos all any asin atan atan2 bitcast ceil clamp cos cross degrees distance dot exp exp2 floor \
    fract inverseSqrt length log log2 max min mix normalize pow radians reflect round saturate select sign sin smoothstep \
    sqrt step tan textureLoad f32 i32 u32 vec2 vec3 vec4";
const PARAMETERS: &str = "VfxParameters";
const MAX_COMPLETIONS: usize = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completion {
    pub name: String,
    /// The item's signature or type. `help` is the comment above its declaration.
    pub detail: String,
    pub help: String,
    /// The library module that the item must be imported from, if any.
    module: Option<&'static str>,
}

pub struct Completions {
    /// The bytes of the word that is being typed.
    pub word: Range<usize>,
    pub items: Vec<Completion>,
}

impl Completions {
    /// Inserts a completion, and adds its import if needed. Returns the new text and the byte offset after the word.
    pub fn accepted(&self, text: &str, item: &Completion) -> (String, usize) {
        let is_in_import =
            text[..self.word.start].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with('#'));
        let import = item.module.filter(|_| !is_in_import).and_then(|module| wgsl::import(text, module, &item.name));
        let shift = import
            .iter()
            .filter(|(replaced, _)| replaced.start <= self.word.start)
            .map(|(_, added)| added.len())
            .sum::<usize>();
        (
            replace_ranges(text, import.into_iter().chain([(self.word.clone(), item.name.clone())])),
            self.word.start + shift + item.name.len(),
        )
    }
}

/// Builds the completion for the declaration whose name is the token `at`. Its detail runs up to any of `ends`.
fn describe_declaration(text: &str, tokens: &Tokens<'_>, index: usize, ends: &[char]) -> Completion {
    let token = tokens.code[index];
    let declaration = text[token.offset..].split(ends).next().unwrap_or_default();
    Completion {
        name: token.text.to_owned(),
        detail: declaration.split_whitespace().collect::<Vec<_>>().join(" "),
        help: super::knobs::comment_above(text, token.offset),
        module: None,
    }
}

fn declarations(text: &str, tokens: &Tokens<'_>) -> Vec<Completion> {
    let named = ["fn", "struct", "const"].into_iter().flat_map(|keyword| tokens.declared(keyword));
    let globals = tokens
        .code
        .iter()
        .enumerate()
        .filter(|(index, token)| is_interface_item(token.text) && tokens.text(index + 1) == ":");
    named
        .chain(globals.map(|(index, _)| index))
        .map(|index| describe_declaration(text, tokens, index, &['{', ';']))
        .collect()
}

static LIBRARY: LazyLock<Vec<Completion>> = LazyLock::new(|| {
    let each = library_modules().flat_map(|(module, text)| {
        // Some library modules have internal helper functions, which are not offered.
        let is_helper =
            |name: &str| module.starts_with(DATA_MODULES) && !is_interface_item(name) || name.starts_with("depth_");
        let all = declarations(text, &Tokens::of(text)).into_iter().filter(move |item| !is_helper(&item.name));
        all.map(move |item| Completion { module: Some(module), ..item })
    });
    each.collect()
});

fn members(text: &str, ty: &str) -> Option<Vec<Completion>> {
    let tokens = Tokens::of(text);
    let body = tokens.body(tokens.declaration("struct", ty)?);
    Some(
        body.filter(|index| tokens.text(index + 1) == ":")
            .map(|index| describe_declaration(text, &tokens, index, &[',', '\n', '}']))
            .collect(),
    )
}

/// Returns the word before the brackets that close just before the token `end`.
fn called_function<'a>(tokens: &Tokens<'a>, end: usize) -> Option<&'a str> {
    let mut depth = 0;
    let open = (0..end).rfind(|index| {
        depth += i32::from(tokens.text(*index) == ")") - i32::from(tokens.text(*index) == "(");
        depth <= 0
    })?;
    (tokens.text(open) == "(").then(|| tokens.text(open.wrapping_sub(1)))
}

/// Builds the completions for `vfx_parameters()` and for its members, which may come from the effect's JSON.
fn parameter_completions(parameters: &[Field]) -> (Option<Completion>, Vec<Completion>) {
    let accessor = parameters.first().map(|_| Completion {
        name: "vfx_parameters".to_owned(),
        detail: format!("vfx_parameters() -> {PARAMETERS}"),
        help: "The values of this player's parameters.".to_owned(),
        module: None,
    });
    let member = |field: &Field| Completion {
        name: field.name.clone(),
        detail: format!("{}: {}", field.name, field.ty),
        ..Completion::default()
    };
    (accessor, parameters.iter().map(member).collect())
}

/// Returns the type name of the value before the `.` at token `dot`, taken from that value's latest declaration.
fn receiver<'a>(tokens: &Tokens<'a>, dot: usize) -> Option<&'a str> {
    match called_function(tokens, dot) {
        Some("vfx_parameters") => return Some(PARAMETERS),
        Some("vfx_water_sample") => return Some("VfxWaterSample"),
        _ => {}
    }
    let index = (0..dot).rfind(|index| tokens.text(*index) != ")")?;
    let name = tokens.text(index);
    if name == "forgeax_vfx_parameters" {
        return Some(PARAMETERS);
    }
    let declared = (0..index).rfind(|earlier| {
        tokens.text(*earlier).trim_start_matches("shared_") == name && tokens.text(earlier + 1) == ":"
    })?;
    Some(tokens.text(declared + if tokens.text(declared + 2) == "ptr" { 6 } else { 2 }))
}

/// Returns the completions at the byte offset `caret`. There are none in a comment, in a number or before a letter has
/// been typed. `parameters` are those that the module was last cooked with.
pub fn complete(text: &str, caret: usize, parameters: &[Field]) -> Option<Completions> {
    let in_word = |c: char| c == '_' || c.is_alphanumeric();
    let word = text[..caret].trim_end_matches(in_word).len()..caret;
    let (tokens, typed) = (Tokens::of(text), &text[word.clone()]);
    let last = tokens.code.iter().position(|token| token.range().end == caret && !token.is_number())?;
    let dot = Some(last - usize::from(!typed.is_empty()).min(last)).filter(|index| tokens.text(*index) == ".");
    let (accessor, parameter_members) = parameter_completions(parameters);
    let known = match dot {
        Some(dot) => {
            let ty = receiver(&tokens, dot)?;
            members(text, ty)
                .or((ty == PARAMETERS).then_some(parameter_members))
                .or_else(|| library_modules().find_map(|(_, text)| members(text, ty)))?
        }
        None if typed.is_empty()
            || KEYWORDS.contains(&tokens.text(last.wrapping_sub(1)))
                && tokens.text(last - 1) != "return"
                && tokens.text(last - 1) != "if" =>
        {
            return None;
        }
        None => {
            let identifiers = tokens
                .code
                .iter()
                .filter(|token| token.is_word() && token.offset != word.start && !token.text.contains(':'));
            let words = identifiers.map(|token| token.text).chain(BUILT_IN.split_whitespace()).chain(KEYWORDS);
            let plain = words.map(|name| Completion { name: name.to_owned(), ..Completion::default() });
            declarations(text, &tokens)
                .into_iter()
                .chain(accessor)
                .chain(LIBRARY.iter().cloned())
                .chain(plain)
                .collect()
        }
    };
    let (mut seen, lower) = (BTreeSet::new(), typed.to_lowercase());
    let starts_a_part = |name: &str| {
        name.to_lowercase().starts_with(&lower) || typed.len() > 2 && name.to_lowercase().contains(&format!("_{lower}"))
    };
    let mut items: Vec<_> =
        known.into_iter().filter(|item| starts_a_part(&item.name) && seen.insert(item.name.clone())).collect();
    items.sort_by_key(|item| (item.name != typed, !item.name.starts_with(typed)));
    items.truncate(MAX_COMPLETIONS + usize::from(dot.is_some()));
    // A complete word that needs no import gets no popup, so that Enter starts a new line.
    let is_done = items.first().is_none_or(|item| {
        item.name == typed && item.module.is_none_or(|module| wgsl::import(text, module, typed).is_none())
    });
    (!is_done).then_some(Completions { word, items })
}

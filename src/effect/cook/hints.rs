//! Says in an artist's words what a WGSL error means, and how to repair it.

use std::sync::Arc;

use naga::valid::{CallError, EntryPointError, FunctionError, ValidationError};

use super::{graph::Graph, library, record::CORE_FIELDS, tokens::Tokens, unit::shader_invalid};
use crate::diagnostic::{Diagnostic, Place, closest};

const CONVERT: &str = "check the types here; WGSL converts none by itself, so write `f32(i)` or `vec3f(x)`";
/// The first whose words are in the compiler's message applies.
const REPAIRS: [(&str, &str); 12] = [
    (
        "left-hand side",
        "declare it with `var` rather than `let`; to set several components, assign the whole vector, as in `p.color = vec4f(rgb, p.color.a)`",
    ),
    ("recursive", "WGSL has no recursion; use a loop"),
    ("cyclic", "WGSL has no recursion; use a loop"),
    ("redefinition", "rename or remove one of the two"),
    ("number of arguments", "count the arguments against the function's declaration"),
    ("found", "look here and at the end of the line before"),
    ("type", CONVERT),
    ("conver", CONVERT),
    ("operation", CONVERT),
    ("compos", CONVERT),
    ("argument", CONVERT),
    ("expected", "look here and at the end of the line before"),
];
const ONLY_FOR_PIXELS: [&str; 6] = ["discard", "dpdx", "dpdy", "fwidth", "textureSample", "textureSampleBias"];

/// The validator's errors whose own words or place would mislead. `spans` are its labelled places.
pub fn reworded(error: &ValidationError, spans: &[(Place, &str)], graph: &Graph) -> Option<Diagnostic> {
    let labelled = |wanted: &str| spans.iter().find(|(_, label)| label.contains(wanted)).map(|(place, _)| place);
    match error {
        ValidationError::Function { source: FunctionError::InvalidCall { error, .. }, .. } => {
            let call = labelled("function call")?;
            let name = call.text().split('(').next()?.rsplit("::").next()?.trim();
            let message = match error {
                CallError::ArgumentType { index, .. } => {
                    format!("argument {} of `{name}` has the wrong type", index + 1)
                }
                CallError::ArgumentCount { required, seen } => {
                    format!("`{name}` takes {required} arguments, not {seen}")
                }
                _ => return None,
            };
            let hint = signature(name, graph).map_or(CONVERT.to_owned(), |text| format!("it is declared as `{text}`"));
            Some(shader_invalid(message, hint).at(call))
        }
        ValidationError::Function { source: FunctionError::InvalidReturnType { expression: None, .. }, .. } => {
            let hint = "end every way through it with `return VALUE;`";
            Some(shader_invalid("this function can end without its value", hint).at(&spans.first()?.0))
        }
        ValidationError::EntryPoint { source: EntryPointError::ForbiddenStageOperations, .. } => {
            graph.authored().find_map(|unit| {
                let is_it =
                    |text: &str| ONLY_FOR_PIXELS.contains(&text.trim_end_matches("Fine").trim_end_matches("Coarse"));
                let token = unit.tokens().code.into_iter().find(|token| is_it(token.text))?;
                let hint = "set `p.alive = 0u` to end a particle, and read textures with `textureSampleLevel`";
                let message = format!("`{}` works only in a material's hook", token.text);
                Some(shader_invalid(message, hint).at(&unit.file.place(token.range())))
            })
        }
        _ => None,
    }
}

/// A function's declaration without its body, on one line.
fn signature(name: &str, graph: &Graph) -> Option<String> {
    graph.authored().chain(library::MODULES.values().map(Arc::as_ref)).find_map(|unit| {
        let head = unit.file.text[unit.declaration("fn", name)?.range.start..].split('{').next()?;
        Some(head.split_whitespace().collect::<Vec<_>>().join(" "))
    })
}

pub fn hint(message: &str, place: &Place, graph: &Graph) -> String {
    let name = message.split('`').nth(1).unwrap_or_default();
    let tokens = Tokens::of(&place.file.text);
    let words = || tokens.code.iter().filter(|token| token.is_word() && token.text != name).map(|token| token.text);
    let offer = |nearest: Option<&str>| nearest.map(|nearest| format!("did you mean `{nearest}`?"));
    let hint = if message.contains("field accessor") {
        offer(closest(name, CORE_FIELDS.iter().map(|field| field.name).chain(words())))
    } else if !message.contains("no definition in scope") && !message.starts_with("unknown") {
        None
    } else if name == "VfxCustom" {
        Some("declare `struct VfxCustom`, or remove the hook's third parameter".to_owned())
    } else if let Some(module) =
        graph.shared.iter().find(|unit| unit.items().contains(&name)).and_then(|unit| unit.name.as_ref())
    {
        Some(format!("add `#import {module}::{{{name}}}` at the top"))
    } else if let Some(home) = library::home_of(name) {
        Some(match home.starts_with(library::DATA) {
            true => format!("add `#import {home}` at the top"),
            false => format!("add `#import {home}::{{{name}}}` at the top"),
        })
    } else if name == "forgeax_vfx_parameters" {
        Some("declare `struct VfxParameters`; only the module with the hooks can read it".to_owned())
    } else {
        let built_in = library::public().flat_map(|(_, unit)| unit.items());
        offer(closest(name, words().chain(built_in.map(|item| -> &str { item }))))
            .or(Some(format!("declare `{name}` before it is used, or import it")))
    };
    let repair = REPAIRS.iter().find(|(words, _)| message.to_lowercase().contains(words));
    hint.unwrap_or_else(|| repair.map_or("change the marked code as the message says", |(_, repair)| repair).to_owned())
}

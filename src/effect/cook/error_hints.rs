//! Explains WGSL errors in an artist's words, and suggests how to repair them.

use std::sync::Arc;

use naga::valid::{CallError, EntryPointError, FunctionError, ValidationError};

use super::{
    contexts::{self, TIME_MEMBERS},
    errors::shader_invalid,
    import_graph::ImportGraph,
    library, parameter_table,
    particle_layout::CORE_FIELDS,
    tokens::Tokens,
};
use crate::effect::diagnostic::{Diagnostic, Span, closest};

const CONVERSION_HINT: &str = "check the types here; WGSL converts none by itself, so write `f32(i)` or `vec3f(x)`";
/// Pairs of a phrase in the compiler's message and the hint for it. The first pair that matches is used.
const HINTS_BY_PHRASE: [(&str, &str); 13] = [
    (r"\u{a0}", "this is a no-break space, as in text that is copied from a web page; replace each by a plain space"),
    (
        "left-hand side",
        "declare it with `var` rather than `let`; to set several components, assign the whole vector, as in `p.color = vec4f(rgb, p.color.a)`",
    ),
    ("recursive", "WGSL has no recursion; use a loop"),
    ("cyclic", "WGSL has no recursion; use a loop"),
    ("redefinition", "rename or remove one of the two"),
    ("number of arguments", "count the arguments against the function's declaration"),
    ("found", "look here and at the end of the line before"),
    ("type", CONVERSION_HINT),
    ("conver", CONVERSION_HINT),
    ("operation", CONVERSION_HINT),
    ("compos", CONVERSION_HINT),
    ("argument", CONVERSION_HINT),
    ("expected", "look here and at the end of the line before"),
];
/// The keywords and built-in functions that work only in a fragment shader.
const FRAGMENT_ONLY_WORDS: [&str; 6] = ["discard", "dpdx", "dpdy", "fwidth", "textureSample", "textureSampleBias"];

/// Rewrites the validation errors whose own message or span would mislead an author. `spans` are the error's spans
/// with their labels.
pub fn reword_validation_error(
    error: &ValidationError,
    spans: &[(Span, &str)],
    graph: &ImportGraph,
) -> Option<Diagnostic> {
    let labelled = |wanted: &str| spans.iter().find(|(_, label)| label.contains(wanted)).map(|(span, _)| span);
    match error {
        ValidationError::Function { source: FunctionError::InvalidCall { error, .. }, .. } => {
            let call = labelled("function call")?;
            let name = call.text().split('(').next()?.rsplit("::").next()?.trim();
            let message = match error {
                CallError::ArgumentType { index, .. } => {
                    format!("argument {} of `{name}` has the wrong type", index + 1)
                }
                CallError::ArgumentCount { required, seen: given } => {
                    format!("`{name}` takes {required} arguments, not {given}")
                }
                _ => return None,
            };
            let hint =
                signature(name, graph).map_or(CONVERSION_HINT.to_owned(), |text| format!("it is declared as `{text}`"));
            Some(shader_invalid(message, hint).at(call))
        }
        ValidationError::Function { source: FunctionError::InvalidReturnType { expression: None, .. }, .. } => {
            let hint = "end every way through it with `return VALUE;`";
            Some(shader_invalid("this function can end without its value", hint).at(&spans.first()?.0))
        }
        ValidationError::EntryPoint { source: EntryPointError::ForbiddenStageOperations, .. } => {
            graph.authored().find_map(|unit| {
                let is_fragment_only = |text: &str| {
                    FRAGMENT_ONLY_WORDS.contains(&text.trim_end_matches("Fine").trim_end_matches("Coarse"))
                };
                let token = unit.tokens().code.into_iter().find(|token| is_fragment_only(token.text))?;
                let hint = "set `p.alive = 0u` to end a particle, and read textures with `textureSampleLevel`";
                let message = format!("`{}` works only in a material's hook", token.text);
                Some(shader_invalid(message, hint).at(&unit.file.span(token.range())))
            })
        }
        _ => None,
    }
}

/// Returns the declaration of the function `name` on one line, without its body.
fn signature(name: &str, graph: &ImportGraph) -> Option<String> {
    graph.authored().chain(library::MODULES.values().map(Arc::as_ref)).find_map(|unit| {
        let head = unit.file.text[unit.declaration("fn", name)?.range.start..].split('{').next()?;
        Some(head.split_whitespace().collect::<Vec<_>>().join(" "))
    })
}

/// Chooses a repair hint for a compiler message, such as a similar name or a missing import.
pub fn hint(message: &str, span: &Span, graph: &ImportGraph) -> String {
    let name = message.split('`').nth(1).unwrap_or_default();
    let tokens = Tokens::of(&span.file.text);
    let words = || tokens.code.iter().filter(|token| token.is_word() && token.text != name).map(|token| token.text);
    let suggest = |nearest: Option<&str>| nearest.map(|nearest| format!("did you mean `{nearest}`?"));
    let hint = if TIME_MEMBERS.contains(&name) && !contexts::have_time(graph) {
        Some("delete the older copy of the prelude in the project's folder `emberscope-library`".to_owned())
    } else if message.contains("field accessor") {
        let parameters = graph.parameter_table.iter().map(|parameter| &*parameter.name);
        let members = CORE_FIELDS.iter().map(|field| field.name).chain(TIME_MEMBERS).filter(|member| *member != name);
        suggest(closest(name, members.chain(parameters).chain(words())))
    } else if !message.contains("no definition in scope") && !message.starts_with("unknown") {
        None
    } else if name == "VfxCustom" {
        Some("declare `struct VfxCustom`, or remove the hook's third parameter".to_owned())
    } else if let Some(module) =
        graph.shared.iter().find(|unit| unit.items().contains(&name)).and_then(|unit| unit.name.as_ref())
    {
        Some(format!("add `#import {module}::{{{name}}}` at the top"))
    } else if let Some(module) = library::module_declaring(name) {
        Some(match module.starts_with(library::DATA) {
            true => format!("add `#import {module}` at the top"),
            false => format!("add `#import {module}::{{{name}}}` at the top"),
        })
    } else if ["forgeax_vfx_parameters", parameter_table::ACCESSOR].contains(&name) {
        Some("give the effect `parameters`, or declare `struct VfxParameters`; only the module with the hooks can read them".to_owned())
    } else {
        let built_in = library::public().flat_map(|(_, unit)| unit.items());
        suggest(closest(name, words().chain(built_in.map(|item| -> &str { item }))))
            .or(Some(format!("declare `{name}` before it is used, or import it")))
    };
    let repair = HINTS_BY_PHRASE.iter().find(|(words, _)| message.to_lowercase().contains(words));
    hint.unwrap_or_else(|| repair.map_or("change the marked code as the message says", |(_, repair)| repair).to_owned())
}

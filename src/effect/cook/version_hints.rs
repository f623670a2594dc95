//! Adds hints to errors that come from sources written for an older or a newer ForgeaX than Program v3.

use serde_json::Value;

use super::{Resolver, tokens::Tokens};
use crate::effect::{
    diagnostic::{Code, Diagnostic},
    source::SpannedName,
};

/// WGSL names that ForgeaX has added since Program v3, each with a description of its feature.
const LATER_WGSL_NAMES: [(&str, &str); 6] = [
    ("scene_sdf", "collision with the scene's distance field (`scene_sdf`)"),
    ("water_surface", "the water surface (`water_surface`)"),
    ("structured_input", "structured input (`structured_input`)"),
    ("vfx_parameters", "`vfx_parameters()`"),
    ("vfx_forever", "`vfx_forever`"),
    ("vfx_loop_phase", "`vfx_loop_phase`"),
];

/// Whether a module uses `size_rotation`, a particle field that only Program v2 has.
pub(super) fn is_v2(text: &str) -> bool {
    Tokens::of(text).code.windows(2).any(|pair| pair[0].text == "." && pair[1].text == "size_rotation")
}

/// Turns `error` into the diagnostic for a Program v2 source, which lists the upgrade steps that apply to these
/// emitters. The span of `error` is kept.
pub fn upgrade_steps(
    error: Diagnostic,
    emitters: &[Value],
    has_old_schema_version: bool,
    resolver: &dyn Resolver,
) -> Diagnostic {
    let modules = emitters.iter().filter_map(|emitter| {
        let name = SpannedName { name: emitter["program"]["module"].as_str()?.to_owned(), span: error.span.clone()? };
        resolver.module(&name).ok()
    });
    let modules: Vec<_> = modules.collect();
    let code: Vec<_> = modules.iter().flat_map(|file| Tokens::of(&file.text).code).map(|token| token.text).collect();
    let code_mentions = |word: &str| code.iter().any(|text| text.contains(word));
    let renderers = || emitters.iter().flat_map(|emitter| emitter["renderers"].as_array().into_iter().flatten());
    let any_renderer_has = |key: &str, value: &str| renderers().any(|renderer| renderer[key] == value);
    let steps = [
        (has_old_schema_version, "set `schemaVersion` to 3"),
        (any_renderer_has("sorting", "back-to-front"), "change `sorting` from `back-to-front` to `view-depth`"),
        (any_renderer_has("sorting", "emitter"), "change `sorting` from `emitter` to `none`"),
        (
            code_mentions("position") || code_mentions("velocity"),
            "give `position` and `velocity` a vec3 where they had a vec4",
        ),
        (
            code_mentions("size_rotation"),
            "replace `size_rotation.xy` with `sprite_size`, and `size_rotation.z` with `sprite_rotation`",
        ),
        (
            any_renderer_has("kind", "mesh") && !code_mentions("mesh_scale"),
            "set `mesh_scale` to the old size, and `mesh_orientation` to (0, 0, sin(angle / 2), cos(angle / 2)), or meshes draw at size 1",
        ),
        (code_mentions("forgeax_vfx::data::channel"), "remove the import of `forgeax_vfx::data::channel`"),
        (code_mentions("VfxCustom"), "give both hooks a third parameter, `custom: ptr<function, VfxCustom>`"),
        (code_mentions("VfxParameters"), "read the parameters from `forgeax_vfx_parameters`"),
        (
            any_renderer_has("kind", "trail") || any_renderer_has("kind", "beam"),
            "set `color`, which trails and beams now take",
        ),
        (any_renderer_has("kind", "beam"), "check the beams, whose far end now turns with the emitter"),
        (
            code_mentions("vfx_random"),
            "expect the same randoms in every play cycle; mix in `ctx.playCycle` to vary them",
        ),
    ];
    let steps =
        steps.iter().filter(|(applies, _)| *applies).zip(1..).map(|((_, step), number)| format!("\n{number}. {step}"));
    Diagnostic {
        code: Code::SourceVersionUnsupported,
        message: "this is written for Program v2".into(),
        expected: "Program v3".into(),
        hint: format!("upgrade it:{}", steps.collect::<String>()).into(),
        ..error
    }
}

/// Extends the message of `error` if it is about a feature that ForgeaX has added since Program v3.
pub fn explain_newer_feature(error: Diagnostic) -> Diagnostic {
    let Some(span) = &error.span else { return error };
    let marked_text = span.text();
    let line = &span.file.text[span.line_range()];
    let path = error.detail("path").and_then(Value::as_str).unwrap_or_default();
    let marked_words = || marked_text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let is_named = |word: &str| marked_words().any(|marked| marked == word);
    let is_time = ["time", "elapsed", "phase"].iter().any(|word| marked_text.to_lowercase().contains(word))
        && !marked_text.contains("life");
    let addition = match path.rsplit('.').next() {
        _ if path == "parameters" => "an effect's own `parameters`",
        Some("waterGridEmission") => "`waterGridEmission`",
        Some("shading") if path.contains("renderers") => "a billboard's `shading`",
        _ if path.contains("renderers") && marked_text.contains("\"source\"") && marked_text.contains("\"player\"") => {
            "the player's own mesh (`\"source\": \"player\"`)"
        }
        _ if is_time && marked_words().count() == 1 && line.contains(&format!("ctx.{marked_text}")) => {
            "the time in a hook's context"
        }
        _ => match LATER_WGSL_NAMES.iter().find(|(word, _)| is_named(word)) {
            Some((_, addition)) => addition,
            None => return error,
        },
    };
    let message =
        format!("{}: {addition} is a later addition to ForgeaX, which Emberscope does not have", error.message);
    Diagnostic { message: message.into(), ..error }
        .with_hint("preview a copy of the effect without it")
        .with("laterAddition", addition)
}

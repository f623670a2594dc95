//! Explains errors that come from sources for an older or a newer ForgeaX than Program v3.

use serde_json::Value;

use super::{Resolver, tokens::Tokens};
use crate::{
    diagnostic::{Code, Diagnostic},
    source::Named,
};

/// Words of WGSL that ForgeaX has added since, and what they belong to.
const LATER_WORDS: [(&str, &str); 6] = [
    ("scene_sdf", "collision with the scene's distance field (`scene_sdf`)"),
    ("water_surface", "the water surface (`water_surface`)"),
    ("structured_input", "structured input (`structured_input`)"),
    ("vfx_parameters", "`vfx_parameters()`"),
    ("vfx_forever", "`vfx_forever`"),
    ("vfx_loop_phase", "`vfx_loop_phase`"),
];

/// Whether a module reads or writes the particle of v2.
pub(super) fn is_v2(text: &str) -> bool {
    Tokens::of(text).code.windows(2).any(|pair| pair[0].text == "." && pair[1].text == "size_rotation")
}

/// The error for a v2 source, with the steps that apply to these emitters. It keeps the place of `error`.
pub fn upgrade_steps(
    error: Diagnostic,
    emitters: &[Value],
    has_old_number: bool,
    resolver: &dyn Resolver,
) -> Diagnostic {
    let modules = emitters.iter().filter_map(|emitter| {
        let name = Named { name: emitter["program"]["module"].as_str()?.to_owned(), place: error.place.clone()? };
        resolver.module(&name).ok()
    });
    let modules: Vec<_> = modules.collect();
    let code: Vec<_> = modules.iter().flat_map(|file| Tokens::of(&file.text).code).map(|token| token.text).collect();
    let says = |word: &str| code.iter().any(|text| text.contains(word));
    let renderers = || emitters.iter().flat_map(|emitter| emitter["renderers"].as_array().into_iter().flatten());
    let has = |key: &str, value: &str| renderers().any(|renderer| renderer[key] == value);
    let steps = [
        (has_old_number, "set `schemaVersion` to 3"),
        (has("sorting", "back-to-front"), "change `sorting` from `back-to-front` to `view-depth`"),
        (has("sorting", "emitter"), "change `sorting` from `emitter` to `none`"),
        (says("position") || says("velocity"), "give `position` and `velocity` a vec3 where they had a vec4"),
        (
            says("size_rotation"),
            "replace `size_rotation.xy` with `sprite_size`, and `size_rotation.z` with `sprite_rotation`",
        ),
        (
            has("kind", "mesh") && !says("mesh_scale"),
            "set `mesh_scale` to the old size, and `mesh_orientation` to (0, 0, sin(angle / 2), cos(angle / 2)), or meshes draw at size 1",
        ),
        (says("forgeax_vfx::data::channel"), "remove the import of `forgeax_vfx::data::channel`"),
        (says("VfxCustom"), "give both hooks a third parameter, `custom: ptr<function, VfxCustom>`"),
        (says("VfxParameters"), "read the parameters from `forgeax_vfx_parameters`"),
        (has("kind", "trail") || has("kind", "beam"), "set `color`, which trails and beams now take"),
        (has("kind", "beam"), "check the beams, whose far end now turns with the emitter"),
        (says("vfx_random"), "expect the same randoms in every play cycle; mix in `ctx.playCycle` to vary them"),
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

/// Says so if `error` is about something that ForgeaX has added since Program v3.
pub fn name_later_addition(error: Diagnostic) -> Diagnostic {
    let Some(place) = &error.place else { return error };
    let (marked, line) = (place.text(), &place.file.text[place.line()]);
    let path = error.detail("path").and_then(Value::as_str).unwrap_or_default();
    let quoted = error.message.split('`').nth(1).unwrap_or_default();
    let is_named = |word: &str| [quoted, marked].iter().any(|text| text.split("::").any(|part| part == word));
    let is_time = ["time", "elapsed", "phase"].iter().any(|word| quoted.to_lowercase().contains(word))
        && !quoted.contains("life");
    let addition = match path.rsplit('.').next() {
        _ if path == "parameters" => "an effect's own `parameters`",
        Some("waterGridEmission") => "`waterGridEmission`",
        Some("shading") if path.contains("renderers") => "a billboard's `shading`",
        _ if path.contains("renderers") && marked.contains("\"source\"") && marked.contains("\"player\"") => {
            "the player's own mesh (`\"source\": \"player\"`)"
        }
        _ if error.message.contains("field accessor") && is_time && line.contains(&format!("ctx.{quoted}")) => {
            "the time in a hook's context"
        }
        _ => match LATER_WORDS.iter().find(|(word, _)| is_named(word)) {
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

//! Adds hints to errors that come from sources written for an older ForgeaX than Program v3, or that use an addition
//! to ForgeaX which is not previewed here.

use serde_json::Value;

use super::{Resolver, tokens::Tokens};
use crate::effect::{
    diagnostic::{Code, Diagnostic},
    source::SpannedName,
};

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

/// Rewrites `error` if it is about something that is valid in ForgeaX, but that Emberscope does not preview.
pub fn explain_unpreviewed_feature(error: Diagnostic) -> Diagnostic {
    let detail = |key| error.detail(key).and_then(Value::as_str).unwrap_or_default();
    let keys: Vec<_> = detail("path").split('.').map(|key| key.split('[').next().unwrap_or(key)).collect();
    let addition = match (&keys[..], detail("dataInterface")) {
        (["emitters", "pool"], _) => "an emitter's `pool`",
        (["emitters", "waterGridEmission"], _) => "an emitter's `waterGridEmission`",
        (["emitters", "renderers", "shading"], _) => "a billboard's `shading` as a translucent water sphere",
        (_, "water_surface") => "the fluid grid of `water_surface`",
        _ => return error,
    };
    let message = format!("{addition} is a later addition that is valid in ForgeaX, and is not previewed here");
    Diagnostic { message: message.into(), expected: "an effect that Emberscope can play".into(), ..error }
        .with_hint("preview a copy of the effect without it")
        .with("laterAddition", addition)
}

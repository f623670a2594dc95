//! Checks an effect's portability to ForgeaX. What ForgeaX would refuse is an error, and what it would treat
//! differently is a warning.

use super::{
    CookedEffect, CookedEmitter, CookedRenderer, DataInterface, Field, Program, annotations, contexts,
    library::{COLLIDE, EVENTS, PLAYER, RIBBON},
    motion::BIRTHS_PER_UNIT,
    parameter_table,
    revisions::{self, Revision},
    structs::{CUSTOM, PARAMETERS},
};
use crate::effect::{
    diagnostic::{Code, Diagnostic, Span, push_once},
    source::{Blend, Facing, Overflow, Renderer, RendererKind, Shape, SpannedName, is_guid},
};

const EXPORT_HINT: &str = "`emberscope export PATH -o NAME.pack.json` mends this";

/// Builds the error for something that ForgeaX refuses.
fn refused(span: &Span, what: impl std::fmt::Display, hint: &str) -> Diagnostic {
    Diagnostic::new(Code::NotPortable, what.to_string(), "what ForgeaX takes and treats alike", hint).at(span)
}

/// Builds the warning for something that behaves differently in ForgeaX.
fn differs(span: &Span, what: &str) -> Diagnostic {
    refused(span, format_args!("in ForgeaX, {what}"), "judge the effect there too").warning()
}

/// Returns an error if an asset is referred to by anything but a GUID.
fn not_a_guid(SpannedName { name, span }: &SpannedName, what: &str) -> Option<Diagnostic> {
    (!is_guid(name))
        .then(|| refused(span, format_args!("ForgeaX finds a {what} only by its GUID, not as `{name}`"), EXPORT_HINT))
}

/// Lists everything in `effect` that ForgeaX would refuse or treat differently.
pub fn portability_problems(effect: &CookedEffect) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let struct_layouts = |program: &Program| {
        let fields = |fields: &[Field], has_defaults: bool| -> Vec<_> {
            fields.iter().map(|field| (field.name.clone(), field.ty, field.default.filter(|_| has_defaults))).collect()
        };
        [fields(&program.parameters, true), fields(&program.custom, false)]
    };
    let first = &effect.emitters[0];
    let additions = revisions::additions(effect);
    let needs_late = additions.iter().any(|addition| addition.revision == Revision::Late);
    for emitter in &effect.emitters {
        let mut emitter_problems = [
            check_emitter(emitter),
            check_program(&emitter.program),
            check_for_late_revision(&emitter.program, needs_late),
        ]
        .concat();
        for (renderer, cooked) in emitter.source.renderers.iter().zip(&emitter.renderers) {
            emitter_problems.extend(check_renderer(renderer, cooked));
        }
        if struct_layouts(&emitter.program) != struct_layouts(&first.program) {
            let message = format!(
                "ForgeaX needs the same `{PARAMETERS}`, `{CUSTOM}` and defaults in `{}` as in `{}`",
                emitter.source.id, first.source.id
            );
            emitter_problems.push(refused(&emitter.source.module.span, message, EXPORT_HINT));
        }
        problems.extend(emitter_problems.into_iter().map(|problem| problem.with("emitterId", &*emitter.source.id)));
    }
    problems.extend(revisions::needed_revision(&effect.name, &additions));
    problems
}

/// Checks a module against ForgeaX's late revision. What only that revision refuses is an error if the effect needs it,
/// and otherwise a warning.
fn check_for_late_revision(program: &Program, needs_late: bool) -> Vec<Diagnostic> {
    let graph = &program.graph;
    let mut problems = Vec::new();
    for unit in graph.authored() {
        let short = contexts::constructors(graph, unit, &unit.tokens()).into_iter().filter(|call| call.lacks_time);
        problems.extend(short.map(|call| {
            let message = "in ForgeaX's late revision, a context has six more members than this constructor gives it";
            refused(
                &unit.file.span(call.name),
                message,
                "copy the hook's context with `var`, and change members of the copy",
            )
        }));
    }
    let own_accessor =
        graph.root.declaration("fn", parameter_table::ACCESSOR).filter(|_| !program.parameters.is_empty());
    problems.extend(own_accessor.map(|span| {
        refused(&span, "ForgeaX's late revision declares `vfx_parameters` itself", "rename this function")
    }));
    let water = [DataInterface::WaterHull, DataInterface::WaterConfig];
    if program.uses(DataInterface::WaterDisplacement) && !water.iter().all(|interface| program.uses(*interface)) {
        let hint = "write `#import forgeax_vfx::data::{water_displacement, water_hull, water_config}`";
        problems.push(refused(&program.span, "ForgeaX samples water only with all three of its interfaces", hint));
    }
    if needs_late { problems } else { problems.into_iter().map(Diagnostic::warning).collect() }
}

/// Checks an emitter's module name, force fields and channels.
fn check_emitter(CookedEmitter { source, program, grids, .. }: &CookedEmitter) -> Vec<Diagnostic> {
    let SpannedName { name, span } = &source.module;
    let mut problems: Vec<_> =
        source.force_fields.iter().filter_map(|field| not_a_guid(&field.grid.as_ref()?.0, "vector field")).collect();
    if name != super::DEFAULT_MODULE && (name.contains(['/', '\\']) || !name.ends_with(".vfx.wgsl")) {
        problems.push(refused(
            span,
            format_args!("ForgeaX finds a module only by a bare NAME.vfx.wgsl, not as `{name}`"),
            EXPORT_HINT,
        ));
    }
    if program.uses(DataInterface::ForceFields) && !program.custom.is_empty() && !source.channels.is_empty() {
        let message = "ForgeaX has too few storage buffers for force fields, `VfxCustom` and channels on one emitter";
        problems.push(refused(span, message, "do without one of the three"));
    }
    let nodes: usize = grids.iter().flatten().map(|grid| grid.vectors.len()).sum();
    if 16 * (1 + 10 * grids.len() + nodes) > 16 << 20 {
        problems.push(refused(
            span,
            "ForgeaX holds at most 16 MiB of vector fields for one emitter",
            "use coarser grids",
        ));
    }
    for channel in &source.channels {
        let message = "children are orange embers in the emitter that has the channel: `subEmitter`, `recursionDepth` and its `vfx_spawn` do nothing";
        problems.push(differs(&channel.capacity_span, message));
        if channel.overflow == Overflow::DropOldest {
            problems.push(differs(&channel.capacity_span, "a full channel always drops the newest"));
        }
    }
    problems
}

/// Checks a module's imports, structs and annotations against what ForgeaX's parser accepts.
fn check_program(program: &Program) -> Vec<Diagnostic> {
    let root = &program.graph.root;
    let mut problems = Vec::new();
    for import in root.imports.iter().filter(|import| !import.path.starts_with("forgeax_vfx::")) {
        let message = match program
            .imports
            .iter()
            .filter(|module| import.path.starts_with(*module))
            .max_by_key(|module| module.len())
        {
            Some(module) if module.starts_with("emberscope::") => format!("ForgeaX has no module `{module}`"),
            module => {
                format!("ForgeaX does not find the shared module `{}` in a folder", module.unwrap_or(&import.path))
            }
        };
        push_once(&mut problems, refused(&import.span, message, EXPORT_HINT));
    }
    // No export can mend these, since ForgeaX has nothing that they could be written with.
    let mention = |name: &str| {
        let found = program.graph.authored().find_map(|unit| {
            let mut tokens = unit.tokens().code.into_iter();
            tokens.find(|token| token.text.rsplit("::").next() == Some(name)).map(|token| unit.span(token))
        });
        found.unwrap_or_else(|| program.span.clone())
    };
    if program.calls(COLLIDE, "collide_scene") {
        let hint = "collide with `vfx_sdf_collide`, from `forgeax_vfx::data::scene_sdf`";
        problems.push(refused(&mention("collide_scene"), "ForgeaX has no `collide_scene`", hint));
    }
    if program.samples_surface {
        let hint = "emit from a shape of `emberscope::sample`, or from points in `structured_input`";
        problems.push(refused(&mention("sample_surface"), "ForgeaX has no `sample_surface`", hint));
    }
    let unmatched_functions = [
        (RIBBON, "join_ribbon", "give each ribbon an emitter of its own"),
        (RIBBON, "span_ribbon", "give the ribbon a `width`, or draw a mesh"),
        (PLAYER, "inherit_velocity", "let the game pass its velocity as a parameter"),
        (PLAYER, "time_left_in_tick", "do without it"),
        (EVENTS, "spread_along_parent", "do without it"),
    ];
    for (_, name, hint) in unmatched_functions.into_iter().filter(|(module, name, _)| program.calls(module, name)) {
        problems.push(refused(&mention(name), format_args!("ForgeaX has no `{name}`"), hint));
    }
    problems.extend(program.distance_rate.iter().map(|rate| {
        let message = format!("ForgeaX does not emit by distance, and ignores `{BIRTHS_PER_UNIT}`");
        refused(&rate.span, message, "give the emitter's schedule a `rate`")
    }));
    let is_imported = |name: &&str| root.imports.iter().any(|import| import.alias.as_deref() == Some(name));
    let missing = ["VfxParticle", "VfxSpawnContext", "VfxUpdateContext"].into_iter().filter(|name| !is_imported(name));
    problems.extend(
        missing.map(|name| {
            refused(&program.span, format_args!("ForgeaX needs `{name}` imported by that name"), EXPORT_HINT)
        }),
    );

    let tokens = root.tokens();
    for hook in ["vfx_spawn", "vfx_update"].map(|name| tokens.declaration("fn", name)).into_iter().flatten() {
        let last = tokens.arguments(hook + 1).map(|(_, close)| tokens.code[close - 1]).filter(|last| last.text == ",");
        problems.extend(last.map(|comma| {
            refused(&root.span(comma), "ForgeaX refuses a comma after a hook's last parameter", "remove it")
        }));
    }
    for body in [PARAMETERS, CUSTOM]
        .into_iter()
        .filter_map(|name| Some(&tokens.code[tokens.body(tokens.declaration("struct", name)?)]))
    {
        let shorthand_types = body.windows(2).filter(|pair| {
            pair[0].text == ":" && !["f32", "i32", "u32", "vec2", "vec3", "vec4"].contains(&pair[1].text)
        });
        problems.extend(shorthand_types.map(|pair| {
            refused(
                &root.span(pair[1]),
                format_args!("ForgeaX does not know the type `{}` here", pair[1].text),
                "write it out, as in `vec3<f32>`",
            )
        }));
        let last = body.last().filter(|last| last.text != ",");
        problems.extend(last.map(|last| {
            refused(&root.span(*last), "ForgeaX drops a last field that has no comma after it", "add the comma")
        }));
    }
    for keyword in [annotations::DEFAULT, annotations::STAGE] {
        let unread =
            annotations::find(root, keyword).into_iter().filter(|annotation| annotation.standalone_line().is_none());
        let message = format!("ForgeaX reads `{keyword}` only in a `//` comment on a line of its own");
        problems.extend(unread.map(|annotation| refused(&annotation.span, &message, EXPORT_HINT)));
    }
    for stage in &program.stages {
        let is_plain = stage.id.len() <= 32
            && stage.id.starts_with(char::is_lowercase)
            && stage.id.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
        if !is_plain {
            let hint = "use at most 32 small letters and digits";
            problems.push(refused(&stage.span, format_args!("ForgeaX cannot draw a stage named `{}`", stage.id), hint));
        }
    }
    let uses_material_random =
        |index: &usize| tokens.text(*index) == "material_random" && tokens.text(index - 1) == ".";
    let first = (1..tokens.code.len())
        .find(uses_material_random)
        .filter(|index| tokens.text(index + 1) != "=" || tokens.text(index + 2) == "=");
    problems.extend(
        first.map(|index| differs(&root.span(tokens.code[index]), "`material_random` starts at 0, and is not random")),
    );
    problems
}

/// Checks a renderer's asset references, and lists the settings that ForgeaX draws differently.
fn check_renderer(renderer: &Renderer, cooked: &CookedRenderer) -> Vec<Diagnostic> {
    let span = &renderer.span;
    let is_built_in = cooked.shader.is_none();
    let mut problems = match &renderer.material {
        Some(name) => Vec::from_iter(not_a_guid(name, "material")),
        None => vec![refused(span, "ForgeaX needs a `material` on every renderer", EXPORT_HINT)],
    };
    if renderer.capacity.is_some_and(|capacity| capacity > 65_536) {
        problems.push(refused(span, "ForgeaX takes a renderer's `capacity` only up to 65,536", "lower it"));
    }
    let lost_keys = cooked.material.keys_lost_in_packs().into_iter();
    problems.extend(lost_keys.map(|key| differs(span, &format!("a material has no `{key}`"))));
    let mut differences = vec![(renderer.overflow == Overflow::DropOldest, "a full renderer always drops the newest")];
    differences.extend(match &renderer.shape {
        Shape::Mesh { mesh, .. } => {
            problems.extend(mesh.as_ref().and_then(|mesh| not_a_guid(mesh, "mesh")));
            Vec::new()
        }
        Shape::Billboard { blend, pivot, fade_distance, .. } => vec![
            (renderer.capacity.is_some(), "a billboard's `capacity` does nothing"),
            (fade_distance.is_some(), "`fadeDistance` is in raw depth units, so this one may hide the particles"),
            (is_built_in && *blend == Blend::OpaqueCutout, "`opaque-cutout` cuts nothing out, and has black corners"),
            (is_built_in && *pivot != glam::Vec2::ZERO, "`pivot` moves the quad but not the disc, and so crops it"),
            (is_built_in && cooked.texture.is_some(), "the built-in billboard samples no texture"),
        ],
        Shape::Ribbon { twist, facing } => vec![
            (true, "a ribbon joins particles by slot, never breaks, and scrambles once slots are used again"),
            (*twist != 0.0 || *facing != Facing::Camera, "`twist` and `facing` do nothing"),
        ],
        Shape::Trail { taper, .. } | Shape::Beam { taper } => {
            vec![(*taper != 1.0, "the renderer's `taper` does nothing")]
        }
    });
    let is_tinted = renderer.kind() == RendererKind::Ribbon && cooked.material.pack_values.is_none();
    differences.extend([
        (is_tinted, "the built-in ribbon is blue"),
        (renderer.kind().is_strip() && cooked.material.pack_values.is_none(), "a strip's `width` is in NDC"),
    ]);
    problems.extend(differences.into_iter().filter(|(applies, _)| *applies).map(|(_, message)| differs(span, message)));
    problems
}

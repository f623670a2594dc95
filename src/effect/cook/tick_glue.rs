//! Generates the WGSL that connects one program's particle fields, parameters and custom stages to
//! `shaders/engine/sim/tick_entry.wgsl`.

use std::fmt::Write;

use super::{
    particle_layout::{Column, ParticleLayout},
    stages::CustomStage,
    structs::Field,
};

const TICK: &str = "emberscope::engine::tick";

/// Returns the swizzle that selects `width` components of a lane, starting at this word of the particle.
fn swizzle(word: usize, width: usize) -> &'static str {
    &"xyzw"[word % 4..word % 4 + width]
}

/// Returns the WGSL expression for a particle field inside a generated function.
fn field_access(column: &Column) -> String {
    format!("(*{}).{}", if column.is_custom { "forgeax_vfx_c" } else { "forgeax_vfx_p" }, column.name)
}

/// Returns the WGSL expression for one component of a particle field.
fn component_access(column: &Column, index: usize) -> String {
    match column.ty.width() {
        1 => field_access(column),
        _ => format!("{}.{}", field_access(column), swizzle(index, 1)),
    }
}

/// Writes a function `forgeax_vfx_NAME` that takes pointers to the particle and to its `VfxCustom`.
fn write_function(out: &mut String, name: &str, body: impl IntoIterator<Item = String>) {
    let pointers = "forgeax_vfx_p: ptr<function, forgeax_vfx::prelude::VfxParticle>, forgeax_vfx_c: ptr<function, forgeax_vfx_Custom>";
    let body: String = body.into_iter().map(|line| format!("    {line}\n")).collect();
    _ = writeln!(out, "fn forgeax_vfx_{name}({pointers}) {{\n{body}}}");
}

/// Generates the functions that read the parameters, that initialise, load, store and check a particle, and that run its
/// custom stages.
/// `parameters_path` and `custom_path` are the paths of the author's two structs, if they are declared.
pub fn declarations(
    layout: &ParticleLayout,
    stages: &[CustomStage],
    parameters_path: Option<&str>,
    parameters: &[Field],
    custom_path: Option<&str>,
) -> String {
    let mut out = format!("alias forgeax_vfx_Custom = {};\n", custom_path.unwrap_or("u32"));
    if let Some(path) = parameters_path {
        _ = writeln!(out, "var<private> forgeax_vfx_parameters: {path};");
    }
    let reads = parameters.iter().enumerate().map(|(index, field)| {
        let components = swizzle(0, field.ty.width());
        format!(
            "forgeax_vfx_parameters.{} = bitcast<{}>({TICK}::parameter({index}u).{components});",
            field.name, field.ty
        )
    });
    write_function(&mut out, "read_parameters", reads);

    let start = layout.columns.iter().filter(|column| column.initial != [0; 4]).map(|column| {
        let numbers: Vec<_> =
            column.initial[..column.ty.width()].iter().map(|&word| column.ty.text(word).to_string()).collect();
        format!("{} = {}({});", field_access(column), column.ty, numbers.join(", "))
    });
    write_function(&mut out, "start", start);

    let stored = || layout.columns.iter().filter_map(|column| Some((column, column.word_offset?)));
    let lanes = (0..layout.lanes).map(|lane| format!("let forgeax_vfx_lane_{lane} = {TICK}::load({lane}u);"));
    let fields = stored().map(|(column, word)| {
        let components = swizzle(word, column.ty.width());
        format!("{} = bitcast<{}>(forgeax_vfx_lane_{}.{components});", field_access(column), column.ty, word / 4)
    });
    write_function(&mut out, "load", lanes.chain(fields));

    let mut words = vec!["0u".to_owned(); layout.lanes as usize * 4];
    for (column, first) in stored() {
        for index in 0..column.ty.width() {
            words[first + index] = format!("bitcast<u32>({})", component_access(column, index));
        }
    }
    let lanes = words
        .chunks(4)
        .enumerate()
        .map(|(lane, words)| format!("{TICK}::store({lane}u, vec4<u32>({}));", words.join(", ")));
    write_function(&mut out, "store", lanes);

    let checks = layout.columns.iter().filter(|column| column.must_be_finite()).flat_map(|column| {
        (0..column.ty.width()).map(|index| format!("{TICK}::check_finite({});", component_access(column, index)))
    });
    write_function(&mut out, "check", checks);

    let calls = stages.iter().map(|stage| {
        let call = format!("{}({TICK}::update_context((*forgeax_vfx_p).id), forgeax_vfx_p);", stage.entry);
        match stage.iterations {
            1 => call,
            count => format!("for (var forgeax_vfx_i = 0u; forgeax_vfx_i < {count}u; forgeax_vfx_i++) {{ {call} }}"),
        }
    });
    write_function(&mut out, "stages", calls);
    out
}

//! Generates the declarations that join one program's fields to `shaders/engine/sim/tick_entry.wgsl`.

use std::fmt::Write;

use super::{
    record::{Column, Record},
    stages::Stage,
    structs::Field,
};

const TICK: &str = "emberscope::engine::tick";

fn swizzle(word: usize, width: usize) -> &'static str {
    &"xyzw"[word % 4..word % 4 + width]
}

fn access(column: &Column) -> String {
    format!("(*{}).{}", if column.is_custom { "forgeax_vfx_c" } else { "forgeax_vfx_p" }, column.name)
}

fn function(out: &mut String, name: &str, body: impl IntoIterator<Item = String>) {
    let pointers = "forgeax_vfx_p: ptr<function, forgeax_vfx::prelude::VfxParticle>, forgeax_vfx_c: ptr<function, forgeax_vfx_Custom>";
    let body: String = body.into_iter().map(|line| format!("    {line}\n")).collect();
    _ = writeln!(out, "fn forgeax_vfx_{name}({pointers}) {{\n{body}}}");
}

/// `parameters` and `custom` are the paths of the author's structs, where declared.
pub fn declarations(
    record: &Record,
    stages: &[Stage],
    parameters: Option<(&str, &[Field])>,
    custom: Option<&str>,
) -> String {
    let mut out = format!("alias forgeax_vfx_Custom = {};\n", custom.unwrap_or("u32"));
    let mut start = Vec::new();
    if let Some((path, fields)) = parameters {
        _ = writeln!(out, "var<private> forgeax_vfx_parameters: {path};");
        start.extend(fields.iter().enumerate().map(|(at, field)| {
            let part = swizzle(0, field.ty.width());
            format!("forgeax_vfx_parameters.{} = bitcast<{}>({TICK}::parameter({at}u).{part});", field.name, field.ty)
        }));
    }
    start.extend(record.columns.iter().filter(|column| column.initial != [0; 4]).map(|column| {
        let numbers: Vec<_> =
            column.initial[..column.ty.width()].iter().map(|&word| column.ty.text(word).to_string()).collect();
        format!("{} = {}({});", access(column), column.ty, numbers.join(", "))
    }));
    function(&mut out, "start", start);

    let stored = || record.columns.iter().filter_map(|column| Some((column, column.word?)));
    let lanes = (0..record.lanes).map(|lane| format!("let forgeax_vfx_lane_{lane} = {TICK}::load({lane}u);"));
    let fields = stored().map(|(column, word)| {
        let part = swizzle(word, column.ty.width());
        format!("{} = bitcast<{}>(forgeax_vfx_lane_{}.{part});", access(column), column.ty, word / 4)
    });
    function(&mut out, "load", lanes.chain(fields));

    let mut words = vec!["0u".to_owned(); record.lanes as usize * 4];
    for (column, first) in stored() {
        for at in 0..column.ty.width() {
            let part = if column.ty.width() == 1 { String::new() } else { format!(".{}", swizzle(at, 1)) };
            words[first + at] = format!("bitcast<u32>({}{part})", access(column));
        }
    }
    let lanes = words
        .chunks(4)
        .enumerate()
        .map(|(lane, words)| format!("{TICK}::store({lane}u, vec4<u32>({}));", words.join(", ")));
    function(&mut out, "store", lanes);

    let checks = record.columns.iter().filter(|column| column.must_be_finite()).map(|column| {
        let padding = ", 0.0".repeat(4 - column.ty.width());
        format!("{TICK}::check_finite(vec4<f32>({}{padding}));", access(column))
    });
    function(&mut out, "check", checks);

    let calls = stages.iter().map(|stage| {
        let call = format!("{}({TICK}::update_context((*forgeax_vfx_p).id), forgeax_vfx_p);", stage.entry);
        match stage.iterations {
            1 => call,
            count => format!("for (var forgeax_vfx_i = 0u; forgeax_vfx_i < {count}u; forgeax_vfx_i++) {{ {call} }}"),
        }
    });
    function(&mut out, "stages", calls);
    out
}

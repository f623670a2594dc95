//! Turns a shader's two entry points into functions, and writes the entry points that call them.

use std::ops::Range;

use naga::{Binding, BuiltIn, Handle, Module, ShaderStage, Type, TypeInner};

use super::Contract;
use crate::{
    cook::{
        ValueType,
        unit::{Unit, shader_invalid},
    },
    diagnostic::{Outcome, Place, did_you_mean, spliced},
    source::{Pass, RendererKind},
};

const GIVEN: &str = "emberscope::engine::contract";

/// An entry point as it is written.
struct Entry<'a> {
    function: &'a naga::Function,
    place: Place,
    /// The bytes of the attributes that only an entry point may have.
    attributes: Vec<Range<usize>>,
    /// From its opening bracket to its body.
    signature: &'a str,
    /// What follows its `->`, with and without attributes.
    result: [String; 2],
    /// Each parameter's name and type.
    parameters: Vec<(&'a str, String)>,
}

impl<'a> Entry<'a> {
    fn find(unit: &'a Unit, module: &'a Module, name: &str, stage: ShaderStage) -> Outcome<Self> {
        let (tokens, staged) = (unit.tokens(), module.entry_points.iter().filter(|entry| entry.stage == stage));
        let found = staged.clone().find(|entry| entry.name == name).zip(tokens.declaration("fn", name));
        let (entry, at) = found.ok_or_else(|| {
            let hint = did_you_mean(name, staged.map(|entry| &*entry.name)).replace("remove it", "add it");
            shader_invalid(format!("it has no entry point `{name}`"), hint).at(&unit.file.place(0..0))
        })?;
        let (code, body) = (&tokens.code, tokens.body(at).start - 1);
        let start = (0..at).rfind(|&before| matches!(code[before].text, "@")).unwrap_or(at);
        let (mut attributes, mut plain, mut next) = (Vec::new(), Vec::new(), start);
        while next < body {
            if code[next].text == "@" {
                let last = tokens
                    .arguments(next + 2)
                    .filter(|_| tokens.text(next + 2) == "(")
                    .map_or(next + 1, |(_, close)| close);
                attributes.push(code[next].at..code[last].range().end);
                next = last;
            } else if next > at + 1 {
                plain.push(code[next].text);
            }
            next += 1;
        }
        let close = plain.iter().position(|text| *text == ")").unwrap_or_default();
        let colons: Vec<_> = (0..close).filter(|&at| plain[at] == ":").collect();
        let ends = colons.iter().skip(1).map(|colon| colon - 1).chain([close]);
        let parameters = colons
            .iter()
            .zip(ends)
            .map(|(&colon, end)| (plain[colon - 1], plain[colon + 1..end].concat().trim_end_matches(',').to_owned()));
        let signature = &unit.active[code[at + 1].at..code[body].at];
        let written = signature.rsplit_once("->").map_or("", |(_, result)| result);
        Ok(Self {
            function: &entry.function,
            place: unit.place(code[at]),
            attributes,
            signature,
            result: [written.to_owned(), plain.get(close + 3..).unwrap_or_default().concat()],
            parameters: parameters.collect(),
        })
    }
}

impl Contract {
    fn has_location(self, location: u32) -> bool {
        let first_lane = match self.kind {
            RendererKind::Billboard => 9,
            RendererKind::Mesh => 10,
            _ => 4,
        };
        location < first_lane + self.lanes || self.kind == RendererKind::Mesh && (14..=15).contains(&location)
    }

    /// The code for one input of the vertex function. `written` is its type's name.
    fn input(self, module: &Module, ty: Handle<Type>, binding: Option<&Binding>, written: &str) -> Outcome<String> {
        let ty = &module.types[ty].inner;
        match (binding, ValueType::of(ty), ty) {
            (Some(Binding::BuiltIn(BuiltIn::VertexIndex)), ..) => Ok(format!("{GIVEN}::vertex_number()")),
            (Some(Binding::BuiltIn(BuiltIn::InstanceIndex)), ..) => Ok(format!("{GIVEN}::instance_number()")),
            (Some(&Binding::Location { location, .. }), ..) if !self.has_location(location) => {
                let hint = match self.kind {
                    RendererKind::Mesh => {
                        "it may be written for v2: locations 4 to 7 are now in world space, 9 is (lit, receiveShadows), and `materialInputs` start at 10"
                    }
                    _ => "remove that input, or list the field for its lane in the renderer's `materialInputs`",
                };
                Err(shader_invalid(
                    format!("it reads `@location({location})`, which this {} does not give", self.kind),
                    hint,
                ))
            }
            (Some(Binding::Location { location, .. }), Some(ty), _) => {
                Ok(format!("{ty}({GIVEN}::input({location}u).{})", &"xyzw"[..ty.width()]))
            }
            (None, _, TypeInner::Struct { members, .. }) => {
                let members = members.iter().map(|member| self.input(module, member.ty, member.binding.as_ref(), ""));
                Ok(format!("{written}({})", members.collect::<Outcome<Vec<_>>>()?.join(", ")))
            }
            _ => {
                Err(shader_invalid("a vertex input has a type that no renderer gives", "use `f32`, or a vector of it"))
            }
        }
    }
}

/// The locations that a parameter or a result holds, each with its binding and type.
fn locations<'a>(
    module: &'a Module,
    ty: Handle<Type>,
    binding: Option<&'a Binding>,
) -> Vec<(u32, &'a Binding, &'a TypeInner)> {
    match (binding, &module.types[ty].inner) {
        (Some(binding @ Binding::Location { location, .. }), ty) => vec![(*location, binding, ty)],
        (_, TypeInner::Struct { members, .. }) => {
            members.iter().flat_map(|member| locations(module, member.ty, member.binding.as_ref())).collect()
        }
        _ => Vec::new(),
    }
}

/// Checks what only a pipeline would: that the two stages fit each other, and the picture.
fn check_stages(module: &Module, vertex: &Entry<'_>, fragment: &Entry<'_>) -> Outcome<()> {
    let [given, drawn] = [vertex, fragment].map(|entry| {
        entry.function.result.iter().flat_map(|own| locations(module, own.ty, own.binding.as_ref())).collect::<Vec<_>>()
    });
    let mut taken = fragment.function.arguments.iter().flat_map(|own| locations(module, own.ty, own.binding.as_ref()));
    if let Some((location, ..)) = taken.find(|wanted| !given.contains(wanted)) {
        let message = format!("its fragment stage reads a `@location({location})` that its vertex stage does not give");
        return Err(shader_invalid(message, "declare it alike in both").at(&fragment.place));
    }
    match drawn.iter().any(|(location, _, ty)| *location == 0 && ValueType::of(ty) == Some(ValueType::Vec4)) {
        true => Ok(()),
        false => Err(shader_invalid("its fragment stage gives no colour", "return a `@location(0) vec4<f32>`")
            .at(&fragment.place)),
    }
}

/// What follows a parameter or a result to reach its part with a wanted binding: nothing, or a dot and a member's name.
fn path_to(
    module: &Module,
    ty: Handle<Type>,
    binding: Option<&Binding>,
    is_wanted: fn(&Binding) -> bool,
) -> Option<String> {
    match (binding, &module.types[ty].inner) {
        (Some(binding), _) => is_wanted(binding).then(String::new),
        (None, TypeInner::Struct { members, .. }) => {
            let member = members.iter().find(|member| member.binding.as_ref().is_some_and(is_wanted))?;
            Some(format!(".{}", member.name.as_ref()?))
        }
        _ => None,
    }
}

/// The entry points that draw a mesh's shadow through its own shader, so that the shadow has the shape and the holes
/// that the shader gives it. `inputs` are the arguments of the vertex function.
fn shadow_entries(module: &Module, pass: &Pass, [vertex, fragment]: [&Entry<'_>; 2], inputs: &str) -> Option<String> {
    let is_position = |binding: &Binding| matches!(binding, Binding::BuiltIn(BuiltIn::Position { .. }));
    let in_result = |entry: &Entry<'_>, is_wanted| {
        entry.function.result.as_ref().and_then(|result| path_to(module, result.ty, result.binding.as_ref(), is_wanted))
    };
    let position = in_result(vertex, is_position)?;
    let color = in_result(fragment, |binding| matches!(binding, Binding::Location { location: 0, .. }))?;
    // A stage may take the pixel's position only once, so it is added only if the shader does not take it already.
    let taken = fragment.function.arguments.iter().zip(&fragment.parameters).find_map(|(argument, (name, _))| {
        Some(format!("{name}{}", path_to(module, argument.ty, argument.binding.as_ref(), is_position)?))
    });
    let added = if taken.is_some() { "" } else { "@builtin(position) forgeax_vfx_place: vec4<f32>, " };
    let pixel = taken.unwrap_or_else(|| "forgeax_vfx_place".to_owned());
    let parameters = fragment.signature.rsplit_once("->")?.0.strip_prefix('(')?;
    let names = Vec::from_iter(fragment.parameters.iter().map(|(name, _)| *name)).join(", ");
    let (result, Pass { vertex, fragment, .. }) = (&vertex.result[0], pass);
    Some(format!(
        "@vertex
fn forgeax_vfx_shadow_vertex(@builtin(instance_index) forgeax_vfx_instance: u32, @builtin(vertex_index) forgeax_vfx_index: u32, forgeax_vfx_v: emberscope::engine::mesh::Vertex) -> {result} {{
    _ = {GIVEN}::fetch(forgeax_vfx_instance, forgeax_vfx_index, forgeax_vfx_v);
    var forgeax_vfx_made = {vertex}({inputs});
    forgeax_vfx_made{position} = {GIVEN}::seen_from_sun(forgeax_vfx_made{position});
    return forgeax_vfx_made;
}}
@fragment
fn forgeax_vfx_shadow({added}{parameters} {{
    if !{GIVEN}::output_blocks_sun({fragment}({names}){color}, {pixel}.xy) {{
        discard;
    }}
}}"
    ))
}

/// The unit's text, with every line where it was, and then our entry points.
pub fn wrapped(unit: &Unit, module: &Module, pass: &Pass, contract: Contract) -> Outcome<String> {
    let vertex = Entry::find(unit, module, &pass.vertex, ShaderStage::Vertex)?;
    let fragment = Entry::find(unit, module, &pass.fragment, ShaderStage::Fragment)?;
    check_stages(module, &vertex, &fragment)?;
    let inputs = vertex.function.arguments.iter().zip(&vertex.parameters);
    let inputs = inputs.map(|(argument, (_, ty))| contract.input(module, argument.ty, argument.binding.as_ref(), ty));
    let inputs = inputs.collect::<Outcome<Vec<_>>>().map_err(|error| error.at(&vertex.place))?.join(", ");
    let names: Vec<_> = fragment.parameters.iter().map(|(name, _)| *name).collect();
    let blanks = vertex.attributes.iter().chain(&fragment.attributes).map(|range| unit.blank(range));
    let (mesh_parameter, mesh_argument) = match contract.kind {
        RendererKind::Mesh => ("forgeax_vfx_v: emberscope::engine::mesh::Vertex", "forgeax_vfx_v"),
        _ => ("", ""),
    };
    let [result, result_type] = &vertex.result;
    let is_mesh = contract.kind == RendererKind::Mesh;
    let shadow =
        is_mesh.then(|| shadow_entries(module, pass, [&vertex, &fragment], &inputs)).flatten().unwrap_or_default();
    Ok(format!(
        "{}
@vertex
fn forgeax_vfx_vertex(@builtin(instance_index) forgeax_vfx_instance: u32, @builtin(vertex_index) forgeax_vfx_index: u32, {mesh_parameter}) -> {result} {{
    if !{GIVEN}::fetch(forgeax_vfx_instance, forgeax_vfx_index, {mesh_argument}) {{
        return {result_type}();
    }}
    return {}({inputs});
}}
@fragment
fn forgeax_vfx_pixel{} {{
    return {}({});
}}
{shadow}",
        spliced(&unit.active, blanks),
        pass.vertex,
        fragment.signature,
        pass.fragment,
        names.join(", "),
    ))
}

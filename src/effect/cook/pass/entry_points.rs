//! Turns a custom shader's vertex and fragment entry points into plain functions, and generates the entry points
//! that call them.

use std::ops::Range;

use naga::{Binding, BuiltIn, Handle, Module, ShaderStage, Type, TypeInner};

use crate::effect::{
    cook::{ValueType, errors::shader_invalid, unit::SourceUnit},
    diagnostic::{Result, Span, did_you_mean, replace_ranges},
    source::{Pass, RendererKind},
};

/// The WGSL module that fetches a particle and supplies the vertex inputs.
const CONTRACT_MODULE: &str = "emberscope::engine::vertex_inputs";

/// The vertex inputs that a renderer provides to a custom shader.
#[derive(Clone, Copy, Debug)]
pub struct VertexContract {
    pub kind: RendererKind,
    /// The number of lanes of material inputs.
    pub lanes: u32,
}

/// A parameter of an entry point, as source text.
struct Parameter<'a> {
    name: &'a str,
    ty: String,
}

/// One of the author's entry points, both in IR and as source text.
struct EntryPoint<'a> {
    function: &'a naga::Function,
    span: Span,
    /// The byte ranges of the attributes that only an entry point may have.
    attributes: Vec<Range<usize>>,
    /// The source text from the opening bracket of the parameters up to the body.
    signature: &'a str,
    /// The source text after `->`, including attributes.
    result: String,
    /// The result's type, without attributes.
    result_type: String,
    parameters: Vec<Parameter<'a>>,
}

impl<'a> EntryPoint<'a> {
    fn find(unit: &'a SourceUnit, module: &'a Module, name: &str, stage: ShaderStage) -> Result<Self> {
        let tokens = unit.tokens();
        let candidates = module.entry_points.iter().filter(|entry| entry.stage == stage);
        let found = candidates.clone().find(|entry| entry.name == name).zip(tokens.declaration("fn", name));
        let (entry, name_index) = found.ok_or_else(|| {
            let hint = did_you_mean(name, candidates.map(|entry| &*entry.name)).replace("remove it", "add it");
            shader_invalid(format!("it has no entry point `{name}`"), hint).at(&unit.file.span(0..0))
        })?;
        let code = &tokens.code;
        let body = tokens.body(name_index).start - 1;
        let start = (0..name_index).rfind(|&before| matches!(code[before].text, "@")).unwrap_or(name_index);
        let mut attributes = Vec::new();
        let mut bare_tokens = Vec::new();
        let mut next = start;
        while next < body {
            if code[next].text == "@" {
                let last = tokens
                    .arguments(next + 2)
                    .filter(|_| tokens.text(next + 2) == "(")
                    .map_or(next + 1, |(_, close)| close);
                attributes.push(code[next].offset..code[last].range().end);
                next = last;
            } else if next > name_index + 1 {
                bare_tokens.push(code[next].text);
            }
            next += 1;
        }
        let close = bare_tokens.iter().position(|text| *text == ")").unwrap_or_default();
        let colons: Vec<_> = (0..close).filter(|&position| bare_tokens[position] == ":").collect();
        let ends = colons.iter().skip(1).map(|colon| colon - 1).chain([close]);
        let parameters = colons.iter().zip(ends).map(|(&colon, end)| Parameter {
            name: bare_tokens[colon - 1],
            ty: bare_tokens[colon + 1..end].concat().trim_end_matches(',').to_owned(),
        });
        let signature = &unit.preprocessed[code[name_index + 1].offset..code[body].offset];
        let result_text = signature.rsplit_once("->").map_or("", |(_, result)| result);
        Ok(Self {
            function: &entry.function,
            span: unit.span(code[name_index]),
            attributes,
            signature,
            result: result_text.to_owned(),
            result_type: bare_tokens.get(close + 3..).unwrap_or_default().concat(),
            parameters: parameters.collect(),
        })
    }
}

impl VertexContract {
    /// Whether the renderer provides a vertex input at this location.
    fn has_location(self, location: u32) -> bool {
        let first_lane = match self.kind {
            RendererKind::Billboard => 9,
            RendererKind::Mesh => 10,
            _ => 4,
        };
        location < first_lane + self.lanes || self.kind == RendererKind::Mesh && (14..=15).contains(&location)
    }

    /// Returns the WGSL expression for one input of the vertex function. `type_name` is the input's type as the
    /// author wrote it.
    fn input(self, module: &Module, ty: Handle<Type>, binding: Option<&Binding>, type_name: &str) -> Result<String> {
        let ty = &module.types[ty].inner;
        match (binding, ValueType::of(ty), ty) {
            (Some(Binding::BuiltIn(BuiltIn::VertexIndex)), ..) => {
                Ok(format!("{CONTRACT_MODULE}::custom_vertex_index()"))
            }
            (Some(Binding::BuiltIn(BuiltIn::InstanceIndex)), ..) => {
                Ok(format!("{CONTRACT_MODULE}::custom_instance_index()"))
            }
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
                Ok(format!("{ty}({CONTRACT_MODULE}::input({location}u).{})", &"xyzw"[..ty.width()]))
            }
            (None, _, TypeInner::Struct { members, .. }) => {
                let members = members.iter().map(|member| self.input(module, member.ty, member.binding.as_ref(), ""));
                Ok(format!("{type_name}({})", members.collect::<Result<Vec<_>>>()?.join(", ")))
            }
            _ => {
                Err(shader_invalid("a vertex input has a type that no renderer gives", "use `f32`, or a vector of it"))
            }
        }
    }
}

/// An input or output of a shader stage that has a `@location`.
#[derive(PartialEq)]
struct Varying<'a> {
    location: u32,
    binding: &'a Binding,
    ty: &'a TypeInner,
}

/// Lists the `@location`s in a parameter or a result.
fn locations<'a>(module: &'a Module, ty: Handle<Type>, binding: Option<&'a Binding>) -> Vec<Varying<'a>> {
    match (binding, &module.types[ty].inner) {
        (Some(binding @ Binding::Location { location, .. }), ty) => vec![Varying { location: *location, binding, ty }],
        (_, TypeInner::Struct { members, .. }) => {
            members.iter().flat_map(|member| locations(module, member.ty, member.binding.as_ref())).collect()
        }
        _ => Vec::new(),
    }
}

/// Checks what otherwise only pipeline creation would: that the fragment inputs match the vertex outputs, and that
/// the fragment stage outputs a colour.
fn check_stages<'a>(module: &'a Module, vertex: &EntryPoint<'a>, fragment: &EntryPoint<'a>) -> Result<()> {
    let outputs = |entry: &EntryPoint<'a>| -> Vec<_> {
        let results = entry.function.result.iter();
        results.flat_map(|result| locations(module, result.ty, result.binding.as_ref())).collect()
    };
    let vertex_outputs = outputs(vertex);
    let fragment_outputs = outputs(fragment);
    let mut fragment_inputs = fragment
        .function
        .arguments
        .iter()
        .flat_map(|argument| locations(module, argument.ty, argument.binding.as_ref()));
    if let Some(Varying { location, .. }) = fragment_inputs.find(|wanted| !vertex_outputs.contains(wanted)) {
        let message = format!("its fragment stage reads a `@location({location})` that its vertex stage does not give");
        return Err(shader_invalid(message, "declare it alike in both").at(&fragment.span));
    }
    match fragment_outputs
        .iter()
        .any(|output| output.location == 0 && ValueType::of(output.ty) == Some(ValueType::Vec4))
    {
        true => Ok(()),
        false => Err(shader_invalid("its fragment stage gives no colour", "return a `@location(0) vec4<f32>`")
            .at(&fragment.span)),
    }
}

/// Returns the suffix that selects the part of a parameter or result that has a wanted binding: an empty string for
/// the whole value, or `.member`.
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

/// Generates the entry points that draw a mesh's shadow through its custom shader, so that the shadow has the shape
/// and the holes that the shader gives the mesh. `inputs` are the arguments of the vertex function.
fn shadow_entry_points(
    module: &Module,
    pass: &Pass,
    vertex: &EntryPoint<'_>,
    fragment: &EntryPoint<'_>,
    inputs: &str,
) -> Option<String> {
    let is_position = |binding: &Binding| matches!(binding, Binding::BuiltIn(BuiltIn::Position { .. }));
    let in_result = |entry: &EntryPoint<'_>, is_wanted| {
        entry.function.result.as_ref().and_then(|result| path_to(module, result.ty, result.binding.as_ref(), is_wanted))
    };
    let position = in_result(vertex, is_position)?;
    let color = in_result(fragment, |binding| matches!(binding, Binding::Location { location: 0, .. }))?;
    // A stage may take the pixel's position only once, so it is added only if the shader does not take it already.
    let position_input =
        fragment.function.arguments.iter().zip(&fragment.parameters).find_map(|(argument, Parameter { name, .. })| {
            Some(format!("{name}{}", path_to(module, argument.ty, argument.binding.as_ref(), is_position)?))
        });
    let position_parameter =
        if position_input.is_some() { "" } else { "@builtin(position) forgeax_vfx_place: vec4<f32>, " };
    let pixel = position_input.unwrap_or_else(|| "forgeax_vfx_place".to_owned());
    let parameters = fragment.signature.rsplit_once("->")?.0.strip_prefix('(')?;
    let names = Vec::from_iter(fragment.parameters.iter().map(|parameter| parameter.name)).join(", ");
    let result = &vertex.result;
    let Pass { vertex, fragment, .. } = pass;
    Some(format!(
        "@vertex
fn forgeax_vfx_shadow_vertex(@builtin(instance_index) forgeax_vfx_instance: u32, @builtin(vertex_index) forgeax_vfx_index: u32, forgeax_vfx_v: emberscope::engine::mesh::Vertex) -> {result} {{
    _ = {CONTRACT_MODULE}::fetch(forgeax_vfx_instance, forgeax_vfx_index, forgeax_vfx_v);
    var forgeax_vfx_made = {vertex}({inputs});
    forgeax_vfx_made{position} = {CONTRACT_MODULE}::camera_clip_to_shadow_clip(forgeax_vfx_made{position});
    return forgeax_vfx_made;
}}
@fragment
fn forgeax_vfx_shadow({position_parameter}{parameters} {{
    if !{CONTRACT_MODULE}::output_casts_shadow({fragment}({names}){color}, {pixel}.xy) {{
        discard;
    }}
}}"
    ))
}

/// Returns the unit's text, with its line numbers unchanged, followed by the generated entry points.
pub fn wrap_entry_points(unit: &SourceUnit, module: &Module, pass: &Pass, contract: VertexContract) -> Result<String> {
    let vertex = EntryPoint::find(unit, module, &pass.vertex, ShaderStage::Vertex)?;
    let fragment = EntryPoint::find(unit, module, &pass.fragment, ShaderStage::Fragment)?;
    check_stages(module, &vertex, &fragment)?;
    let inputs = vertex.function.arguments.iter().zip(&vertex.parameters);
    let inputs = inputs
        .map(|(argument, Parameter { ty, .. })| contract.input(module, argument.ty, argument.binding.as_ref(), ty));
    let inputs = inputs.collect::<Result<Vec<_>>>().map_err(|error| error.at(&vertex.span))?.join(", ");
    let names: Vec<_> = fragment.parameters.iter().map(|parameter| parameter.name).collect();
    let blanks = vertex.attributes.iter().chain(&fragment.attributes).map(|range| unit.blank(range));
    let (mesh_parameter, mesh_argument) = match contract.kind {
        RendererKind::Mesh => ("forgeax_vfx_v: emberscope::engine::mesh::Vertex", "forgeax_vfx_v"),
        _ => ("", ""),
    };
    let EntryPoint { result, result_type, .. } = &vertex;
    let is_mesh = contract.kind == RendererKind::Mesh;
    let shadow =
        is_mesh.then(|| shadow_entry_points(module, pass, &vertex, &fragment, &inputs)).flatten().unwrap_or_default();
    Ok(format!(
        "{}
@vertex
fn forgeax_vfx_vertex(@builtin(instance_index) forgeax_vfx_instance: u32, @builtin(vertex_index) forgeax_vfx_index: u32, {mesh_parameter}) -> {result} {{
    if !{CONTRACT_MODULE}::fetch(forgeax_vfx_instance, forgeax_vfx_index, {mesh_argument}) {{
        return {result_type}();
    }}
    return {}({inputs});
}}
@fragment
fn forgeax_vfx_pixel{} {{
    return {}({});
}}
{shadow}",
        replace_ranges(&unit.preprocessed, blanks),
        pass.vertex,
        fragment.signature,
        pass.fragment,
        names.join(", "),
    ))
}

//! Reflects the author's `VfxParameters` and `VfxCustom`.

use std::collections::HashSet;

use naga::{Module, TypeInner};

use super::{
    annotations::{self, Annotation},
    graph::Graph,
    ir,
    tokens::Token,
    unit::Unit,
    value::{Bits, ValueType},
};
use crate::diagnostic::{Code, Diagnostic, Outcome, Place, did_you_mean};

pub const PARAMETERS: &str = "VfxParameters";
pub const CUSTOM: &str = "VfxCustom";

/// A member of an authored struct.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: ValueType,
    /// Bytes from the start of the struct.
    pub offset: u32,
    /// From a `forgeax-vfx-default` comment. A parameter without one starts at zero.
    pub default: Option<Bits>,
    pub place: Place,
}

/// Where one of the two structs is written.
pub struct Declared<'a> {
    name: &'static str,
    graph: &'a Graph,
    unit: &'a Unit,
    /// The import path of its module, unless that is the root.
    module: Option<&'a str>,
    place: Place,
    members: Vec<Token<'a>>,
}

/// The first declaration of the struct `name` in the author's files.
pub fn find<'a>(graph: &'a Graph, name: &'static str) -> Option<Declared<'a>> {
    declarations(graph, name).into_iter().next()
}

fn declarations<'a>(graph: &'a Graph, name: &'static str) -> Vec<Declared<'a>> {
    let mut found = Vec::new();
    for (index, unit) in graph.authored().enumerate() {
        let tokens = unit.tokens();
        for at in tokens.declared("struct").filter(|&at| tokens.code[at].text == name) {
            let members = tokens.code[tokens.body(at)].windows(2).filter(|pair| pair[1].text == ":");
            found.push(Declared {
                name,
                graph,
                unit,
                module: unit.name.as_deref().filter(|_| index > 0),
                place: unit.place(tokens.code[at]),
                members: members.map(|pair| pair[0]).collect(),
            });
        }
    }
    found
}

/// The checks that WGSL would otherwise report in its own words.
pub fn check_declarations(graph: &Graph) -> Outcome<()> {
    for name in [PARAMETERS, CUSTOM] {
        let found = declarations(graph, name);
        if let Some(second) = found.get(1) {
            let message = format!("`{name}` is declared twice; the other is at {}", found[0].place);
            return Err(Diagnostic::new(
                Code::ReflectionDuplicateStruct,
                message,
                "one declaration",
                "remove one of the two",
            )
            .at(&second.place));
        }
        let Some(declared) = found.first() else { continue };
        if declared.members.is_empty() {
            let message = format!("`{name}` has no fields");
            return Err(Diagnostic::new(
                Code::ReflectionEmptyStruct,
                message,
                "at least one field",
                "add a field or remove the struct",
            )
            .at(&declared.place));
        }
        let mut seen = HashSet::new();
        if let Some(twice) = declared.members.iter().find(|member| !seen.insert(member.text)) {
            let message = format!("`{name}` has two fields named `{}`", twice.text);
            return Err(Diagnostic::new(
                Code::ReflectionDuplicateField,
                message,
                "unique field names",
                "rename one of the two",
            )
            .at(&declared.unit.place(*twice)));
        }
    }
    for unit in graph.authored() {
        if let Some(comment) = unit.tokens().comments.iter().find(|c| c.text.starts_with("forgeax-vfx-unknown")) {
            let error = Diagnostic::new(
                Code::ReflectionUnknownField,
                "this comment marks a field as unknown",
                "only declared fields",
                "declare the field and remove the comment",
            );
            return Err(error.at(&unit.place(*comment)));
        }
    }
    Ok(())
}

impl Declared<'_> {
    /// How the root module names the struct.
    pub fn path(&self) -> String {
        self.module.map_or(self.name.to_owned(), |module| format!("{module}::{}", self.name))
    }

    pub fn composed_name(&self) -> String {
        ir::composed_name(self.module, self.name)
    }

    pub fn reflect(&self, module: &Module) -> Outcome<Vec<Field>> {
        let inner = ir::named_type(module, &self.composed_name()).map(|ty| &module.types[ty].inner);
        let Some(TypeInner::Struct { members, span }) = inner else {
            return Ok(Vec::new());
        };
        let fields = members.iter().zip(&self.members).map(|(member, token)| {
            let (inner, place) = (&module.types[member.ty].inner, self.unit.place(*token));
            let Some(ty) = ValueType::of(inner) else {
                return Err(unsupported(matches!(inner, TypeInner::Array { .. }), token.text).at(&place));
            };
            Ok(Field { name: token.text.to_owned(), ty, offset: member.offset, default: None, place })
        });
        let mut fields = fields.collect::<Outcome<Vec<_>>>()?;
        let (most, code) = match self.name {
            CUSTOM => (64, Code::ReflectionCustomBudget),
            _ => (64 << 10, Code::ReflectionLayoutOverflow),
        };
        if *span > most {
            let message = format!("`{}` takes {span} bytes", self.name);
            let hint = "remove a field, or put a scalar after each vec3, where it takes no room";
            return Err(Diagnostic::new(code, message, format!("at most {most} bytes"), hint).at(&self.place));
        }
        self.read_defaults(&mut fields)?;
        Ok(fields)
    }

    /// Reads comments such as `// forgeax-vfx-default wind = vec3<f32>(1, 0, 0.5)`. The last for a name
    /// wins, and the module with the hooks has the last word on a struct that it imports.
    fn read_defaults(&self, fields: &mut [Field]) -> Outcome<()> {
        let importer = self.module.map(|_| &*self.graph.root);
        std::iter::once(self.unit).chain(importer).try_for_each(|unit| self.read_defaults_in(unit, fields))
    }

    fn read_defaults_in(&self, unit: &Unit, fields: &mut [Field]) -> Outcome<()> {
        let other = find(self.graph, if self.name == CUSTOM { PARAMETERS } else { CUSTOM });
        let other_has = |name: &str| other.iter().flat_map(|other| &other.members).any(|member| member.text == name);
        for Annotation { text, place } in &annotations::find(unit, annotations::DEFAULT) {
            let (name, value) = text.split_once('=').unwrap_or((text, ""));
            let refuse = |message: String, hint: String| {
                Diagnostic::new(Code::ReflectionInvalidDefault, message, "`NAME = VALUE` for a declared field", hint)
                    .at(place)
            };
            let Some(field) = fields.iter_mut().find(|field| field.name == name) else {
                // It may be meant for the other struct.
                if unit.tokens().code.windows(2).any(|pair| pair[0].text == name && pair[1].text == ":")
                    || other_has(name)
                {
                    continue;
                }
                let hint = did_you_mean(name, self.members.iter().map(|member| member.text));
                return Err(refuse(format!("`{}` has no field `{name}`", self.name), hint));
            };
            field.default = Some(parse_value(value, field.ty).ok_or_else(|| {
                let zeros = vec!["0"; field.ty.width()].join(", ");
                let example = if field.ty.width() == 1 { zeros } else { format!("{}({zeros})", field.ty) };
                refuse(
                    format!("`{value}` is not a value for `{name}: {}`", field.ty),
                    format!("write it like `{example}`"),
                )
            })?);
        }
        Ok(())
    }

    /// The error for the first member whose type is a name that WGSL does not know.
    pub fn unknown_type_at(&self, place: &Place) -> Option<Diagnostic> {
        let tokens = self.unit.tokens();
        let body = &tokens.code[tokens.body(tokens.declaration("struct", self.name)?)];
        let member = body.windows(3).find(|three| three[1].text == ":" && self.unit.place(three[2]) == *place)?;
        Some(unsupported(false, member[0].text).at(place))
    }
}

fn unsupported(is_array: bool, field: &str) -> Diagnostic {
    let (code, hint) = match is_array {
        true => (Code::ReflectionInvalidDimension, "use a vector or several fields instead of an array"),
        false => (Code::ReflectionUnknownType, "change it to one of these; for a flag, use u32"),
    };
    let message = format!("the field `{field}` has a type that cannot be used here");
    Diagnostic::new(code, message, "f32, i32, u32, vec2<f32>, vec3<f32> or vec4<f32>", hint)
}

fn parse_value(text: &str, ty: ValueType) -> Option<Bits> {
    let list = match ty.width() {
        1 => text,
        width => {
            let rest = text.strip_prefix(&format!("vec{width}"))?;
            let (spelling, list) = rest.strip_suffix(')')?.split_once('(')?;
            matches!(spelling.trim(), "<f32>" | "f" | "").then_some(list.trim_end().trim_end_matches(','))?
        }
    };
    let numbers = list.split(',').map(str::trim).map(|number| number.strip_suffix('f').unwrap_or(number).parse().ok());
    ty.encode(&numbers.collect::<Option<Vec<f64>>>()?)
}

//! Reflects the author's `VfxParameters` and `VfxCustom` structs: their fields, offsets and default values.

use std::collections::HashSet;

use naga::{Module, TypeInner};

use super::{
    Bits, ValueType,
    annotations::{self, Annotation},
    import_graph::ImportGraph,
    ir,
    tokens::Token,
    unit::SourceUnit,
};
use crate::effect::diagnostic::{Code, Diagnostic, Result, Span, did_you_mean};

pub const PARAMETERS: &str = "VfxParameters";
pub const CUSTOM: &str = "VfxCustom";

/// A member of an authored struct.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: ValueType,
    /// The field's offset in bytes from the start of the struct.
    pub offset: u32,
    /// The value from a `forgeax-vfx-default` annotation. A parameter without one starts at zero.
    pub default: Option<Bits>,
    pub span: Span,
}

/// The declaration of `VfxParameters` or `VfxCustom` in one of the author's files.
pub struct StructDeclaration<'a> {
    name: &'static str,
    graph: &'a ImportGraph,
    unit: &'a SourceUnit,
    /// The import path of the module that declares the struct, or `None` for the root.
    module: Option<&'a str>,
    span: Span,
    members: Vec<Token<'a>>,
}

/// Finds the first declaration of the struct `name` in the author's files.
pub fn find<'a>(graph: &'a ImportGraph, name: &'static str) -> Option<StructDeclaration<'a>> {
    declarations(graph, name).into_iter().next()
}

fn declarations<'a>(graph: &'a ImportGraph, name: &'static str) -> Vec<StructDeclaration<'a>> {
    let mut found = Vec::new();
    for (unit_index, unit) in graph.authored().enumerate() {
        let tokens = unit.tokens();
        for index in tokens.declared("struct").filter(|&index| tokens.code[index].text == name) {
            let members = tokens.code[tokens.body(index)].windows(2).filter(|pair| pair[1].text == ":");
            found.push(StructDeclaration {
                name,
                graph,
                unit,
                module: unit.name.as_deref().filter(|_| unit_index > 0),
                span: unit.span(tokens.code[index]),
                members: members.map(|pair| pair[0]).collect(),
            });
        }
    }
    found
}

/// Checks for duplicate structs, empty structs and duplicate fields, which the compiler would otherwise report in
/// its own words.
pub fn check_declarations(graph: &ImportGraph) -> Result<()> {
    for name in [PARAMETERS, CUSTOM] {
        let found = declarations(graph, name);
        if let Some(second) = found.get(1) {
            let message = format!("`{name}` is declared twice; the other is at {}", found[0].span);
            return Err(Diagnostic::new(
                Code::ReflectionDuplicateStruct,
                message,
                "one declaration",
                "remove one of the two",
            )
            .at(&second.span));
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
            .at(&declared.span));
        }
        let mut names = HashSet::new();
        if let Some(duplicate) = declared.members.iter().find(|member| !names.insert(member.text)) {
            let message = format!("`{name}` has two fields named `{}`", duplicate.text);
            return Err(Diagnostic::new(
                Code::ReflectionDuplicateField,
                message,
                "unique field names",
                "rename one of the two",
            )
            .at(&declared.unit.span(*duplicate)));
        }
    }
    for unit in graph.authored() {
        if let Some(comment) =
            unit.tokens().comments.iter().find(|comment| comment.text.starts_with("forgeax-vfx-unknown"))
        {
            let error = Diagnostic::new(
                Code::ReflectionUnknownField,
                "this comment marks a field as unknown",
                "only declared fields",
                "declare the field and remove the comment",
            );
            return Err(error.at(&unit.span(*comment)));
        }
    }
    Ok(())
}

impl StructDeclaration<'_> {
    /// Returns the path by which the root module refers to the struct.
    pub fn path(&self) -> String {
        self.module.map_or(self.name.to_owned(), |module| format!("{module}::{}", self.name))
    }

    /// Returns the span of the struct's name.
    pub fn span(&self) -> &Span {
        &self.span
    }

    pub fn composed_name(&self) -> String {
        ir::composed_name(self.module, self.name)
    }

    /// Reads the struct's fields from the compiled module, and checks their types and total size.
    pub fn reflect(&self, module: &Module) -> Result<Vec<Field>> {
        let inner = ir::named_type(module, &self.composed_name()).map(|ty| &module.types[ty].inner);
        let Some(TypeInner::Struct { members, span: size }) = inner else {
            return Ok(Vec::new());
        };
        let fields = members.iter().zip(&self.members).map(|(member, token)| {
            let inner = &module.types[member.ty].inner;
            let span = self.unit.span(*token);
            let Some(ty) = ValueType::of(inner) else {
                return Err(unsupported(matches!(inner, TypeInner::Array { .. }), token.text).at(&span));
            };
            Ok(Field { name: token.text.to_owned(), ty, offset: member.offset, default: None, span })
        });
        let mut fields = fields.collect::<Result<Vec<_>>>()?;
        let (max_size, code) = match self.name {
            CUSTOM => (64, Code::ReflectionCustomBudget),
            _ => (64 << 10, Code::ReflectionLayoutOverflow),
        };
        if *size > max_size {
            let message = format!("`{}` takes {size} bytes", self.name);
            let hint = "remove a field, or put a scalar after each vec3, where it takes no room";
            return Err(Diagnostic::new(code, message, format!("at most {max_size} bytes"), hint).at(&self.span));
        }
        self.read_defaults(&mut fields)?;
        Ok(fields)
    }

    /// Reads annotations such as `// forgeax-vfx-default wind = vec3<f32>(1, 0, 0.5)`. The last annotation for a
    /// name wins, and the module with the hooks overrides the defaults of a struct that it imports.
    fn read_defaults(&self, fields: &mut [Field]) -> Result<()> {
        let importer = self.module.map(|_| &*self.graph.root);
        std::iter::once(self.unit).chain(importer).try_for_each(|unit| self.read_defaults_in(unit, fields))
    }

    fn read_defaults_in(&self, unit: &SourceUnit, fields: &mut [Field]) -> Result<()> {
        let other = find(self.graph, if self.name == CUSTOM { PARAMETERS } else { CUSTOM });
        let other_has = |name: &str| other.iter().flat_map(|other| &other.members).any(|member| member.text == name);
        for Annotation { text, span } in &annotations::find(unit, annotations::DEFAULT) {
            let (name, value) = text.split_once('=').unwrap_or((text, ""));
            let refuse = |message: String, hint: String| {
                Diagnostic::new(Code::ReflectionInvalidDefault, message, "`NAME = VALUE` for a declared field", hint)
                    .at(span)
            };
            let Some(field) = fields.iter_mut().find(|field| field.name == name) else {
                // The annotation may be meant for a field of another struct.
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

    /// Returns an "unsupported type" error if `span`, where the compiler reported an error, is the type of one of
    /// the struct's members.
    pub fn unknown_type_at(&self, span: &Span) -> Option<Diagnostic> {
        let tokens = self.unit.tokens();
        let body = &tokens.code[tokens.body(tokens.declaration("struct", self.name)?)];
        let member = body.windows(3).find(|window| window[1].text == ":" && self.unit.span(window[2]) == *span)?;
        Some(unsupported(false, member[0].text).at(span))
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

/// Parses the value of a default annotation, such as `0.5` or `vec2<f32>(1, 2)`.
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

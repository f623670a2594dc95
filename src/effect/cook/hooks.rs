//! Checks that the functions which the engine calls (hooks and custom stages) exist and have the right signatures.

use naga::{AddressSpace, Module, TypeInner};

use super::{ir, library::PRELUDE, unit::SourceUnit};
use crate::effect::diagnostic::{Code, Diagnostic, Result, closest};

/// The type of one parameter of a hook.
pub struct Parameter {
    /// The composed name of the parameter's struct.
    type_name: String,
    is_pointer: bool,
}

impl Parameter {
    pub fn by_value(type_name: String) -> Self {
        Self { type_name, is_pointer: false }
    }

    fn by_pointer(type_name: String) -> Self {
        Self { type_name, is_pointer: true }
    }
}

/// The required signature of a function that the engine calls.
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub returns_color: bool,
    /// The signature as an author would write it.
    pub source_text: String,
}

impl Signature {
    /// The signature of a hook or custom stage that takes a context, the particle and, if `custom` is given,
    /// `VfxCustom`.
    pub fn of_particle(name: &str, context: &str, custom: Option<String>) -> Self {
        let custom_parameter = if custom.is_some() { ", custom: ptr<function, VfxCustom>" } else { "" };
        let prelude = [
            Parameter::by_value(ir::composed_name(Some(PRELUDE), context)),
            Parameter::by_pointer(ir::composed_name(Some(PRELUDE), "VfxParticle")),
        ];
        Self {
            name: name.to_owned(),
            parameters: prelude.into_iter().chain(custom.map(Parameter::by_pointer)).collect(),
            returns_color: false,
            source_text: format!("fn {name}(ctx: {context}, particle: ptr<function, VfxParticle>{custom_parameter})"),
        }
    }

    /// Checks that `unit` has a function of this name.
    pub fn check_present(&self, unit: &SourceUnit, code: Code) -> Result<()> {
        if unit.declaration("fn", &self.name).is_some() {
            return Ok(());
        }
        let tokens = unit.tokens();
        let others = tokens.declared("fn").map(|index| tokens.code[index].text);
        let misspelt = closest(&self.name, others.filter(|name| !matches!(*name, "vfx_spawn" | "vfx_update")));
        let hint = match misspelt {
            Some(name) => format!("rename `{name}` to `{}`", self.name),
            None => format!("add `{} {{ }}`", self.source_text),
        };
        let span = misspelt.and_then(|name| unit.declaration("fn", name));
        Err(Diagnostic::new(code, format!("there is no function `{}`", self.name), &*self.source_text, hint)
            .at(&span.unwrap_or_else(|| unit.file.span(0..0)))
            .with("hook", &*self.name))
    }

    /// Checks that the function in the compiled `module` has this signature.
    pub fn check(&self, module: &Module, unit: &SourceUnit, code: Code) -> Result<()> {
        let fits = ir::function(module, &self.name).is_some_and(|function| {
            let found = function.arguments.iter().map(|argument| match module.types[argument.ty].inner {
                TypeInner::Pointer { base, space: AddressSpace::Function } => (module.types[base].name.as_ref(), true),
                _ => (module.types[argument.ty].name.as_ref(), false),
            });
            let result = function.result.as_ref().map(|result| super::ValueType::of(&module.types[result.ty].inner));
            found.eq(self.parameters.iter().map(|parameter| (Some(&parameter.type_name), parameter.is_pointer)))
                && result == self.returns_color.then_some(Some(super::ValueType::Vec4))
        });
        if fits {
            return Ok(());
        }
        let message = format!("`{}` has the wrong signature", self.name);
        Err(Diagnostic::new(code, message, &*self.source_text, format!("write `{}`", self.source_text))
            .at(&unit.declaration("fn", &self.name).unwrap_or_else(|| unit.file.span(0..0)))
            .with("hook", &*self.name))
    }
}

/// Returns the unit's text with every function blanked, except the signatures of the functions in `keep`. This text
/// compiles even if the bodies do not, so a wrong signature can be reported before the errors that it causes.
pub fn outline(unit: &SourceUnit, keep: &[&str]) -> String {
    let tokens = unit.tokens();
    let mut text = unit.preprocessed.clone();
    for name in tokens.declared("fn") {
        let body = tokens.body(name);
        let Some(close) = tokens.code.get(body.end) else { break };
        let blanked = match keep.contains(&tokens.code[name].text) {
            true => tokens.code[body.start].offset..close.offset,
            false => tokens.code[name - 1].offset..close.range().end,
        };
        text.replace_range(blanked.clone(), &unit.blank(&blanked).1);
    }
    text
}

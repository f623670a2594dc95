//! Checks that the functions which the engine calls are there and have the right signatures.

use naga::{AddressSpace, Module, TypeInner};

use super::{ir, library::PRELUDE, unit::Unit};
use crate::diagnostic::{Code, Diagnostic, Outcome, closest};

/// A function that the engine calls.
pub struct Signature {
    pub name: String,
    /// The composed name of each parameter's struct, and whether it is passed by pointer.
    pub parameters: Vec<(String, bool)>,
    pub returns_color: bool,
    /// The signature as an author would write it.
    pub written: String,
}

impl Signature {
    /// A hook or stage that takes a context, the particle and perhaps the Custom struct.
    pub fn of_particle(name: &str, context: &str, custom: Option<String>) -> Self {
        let third = if custom.is_some() { ", custom: ptr<function, VfxCustom>" } else { "" };
        let prelude = [(context, false), ("VfxParticle", true)]
            .map(|(ty, by_pointer)| (ir::composed_name(Some(PRELUDE), ty), by_pointer));
        Self {
            name: name.to_owned(),
            parameters: prelude.into_iter().chain(custom.map(|custom| (custom, true))).collect(),
            returns_color: false,
            written: format!("fn {name}(ctx: {context}, particle: ptr<function, VfxParticle>{third})"),
        }
    }

    /// Checks that `unit` has a function of this name.
    pub fn check_present(&self, unit: &Unit, code: Code) -> Outcome<()> {
        if unit.declaration("fn", &self.name).is_some() {
            return Ok(());
        }
        let tokens = unit.tokens();
        let others = tokens.declared("fn").map(|at| tokens.code[at].text);
        let misspelt = closest(&self.name, others.filter(|name| !matches!(*name, "vfx_spawn" | "vfx_update")));
        let hint = match misspelt {
            Some(name) => format!("rename `{name}` to `{}`", self.name),
            None => format!("add `{} {{ }}`", self.written),
        };
        let place = misspelt.and_then(|name| unit.declaration("fn", name));
        Err(Diagnostic::new(code, format!("there is no function `{}`", self.name), &*self.written, hint)
            .at(&place.unwrap_or_else(|| unit.file.place(0..0)))
            .with("hook", &*self.name))
    }

    pub fn check(&self, module: &Module, unit: &Unit, code: Code) -> Outcome<()> {
        let fits = ir::function(module, &self.name).is_some_and(|function| {
            let found = function.arguments.iter().map(|argument| match module.types[argument.ty].inner {
                TypeInner::Pointer { base, space: AddressSpace::Function } => (module.types[base].name.as_ref(), true),
                _ => (module.types[argument.ty].name.as_ref(), false),
            });
            let result = function.result.as_ref().map(|result| super::ValueType::of(&module.types[result.ty].inner));
            found.eq(self.parameters.iter().map(|(name, by_pointer)| (Some(name), *by_pointer)))
                && result == self.returns_color.then_some(Some(super::ValueType::Vec4))
        });
        if fits {
            return Ok(());
        }
        let message = format!("`{}` has the wrong signature", self.name);
        Err(Diagnostic::new(code, message, &*self.written, format!("write `{}`", self.written))
            .at(&unit.declaration("fn", &self.name).unwrap_or_else(|| unit.file.place(0..0)))
            .with("hook", &*self.name))
    }
}

/// The unit's text with every function blanked but for the signatures of those in `keep`.
/// It compiles when the bodies do not, which lets a wrong signature be reported before its effects.
pub fn outline(unit: &Unit, keep: &[&str]) -> String {
    let tokens = unit.tokens();
    let mut text = unit.active.clone();
    for name in tokens.declared("fn") {
        let body = tokens.body(name);
        let Some(close) = tokens.code.get(body.end) else { break };
        let blanked = match keep.contains(&tokens.code[name].text) {
            true => tokens.code[body.start].at..close.at,
            false => tokens.code[name - 1].at..close.range().end,
        };
        text.replace_range(blanked.clone(), &unit.blank(&blanked).1);
    }
    text
}

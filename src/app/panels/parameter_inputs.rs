//! Finds the input of a block that each game parameter feeds, so that the parameter keeps that input's range and unit.

use std::{collections::HashMap, sync::Arc};

use crate::{
    edit::stack::{Catalog, Input, Stack, Value},
    effect::{
        cook::{CookedEffect, Field, Program},
        diagnostic::SourceFile,
    },
};

/// What has been read from each module of the effect that was last shown, by the module's name.
#[derive(Default)]
pub struct ParameterInputs(HashMap<String, ModuleInputs>);

struct ModuleInputs {
    /// The module and the shared modules that it imports, as they were when they were read.
    sources: Vec<Arc<SourceFile>>,
    /// The name of each parameter that a block takes, with the input that it feeds.
    inputs: Vec<(String, Input)>,
}

impl ParameterInputs {
    /// Reads those modules of `effect` that have changed since the last call.
    pub fn update(&mut self, effect: &CookedEffect) {
        let mut known = std::mem::take(&mut self.0);
        for program in effect.emitters.iter().map(|emitter| &emitter.program) {
            self.0.entry(program.span.file.name.clone()).or_insert_with_key(|name| {
                let is_current = |module: &ModuleInputs| {
                    module.sources.iter().map(|file| &file.text).eq(sources_of(program).map(|file| &file.text))
                };
                known.remove(name).filter(is_current).unwrap_or_else(|| ModuleInputs::read(program))
            });
        }
    }

    /// Returns the first input that `field` feeds, in the order of the emitters.
    pub fn fed_by(&self, field: &Field, effect: &CookedEffect) -> Option<&Input> {
        let modules = effect.emitters.iter().filter_map(|emitter| self.0.get(&emitter.program.span.file.name));
        let mut inputs = modules.flat_map(|module| &module.inputs);
        inputs
            .find(|(name, input)| *name == field.name && input.ty.parameter_type() == Some(field.ty))
            .map(|(_, input)| input)
    }
}

fn sources_of(program: &Program) -> impl Iterator<Item = &Arc<SourceFile>> {
    std::iter::once(&program.span.file).chain(program.shared_modules())
}

impl ModuleInputs {
    fn read(program: &Program) -> Self {
        let stack = Stack::read(&program.span.file.text, &Catalog::with(program.shared_modules()));
        let calls = stack.iter().flat_map(Stack::all_entries).filter_map(|entry| entry.call.as_ref());
        let inputs = calls.flat_map(|call| {
            call.arguments.iter().enumerate().filter_map(|(position, argument)| match &argument.value {
                Value::Parameter { name, .. } => Some((name.clone(), call.block.input(position)?.clone())),
                _ => None,
            })
        });
        Self { sources: sources_of(program).cloned().collect(), inputs: inputs.collect() }
    }
}

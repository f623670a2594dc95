//! Refuses WGSL that a driver would take minutes to compile.
//!
//! The limits and the weights come from Mesa 22.3's software driver, which is the slowest. It takes
//! about half a minute for a module that reaches one of them.

use std::{collections::HashSet, sync::Arc};

use naga::{
    AddressSpace, Expression, Function, Handle, MathFunction, Module, Statement, Type, TypeInner, front::Typifier,
    proc::ResolveContext,
};

use super::{ir, tokens::Tokens};
use crate::{
    diagnostic::{Outcome, Place, SourceFile},
    source::limits,
};

/// How many plain operations `sin`, `pow`, a texture read and their like count as.
const COSTLY_OPERATION: usize = 12;
/// The same for a branch or a loop.
const BRANCH: usize = 6;

/// The driver compiles each module of an effect, except that modules which differ only in numbers
/// share the result. Each module comes with the place that names it.
pub fn check_module_count<'a>(modules: impl Iterator<Item = (&'a Place, &'a Arc<SourceFile>)>) -> Outcome<()> {
    let (mut files, mut distinct) = (HashSet::new(), HashSet::new());
    for (place, file) in modules.filter(|(_, file)| files.insert(&file.name)) {
        let code = Tokens::of(&file.text).code.into_iter().filter(|token| !token.is_number());
        distinct.insert(code.map(|token| token.text).collect::<Vec<_>>());
        limits::MODULES.check(distinct.len(), place)?;
    }
    Ok(())
}

/// Drivers expand every call and give every thread its own arrays, so a short text can be vast.
pub fn check_size(module: &Module, place: &Place) -> Outcome<()> {
    // Callees come before their callers.
    let (mut sizes, mut called) = (Vec::<usize>::new(), HashSet::new());
    for function in all_functions(module) {
        let mut size = operations(module, function) + 1;
        ir::each_statement(&function.body, &mut |statement| match statement {
            Statement::Call { function, .. } => {
                size += sizes[function.index()];
                called.insert(function.index());
            }
            Statement::Store { .. } => size += 1,
            Statement::If { .. } | Statement::Loop { .. } => size += BRANCH,
            Statement::Switch { cases, .. } => size += BRANCH * cases.len(),
            _ => {}
        });
        limits::INLINED.check(size, place)?;
        sizes.push(size);
    }
    let outermost = sizes.iter().enumerate().filter(|(at, _)| !called.contains(at));
    limits::INLINED.check(outermost.map(|(_, size)| size).sum(), place)?;

    // A variable without a name is the engine's copy of a part of another.
    let globals = module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Private);
    let globals = globals.map(|(_, global)| (&global.name, global.ty));
    let locals = all_functions(module).flat_map(|function| function.local_variables.iter());
    let variables = globals.chain(locals.map(|(_, local)| (&local.name, local.ty))).filter(|(name, _)| name.is_some());
    limits::ARRAY_BYTES.check(variables.map(|(_, ty)| array_bytes(module, ty)).sum(), place)
}

/// The bytes of the constant arrays that a module reads at an index which is only known when it runs.
pub fn table_bytes(module: &Module) -> usize {
    let mut tables = HashSet::new();
    for function in all_functions(module) {
        for (_, expression) in function.expressions.iter() {
            if let Expression::Access { base, .. } = expression {
                tables.extend(match function.expressions[*base] {
                    Expression::Constant(constant) => Some((module.constants[constant].ty, Some(constant))),
                    // A constant without a type is written out where it is used.
                    Expression::Compose { ty, .. } => Some((ty, None)),
                    _ => None,
                });
            }
        }
    }
    tables.into_iter().map(|(ty, _)| array_bytes(module, ty)).sum()
}

fn all_functions(module: &Module) -> impl Iterator<Item = &Function> {
    let functions = module.functions.iter().map(|(_, function)| function);
    functions.chain(module.entry_points.iter().map(|entry| &entry.function))
}

/// The bytes of a value that lie in arrays. A driver keeps the rest in registers.
fn array_bytes(module: &Module, ty: Handle<Type>) -> usize {
    match &module.types[ty].inner {
        array @ TypeInner::Array { .. } => array.size(module.to_ctx()) as usize,
        TypeInner::Struct { members, .. } => members.iter().map(|member| array_bytes(module, member.ty)).sum(),
        _ => 0,
    }
}

/// The operations that a function's expressions make, one for each component of a vector.
fn operations(module: &Module, function: &Function) -> usize {
    use MathFunction::*;
    let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
    let mut typifier = Typifier::new();
    let each = function.expressions.iter().map(|(handle, expression)| {
        let weight = match expression {
            Expression::Math {
                fun: Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Pow | Exp | Exp2 | Log | Log2,
                ..
            }
            | Expression::Math { fun: Sinh | Cosh | Tanh | Asinh | Acosh | Atanh, .. }
            | Expression::ImageSample { .. }
            | Expression::ImageLoad { .. } => COSTLY_OPERATION,
            Expression::Math { .. } => 2,
            Expression::Binary { .. } | Expression::Unary { .. } | Expression::Select { .. } => 1,
            Expression::Access { .. } | Expression::As { .. } | Expression::Compose { .. } => return 1,
            // These only name a value.
            _ => return 0,
        };
        let resolved = typifier.grow(handle, &function.expressions, &context);
        match resolved.map(|()| typifier.get(handle, &module.types)) {
            Ok(TypeInner::Vector { size, .. }) => weight * *size as usize,
            Ok(TypeInner::Matrix { columns, rows, .. }) => weight * *columns as usize * *rows as usize,
            _ => weight,
        }
    });
    each.sum()
}

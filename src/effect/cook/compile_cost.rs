//! Refuses WGSL that a GPU driver would take minutes to compile.
//!
//! The limits and the weights were measured on Mesa 22.3's software driver, which is the slowest. That driver takes
//! about half a minute for a module that reaches one of the limits.

use std::{collections::HashSet, sync::Arc};

use naga::{
    AddressSpace, Expression, Function, Handle, MathFunction, Module, Statement, Type, TypeInner, front::Typifier,
    proc::ResolveContext,
};

use super::{ir, tokens::Tokens};
use crate::effect::{
    diagnostic::{Result, SourceFile, Span},
    source::limits,
};

/// How many plain operations `sin`, `pow`, a texture read and their like count as.
const EXPENSIVE_OPERATION_COST: usize = 12;
/// How many plain operations a branch or a loop counts as.
const BRANCH_COST: usize = 6;

/// Checks that an effect does not have too many distinct modules. The driver compiles each module, except that
/// modules which differ only in numbers share one result. Each module comes with the span that names it.
pub fn check_module_count<'a>(modules: impl Iterator<Item = (&'a Span, &'a Arc<SourceFile>)>) -> Result<()> {
    let mut files = HashSet::new();
    let mut distinct = HashSet::new();
    for (span, file) in modules.filter(|(_, file)| files.insert(&file.name)) {
        let code = Tokens::of(&file.text).code.into_iter().filter(|token| !token.is_number());
        distinct.insert(code.map(|token| token.text).collect::<Vec<_>>());
        limits::MODULES.check(distinct.len(), span)?;
    }
    Ok(())
}

/// Checks a module's size after inlining, and the size of its array variables. Drivers inline every call and give
/// every invocation its own arrays, so a short source can become a huge shader.
pub fn check_size(module: &Module, span: &Span) -> Result<()> {
    // naga lists a function before its callers, so each callee's size is known in time.
    let mut sizes = Vec::<usize>::new();
    let mut called = HashSet::new();
    for function in all_functions(module) {
        let mut size = operations(module, function) + 1;
        ir::visit_statements(&function.body, &mut |statement| match statement {
            Statement::Call { function, .. } => {
                size += sizes[function.index()];
                called.insert(function.index());
            }
            Statement::Store { .. } => size += 1,
            Statement::If { .. } | Statement::Loop { .. } => size += BRANCH_COST,
            Statement::Switch { cases, .. } => size += BRANCH_COST * cases.len(),
            _ => {}
        });
        limits::INLINED_OPERATIONS.check(size, span)?;
        sizes.push(size);
    }
    let outermost = sizes.iter().enumerate().filter(|(index, _)| !called.contains(index));
    limits::INLINED_OPERATIONS.check(outermost.map(|(_, size)| size).sum(), span)?;

    // Unnamed variables are the engine's temporary copies of parts of other variables, and are not counted.
    let globals = module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Private);
    let globals = globals.map(|(_, global)| (&global.name, global.ty));
    let locals = all_functions(module).flat_map(|function| function.local_variables.iter());
    let variables = globals.chain(locals.map(|(_, local)| (&local.name, local.ty))).filter(|(name, _)| name.is_some());
    limits::ARRAY_BYTES.check(variables.map(|(_, ty)| array_bytes(module, ty)).sum(), span)
}

/// Returns the size in bytes of the look-up tables: the constant arrays that a module indexes dynamically.
pub fn table_bytes(module: &Module) -> usize {
    let mut tables = HashSet::new();
    for function in all_functions(module) {
        for (_, expression) in function.expressions.iter() {
            if let Expression::Access { base, .. } = expression {
                tables.extend(match function.expressions[*base] {
                    Expression::Constant(constant) => Some((module.constants[constant].ty, Some(constant))),
                    // naga expands a constant that has no declared type at each use.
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

/// Returns how many bytes of a type are in arrays. A driver keeps the rest in registers.
fn array_bytes(module: &Module, ty: Handle<Type>) -> usize {
    match &module.types[ty].inner {
        array @ TypeInner::Array { .. } => array.size(module.to_ctx()) as usize,
        TypeInner::Struct { members, .. } => members.iter().map(|member| array_bytes(module, member.ty)).sum(),
        _ => 0,
    }
}

/// Estimates the scalar operations in a function's expressions. A vector operation counts once for each component.
fn operations(module: &Module, function: &Function) -> usize {
    use MathFunction::*;
    let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
    let mut typifier = Typifier::new();
    let costs = function.expressions.iter().map(|(handle, expression)| {
        let weight = match expression {
            Expression::Math {
                fun: Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Pow | Exp | Exp2 | Log | Log2,
                ..
            }
            | Expression::Math { fun: Sinh | Cosh | Tanh | Asinh | Acosh | Atanh, .. }
            | Expression::ImageSample { .. }
            | Expression::ImageLoad { .. } => EXPENSIVE_OPERATION_COST,
            Expression::Math { .. } => 2,
            Expression::Binary { .. } | Expression::Unary { .. } | Expression::Select { .. } => 1,
            Expression::Access { .. } | Expression::As { .. } | Expression::Compose { .. } => return 1,
            // The remaining expressions refer to a value and compute nothing.
            _ => return 0,
        };
        let resolved = typifier.grow(handle, &function.expressions, &context);
        match resolved.map(|()| typifier.get(handle, &module.types)) {
            Ok(TypeInner::Vector { size, .. }) => weight * *size as usize,
            Ok(TypeInner::Matrix { columns, rows, .. }) => weight * *columns as usize * *rows as usize,
            _ => weight,
        }
    });
    costs.sum()
}

//! Small walks over naga's IR that several checks share.

use naga::{Arena, Block, Expression, Function, Handle, Module, Span, Statement, Type};
use naga_oil::compose::Composer;

/// Calls `visit` on every statement, outer before inner.
pub fn each_statement(block: &Block, visit: &mut impl FnMut(&Statement)) {
    for statement in block {
        visit(statement);
        match statement {
            Statement::Block(inner) => each_statement(inner, visit),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                each_statement(first, visit);
                each_statement(second, visit);
            }
            Statement::Switch { cases, .. } => cases.iter().for_each(|case| each_statement(&case.body, visit)),
            _ => {}
        }
    }
}

/// The operations in a block, given the sizes of the functions that it may call.
pub fn block_size(block: &Block, function_sizes: &[usize]) -> usize {
    let mut size = 0_usize;
    each_statement(block, &mut |statement| {
        size = size.saturating_add(match statement {
            Statement::Emit(range) => range.clone().count(),
            Statement::Call { function, .. } => function_sizes[function.index()],
            _ => 1,
        });
    });
    size
}

/// For each function, its operations once a driver has expanded every call.
pub fn inlined_sizes(module: &Module) -> Vec<usize> {
    // Callees come before their callers.
    let mut sizes = Vec::new();
    for (_, function) in module.functions.iter() {
        sizes.push(block_size(&function.body, &sizes).saturating_add(1));
    }
    sizes
}

/// Calls `visit` on a block and on every block inside it, outer before inner.
pub fn each_block_mut(block: &mut Block, visit: &mut impl FnMut(&mut Block)) {
    visit(block);
    for statement in block.iter_mut() {
        match statement {
            Statement::Block(inner) => each_block_mut(inner, visit),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                each_block_mut(first, visit);
                each_block_mut(second, visit);
            }
            Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| each_block_mut(&mut case.body, visit)),
            _ => {}
        }
    }
}

/// The operands of an expression that computes a value from other values. Loads and texture reads have none.
pub fn operands(expression: &mut Expression) -> Vec<&mut Handle<Expression>> {
    match expression {
        Expression::Compose { components, .. } => components.iter_mut().collect(),
        Expression::AccessIndex { base: only, .. }
        | Expression::Splat { value: only, .. }
        | Expression::Swizzle { vector: only, .. }
        | Expression::Unary { expr: only, .. }
        | Expression::Relational { argument: only, .. }
        | Expression::As { expr: only, .. } => vec![only],
        Expression::Access { base: left, index: right } | Expression::Binary { left, right, .. } => vec![left, right],
        Expression::Select { condition, accept, reject } => vec![condition, accept, reject],
        Expression::Math { arg, arg1, arg2, arg3, .. } => {
            [Some(arg), arg1.as_mut(), arg2.as_mut(), arg3.as_mut()].into_iter().flatten().collect()
        }
        _ => Vec::new(),
    }
}

/// Adds an expression to a function, and evaluates it at the end of `block`.
pub fn append(expressions: &mut Arena<Expression>, block: &mut Block, expression: Expression) -> Handle<Expression> {
    let is_always_there = expression.needs_pre_emit();
    let handle = expressions.append(expression, Span::UNDEFINED);
    if !is_always_there {
        block.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)), Span::UNDEFINED);
    }
    handle
}

/// The name that an item of `module` has after composition.
pub fn composed_name(module: Option<&str>, item: &str) -> String {
    Composer::decorated_name(module, item)
}

/// Stands before and after the digits of an escaped name.
const ESCAPE_MARK: &str = "XescapedX";

/// A spelling of `name` that naga_oil passes on unchanged: its bytes in hexadecimal, between two marks.
pub fn escaped(name: &str) -> String {
    let digits: String = name.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!("{ESCAPE_MARK}{digits}{ESCAPE_MARK}")
}

/// `text` with each escaped name as its author wrote it.
pub fn unescaped(text: &str) -> String {
    let decoded = |digits: &str| {
        let bytes = (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok());
        String::from_utf8(bytes.collect::<Option<_>>()?).ok()
    };
    let parts = text.split(ESCAPE_MARK).enumerate();
    parts.map(|(at, part)| decoded(part).filter(|_| at % 2 == 1).unwrap_or_else(|| part.to_owned())).collect()
}

/// Removes the suffixes that composition gives to imported names.
pub fn plain(text: &str) -> String {
    let text = unescaped(text);
    let mut parts = text.split("X_naga_oil_mod_X");
    let first = parts.next().unwrap_or_default();
    // The suffix is the module's name in base 32, closed by an X.
    let rest = parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit()));
    std::iter::once(first).chain(rest).collect()
}

pub fn function<'a>(module: &'a Module, name: &str) -> Option<&'a Function> {
    let mut functions = module.functions.iter().map(|(_, function)| function);
    functions.find(|function| function.name.as_deref() == Some(name))
}

pub fn named_type(module: &Module, name: &str) -> Option<Handle<Type>> {
    let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
    found.map(|(handle, _)| handle)
}

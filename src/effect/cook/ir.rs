//! Helpers for walking and extending naga's IR, and for the mangled names that naga_oil gives to imported items.

use naga::{Arena, Block, Expression, Function, Handle, Module, Statement, Type};
use naga_oil::compose::Composer;

/// Calls `visit` on every statement, outer before inner.
pub fn visit_statements(block: &Block, visit: &mut impl FnMut(&Statement)) {
    for statement in block {
        visit(statement);
        match statement {
            Statement::Block(inner) => visit_statements(inner, visit),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                visit_statements(first, visit);
                visit_statements(second, visit);
            }
            Statement::Switch { cases, .. } => cases.iter().for_each(|case| visit_statements(&case.body, visit)),
            _ => {}
        }
    }
}

/// Counts the operations in a block. `function_sizes` has the size of each function that the block may call.
pub fn block_size(block: &Block, function_sizes: &[usize]) -> usize {
    let mut size = 0_usize;
    visit_statements(block, &mut |statement| {
        size = size.saturating_add(match statement {
            Statement::Emit(range) => range.clone().count(),
            Statement::Call { function, .. } => function_sizes[function.index()],
            _ => 1,
        });
    });
    size
}

/// Counts the operations of each function after a driver has inlined every call.
pub fn inlined_sizes(module: &Module) -> Vec<usize> {
    // naga lists a function before its callers, so each callee's size is known in time.
    let mut sizes = Vec::new();
    for (_, function) in module.functions.iter() {
        sizes.push(block_size(&function.body, &sizes).saturating_add(1));
    }
    sizes
}

/// Calls `visit` on a block and on every block inside it, outer before inner.
pub fn visit_blocks_mut(block: &mut Block, visit: &mut impl FnMut(&mut Block)) {
    visit(block);
    for statement in block.iter_mut() {
        match statement {
            Statement::Block(inner) => visit_blocks_mut(inner, visit),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                visit_blocks_mut(first, visit);
                visit_blocks_mut(second, visit);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| visit_blocks_mut(&mut case.body, visit))
            }
            _ => {}
        }
    }
}

/// Returns the operands of an expression that computes a value from other values. Loads and texture reads give
/// none.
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
    let needs_no_emit = expression.needs_pre_emit();
    let handle = expressions.append(expression, naga::Span::UNDEFINED);
    if !needs_no_emit {
        block.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)), naga::Span::UNDEFINED);
    }
    handle
}

/// naga_oil puts this between the name of an imported item and that of its module.
const MODULE_MARK: &str = "X_naga_oil_mod_X";

/// Returns the mangled name that an item of `module` has after composition.
pub fn composed_name(module: Option<&str>, item: &str) -> String {
    Composer::decorated_name(module, item)
}

/// The marker before and after the hexadecimal digits of an escaped name.
const ESCAPE_MARK: &str = "XescapedX";

/// Encodes `name` so that naga_oil passes it on unchanged: as its bytes in hexadecimal, between two markers.
pub fn escaped(name: &str) -> String {
    let digits: String = name.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!("{ESCAPE_MARK}{digits}{ESCAPE_MARK}")
}

/// Decodes every name in `text` that [`escaped`] has encoded.
pub fn unescaped(text: &str) -> String {
    let decoded = |digits: &str| {
        let bytes =
            (0..digits.len()).step_by(2).map(|index| u8::from_str_radix(digits.get(index..index + 2)?, 16).ok());
        String::from_utf8(bytes.collect::<Option<_>>()?).ok()
    };
    let parts = text.split(ESCAPE_MARK).enumerate();
    parts.map(|(index, part)| decoded(part).filter(|_| index % 2 == 1).unwrap_or_else(|| part.to_owned())).collect()
}

/// Restores the names in `text` to what the author wrote, by removing escapes and naga_oil's module suffixes.
pub fn demangle(text: &str) -> String {
    let text = unescaped(text);
    let mut parts = text.split(MODULE_MARK);
    let first = parts.next().unwrap_or_default();
    // The suffix is the module's name in base 32, closed by an X.
    let rest = parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit()));
    std::iter::once(first).chain(rest).collect()
}

pub fn function<'a>(module: &'a Module, name: &str) -> Option<&'a Function> {
    let mut functions = module.functions.iter().map(|(_, function)| function);
    functions.find(|function| function.name.as_deref() == Some(name))
}

/// Whether the root module's code calls the function with this mangled name, directly or through other functions.
///
/// That a composed module has the function does not tell: naga_oil brings in everything that an imported module imports,
/// even for those of its functions that are not used.
pub fn is_called(module: &Module, name: &str) -> bool {
    let callees = |function: &Function, called: &mut [bool]| {
        visit_statements(&function.body, &mut |statement| {
            if let Statement::Call { function, .. } = statement {
                called[function.index()] = true;
            }
        });
    };
    let mut called = vec![false; module.functions.len()];
    module.entry_points.iter().for_each(|entry| callees(&entry.function, &mut called));
    // naga lists a function before its callers, so going backwards meets every caller first.
    for (handle, function) in module.functions.iter().rev() {
        let own_name = function.name.as_deref().unwrap_or_default();
        if called[handle.index()] || !own_name.contains(MODULE_MARK) {
            if own_name == name {
                return true;
            }
            callees(function, &mut called);
        }
    }
    false
}

pub fn named_type(module: &Module, name: &str) -> Option<Handle<Type>> {
    let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
    found.map(|(handle, _)| handle)
}

//! Small walks over naga's IR that several checks share.

use naga::{Block, Function, Handle, Module, Statement, Type};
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

/// The name that an item of `module` has after composition.
pub fn composed_name(module: Option<&str>, item: &str) -> String {
    Composer::decorated_name(module, item)
}

/// Removes the suffixes that composition gives to imported names.
pub fn plain(text: &str) -> String {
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

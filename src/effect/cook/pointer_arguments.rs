//! Rewrites calls that pass a pointer to a field or an array element, such as `&(*p).velocity`.
//!
//! Such a call is valid WGSL, but naga's SPIR-V back end can only pass a pointer to a whole variable. So the caller
//! copies the part into a temporary variable, passes that, and copies it back afterwards. WGSL forbids aliased
//! pointers to memory that a function writes, so the callee cannot tell the difference.

use std::collections::HashSet;

use naga::{
    AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Statement, Type,
    TypeInner,
};

use super::ir;

/// A parameter that points into the function or the private address space.
#[derive(Clone, Copy)]
struct PointerParameter {
    pointee: Handle<Type>,
    space: AddressSpace,
    is_written: bool,
}

/// The parameters of one function. A parameter that is not a [`PointerParameter`] is `None`.
type Parameters = Vec<Option<PointerParameter>>;

/// Changes every call in the module so that its pointer arguments are whole variables.
pub fn pass_whole_variables(module: &mut Module) {
    // naga lists a function before its callers.
    let mut callees: Vec<Parameters> = Vec::new();
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    for function in functions.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        let written = written_parameters(function, &callees);
        let parameters =
            function.arguments.iter().zip(0..).map(|(argument, index)| match module.types[argument.ty].inner {
                TypeInner::Pointer { base, space: space @ (AddressSpace::Function | AddressSpace::Private) } => {
                    Some(PointerParameter { pointee: base, space, is_written: written.contains(&index) })
                }
                _ => None,
            });
        let parameters = parameters.collect();
        let mut caller = Caller {
            expressions: &mut function.expressions,
            locals: &mut function.local_variables,
            globals: &mut module.global_variables,
            callees: &callees,
        };
        ir::visit_blocks_mut(&mut function.body, &mut |block| caller.rewrite_calls(block));
        callees.push(parameters);
    }
}

/// Returns the variable or parameter that `pointer` points into.
fn root_of(expressions: &Arena<Expression>, pointer: Handle<Expression>) -> Handle<Expression> {
    match expressions[pointer] {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => root_of(expressions, base),
        _ => pointer,
    }
}

/// The indices of the parameters through which a function may write.
fn written_parameters(function: &Function, callees: &[Parameters]) -> HashSet<u32> {
    let mut pointers = Vec::new();
    ir::visit_statements(&function.body, &mut |statement| match statement {
        Statement::Store { pointer, .. } => pointers.push(*pointer),
        Statement::Call { function: callee, arguments, .. } => {
            let pairs = arguments.iter().zip(&callees[callee.index()]);
            let written = pairs.filter(|(_, parameter)| parameter.is_some_and(|parameter| parameter.is_written));
            pointers.extend(written.map(|(argument, _)| *argument));
        }
        _ => {}
    });
    let roots = pointers.into_iter().map(|pointer| &function.expressions[root_of(&function.expressions, pointer)]);
    roots.filter_map(|root| if let Expression::FunctionArgument(index) = root { Some(*index) } else { None }).collect()
}

/// The function whose calls are being rewritten.
struct Caller<'a> {
    expressions: &'a mut Arena<Expression>,
    locals: &'a mut Arena<LocalVariable>,
    globals: &'a mut Arena<GlobalVariable>,
    callees: &'a [Parameters],
}

impl Caller<'_> {
    fn rewrite_calls(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let mut after = Block::new();
            if let Statement::Call { function, arguments, .. } = &mut statement {
                for (argument, parameter) in arguments.iter_mut().zip(&self.callees[function.index()]) {
                    let is_part = root_of(self.expressions, *argument) != *argument;
                    let Some(parameter) = parameter.filter(|_| is_part) else { continue };
                    let whole = self.new_variable(parameter);
                    let part = std::mem::replace(argument, whole);
                    self.copy(block, part, whole);
                    if parameter.is_written {
                        self.copy(&mut after, whole, part);
                    }
                }
            }
            block.push(statement, span);
            block.append(&mut after);
        }
    }

    /// Declares a temporary for one pointer argument. WGSL has no recursion, so one variable for each argument of
    /// each call is enough.
    fn new_variable(&mut self, PointerParameter { pointee: ty, space, .. }: PointerParameter) -> Handle<Expression> {
        let name = None;
        let span = naga::Span::UNDEFINED;
        let variable = if space == AddressSpace::Function {
            Expression::LocalVariable(self.locals.append(LocalVariable { name, ty, init: None }, span))
        } else {
            let memory_decorations = naga::MemoryDecorations::empty();
            let global = GlobalVariable { name, space, binding: None, ty, init: None, memory_decorations };
            Expression::GlobalVariable(self.globals.append(global, span))
        };
        self.expressions.append(variable, span)
    }

    fn copy(&mut self, block: &mut Block, from: Handle<Expression>, to: Handle<Expression>) {
        let value = ir::append(self.expressions, block, Expression::Load { pointer: from });
        block.push(Statement::Store { pointer: to, value }, naga::Span::UNDEFINED);
    }
}

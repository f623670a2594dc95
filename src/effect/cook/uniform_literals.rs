//! Hoists the numeric literals that an author has written out of a shader and into a uniform buffer.
//!
//! Two revisions that differ only in numbers are then the same shader, and share one pipeline. A drag, a save and a
//! command-line render all run that pipeline, so they give bit-identical results, and none of them waits for the
//! driver's compiler. Hoisting works on naga's IR after constant folding, so a number that WGSL needs at compile
//! time, such as the length of an array, is no longer a literal and is left alone.

use std::{collections::HashSet, fmt::Write};

use naga::{
    Arena, BinaryOperator, Block, Expression, Function, FunctionResult, GlobalVariable, Handle, Literal, MathFunction,
    Module, Statement, Type, TypeInner,
};

use super::{fingerprint, ir, library};

/// The number of `vec4<u32>` cells in the uniform. Literals that do not fit stay in the code.
const CELL_COUNT: usize = 256;
/// The first cell after the header.
const FIRST_CELL: u32 = 1;
const MAX_NUMBERS: usize = (CELL_COUNT - FIRST_CELL as usize) * 4;
/// A constant with more numbers than this is a look-up table, which each thread would have to copy.
const MAX_CONSTANT_NUMBERS: usize = 64;

/// The contents of the uniform buffer: a header, and then the bits of each number, four to a cell.
///
/// The header holds the index of the first cell of numbers. Shaders add it to every index, because
/// Mesa's software driver otherwise compiles a shader again for each value of a uniform that is read
/// at a fixed offset.
pub type HoistedLiterals = [[u32; 4]; CELL_COUNT];

/// The name of the struct member from which a shader reads the hoisted literals.
const MEMBER_NAME: &str = "forgeax_vfx_numbers";
/// The start of the name of each function that reads a hoisted literal.
const GETTER_PREFIX: &str = "forgeax_vfx_number_";
/// The binding, in group 3, of the uniform that [`declaration`] declares.
pub const LITERALS_BINDING: u32 = 1;

/// Returns WGSL that declares the uniform, for a module that does not already have it as part of a larger uniform.
pub fn declaration() -> String {
    format!(
        "struct forgeax_vfx_Numbers {{ {MEMBER_NAME}: array<vec4<u32>, {CELL_COUNT}> }}
@group(3) @binding({LITERALS_BINDING}) var<uniform> forgeax_vfx_author: forgeax_vfx_Numbers;"
    )
}

/// Makes the author's functions read their literals from the uniform, and returns the uniform's contents. The order
/// of the literals depends only on those functions, not on the rest of the module.
pub fn hoist_numbers(module: &mut Module) -> Box<HoistedLiterals> {
    let sites = find_sites(module);
    let uniform = Uniform::of(module);
    let mut cells = Box::new([[0; 4]; CELL_COUNT]);
    cells[0][0] = FIRST_CELL;
    let words = sites.iter().flat_map(|site| &site.words);
    cells[FIRST_CELL as usize..].as_flattened_mut().iter_mut().zip(words).for_each(|(slot, word)| *slot = *word);

    // naga lists a function before its callers, so the getters go first and all others move back.
    let mut next_word = 0;
    let getters: Vec<_> = sites.iter().map(|site| getter(module, site, uniform, &mut next_word)).collect();
    let old_functions: Vec<_> = module.functions.drain().collect();
    let getters: Vec<_> =
        getters.into_iter().map(|getter| module.functions.append(getter, naga::Span::UNDEFINED)).collect();
    let mut new_handles = Vec::new();
    for (old_handle, mut function, span) in old_functions {
        renumber_calls(&mut function, &new_handles);
        let function_sites = sites.iter().zip(&getters).filter(|(site, _)| site.function == old_handle);
        call_getters(&mut function, function_sites.map(|(site, getter)| (site.expression, *getter)));
        new_handles.push(module.functions.append(function, span));
    }
    module.entry_points.iter_mut().for_each(|entry| renumber_calls(&mut entry.function, &new_handles));
    cells
}

/// Makes a module read its hoisted literals at fixed offsets, without the header. A GPU then takes them as operands, and
/// its driver has less code to compile.
pub fn use_fixed_offsets(module: &mut Module) {
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    for getter in
        functions.filter(|function| function.name.as_ref().is_some_and(|name| name.starts_with(GETTER_PREFIX)))
    {
        let fixed = getter.expressions.iter().filter_map(|(handle, expression)| {
            let Expression::Access { base, index } = *expression else { return None };
            let Expression::Binary { right, .. } = getter.expressions[index] else { return None };
            let Expression::Literal(Literal::U32(cell)) = getter.expressions[right] else { return None };
            Some((handle, Expression::AccessIndex { base, index: FIRST_CELL + cell }))
        });
        for (handle, expression) in fixed.collect::<Vec<_>>() {
            getter.expressions[handle] = expression;
        }
    }
}

/// Hashes what a module without entry points computes. Comments, spacing and the values of constants that are no
/// longer read do not affect the hash.
pub fn code_fingerprint(mut module: Module) -> String {
    let mut text = format!("{:?}", module.types);
    for (_, function) in module.functions.iter_mut() {
        ir::visit_blocks_mut(&mut function.body, &mut |block| {
            block.span_iter_mut().filter_map(|(_, span)| span).for_each(|span| *span = naga::Span::UNDEFINED);
        });
    }
    let value = |init: Option<Handle<Expression>>| init.map(|init| expression_text(&module.global_expressions, init));
    for (_, global) in module.global_variables.iter() {
        _ = write!(text, "{:?}{:?}{:?}{:?}", global.name, global.space, global.ty, value(global.init));
    }
    for (_, overridable) in module.overrides.iter() {
        _ = write!(text, "{:?}{:?}", overridable.ty, value(overridable.init));
    }
    for (_, function) in module.functions.iter() {
        _ = write!(text, "{function:?}");
        for (_, expression) in function.expressions.iter() {
            if let Expression::Constant(constant) = expression {
                _ = write!(text, "{:?}", value(Some(module.constants[*constant].init)));
            }
        }
    }
    fingerprint([text])
}

/// Writes out a constant expression in full. The handles of its operands are left out, because equal constants
/// share handles, which makes them depend on the values of other constants.
fn expression_text(expressions: &Arena<Expression>, handle: Handle<Expression>) -> String {
    let mut expression = expressions[handle].clone();
    let (first, _) = expressions.iter().next().expect("the arena holds `handle`");
    let operands: Vec<_> = ir::operands(&mut expression)
        .into_iter()
        .map(|operand| expression_text(expressions, std::mem::replace(operand, first)))
        .collect();
    format!("{expression:?}({})", operands.join(","))
}

/// A literal, or a use of a constant, in one of the author's functions.
struct LiteralSite {
    function: Handle<Function>,
    expression: Handle<Expression>,
    /// The bits of each scalar in the literal or constant.
    words: Vec<u32>,
}

fn literal_bits(literal: Literal) -> Option<u32> {
    match literal {
        Literal::F32(value) => Some(value.to_bits()),
        Literal::I32(value) => Some(value.cast_unsigned()),
        Literal::U32(value) => Some(value),
        _ => None,
    }
}

/// The literals that make up a literal or a constant, in order.
fn literals_of(module: &Module, expression: &Expression) -> Vec<Literal> {
    let global = |handle: Handle<Expression>| literals_of(module, &module.global_expressions[handle]);
    match expression {
        Expression::Literal(literal) => vec![*literal],
        Expression::Constant(constant) => global(module.constants[*constant].init),
        other => ir::operands(&mut other.clone()).into_iter().flat_map(|operand| global(*operand)).collect(),
    }
}

/// Whether a function is the author's, rather than the engine's or the library's.
fn is_authored(name: &str) -> bool {
    let demangled = ir::demangle(name);
    let is_in = |module: &String| ir::composed_name(Some(module), &demangled) == name;
    !name.starts_with("forgeax_vfx_") && (demangled == name || !library::MODULES.keys().any(is_in))
}

/// Finds the literals and constants that can be hoisted, in the order in which the uniform holds them.
fn find_sites(module: &Module) -> Vec<LiteralSite> {
    let exponents = exponent_inputs(module);
    let mut authored: Vec<_> =
        module.functions.iter().filter(|(_, function)| function.name.as_deref().is_some_and(is_authored)).collect();
    authored.sort_by_key(|(_, function)| &function.name);

    let mut sites = Vec::new();
    let mut count = 0;
    for (handle, function) in authored {
        // WGSL needs a texel offset to be a constant.
        let offsets = function.expressions.iter().filter_map(|(_, expression)| match expression {
            Expression::ImageSample { offset, .. } => *offset,
            _ => None,
        });
        let offsets = inputs_of(function, offsets.collect());
        for (expression_handle, expression) in function.expressions.iter() {
            if !matches!(expression, Expression::Literal(_) | Expression::Constant(_))
                || offsets.contains(&expression_handle)
            {
                continue;
            }
            let literals = literals_of(module, expression);
            // A whole exponent stays in the code. Drivers turn a constant whole exponent into multiplications,
            // which also gives a result for a negative base.
            let is_whole = |literal: &Literal| !matches!(literal, Literal::F32(value) if value.fract() != 0.0);
            let is_whole_exponent =
                exponents[handle.index()].contains(&expression_handle) && literals.iter().any(is_whole);
            let words: Vec<_> = literals.into_iter().filter_map(literal_bits).collect();
            if !is_whole_exponent
                && (1..=MAX_CONSTANT_NUMBERS).contains(&words.len())
                && count + words.len() <= MAX_NUMBERS
            {
                count += words.len();
                sites.push(LiteralSite { function: handle, expression: expression_handle, words });
            }
        }
    }
    sites
}

/// Finds, for each function, the expressions that flow into the exponent of a `pow` in that function or in one that
/// it calls.
fn exponent_inputs(module: &Module) -> Vec<HashSet<Handle<Expression>>> {
    let mut inputs = Vec::new();
    let mut exponent_arguments = Vec::<Vec<usize>>::new();
    for (_, function) in module.functions.iter() {
        let exponents = function.expressions.iter().filter_map(|(_, expression)| match expression {
            Expression::Math { fun: MathFunction::Pow, arg1, .. } => *arg1,
            _ => None,
        });
        let mut exponents: Vec<_> = exponents.collect();
        ir::visit_statements(&function.body, &mut |statement| {
            if let Statement::Call { function: callee, arguments, .. } = statement {
                exponents.extend(exponent_arguments[callee.index()].iter().map(|index| arguments[*index]));
            }
        });
        let function_inputs = inputs_of(function, exponents);
        let arguments = function_inputs.iter().filter_map(|input| match function.expressions[*input] {
            Expression::FunctionArgument(index) => Some(index as usize),
            _ => None,
        });
        exponent_arguments.push(arguments.collect());
        inputs.push(function_inputs);
    }
    inputs
}

/// Returns the expressions in `pending`, and all that they are computed from by arithmetic or through a variable's
/// initialiser.
fn inputs_of(function: &Function, mut pending: Vec<Handle<Expression>>) -> HashSet<Handle<Expression>> {
    let mut inputs = HashSet::new();
    while let Some(handle) = pending.pop() {
        if inputs.insert(handle) {
            match function.expressions[handle].clone() {
                Expression::Load { pointer } => pending.push(pointer),
                Expression::LocalVariable(local) => pending.extend(function.local_variables[local].init),
                mut other => pending.extend(ir::operands(&mut other).into_iter().map(|operand| *operand)),
            }
        }
    }
    inputs
}

/// Locates the hoisted literals in a module: a global struct, and the index of its member that holds them.
#[derive(Clone, Copy)]
struct Uniform {
    global: Handle<GlobalVariable>,
    member: u32,
}

impl Uniform {
    fn of(module: &Module) -> Self {
        let found = module.global_variables.iter().find_map(|(global, variable)| {
            let TypeInner::Struct { members, .. } = &module.types[variable.ty].inner else { return None };
            let member = members.iter().position(|member| member.name.as_deref() == Some(MEMBER_NAME))?;
            variable.binding.is_some().then_some(Self { global, member: member as u32 })
        });
        found.expect("every shader with an author's code declares the numbers")
    }
}

/// Builds a function that returns the value of a site by reading the uniform at `next_word`, and advances
/// `next_word`.
fn getter(module: &mut Module, site: &LiteralSite, uniform: Uniform, next_word: &mut u32) -> Function {
    let expression = module.functions[site.function].expressions[site.expression].clone();
    let ty = match expression {
        Expression::Literal(literal) => {
            module.types.insert(Type { name: None, inner: literal.ty_inner() }, naga::Span::UNDEFINED)
        }
        Expression::Constant(constant) => module.constants[constant].ty,
        _ => unreachable!("a site is a literal or a constant"),
    };
    let mut function = Function {
        name: Some(format!("{GETTER_PREFIX}{next_word}")),
        result: Some(FunctionResult { ty, binding: None }),
        ..Function::default()
    };
    let value = read_value(module, &expression, &mut function, uniform, next_word);
    function.body.push(Statement::Return { value: Some(value) }, naga::Span::UNDEFINED);
    function
}

/// Appends a copy of a constant expression to `function`, with a read of the uniform in place of each number.
fn read_value(
    module: &Module,
    expression: &Expression,
    function: &mut Function,
    uniform: Uniform,
    next_word: &mut u32,
) -> Handle<Expression> {
    let mut copy = expression.clone();
    match *expression {
        Expression::Constant(constant) => {
            let value = &module.global_expressions[module.constants[constant].init];
            return read_value(module, value, function, uniform, next_word);
        }
        Expression::Literal(literal) if literal_bits(literal).is_some() => {
            let mut append = |expression| ir::append(&mut function.expressions, &mut function.body, expression);
            let global = append(Expression::GlobalVariable(uniform.global));
            let cells = append(Expression::AccessIndex { base: global, index: uniform.member });
            let header = append(Expression::AccessIndex { base: cells, index: 0 });
            let pointer = append(Expression::AccessIndex { base: header, index: 0 });
            let left = append(Expression::Load { pointer });
            let right = append(Expression::Literal(Literal::U32(*next_word / 4)));
            let index = append(Expression::Binary { op: BinaryOperator::Add, left, right });
            let cell = append(Expression::Access { base: cells, index });
            let pointer = append(Expression::AccessIndex { base: cell, index: *next_word % 4 });
            copy = Expression::As {
                expr: append(Expression::Load { pointer }),
                kind: literal.scalar_kind(),
                convert: None,
            };
            *next_word += 1;
        }
        _ => {
            for operand in ir::operands(&mut copy) {
                *operand = read_value(module, &module.global_expressions[*operand], function, uniform, next_word);
            }
        }
    }
    ir::append(&mut function.expressions, &mut function.body, copy)
}

/// Updates a function's calls after functions were reordered. `new_handles` is indexed by each function's old
/// handle.
fn renumber_calls(function: &mut Function, new_handles: &[Handle<Function>]) {
    for (_, expression) in function.expressions.iter_mut() {
        if let Expression::CallResult(callee) = expression {
            *callee = new_handles[callee.index()];
        }
    }
    ir::visit_blocks_mut(&mut function.body, &mut |block| {
        for statement in block.iter_mut() {
            if let Statement::Call { function: callee, .. } = statement {
                *callee = new_handles[callee.index()];
            }
        }
    });
}

/// Turns each expression into the result of its getter, which is called when the function starts.
fn call_getters(function: &mut Function, sites: impl Iterator<Item = (Handle<Expression>, Handle<Function>)>) {
    let mut prologue = Block::new();
    for (expression, getter) in sites {
        function.expressions[expression] = Expression::CallResult(getter);
        prologue.push(
            Statement::Call { function: getter, arguments: Vec::new(), result: Some(expression) },
            naga::Span::UNDEFINED,
        );
    }
    if prologue.is_empty() {
        return;
    }
    // A variable's initialiser must be a constant expression, so it becomes a store in the prologue instead.
    for (local, variable) in function.local_variables.iter_mut() {
        if let Some(init) = variable.init.take() {
            let value = evaluate_again(&mut function.expressions, &mut prologue, init);
            let pointer = ir::append(&mut function.expressions, &mut prologue, Expression::LocalVariable(local));
            prologue.push(Statement::Store { pointer, value }, naga::Span::UNDEFINED);
        }
    }
    prologue.append(&mut function.body);
    function.body = prologue;
}

/// Evaluates a copy of an expression at the end of `block`, which runs before the point where the expression was
/// written.
fn evaluate_again(
    expressions: &mut Arena<Expression>,
    block: &mut Block,
    handle: Handle<Expression>,
) -> Handle<Expression> {
    let mut copy = expressions[handle].clone();
    let operands = ir::operands(&mut copy);
    if operands.is_empty() {
        return handle;
    }
    operands.into_iter().for_each(|operand| *operand = evaluate_again(expressions, block, *operand));
    ir::append(expressions, block, copy)
}

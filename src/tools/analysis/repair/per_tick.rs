//! Finds the statements that change a value once a tick, however long the tick is, and rewrites them to do at any
//! tick rate what they now do at one.

use super::{
    edit::{Repair, Replacement},
    term::Term,
};
use crate::tools::analysis::code::{Binding, ExpressionId, Expressions, HookCode, Operation, Statement, StatementKind};

/// The name of the context in a helper that a repair passes it to.
const ADDED_CONTEXT: &str = "ctx";

/// How an amount acts on a value in each tick.
#[derive(Clone, Copy)]
enum Step {
    /// The value is multiplied or divided by the amount.
    Factor,
    /// The amount is added or subtracted.
    Increment,
    /// The value is mixed towards a target by the amount.
    Blend,
    /// Something happens if a random number is below the amount.
    Chance,
    /// Something happens if a random number is above the amount.
    ChanceAbove,
}

/// A statement that feeds a value back into itself, or rolls a chance, without regard to `delta`.
pub struct PerTickChange<'a> {
    pub statement: &'a Statement,
    /// The particle fields that the statement changes.
    pub fields: Vec<&'a str>,
    steps: Vec<(Step, ExpressionId)>,
}

/// Returns the angles by which a sum such as `x * cos(angle) - z * sin(angle)` turns an earlier value, if it is one.
fn rotation_angles(code: &HookCode, sum: ExpressionId, earlier: &Expressions) -> Option<Vec<ExpressionId>> {
    let angle_of = |product: &ExpressionId| {
        let product = &code[code.unwrapped(*product)];
        let (Operation::Binary("*"), &[left, right]) = (&product.operation, &product.operands[..]) else { return None };
        let factor = [(left, right), (right, left)].into_iter().find(|(value, _)| earlier.contains(value))?.1;
        let call = code.upstream([factor]).into_iter().rfind(|id| matches!(code.callee(*id), "sin" | "cos"))?;
        code[call].operands.first().copied()
    };
    code[sum].operands.iter().map(angle_of).collect()
}

/// Returns the argument that a helper's only caller passes for an amount, or else the amount itself. The caller is the
/// better place to scale it, since the helper then stays as it is.
fn at_call_site(code: &HookCode, amount: ExpressionId) -> ExpressionId {
    match (&code[amount].operation, code.inputs(amount)) {
        (Operation::Name(Binding::Parameter { .. }), &[argument]) if code.users(argument).len() == 1 => argument,
        _ => amount,
    }
}

/// Finds the amounts by which `id` changes an earlier value. `earlier` holds the expressions that are made from it.
fn steps_in(code: &HookCode, id: ExpressionId, earlier: &Expressions) -> Vec<(Step, ExpressionId)> {
    let (mut steps, mut open) = (Vec::new(), vec![id]);
    let mut visited = Expressions::new();
    while let Some(id) = open.pop() {
        if !earlier.contains(&id) || !visited.insert(id) {
            continue;
        }
        match (&code[id].operation, code.callee(id), &code[id].operands[..]) {
            (Operation::Binary("+" | "-"), ..) if let Some(angles) = rotation_angles(code, id, earlier) => {
                steps.extend(angles.into_iter().map(|angle| (Step::Increment, angle)));
            }
            (Operation::Binary(operator @ ("*" | "/" | "+" | "-")), _, &[left, right]) => {
                let (value, amount) = if earlier.contains(&left) { (left, right) } else { (right, left) };
                steps.push((if matches!(*operator, "*" | "/") { Step::Factor } else { Step::Increment }, amount));
                open.push(value);
            }
            (_, "mix", &[value, target, share]) if earlier.contains(&value) && !earlier.contains(&target) => {
                steps.push((Step::Blend, share));
                open.push(value);
            }
            (Operation::Name(_) | Operation::Call { function: Some(_), .. }, ..) => open.extend(code.inputs(id)),
            (Operation::Parentheses | Operation::Member(_), _, operands) => open.extend(operands),
            (_, name, operands)
                if name.starts_with("vec")
                    || ["min", "max", "clamp", "saturate", "normalize", "select"].contains(&name) =>
            {
                open.extend(operands)
            }
            _ => {}
        }
    }
    steps
}

/// Returns the components that a place such as `(*p).color.a` names, as a bit for each.
fn component_mask(code: &HookCode, place: ExpressionId) -> u32 {
    let component = |letter: char| "xyzw".find(letter).or("rgba".find(letter));
    let Operation::Member(name) = &code[place].operation else { return 0b1111 };
    name.chars().try_fold(0, |mask, letter| Some(mask | 1 << component(letter)?)).unwrap_or(0b1111)
}

/// Whether the hook gives a place a new value in every tick before `statement` changes it, so that nothing adds up.
fn is_overwritten_before(code: &HookCode, statement: &Statement, target: ExpressionId) -> bool {
    let Some(field) = code.field_of(target) else { return false };
    let overwrites = |other: &Statement| {
        let StatementKind::Assignment { target: place, operator: "" } = other.kind else { return false };
        let reads_itself = code.upstream([other.value]).iter().any(|id| code.field_of(*id) == Some(field));
        let is_earlier = other.function != statement.function || other.value < statement.value;
        let covers = component_mask(code, target) & !component_mask(code, place) == 0;
        is_earlier && covers && !reads_itself && statement.guards.starts_with(&other.guards)
    };
    code.assignments(field).any(overwrites)
}

/// Returns the steps by which an assignment feeds its target back into itself.
fn feedback_steps(code: &HookCode, statement: &Statement) -> Vec<(Step, ExpressionId)> {
    let StatementKind::Assignment { target, operator } = statement.kind else { return Vec::new() };
    match operator {
        _ if is_overwritten_before(code, statement, target) => Vec::new(),
        "*" | "/" => vec![(Step::Factor, statement.value)],
        "+" | "-" => vec![(Step::Increment, statement.value)],
        "" => {
            let is_same_place = |id: &ExpressionId| match code.field_of(target) {
                Some(field) => code.field_of(*id) == Some(field),
                None => code.text(*id) == code.text(target) && statement.expressions.contains(id),
            };
            let earlier = code.downstream(code.upstream([statement.value]).into_iter().filter(is_same_place));
            steps_in(code, statement.value, &earlier)
        }
        _ => Vec::new(),
    }
}

/// Returns the chances that a condition rolls anew in every tick.
fn chance_steps(code: &HookCode, condition: &Statement) -> Vec<(Step, ExpressionId)> {
    let rolls = |id: ExpressionId| code.upstream([id]).iter().any(|id| code.callee(*id) == "vfx_random_update");
    let steps = condition.expressions.clone().filter_map(|id| {
        let (Operation::Binary(operator @ ("<" | "<=" | ">" | ">=")), &[left, right]) =
            (&code[id].operation, &code[id].operands[..])
        else {
            return None;
        };
        let step = if operator.starts_with('<') == rolls(left) { Step::Chance } else { Step::ChanceAbove };
        (rolls(left) != rolls(right)).then_some((step, if rolls(left) { right } else { left }))
    });
    steps.collect()
}

/// Lists the statements of an update hook that change one of `fields` once a tick.
pub fn per_tick_changes<'a>(code: &'a HookCode, fields: &[&'a str]) -> Vec<PerTickChange<'a>> {
    let timed = code.downstream(code.context_reads("delta"));
    let feeding: Vec<_> = fields.iter().map(|field| code.feeding(field)).collect();
    let changes = code.statements().iter().filter_map(|statement| {
        let is_condition = statement.kind == StatementKind::Condition;
        let mut steps = if is_condition { chance_steps(code, statement) } else { feedback_steps(code, statement) };
        // A step that is itself scaled by `delta` is sound, and so is a sign change such as a bounce.
        steps.retain(|&(step, amount)| {
            let is_sign_change =
                matches!(step, Step::Factor) && code.constant_value(amount).is_some_and(|factor| factor <= 0.0);
            !timed.contains(&amount) && !is_sign_change
        });
        let changes_field = |(field, feeding): &(&&str, &Expressions)| match is_condition {
            true => code.assignments(field).any(|guarded| guarded.guards.contains(&statement.value)),
            false => feeding.contains(&statement.value),
        };
        let fields: Vec<_> = match steps.is_empty() {
            true => return None,
            false => fields.iter().zip(&feeding).filter(changes_field).map(|(field, _)| *field).collect(),
        };
        (!fields.is_empty()).then_some(PerTickChange { statement, fields, steps })
    });
    changes.collect()
}

impl PerTickChange<'_> {
    /// Whether the statement is a response to a contact, which happens once for each hit and not in every tick.
    pub fn is_contact_response(&self, code: &HookCode) -> bool {
        let tested = code.upstream(self.statement.guards.iter().copied());
        tested.iter().any(|id| code.field_of(*id) == Some("position") || code.callee(*id).starts_with("collide"))
    }

    pub fn is_chance(&self) -> bool {
        self.statement.kind == StatementKind::Condition
    }
}

/// Returns the edits that give the helper around `place` the hook's context, if it lacks one and its callers have one.
fn context_parameter(code: &HookCode, place: ExpressionId) -> Option<Vec<Replacement>> {
    if code.context_at(place).is_some() {
        return Some(Vec::new());
    }
    let helper = code.statement_of(place).function?;
    let calls = code
        .ids()
        .filter(|id| matches!(code[*id].operation, Operation::Call { function, .. } if function == Some(helper)));
    let arguments = calls.map(|call| {
        let first = &code[*code[call].operands.first()?].span;
        Some(Replacement::before(first, format!("{}, ", code.context_at(call)?)))
    });
    let parameter =
        Replacement::before(&code.function(helper).parameters_start, format!("{ADDED_CONTEXT}: VfxUpdateContext, "));
    arguments.chain([Some(parameter)]).collect()
}

fn context_name(code: &HookCode, place: ExpressionId) -> &str {
    code.context_at(place).unwrap_or(ADDED_CONTEXT)
}

/// Returns the factor of a product that is a constant for the length of a tick, as `DT` is in `GRAVITY * DT`.
fn assumed_tick_length(code: &HookCode, product: ExpressionId, hz: f32) -> Option<ExpressionId> {
    let Operation::Binary("*") = code[product].operation else { return None };
    let is_tick =
        |id: &ExpressionId| code.constant_value(*id).is_some_and(|value| (value * f64::from(hz) - 1.0).abs() < 0.005);
    code[product].operands.iter().copied().find(is_tick)
}

/// Converts a member of the context that is in seconds to ticks at the rate `hz`.
fn in_ticks(context: &str, member: &str, hz: f32) -> Term {
    Term::atom(format!("{context}.{member}")).combine("*", &f64::from(hz.round()).into())
}

/// Rewrites an amount for a tick of any length. `width` is the number of components that a factor is taken to have.
fn scaled_amount(code: &HookCode, step: Step, amount: ExpressionId, hz: f32, width: u32) -> Term {
    let (term, ticks, one) =
        (Term::of(code, amount), in_ticks(context_name(code, amount), "delta", hz), Term::from(1.0));
    let compounded = |base: &Term| {
        // `pow` is undefined for a base of 0 or less.
        let spread = |term: &Term| {
            if width > 1 && base.literal.is_none() { Term::call(&format!("vec{width}"), &[term]) } else { term.clone() }
        };
        let is_positive =
            base.value.is_some_and(|base| base > 0.0) && matches!(step, Step::Factor) || base.literal > Some(0.0);
        let base = if is_positive { base.clone() } else { Term::call("max", &[base, &spread(&Term::atom("1e-6"))]) };
        Term::call("pow", &[&base, &spread(&ticks)])
    };
    let is_random_kick = code.upstream([amount]).iter().any(|id| code.callee(*id) == "vfx_random_update");
    match step {
        Step::Factor => compounded(&term),
        // Random impulses form a random walk, which grows with the square root of the number of steps.
        Step::Increment if is_random_kick => term.combine("*", &Term::call("sqrt", &[&ticks])),
        Step::Increment | Step::Chance => term.combine("*", &ticks),
        Step::Blend => one.combine("-", &compounded(&one.combine("-", &term))),
        Step::ChanceAbove => one.combine("-", &one.combine("-", &term).combine("*", &ticks)),
    }
}

/// Proposes repairs that scale `changes` by `delta`: of all of them together, and then of each alone.
pub fn scaled_by_delta(code: &HookCode, changes: &[&PerTickChange<'_>], hz: f32) -> Vec<Repair> {
    let repair = |changes: &[&PerTickChange<'_>], width: u32| {
        let mut replacements = Vec::new();
        for &(step, amount) in changes.iter().flat_map(|change| &change.steps) {
            let amount = at_call_site(code, amount);
            let (id, term) = match assumed_tick_length(code, amount, hz).filter(|_| matches!(step, Step::Increment)) {
                Some(length) => (length, Term::atom(format!("{}.delta", context_name(code, amount)))),
                None => (amount, scaled_amount(code, step, amount, hz, width)),
            };
            replacements.push(Replacement { span: code[id].span.clone(), text: term.in_place_of(code, id) });
            replacements.extend(context_parameter(code, amount)?);
        }
        let summary = format!(
            "scale the change by the tick's length, so that it keeps the look that it has at {hz:.0} ticks a second"
        );
        Repair::of_wgsl(summary, &changes.first()?.statement.span, replacements)
    };
    // The type of a factor is not known here. The widths that are wrong do not compile, which costs little to find out.
    let groups = std::iter::once(changes).chain(changes.chunks(1).take(4));
    groups.flat_map(|changes| (1..=4).filter_map(move |width| repair(changes, width))).collect()
}

/// Proposes to read the time in seconds wherever `reads` read the tick's number.
pub fn tick_as_time(code: &HookCode, reads: &[ExpressionId], hz: f32) -> Option<Repair> {
    let replacement = |&read: &ExpressionId| {
        let ticks = in_ticks(code.context_at(read)?, "time", hz);
        let Some(cast) = code[read].parent.filter(|parent| code.callee(*parent) == "f32") else {
            return Some((read, Term::call("u32", &[&Term::call("round", &[&ticks])])));
        };
        // A number beside the tick takes in the rate.
        let seconds = Term::atom(format!("{}.time", code.context_at(read)?));
        let folded = code[cast].parent.and_then(|product| {
            let (Operation::Binary(operator @ ("*" | "/")), &[left, right]) =
                (&code[product].operation, &code[product].operands[..])
            else {
                return None;
            };
            let number = Term::of(code, if left == cast { right } else { left });
            let rate = Term::from(f64::from(hz.round())).combine(operator, &number);
            (number.literal.is_some() && (left == cast || *operator == "*"))
                .then(|| (product, seconds.combine("*", &rate)))
        });
        folded.or(Some((cast, ticks)))
    };
    let replacements = reads.iter().map(|read| {
        replacement(read)
            .map(|(id, term)| Replacement { span: code[id].span.clone(), text: term.in_place_of(code, id) })
    });
    let summary = "read the time in seconds instead";
    Repair::of_wgsl(summary, &code.statement_of(*reads.first()?).span, replacements.collect::<Option<_>>()?)
}

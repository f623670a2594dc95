//! Finds code that uses the tick's number as a clock, and so runs faster wherever there are more ticks in a second.
//!
//! No experiment can tell this from a sound use, because the tick's number also feeds every random. So the code is read.

use super::{
    code::{ExpressionId, Expressions, HookCode, Operation, StatementKind, reachable},
    finding::{Finding, FindingKind},
    repair::tick_as_time,
};
use crate::effect::cook::CookedEmitter;

/// The fields of a particle that show in the picture. The tick's number in one of them is never just a record.
const SHOWN_FIELDS: [&str; 7] =
    ["position", "velocity", "color", "sprite_size", "sprite_rotation", "sub_image", "mesh_scale"];

/// What a read of the tick's number is for.
#[derive(Clone, Copy, PartialEq)]
enum TickUse {
    /// It seeds a hash, is converted to seconds, or only tells the first tick from the others.
    Sound,
    /// It is kept in a field as it is, to seed a hash or to be compared with a later tick.
    Stored,
    Clock,
}

/// Returns the outermost product or quotient that `id` is a factor of, or `id` itself.
fn whole_product(code: &HookCode, mut id: ExpressionId) -> ExpressionId {
    while let Some(parent) = code[id].parent
        && matches!(code[parent].operation, Operation::Binary("*" | "/") | Operation::Parentheses)
    {
        id = parent;
    }
    id
}

/// Whether an expression scrambles its inputs, so that their order and spacing are lost.
fn is_hash(code: &HookCode, id: ExpressionId) -> bool {
    let name = code.callee(id).to_lowercase();
    let is_huge = |id: &ExpressionId| code.constant_value(*id).is_some_and(|factor| factor.abs() > 500.0);
    ["hash", "rand", "pcg"].iter().any(|word| name.contains(word))
        || code[id].operation == Operation::Binary("^")
        || code[id].operation == Operation::Binary("*") && code[id].operands.iter().any(is_huge)
}

/// `timed` holds the expressions that depend on `delta`.
fn use_of(code: &HookCode, read: ExpressionId, timed: &Expressions) -> TickUse {
    let is_against_start = |id: ExpressionId| {
        matches!(code[id].operation, Operation::Binary("==" | "!=" | "<" | ">" | "<=" | ">="))
            && code[id].operands.contains(&read)
            && code[id].operands.iter().any(|operand| code.constant_value(*operand).is_some_and(|tick| tick <= 1.0))
    };
    let is_in_seconds = |id| code[id].operation == Operation::Binary("*") && timed.contains(&whole_product(code, id));
    let ends_use = |id: ExpressionId| is_hash(code, id) || is_in_seconds(id) || is_against_start(id);
    let is_passed_to_hash = |id: ExpressionId| code[id].parent.is_some_and(|parent| is_hash(code, parent));
    let carriers = reachable([read], |id| {
        code.users(id).iter().copied().filter(move |user| !ends_use(*user) && !is_passed_to_hash(id))
    });
    // A hash of `tick / 4u` changes on every fourth tick, which is a flicker that keeps time by ticks.
    let is_slowed = |id: &ExpressionId| {
        let is_whole = |divisor: &ExpressionId| code.text(*divisor).ends_with('u');
        code[*id].operation == Operation::Binary(">>") && code[*id].operands[0] == read
            || code[*id].operation == Operation::Binary("/")
                && (code[*id].operands[0] == read || code[*id].operands.iter().any(is_whole))
    };
    let mut uses = code.statements().iter().filter(|statement| carriers.contains(&statement.value)).map(|statement| {
        let is_plain = statement.value == read
            || code[read].parent == Some(statement.value)
                && !code.callee(statement.value).is_empty()
                && code[statement.value].operands.len() == 1
                && code.callee(statement.value).ends_with("32");
        match (statement.kind, code.assigned_field(statement)) {
            (_, Some(field)) if is_plain && !SHOWN_FIELDS.contains(&field) => TickUse::Stored,
            (_, Some(_)) | (StatementKind::Condition | StatementKind::Call, _) => TickUse::Clock,
            _ => TickUse::Sound,
        }
    });
    match uses.clone().any(|kind| kind == TickUse::Clock) || carriers.iter().any(is_slowed) {
        true => TickUse::Clock,
        false => uses.find(|kind| *kind == TickUse::Stored).unwrap_or(TickUse::Sound),
    }
}

fn reads_used_as(code: &HookCode, wanted: TickUse) -> Vec<ExpressionId> {
    let timed = code.downstream(code.context_reads("delta"));
    code.context_reads("tick").into_iter().filter(|read| use_of(code, *read, &timed) == wanted).collect()
}

/// Reports the use of the tick's number as a clock, in each hook that does so.
pub fn findings(emitter: &CookedEmitter, hz: f32) -> Vec<Finding> {
    if !emitter.program.mentions("tick") {
        return Vec::new();
    }
    let (spawn, update) = (HookCode::of_spawn(&emitter.program), HookCode::of_update(&emitter.program));
    // In a burst, every particle is born on one tick, whose number only makes this burst differ from the others.
    let is_stream = emitter.is_stream();
    // A tick that is stored at birth would no longer be comparable with one that is rewritten.
    let can_rewrite = reads_used_as(&spawn, TickUse::Stored).is_empty();
    let hooks = [("vfx_spawn", &spawn)].into_iter().filter(|_| is_stream).chain([("vfx_update", &update)]);
    let findings = hooks.filter_map(|(hook, code)| {
        let reads = reads_used_as(code, TickUse::Clock);
        let first = *reads.first()?;
        let message = format!(
            "`{}` is used as a clock, so the effect runs twice as fast at {:.0} ticks a second as at {hz:.0}.",
            code.text(first),
            hz * 2.0
        );
        let hint = format!("use `{}.time` or the particle's `age`, which count seconds", code.context_at(first)?);
        let finding =
            Finding::new(FindingKind::TickRateDependent, emitter, code.statement_of(first).span.clone(), message, hint);
        Some(finding.about(hook).with_candidates(tick_as_time(code, &reads, hz).filter(|_| can_rewrite)))
    });
    findings.collect()
}

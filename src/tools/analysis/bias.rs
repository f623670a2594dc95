//! Turns the sampling biases of a fitted shape into findings in an artist's words.

use super::{
    code::{HookCode, StatementKind},
    finding::{Finding, FindingKind},
    repair::{SamplerRepairs, format_snapped},
    shape::{Bias, Form, Quantity, Shape},
};
use crate::effect::cook::{CookedEffect, Program};

/// Formats a density ratio such as "2.5 times", with a decimal only for small ratios.
fn format_ratio(ratio: f64) -> String {
    format!("{ratio:.*} times", usize::from(ratio < 3.0))
}

/// Returns the kind of finding for a bias, and a message that explains its cause.
fn describe_bias(bias: Bias, shape: &Shape, quantity: Quantity) -> (FindingKind, String) {
    let subject = if quantity == Quantity::Velocity { "Directions" } else { "Positions" };
    match bias {
        Bias::Polar { ratio } if matches!(shape.form, Form::Disc | Form::Cylinder) => (
            FindingKind::PolarBias,
            format!(
                "{subject} crowd the axis: the core gets {} the rim's density, because the sideways speed is drawn evenly and not its square.",
                format_ratio(ratio)
            ),
        ),
        Bias::Polar { ratio } if shape.angles[1] > 2.9 => (
            FindingKind::PolarBias,
            format!(
                "{subject} make a dumbbell: the poles get {} the equator's density, because the angle from the axis is drawn evenly and not its cosine.",
                format_ratio(ratio)
            ),
        ),
        Bias::Polar { ratio } => (
            FindingKind::PolarBias,
            format!(
                "{subject} crowd the axis: the core gets {} the rim's density, because the angle from the axis is drawn evenly and not its cosine.",
                format_ratio(ratio)
            ),
        ),
        Bias::Cube { ratio } => {
            let source = if matches!(shape.form, Form::Circle | Form::Disc) { "square" } else { "cube" };
            (
                FindingKind::CubeBias,
                format!(
                    "{subject} come from a normalised {source}, so its corners get up to {} the density of its sides.",
                    format_ratio(ratio)
                ),
            )
        }
        Bias::Radial { ratio } => {
            let (dense, sparse) = if ratio > 1.0 { ("middle", "rim") } else { ("rim", "middle") };
            let power_name = if shape.form == Form::Ball { "cube" } else { "square" };
            let ratio = format_ratio(ratio.max(1.0 / ratio).min(1000.0));
            (
                FindingKind::RadialBias,
                format!(
                    "The {dense} of the {} gets {ratio} the density of its {sparse}: room grows with the {power_name} of the radius, and the radius is not drawn to match.",
                    shape.form
                ),
            )
        }
        Bias::UnevenSurface { ratio } => (
            FindingKind::SurfaceBias,
            format!(
                "Particles cover the model unevenly: some parts get {} the density of others, because the randoms of `sample_surface` are not uniform, or depend on each other.",
                format_ratio(ratio.min(1000.0))
            ),
        ),
        Bias::Correlated => (
            FindingKind::CorrelatedSamples,
            format!("{subject} collapse onto a curve, as they do when one random, or one key, feeds two coordinates."),
        ),
    }
}

/// Says in words how a bias is repaired, for when no repair of the author's code is found.
fn advice(bias: Bias) -> &'static str {
    match bias {
        Bias::Correlated | Bias::UnevenSurface { .. } => {
            "give each coordinate a uniform random with a key of its own, as `random_vec3` does"
        }
        _ => "draw the shape with `emberscope::sample`, whose samplers are even",
    }
}

/// Whether only the library's blocks set a field. Each of those is even, so what they add up to is the artist's choice.
fn is_set_by_blocks(program: &Program, code: &HookCode, field: &str) -> bool {
    let mut calls = code.statements().iter().filter(|statement| statement.kind == StatementKind::Call);
    code.assignments(field).next().is_none()
        && calls.any(|call| {
            let name = call.span.text().split('(').next().unwrap_or_default().trim();
            program.imported_path(&call.span.file, name).starts_with("emberscope::blocks::")
        })
}

/// Reports the biases and one-sided axes in the positions or velocities of one emitter.
pub fn findings(effect: &CookedEffect, emitter_index: usize, shape: &Shape, quantity: Quantity) -> Vec<Finding> {
    if shape.biases.is_empty() && shape.one_sided.is_empty() {
        return Vec::new();
    }
    let emitter = &effect.emitters[emitter_index];
    let (field, code) = (quantity.to_string(), HookCode::of_spawn(&emitter.program));
    let repairs = SamplerRepairs::new(&code, effect, emitter_index, shape, quantity);
    // The sample measures the field's final value, so a finding points at the last statement that assigns it.
    let assignment = code.assignments(&field).last().map(|statement| statement.span.clone());
    let span = assignment.unwrap_or_else(|| emitter.program.hook_span("vfx_spawn"));
    // Blocks can still be given the same random key by hand.
    let is_chosen = is_set_by_blocks(&emitter.program, &code, &field);
    let biases = shape.biases.iter().filter(|bias| !is_chosen || matches!(bias, Bias::Correlated)).map(|bias| {
        let (kind, message) = describe_bias(*bias, shape, quantity);
        Finding::new(kind, emitter, span.clone(), message, advice(*bias)).with_candidates(repairs.of_bias(*bias))
    });
    let off_centre = (!shape.one_sided.is_empty() && !is_chosen).then(|| {
        let describe = |&axis: &usize| {
            format!("{} only from 0 to {}", ["x", "y", "z"][axis], format_snapped(shape.min[axis] + shape.max[axis]))
        };
        let sides: Vec<_> = shape.one_sided.iter().map(describe).collect();
        let message = format!("The {quantity} has {}, so everything leans to one side.", sides.join(" and "));
        let hint = "a random runs from 0 to 1; centre it on 0";
        Finding::new(FindingKind::OffCentre, emitter, span.clone(), message, hint)
            .with_candidates(repairs.of_one_sided_axes())
    });
    biases.chain(off_centre).map(|finding| finding.about(&field)).collect()
}

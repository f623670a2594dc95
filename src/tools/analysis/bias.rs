//! Turns the sampling biases of a fitted shape into findings in an artist's words, each with the WGSL that repairs
//! it.

use glam::Vec3;

use super::{
    finding::{Finding, FindingKind, format_number},
    shape::{Bias, Form, Quantity, Shape},
};
use crate::effect::{
    cook::{CookedEffect, HookNames, Program},
    diagnostic::Span,
};

const USE_LIBRARY_HINT: &str = "use `emberscope::sample`, with a key that nothing else uses";

/// Formats a measured value, snapped to two significant digits if that is most likely what the author wrote.
fn format_snapped(value: f32) -> String {
    let unit = 10_f32.powf(value.abs().max(1e-4).log10().floor() - 1.0);
    let round = (value / unit).round() * unit;
    format_number(if (round - value).abs() < value.abs() * 0.008 { round } else { value })
}

/// Formats a WGSL `vec3`. Components that are only noise compared with `scale` become 0.
fn format_vec3(value: Vec3, scale: f32) -> String {
    format!(
        "vec3({})",
        value.to_array().map(|part| format_snapped(if part.abs() < scale * 0.02 { 0.0 } else { part })).join(", ")
    )
}

/// Returns the first of ten random keys that nothing in the effect uses. An effect's emitters share one random
/// stream, so each emitter and quantity gets separate keys; otherwise two repairs would draw the same numbers.
fn unused_random_key(effect: &CookedEffect, emitter: usize, quantity: Quantity) -> u32 {
    // Larger integers are taken to be hash constants. The gap after the largest key leaves room for computed keys
    // such as `20u + i`.
    let used = effect.emitters.iter().map(|emitter| emitter.program.greatest_integer_below(1 << 24)).max();
    let first_free = (used.unwrap_or(0) * 2 + 10).next_multiple_of(100);
    first_free + 20 * emitter as u32 + 10 * u32::from(quantity == Quantity::Velocity)
}

/// Builds a WGSL expression that samples the same shape uniformly, using the names in the program's `vfx_spawn`.
fn uniform_sampler_expression(shape: &Shape, quantity: Quantity, program: &Program, key: u32) -> String {
    let context = program.hook_names("vfx_spawn").context;
    let call = |name: &str, arguments: &[&str]| {
        format!("{}({})", program.spelling_of(&format!("emberscope::sample::{name}")), arguments.join(", "))
    };
    let [first_key, third_key] = [key, key + 2].map(|key| format!("{key}u"));
    let one_random =
        format!("{}({context}, {first_key})", program.spelling_of("forgeax_vfx::prelude::vfx_random_spawn"));
    let two_randoms = call("random_vec2", &[&context, &first_key]);
    let random_range = |low: &str, high: &str| call("random_range", &[&context, &third_key, low, high]);

    let Shape { form, centre, axis, angles: [_, max_angle], radii: [inner, outer], .. } = *shape;
    let inner = if inner < outer * 0.05 { 0.0 } else { inner };
    let [low, high] = [inner, outer].map(format_snapped);
    let axis_literal = format_vec3(axis, 1.0);
    let direction = match form {
        Form::Circle | Form::Disc | Form::Cylinder => call("sample_circle", &[&one_random]),
        _ if max_angle > 2.9 => call("sample_sphere", &[&two_randoms]),
        _ => call("sample_cone", &[&axis_literal, &format_number(max_angle), &two_randoms]),
    };
    let is_flat = matches!(form, Form::Circle | Form::Disc | Form::Cylinder);
    let mut value = match (form, quantity) {
        _ if inner > outer * 0.98 => format!("{direction} * {high}"),
        (Form::Disc | Form::Cylinder, _) => call("sample_ring", &[&low, &high, &two_randoms]),
        (_, Quantity::Velocity) => format!("{direction} * {}", random_range(&low, &high)),
        _ if max_angle > 2.9 => call("sample_shell", &[&low, &high, &call("random_vec3", &[&context, &first_key])]),
        _ => format!(
            "{direction} * pow({}, 1.0 / 3.0)",
            random_range(&format_number(inner.powi(3)), &format_number(outer.powi(3)))
        ),
    };
    if is_flat && axis.y.abs() < 0.999 {
        value = call("align_to", &[&axis_literal, &value]);
    }
    if form == Form::Cylinder {
        // On each world axis, the cylinder's bounding box is the sum of a part from its height and a part from its
        // radius. Subtracting the second leaves the half height.
        let half_height = (shape.max - shape.min).dot(axis.abs()) / 2.0
            - outer * axis.abs().dot((1.0 - axis * axis).max(Vec3::ZERO).map(f32::sqrt));
        value += &format!(
            " + {axis_literal} * {}",
            random_range(&format_snapped(-half_height), &format_snapped(half_height))
        );
    }
    if centre.length() > outer * 0.03 {
        value += &format!(" + {}", format_vec3(centre, outer));
    }
    value
}

/// Formats a density ratio such as "2.5 times", with a decimal only for small ratios.
fn format_ratio(ratio: f64) -> String {
    format!("{ratio:.*} times", usize::from(ratio < 3.0))
}

/// Returns the kind of finding for a bias, and a message that explains its cause.
fn describe_bias(bias: Bias, shape: &Shape, quantity: Quantity) -> (FindingKind, String) {
    let subject = if quantity == Quantity::Velocity { "Directions" } else { "Positions" };
    match bias {
        Bias::Polar { ratio } if shape.angles[1] > 2.9 => (
            FindingKind::PolarBias,
            format!(
                "{subject} make a dumbbell: the poles get {} the equator's density, because the angle from the axis is drawn evenly and not its cosine.",
                format_ratio(ratio)
            ),
        ),
        Bias::Polar { ratio } if matches!(shape.form, Form::Disc | Form::Cylinder) => (
            FindingKind::PolarBias,
            format!(
                "{subject} crowd the axis: the core gets {} the rim's density, because the sideways speed is drawn evenly and not its square.",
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

/// Reports the biases and one-sided axes in the positions or velocities of one emitter.
pub fn findings(effect: &CookedEffect, emitter_index: usize, shape: &Shape, quantity: Quantity) -> Vec<Finding> {
    if shape.biases.is_empty() && shape.one_sided.is_empty() {
        return Vec::new();
    }
    let emitter = &effect.emitters[emitter_index];
    let field = quantity.to_string();
    let program = &emitter.program;
    let key = unused_random_key(effect, emitter_index, quantity);
    let HookNames { context, particle } = program.hook_names("vfx_spawn");
    let target = format!("(*{particle}).{field}");
    // The sample measures the field's final value, so a repair replaces the last statement that assigns it. If a
    // helper function assigns the field, the repair keeps that call and comes after it.
    let assignment = program.assignments("vfx_spawn", &field).pop();
    let call = program.calls_with_particle("vfx_spawn", &field).pop().filter(|_| assignment.is_none());
    let statement = assignment.or_else(|| call.clone());
    let span = statement.clone().unwrap_or_else(|| program.hook_span("vfx_spawn"));
    let replacement_after = |kept: &Option<Span>, lines: Vec<String>| {
        let kept = kept.iter().map(|kept| kept.text().to_owned());
        statement.as_ref().map(|_| kept.chain(lines).collect::<Vec<_>>().join("\n"))
    };
    let biases = shape.biases.iter().map(|bias| {
        let (kind, message) = describe_bias(*bias, shape, quantity);
        let finding_with_hint = |hint: &str| Finding::new(kind, emitter, span.clone(), message, hint);
        match bias {
            Bias::Correlated | Bias::UnevenSurface { .. } => {
                let random_vec3 = program.spelling_of("emberscope::sample::random_vec3");
                finding_with_hint(&format!(
                    "give each coordinate a random with its own key, as `{random_vec3}({context}, {key}u)` does"
                ))
            }
            _ => {
                let line = format!("{target} = {};", uniform_sampler_expression(shape, quantity, program, key));
                finding_with_hint(USE_LIBRARY_HINT).with_wgsl_repair(emitter, replacement_after(&call, vec![line]))
            }
        }
    });
    let off_centre = (!shape.one_sided.is_empty()).then(|| {
        let sides = shape.one_sided.iter().map(|&axis| (["x", "y", "z"][axis], shape.min[axis] + shape.max[axis]));
        let descriptions: Vec<_> =
            sides.clone().map(|(name, far)| format!("{name} only from 0 to {}", format_snapped(far))).collect();
        let message = format!("The {quantity} has {}, so everything leans to one side.", descriptions.join(" and "));
        let centred = sides.map(|(name, far)| {
            format!("{target}.{name} = {target}.{name} * 2.0 + {};", format_snapped(-far)).replace("+ -", "- ")
        });
        Finding::new(
            FindingKind::OffCentre,
            emitter,
            span.clone(),
            message,
            "a random runs from 0 to 1; centre it on 0",
        )
        .with_wgsl_repair(emitter, replacement_after(&statement, centred.collect()))
    });
    biases.chain(off_centre).collect()
}

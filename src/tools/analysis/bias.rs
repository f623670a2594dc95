//! Puts the biases of a shape into an artist's words, with the line that mends each.

use glam::Vec3;

use super::{
    finding::{Finding, Kind, brief},
    shape::{Bias, Form, Quantity, Shape},
};
use crate::{
    cook::{CookedEffect, HookNames, Program},
    diagnostic::Place,
};

const USE_LIBRARY: &str = "use `emberscope::sample`, with a key that nothing else uses";

/// A measured value, as the rounder number that it most likely is.
fn tidy(value: f32) -> String {
    let unit = 10_f32.powf(value.abs().max(1e-4).log10().floor() - 1.0);
    let round = (value / unit).round() * unit;
    brief(if (round - value).abs() < value.abs() * 0.008 { round } else { value })
}

/// Components that are only noise beside `scale` become 0.
fn vector(value: Vec3, scale: f32) -> String {
    format!(
        "vec3({})",
        value.to_array().map(|part| tidy(if part.abs() < scale * 0.02 { 0.0 } else { part })).join(", ")
    )
}

/// The first of ten random keys that nothing in the effect uses. Its emitters share one stream, so
/// each emitter and quantity gets keys of its own, or two repairs would draw the same numbers.
fn free_key(effect: &CookedEffect, emitter: usize, quantity: Quantity) -> u32 {
    // A larger number is the constant of a hash. The gap leaves room for keys such as `20u + i`.
    let used = effect.emitters.iter().map(|emitter| emitter.program.greatest_integer_below(1 << 24)).max();
    let first_free = (used.unwrap_or(0) * 2 + 10).next_multiple_of(100);
    first_free + 20 * emitter as u32 + 10 * u32::from(quantity == Quantity::Velocity)
}

/// The expression that fills the same shape evenly, in the names of the program's `vfx_spawn`.
fn even_value(shape: &Shape, quantity: Quantity, program: &Program, key: u32) -> String {
    let context = program.hook_names("vfx_spawn").context;
    let call = |name: &str, arguments: &[&str]| {
        format!("{}({})", program.spelling_of(&format!("emberscope::sample::{name}")), arguments.join(", "))
    };
    let [first_key, third_key] = [key, key + 2].map(|key| format!("{key}u"));
    let one_random =
        format!("{}({context}, {first_key})", program.spelling_of("forgeax_vfx::prelude::vfx_random_spawn"));
    let two_randoms = call("random_vec2", &[&context, &first_key]);
    let random_range = |low: &str, high: &str| call("random_range", &[&context, &third_key, low, high]);

    let Shape { form, centre, axis, angles: [_, widest], radii: [inner, outer], .. } = *shape;
    let inner = if inner < outer * 0.05 { 0.0 } else { inner };
    let (low, high, along) = (tidy(inner), tidy(outer), vector(axis, 1.0));
    let way = match form {
        Form::Circle | Form::Disc | Form::Cylinder => call("sample_circle", &[&one_random]),
        _ if widest > 2.9 => call("sample_sphere", &[&two_randoms]),
        _ => call("sample_cone", &[&along, &brief(widest), &two_randoms]),
    };
    let is_flat = matches!(form, Form::Circle | Form::Disc | Form::Cylinder);
    let mut value = match (form, quantity) {
        _ if inner > outer * 0.98 => format!("{way} * {high}"),
        (Form::Disc | Form::Cylinder, _) => call("sample_ring", &[&low, &high, &two_randoms]),
        (_, Quantity::Velocity) => format!("{way} * {}", random_range(&low, &high)),
        _ if widest > 2.9 => call("sample_shell", &[&low, &high, &call("random_vec3", &[&context, &first_key])]),
        _ => format!("{way} * pow({}, 1.0 / 3.0)", random_range(&brief(inner.powi(3)), &brief(outer.powi(3)))),
    };
    if is_flat && axis.y.abs() < 0.999 {
        value = call("align_to", &[&along, &value]);
    }
    if form == Form::Cylinder {
        // Along each of the world's axes, its box is its height's part and its radius's.
        let half = (shape.max - shape.min).dot(axis.abs()) / 2.0
            - outer * axis.abs().dot((1.0 - axis * axis).max(Vec3::ZERO).map(f32::sqrt));
        value += &format!(" + {along} * {}", random_range(&tidy(-half), &tidy(half)));
    }
    if centre.length() > outer * 0.03 {
        value += &format!(" + {}", vector(centre, outer));
    }
    value
}

fn times(ratio: f64) -> String {
    format!("{ratio:.*} times", usize::from(ratio < 3.0))
}

fn explained(bias: Bias, shape: &Shape, quantity: Quantity) -> (Kind, String) {
    let what = if quantity == Quantity::Velocity { "Directions" } else { "Positions" };
    match bias {
        Bias::Polar { ratio } if shape.angles[1] > 2.9 => (
            Kind::PolarBias,
            format!(
                "{what} make a dumbbell: the poles get {} the equator's density, because the angle from the axis is drawn evenly and not its cosine.",
                times(ratio)
            ),
        ),
        Bias::Polar { ratio } if matches!(shape.form, Form::Disc | Form::Cylinder) => (
            Kind::PolarBias,
            format!(
                "{what} crowd the axis: the core gets {} the rim's density, because the sideways speed is drawn evenly and not its square.",
                times(ratio)
            ),
        ),
        Bias::Polar { ratio } => (
            Kind::PolarBias,
            format!(
                "{what} crowd the axis: the core gets {} the rim's density, because the angle from the axis is drawn evenly and not its cosine.",
                times(ratio)
            ),
        ),
        Bias::Cube { ratio } => {
            let source = if matches!(shape.form, Form::Circle | Form::Disc) { "square" } else { "cube" };
            (
                Kind::CubeBias,
                format!(
                    "{what} come from a normalised {source}, so its corners get up to {} the density of its sides.",
                    times(ratio)
                ),
            )
        }
        Bias::Radial { ratio } => {
            let (dense, sparse) = if ratio > 1.0 { ("middle", "rim") } else { ("rim", "middle") };
            let room = if shape.form == Form::Ball { "cube" } else { "square" };
            let ratio = times(ratio.max(1.0 / ratio).min(1000.0));
            (
                Kind::RadialBias,
                format!(
                    "The {dense} of the {} gets {ratio} the density of its {sparse}: room grows with the {room} of the radius, and the radius is not drawn to match.",
                    shape.form
                ),
            )
        }
        Bias::Correlated => (
            Kind::CorrelatedSamples,
            format!("{what} collapse onto a curve, as they do when one random, or one key, feeds two coordinates."),
        ),
    }
}

/// The findings for one quantity of the effect's emitter with the index `at`.
pub fn findings(effect: &CookedEffect, at: usize, shape: &Shape, quantity: Quantity) -> Vec<Finding> {
    if shape.biases.is_empty() && shape.one_sided.is_empty() {
        return Vec::new();
    }
    let (emitter, field) = (&effect.emitters[at], quantity.to_string());
    let (program, key) = (&emitter.program, free_key(effect, at, quantity));
    let HookNames { context, particle } = program.hook_names("vfx_spawn");
    let target = format!("(*{particle}).{field}");
    // It is the final value that was measured, so a repair takes the place of the last statement that
    // sets it. Where a helper function sets it, the repair keeps the call and follows it.
    let assignment = program.assignments("vfx_spawn", &field).pop();
    let call = program.calls_with_particle("vfx_spawn", &field).pop().filter(|_| assignment.is_none());
    let statement = assignment.or_else(|| call.clone());
    let place = statement.clone().unwrap_or_else(|| program.hook_place("vfx_spawn"));
    let after = |kept: &Option<Place>, lines: Vec<String>| {
        let kept = kept.iter().map(|kept| kept.text().to_owned());
        statement.as_ref().map(|_| kept.chain(lines).collect::<Vec<_>>().join("\n"))
    };
    let biases = shape.biases.iter().map(|bias| {
        let (kind, message) = explained(*bias, shape, quantity);
        let found = |hint: &str| Finding::new(kind, emitter, place.clone(), message, hint);
        match bias {
            Bias::Correlated => {
                let random_vec3 = program.spelling_of("emberscope::sample::random_vec3");
                found(&format!(
                    "give each coordinate a random with its own key, as `{random_vec3}({context}, {key}u)` does"
                ))
            }
            _ => {
                let line = format!("{target} = {};", even_value(shape, quantity, program, key));
                found(USE_LIBRARY).with_repair(emitter, after(&call, vec![line]))
            }
        }
    });
    let off_centre = (!shape.one_sided.is_empty()).then(|| {
        let sides = shape.one_sided.iter().map(|&axis| (["x", "y", "z"][axis], shape.min[axis] + shape.max[axis]));
        let said: Vec<_> = sides.clone().map(|(name, far)| format!("{name} only from 0 to {}", tidy(far))).collect();
        let message = format!("The {quantity} has {}, so everything leans to one side.", said.join(" and "));
        let centred = sides.map(|(name, far)| {
            format!("{target}.{name} = {target}.{name} * 2.0 + {};", tidy(-far)).replace("+ -", "- ")
        });
        Finding::new(Kind::OffCentre, emitter, place.clone(), message, "a random runs from 0 to 1; centre it on 0")
            .with_repair(emitter, after(&statement, centred.collect()))
    });
    biases.chain(off_centre).collect()
}

//! Puts the biases of a shape into an artist's words, with the line that mends each.

use glam::Vec3;

use super::{
    finding::{Finding, Kind, brief},
    shape::{Bias, Form, Quantity, Shape},
};
use crate::cook::CookedEmitter;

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

/// The statement that fills the same shape evenly.
fn even_line(shape: &Shape, quantity: Quantity) -> String {
    let Shape { form, centre, axis, angles: [_, widest], radii: [inner, outer], .. } = *shape;
    let inner = if inner < outer * 0.05 { 0.0 } else { inner };
    let (low, high, along) = (tidy(inner), tidy(outer), vector(axis, 1.0));
    let way = match form {
        Form::Circle | Form::Disc | Form::Cylinder => "sample_circle(vfx_random_spawn(ctx, 20u))".to_owned(),
        _ if widest > 2.9 => "sample_sphere(random_vec2(ctx, 20u))".to_owned(),
        _ => format!("sample_cone({along}, {}, random_vec2(ctx, 20u))", brief(widest)),
    };
    let is_flat = matches!(form, Form::Circle | Form::Disc | Form::Cylinder);
    let mut value = match (form, quantity) {
        _ if inner > outer * 0.98 => format!("{way} * {high}"),
        (Form::Disc | Form::Cylinder, _) => format!("sample_ring({low}, {high}, random_vec2(ctx, 20u))"),
        (_, Quantity::Velocity) => format!("{way} * random_range(ctx, 22u, {low}, {high})"),
        _ if widest > 2.9 => format!("sample_shell({low}, {high}, random_vec3(ctx, 20u))"),
        _ => format!(
            "{way} * pow(random_range(ctx, 22u, {}, {}), 1.0 / 3.0)",
            brief(inner.powi(3)),
            brief(outer.powi(3))
        ),
    };
    if is_flat && axis.y.abs() < 0.999 {
        value = format!("align_to({along}, {value})");
    }
    if form == Form::Cylinder {
        // Along each of the world's axes, its box is its height's part and its radius's.
        let half = tidy(
            (shape.max - shape.min).dot(axis.abs()) / 2.0
                - outer * axis.abs().dot((1.0 - axis * axis).max(Vec3::ZERO).map(f32::sqrt)),
        );
        value += &format!(" + {along} * random_range(ctx, 22u, -{half}, {half})");
    }
    if centre.length() > outer * 0.03 {
        value += &format!(" + {}", vector(centre, outer));
    }
    format!("(*p).{quantity} = {value};")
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

pub fn findings(emitter: &CookedEmitter, shape: &Shape, quantity: Quantity) -> Vec<Finding> {
    // It is the final value that was measured, so a repair takes the place of the last statement that sets it.
    let last = emitter.program.assignments("vfx_spawn", &quantity.to_string()).pop();
    let place = last.clone().unwrap_or_else(|| emitter.program.hook_place("vfx_spawn"));
    let biases = shape.biases.iter().map(|bias| {
        let (kind, message) = explained(*bias, shape, quantity);
        let found = |hint| Finding::new(kind, emitter, place.clone(), message, hint);
        match bias {
            Bias::Correlated => {
                found("give each coordinate a random with its own key, as `random_vec3(ctx, 20u)` does")
            }
            _ => found(USE_LIBRARY).replaced_by(even_line(shape, quantity)),
        }
    });
    let off_centre = (!shape.one_sided.is_empty()).then(|| {
        let sides = shape.one_sided.iter().map(|&axis| (["x", "y", "z"][axis], shape.min[axis] + shape.max[axis]));
        let said: Vec<_> = sides.clone().map(|(name, far)| format!("{name} only from 0 to {}", tidy(far))).collect();
        let message = format!("The {quantity} has {}, so everything leans to one side.", said.join(" and "));
        let centred = sides.map(|(name, far)| {
            format!("(*p).{quantity}.{name} = (*p).{quantity}.{name} * 2.0 + {};", tidy(-far)).replace("+ -", "- ")
        });
        let lines: Vec<_> = last.iter().map(|place| place.text().to_owned()).chain(centred).collect();
        Finding::new(Kind::OffCentre, emitter, place.clone(), message, "a random runs from 0 to 1; centre it on 0")
            .replaced_by(lines.join("\n"))
    });
    biases.chain(off_centre).collect()
}

//! Writes a measured shape as WGSL, for a sampler that no smaller edit repairs.

use glam::Vec3;

use crate::{
    effect::cook::{CookedEffect, Program},
    tools::analysis::{
        finding::format_number,
        shape::{Form, Quantity, Shape},
    },
};

/// Formats a measured value, snapped to two significant digits if that is most likely what the author wrote.
pub fn format_snapped(value: f32) -> String {
    let unit = 10_f32.powf(value.abs().max(1e-4).log10().floor() - 1.0);
    let round = (value / unit).round() * unit;
    format_number(if (round - value).abs() < value.abs() * 0.008 { round } else { value })
}

/// Formats a WGSL `vec3`. Components that are only noise compared with `scale` become 0.
pub fn format_vec3(value: Vec3, scale: f32) -> String {
    format!(
        "vec3({})",
        value.to_array().map(|part| format_snapped(if part.abs() < scale * 0.02 { 0.0 } else { part })).join(", ")
    )
}

/// Returns the first of ten random keys that nothing in the effect uses. An effect's emitters share one random
/// stream, so each emitter and quantity gets separate keys; otherwise two repairs would draw the same numbers.
pub fn unused_random_key(effect: &CookedEffect, emitter: usize, quantity: Quantity) -> u32 {
    // Larger integers are taken to be hash constants. The gap after the largest key leaves room for computed keys
    // such as `20u + i`.
    let used = effect.emitters.iter().map(|emitter| emitter.program.greatest_integer_below(1 << 24)).max();
    let first_free = (used.unwrap_or(0) * 2 + 10).next_multiple_of(100);
    first_free + 20 * emitter as u32 + 10 * u32::from(quantity == Quantity::Velocity)
}

/// Builds a WGSL expression that samples the same shape uniformly. `context` is the name of the hook's context.
pub fn uniform_sampler_expression(
    shape: &Shape,
    quantity: Quantity,
    program: &Program,
    context: &str,
    key: u32,
) -> String {
    let call = |name: &str, arguments: &[&str]| {
        format!("{}({})", program.spelling_of(&format!("emberscope::sample::{name}")), arguments.join(", "))
    };
    let [first_key, third_key] = [key, key + 2].map(|key| format!("{key}u"));
    let one_random =
        format!("{}({context}, {first_key})", program.spelling_of("forgeax_vfx::prelude::vfx_random_spawn"));
    let two_randoms = call("random_vec2", &[context, &first_key]);
    let random_range = |low: &str, high: &str| call("random_range", &[context, &third_key, low, high]);

    let Shape { form, centre, axis, angles: [_, max_angle], radii: [inner, outer], .. } = *shape;
    let inner = if inner < outer * 0.05 { 0.0 } else { inner };
    let [low, high] = [inner, outer].map(format_snapped);
    let axis_literal = format_vec3(axis, 1.0);
    let direction = match form {
        _ if form.is_flat() => call("sample_circle", &[&one_random]),
        _ if max_angle > 2.9 => call("sample_sphere", &[&two_randoms]),
        _ => call("sample_cone", &[&axis_literal, &format_number(max_angle), &two_randoms]),
    };
    let mut value = match (form, quantity) {
        _ if inner > outer * 0.98 => format!("{direction} * {high}"),
        (Form::Disc | Form::Cylinder, _) => call("sample_ring", &[&low, &high, &two_randoms]),
        (_, Quantity::Velocity) => format!("{direction} * {}", random_range(&low, &high)),
        _ if max_angle > 2.9 => call("sample_shell", &[&low, &high, &call("random_vec3", &[context, &first_key])]),
        _ => format!(
            "{direction} * pow({}, 1.0 / 3.0)",
            random_range(&format_number(inner.powi(3)), &format_number(outer.powi(3)))
        ),
    };
    if form.is_flat() && axis.y.abs() < 0.999 {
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

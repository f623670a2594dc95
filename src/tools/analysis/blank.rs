//! Finds the particles for which a renderer draws nothing, wherever the camera is.

use glam::{Vec4, Vec4Swizzles};

use crate::{
    effect::{
        cook::CookedEmitter,
        source::{Blend, Semantic, Shape},
    },
    engine::sim::Particles,
};

/// Why a renderer draws nothing for a particle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blank {
    /// The renderer's `visibility` attribute is 0.
    Hidden,
    NoSize,
    /// Its colour leaves the picture unchanged, although its pixels are still shaded.
    Transparent,
}

/// Returns, for each particle, why the emitter's renderer with this index draws nothing for it, or `None` if it does.
pub fn blanks(emitter: &CookedEmitter, renderer_index: usize, particles: &Particles) -> Vec<Option<Blank>> {
    let (renderer, cooked) = (&emitter.source.renderers[renderer_index], &emitter.renderers[renderer_index]);
    let (size, dimensions) = match renderer.shape {
        Shape::Billboard { .. } => (Semantic::Size, 2),
        Shape::Mesh { .. } => (Semantic::Scale, 3),
        _ => (Semantic::Width, 1),
    };
    let is_transparent = |color: Vec4| match cooked.blend {
        _ if cooked.hook.is_some() => false,
        Blend::OpaqueCutout => cooked.uses_alpha_test() && color.w < 0.5,
        Blend::Additive => ((color.xyz() + cooked.material.emissive) * color.w).max_element() < 1e-6,
        Blend::Alpha => color.w < 1e-4,
    };
    let [sizes, colors, visibilities] = [size, Semantic::Color, Semantic::Visibility]
        .map(|semantic| cooked.attribute(semantic, renderer, &emitter.program.layout));
    let values = particles.values(&sizes).zip(particles.values(&colors)).zip(particles.values(&visibilities));
    let blank = |((size, color), visibility): ((Vec4, Vec4), Vec4)| {
        if visibility.x == 0.0 {
            Some(Blank::Hidden)
        } else if !cooked.ribbon.has_span && size.to_array()[..dimensions].iter().any(|extent| extent.abs() < 1e-6) {
            Some(Blank::NoSize)
        } else {
            is_transparent(color * cooked.material.tint).then_some(Blank::Transparent)
        }
    };
    values.map(blank).collect()
}

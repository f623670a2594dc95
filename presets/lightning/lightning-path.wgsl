// The path and the flicker of a strike, which all of its emitters must agree on.
#define_import_path lightning::path

#import forgeax_vfx::prelude::{VfxParticle, VfxUpdateContext, vfx_random_words}
#import emberscope::curve::life_fraction
#import emberscope::noise::vector_noise

const HEIGHT = 5.0; // 1..10

// A point `along` the bolt, from 0 in the sky to 1 on the floor. The seed and the tick of its
// birth choose the shape. Each octave has straight pieces, which makes it jagged.
fn bolt_point(seed: u32, tick: u32, along: f32) -> vec3<f32> {
    let shape = vfx_random_words(seed, 0u, tick, 0u) * 500.0;
    var offset = vec3(0.0);
    for (var pieces = 3.0; pieces < 100.0; pieces *= 2.3) {
        let knot = floor(along * pieces);
        let before = vector_noise(vec3(knot, shape, pieces));
        offset += mix(before, vector_noise(vec3(knot + 1.0, shape, pieces)), fract(along * pieces)) * 1.1 / pow(pieces, 0.72);
    }
    return vec3(0.0, HEIGHT * (1.0 - along), 0.0) + offset * vec3(1.0, 0.25, 1.0) * min((1.0 - along) * 5.0, 1.0);
}

// Makes a strike flare several times while it fades.
// @block "Strike's color" in Color
// @sets color opacity
// @input color = vec3(0.45, 0.55, 1.0)
// @input brightness 0..16 = 10.0
// @input flares 1..8 = 3.0
fn flash_color(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, color: vec3<f32>, brightness: f32, flares: f32) {
    let life = life_fraction(p);
    (*p).color = vec4(color * brightness * (0.3 + exp(-fract(life * flares) * 4.0)) * (1.0 - life * life), 1.0);
}

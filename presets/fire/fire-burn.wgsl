// Colours a flame by its own thickness, so that its edges are red and its heart is yellow.
#import emberscope::material::{VfxFragment}
#import emberscope::curve::{heat_color}

fn vfx_fragment(in: VfxFragment) -> vec4<f32> {
    let heat = mix(1.08, 0.5, in.age / in.lifetime) * mix(0.45, 1.0, pow(in.texel.r, 2.2));
    return vec4(heat_color(heat), in.color.a);
}

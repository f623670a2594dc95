// Draws a flake of ash whose ragged rim burns inwards.
#import emberscope::material::{VfxFragment}
#import emberscope::curve::{heat_color}
#import emberscope::noise::{fractal_noise}

fn vfx_fragment(in: VfxFragment) -> vec4<f32> {
    let heat = in.inputs[0].x;
    let burnt = in.inputs[1].x;
    let ragged = fractal_noise(vec3(in.corner * 1.4, in.random * 90.0));
    // How far inside the rim this pixel is.
    let depth = 0.8 - 0.6 * burnt + 0.45 * ragged - length(in.corner);
    let glow = heat_color(heat * exp(-max(depth, 0.0) * 2.6)) * 2.2;
    return vec4(in.color.rgb + glow, in.color.a * smoothstep(0.0, 0.08, depth));
}

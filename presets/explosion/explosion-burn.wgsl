// Makes a puff of smoke burn: its deep folds stay hot after its outside has cooled to soot.
#import emberscope::material::{VfxFragment}
#import emberscope::curve::{heat_color}

fn vfx_fragment(in: VfxFragment) -> vec4<f32> {
    let fold = 1.0 - in.texel.r;
    let heat = in.inputs[0].x * mix(0.3, 1.45, fold) * mix(0.45, 1.0, in.texel.a);
    return vec4(in.color.rgb + heat_color(heat) * 1.2, in.color.a);
}

// Makes the cracks of a coal glow. What a colour has above 1 is drawn as light.
#import emberscope::material::{VfxFragment}
#import emberscope::curve::{heat_color}
#import emberscope::noise::{value_noise}

fn vfx_fragment(in: VfxFragment) -> vec4<f32> {
    let crack = 1.0 - saturate(abs(value_noise(in.world_position * 22.0)) * 2.6);
    let heat = in.inputs[0].x * crack * saturate(1.25 - in.world_position.y * 3.5);
    return vec4(in.color.rgb + heat_color(heat) * 1.4, 1.0);
}

// The fragment hook of a material that has none.
#import emberscope::material::VfxFragment

fn vfx_fragment(in: VfxFragment) -> vec4<f32> {
    return in.color;
}

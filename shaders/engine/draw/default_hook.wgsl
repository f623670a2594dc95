// The default fragment hook, for a material that has no hook of its own. It returns the colour unchanged.
#import emberscope::material::VfxFragment

fn vfx_fragment(in: VfxFragment) -> vec4<f32> {
    return in.color;
}

// Lights the tiles that a ring is passing over: a sharp front, and a wake that fades behind it.
#import emberscope::material::{VfxFragment}

fn vfx_fragment(in: VfxFragment) -> vec4<f32> {
    let hit = in.inputs[0];
    let way_to_front = distance(in.world_position, hit.xyz) / max(hit.w, 1e-4);
    let ring = pow(saturate(way_to_front), 7.0) * (1.0 - smoothstep(1.0, 1.06, way_to_front));
    return vec4(in.particle_color.rgb, (in.color.a + 0.06 * in.particle_color.a) * ring);
}

// A ring that spreads on whatever a drop has hit. The drop's bounce tells which way that faces.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::curve::{ease_out, life_fraction}
#import emberscope::events::{parent_velocity}
#import emberscope::player::{place_in_world}

const DIAMETER = 0.2; // 0..0.5

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let normal = normalize(parent_velocity() + vec3(0.0, 1e-4, 0.0));
    (*p).position = normal * 0.012;
    // The shortest turn from +Z, which the built-in quad faces, to the normal.
    (*p).mesh_orientation = normalize(vec4(-normal.y, normal.x, 0.0, 1.001 + normal.z));
    (*p).lifetime = 0.35;
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    (*p).mesh_scale = vec3(DIAMETER * mix(0.2, 1.0, ease_out(life)));
    (*p).color = vec4(0.3, 0.38, 0.48, 0.7 * (1.0 - life));
}

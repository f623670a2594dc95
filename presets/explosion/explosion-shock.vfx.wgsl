// The shock wave: a ring that races out along the floor.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::curve::{ease_out, life_fraction}
#import emberscope::forces::{rotation_about}
#import emberscope::player::{place_in_world}

const DIAMETER = 8.0; // 0..20

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position.y = 0.03;
    (*p).lifetime = 0.45;
    // The built-in quad faces +Z; this lays it flat.
    (*p).mesh_orientation = rotation_about(vec3(1.0, 0.0, 0.0), -1.5708);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    (*p).mesh_scale = vec3(mix(0.6, DIAMETER, ease_out(life)));
    (*p).color = vec4(2.4, 1.3, 0.6, (1.0 - life) * (1.0 - life));
}

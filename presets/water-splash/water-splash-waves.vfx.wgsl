// Rings that spread over the surface.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::curve::{life_fraction}
#import emberscope::forces::{rotation_about}
#import emberscope::player::{place_in_world}

const DIAMETER = 3.6; // 0..9

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position.y = 0.01;
    (*p).lifetime = 1.5;
    // The built-in quad faces +Z; this lays it flat.
    (*p).mesh_orientation = rotation_about(vec3(1.0, 0.0, 0.0), -1.5708);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    (*p).mesh_scale = vec3(mix(0.4, DIAMETER, 1.0 - (1.0 - life) * (1.0 - life)));
    (*p).color = vec4(0.4, 0.58, 0.75, 0.6 * (1.0 - life) * (1.0 - life));
}

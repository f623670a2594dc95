// The mistake: the angle from the axis is drawn evenly. There is little room near the poles, so they crowd.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{fade_in_out, life_fraction}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_vec2, sample_circle}

const SPEED = 3.6; // 0..20
const DRAG = 3.0; // 0..12

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let u = random_vec2(ctx, 0u);
    let tilt = u.x * 3.1415927;
    (*p).velocity = (sample_circle(u.y) * sin(tilt) + vec3(0.0, cos(tilt), 0.0)) * SPEED;
    (*p).position = vec3(-1.5, 1.5, 0.0);
    (*p).lifetime = 2.4;
    (*p).sprite_size = vec2(0.016);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    (*p).velocity *= exp(-DRAG * ctx.delta);
    vfx_integrate(ctx, p);
    (*p).color = vec4(2.6, 0.75, 0.2, fade_in_out(life_fraction(p), 0.05, 0.25));
}

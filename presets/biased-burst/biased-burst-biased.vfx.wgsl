// The mistake: the angle from the axis is drawn evenly. There is little room near the poles, so they crowd.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_color, set_lifetime, set_size}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_vec2, sample_circle}

const SPEED = 3.6; // 0..20

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let u = random_vec2(ctx, 0u);
    let tilt = u.x * 3.1415927;
    (*p).velocity = (sample_circle(u.y) * sin(tilt) + vec3(0.0, cos(tilt), 0.0)) * SPEED;
    set_lifetime(ctx, p, 2.4);
    set_size(ctx, p, 0.016);
    set_color(ctx, p, vec4(1.0, 0.29, 0.08, 1.0), 2.6);
    offset_position(ctx, p, vec3(-1.5, 1.5, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    drag(ctx, p, 3.0);
    vfx_integrate(ctx, p);
    fade(ctx, p, 1.0, 0.05, 0.25);
}

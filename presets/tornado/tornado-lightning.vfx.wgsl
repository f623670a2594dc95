// Lightning inside the cloud, which lights the funnel from above.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{twinkle}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{set_color, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 400u, 1.9, 0.2);
    offset_position(ctx, p, vec3(0.0, 4.7, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 410u, 0.18, 0.3));
    set_size(ctx, p, 1.1);
    set_color(ctx, p, vec4(0.55, 0.7, 1.0, 1.0), 1.5);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    twinkle(ctx, p, 420u, curve2(life_fraction(p), key(0.0, 1.0), key(1.0, 0.0)), 12.0, 0.7);
}

#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::collisions::{bounce_on_scene}
#import emberscope::blocks::events::{event_on_hit}
#import emberscope::blocks::look::{color_over_life, size_over_life}
#import emberscope::blocks::shapes::{spawn_on_surface}
#import emberscope::blocks::start::{set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, gradient2, key, smooth_key}
#import emberscope::sample::{random_range}
#import team::weather::{updraft}

const SIZE = 0.4; // 0..2 The width of a puff.

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_on_surface(ctx, p, 0u, 0.1, 1.0);
    set_lifetime(ctx, p, random_range(ctx, 10u, 0.3, 0.5));
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    updraft(ctx, p, vfx_parameters().lift, 2.0, vec3(1.0, 1.0, 1.0));
    // updraft(ctx, p, 1.0, 0.5, vec3(1.0, 1.0, 1.0));
    (*p).velocity.y -= 9.8 * ctx.delta;
    vfx_integrate(ctx, p);
    bounce_on_scene(ctx, p, 0.4, 0.2);
    size_over_life(ctx, p, SIZE, curve2(life_fraction(p), key(0.0, 0.5), smooth_key(1.0, 1.0, 0.0)));
    color_over_life(ctx, p, gradient2(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.5, 0.25, 1.0)),
        color_key(1.0, vec4(0.25, 0.25, 0.25, 0.0)),
    ), 1.0);
    event_on_hit(ctx, p, 0u, 0.1);
}

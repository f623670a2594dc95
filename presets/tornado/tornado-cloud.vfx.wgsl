// The storm cloud that the funnel hangs from.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{orbit}
#import emberscope::blocks::look::{fade, frame_over_life, mirror_randomly, set_aspect, size_over_life}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{launch_outward, set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 600u, 2.0, 0.7);
    launch_outward(ctx, p, 0.3);
    offset_position(ctx, p, vec3(0.0, random_range(ctx, 610u, 4.7, 5.1), 0.0));
    set_lifetime(ctx, p, random_range(ctx, 620u, 2.0, 2.6));
    set_rotation(ctx, p, random_range(ctx, 630u, -12.0, 12.0));
    set_color(ctx, p, vec4(0.2, 0.225, 0.27, 1.0), random_range(ctx, 640u, 0.7, 1.2));
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    orbit(ctx, p, vec3(0.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), 90.0);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 650u, 0.7, 0.95), curve2(
        life_fraction(p),
        key(0.0, 0.75),
        key(1.0, 1.0),
    ));
    set_aspect(ctx, p, 1.8);
    mirror_randomly(ctx, p, 660u);
    fade(ctx, p, 0.85, 0.2, 0.45);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 15.0), key(1.0, 24.0)));
}

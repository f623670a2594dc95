// Runes that lift off the circle.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{orbit}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{add_velocity, set_color, set_frame, set_lifetime, set_size}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 600u, 1.55, 0.15);
    offset_position(ctx, p, vec3(0.0, 0.12, 0.0));
    add_velocity(ctx, p, vec3(0.0, random_range(ctx, 610u, 0.4, 1.0), 0.0));
    set_lifetime(ctx, p, random_range(ctx, 620u, 1.0, 1.5));
    set_size(ctx, p, random_range(ctx, 630u, 0.08, 0.14));
    set_frame(ctx, p, random_range(ctx, 640u, 0.0, 16.0));
    set_color(ctx, p, vec4(0.25, 1.0, 0.5, 1.0), 4.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    orbit(ctx, p, vec3(0.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), 25.0);
    vfx_integrate(ctx, p);
    fade(ctx, p, 1.0, 0.2, 0.5);
}

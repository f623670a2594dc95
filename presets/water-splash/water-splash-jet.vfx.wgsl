// The column that jumps up as the hollow closes: the crown's material on tall, narrow domes.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{mesh_height_over_life, mesh_size_over_life, opacity_over_life}
#import emberscope::blocks::start::{set_color, set_lifetime, set_orientation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, curve3, key, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 0.85);
    set_orientation(ctx, p, vec3(0.0, 1.0, 0.0), random_range(ctx, 800u, -180.0, 180.0));
    set_color(ctx, p, vec4(0.8, 0.9, 1.0, 1.0), 1.1);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    mesh_size_over_life(ctx, p, particle_range(ctx, 810u, 0.08, 0.19), curve3(
        life_fraction(p),
        key(0.0, 1.3),
        key(0.45, 0.8),
        key(1.0, 1.6),
    ), vec3(1.0, 1.0, 1.0));
    mesh_height_over_life(ctx, p, particle_range(ctx, 820u, 1.1, 1.7), curve3(
        life_fraction(p),
        smooth_key(0.0, 0.05, 4.2),
        smooth_key(0.48, 1.0, 0.0),
        smooth_key(1.0, 0.1, -3.4),
    ));
    opacity_over_life(ctx, p, curve2(life_fraction(p), key(0.45, 1.0), key(1.0, 0.1)));
}

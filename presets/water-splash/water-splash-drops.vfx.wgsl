// Drops that arc up and fall. Where a large one lands, it raises an event, which makes a ripple.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn}
#import emberscope::events::{emit_event}
#import emberscope::forces::{apply_acceleration}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_disc}

const GRAVITY = vec3(0.0, -9.8, 0.0);

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let way = sample_disc(random_vec2(ctx, 0u));
    (*p).position = way * 0.25 + vec3(0.0, 0.05, 0.0);
    // The middle goes high, and the rim goes wide.
    let rise = mix(6.4, 3.6, length(way)) * random_range(ctx, 2u, 0.45, 1.0);
    (*p).velocity = way * random_range(ctx, 3u, 0.7, 2.2) + vec3(0.0, rise, 0.0);
    (*p).sprite_size = vec2(mix(0.003, 0.013, pow(vfx_random_spawn(ctx, 4u), 3.0)));
    (*p).color = vec4(0.8, 0.92, 1.0, 0.85);
    (*p).lifetime = 2.0;
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    apply_acceleration(ctx, p, GRAVITY);
    vfx_integrate(ctx, p);
    if (*p).position.y < 0.0 {
        (*p).alive = 0u;
        if (*p).sprite_size.x > 0.007 {
            emit_event(0u, vec3((*p).position.x, 0.012, (*p).position.z), 1.0);
        }
    }
}

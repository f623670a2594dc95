// Rockets. Each picks a colour, climbs, and raises one event at the top.
// An event has at most 16 children, so the effect lists eight events on the one channel.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{hue_color}
#import emberscope::events::{emit_event}
#import emberscope::forces::{apply_acceleration, apply_drag}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone, sample_disc}

const SPEED = 12.5; // 0..20
const SPREAD = 0.36; // 0..1

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position = sample_disc(random_vec2(ctx, 0u)) * 1.2;
    (*p).velocity = sample_cone(vec3(0.0, 1.0, 0.0), SPREAD, random_vec2(ctx, 2u)) * SPEED * random_range(ctx, 4u, 0.8, 1.05);
    (*p).lifetime = 2.0;
    (*p).color = vec4(4.0, 1.9, 0.6, 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    apply_acceleration(ctx, p, vec3(0.0, -9.8, 0.0));
    apply_drag(ctx, p, 0.35);
    vfx_integrate(ctx, p);
    if (*p).velocity.y < 2.5 {
        // Stepping by the golden ratio keeps neighbouring hues far apart. The stars inherit this.
        (*p).color = vec4(hue_color(f32(ctx.particleId) * 0.618 + 0.95) + 0.06, 1.0);
        emit_event(0u, (*p).position, 1.0);
        (*p).alive = 0u;
    }
}

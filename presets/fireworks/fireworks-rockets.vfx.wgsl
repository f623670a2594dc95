// Rockets. Each climbs, picks a colour and bursts.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::events::{event_on_death}
#import emberscope::blocks::forces::{drag, gravity}
#import emberscope::blocks::shapes::{spawn_in_circle}
#import emberscope::blocks::start::{launch_in_cone, set_color, set_lifetime}
#import emberscope::curve::{hue_color}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}
#import emberscope::space::{to_player_vector}

// Ends a rocket near the top of its flight, in a colour that its stars inherit.
// @block "Burst at the top" in Kill
// @input speed 0..10 m/s = 2.5; It bursts once it climbs more slowly than this.
fn burst_at_top(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, speed: f32) {
    if to_player_vector((*p).velocity).y < speed {
        // Stepping by the golden ratio keeps neighbouring hues far apart.
        (*p).color = vec4(hue_color(f32(ctx.particleId) * 0.618 + 0.95) + 0.06, 1.0);
        (*p).alive = 0u;
    }
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 0u, 1.2, 1.0);
    launch_in_cone(ctx, p, 10u, vec3(0.0, 1.0, 0.0), 20.0, random_range(ctx, 20u, 10.0, 13.1));
    set_lifetime(ctx, p, 2.0);
    set_color(ctx, p, vec4(1.0, 0.475, 0.15, 1.0), 4.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 9.8);
    drag(ctx, p, 0.35);
    vfx_integrate(ctx, p);
    burst_at_top(ctx, p, 2.5);
    event_on_death(ctx, p, 0u);
}

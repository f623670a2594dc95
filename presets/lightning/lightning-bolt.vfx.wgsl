// The main bolt: one ribbon through a burst of particles, with a halo on each.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::start::{set_lifetime, set_size}
#import emberscope::player::{place_in_world}
#import lightning::path::{bolt_point, flash_color}

// Lays the particles of a burst along the bolt, from the sky to the floor.
// @block "Bolt" in Shape
// @input points 2..400 = 160u; Keep it equal to the burst.
fn spawn_on_bolt(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, points: u32) {
    let count = max(points, 2u);
    (*p).position += bolt_point(ctx.seed, ctx.tick, f32(ctx.particleId % count) / f32(count - 1u));
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_on_bolt(ctx, p, 160u);
    set_lifetime(ctx, p, 0.7);
    set_size(ctx, p, 0.5);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    flash_color(ctx, p, vec3(0.45, 0.55, 1.0), 10.0, 3.0);
}

// The funnel: shells of streaked dust, one inside another, that spin and sway together.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_loop_angle}
#import emberscope::blocks::look::{fade, mesh_height_over_life, mesh_size_over_life}
#import emberscope::blocks::start::{set_color, set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::forces::{rotation_about}
#import emberscope::keys::{curve2, key}
#import emberscope::sample::{random_range}

// Turns all the funnels as one, so that their bend travels around.
// @block "Sway" in Rotation
// @sets orientation
// @input speed -360..360 degrees/s = 75.0
fn sway(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, speed: f32) {
    let angle = vfx_loop_angle(ctx.time_whole, ctx.time_fract, speed / 360.0, 0.0);
    (*p).mesh_orientation = rotation_about(vec3(0.0, 1.0, 0.0), angle);
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 2.2);
    set_color(ctx, p, vec4(0.33, 0.31, 0.29, 1.0), random_range(ctx, 200u, 0.7, 1.2));
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    mesh_size_over_life(ctx, p, 1.9, curve2(life_fraction(p), key(0.0, 0.65), key(1.0, 1.2)), vec3(1.0, 1.0, 1.0));
    mesh_height_over_life(ctx, p, 4.9, 1.0);
    sway(ctx, p, 75.0);
    fade(ctx, p, 0.85, 0.2, 0.6);
}

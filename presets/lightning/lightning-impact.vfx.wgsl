// The glare where the bolt meets the floor.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_lifetime, set_rotation, set_size}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}
#import lightning::path::{flash_color}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 0.7);
    set_size(ctx, p, 0.8);
    set_rotation(ctx, p, random_range(ctx, 200u, -180.0, 180.0));
    offset_position(ctx, p, vec3(0.0, 0.2, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    flash_color(ctx, p, vec3(0.375, 0.475, 1.0), 8.0, 3.0);
}

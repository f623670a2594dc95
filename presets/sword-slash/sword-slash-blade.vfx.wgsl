// Light that gathers along the blade before the cut. It is in local space, so that it stays on the blade.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::look::{fade, set_aspect, size_over_life}
#import emberscope::blocks::shapes::{spawn_on_line}
#import emberscope::blocks::start::{add_velocity, set_color, set_lifetime}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_on_line(ctx, p, 400u, vec3(0.0, 0.2, 0.0), vec3(0.0, 0.75, 0.0));
    add_velocity(ctx, p, vec3(0.0, 0.5, 0.0));
    set_lifetime(ctx, p, 0.25);
    set_color(ctx, p, vec4(0.1, 0.45, 1.0, 1.0), 2.5);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, 0.22, 1.0);
    set_aspect(ctx, p, 0.35);
    fade(ctx, p, 0.6, 0.3, 0.6);
}

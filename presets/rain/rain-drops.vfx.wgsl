// Rain that hits whatever the camera sees of the stage, and the floor where it sees none.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import forgeax_vfx::data::camera
#import forgeax_vfx::data::scene_depth
#import emberscope::collide::{collide_plane, collide_scene_depth}
#import emberscope::curve::{remap}
#import emberscope::events::{emit_event}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec3, sample_box}

const AREA = vec3(5.2, 0.0, 3.8);
const HEIGHT = 4.5; // 1..10
const FALL = vec3(0.9, -9.0, 0.0);
const SIZE = 0.0028; // 0..0.02
const OPACITY = 0.6; // 0..1

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position = sample_box(random_vec3(ctx, 0u)) * AREA + vec3(0.0, HEIGHT + random_range(ctx, 3u, 0.0, 0.3), -1.6);
    (*p).velocity = FALL * random_range(ctx, 4u, 0.85, 1.15);
    (*p).sprite_size = vec2(SIZE);
    (*p).lifetime = 1.0;
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    vfx_integrate(ctx, p);
    (*p).color = vec4(0.8, 0.9, 1.0, OPACITY * remap((*p).age, 0.0, 0.12));
    // Full friction leaves only the bounce, which points along the surface's normal.
    let hit_stage = collide_scene_depth(p, forgeax_vfx_scene_depth, forgeax_vfx_camera, 0.22, 0.2, 1000.0);
    if hit_stage || collide_plane(p, vec3(0.0, 1.0, 0.0), 0.0, 0.2, 1000.0) {
        emit_event(0u, (*p).position, 1.0);
        (*p).alive = 0u;
    }
}

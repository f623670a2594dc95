// The blocks that raise events, and those with which the children of an event take after their parent.
#define_import_path emberscope::blocks::events

#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::collide::hit_speed
#import emberscope::events::{emit_event, parent_color, parent_velocity}
#import emberscope::sample::align_to
#import emberscope::space::{player_unit, to_player_vector}

// Spawns the particles of a sub-emitter where a particle dies.
// @block "Event on death" in Events
fn event_on_death(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, channel: u32) {
    if (*p).alive == 0u || (*p).age + ctx.delta >= (*p).lifetime {
        emit_event(channel, (*p).position, 1.0);
    }
}

// Spawns the particles of a sub-emitter where one of the collisions above stops a particle.
// @block "Event on hit" in Events
// @needs Collisions
// @input min_speed "Least speed" 0..10 m/s = 0.5; A softer hit raises no event.
fn event_on_hit(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, channel: u32, min_speed: f32) {
    if hit_speed() > max(min_speed, 0.0) * player_unit() {
        emit_event(channel, (*p).position, 1.0);
    }
}

// Gives the particles of a sub-emitter some of their parent's velocity.
// @block "Parent's velocity" in Inherit
// @input share 0..1 = 0.5
fn inherit_parent_velocity(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, share: f32) {
    (*p).velocity += to_player_vector(parent_velocity()) * share;
}

// Tips over the shape and the velocities above it, so that what pointed up points the way that the parent was going.
// @block "Aim like parent" in Placement
fn aim_along_parent(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let direction = to_player_vector(parent_velocity());
    (*p).position = align_to(direction, (*p).position);
    (*p).velocity = align_to(direction, (*p).velocity);
}

// Gives the particles of a sub-emitter their parent's colour.
// @block "Parent's color" in Color
// @sets color opacity
// @input brightness 0..16 = 1.0; Multiplies the parent's colour.
fn inherit_parent_color(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, brightness: f32) {
    (*p).color = vec4(parent_color().rgb * brightness, 1.0);
}

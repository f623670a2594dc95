// A million motes, carried by a vector field. They are born in a few streams, which the field
// winds into threads. A force field stands in the world, so it stays behind if the player moves.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn, vfx_random_words}
#import forgeax_vfx::data::force_fields
#import emberscope::blocks::look::{color_over_life}
#import emberscope::blocks::start::{set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::keys::{color_key, gradient4}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec3, sample_ball, sample_circle}

// Starts particles in thin streams that slowly go around a ring.
// @block "Streams" in Shape
// @input streams 1..80 = 40u
// @input inner "Inner radius" 0..3 m = 0.9
// @input outer "Outer radius" 0..3 m = 2.3
fn spawn_in_streams(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, streams: u32, inner: f32, outer: f32) {
    let stream = ctx.particleId % max(streams, 1u);
    let turn = f32(stream) / f32(max(streams, 1u)) + ctx.time * 0.02;
    let radius = mix(inner, outer, vfx_random_words(ctx.seed, stream, 0u, key));
    let fuzz = mix(0.025, 0.3, pow(vfx_random_spawn(ctx, key + 3u), 6.0));
    (*p).position += sample_circle(turn) * radius + sample_ball(random_vec3(ctx, key)) * fuzz * vec3(1.0, 0.3, 1.0);
    (*p).position.y += 0.12;
    // Starting at the speed of the field keeps a stream from showing beads.
    (*p).velocity += vfx_force_field_acceleration((*p).position);
}

// Reads the force field as the speed of the air, and not as a push.
// @block "Ride the field" in Forces
// @input grip 1..80 /s = 40.0; How quickly a mote takes on the field's motion.
fn ride_the_field(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, grip: f32) {
    apply_wind(ctx, p, vfx_force_field_acceleration((*p).position), grip);
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_streams(ctx, p, 0u, 40u, 0.9, 2.3);
    set_lifetime(ctx, p, random_range(ctx, 10u, 3.6, 4.4));
    set_size(ctx, p, 0.0035);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    ride_the_field(ctx, p, 40.0);
    vfx_integrate(ctx, p);
    color_over_life(ctx, p, gradient4(
        life_fraction(p),
        color_key(0.0, vec4(0.0, 0.5, 1.0, 0.0)),
        color_key(0.12, vec4(0.02, 0.45, 1.4, 0.12)),
        color_key(0.62, vec4(1.0, 0.08, 0.9, 0.16)),
        color_key(1.0, vec4(3.0, 0.7, 0.1, 0.0)),
    ), 1.0);
}

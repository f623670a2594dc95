// A million motes, carried by a vector field. They are born in a few streams, which the field
// winds into threads. A force field stands in the world, so it stays behind if the player moves.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn, vfx_random_words}
#import forgeax_vfx::data::force_fields
#import emberscope::curve::{gradient_four, life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec3, sample_ball, sample_circle}

const STREAMS = 40u; // 1..80
// How quickly a mote takes on the field's motion, each second.
const GRIP = 40.0; // 1..80
const SIZE = 0.0035; // 0..0.012

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let stream = ctx.particleId % STREAMS;
    let turn = f32(stream) / f32(STREAMS) + f32(ctx.tick) * ctx.delta * 0.02;
    let radius = mix(0.9, 2.3, vfx_random_words(ctx.seed, stream, 0u, 0u));
    let fuzz = mix(0.025, 0.3, pow(vfx_random_spawn(ctx, 3u), 6.0));
    (*p).position = sample_circle(turn) * radius + sample_ball(random_vec3(ctx, 0u)) * fuzz * vec3(1.0, 0.3, 1.0);
    (*p).position.y += 0.12;
    // Starting at some moment within the tick keeps a stream from showing beads.
    (*p).position += vfx_force_field_acceleration((*p).position) * ctx.delta * vfx_random_spawn(ctx, 5u);
    (*p).lifetime = random_range(ctx, 4u, 3.6, 4.4);
    (*p).sprite_size = vec2(SIZE);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    // The field is read as the speed of the air, not as a push.
    apply_wind(ctx, p, vfx_force_field_acceleration((*p).position), GRIP);
    vfx_integrate(ctx, p);
    (*p).color = gradient_four(life, vec4(0.0, 0.5, 1.0, 0.0), vec4(0.02, 0.45, 1.4, 0.12), vec4(1.0, 0.08, 0.9, 0.16), vec4(3.0, 0.7, 0.1, 0.0), vec2(0.12, 0.62));
}

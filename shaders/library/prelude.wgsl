// What every Program v3 module can rely on.
#define_import_path forgeax_vfx::prelude

struct VfxParticle {
    position: vec3<f32>,
    age: f32,
    velocity: vec3<f32>,
    lifetime: f32,
    // Linear, and free to go above 1.
    color: vec4<f32>,
    // Half the width and height, in world units.
    sprite_size: vec2<f32>,
    sprite_rotation: f32,
    sub_image: f32,
    mesh_orientation: vec4<f32>,
    mesh_scale: vec3<f32>,
    material_random: f32,
    id: u32,
    alive: u32,
}

struct VfxSpawnContext {
    delta: f32,
    tick: u32,
    seed: u32,
    playCycle: u32,
    particleId: u32,
    // The seconds of this play cycle at the end of the tick, with the warm-up. They stop in a pause.
    time: f32,
    // The same time in two parts, which keep their precision. See `vfx_loop_phase`.
    time_whole: u32,
    time_fract: f32,
    // The seconds of the whole scene or game, which no time scale or restart affects.
    world_time: f32,
    world_time_whole: u32,
    world_time_fract: f32,
}

struct VfxUpdateContext {
    delta: f32,
    tick: u32,
    seed: u32,
    playCycle: u32,
    particleId: u32,
    // The seconds of this play cycle at the end of the tick, with the warm-up. They stop in a pause.
    time: f32,
    // The same time in two parts, which keep their precision. See `vfx_loop_phase`.
    time_whole: u32,
    time_fract: f32,
    // The seconds of the whole scene or game, which no time scale or restart affects.
    world_time: f32,
    world_time_whole: u32,
    world_time_fract: f32,
}

// The format fixes this function, so that authors can rely on its values.
fn vfx_hash(value: u32) -> u32 {
    let once = (value ^ (value >> 16u)) * 0x045d9f3bu;
    let twice = (once ^ (once >> 16u)) * 0x045d9f3bu;
    return twice ^ (twice >> 16u);
}

// A number in [0, 1) that depends on nothing but its four words.
fn vfx_random_words(seed: u32, particleId: u32, tick: u32, sampleKey: u32) -> f32 {
#ifdef FORGEAX_VFX_STREAM
    return f32(vfx_hash(seed ^ vfx_hash(particleId) ^ vfx_hash(tick) ^ vfx_hash(sampleKey))) / 4294967296.0;
#else
    // Each word enters at its own depth, so no two commute or cancel. The seed enters both
    // branches, so that no seed's stream is another's shifted by some ids. The constants are
    // the fractions of the golden ratio and of the roots of 2 and 3; any odd ones would do.
    let who = vfx_hash(vfx_hash(seed + 0x9e3779b9u) + particleId);
    let when = vfx_hash(vfx_hash(vfx_hash(seed ^ 0x6a09e667u) + tick) + sampleKey * 0xbb67ae85u);
    return f32(vfx_hash(who + when) >> 8u) / 16777216.0;
#endif
}

fn vfx_random_spawn(ctx: VfxSpawnContext, sampleKey: u32) -> f32 {
    return vfx_random_words(ctx.seed, ctx.particleId, ctx.tick, sampleKey);
}

fn vfx_random_update(ctx: VfxUpdateContext, sampleKey: u32) -> f32 {
    return vfx_random_words(ctx.seed, ctx.particleId, ctx.tick, sampleKey);
}

// Moves particles by their velocity. Forces belong above it, and collisions below.
// @block "Move" in Motion
fn vfx_integrate(ctx: VfxUpdateContext, particle: ptr<function, VfxParticle>) {
    (*particle).position += (*particle).velocity * ctx.delta;
}

// A lifetime that never ends.
fn vfx_forever() -> f32 {
    return 3.0e38;
}

// Where a loop of `rate` rounds a second stands, from 0 to 1. Pass `ctx.time_whole` and `ctx.time_fract`, or the
// world's two. Unlike `fract(rate * ctx.time)`, it stays smooth after hours.
fn vfx_loop_phase(whole: u32, frac: f32, rate: f32, offset: f32) -> f32 {
    // The whole seconds are multiplied in 32-bit fixed point, where the overflow is the whole rounds.
    let rounds = u32(fract(rate) * 4294967296.0) * whole;
    return fract(f32(rounds >> 8u) / 16777216.0 + rate * frac + offset);
}

// The same as an angle, from 0 to 2 pi.
fn vfx_loop_angle(whole: u32, frac: f32, rate: f32, offset: f32) -> f32 {
    return vfx_loop_phase(whole, frac, rate, offset) * 6.283185307179586;
}

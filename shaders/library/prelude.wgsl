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
}

struct VfxUpdateContext {
    delta: f32,
    tick: u32,
    seed: u32,
    playCycle: u32,
    particleId: u32,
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

fn vfx_integrate(ctx: VfxUpdateContext, particle: ptr<function, VfxParticle>) {
    (*particle).position += (*particle).velocity * ctx.delta;
}

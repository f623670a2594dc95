// Every sampler of the set, chosen and placed by parameters, so that all share one pipeline.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::forces::rotate
#import emberscope::sample::{random_vec3, sample_circle}

struct VfxParameters {
    // How the direction is drawn, and how the distance is.
    way: u32,
    reach: u32,
    is_velocity: u32,
    angle: f32,
    inner: f32,
    height: f32,
    scale: f32,
    turn: vec4<f32>,
    centre: vec3<f32>,
}

fn tilted(turns: f32, angle: f32) -> vec3<f32> {
    return sample_circle(turns) * sin(angle) + vec3(0.0, cos(angle), 0.0);
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let set_up = forgeax_vfx_parameters;
    let u = random_vec3(ctx, 0u);
    let v = random_vec3(ctx, 3u);
    var ways = array(
        tilted(u.x, acos(mix(1.0, cos(set_up.angle), u.y))),
        sample_circle(u.x),
        (u * 2.0 - 1.0) * vec3(1.0, set_up.height, 1.0 + set_up.inner),
        vec3(u.x * 2.0 - 1.0, 0.0, 0.0),
        tilted(u.x, u.y * set_up.angle),
        normalize(u - 0.5),
        normalize(vec3(u.x - 0.5, u.y * 0.5, u.z - 0.5)),
        normalize(vec3(u.x - 0.5, 0.0, u.z - 0.5)),
        tilted(u.x, acos(mix(1.0, cos(set_up.angle), u.x))),
        sample_circle(u.x) * sqrt(u.x),
    );
    var reaches = array(
        1.0,
        mix(set_up.inner, 1.0, v.x),
        sqrt(mix(pow(set_up.inner + 1e-9, 2.0), 1.0, v.x)),
        pow(mix(pow(set_up.inner + 1e-9, 3.0), 1.0, v.x) + 1e-12, 1.0 / 3.0),
    );
    let lift = select(0.0, (v.y * 2.0 - 1.0) * set_up.height, set_up.way == 1u);
    let point = rotate(set_up.turn, ways[set_up.way] * reaches[set_up.reach] + vec3(0.0, lift, 0.0)) * set_up.scale + set_up.centre;
    (*p).position = select(point, vec3(0.0), set_up.is_velocity == 1u);
    (*p).velocity = select(vec3(0.0), point, set_up.is_velocity == 1u);
    (*p).lifetime = 0.03;
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {}

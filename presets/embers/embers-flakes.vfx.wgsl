// Burning flakes. Their Custom fields feed the material's hook, and sort the hottest to the top.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag, gravity, turbulence, wind}
#import emberscope::blocks::look::{fade, size_over_life}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{launch_in_cone, set_color, set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_random, particle_range, random_range}

// forgeax-vfx-default wind = vec3<f32>(0.35, 0, 0)
// forgeax-vfx-default turbulence = 1.3
struct VfxParameters {
    wind: vec3<f32>,
    turbulence: f32,
}

struct VfxCustom {
    heat: f32,
    burnt: f32,
}

// Flips a flake over and over, which makes it look narrow for a moment and fans its glow.
// @block "Flutter and burn" in Color
// @input speed 0..12 radians/s = 5.0
// @input heat 0..1 = 0.8
fn flutter_and_burn(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>, speed: f32, heat: f32) {
    let flip = (*p).age * speed;
    (*p).sprite_size.y = (*p).sprite_size.x * (0.3 + 0.7 * abs(cos(flip)));
    (*p).sprite_rotation = flip * 0.4 + (*p).material_random * 20.0;
    (*custom).heat = heat * (0.88 + 0.12 * sin(flip * 2.3));
    (*custom).burnt = life_fraction(p);
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    spawn_in_circle(ctx, p, 0u, 0.45, 1.0);
    launch_in_cone(ctx, p, 10u, vec3(0.0, 1.0, 0.0), 29.0, random_range(ctx, 20u, 0.5, 1.8));
    set_lifetime(ctx, p, random_range(ctx, 30u, 2.0, 4.0));
    set_color(ctx, p, vec4(0.08, 0.075, 0.07, 1.0), 1.0);
    offset_position(ctx, p, vec3(0.0, 0.15, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    gravity(ctx, p, -1.04);
    // The wind takes over from the still air as a flake gets away from the coals.
    drag(ctx, p, curve2(life_fraction(p), key(0.0, 1.6), key(1.0, 0.0)));
    wind(ctx, p, forgeax_vfx_parameters.wind, curve2(life_fraction(p), key(0.0, 0.0), key(1.0, 1.6)));
    turbulence(ctx, p, forgeax_vfx_parameters.turbulence, 0.83, 0.42);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, curve2(
        particle_random(ctx, 40u),
        smooth_key(0.0, 0.014, 0.0),
        smooth_key(1.0, 0.06, 0.138),
    ), 1.0);
    fade(ctx, p, 1.0, 0.03, 0.2);
    flutter_and_burn(ctx, p, custom, particle_range(ctx, 50u, 3.0, 8.0), curve2(
        life_fraction(p),
        key(0.0, 1.0),
        key(1.0, 0.45),
    ));
}

// Easing and gradients. Every `t` is clamped to the range from 0 to 1.
#define_import_path emberscope::curve

#import forgeax_vfx::prelude::VfxParticle

// How far through its life a particle is, from 0 to 1.
fn life_fraction(particle: ptr<function, VfxParticle>) -> f32 {
    return saturate((*particle).age / max((*particle).lifetime, 1e-9));
}

// 0 where `value` is `low` and 1 where it is `high`.
fn remap(value: f32, low: f32, high: f32) -> f32 {
    return saturate((value - low) / select(high - low, 1e-9, high == low));
}

// 0 where a particle's speed is `slow` and 1 where it is `fast`.
fn speed_fraction(particle: ptr<function, VfxParticle>, slow: f32, fast: f32) -> f32 {
    return remap(length((*particle).velocity), slow, fast);
}

// Starts slowly.
fn ease_in(t: f32) -> f32 {
    let s = saturate(t);
    return s * s * s;
}

// Ends slowly.
fn ease_out(t: f32) -> f32 {
    return 1.0 - ease_in(1.0 - t);
}

// Starts and ends slowly.
fn ease_in_out(t: f32) -> f32 {
    return smoothstep(0.0, 1.0, t);
}

// Rises to 1 over the first `rise` of `t`, and falls to 0 over the last `fall`.
fn fade_in_out(t: f32, rise: f32, fall: f32) -> f32 {
    return ease_in_out(remap(t, 0.0, rise)) * (1.0 - ease_in_out(remap(t, 1.0 - fall, 1.0)));
}

// Passes through three values, the middle one at `peak`.
fn curve_through(t: f32, start: f32, middle: f32, end: f32, peak: f32) -> f32 {
    return mix(mix(start, middle, remap(t, 0.0, peak)), end, remap(t, peak, 1.0));
}

// Passes through three colours, the middle one at `peak`.
fn gradient_three(t: f32, start: vec4<f32>, middle: vec4<f32>, end: vec4<f32>, peak: f32) -> vec4<f32> {
    return mix(mix(start, middle, remap(t, 0.0, peak)), end, remap(t, peak, 1.0));
}

// Passes through four colours, the inner two at `stops`.
fn gradient_four(t: f32, start: vec4<f32>, second: vec4<f32>, third: vec4<f32>, end: vec4<f32>, stops: vec2<f32>) -> vec4<f32> {
    let early = mix(mix(start, second, remap(t, 0.0, stops.x)), third, remap(t, stops.x, stops.y));
    return mix(early, end, remap(t, stops.y, 1.0));
}

// The glow of something hot: black at 0, through red and orange, to a bright yellow at 1.
fn heat_color(t: f32) -> vec3<f32> {
    let s = saturate(t);
    let squared = s * s;
    return vec3(6.0, 3.0 * s * sqrt(s), 0.9 * squared * squared) * squared;
}

// The pure colour at a place on the colour wheel; 0 and 1 are red.
fn hue_color(turns: f32) -> vec3<f32> {
    let away = abs(fract(turns + vec3(0.0, 2.0, 1.0) / 3.0) - 0.5);
    let pure = saturate(away * 6.0 - 1.0);
    return pure * pure;
}

// The one shading path of every particle, whether a rasteriser or a compute shader covers its pixels.
#define_import_path emberscope::engine::surface

#import emberscope::engine::light::{scattered_light, sunlit, wrapped_sun}
#import emberscope::engine::look::{AGE, COLOR, INPUTS, LIFETIME, RANDOM, field, look}
#import emberscope::engine::numbers::sane
#import emberscope::engine::texture::texel_at
#import emberscope::engine::view::{distance_at, view}
#import emberscope::material::VfxFragment

const ADDITIVE: u32 = 0u;
const CUTOUT: u32 = 2u;

@group(3) @binding(4) var depths: texture_depth_2d;

// What a particle hands to its pixels.
struct Surface {
    @builtin(position) clip: vec4<f32>,
    @location(0) color: vec4<f32>,
#ifdef BILLBOARD
    // Its centre in pixels, its distance ahead, and its frame.
    @location(1) @interpolate(flat) center: vec4<f32>,
    // The two rows that take pixels from the centre to corners.
    @location(2) @interpolate(flat) unfolding: vec4<f32>,
#else
    // A strip: how far along, its side times its half width, and its half width. A mesh: its uv.
    @location(1) mapping: vec3<f32>,
    @location(2) normal: vec3<f32>,
#endif
#ifdef LIT
    // The scattered light, and the share of the sun.
    @location(3) light: vec4<f32>,
#endif
#ifdef PLACED
    @location(4) point: vec3<f32>,
#endif
#ifdef HOOK
    @location(5) life: vec3<f32>,
    @location(6) first_input: vec4<f32>,
    @location(7) second_input: vec4<f32>,
    @location(8) third_input: vec4<f32>,
    @location(9) fourth_input: vec4<f32>,
#endif
}

fn particle_color(particle: u32) -> vec4<f32> {
    var color = field(particle, COLOR) * look.tint;
    if look.input_gain != 0.0 {
        color *= 0.35 + 0.65 * saturate(field(particle, INPUTS).x);
    }
    return color;
}

// All of a surface that does not depend on the kind of renderer.
fn surface_of(particle: u32, point: vec3<f32>) -> Surface {
    var made: Surface;
    made.color = particle_color(particle);
#ifdef LIT
    // A wide look at the shadow map lets a puff pass into shade gradually.
    made.light = vec4(scattered_light(point), sunlit(point, 24.0));
#endif
#ifdef PLACED
    made.point = point;
#endif
#ifdef HOOK
    made.life = vec3(field(particle, AGE).x, field(particle, LIFETIME).x, field(particle, RANDOM).x);
    made.first_input = field(particle, INPUTS);
    made.second_input = field(particle, INPUTS + 1u);
    made.third_input = field(particle, INPUTS + 2u);
    made.fourth_input = field(particle, INPUTS + 3u);
#endif
    return made;
}

// A vertex of a quad that is not drawn.
fn nowhere() -> Surface {
    var made: Surface;
    made.clip = vec4(2.0, 2.0, 2.0, 1.0);
    return made;
}

// One pixel, before the hook. `reach` runs from 0 at the middle to 1 where the falloff ends.
fn fragment_of(given: Surface, uv: vec2<f32>, corner: vec2<f32>, reach: f32, normal: vec3<f32>) -> VfxFragment {
    var made: VfxFragment;
    made.particle_color = given.color;
    made.texel = texel_at(uv);
    made.uv = uv;
    made.corner = corner;
    var color = given.color.rgb;
#ifdef LIT
    color *= given.light.rgb + given.light.a * wrapped_sun(normal);
#endif
#ifndef SHADED
    color += look.emissive;
#endif
#ifdef CORE
    // A pack's billboard glows most at its middle, where its clearcoat shines too.
    let core = 1.0 - smoothstep(0.0, 0.42, reach);
    color += look.pack_values[1].rgb * look.pack_values[1].w * (0.35 + 0.65 * core);
    color += core * saturate(look.pack_values[2].z) * (1.0 - 0.65 * clamp(look.pack_values[2].y, 0.04, 1.0));
#endif
    let falloff = 1.0 - smoothstep(look.falloff_start, look.falloff_start + abs(1.0 - look.falloff_start), reach);
    made.color = vec4(color, given.color.a * falloff) * made.texel;
#ifdef HOOK
    made.world_position = given.point;
    made.age = given.life.x;
    made.lifetime = given.life.y;
    made.random = given.life.z;
    made.inputs = array(given.first_input, given.second_input, given.third_input, given.fourth_input);
#endif
    return made;
}

// Fades a pixel that is `ahead` of the eye as it nears what is behind it.
fn soft_fade(pixel: vec2<f32>, ahead: f32) -> f32 {
#ifdef SOFT
    let depth = textureLoad(depths, min(vec2<u32>(pixel), textureDimensions(depths) - 1u), 0);
    return select(saturate((distance_at(depth) - ahead) / look.fade_distance), 1.0, depth == view.far_depth);
#else
    return 1.0;
#endif
}

// What is blended into the picture: finite, and premultiplied unless it is a cutout.
fn blended(color: vec4<f32>, fade: f32) -> vec4<f32> {
    // A texel of light without coverage arrives as a huge colour with a tiny alpha, so colours get room to be larger
    // than the picture can hold until the two are multiplied.
    let room = vec4(vec3(1024.0), 1.0);
    let kept = sane(color / room) * room;
    let alpha = select(min(kept.a, 1.0), kept.a, look.blend == ADDITIVE) * fade;
    let cover = select(alpha, 1.0, look.blend == CUTOUT);
    return sane(vec4(kept.rgb * cover, select(min(alpha, 1.0), step(0.5, alpha), look.blend == CUTOUT)));
}

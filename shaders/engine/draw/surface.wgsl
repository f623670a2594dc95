// Shades a particle's pixels. Every kind of renderer uses this module, whether the rasteriser or a compute shader
// covers the pixels.
#define_import_path emberscope::engine::surface

#import emberscope::engine::light::{scattered_light, sun_visibility, wrapped_light, wrapped_sun}
#import emberscope::engine::renderer_params::{AGE, COLOR, INPUTS, LIFETIME, RANDOM, job, read_field, renderer}
#import emberscope::engine::numbers::{clamp_to_f16_range, normalize_or}
#import emberscope::engine::texture::texel_at
#import emberscope::engine::view::{distance_at, towards_eye, view}
#import emberscope::material::VfxFragment
#ifdef MAP_PASS
#import emberscope::engine::map_pass::{begin_map_fragment, map_source, map_vertex, use_sprite_relief}
#endif
#ifdef LAYERED
#import emberscope::engine::layers::{
    brightness, distortion_direction, erode, mask_at, moved_uv, ramp_color, read_relief, with_relief,
}
#import emberscope::engine::maps::{
    emissive_map_image, follow_motion_vectors, mapped_normal, sample_frames, six_way_a_image, six_way_b_image,
}
#endif
#ifdef LIGHT_CUBE
#import emberscope::engine::light_cube::{light_along_normal, light_from_sides}
#endif

// These constants are the indices of variants of `source::Blend`.
const ADDITIVE: u32 = 0u;
const CUTOUT: u32 = 2u;

@group(3) @binding(4) var scene_depth_texture: texture_depth_2d;

// The values that the vertex stage passes to the fragment stage.
struct Surface {
    @builtin(position) clip: vec4<f32>,
#ifdef BILLBOARD
    @location(0) @interpolate(flat) color: vec4<f32>,
    // xy is the sprite's centre in pixels, z is its view depth, and w is its frame in the sprite sheet. For a decal, z is
    // 1 in the pass that adds its glow.
    @location(1) @interpolate(flat) center: vec4<f32>,
#ifdef BOXED
    // The columns of the matrix that `sprite_from_outside` returns.
    @location(2) @interpolate(flat) first_column: vec4<f32>,
    @location(10) @interpolate(flat) second_column: vec4<f32>,
    @location(11) @interpolate(flat) third_column: vec4<f32>,
#else
    // The two rows of the matrix that maps a pixel's offset from the centre to sprite coordinates, from -1 to 1.
    @location(2) @interpolate(flat) corner_from_pixel: vec4<f32>,
#ifdef TEXTURED
    // The result of `choose_sampling`, which is the same for all pixels of a sprite.
    @location(10) @interpolate(flat) sampling: vec4<f32>,
#endif
#endif
#ifdef LIGHT_CUBE
    // The result of `packed_light_cube`.
    @location(3) @interpolate(flat) side_light: vec3<u32>,
    @location(12) @interpolate(flat) top_light: vec3<u32>,
    @location(13) @interpolate(flat) front_light: vec3<u32>,
#endif
#ifdef DEPTH_MAP
    // The distance from the nearest value of the depth map to the farthest.
    @location(11) @interpolate(flat) thickness: f32,
#endif
#else
    @location(0) color: vec4<f32>,
    // For a strip, x is the position along it, y is the side times the half width, and z is the half width. For a mesh,
    // xy is the uv.
    @location(1) mapping: vec3<f32>,
    @location(2) normal: vec3<f32>,
#ifdef TILED_BY_LENGTH
    // The position along the strip, because `mapping.x` is then a length.
    @location(10) along: f32,
#endif
#endif
#ifdef LIT
    // rgb is the scattered light, and a is the fraction of the sun's light that arrives.
    @location(3) light: vec4<f32>,
#endif
#ifdef NEEDS_WORLD_POSITION
    @location(4) position: vec3<f32>,
#endif
#ifdef HOOK
    // The particle's age, its lifetime and its material random number.
    @location(5) life: vec3<f32>,
    @location(6) first_input: vec4<f32>,
    @location(7) second_input: vec4<f32>,
    @location(8) third_input: vec4<f32>,
    @location(9) fourth_input: vec4<f32>,
#endif
#ifdef MAP_PASS
    // The result of `map_vertex`.
    @location(15) map_values: vec4<f32>,
#endif
#ifdef LAYER_INPUTS
    // The seconds that images have scrolled for, the seed of the built-in noise, the share of the particle's life that
    // is left, and the strength of a distortion.
    @location(14) layer_inputs: vec4<f32>,
#endif
}

// The light that the current pixel gives off by itself. `base_fragment` sets it, and adds it to the colour unless that
// colour is an albedo which is lit later.
var<private> glow: vec3<f32>;
#ifdef DISTORTION
// The offset in pixels at which the current pixel looks up the picture behind it, where its alpha is 1.
var<private> shift: vec2<f32>;
#endif

fn particle_color(particle: u32) -> vec4<f32> {
    var color = read_field(particle, COLOR) * renderer.tint;
    if renderer.input_gain != 0.0 {
        color *= 0.35 + 0.65 * saturate(read_field(particle, INPUTS).x);
    }
    return color;
}

// Fills the parts of a `Surface` that do not depend on the kind of renderer.
fn base_surface(particle: u32, position: vec3<f32>) -> Surface {
    var result: Surface;
    result.color = particle_color(particle);
#ifdef MAP_PASS
    result.map_values = map_vertex(particle, position);
#endif
#ifdef LIT
    // A wide shadow filter lets a puff of smoke pass into shade gradually.
    result.light = vec4(scattered_light(position), sun_visibility(position, 24.0));
#endif
#ifdef NEEDS_WORLD_POSITION
    result.position = position;
#endif
#ifdef HOOK
    result.life = vec3(read_field(particle, AGE).x, read_field(particle, LIFETIME).x, read_field(particle, RANDOM).x);
    result.first_input = read_field(particle, INPUTS);
    result.second_input = read_field(particle, INPUTS + 1u);
    result.third_input = read_field(particle, INPUTS + 2u);
    result.fourth_input = read_field(particle, INPUTS + 3u);
#endif
#ifdef LAYER_INPUTS
    let age = read_field(particle, AGE).x;
    var motion = vec2(age, read_field(particle, RANDOM).x);
#ifdef RIBBON
    // All particles of a ribbon show one image, so they share its clock and its noise.
    motion = vec2(job.seconds, 0.0);
#endif
    result.layer_inputs =
        vec4(motion, 1.0 - age / max(read_field(particle, LIFETIME).x, 1e-6), renderer.distortion_strength * job.size_scale);
#endif
    return result;
}

#ifndef BILLBOARD
// Blends the results of `base_surface` for two particles at the same position.
fn mix_particles(first: Surface, second: Surface, share: f32) -> Surface {
    var result = first;
    result.color = mix(first.color, second.color, share);
#ifdef HOOK
    result.life = mix(first.life, second.life, share);
    result.first_input = mix(first.first_input, second.first_input, share);
    result.second_input = mix(first.second_input, second.second_input, share);
    result.third_input = mix(first.third_input, second.third_input, share);
    result.fourth_input = mix(first.fourth_input, second.fourth_input, share);
#endif
#ifdef LAYER_INPUTS
    result.layer_inputs = mix(first.layer_inputs, second.layer_inputs, share);
#endif
    return result;
}

// Interpolates between three vertices of one particle, as the rasteriser would.
fn interpolate(a: Surface, b: Surface, c: Surface, weights: vec3<f32>) -> Surface {
    var result = a;
    result.color = mat3x4(a.color, b.color, c.color) * weights;
    result.mapping = mat3x3(a.mapping, b.mapping, c.mapping) * weights;
    result.normal = mat3x3(a.normal, b.normal, c.normal) * weights;
#ifdef TILED_BY_LENGTH
    result.along = dot(vec3(a.along, b.along, c.along), weights);
#endif
#ifdef MAP_PASS
    result.map_values = mat3x4(a.map_values, b.map_values, c.map_values) * weights;
#endif
#ifdef LIT
    result.light = mat3x4(a.light, b.light, c.light) * weights;
#endif
#ifdef NEEDS_WORLD_POSITION
    result.position = mat3x3(a.position, b.position, c.position) * weights;
#endif
    return result;
}
#endif

// Returns a vertex outside the clip volume, for a primitive that must not be drawn.
fn culled_vertex() -> Surface {
    var result: Surface;
    result.clip = vec4(2.0, 2.0, 2.0, 1.0);
    return result;
}

fn is_culled(vertex: Surface) -> bool {
    return all(vertex.clip == culled_vertex().clip);
}

// Returns the light that falls on a pixel of a billboard or a strip, unless six-way maps light it.
fn smoke_light(surface: Surface, uv: vec2<f32>, normal: vec3<f32>) -> vec3<f32> {
#ifdef LIGHT_CUBE
    return light_along_normal(array(surface.side_light, surface.top_light, surface.front_light), mapped_normal(uv));
#else ifdef LIT
#ifdef RELIEF
    let tilted = with_relief(faceForward(normal, -towards_eye(surface.position), normal), surface.position);
    return wrapped_light(surface.position, tilted) + surface.light.a * wrapped_sun(tilted);
#else
    return surface.light.rgb + surface.light.a * wrapped_sun(normal);
#endif
#else
    return vec3(1.0);
#endif
}

// Builds the fragment hook's input for one pixel. `edge_distance` runs from 0 at the centre to 1 where the falloff
// ends.
fn base_fragment(
    surface: Surface, uv: vec2<f32>, corner: vec2<f32>, edge_distance: f32, normal: vec3<f32>,
) -> VfxFragment {
    var texture_uv = uv;
#ifdef MOVED_UV
    texture_uv = moved_uv(uv, renderer.texture_uv, surface.layer_inputs.x);
#endif
#ifdef MOTION_VECTORS
    follow_motion_vectors(texture_uv);
#endif
#ifdef RELIEF
    read_relief(texture_uv);
#endif
    var result: VfxFragment;
    result.particle_color = surface.color;
    result.texel = texel_at(texture_uv);
    result.uv = uv;
    result.corner = corner;
#ifdef MAP_PASS
#ifdef RELIEF
    begin_map_fragment(surface.map_values, edge_distance, with_relief(normal, surface.position));
#else
    begin_map_fragment(surface.map_values, edge_distance, normal);
#endif
#ifdef LIGHT_CUBE
    use_sprite_relief(texture_uv);
#endif
#endif

    // This is the material's picture, before the particle's colour and the light.
    var picture = result.texel;
    if renderer.falloff_start < 1.0 {
        picture.a *= 1.0 - smoothstep(renderer.falloff_start, 1.0, edge_distance);
    }
#ifdef MASK
    var mask_uv = uv;
#ifdef TILED_BY_LENGTH
    // The mask shapes the whole strip, while the texture repeats under it.
    mask_uv.x = corner.x * 0.5 + 0.5;
#endif
    picture.a *= mask_at(mask_uv, surface.layer_inputs.x, surface.layer_inputs.y);
#endif
#ifdef SIX_WAY
    let first = sample_frames(six_way_a_image, texture_uv);
    let second = sample_frames(six_way_b_image, texture_uv);
    var color = surface.color.rgb * light_from_sides(array(surface.side_light, surface.top_light, surface.front_light),
        vec3(first.rg, second.b), vec3(second.rg, first.b));
#ifndef TEXTURED
    picture.a *= first.a;
#endif
#ifdef COLOR_RAMP
    glow = renderer.emissive * ramp_color(second.a);
#else
    glow = renderer.emissive * second.a;
#endif
#else
    var color = surface.color.rgb * smoke_light(surface, texture_uv, normal);
#ifdef COLOR_RAMP
    picture = vec4(ramp_color(brightness(picture.rgb) * picture.a), picture.a);
#endif
    glow = renderer.emissive * picture.rgb;
#endif
#ifdef EMISSIVE_MAP
    glow = renderer.emissive * sample_frames(emissive_map_image, texture_uv).rgb;
#endif
#ifdef PREMULTIPLIED_GLOW
    // The blend multiplies the glow by alpha again, so a glow over clear pixels needs a little alpha to get through.
    picture.a = max(picture.a, select(0.0, 1e-3, any(glow > vec3(0.0))));
    glow /= max(picture.a, 1e-3);
#endif
#ifdef PACK_CORE_GLOW
    // A pack's billboard glows most at its middle, where its clearcoat shines too.
    let core = 1.0 - smoothstep(0.0, 0.42, edge_distance);
    color += renderer.pack_values[1].rgb * renderer.pack_values[1].w * (0.35 + 0.65 * core);
    color += core * saturate(renderer.pack_values[2].z) * (1.0 - 0.65 * clamp(renderer.pack_values[2].y, 0.04, 1.0));
#endif
    var alpha = surface.color.a;
#ifdef EROSION
    let is_by_life = renderer.erodes_by_life != 0u;
    let eroded = erode(uv, surface.layer_inputs.x, surface.layer_inputs.y, select(alpha, surface.layer_inputs.z, is_by_life));
    alpha = select(max(alpha, 1.0), alpha, is_by_life) * eroded.coverage;
    glow += renderer.edge_color * eroded.edge;
#endif
#ifdef RIM
    let facing_eye = abs(dot(normal, normalize_or(towards_eye(surface.position), normal)));
    let rim = pow(max(1.0 - facing_eye, 1e-6), renderer.rim_power);
    glow += renderer.rim_color * rim;
    alpha *= mix(1.0, rim, renderer.rim_clear);
#endif
#ifdef DISTORTION
    let pixels_per_unit = view.focal_length.y / (view.clip_from_world * vec4(surface.position, 1.0)).w;
    shift = distortion_direction(texture_uv, surface.layer_inputs.x, surface.layer_inputs.y)
        * min(surface.layer_inputs.w * pixels_per_unit, view.size.y);
#endif
    result.color = vec4(color, alpha) * picture;
#ifndef COLOR_IS_ALBEDO
    result.color += vec4(glow, 0.0);
#endif
#ifdef HOOK
    result.world_position = surface.position;
    result.age = surface.life.x;
    result.lifetime = surface.life.y;
    result.random = surface.life.z;
    result.inputs = array(surface.first_input, surface.second_input, surface.third_input, surface.fourth_input);
#endif
    return result;
}

// Returns the depth of the scene at a pixel. Where the host has no depth that can be read, the texture is a single texel.
fn scene_depth_at(pixel: vec2<u32>) -> f32 {
    return textureLoad(scene_depth_texture, min(pixel, textureDimensions(scene_depth_texture) - 1u), 0);
}

// Returns the soft-particle factor, which fades a pixel as it nears the scene's surface behind it.
fn soft_fade(scene_depth: f32, view_depth: f32) -> f32 {
#ifdef SOFT
    return select(saturate((distance_at(scene_depth) - view_depth) / renderer.fade_distance), 1.0, scene_depth == view.far_depth);
#else
    return 1.0;
#endif
}

// Returns the colour that is blended into the target. The colour is finite, and is premultiplied unless the material is
// a cutout.
fn blend_source(color: vec4<f32>, fade: f32) -> vec4<f32> {
    // A texel that adds light without coverage arrives as a huge colour with a tiny alpha. Colours therefore get
    // headroom above what the target can hold, until the two have been multiplied.
    let headroom = vec4(vec3(1024.0), 1.0);
    let clamped = clamp_to_f16_range(color / headroom) * headroom;
    let alpha = select(min(clamped.a, 1.0), clamped.a, renderer.blend == ADDITIVE) * fade;
#ifdef DISTORTION
    // A shift may be negative and light may not, so the shift is stored as 2 * rg - b. Alpha is never quite 0, which
    // tells `warp.wgsl` that nothing hides the particle here.
    let reach = max(abs(shift.x), abs(shift.y));
    return clamp_to_f16_range(vec4(vec3((shift + reach) * 0.5, reach) * alpha, max(alpha, 1.0 / 1024.0)));
#else
    let premultiplier = select(alpha, 1.0, renderer.blend == CUTOUT);
#ifdef ALPHA_TEST
    let coverage = step(0.5, alpha);
#else
    let coverage = select(min(alpha, 1.0), 1.0, renderer.blend == CUTOUT);
#endif
    let source = clamp_to_f16_range(vec4(clamped.rgb * premultiplier, coverage));
#ifdef MAP_PASS
    return map_source(source, renderer.blend == ADDITIVE, renderer.blend == CUTOUT);
#else
    return source;
#endif
#endif
}

// The deferred lighting pass. One thread shades one pixel of the G-buffer, or draws the sky if the pixel is empty.

#import emberscope::engine::gbuffer::{GBuffer, unpacked_occlusion, unpacked_surface}
#import emberscope::engine::light::{lights, environment_light}
#import emberscope::engine::numbers::clamp_to_f16_range
#import emberscope::engine::stage_light::{add_haze, backdrop, panorama_color, shade_stage_surface}
#import emberscope::engine::view::{ray_through, view}
#import forgeax_vfx::prelude::vfx_hash

@group(0) @binding(0) var albedos: texture_2d<f32>;
@group(0) @binding(1) var normals: texture_2d<f32>;
@group(0) @binding(2) var emissives: texture_2d<f32>;
@group(0) @binding(3) var lit: texture_storage_2d<rgba16float, write>;
// What decals paint over the albedo, premultiplied. Without decals, it is one clear texel.
@group(0) @binding(4) var decals: texture_2d<f32>;
@group(3) @binding(4) var depths: texture_depth_2d;

// Hashes a grid cell to a pseudo-random number from 0 to 1.
fn hash_to_unit(cell: vec3<u32>) -> f32 {
    return f32(vfx_hash(vfx_hash(vfx_hash(cell.x + 1u) + cell.y) + cell.z) >> 8u) / 16777216.0;
}

fn sky_color(direction: vec3<f32>) -> vec3<f32> {
    if backdrop.has_panorama != 0u {
        return panorama_color(direction, 1.0 / view.focal_length.y);
    }
    let sun_disc = smoothstep(0.99975, 0.99985, dot(direction, lights.to_sun)) * 12.0;
    // One cell in fifty holds a star, at its middle.
    let cells = (direction + 1.0) * 150.0;
    let star_intensity = saturate((hash_to_unit(vec3<u32>(cells)) - 0.98) * 50.0);
    let star = star_intensity * star_intensity * star_intensity * saturate(1.0 - length(fract(cells) - 0.5) * 3.0) * saturate(direction.y * 6.0);
    return environment_light(direction) + lights.sun * sun_disc * f32(direction.y > 0.0) + star * backdrop.star_brightness;
}

// Returns a pixel of the G-buffer under its decals. Paint is matt, and what its colour has above 1 glows.
fn painted_surface(pixel: vec2<u32>) -> GBuffer {
    let paint = textureLoad(decals, min(pixel, textureDimensions(decals) - 1u), 0);
    let bare = 1.0 - paint.a;
    let albedo = textureLoad(albedos, pixel, 0);
    let normal = textureLoad(normals, pixel, 0);
    let reflected = min(paint.rgb, vec3(paint.a));
    // An unlit surface shows its paint as it is.
    let emitted = select(paint.rgb - reflected, paint.rgb, all(normal.xyz == vec3(0.0)));
    return GBuffer(vec4(albedo.rgb * bare + reflected, albedo.a), vec4(normal.xyz, normal.a * bare + 0.9 * paint.a),
        textureLoad(emissives, pixel, 0) * bare + vec4(emitted, 0.0));
}

@compute @workgroup_size(8, 8)
fn light_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    let pixel = thread.xy;
    if any(pixel >= textureDimensions(lit)) {
        return;
    }
    let ray = ray_through(vec2<f32>(pixel) + 0.5);
    let direction = normalize(ray);
    let depth = textureLoad(depths, pixel, 0);
    let has_sky = f32(backdrop.has_sky);
    var color: vec3<f32>;
    if depth > 0.0 {
        let surface = painted_surface(pixel);
        let offset = ray * view.near / depth;
        color = surface.emissive.rgb;
        if any(surface.normal.xyz != vec3(0.0)) {
            color += shade_stage_surface(unpacked_surface(surface), unpacked_occlusion(surface), view.eye + offset, -direction);
        }
        color = add_haze(color, offset);
    } else {
        color = sky_color(direction) * has_sky;
    }
    // Dithering by about one 8-bit step keeps smooth gradients from banding.
    color += (hash_to_unit(thread) - 0.5) * 0.007 * sqrt(max(color, vec3(0.0))) * has_sky;
    textureStore(lit, pixel, clamp_to_f16_range(vec4(color, max(has_sky, f32(depth > 0.0)))));
}

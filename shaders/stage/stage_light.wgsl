// Lights the stage's surfaces. To the lights that the particles share, it adds the shadows of the whole level, the
// models' own lights and the panorama.
#define_import_path emberscope::engine::stage_light

#import emberscope::engine::light::{PI, PointLight, SurfaceMaterial, environment_light, lights, point_light_at, reflectance}
#import emberscope::engine::light::{shade_by_point_lights, shade_by_sky, shade_by_surroundings, shadow_map, surface_shadow}
#import emberscope::engine::view::view

// The layout matches `stage::sky::Backdrop` in Rust.
struct Backdrop {
    far_shadow_from_world: mat4x4<f32>,
    // The panorama's average light around a normal, as the coefficients of the polynomial in `panorama_ambient`.
    ambient_harmonics: array<vec4<f32>, 9>,
    // The width of a texel of the far shadow map, which is 0 if the near one covers everything.
    far_shadow_texel: f32,
    floor_height: f32,
    star_brightness: f32,
    has_sky: u32,
    has_haze: u32,
    has_panorama: u32,
    model_light_count: u32,
    // The point lights before this one stand in for the models' lights on particles, so surfaces skip them.
    first_point_light: u32,
}

// A light of a model's file. The layout matches `stage::models::lights::ModelLight` in Rust.
struct ModelLight {
    // A directional light has a range of 0.
    source: PointLight,
    direction: vec3<f32>,
    // The cone lets through the square of `saturate(cosine * cone_scale + cone_offset)`.
    cone_scale: f32,
    cone_offset: f32,
}

@group(2) @binding(0) var<uniform> backdrop: Backdrop;
@group(2) @binding(1) var far_shadow_map: texture_depth_2d;
@group(2) @binding(2) var<storage> model_lights: array<ModelLight>;
@group(2) @binding(3) var panorama: texture_2d<f32>;
// A small copy of the panorama without its sun.
@group(2) @binding(4) var reflections: texture_2d<f32>;
@group(2) @binding(5) var panorama_sampler: sampler;

// Samples an equirectangular image, whose middle is towards -Z, blurred over `angle` radians.
fn sample_equirectangular(image: texture_2d<f32>, direction: vec3<f32>, angle: f32) -> vec3<f32> {
    let uv = vec2(0.5 + atan2(direction.x, 1e-9 - direction.z) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
    let level = log2(max(angle * f32(textureDimensions(image).y) / PI, 1.0));
    return textureSampleLevel(image, panorama_sampler, uv, level).rgb;
}

fn panorama_color(direction: vec3<f32>, angle: f32) -> vec3<f32> {
    return sample_equirectangular(panorama, direction, angle);
}

// The terms are in the order of `harmonics` in `stage::panorama`.
fn panorama_ambient(n: vec3<f32>) -> vec3<f32> {
    let c = backdrop.ambient_harmonics;
    let sum = c[0] + c[1] * n.x + c[2] * n.y + c[3] * n.z + c[4] * n.x * n.y + c[5] * n.y * n.z + c[6] * n.z * n.x
        + c[7] * (3.0 * n.y * n.y - 1.0) + c[8] * (n.x * n.x - n.z * n.z);
    return max(sum.rgb, vec3(0.0));
}

fn shade_by_panorama(shading: SurfaceMaterial, to_eye: vec3<f32>) -> vec3<f32> {
    let reflection = reflect(-to_eye, shading.normal);
    let blurred = sample_equirectangular(reflections, reflection, 2.0 * shading.roughness * shading.roughness);
    let mirrored = mix(blurred, panorama_ambient(reflection), smoothstep(0.4, 0.8, shading.roughness));
    return shade_by_surroundings(shading, to_eye, panorama_ambient(shading.normal), mirrored);
}

// Returns the fraction of the sun's light that reaches a surface. The far map takes over at the near one's edge.
fn stage_shadow(shading: SurfaceMaterial, position: vec3<f32>) -> f32 {
    let near = surface_shadow(shadow_map, lights.shadow_from_world, lights.shadow_texel, shading, position);
    let from_middle = abs((lights.shadow_from_world * vec4(position, 1.0)).xy);
    let far_share = smoothstep(0.85, 0.97, max(from_middle.x, from_middle.y));
    if backdrop.far_shadow_texel == 0.0 || far_share == 0.0 {
        return near;
    }
    let far = surface_shadow(far_shadow_map, backdrop.far_shadow_from_world, backdrop.far_shadow_texel, shading, position);
    return mix(near, far, far_share);
}

fn shade_by_model_lights(shading: SurfaceMaterial, position: vec3<f32>, to_eye: vec3<f32>) -> vec3<f32> {
    var sum = vec3(0.0);
    for (var index = 0u; index < backdrop.model_light_count; index++) {
        let light = model_lights[index];
        let offset = light.source.position - position;
        if light.source.range == 0.0 {
            sum += light.source.color * reflectance(shading, to_eye, -light.direction);
        } else if dot(offset, offset) < light.source.range * light.source.range {
            let to_light = normalize(offset + 1e-6);
            let cone = saturate(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset);
            sum += point_light_at(light.source, offset) * cone * cone * reflectance(shading, to_eye, to_light);
        }
    }
    return sum;
}

// Returns all the light that a surface reflects towards the eye. It gets the share `occlusion` of the ambient light.
fn shade_stage_surface(shading: SurfaceMaterial, occlusion: f32, position: vec3<f32>, to_eye: vec3<f32>) -> vec3<f32> {
    var surroundings: vec3<f32>;
    if backdrop.has_panorama != 0u {
        surroundings = shade_by_panorama(shading, to_eye);
    } else {
        surroundings = shade_by_sky(shading, to_eye);
    }
    return lights.sun * stage_shadow(shading, position) * reflectance(shading, to_eye, lights.to_sun)
        + shade_by_point_lights(shading, position, to_eye, backdrop.first_point_light)
        + shade_by_model_lights(shading, position, to_eye) + surroundings * occlusion;
}

// Blends a colour at `offset` from the eye into the horizon, which hides the end of the studio's floor. The haze
// starts further away for a camera that is high up.
fn add_haze(color: vec3<f32>, offset: vec3<f32>) -> vec3<f32> {
    let start = 12.0 + 3.0 * abs(view.eye.y - backdrop.floor_height);
    let haze = (1.0 - exp(-max(length(offset) - start, 0.0) / (start * 4.0))) * f32(backdrop.has_haze);
    let direction = normalize(offset);
    let level = normalize(vec3(direction.x, 1e-4, direction.z));
    if backdrop.has_panorama != 0u {
        return mix(color, sample_equirectangular(reflections, level, 0.2), haze);
    }
    return mix(color, environment_light(level), haze);
}

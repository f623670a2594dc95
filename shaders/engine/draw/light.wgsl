// Declares the host's lights, and computes how they light solid surfaces and smoke.
#define_import_path emberscope::engine::light

const PI: f32 = 3.141592654;

// The Rust side is `engine::draw::PointLight`.
struct PointLight {
    position: vec3<f32>,
    // The radius of the light source, which keeps its brightness finite up close.
    radius: f32,
    color: vec3<f32>,
    // The distance at which the light has faded to nothing.
    range: f32,
}

// The Rust side is `engine::draw::lights::GpuLights`.
struct Lights {
    shadow_from_world: mat4x4<f32>,
    to_sun: vec3<f32>,
    // The width of a shadow texel, in world units.
    shadow_texel: f32,
    sun: vec3<f32>,
    zenith: vec3<f32>,
    horizon: vec3<f32>,
    ground: vec3<f32>,
    point_light_count: u32,
    // The host's point lights come first, followed by those that `particle_light.wgsl` makes from particles.
    point_lights: array<PointLight, 48>,
}

@group(3) @binding(1) var<uniform> lights: Lights;
@group(3) @binding(2) var shadow_map: texture_depth_2d;
@group(3) @binding(3) var shadow_sampler: sampler_comparison;

// The material properties of one point on a surface.
struct SurfaceMaterial {
    albedo: vec3<f32>,
    normal: vec3<f32>,
    roughness: f32,
    metallic: f32,
    receives_shadows: bool,
}

// Returns the lit fraction of four taps that lie `spread` texels from a point in a shadow map's clip space.
fn filtered_shadow(map: texture_depth_2d, shadow_position: vec3<f32>, spread: f32) -> f32 {
    let uv = shadow_position.xy * vec2(0.5, -0.5) + 0.5;
    let offset = spread / f32(textureDimensions(map).x) * vec2(0.9, 0.35);
    let depth = saturate(shadow_position.z);
    let sum = textureSampleCompareLevel(map, shadow_sampler, uv + offset, depth)
        + textureSampleCompareLevel(map, shadow_sampler, uv - offset, depth)
        + textureSampleCompareLevel(map, shadow_sampler, uv + vec2(-offset.y, offset.x), depth)
        + textureSampleCompareLevel(map, shadow_sampler, uv + vec2(offset.y, -offset.x), depth);
    return select(1.0, sum * 0.25, all(abs(shadow_position.xy) < vec2(0.99)));
}

// Returns the fraction of the sun's light that reaches a point, from four shadow map taps `spread` texels away.
fn sun_visibility(position: vec3<f32>, spread: f32) -> f32 {
    return filtered_shadow(shadow_map, (lights.shadow_from_world * vec4(position, 1.0)).xyz, spread);
}

// Returns the light of the sky or the ground in one direction, without the sun's disc.
fn environment_light(direction: vec3<f32>) -> vec3<f32> {
    let sky = mix(lights.zenith, lights.horizon, exp(-5.0 * max(direction.y, 0.0)));
    // Haze scatters forwards, so the sky is brighter around the sun.
    let sun_alignment = dot(direction, lights.to_sun) * 0.5 + 0.5;
    let haze = lights.sun * 0.07 * pow(max(sun_alignment, 1e-6), 10.0) * exp(-3.0 * max(direction.y, 0.0));
    return mix(lights.ground, sky + haze, exp(8.0 * min(direction.y, 0.0)));
}

// Approximates the average light of the sky and the ground over the hemisphere around `normal`.
fn ambient(normal: vec3<f32>) -> vec3<f32> {
    return mix(lights.ground, mix(lights.zenith, lights.horizon, 0.45), normal.y * 0.5 + 0.5);
}

// Returns a point light's inverse-square falloff, windowed so that it reaches zero at the light's range.
fn point_light_at(point_light: PointLight, offset: vec3<f32>) -> vec3<f32> {
    let distance_squared = dot(offset, offset);
    let window = saturate(1.0 - distance_squared / (point_light.range * point_light.range));
    return point_light.color * window * window / (distance_squared + point_light.radius * point_light.radius);
}

// Returns F0, the specular reflectance at normal incidence.
fn specular_color(shading: SurfaceMaterial) -> vec3<f32> {
    return mix(vec3(0.04), shading.albedo, shading.metallic);
}

// Evaluates the BRDF times the cosine of the light's angle. The BRDF is Lambert plus GGX, with the linear approximation
// of Smith's visibility term and Schlick's Fresnel term.
fn reflectance(shading: SurfaceMaterial, to_eye: vec3<f32>, to_light: vec3<f32>) -> vec3<f32> {
    let half_vector = normalize(to_eye + to_light + 1e-6);
    let n_dot_l = saturate(dot(shading.normal, to_light));
    let n_dot_v = max(dot(shading.normal, to_eye), 1e-3);
    let n_dot_h = saturate(dot(shading.normal, half_vector));
    let alpha = shading.roughness * shading.roughness;
    let sqrt_distribution = alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0);
    let visibility = 0.5 / mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha);
    let fresnel = mix(specular_color(shading), vec3(1.0), pow(max(1.0 - dot(half_vector, to_eye), 1e-6), 5.0));
    return (shading.albedo * (1.0 - shading.metallic) + fresnel * sqrt_distribution * sqrt_distribution * visibility)
        * n_dot_l / PI;
}

// Returns the fraction of the sun's light that reaches a surface, given a shadow map, its matrix and the width of its
// texels. The map is sampled a little off the surface, along the normal, to avoid shadow acne.
fn surface_shadow(
    map: texture_depth_2d, shadow_from_world: mat4x4<f32>, texel: f32, shading: SurfaceMaterial, position: vec3<f32>,
) -> f32 {
    let shadow_position = shadow_from_world * vec4(position + shading.normal * texel * 2.5, 1.0);
    return select(1.0, filtered_shadow(map, shadow_position.xyz, 1.2), shading.receives_shadows);
}

// Returns the light that a surface reflects towards the eye from the point lights, from the index `first` on.
fn shade_by_point_lights(shading: SurfaceMaterial, position: vec3<f32>, to_eye: vec3<f32>, first: u32) -> vec3<f32> {
    var sum = vec3(0.0);
    for (var index = first; index < lights.point_light_count; index++) {
        let offset = lights.point_lights[index].position - position;
        sum += point_light_at(lights.point_lights[index], offset)
            * reflectance(shading, to_eye, normalize(offset + 1e-6));
    }
    return sum;
}

// Returns the light that a surface reflects towards the eye from its surroundings. `diffuse` is their average light
// around the normal, and `mirrored` their light in the mirror direction, blurred as the roughness asks.
fn shade_by_surroundings(shading: SurfaceMaterial, to_eye: vec3<f32>, diffuse: vec3<f32>, mirrored: vec3<f32>) -> vec3<f32> {
    let grazing = pow(max(1.0 - dot(shading.normal, to_eye), 1e-6), 5.0) * (1.0 - shading.roughness) * 0.5;
    return shading.albedo * (1.0 - shading.metallic) * diffuse + mirrored * mix(specular_color(shading), vec3(1.0), grazing);
}

// Returns the light that a surface reflects towards the eye from the sky and the ground.
fn shade_by_sky(shading: SurfaceMaterial, to_eye: vec3<f32>) -> vec3<f32> {
    let reflection = reflect(-to_eye, shading.normal);
    let mirrored = mix(environment_light(reflection), ambient(reflection), shading.roughness);
    return shade_by_surroundings(shading, to_eye, ambient(shading.normal), mirrored);
}

// Returns the light that a surface reflects towards the eye from the sun, the point lights and the sky.
fn shade_surface(shading: SurfaceMaterial, position: vec3<f32>, to_eye: vec3<f32>) -> vec3<f32> {
    let shadow_factor = surface_shadow(shadow_map, lights.shadow_from_world, lights.shadow_texel, shading, position);
    return lights.sun * shadow_factor * reflectance(shading, to_eye, lights.to_sun)
        + shade_by_point_lights(shading, position, to_eye, 0u) + shade_by_sky(shading, to_eye);
}

// Returns the light of a surface under a clearcoat, given the light `below` the coat. The coat is a clear dielectric
// with a roughness of its own. It adds its reflection, and lets through what it does not reflect.
fn add_clearcoat(
    below: vec3<f32>, shading: SurfaceMaterial, strength: f32, roughness: f32, position: vec3<f32>, to_eye: vec3<f32>,
) -> vec3<f32> {
    let coat = SurfaceMaterial(vec3(0.0), shading.normal, clamp(roughness, 0.04, 1.0), 0.0, shading.receives_shadows);
    let fresnel = mix(0.04, 1.0, pow(max(1.0 - saturate(dot(shading.normal, to_eye)), 1e-6), 5.0));
    return mix(below, below * (1.0 - fresnel) + shade_surface(coat, position, to_eye), saturate(strength));
}

// Returns the ambient light and the point lights' light at a point, for smoke that scatters equally in all directions.
fn scattered_light(position: vec3<f32>) -> vec3<f32> {
    var sum = ambient(vec3(0.0, 0.5, 0.0));
    for (var index = 0u; index < lights.point_light_count; index++) {
        sum += point_light_at(lights.point_lights[index], lights.point_lights[index].position - position) * 0.5 / PI;
    }
    return sum;
}

// Returns the share of a light that smoke sends to the eye, given the cosine between its normal and the light. The light
// shines through the smoke as well as on it.
fn wrap_lighting(cosine: f32) -> f32 {
    let wrapped = cosine * 0.4 + 0.6;
    return wrapped * wrapped / PI;
}

fn wrapped_sun(normal: vec3<f32>) -> vec3<f32> {
    return lights.sun * wrap_lighting(dot(normal, lights.to_sun));
}

// Returns the light of the sky and the point lights on smoke with this normal.
fn wrapped_light(position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    var sum = ambient(normal);
    for (var index = 0u; index < lights.point_light_count; index++) {
        let offset = lights.point_lights[index].position - position;
        sum += point_light_at(lights.point_lights[index], offset) * wrap_lighting(dot(normal, normalize(offset + 1e-6)));
    }
    return sum;
}

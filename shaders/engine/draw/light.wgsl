// The host's lights, and how they fall on surfaces and on smoke.
#define_import_path emberscope::engine::light

const PI: f32 = 3.141592654;

// Its Rust twin is `engine::draw::PointLight`.
struct PointLight {
    position: vec3<f32>,
    // Its size, which keeps it finite up close.
    radius: f32,
    color: vec3<f32>,
    // Where it has faded to nothing.
    range: f32,
}

// Its Rust twin is `engine::draw::lights::GpuLights`.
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
    // The host's own, and then those that `glow.wgsl` makes from particles.
    point_lights: array<PointLight, 48>,
}

@group(3) @binding(1) var<uniform> lights: Lights;
@group(3) @binding(2) var shadow_map: texture_depth_2d;
@group(3) @binding(3) var shadow_sampler: sampler_comparison;

struct Shading {
    albedo: vec3<f32>,
    normal: vec3<f32>,
    roughness: f32,
    metallic: f32,
    takes_shadow: bool,
}

// The share of the sun that reaches a point, averaged over `spread` texels to each side.
fn sunlit(point: vec3<f32>, spread: f32) -> f32 {
    let seen = (lights.shadow_from_world * vec4(point, 1.0)).xyz;
    let uv = seen.xy * vec2(0.5, -0.5) + 0.5;
    let offset = spread / f32(textureDimensions(shadow_map).x) * vec2(0.9, 0.35);
    let depth = saturate(seen.z);
    let sum = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + offset, depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv - offset, depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2(-offset.y, offset.x), depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2(offset.y, -offset.x), depth);
    return select(1.0, sum * 0.25, all(abs(seen.xy) < vec2(0.99)));
}

// The sky and the ground in one direction, without the sun's disc.
fn surroundings(direction: vec3<f32>) -> vec3<f32> {
    let sky = mix(lights.zenith, lights.horizon, exp(-5.0 * max(direction.y, 0.0)));
    // Haze scatters forwards, so the sky is brighter around the sun.
    let towards = dot(direction, lights.to_sun) * 0.5 + 0.5;
    let haze = lights.sun * 0.07 * pow(max(towards, 1e-6), 10.0) * exp(-3.0 * max(direction.y, 0.0));
    return mix(lights.ground, sky + haze, exp(8.0 * min(direction.y, 0.0)));
}

// The average of the surroundings over the half that faces `normal`.
fn ambient(normal: vec3<f32>) -> vec3<f32> {
    return mix(lights.ground, mix(lights.zenith, lights.horizon, 0.45), normal.y * 0.5 + 0.5);
}

// Inverse-square light, eased to nothing at the light's range.
fn point_light_at(point_light: PointLight, offset: vec3<f32>) -> vec3<f32> {
    let squared = dot(offset, offset);
    let window = saturate(1.0 - squared / (point_light.range * point_light.range));
    return point_light.color * window * window / (squared + point_light.radius * point_light.radius);
}

fn facing_reflectance(shading: Shading) -> vec3<f32> {
    return mix(vec3(0.04), shading.albedo, shading.metallic);
}

// Lambert plus GGX, with Smith's visibility in its linear approximation and Schlick's Fresnel term.
fn reflected(shading: Shading, to_eye: vec3<f32>, to_light: vec3<f32>) -> vec3<f32> {
    let halfway = normalize(to_eye + to_light + 1e-6);
    let lit = saturate(dot(shading.normal, to_light));
    let seen = max(dot(shading.normal, to_eye), 1e-3);
    let aligned = saturate(dot(shading.normal, halfway));
    let width = shading.roughness * shading.roughness;
    let lobe = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    let visibility = 0.5 / mix(2.0 * lit * seen, lit + seen, width);
    let fresnel = mix(facing_reflectance(shading), vec3(1.0), pow(max(1.0 - dot(halfway, to_eye), 1e-6), 5.0));
    return (shading.albedo * (1.0 - shading.metallic) + fresnel * lobe * lobe * visibility) * lit / PI;
}

fn light_surface(shading: Shading, point: vec3<f32>, to_eye: vec3<f32>) -> vec3<f32> {
    // Looking a little off the surface keeps it from shadowing itself.
    let sunny = select(1.0, sunlit(point + shading.normal * lights.shadow_texel * 2.5, 1.2), shading.takes_shadow);
    var sum = lights.sun * sunny * reflected(shading, to_eye, lights.to_sun);
    for (var at = 0u; at < lights.point_light_count; at++) {
        let offset = lights.point_lights[at].position - point;
        sum += point_light_at(lights.point_lights[at], offset) * reflected(shading, to_eye, normalize(offset + 1e-6));
    }
    let grazing = pow(max(1.0 - dot(shading.normal, to_eye), 1e-6), 5.0) * (1.0 - shading.roughness) * 0.5;
    let mirrored = reflect(-to_eye, shading.normal);
    let shine = mix(surroundings(mirrored), ambient(mirrored), shading.roughness);
    return sum + shading.albedo * (1.0 - shading.metallic) * ambient(shading.normal)
        + shine * mix(facing_reflectance(shading), vec3(1.0), grazing);
}

// The light at a point that comes from no one direction, for something that scatters it all ways.
fn scattered_light(point: vec3<f32>) -> vec3<f32> {
    var sum = ambient(vec3(0.0, 0.5, 0.0));
    for (var at = 0u; at < lights.point_light_count; at++) {
        sum += point_light_at(lights.point_lights[at], lights.point_lights[at].position - point) * 0.5 / PI;
    }
    return sum;
}

// The sun on something that it shines through as well as on.
fn wrapped_sun(normal: vec3<f32>) -> vec3<f32> {
    let wrapped = dot(normal, lights.to_sun) * 0.4 + 0.6;
    return lights.sun * wrapped * wrapped / PI;
}

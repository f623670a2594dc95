// Gathers the light that reaches a sprite from its six sides, once for the whole sprite. A pixel then needs only a few
// products to light its six-way maps or its normal map, however many lights there are.
#define_import_path emberscope::engine::light_cube

#import emberscope::engine::light::{PI, ambient, lights, point_light_at, sun_visibility, wrap_lighting}
#import emberscope::engine::numbers::clamp_to_f16_range

// The columns are the light from the sprite's right, top and front, and from its left, bottom and back.
struct LightCube {
    positive: mat3x3<f32>,
    negative: mat3x3<f32>,
}

// Returns the shares of a light that the three positive sides take, given the direction to it along the sprite's axes.
fn side_weights(to_light: vec3<f32>) -> vec3<f32> {
#ifdef SIX_WAY
    return max(to_light, vec3(0.0)) * to_light / PI;
#else
    return vec3(wrap_lighting(to_light.x), wrap_lighting(to_light.y), wrap_lighting(to_light.z));
#endif
}

fn with_light(cube: LightCube, color: vec3<f32>, to_light: vec3<f32>) -> LightCube {
    let positive = side_weights(to_light);
    let negative = side_weights(-to_light);
    return LightCube(cube.positive + mat3x3(color * positive.x, color * positive.y, color * positive.z),
        cube.negative + mat3x3(color * negative.x, color * negative.y, color * negative.z));
}

// Returns the cube at a point, as pairs of half floats. Each column holds the red, green and blue of one axis, whose
// columns in `axes` are the sprite's right, top and front.
fn packed_light_cube(position: vec3<f32>, axes: mat3x3<f32>) -> array<vec3<u32>, 3> {
    var cube = LightCube(mat3x3(ambient(axes[0]), ambient(axes[1]), ambient(axes[2])),
        mat3x3(ambient(-axes[0]), ambient(-axes[1]), ambient(-axes[2])));
#ifdef SIX_WAY
    // The six maps of smoke add up to about 3, so this keeps the sky as bright as it is on plain lit smoke.
    cube = LightCube(cube.positive * (1.0 / 3.0), cube.negative * (1.0 / 3.0));
#endif
    cube = with_light(cube, lights.sun * sun_visibility(position, 24.0), lights.to_sun * axes);
    for (var index = 0u; index < lights.point_light_count; index++) {
        let light = lights.point_lights[index];
        let offset = light.position - position;
        let color = point_light_at(light, offset);
        // A light that the sprite is inside of, such as the fire in its own smoke, comes from all sides alike.
        let directness = dot(offset, offset) / (dot(offset, offset) + light.radius * light.radius + 1e-12);
        cube = with_light(cube, color * directness, normalize(offset + 1e-6) * axes);
        cube = with_light(cube, color * (1.0 - directness) * 0.5, vec3(0.57735));
        cube = with_light(cube, color * (1.0 - directness) * 0.5, vec3(-0.57735));
    }
    return array(pack_sides(cube.positive[0], cube.negative[0]), pack_sides(cube.positive[1], cube.negative[1]),
        pack_sides(cube.positive[2], cube.negative[2]));
}

fn pack_sides(positive: vec3<f32>, negative: vec3<f32>) -> vec3<u32> {
    let first = clamp_to_f16_range(vec4(positive, 0.0));
    let second = clamp_to_f16_range(vec4(negative, 0.0));
    return vec3(pack2x16float(vec2(first.r, second.r)), pack2x16float(vec2(first.g, second.g)),
        pack2x16float(vec2(first.b, second.b)));
}

// Returns the light of one axis, where its positive side counts `weights.x` times and its negative side `weights.y`.
fn weigh_sides(sides: vec3<u32>, weights: vec2<f32>) -> vec3<f32> {
    return vec3(dot(unpack2x16float(sides.r), weights), dot(unpack2x16float(sides.g), weights),
        dot(unpack2x16float(sides.b), weights));
}

// Returns the light of a pixel that takes the shares `positive` and `negative` of the light from each side.
fn light_from_sides(cube: array<vec3<u32>, 3>, positive: vec3<f32>, negative: vec3<f32>) -> vec3<f32> {
    let sum = weigh_sides(cube[0], vec2(positive.x, negative.x)) + weigh_sides(cube[1], vec2(positive.y, negative.y))
        + weigh_sides(cube[2], vec2(positive.z, negative.z));
    return max(sum, vec3(0.0));
}

// Returns the light on a pixel with this normal: the mean of all sides, and their slope along the normal.
fn light_along_normal(cube: array<vec3<u32>, 3>, normal: vec3<f32>) -> vec3<f32> {
    return light_from_sides(cube, 1.0 / 6.0 + normal * 0.5, 1.0 / 6.0 - normal * 0.5);
}

// Numeric helpers that WGSL lacks: tests for NaN and infinity, 64-bit counters and safe normalization.
#define_import_path emberscope::engine::numbers

// The largest value that a half-precision target holds.
const HALF_MAX: f32 = 65504.0;

// Returns whether no component is NaN or infinite. This function and the next test the bits, because a shader compiler
// may assume that floats are always finite.
fn is_finite(value: vec4<f32>) -> bool {
    let exponent = vec4(0x7f800000u);
    return all((bitcast<vec4<u32>>(value) & exponent) != exponent);
}

// Clamps each component to the range from 0 to `HALF_MAX`, and turns NaN into 0.
fn clamp_to_f16_range(value: vec4<f32>) -> vec4<f32> {
    let bits = bitcast<vec4<u32>>(value);
    // As unsigned integers, the bits of NaNs and of all negative numbers are greater than those of positive infinity.
    let non_negative = select(bits, vec4(0u), bits > vec4(0x7f800000u));
    return bitcast<vec4<f32>>(min(non_negative, vec4(bitcast<u32>(HALF_MAX))));
}

// Adds to a 64-bit counter whose low word comes first.
fn add_wide(counter: vec2<u32>, amount: u32) -> vec2<u32> {
    let low = counter.x + amount;
    return vec2(low, counter.y + u32(low < amount));
}

// Normalizes `vector`, or returns `fallback` if the vector is too short to have a direction.
fn normalize_or(vector: vec3<f32>, fallback: vec3<f32>) -> vec3<f32> {
    let length_squared = dot(vector, vector);
    return select(fallback, vector * inverseSqrt(max(length_squared, 1e-24)), length_squared > 1e-24);
}

// Returns a premultiplied texel with straight alpha. The floor on alpha lets light without coverage through when it is
// multiplied again.
fn unpremultiplied(texel: vec4<f32>) -> vec4<f32> {
    let alpha = max(texel.a, 1e-3);
    return vec4(texel.rgb / alpha, select(texel.a, alpha, any(texel.rgb > vec3(0.0))));
}

// Arithmetic that WGSL lacks.
#define_import_path emberscope::engine::numbers

// The largest value that a half-precision target holds.
const HALF_MAX: f32 = 65504.0;

// These test bits, because a compiler may assume that floats are never NaN or infinite.
fn is_finite(value: vec4<f32>) -> bool {
    let exponent = vec4(0x7f800000u);
    return all((bitcast<vec4<u32>>(value) & exponent) != exponent);
}

// Turns NaN into 0 and keeps the rest within what a half-precision target holds.
fn sane(value: vec4<f32>) -> vec4<f32> {
    let bits = bitcast<vec4<u32>>(value);
    // NaNs and all negative numbers have higher bits than positive infinity.
    let kept = select(bits, vec4(0u), bits > vec4(0x7f800000u));
    return bitcast<vec4<f32>>(min(kept, vec4(bitcast<u32>(HALF_MAX))));
}

// Adds to a 64-bit counter whose low word comes first.
fn add_wide(counter: vec2<u32>, amount: u32) -> vec2<u32> {
    let low = counter.x + amount;
    return vec2(low, counter.y + u32(low < amount));
}

// The direction of `vector`, or `fallback` if it has none.
fn direction_or(vector: vec3<f32>, fallback: vec3<f32>) -> vec3<f32> {
    let squared = dot(vector, vector);
    return select(fallback, vector * inverseSqrt(max(squared, 1e-24)), squared > 1e-24);
}

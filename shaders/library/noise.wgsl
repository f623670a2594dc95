// Smooth noise with about one bump a unit. It is the same for every seed; offset the point to vary it.
#define_import_path emberscope::noise

#import forgeax_vfx::prelude::vfx_hash

// Three values from -1 to 1 for a lattice point.
fn lattice_values(cell: vec3<i32>) -> vec3<f32> {
    let mixed = bitcast<vec3<u32>>(cell) * vec3(0x9e3779b9u, 0x6a09e667u, 0xbb67ae85u);
    let bits = vfx_hash(mixed.x + mixed.y + mixed.z + 0x3c6ef373u);
    return vec3<f32>((vec3(bits) >> vec3(0u, 11u, 22u)) & vec3(1023u)) / 511.5 - 1.0;
}

// The columns are three noises, and their slopes along x, y and z.
fn noise_and_slopes(point: vec3<f32>) -> mat4x3<f32> {
    let cell = vec3<i32>(floor(point));
    let t = fract(point);
    // This quintic has no kink in its slope at the lattice, so the curl has none either.
    let blend = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let slope = 30.0 * t * t * (t - 1.0) * (t - 1.0);
    let a = lattice_values(cell);
    let b = lattice_values(cell + vec3(0, 1, 0));
    let c = lattice_values(cell + vec3(0, 0, 1));
    let d = lattice_values(cell + vec3(0, 1, 1));
    let da = lattice_values(cell + vec3(1, 0, 0)) - a;
    let db = lattice_values(cell + vec3(1, 1, 0)) - b;
    let dc = lattice_values(cell + vec3(1, 0, 1)) - c;
    let dd = lattice_values(cell + vec3(1, 1, 1)) - d;
    let back_low = a + da * blend.x;
    let back_rise = b + db * blend.x - back_low;
    let front_low = c + dc * blend.x;
    let front_rise = d + dd * blend.x - front_low;
    let back = back_low + back_rise * blend.y;
    let front = front_low + front_rise * blend.y;
    return mat4x3(
        mix(back, front, blend.z),
        mix(mix(da, db, blend.y), mix(dc, dd, blend.y), blend.z) * slope.x,
        mix(back_rise, front_rise, blend.z) * slope.y,
        (front - back) * slope.z,
    );
}

// From -1 to 1.
fn value_noise(point: vec3<f32>) -> f32 {
    return noise_and_slopes(point)[0].x;
}

// Three independent noises, each from -1 to 1.
fn vector_noise(point: vec3<f32>) -> vec3<f32> {
    return noise_and_slopes(point)[0];
}

// Three octaves, each twice as fine and half as strong as the last; from -1 to 1.
fn fractal_noise(point: vec3<f32>) -> f32 {
    return (value_noise(point) * 4.0 + value_noise(point * 2.0 + 17.3) * 2.0 + value_noise(point * 4.0 + 41.7)) / 7.0;
}

// A swirling velocity of about length 1. It has no sinks, so particles do not bunch up in it.
fn curl_noise(point: vec3<f32>) -> vec3<f32> {
    let n = noise_and_slopes(point);
    return vec3(n[2].z - n[3].y, n[3].x - n[1].z, n[1].y - n[2].x) * 0.55;
}

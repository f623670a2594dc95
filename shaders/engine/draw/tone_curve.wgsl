// The tone-mapping curve, which turns linear light into colours that a display can show, and the curve's inverse.
#define_import_path emberscope::engine::tone_curve

// Returns the crosstalk that bright channels add to all three channels, as on film, so that a hot core turns white.
fn crosstalk(light: vec3<f32>) -> f32 {
    return dot(max(light - 1.0, vec3(0.0)), vec3(0.016, 0.03, 0.02));
}

// Applies the tone curve. Dim colours pass unchanged, so an artist sees what was authored. Bright colours roll off
// channel by channel.
fn tone_mapped(light: vec3<f32>) -> vec3<f32> {
    let with_crosstalk = light + crosstalk(light);
    return with_crosstalk * inverseSqrt(1.0 + with_crosstalk * with_crosstalk);
}

// Returns the light that the tone curve maps to this colour. White gives a light of 16, which maps back to white in 8
// bits.
fn inverse_tone_map(color: vec3<f32>) -> vec3<f32> {
    let with_crosstalk = color * inverseSqrt(max(1.0 - color * color, vec3(1.0 / 256.0)));
    // The crosstalk depends on the unknown light, so it is found by iteration. Each step cuts the error at least
    // fifteen times.
    let first_estimate = with_crosstalk - crosstalk(with_crosstalk);
    let second_estimate = with_crosstalk - crosstalk(first_estimate);
    return max(with_crosstalk - crosstalk(second_estimate), vec3(0.0));
}

// The curve that turns linear light into what a display can show, and its inverse.
#define_import_path emberscope::engine::tone_curve

// What bright channels add to all three, as they would on film, so that a hot core turns white.
fn spill(light: vec3<f32>) -> f32 {
    return dot(max(light - 1.0, vec3(0.0)), vec3(0.016, 0.03, 0.02));
}

// Dim colours pass unchanged, so an artist sees what was authored. Bright ones roll off channel by channel.
fn tone_mapped(light: vec3<f32>) -> vec3<f32> {
    let spilt = light + spill(light);
    return spilt * inverseSqrt(1.0 + spilt * spilt);
}

// The light that `tone_mapped` shows as this colour. White stands for a light of 16, which is shown as white in 8 bits.
fn light_shown_as(color: vec3<f32>) -> vec3<f32> {
    let spilt = color * inverseSqrt(max(1.0 - color * color, vec3(1.0 / 256.0)));
    // The spill depends on the light that is sought. Each round brings it at least fifteen times closer.
    let rough = spilt - spill(spilt);
    let closer = spilt - spill(rough);
    return max(spilt - spill(closer), vec3(0.0));
}

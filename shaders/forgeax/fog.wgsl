// What a pack material's shader gets as `forgeax_view::fog`.
#import forgeax_view::common::View

fn ndc_world(seen: View, ndc: vec3<f32>) -> vec3<f32> {
    let point = seen.inverseViewProj * vec4(ndc, 1.0);
    return point.xyz / point.w;
}

// The stage lays no fog on particles.
fn translucent_fog(seen: View, point: vec3<f32>, premultiplied: vec3<f32>, alpha: f32) -> vec3<f32> {
    return premultiplied;
}

// The colours of the debug views. Its Rust twin is `app::theme::ramp`.
#define_import_path emberscope::engine::ramp

// From cold at 0 to hot at 1, as sRGB.
fn ramp(share: f32) -> vec3<f32> {
    var stops = array(vec3(0.13, 0.16, 0.50), vec3(0.13, 0.55, 0.80), vec3(0.35, 0.80, 0.50), vec3(0.98, 0.78, 0.25), vec3(1.0, 0.30, 0.22));
    let place = saturate(share) * 4.0;
    let below = min(u32(place), 3u);
    return mix(stops[below], stops[below + 1u], place - f32(below));
}

// The colour ramp of the debug views. `app::theme::ramp` has the same colours, for the window.
#define_import_path emberscope::engine::ramp

// Maps a value from 0 (cold) to 1 (hot) to an sRGB colour.
fn ramp(value: f32) -> vec3<f32> {
    var stops = array(vec3(0.13, 0.16, 0.50), vec3(0.13, 0.55, 0.80), vec3(0.35, 0.80, 0.50), vec3(0.98, 0.78, 0.25),
        vec3(1.0, 0.30, 0.22));
    let position = saturate(value) * 4.0;
    let lower_stop = min(u32(position), 3u);
    return mix(stops[lower_stop], stops[lower_stop + 1u], position - f32(lower_stop));
}

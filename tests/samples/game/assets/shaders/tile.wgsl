#define_import_path game::tile
#import forgeax_view::common::{View, view}
#import forgeax_view::fog::{translucent_fog, ndc_world}
#import forgeax_material::parameters::{picture, picture_sampler}

@group(0) @binding(1) var scene_depth: texture_depth_2d;

struct Instance {
    @location(0) center: vec3<f32>,
    @location(1) right: vec2<f32>,
    @location(2) up: vec2<f32>,
    @location(3) color: vec4<f32>,
    @location(10) heat: vec4<f32>,
}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) uv: vec2<f32>,
    @location(1) color: vec4<f32>,
    @location(2) ndc: vec3<f32>,
}

@vertex
fn vs_main(input: Instance, @builtin(vertex_index) index: u32) -> Varyings {
    var corners = array(vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0));
    let corner = corners[index];
    let ndc = vec3(input.center.xy + input.right * corner.x + input.up * corner.y, input.center.z);
    return Varyings(vec4(ndc, 1.0), corner * vec2(0.5, -0.5) + 0.5, input.color * input.heat.x, ndc);
}

@fragment
fn fs_main(in: Varyings) -> @location(0) vec4<f32> {
    var color = in.color.rgb * material.gain2;
#ifdef TEXTURED
    color *= textureSample(picture, picture_sampler, in.uv).rgb;
#endif
#ifdef SOFT
    color *= 0.0;
#endif
    // Only what is above the ground, and in front of the stage.
    let world = ndc_world(view, in.ndc);
    color *= step(-0.75, world.y) * step(textureLoad(scene_depth, vec2<i32>(in.position.xy), 0), in.ndc.z);
    return vec4(translucent_fog(view, world, color, 1.0), 1.0);
}

// Draws one mip level of a texture from the level before it.

@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

struct MipVaryings {
    @builtin(position) clip: vec4<f32>,
    @location(0) uv: vec2<f32>,
}

@vertex
fn mip_vertex(@builtin(vertex_index) corner: u32) -> MipVaryings {
    let uv = vec2(f32(corner & 1u) * 2.0, f32(corner & 2u));
    return MipVaryings(vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

@fragment
fn mip_fragment(texel: MipVaryings) -> @location(0) vec4<f32> {
    return textureSampleLevel(larger, bilinear, texel.uv, 0.0);
}

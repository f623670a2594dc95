// Draws a primitive of a model: into the G-buffer, as depth only, or blended over the lit stage. Vertices are morphed
// and skinned as they are drawn.

#import emberscope::engine::gbuffer::{GBuffer, packed_surface, with_occlusion}
#import emberscope::engine::light::SurfaceMaterial
#import emberscope::engine::numbers::clamp_to_f16_range
#import emberscope::engine::stage_light::{add_haze, shade_stage_surface}
#import emberscope::engine::view::view

// One posed primitive. The layout matches `stage::models::posed::Instance` in Rust.
struct Instance {
    world_from_geometry: mat4x4<f32>,
    // The index in `joints` of its skin's first joint, or `NO_SKIN`.
    first_joint: u32,
    // The index in `deformations` of its first vertex's skin weights.
    skin_weights: u32,
    // Its range of `morphs`.
    first_morph: u32,
    morph_count: u32,
    has_tangents: u32,
}

// A morph target whose weight is not 0. The layout matches `stage::models::posed::ActiveMorph` in Rust.
struct ActiveMorph {
    // The index in `deformations` of its first vertex's offsets.
    offsets: u32,
    weight: f32,
}

// The layout matches `stage::models::material::MaterialParams` in Rust.
struct MaterialParams {
    base_color: vec4<f32>,
    emissive: vec3<f32>,
    // Where alpha reaches this, the surface is solid.
    solid_alpha: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    // One bit for each map that the material has, and for each that reads the second UV set.
    maps: u32,
    second_uv_maps: u32,
    is_unlit: u32,
    // Whether the base colour map has been multiplied by its alpha.
    is_premultiplied: u32,
}

const NO_SKIN: u32 = 0xffffffffu;
const BASE_COLOR_MAP: u32 = 1u;
const METALLIC_MAP: u32 = 2u;
const NORMAL_MAP: u32 = 4u;
const OCCLUSION_MAP: u32 = 8u;
const EMISSIVE_MAP: u32 = 16u;
const ROUGHNESS_MAP: u32 = 32u;

@group(0) @binding(0) var<storage> instances: array<Instance>;
@group(0) @binding(1) var<storage> joints: array<mat4x4<f32>>;
@group(0) @binding(2) var<storage> morphs: array<ActiveMorph>;
// Each vertex takes two elements: its joints and their weights, or the offsets of its position and its normal.
@group(0) @binding(3) var<storage> deformations: array<vec4<f32>>;

@group(1) @binding(0) var<storage> material: MaterialParams;
@group(1) @binding(1) var base_color_map: texture_2d<f32>;
@group(1) @binding(2) var base_color_sampler: sampler;
@group(1) @binding(3) var metallic_map: texture_2d<f32>;
@group(1) @binding(4) var metallic_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;
@group(1) @binding(11) var roughness_map: texture_2d<f32>;
@group(1) @binding(12) var roughness_sampler: sampler;

struct ModelVertex {
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) color: vec4<f32>,
    @location(4) tangent: vec4<f32>,
    @location(5) second_uv: vec2<f32>,
}

struct ModelVaryings {
    @builtin(position) clip: vec4<f32>,
    @location(0) from_eye: vec3<f32>,
    // It is zero for flat shading.
    @location(1) normal: vec3<f32>,
    // The first and the second UV set.
    @location(2) uvs: vec4<f32>,
    @location(3) color: vec4<f32>,
    // The sign of the bitangent is in w, which is 0 if the file has no tangents.
    @location(4) tangent: vec4<f32>,
}

// A morphed vertex, and the matrix that takes it to the world.
struct PosedVertex {
    position: vec3<f32>,
    normal: vec3<f32>,
    to_world: mat4x4<f32>,
}

fn posed(instance_index: u32, vertex: u32, position: vec3<f32>, normal: vec3<f32>) -> PosedVertex {
    let instance = instances[instance_index];
    var result = PosedVertex(position, normal, instance.world_from_geometry);
    for (var index = 0u; index < instance.morph_count; index++) {
        let morph = morphs[instance.first_morph + index];
        result.position += deformations[morph.offsets + 2u * vertex].xyz * morph.weight;
        result.normal += deformations[morph.offsets + 2u * vertex + 1u].xyz * morph.weight;
    }
    if instance.first_joint != NO_SKIN {
        let joint = vec4<u32>(deformations[instance.skin_weights + 2u * vertex]) + instance.first_joint;
        let weight = deformations[instance.skin_weights + 2u * vertex + 1u];
        result.to_world = joints[joint.x] * weight.x + joints[joint.y] * weight.y + joints[joint.z] * weight.z
            + joints[joint.w] * weight.w;
    }
    return result;
}

fn unit_or_zero(vector: vec3<f32>) -> vec3<f32> {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

@vertex
fn depth_vertex(
    @builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32, @location(0) position: vec3<f32>,
) -> @builtin(position) vec4<f32> {
    let vertex = posed(instance, index, position, vec3(0.0));
    return view.clip_from_world * vec4((vertex.to_world * vec4(vertex.position, 1.0)).xyz, 1.0);
}

@vertex
fn surface_vertex(input: ModelVertex) -> ModelVaryings {
    let vertex = posed(input.instance, input.index, input.position, input.normal);
    let position = (vertex.to_world * vec4(vertex.position, 1.0)).xyz;
    let axes = mat3x3(vertex.to_world[0].xyz, vertex.to_world[1].xyz, vertex.to_world[2].xyz);
    // The cofactor matrix is the inverse transpose times the determinant.
    let cofactors = mat3x3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let handedness = sign(dot(axes[0], cofactors[0]));
    let bitangent_sign = input.tangent.w * handedness * f32(instances[input.instance].has_tangents);
    return ModelVaryings(
        view.clip_from_world * vec4(position, 1.0),
        position - view.eye,
        unit_or_zero(cofactors * vertex.normal) * handedness,
        vec4(input.uv, input.second_uv),
        input.color,
        vec4(unit_or_zero(axes * input.tangent.xyz), bitangent_sign),
    );
}

fn has_map(map: u32) -> bool {
    return (material.maps & map) != 0u;
}

fn uv_of(map: u32, uvs: vec4<f32>) -> vec2<f32> {
    return select(uvs.xy, uvs.zw, (material.second_uv_maps & map) != 0u);
}

fn base_color_at(point: ModelVaryings) -> vec4<f32> {
    var texel = vec4(1.0);
    if has_map(BASE_COLOR_MAP) {
        texel = textureSample(base_color_map, base_color_sampler, point.uvs.xy);
        texel = vec4(texel.rgb / select(1.0, max(texel.a, 1e-3), material.is_premultiplied != 0u), texel.a);
    }
    return material.base_color * point.color * texel;
}

// Returns the shading normal of the side that the eye sees.
fn normal_at(point: ModelVaryings, is_front: bool) -> vec3<f32> {
    let along_x = dpdx(point.from_eye);
    let along_y = dpdy(point.from_eye);
    let side = select(-1.0, 1.0, is_front);
    let face = cross(along_x, along_y);
    let flat_normal = face * -sign(dot(face, point.from_eye)) * side;
    var normal = unit_or_zero(select(flat_normal, point.normal, any(point.normal != vec3(0.0))));
    if has_map(NORMAL_MAP) {
        let uv = uv_of(NORMAL_MAP, point.uvs);
        let texel = textureSample(normal_map, normal_sampler, uv).xy * 2.0 - 1.0;
        // Without tangents, the frame follows the UVs. The map's green points up, which is against v.
        let uv_x = dpdx(uv);
        let uv_y = dpdy(uv);
        let orientation = sign(uv_x.x * uv_y.y - uv_y.x * uv_x.y);
        var tangent = (along_x * uv_y.y - along_y * uv_x.y) * orientation;
        var bitangent = (along_x * uv_y.x - along_y * uv_x.x) * orientation;
        if point.tangent.w != 0.0 {
            tangent = point.tangent.xyz;
            bitangent = cross(normal, tangent) * point.tangent.w;
        }
        let tilt = unit_or_zero(tangent - normal * dot(normal, tangent)) * texel.x
            + unit_or_zero(bitangent - normal * dot(normal, bitangent)) * texel.y;
        // Blue follows from red and green, so maps with only two channels work too.
        normal = normalize(tilt * material.normal_scale + normal * sqrt(max(1.0 - dot(texel, texel), 1e-4)));
    }
    return normal * side;
}

struct ModelSurface {
    // Its normal is zero if the material is unlit.
    shading: SurfaceMaterial,
    emissive: vec3<f32>,
    occlusion: f32,
    alpha: f32,
}

fn surface_at(point: ModelVaryings, is_front: bool) -> ModelSurface {
    let color = base_color_at(point);
    if material.is_unlit != 0u {
        return ModelSurface(SurfaceMaterial(saturate(color.rgb), vec3(0.0), 1.0, 0.0, true), color.rgb, 1.0, color.a);
    }
    var metallic = material.metallic;
    if has_map(METALLIC_MAP) {
        metallic *= textureSample(metallic_map, metallic_sampler, uv_of(METALLIC_MAP, point.uvs)).b;
    }
    var roughness = material.roughness;
    if has_map(ROUGHNESS_MAP) {
        roughness *= textureSample(roughness_map, roughness_sampler, uv_of(ROUGHNESS_MAP, point.uvs)).g;
    }
    var occlusion = 1.0;
    if has_map(OCCLUSION_MAP) {
        let texel = textureSample(occlusion_map, occlusion_sampler, uv_of(OCCLUSION_MAP, point.uvs));
        occlusion = saturate(mix(1.0, texel.r, material.occlusion_strength));
    }
    var emissive = material.emissive;
    if has_map(EMISSIVE_MAP) {
        emissive *= textureSample(emissive_map, emissive_sampler, uv_of(EMISSIVE_MAP, point.uvs)).rgb;
    }
    // The sun's highlight on a smoother surface would be smaller than a pixel, and would flicker.
    roughness = clamp(roughness, 0.08, 1.0);
    let shading = SurfaceMaterial(saturate(color.rgb), normal_at(point, is_front), roughness, saturate(metallic), true);
    return ModelSurface(shading, min(emissive, vec3(60000.0)), occlusion, color.a);
}

fn packed_model_surface(surface: ModelSurface) -> GBuffer {
    return with_occlusion(packed_surface(surface.shading, surface.emissive), surface.occlusion);
}

// This entry point never discards, so hidden fragments are rejected before it runs.
@fragment
fn opaque_gbuffer(point: ModelVaryings, @builtin(front_facing) is_front: bool) -> GBuffer {
    return packed_model_surface(surface_at(point, is_front));
}

@fragment
fn masked_gbuffer(point: ModelVaryings, @builtin(front_facing) is_front: bool) -> GBuffer {
    let surface = surface_at(point, is_front);
    if surface.alpha < material.solid_alpha {
        discard;
    }
    return packed_model_surface(surface);
}

@fragment
fn masked_depth(point: ModelVaryings) {
    if base_color_at(point).a < material.solid_alpha {
        discard;
    }
}

fn is_translucent(alpha: f32) -> bool {
    return alpha > 0.0 && alpha < material.solid_alpha;
}

// One colour with premultiplied alpha, for the stage and for the particles that it dims.
struct BlendedColor {
    @location(0) over_stage: vec4<f32>,
    @location(1) by_itself: vec4<f32>,
}

// Shades the parts of a blended material that are not solid.
@fragment
fn blended_color(point: ModelVaryings, @builtin(front_facing) is_front: bool) -> BlendedColor {
    let surface = surface_at(point, is_front);
    if !is_translucent(surface.alpha) {
        discard;
    }
    var color = surface.emissive;
    if material.is_unlit == 0u {
        color += shade_stage_surface(surface.shading, surface.occlusion, view.eye + point.from_eye, -normalize(point.from_eye));
    }
    let premultiplied = clamp_to_f16_range(vec4(add_haze(color, point.from_eye), 1.0) * surface.alpha);
    return BlendedColor(premultiplied, premultiplied);
}

// The target keeps the greatest value of each channel, which gives the nearest and the farthest surface.
@fragment
fn blended_distances(point: ModelVaryings) -> @location(0) vec4<f32> {
    if !is_translucent(base_color_at(point).a) {
        discard;
    }
    let distance = dot(point.from_eye, view.forward);
    return clamp_to_f16_range(vec4(1.0 / distance, distance, 0.0, 0.0));
}

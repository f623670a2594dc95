// Transforms a mesh's vertices by a particle's position, orientation and scale, and prepares its pixels for lighting.
#define_import_path emberscope::engine::mesh

#import emberscope::engine::light::SurfaceMaterial
#import emberscope::engine::renderer_params::{
    ORIENTATION, SCALE, has_finite_fields, job, read_field, renderer, world_position,
}
#import emberscope::engine::numbers::{is_finite, normalize_or, clamp_to_f16_range}
#import emberscope::engine::surface::{ADDITIVE, Surface, base_fragment, culled_vertex, base_surface, glow}
#import emberscope::engine::texture::begin_sampling
#import emberscope::engine::view::view
#import emberscope::forces::rotate
#import emberscope::material::VfxFragment
#ifdef RELIEF
#import emberscope::engine::layers::with_relief
#endif

// The Rust side is `source::Vertex`.
struct Vertex {
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) color: vec4<f32>,
    @location(4) tangent: vec4<f32>,
    @location(5) second_uv: vec2<f32>,
}

// Returns whether the particle has a usable position, colour, orientation and scale.
fn is_mesh_drawable(particle: u32) -> bool {
    let scale = abs(read_field(particle, SCALE).xyz);
    let rotation = read_field(particle, ORIENTATION);
    let has_rotation = is_finite(rotation) && length(rotation) > 1e-6 && all(abs(rotation) <= vec4(1e6));
    let has_scale = is_finite(vec4(scale, 0.0)) && all(scale > vec3(1e-6)) && all(scale <= vec3(1e6));
    return has_finite_fields(particle) && has_rotation && has_scale;
}

// Returns the particle's rotated and scaled axes in world space.
fn mesh_axes(particle: u32) -> mat3x3<f32> {
    let rotation = normalize(read_field(particle, ORIENTATION));
    let scale = read_field(particle, SCALE).xyz;
    let x = rotate(rotation, vec3(scale.x, 0.0, 0.0));
    let y = rotate(rotation, vec3(0.0, scale.y, 0.0));
    let z = rotate(rotation, vec3(0.0, 0.0, scale.z));
    return job.world_from_mesh_axes * mat3x3(x, y, z);
}

// Transforms one vertex of the mesh for one particle.
fn mesh_surface(particle: u32, vertex: Vertex) -> Surface {
    let axes = mesh_axes(particle);
#ifdef BACK_FACES_FIRST
    // The mesh holds each triangle twice, so that back faces are drawn first (see `source::Mesh::insides_first`), and
    // the copy that faces the wrong way is culled here. A mesh that is scaled flat counts as not mirrored, so that each
    // of its triangles is still drawn once.
    if vertex.tangent.w * select(1.0, -1.0, determinant(axes) < 0.0) > 0.0 {
        return culled_vertex();
    }
#endif
    let position = world_position(particle) + axes * vertex.position;
    var result = base_surface(particle, position);
    result.clip = view.clip_from_world * vec4(position, 1.0);
    result.color *= vertex.color;
    result.mapping = vec3(vertex.uv, 0.0);
    // The cofactor matrix keeps normals perpendicular to the surface under a non-uniform scale.
    let cofactors = mat3x3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let largest = max(max(length(cofactors[0]), length(cofactors[1])), max(length(cofactors[2]), 1e-18));
    result.normal = normalize_or(cofactors * vertex.normal / largest, vec3(0.0));
    return result;
}

// Builds the fragment hook's input for one pixel of a mesh.
fn mesh_fragment(surface: Surface) -> VfxFragment {
    let uv = surface.mapping.xy;
    begin_sampling(0.0, dpdx(uv), dpdy(uv));
    return base_fragment(surface, uv, (uv - 0.5) * vec2(2.0, -2.0), 0.0, outward_normal(surface));
}

// Returns the normal on the side of a triangle that is seen. A triangle without normals is flat.
fn outward_normal(surface: Surface) -> vec3<f32> {
    let down = normalize_or(dpdy(surface.position), -view.up);
    let across = normalize_or(dpdx(surface.position), view.right);
    let face_normal = normalize_or(cross(down, across), -view.forward);
    let normal = normalize_or(surface.normal, face_normal);
    return select(normal, -normal, dot(normal, face_normal) < 0.0);
}

// Returns a pixel's material for lighting. Both sides of a triangle are lit as its front.
fn mesh_shading(surface: Surface, albedo: vec3<f32>) -> SurfaceMaterial {
    var outward = outward_normal(surface);
#ifdef RELIEF
    outward = with_relief(outward, surface.position);
#endif
    return SurfaceMaterial(saturate(albedo), outward, max(renderer.roughness, 0.04), renderer.metallic,
        renderer.receives_shadows != 0u);
}

// Tests a coverage against a 4 by 4 ordered dither. A blended surface thereby writes the same fraction of the shadow
// map's pixels as it covers, and the shadow filter smooths the pattern.
fn passes_dither(coverage: f32, pixel: vec2<f32>) -> bool {
    let texel = vec2<u32>(pixel);
    let mixed = texel.x ^ texel.y;
    let threshold = (mixed & 1u) * 8u + (texel.y & 1u) * 4u + (mixed & 2u) + (texel.y & 2u) / 2u;
    return coverage > (f32(threshold) + 0.5) / 16.0;
}

// Returns whether a surface of this colour writes this pixel of the shadow map.
fn casts_shadow_at(color: vec4<f32>, pixel: vec2<f32>) -> bool {
#ifdef ALPHA_TEST
    return color.a >= 0.5;
#else ifdef BLENDED
    // With additive blending, black is transparent.
    let brightness = saturate(max(color.r, max(color.g, color.b)));
    return passes_dither(color.a * select(1.0, brightness, renderer.blend == ADDITIVE), pixel);
#else
    return true;
#endif
}

// Returns the light that a pixel emits. An albedo cannot exceed 1, so the part of a colour above 1 is emitted too.
fn mesh_emissive(color: vec3<f32>) -> vec3<f32> {
    return clamp_to_f16_range(vec4(glow + max(color - 1.0, vec3(0.0)), 0.0)).rgb;
}

// Places a mesh on a particle, and prepares its pixels for lighting.
#define_import_path emberscope::engine::mesh

#import emberscope::engine::light::Shading
#import emberscope::engine::look::{ORIENTATION, SCALE, field, look, world_direction, world_position}
#import emberscope::engine::numbers::{direction_or, sane}
#import emberscope::engine::surface::{Surface, fragment_of, nowhere, surface_of}
#import emberscope::engine::view::view
#import emberscope::forces::rotate
#import emberscope::material::VfxFragment
#ifdef TEXTURED
#import emberscope::engine::texture::choose_sampling
#endif

// Its Rust twin is `source::Vertex`.
struct Vertex {
    @location(0) point: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) color: vec4<f32>,
    @location(4) tangent: vec4<f32>,
}

// The particle's scaled axes in the world.
fn mesh_axes(particle: u32) -> mat3x3<f32> {
    let rotation = normalize(field(particle, ORIENTATION));
    let scale = field(particle, SCALE).xyz;
    let x = world_direction(rotate(rotation, vec3(scale.x, 0.0, 0.0)));
    let y = world_direction(rotate(rotation, vec3(0.0, scale.y, 0.0)));
    let z = world_direction(rotate(rotation, vec3(0.0, 0.0, scale.z)));
    return mat3x3(x, y, z);
}

fn mesh_surface(particle: u32, given: Vertex) -> Surface {
    let axes = mesh_axes(particle);
#ifdef INSIDES
    // See `source::Mesh::insides_first`.
    if given.tangent.w * determinant(axes) > 0.0 {
        return nowhere();
    }
#endif
    let point = world_position(particle) + axes * given.point;
    var made = surface_of(particle, point);
    made.clip = view.clip_from_world * vec4(point, 1.0);
    made.color *= given.color;
    made.mapping = vec3(given.uv, 0.0);
    // The cofactors keep normals upright under a scale that differs by axis.
    let cofactors = mat3x3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    made.normal = direction_or(cofactors * given.normal / length(cofactors[0]), vec3(0.0));
    return made;
}

fn mesh_fragment(given: Surface) -> VfxFragment {
    let uv = given.mapping.xy;
#ifdef TEXTURED
    choose_sampling(0.0, dpdx(uv), dpdy(uv));
#endif
    return fragment_of(given, uv, (uv - 0.5) * vec2(2.0, -2.0), 0.0, given.normal);
}

// Both sides of a triangle are lit as its front, and one without normals is lit as flat.
fn mesh_shading(given: Surface, albedo: vec3<f32>) -> Shading {
    let face = direction_or(cross(normalize(dpdy(given.point)), normalize(dpdx(given.point))), -view.ahead);
    let normal = direction_or(given.normal, face);
    let outward = select(normal, -normal, dot(normal, face) < 0.0);
    return Shading(saturate(albedo), outward, max(look.roughness, 0.04), look.metallic, look.takes_shadow != 0u);
}

// An albedo cannot go above 1, so what a colour has beyond that glows.
fn mesh_glow(shaded: VfxFragment, color: vec3<f32>) -> vec3<f32> {
    return sane(vec4(look.emissive * shaded.texel.rgb + max(color - 1.0, vec3(0.0)), 0.0)).rgb;
}

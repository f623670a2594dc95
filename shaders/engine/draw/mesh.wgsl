// Places a mesh on a particle, and prepares its pixels for lighting.
#define_import_path emberscope::engine::mesh

#import emberscope::engine::light::Shading
#import emberscope::engine::look::{ORIENTATION, SCALE, field, look, world_direction, world_position}
#import emberscope::engine::numbers::{direction_or, sane}
#import emberscope::engine::surface::{ADDITIVE, Surface, fragment_of, nowhere, surface_of}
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
    // A mesh that is scaled flat counts as not mirrored, so that each of its triangles is still drawn once.
    if given.tangent.w * select(1.0, -1.0, determinant(axes) < 0.0) > 0.0 {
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
    let largest = max(max(length(cofactors[0]), length(cofactors[1])), max(length(cofactors[2]), 1e-18));
    made.normal = direction_or(cofactors * given.normal / largest, vec3(0.0));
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
    let down = direction_or(dpdy(given.point), -view.upward);
    let across = direction_or(dpdx(given.point), view.rightward);
    let face = direction_or(cross(down, across), -view.ahead);
    let normal = direction_or(given.normal, face);
    let outward = select(normal, -normal, dot(normal, face) < 0.0);
    return Shading(saturate(albedo), outward, max(look.roughness, 0.04), look.metallic, look.takes_shadow != 0u);
}

// A blended surface shades the same share of the shadow map's pixels as it covers, in a 4 by 4 ordered dither that
// the shadow's filter smooths.
fn passes_dither(coverage: f32, pixel: vec2<f32>) -> bool {
    let at = vec2<u32>(pixel);
    let mixed = at.x ^ at.y;
    let order = (mixed & 1u) * 8u + (at.y & 1u) * 4u + (mixed & 2u) + (at.y & 2u) / 2u;
    return coverage > (f32(order) + 0.5) / 16.0;
}

// Whether a pixel of the shadow map is shaded by a surface of this colour.
fn blocks_sun(color: vec4<f32>, pixel: vec2<f32>) -> bool {
#ifdef CUTS_OUT
    return color.a >= 0.5;
#else ifdef BLENDED
    // Black is clear where light is added.
    let brightness = saturate(max(color.r, max(color.g, color.b)));
    return passes_dither(color.a * select(1.0, brightness, look.blend == ADDITIVE), pixel);
#else
    return true;
#endif
}

// An albedo cannot go above 1, so what a colour has beyond that glows.
fn mesh_glow(shaded: VfxFragment, color: vec3<f32>) -> vec3<f32> {
    return sane(vec4(look.emissive * shaded.texel.rgb + max(color - 1.0, vec3(0.0)), 0.0)).rgb;
}

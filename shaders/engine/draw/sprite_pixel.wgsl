// Maps a pixel back to a billboard's own coordinates, and prepares and finishes its shading. Every way of drawing a
// billboard uses this module. A billboard is a DECAL, a PLANAR rectangle at any angle, or else faces the camera.
#define_import_path emberscope::engine::sprite_pixel

#import emberscope::engine::flipbook::use_frame
#import emberscope::engine::renderer_params::renderer
#import emberscope::engine::surface::{Surface, base_fragment, blend_source, glow, soft_fade}
#import emberscope::engine::texture::{begin_sampling, use_sampling}
#import emberscope::engine::view::{depth_at, distance_at, is_nearer_or_equal, point_at, towards_eye, view}
#import emberscope::material::VfxFragment
#ifdef DECAL
#import emberscope::engine::light::{SurfaceMaterial, shade_surface}
#import emberscope::engine::receiver::receiver_at
#endif
#ifdef GLASS
#import emberscope::engine::glass::through_glass
#endif
#ifdef DEPTH_MAP
#import emberscope::engine::maps::{depth_map_image, sample_frames}
#endif

// One pixel of a sprite.
struct SpritePoint {
    // The position within the sprite, from -1 to 1 on both axes, and its change along the screen's x and y.
    corner: vec2<f32>,
    corner_dx: vec2<f32>,
    corner_dy: vec2<f32>,
    // The value of the depth buffer there.
    depth: f32,
    is_covered: bool,
    // A decal fades out at the ends of its box, and on surfaces that turn away from it.
    fade: f32,
}

fn near_depth() -> f32 {
    return 1.0 - view.far_depth;
}

#ifdef BOXED
fn sprite_matrix(surface: Surface) -> mat3x4<f32> {
    return mat3x4(surface.first_column, surface.second_column, surface.third_column);
}
#endif

// Returns the depth at which a sprite that faces the camera is tested against the scene.
fn facing_depth(surface: Surface) -> f32 {
#ifdef DEPTH_MAP
    return depth_at(max(surface.center.z - surface.thickness * 0.5, view.near));
#else
    return depth_at(surface.center.z);
#endif
}

// Returns where a pixel's centre is in the sprite. For a sprite that faces the camera, `surface.clip.z` must hold
// `facing_depth`.
fn sprite_point(surface: Surface, pixel: vec2<f32>) -> SpritePoint {
#ifdef DECAL
    let hit = receiver_at(pixel);
    let matrix = sprite_matrix(surface);
    let inside = vec4(hit.position, 1.0) * matrix;
    let fade = saturate(dot(hit.normal, normalize(matrix[2].xyz)) * 5.0 - 0.25) * saturate((1.0 - abs(inside.z)) * 10.0);
    return SpritePoint(inside.xy, (vec4(hit.position_dx, 0.0) * matrix).xy, (vec4(hit.position_dy, 0.0) * matrix).xy,
        near_depth(), hit.exists && all(abs(inside) <= vec3(1.0)), fade);
#else ifdef PLANAR
    let matrix = sprite_matrix(surface);
    let mapped = matrix * vec3(pixel - surface.center.xy, 1.0);
    let corner = mapped.xy / mapped.z;
    let is_covered = all(abs(mapped.xy) <= vec2(mapped.z)) && is_nearer_or_equal(near_depth(), mapped.w);
    return SpritePoint(corner, (matrix[0].xy - corner * matrix[0].z) / mapped.z,
        (matrix[1].xy - corner * matrix[1].z) / mapped.z, mapped.w, is_covered, 1.0);
#else
    let offset = pixel - surface.center.xy;
    let corner = vec2(dot(surface.corner_from_pixel.xy, offset), dot(surface.corner_from_pixel.zw, offset));
    return SpritePoint(corner, surface.corner_from_pixel.xz, surface.corner_from_pixel.yw, surface.clip.z,
        all(abs(corner) <= vec2(1.0)), 1.0);
#endif
}

// Returns false if a square of pixels is sure to miss the sprite, as many within a slanted sprite's bounding box do.
fn may_touch_square(surface: Surface, center: vec2<f32>, half_side: f32) -> bool {
#ifdef DECAL
    return true;
#else ifdef PLANAR
    let matrix = sprite_matrix(surface);
    // Each component is negative on the outside of one edge of the rectangle.
    let edges = mat3x4(matrix[0].z + vec4(matrix[0].xy, -matrix[0].xy), matrix[1].z + vec4(matrix[1].xy, -matrix[1].xy),
        matrix[2].z + vec4(matrix[2].xy, -matrix[2].xy));
    return all(edges * vec3(center - surface.center.xy, 1.0) + (abs(edges[0]) + abs(edges[1])) * half_side >= vec4(0.0));
#else
    let point = sprite_point(surface, center);
    return all(abs(point.corner) <= 1.0 + (abs(point.corner_dx) + abs(point.corner_dy)) * half_side);
#endif
}

// Returns the distance along the view direction of a pixel of a sprite that is no decal.
fn view_depth_of(surface: Surface, point: SpritePoint) -> f32 {
#ifdef PLANAR
    return distance_at(point.depth);
#else
    return surface.center.z;
#endif
}

fn uv_of(point: SpritePoint) -> vec2<f32> {
    return point.corner * vec2(0.5, -0.5) + 0.5;
}

// Builds the fragment hook's input for one pixel of a sprite.
fn sprite_fragment(sprite_surface: Surface, pixel: vec2<f32>, point: SpritePoint) -> VfxFragment {
    var surface = sprite_surface;
#ifdef BOXED
    begin_sampling(surface.center.w, point.corner_dx * vec2(0.5, -0.5), point.corner_dy * vec2(0.5, -0.5));
#else
    use_frame(surface.center.w, point.corner_dx * vec2(0.5, -0.5), point.corner_dy * vec2(0.5, -0.5));
#ifdef TEXTURED
    use_sampling(surface.sampling);
#endif
#endif
    var normal = vec3(0.0);
#ifdef SPHERE_NORMALS
    // A lit sprite gets the normals of a sphere, which do not depend on the sprite's rotation.
    var offset = pixel - surface.center.xy;
#ifdef BOXED
    offset = point.corner * mat2x2(point.corner_dx, point.corner_dy);
#endif
    let outward = offset / max(length(offset), 1e-9) * min(length(point.corner), 1.0);
    normal = view.right * outward.x - view.up * outward.y - view.forward * sqrt(saturate(1.0 - dot(outward, outward)));
#endif
#ifdef NEEDS_WORLD_POSITION
#ifdef DECAL
    surface.position = receiver_at(pixel).position;
#else
    surface.position = point_at(pixel, view_depth_of(surface, point));
#endif
#endif
    return base_fragment(surface, uv_of(point), point.corner, length(point.corner), normal);
}

// Returns the result of `blend_source` for one pixel of a sprite, as if no glass were in front of it.
fn undimmed_source(surface: Surface, pixel: vec2<f32>, point: SpritePoint, color: vec4<f32>, scene_depth: f32) -> vec4<f32> {
#ifdef PAINTS_ALBEDO
    if surface.center.z == 1.0 {
        return vec4(blend_source(vec4(glow, color.a), point.fade).rgb, 0.0);
    }
    return blend_source(color, point.fade);
#else ifdef LIGHTS_ITS_PAINT
    let hit = receiver_at(pixel);
    let paint = SurfaceMaterial(saturate(color.rgb), hit.normal, 0.9, 0.0, true);
    let reflected = shade_surface(paint, hit.position, normalize(towards_eye(hit.position)));
    return blend_source(vec4(reflected + glow + max(color.rgb - 1.0, vec3(0.0)), color.a), point.fade);
#else ifdef DECAL
    return blend_source(color, point.fade);
#else ifdef DEPTH_MAP
    let view_depth = surface.center.z + (sample_frames(depth_map_image, uv_of(point)).r - 0.5) * surface.thickness;
    let is_in_front = is_nearer_or_equal(depth_at(max(view_depth, view.near)), scene_depth);
    return blend_source(color, soft_fade(scene_depth, view_depth) * f32(is_in_front));
#else
    return blend_source(color, soft_fade(scene_depth, view_depth_of(surface, point)));
#endif
}

// Returns what is blended into the target for one pixel of a sprite, given the colour that the hook has returned.
fn sprite_source(surface: Surface, pixel: vec2<f32>, point: SpritePoint, color: vec4<f32>, scene_depth: f32) -> vec4<f32> {
    let source = undimmed_source(surface, pixel, point, color, scene_depth);
#ifndef GLASS
    return source;
#else
#ifdef PAINTS_ALBEDO
    // The host draws its glass over the paint, and only the glow comes after that.
    return select(source, through_glass(source, vec2<u32>(pixel), scene_depth), surface.center.z == 1.0);
#else ifdef DECAL
    return through_glass(source, vec2<u32>(pixel), scene_depth);
#else
    return through_glass(source, vec2<u32>(pixel), point.depth);
#endif
#endif
}

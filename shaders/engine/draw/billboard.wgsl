// Projects a billboard particle to a parallelogram on screen, and maps each pixel of the parallelogram back to the
// sprite's own coordinates. Every way of drawing a billboard uses this module.
#define_import_path emberscope::engine::billboard

#import emberscope::engine::band::{Rect, pixels_between}
#import emberscope::engine::renderer_params::{
    AGE, COLOR, ROTATION, SIZE, SUB_IMAGE, VELOCITY, read_field, renderer, world_direction, world_position,
}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::surface::{Surface, base_fragment, base_surface}
#import emberscope::engine::view::{depth_at, perspective_divisor, point_at, to_view_space, view}
#import emberscope::material::VfxFragment
#ifdef TEXTURED
#import emberscope::engine::texture::{choose_sampling, use_sampling}
#endif

// A billboard after projection to the screen.
struct Sprite {
    // The centre, and the vectors from the centre to the right edge and to the top edge, in pixels with y down.
    center: vec2<f32>,
    to_right: vec2<f32>,
    to_top: vec2<f32>,
    // The distance from the eye along the view direction.
    view_depth: f32,
    // A thin streak is widened so that it does not break up, and this factor lowers its alpha to make up for that.
    alpha_scale: f32,
    is_visible: bool,
}

// Returns half the width and height of the sprite's bounding box.
fn half_extent(sprite: Sprite) -> vec2<f32> {
    return abs(sprite.to_right) + abs(sprite.to_top);
}

// Returns whether the sprite's bounding box is at most `max_size` pixels across.
fn fits_within(sprite: Sprite, max_size: u32) -> bool {
    return all(2.0 * half_extent(sprite) <= vec2(f32(max_size)));
}

// Returns the pixels of the current band that are in the sprite's bounding box, which are none if it is not visible.
fn bounding_pixels(sprite: Sprite) -> Rect {
    if !sprite.is_visible {
        return Rect();
    }
    return pixels_between(sprite.center - half_extent(sprite), sprite.center + half_extent(sprite));
}

fn project_sprite(particle: u32) -> Sprite {
    let view_position = to_view_space(world_position(particle) - view.eye);
    var size = read_field(particle, SIZE).xy;
    let angle = read_field(particle, ROTATION).x;
    var x_axis = vec2(cos(angle), sin(angle));
    var center = view_position.xy;
    var alpha_scale = 1.0;
    let divisor = perspective_divisor(view_position.z);
#ifdef STRETCH
    let velocity = to_view_space(world_direction(read_field(particle, VELOCITY).xyz));
    let approach = select(view_position.xy * velocity.z / divisor, vec2(0.0), view.is_orthographic != 0u);
    let streak = (velocity.xy - approach) * renderer.stretch * 0.5;
    if dot(streak, streak) > 1e-12 {
        x_axis = normalize(vec2(streak.y, -streak.x));
    }
    // The streak trails behind the particle, so that its head stays at the particle's position.
    center -= streak;
    let widened = max(abs(size.x), 0.9 * divisor / view.focal_length.y);
    alpha_scale = abs(size.x) / widened;
    size = vec2(widened, abs(size.y) + length(streak));
#endif
    let scale = view.focal_length * vec2(1.0, -1.0) / divisor;
    var sprite: Sprite;
    sprite.to_right = x_axis * size.x * scale;
    sprite.to_top = vec2(-x_axis.y, x_axis.x) * size.y * scale;
    sprite.center = view.center + center * scale
        + 2.0 * (renderer.pivot.x * sprite.to_right + renderer.pivot.y * sprite.to_top);
    sprite.view_depth = view_position.z;
    sprite.alpha_scale = alpha_scale;

    let bounds = half_extent(sprite);
    let is_valid = is_finite(vec4(sprite.center, bounds)) && is_finite(vec4(size, angle, view_position.z))
        && is_finite(read_field(particle, COLOR));
    // Beyond 100 million pixels, single precision can no longer place an edge.
    let shorter_side_squared = min(dot(sprite.to_right, sprite.to_right), dot(sprite.to_top, sprite.to_top));
    let has_area = shorter_side_squared > 1e-30 && max(bounds.x, bounds.y) < 1e8;
    let is_in_view = view_position.z >= view.near && (view.is_orthographic == 0u || abs(depth_at(view_position.z) - 0.5) <= 0.5)
        && all(abs(sprite.center - view.size * 0.5) < view.size * 0.5 + bounds);
    sprite.is_visible = is_valid && has_area && is_in_view;
    return sprite;
}

// Returns the particle's frame in the sprite sheet. The fraction is the progress towards the next frame.
fn sheet_frame(particle: u32) -> f32 {
    let sub_image = read_field(particle, SUB_IMAGE).x;
    let frame = max(select(read_field(particle, AGE).x * renderer.frame_rate, sub_image, sub_image >= 0.0), 0.0);
    return select(min(frame, renderer.frame_count - 1.0), frame % renderer.frame_count, renderer.frames_loop != 0u);
}

// Returns the values that all pixels of a sprite share.
fn sprite_surface(particle: u32, sprite: Sprite) -> Surface {
    var result = base_surface(particle, world_position(particle));
    let area = sprite.to_right.x * sprite.to_top.y - sprite.to_right.y * sprite.to_top.x;
    result.color.a *= sprite.alpha_scale;
    result.center = vec4(sprite.center, sprite.view_depth, 0.0);
    result.corner_from_pixel = vec4(sprite.to_top.y, -sprite.to_top.x, -sprite.to_right.y, sprite.to_right.x) / area;
#ifdef TEXTURED
    result.center.w = sheet_frame(particle);
    result.sampling = choose_sampling(result.corner_from_pixel.xz * vec2(0.5, -0.5), result.corner_from_pixel.yw * vec2(0.5, -0.5));
#endif
    return result;
}

// Returns the position of a pixel's centre within the sprite, from -1 to 1 on both axes.
fn corner_at(surface: Surface, pixel: vec2<f32>) -> vec2<f32> {
    let offset = pixel - surface.center.xy;
    return vec2(dot(surface.corner_from_pixel.xy, offset), dot(surface.corner_from_pixel.zw, offset));
}

// Returns whether a pixel's centre is inside the sprite.
fn covers(surface: Surface, pixel: vec2<f32>) -> bool {
    return all(abs(corner_at(surface, pixel)) <= vec2(1.0));
}

// Builds the fragment hook's input for one pixel of a sprite.
fn sprite_fragment(surface: Surface, pixel: vec2<f32>) -> VfxFragment {
    let corner = corner_at(surface, pixel);
#ifdef TEXTURED
    use_sampling(surface.center.w, surface.sampling);
#endif
    var normal = vec3(0.0);
#ifdef LIT
    // A lit sprite gets the normals of a sphere, which do not depend on the sprite's rotation.
    let offset = pixel - surface.center.xy;
    let outward = offset / max(length(offset), 1e-6) * min(length(corner), 1.0);
    normal = view.right * outward.x - view.up * outward.y - view.forward * sqrt(saturate(1.0 - dot(outward, outward)));
#endif
    var result = base_fragment(surface, corner * vec2(0.5, -0.5) + 0.5, corner, length(corner), normal);
    result.world_position = point_at(pixel, surface.center.z);
    return result;
}

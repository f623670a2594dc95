// Projects a billboard particle to the screen, and gathers what all its pixels share. A billboard that faces the camera
// is a parallelogram at one depth. With BOXED it is placed by `sprite_box.wgsl`, and only its bounds are kept here.
#define_import_path emberscope::engine::billboard

#import emberscope::engine::band::{Rect, pixels_between}
#import emberscope::engine::renderer_params::{
    AGE, COLOR, ROTATION, SIZE, SUB_IMAGE, VELOCITY, job, read_field, renderer, world_direction, world_position,
}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::surface::{Surface, base_surface}
#import emberscope::engine::view::{depth_at, perspective_divisor, to_view_space, towards_eye, view}
#ifdef TEXTURED
#import emberscope::engine::texture::choose_sampling
#endif
#ifdef BOXED
#import emberscope::engine::sprite_box::{SpriteBox, place_sprite, screen_bounds, sprite_from_outside}
#endif
#ifdef LIGHT_CUBE
#import emberscope::engine::light_cube::packed_light_cube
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
#ifdef BOXED
    box: SpriteBox,
#endif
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

// Returns half the sprite's width and height in world units.
fn half_size(particle: u32) -> vec2<f32> {
    return read_field(particle, SIZE).xy * job.size_scale;
}

// Returns whether this job draws the sprites at a view depth, or leaves them to its twin across the distortions.
fn is_on_own_side(view_depth: f32) -> bool {
    return job.distortion_side != select(1, -1, view_depth > view.distortion_depth);
}

#ifdef BOXED
fn project_sprite(particle: u32) -> Sprite {
    let box = place_sprite(particle, half_size(particle));
    let bounds = screen_bounds(box);
    let extent = (bounds.high - bounds.low) * 0.5;
    let area = length(cross(box.to_right, box.to_top));
    let is_valid = is_finite(vec4(box.center, area)) && is_finite(read_field(particle, COLOR));
    let view_depth = dot(box.center - view.eye, view.forward);
    return Sprite(bounds.low + extent, vec2(extent.x, 0.0), vec2(0.0, extent.y), view_depth, 1.0,
        is_valid && area > 1e-18 && all(extent > vec2(0.0)) && is_on_own_side(view_depth), box);
}
#else
fn project_sprite(particle: u32) -> Sprite {
    let view_position = to_view_space(world_position(particle) - view.eye);
    var size = half_size(particle);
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
    let is_valid = is_finite(vec4(sprite.center, bounds)) & is_finite(vec4(size, angle, view_position.z))
        & is_finite(read_field(particle, COLOR));
    // Beyond 100 million pixels, single precision can no longer place an edge.
    let shorter_side_squared = min(dot(sprite.to_right, sprite.to_right), dot(sprite.to_top, sprite.to_top));
    let has_area = (shorter_side_squared > 1e-30) & (max(bounds.x, bounds.y) < 1e8);
    // These operators do not branch, so that all the values that they need are loaded together.
    let is_before_far_plane = (view.is_orthographic == 0u) | (abs(depth_at(view_position.z) - 0.5) <= 0.5);
    let is_in_view = (view_position.z >= view.near) & is_before_far_plane
        & all(abs(sprite.center - view.size * 0.5) < view.size * 0.5 + bounds);
    sprite.is_visible = is_valid & has_area & is_in_view & is_on_own_side(view_position.z);
    return sprite;
}
#endif

// Returns the particle's frame in the sprite sheet. The fraction is the progress towards the next frame.
fn sheet_frame(particle: u32) -> f32 {
    let sub_image = read_field(particle, SUB_IMAGE).x;
    let frame = max(select(read_field(particle, AGE).x * renderer.frame_rate, sub_image, sub_image >= 0.0), 0.0);
    return select(min(frame, renderer.frame_count - 1.0), frame % renderer.frame_count, renderer.frames_loop != 0u);
}

// Returns the directions in the world of the sprite's right, its top and the side that is seen.
fn sprite_axes(sprite: Sprite) -> mat3x3<f32> {
#ifdef BOXED
    let front = normalize(cross(sprite.box.to_right, sprite.box.to_top));
    return mat3x3(normalize(sprite.box.to_right), normalize(sprite.box.to_top),
        faceForward(front, -towards_eye(sprite.box.center), front));
#else
    let from_pixels = mat2x3(view.right / view.focal_length.x, -view.up / view.focal_length.y);
    return mat3x3(normalize(from_pixels * normalize(sprite.to_right)), normalize(from_pixels * normalize(sprite.to_top)),
        -view.forward);
#endif
}

// Returns the values that all pixels of a sprite share.
fn sprite_surface(particle: u32, sprite: Sprite) -> Surface {
    var result = base_surface(particle, world_position(particle));
    result.color.a *= sprite.alpha_scale;
    result.center = vec4(sprite.center, sprite.view_depth, 0.0);
#ifdef HAS_FRAMES
    result.center.w = sheet_frame(particle);
#endif
#ifdef DECAL
    result.center.z = f32(job.is_glow);
#endif
#ifdef BOXED
    let matrix = sprite_from_outside(sprite.box, sprite.center);
    result.first_column = matrix[0];
    result.second_column = matrix[1];
    result.third_column = matrix[2];
#else
    let area = sprite.to_right.x * sprite.to_top.y - sprite.to_right.y * sprite.to_top.x;
    result.corner_from_pixel = vec4(sprite.to_top.y, -sprite.to_top.x, -sprite.to_right.y, sprite.to_right.x) / area;
#ifdef TEXTURED
    result.sampling = choose_sampling(result.corner_from_pixel.xz * vec2(0.5, -0.5), result.corner_from_pixel.yw * vec2(0.5, -0.5));
#endif
#endif
#ifdef LIGHT_CUBE
    let cube = packed_light_cube(world_position(particle), sprite_axes(sprite));
    result.side_light = cube[0];
    result.top_light = cube[1];
    result.front_light = cube[2];
#endif
#ifdef DEPTH_MAP
    result.thickness = 2.0 * abs(half_size(particle).x) * renderer.depth_range;
#endif
    return result;
}

// Projects a particle to a parallelogram of pixels, and maps those pixels back to its corners.
#define_import_path emberscope::engine::billboard

#import emberscope::engine::look::{AGE, COLOR, ROTATION, SIZE, SUB_IMAGE, VELOCITY, field, look, world_direction, world_position}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::surface::{Surface, fragment_of, surface_of}
#import emberscope::engine::view::{in_view, ray_through, view}
#import emberscope::material::VfxFragment
#ifdef TEXTURED
#import emberscope::engine::texture::choose_sampling
#endif

struct Sprite {
    // In pixels, with y down: the centre, and the ways from it to the right and the top edge.
    center: vec2<f32>,
    to_right: vec2<f32>,
    to_top: vec2<f32>,
    ahead: f32,
    // Makes up for the width that a streak was given to keep it from breaking up.
    dimming: f32,
    is_visible: bool,
}

// Half the width and height of its bounding box.
fn extent(sprite: Sprite) -> vec2<f32> {
    return abs(sprite.to_right) + abs(sprite.to_top);
}

fn project(particle: u32) -> Sprite {
    let seen = in_view(world_position(particle) - view.eye);
    var size = field(particle, SIZE).xy;
    let angle = field(particle, ROTATION).x;
    var rightward = vec2(cos(angle), sin(angle));
    var center = seen.xy;
    var dimming = 1.0;
#ifdef STRETCH
    let velocity = in_view(world_direction(field(particle, VELOCITY).xyz));
    let streak = (velocity.xy - seen.xy * velocity.z / seen.z) * look.stretch * 0.5;
    if dot(streak, streak) > 1e-12 {
        rightward = normalize(vec2(streak.y, -streak.x));
    }
    // It trails behind, so that its head stays on the particle.
    center -= streak;
    let widened = max(abs(size.x), 0.9 * seen.z / view.zoom.y);
    dimming = abs(size.x) / widened;
    size = vec2(widened, abs(size.y) + length(streak));
#endif
    let scale = view.zoom * vec2(1.0, -1.0) / seen.z;
    var sprite: Sprite;
    sprite.to_right = rightward * size.x * scale;
    sprite.to_top = vec2(-rightward.y, rightward.x) * size.y * scale;
    sprite.center = view.center + center * scale + 2.0 * (look.pivot.x * sprite.to_right + look.pivot.y * sprite.to_top);
    sprite.ahead = seen.z;
    sprite.dimming = dimming;

    let reach = extent(sprite);
    let is_sound = is_finite(vec4(sprite.center, reach)) && is_finite(vec4(size, angle, seen.z)) && is_finite(field(particle, COLOR));
    // Beyond 100 million pixels, single precision can no longer place an edge.
    let has_area = min(length(sprite.to_right), length(sprite.to_top)) > 1e-15 && max(reach.x, reach.y) < 1e8;
    let is_in_view = seen.z >= view.near && all(abs(sprite.center - view.pixels * 0.5) < view.pixels * 0.5 + reach);
    sprite.is_visible = is_sound && has_area && is_in_view;
    return sprite;
}

fn frame_of(particle: u32) -> f32 {
    let chosen = field(particle, SUB_IMAGE).x;
    let frame = max(select(field(particle, AGE).x * look.frame_rate, chosen, chosen >= 0.0), 0.0);
    return select(min(frame, look.frame_count - 1.0), frame % look.frame_count, look.frames_loop != 0u);
}

fn sprite_surface(particle: u32, sprite: Sprite) -> Surface {
    var made = surface_of(particle, world_position(particle));
    let area = sprite.to_right.x * sprite.to_top.y - sprite.to_right.y * sprite.to_top.x;
    made.color.a *= sprite.dimming;
    made.center = vec4(sprite.center, sprite.ahead, 0.0);
#ifdef TEXTURED
    made.center.w = frame_of(particle);
#endif
    made.unfolding = vec4(sprite.to_top.y, -sprite.to_top.x, -sprite.to_right.y, sprite.to_right.x) / area;
    return made;
}

// Where a pixel's centre lies in the sprite, from -1 to 1.
fn corner_at(given: Surface, pixel: vec2<f32>) -> vec2<f32> {
    let offset = pixel - given.center.xy;
    return vec2(dot(given.unfolding.xy, offset), dot(given.unfolding.zw, offset));
}

fn sprite_fragment(given: Surface, pixel: vec2<f32>) -> VfxFragment {
    let corner = corner_at(given, pixel);
#ifdef TEXTURED
    choose_sampling(given.center.w, given.unfolding.xz * vec2(0.5, -0.5), given.unfolding.yw * vec2(0.5, -0.5));
#endif
    var normal = vec3(0.0);
#ifdef LIT
    // It is lit as a ball, whichever way it is turned.
    let offset = pixel - given.center.xy;
    let outward = offset / max(length(offset), 1e-6) * min(length(corner), 1.0);
    normal = view.rightward * outward.x - view.upward * outward.y - view.ahead * sqrt(saturate(1.0 - dot(outward, outward)));
#endif
    var made = fragment_of(given, corner * vec2(0.5, -0.5) + 0.5, corner, length(corner), normal);
    made.world_position = view.eye + ray_through(pixel) * given.center.z;
    return made;
}

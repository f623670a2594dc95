// Computes the vertices of a billboard that the rasteriser draws.
#define_import_path emberscope::engine::billboard_quad

#import emberscope::engine::billboard::{project_sprite, sprite_surface}
#import emberscope::engine::draw_items::{item_count, load_item}
#import emberscope::engine::sprite_pixel::{facing_depth, near_depth}
#import emberscope::engine::surface::{Surface, culled_vertex}
#import emberscope::engine::view::view

// Returns one vertex of the draw's sprite with this index. Each component of `corner` is -1 or 1.
fn sprite_vertex(index: u32, corner: vec2<f32>) -> Surface {
    if index >= item_count() {
        return culled_vertex();
    }
    let particle = load_item(index).particle;
    let sprite = project_sprite(particle);
    var result = sprite_surface(particle, sprite);
#ifdef PLANAR
    result.clip = view.clip_from_world * vec4(sprite.box.center + corner.x * sprite.box.to_right + corner.y * sprite.box.to_top, 1.0);
#else
    let pixel = sprite.center + corner.x * sprite.to_right + corner.y * sprite.to_top;
    result.clip = vec4((pixel / view.size - 0.5) * vec2(2.0, -2.0), facing_depth(result), 1.0);
#endif
#ifdef DECAL
    // The quad is the box's bounds on the screen, and each pixel decides from the scene's depth whether it is inside.
    result.clip.z = near_depth();
#endif
    return result;
}

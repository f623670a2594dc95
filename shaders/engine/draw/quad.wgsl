// The vertices of a billboard that the rasteriser draws.
#define_import_path emberscope::engine::quad

#import emberscope::engine::billboard::{project, sprite_surface}
#import emberscope::engine::listed::{item_count, listed}
#import emberscope::engine::surface::{Surface, nowhere}
#import emberscope::engine::view::{depth_at, view}

fn sprite_corner(number: u32, corner: vec2<f32>) -> Surface {
    if number >= item_count() {
        return nowhere();
    }
    let particle = listed(number).particle;
    let sprite = project(particle);
    let pixel = sprite.center + corner.x * sprite.to_right + corner.y * sprite.to_top;
    var made = sprite_surface(particle, sprite);
    made.clip = vec4((pixel / view.pixels - 0.5) * vec2(2.0, -2.0), depth_at(sprite.ahead), 1.0);
    return made;
}

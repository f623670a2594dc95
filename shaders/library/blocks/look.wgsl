// The blocks that change how a particle looks as it lives. Each works its value out anew on every tick, and never from
// the last tick's, so that none depends on the tick rate. Only the turning blocks add up over time.
#define_import_path emberscope::blocks::look

#import forgeax_vfx::prelude::{VfxParticle, VfxUpdateContext}
#import emberscope::curve::{fade_in_out, life_fraction}
#import emberscope::forces::apply_spin
#import emberscope::sample::{particle_random, sample_sphere}
#import emberscope::space::from_player_vector

// Grows and shrinks sprites as they age.
// @block "Size over life" in Size
// @sets size
// @input size 0..1 m = 0.1; From the middle of the sprite to its edge.
// @input scale 0..2 = curve3(life_fraction(p), key(0.0, 0.5), key(0.2, 1.0), key(1.0, 0.2)); Multiplies the size.
fn size_over_life(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, size: f32, scale: f32) {
    (*p).sprite_size = vec2(size * scale);
}

// Makes fast sprites larger or smaller than slow ones.
// @block "Size by speed" in Size
// @sets size
// @input size 0..1 m = 0.1; From the middle of the sprite to its edge.
// @input scale 0..2 = curve2(speed_fraction(p, 0.0, 4.0), key(0.0, 0.2), key(1.0, 1.0)); Multiplies the size.
fn size_by_speed(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, size: f32, scale: f32) {
    size_over_life(ctx, p, size, scale);
}

// Makes sprites wider or narrower than they are tall. It belongs below the block that sets their size.
// @block "Aspect" in Size
// @input width -3..3 = 0.5; The width as a multiple of the height. Below 0, the sprite is mirrored.
fn set_aspect(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, width: f32) {
    (*p).sprite_size.x = (*p).sprite_size.y * width;
}

// Mirrors half of the sprites, so that one texture repeats less. It belongs below the block that sets their size.
// @block "Mirror at random" in Size
fn mirror_randomly(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, key: u32) {
    (*p).sprite_size.x = abs((*p).sprite_size.x) * select(1.0, -1.0, particle_random(ctx, key) < 0.5);
}

// Grows and shrinks meshes as they age.
// @block "Mesh size over life" in Size
// @sets mesh_size
// @input size 0..2 = 0.1; Multiplies the size that the mesh has in its file.
// @input scale 0..2 = curve3(life_fraction(p), key(0.0, 1.0), key(0.8, 1.0), key(1.0, 0.0)); Multiplies the size.
// @input proportions 0..4 = vec3(1.0, 1.0, 1.0)
fn mesh_size_over_life(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, size: f32, scale: f32, proportions: vec3<f32>) {
    (*p).mesh_scale = proportions * (size * scale);
}

// Makes meshes taller or flatter as they age, whatever their width. It belongs below the block that sets their size.
// @block "Mesh height over life" in Size
// @input height 0..4 = 1.0; Multiplies the height that the mesh has in its file.
// @input scale 0..2 = curve3(life_fraction(p), key(0.0, 0.0), smooth_key(0.3, 1.0, 0.0), key(1.0, 0.0)); Multiplies the height.
fn mesh_height_over_life(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, height: f32, scale: f32) {
    (*p).mesh_scale.y = height * scale;
}

// Keeps sprites turning. As a curve, it is a rotation over life or by speed.
// @block "Spin" in Rotation
// @input speed -720..720 degrees/s = particle_range(ctx, 0u, -90.0, 90.0)
fn spin(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, speed: f32) {
    (*p).sprite_rotation += radians(speed) * ctx.delta;
}

// Keeps meshes, and sprites with a fixed facing, turning about one axis.
// @block "Spin about an axis" in Rotation
// @input axis -1..1 = vec3(0.0, 1.0, 0.0)
// @input speed -720..720 degrees/s = 90.0
fn spin_about(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, axis: vec3<f32>, speed: f32) {
    apply_spin(ctx, p, from_player_vector(axis), radians(speed));
}

// Keeps meshes turning, each about an axis of its own.
// @block "Tumble" in Rotation
// @input speed -720..720 degrees/s = particle_range(ctx, 0u, 90.0, 360.0)
fn tumble(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, key: u32, speed: f32) {
    apply_spin(ctx, p, sample_sphere(vec2(particle_random(ctx, key), particle_random(ctx, key + 1u))), radians(speed));
}

// Points the Z axis of meshes the way that they fly.
// @block "Face velocity" in Rotation
// @sets orientation
fn face_velocity(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    // This is the shortest turn from +Z. The tiny term picks one of the turns to -Z, which are all equally short.
    let velocity = (*p).velocity;
    let speed = length(velocity);
    let turn = vec4(-velocity.y, velocity.x + speed * 1e-6, 0.0, speed + velocity.z);
    (*p).mesh_orientation = select((*p).mesh_orientation, turn / max(length(turn), 1e-20), speed > 1e-6);
}

// Takes particles through a gradient as they age.
// @block "Color over life" in Color
// @sets color opacity
// @input color = gradient3(life_fraction(p), color_key(0.0, vec4(1.0, 0.55, 0.15, 1.0)),
//     color_key(0.35, vec4(0.55, 0.12, 0.02, 0.8)), color_key(1.0, vec4(0.15, 0.01, 0.0, 0.0)))
// @input brightness 0..16 = 3.0; Above 1, it glows.
fn color_over_life(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, color: vec4<f32>, brightness: f32) {
    (*p).color = vec4(color.rgb * brightness, color.a);
}

// Colours particles by how fast they move.
// @block "Color by speed" in Color
// @sets color opacity
// @input color = gradient2(speed_fraction(p, 0.0, 4.0), color_key(0.0, vec4(0.4, 0.03, 0.0, 1.0)),
//     color_key(1.0, vec4(1.0, 0.7, 0.3, 1.0)))
// @input brightness 0..16 = 3.0; Above 1, it glows.
fn color_by_speed(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, color: vec4<f32>, brightness: f32) {
    color_over_life(ctx, p, color, brightness);
}

// Fades particles in after their birth and out before their death. It replaces the opacity of their colour.
// @block "Fade" in Color
// @sets opacity
// @input opacity 0..1 = 1.0
// @input fade_in 0..1 = 0.1; The share of its life over which a particle appears.
// @input fade_out 0..1 = 0.5; The share of its life over which it vanishes.
fn fade(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, opacity: f32, fade_in: f32, fade_out: f32) {
    // The tiny head start lets a particle with no fade in show on its first tick.
    (*p).color.a = opacity * fade_in_out(life_fraction(p) + 1e-6, fade_in, fade_out);
}

// Takes the opacity of particles along a curve. It replaces the opacity of their colour.
// @block "Opacity over life" in Color
// @sets opacity
// @input opacity 0..1 = curve2(life_fraction(p), smooth_key(0.0, 1.0, -3.0), smooth_key(1.0, 0.0, 0.0))
fn opacity_over_life(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, opacity: f32) {
    (*p).color.a = opacity;
}

// Makes each particle blink at its own pace. It replaces the opacity of their colour.
// @block "Twinkle" in Color
// @sets opacity
// @input opacity 0..1 = curve2(life_fraction(p), key(0.0, 1.0), key(1.0, 0.0))
// @input rate 0..20 /s = 5.0; Blinks a second.
// @input depth 0..1 = 0.8; How dark it gets between blinks.
fn twinkle(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, key: u32, opacity: f32, rate: f32, depth: f32) {
    let wave = sin(((*p).age * rate + particle_random(ctx, key)) * 6.283185307);
    (*p).color.a = opacity * (1.0 - depth * (0.5 - 0.5 * wave));
}

// Plays the frames of a texture sheet as particles age, or by their speed.
// @block "Frame over life" in Flipbook
// @sets frame
// @input frame 0..64 = curve2(life_fraction(p), key(0.0, 0.0), key(1.0, 15.0)); Counts from 0.
fn frame_over_life(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, frame: f32) {
    (*p).sub_image = frame;
}

// In a pack that is exported, these take the place of the library's functions that need our engine.
#import emberscope::space::PlayerFrame
#import emberscope::surface::SurfacePoint
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext}

// The emitter is in local space instead.
fn place_in_world(ctx: VfxSpawnContext, particle: ptr<function, VfxParticle>) {}

// ForgeaX does not tell a hook how its player moves.
fn inherit_velocity(ctx: VfxSpawnContext, particle: ptr<function, VfxParticle>, share: f32) {}

// In ForgeaX all particles of a tick are born together.
fn time_left_in_tick(ctx: VfxSpawnContext) -> f32 {
    return 0.0;
}

// In ForgeaX an emitter has one ribbon through all its particles.
fn join_ribbon(id: u32) {}

// In ForgeaX the ribbon runs through the middle of the two points, at the renderer's `width`.
fn span_ribbon(particle: ptr<function, VfxParticle>, base: vec3<f32>, tip: vec3<f32>) {
    (*particle).position = 0.5 * (base + tip);
}

// ForgeaX does not tell a hook where its player is.
fn player_position() -> vec3<f32> {
    return vec3(0.0);
}

// ForgeaX does not tell a hook how its player moves.
fn player_velocity() -> vec3<f32> {
    return vec3(0.0);
}

// Gravity, wind and the floor turn and move with the player.
fn player_frame(is_birth: bool) -> PlayerFrame {
    return PlayerFrame(vec3(0.0), vec4(0.0, 0.0, 0.0, 1.0), vec3(1.0), true);
}

// Depth collision is right only in world space, or while the player stands at the origin.
fn clip_from_emitter(camera: mat4x4<f32>, moment: f32) -> mat4x4<f32> {
    return camera;
}

// In ForgeaX it hits nothing; `vfx_sdf_collide` collides with the game's scene.
fn collide_scene(particle: ptr<function, VfxParticle>, bounce: f32, friction: f32) -> bool {
    return false;
}

// ForgeaX cannot emit from a model, so every point is the origin.
fn sample_surface(u: vec3<f32>) -> SurfacePoint {
    return SurfacePoint(vec3(0.0), vec3(0.0, 1.0, 0.0), vec3(0.0), vec2(0.0), vec4(1.0));
}

// In ForgeaX only the game raises events.
fn emit_event(channel: u32, position: vec3<f32>, strength: f32) {}

// In ForgeaX no hook runs for the birth of a child.
fn event_position() -> vec3<f32> {
    return vec3(0.0);
}

// In ForgeaX no hook runs for the birth of a child.
fn event_strength() -> f32 {
    return 0.0;
}

// In ForgeaX no hook runs for the birth of a child.
fn event_generation() -> u32 {
    return 0u;
}

// In ForgeaX a child inherits nothing.
fn parent_velocity() -> vec3<f32> {
    return vec3(0.0);
}

// In ForgeaX a child inherits nothing.
fn parent_color() -> vec4<f32> {
    return vec4(1.0);
}

// In ForgeaX no hook runs for the birth of a child.
fn spread_along_parent(ctx: VfxSpawnContext, particle: ptr<function, VfxParticle>) {}

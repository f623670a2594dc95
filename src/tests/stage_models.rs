//! Models on the stage: their materials, poses, shadows and lights, and the passes that are kept between frames.

use std::{io::Cursor, sync::Arc};

use glam::{Affine3A, Quat, Vec3, Vec4, vec3};
use serde_json::{Value, json};

use super::kit::*;
use crate::{
    effect::{
        diagnostic::SourceFile,
        source::{
            AlphaMode, AnimatedProperty, Clip, ClipTime, ColorSpace, Geometry, Interpolation, Joint, LightKind,
            MaterialTexture, Model, ModelNode, ModelParts, MorphTarget, PbrMaterial, Primitive, PunctualLight, Sampler,
            SceneModel, Skin, SkinWeights, SpannedName, Texture, Track, Transform, UvSet, figure, shapes,
        },
    },
    project::PlacedModel,
    session::Session,
};

fn named(name: &str) -> SpannedName {
    SpannedName { name: name.to_owned(), span: SourceFile::new(name, "").full_span() }
}

fn square() -> Geometry {
    let quad = shapes::quad();
    Geometry::new(quad.vertices, quad.indices)
}

fn placed_at(position: Vec3, size: f32) -> Transform {
    Transform { position, scale: Vec3::splat(size), ..Transform::IDENTITY }
}

/// Returns a model with a square that faces the camera for each transform. Its first node is the first square's.
fn squares(transforms: &[Transform], material: PbrMaterial) -> ModelParts {
    let primitive = |node| Primitive { node, geometry: Arc::new(square()), material: 0, skin: None };
    ModelParts {
        nodes: transforms.iter().map(|transform| ModelNode::new("square", None, *transform)).collect(),
        primitives: (0..transforms.len()).map(primitive).collect(),
        materials: vec![material],
        ..ModelParts::default()
    }
}

fn wall(material: PbrMaterial) -> ModelParts {
    squares(&[placed_at(Vec3::ZERO, 4.0)], material)
}

fn unlit() -> PbrMaterial {
    PbrMaterial { is_unlit: true, ..PbrMaterial::default() }
}

/// Returns a map whose left and right halves have these texels.
fn halves(left: [u8; 4], right: [u8; 4], space: ColorSpace) -> Option<MaterialTexture> {
    let mut png = Cursor::new(Vec::new());
    let image = image::RgbaImage::from_fn(16, 16, |x, _| image::Rgba(if x < 8 { left } else { right }));
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let is_opaque = left[3] == 255 && right[3] == 255;
    let texture = Texture::decode(&png.into_inner().into(), &named("map.png"), Some(space), Some(is_opaque)).unwrap();
    let sampler = Sampler::trilinear(wgpu::AddressMode::ClampToEdge);
    Some(MaterialTexture { texture: Arc::new(texture), sampler, uv_set: UvSet::First })
}

fn empty_scene(keys: Value) -> Fixture {
    Fixture::new(&spawning(""), rate(0.0)).scene(keys)
}

fn by_day() -> Fixture {
    empty_scene(json!({ "lighting": "day" }))
}

/// Plays a scene with one more model, whose first clip runs once.
fn with_model(fixture: &Fixture, parts: ModelParts, tick: u32) -> Session {
    let animation = parts.clips.first().map(|clip| named(&clip.name));
    let source = SceneModel { animation, loops: false, ..SceneModel::new("model", "model.glb") };
    let model = Arc::new(Model::new(parts, format!("test {}", fastrand::u128(..))));
    let mut compiled = fixture.compile();
    compiled.models.insert(0, PlacedModel { source, model, path: Some("model.glb".to_owned()) });
    play(&CONTEXT, compiled, tick)
}

fn light_of(fixture: &Fixture, parts: ModelParts) -> Light {
    Light::of(&mut with_model(fixture, parts, 1), SIZE)
}

/// Returns a clip of one second, in which a property of one node goes from zero to `end`.
fn clip(node: usize, property: AnimatedProperty, end: &[f32]) -> Vec<Clip> {
    let values = [&vec![0.0; end.len()], end].concat().into();
    let track = Track { node, property, interpolation: Interpolation::Linear, times: [0.0, 1.0].into(), values };
    vec![Clip::new("move", vec![track])]
}

/// Returns a unit square that slides 2 units to the right.
fn sliding_square() -> ModelParts {
    let clips = clip(0, AnimatedProperty::Translation, &[2.0, 0.0, 0.0]);
    ModelParts { clips, ..squares(&[Transform::IDENTITY], unlit()) }
}

#[track_caller]
fn assert_slides_right(parts: ModelParts) {
    let mut session = with_model(&by_day(), parts, 0);
    for (tick, middle) in [(60, 2.0), (0, 0.0), (30, 1.0)] {
        session.seek(tick).unwrap();
        let light = Light::of(&mut session, SIZE);
        let is_lit = [-0.6, -0.4, 0.4, 0.6].map(|offset| light.is_lit(middle + offset, 0.0));
        assert_eq!(is_lit, [false, true, true, false], "tick {tick}");
    }
}

#[test]
fn a_model_hides_the_particles_behind_it() {
    let sprites =
        Fixture::new(&spawning("p.position = vec3(n * 2.0, 0.0, -0.2); p.sprite_size = vec2(0.3);"), burst(2));
    let black = PbrMaterial { base_color: Vec4::W, ..unlit() };
    let light = light_of(&sprites, squares(&[Transform::IDENTITY], black));
    assert_eq!([light.is_lit(0.0, 0.0), light.is_lit(1.95, 0.0)], [false, true]);
}

#[test]
fn the_base_colour_is_its_factor_times_its_map() {
    let base_color_texture = halves([255, 0, 0, 255], [0, 188, 0, 255], ColorSpace::Srgb);
    let light = light_of(&by_day(), wall(PbrMaterial { base_color: Vec4::splat(0.5), base_color_texture, ..unlit() }));
    assert_close(light.at(-1.0, 0.0), [0.5, 0.0, 0.0], 0.01);
    assert_close(light.at(1.0, 0.0), [0.0, 0.25, 0.0], 0.01);
}

#[test]
fn a_distant_map_shows_its_average() {
    let mut far =
        wall(PbrMaterial { base_color_texture: halves([255; 4], [0, 0, 0, 255], ColorSpace::Srgb), ..unlit() });
    let mut tiled = square();
    tiled.vertices.iter_mut().for_each(|vertex| vertex.uv *= 1000.0);
    far.primitives[0].geometry = Arc::new(tiled);
    assert_close(light_of(&by_day(), far).at(1.0, 0.0), [0.5; 3], 0.02);
}

#[test]
fn a_mask_cuts_holes() {
    let base_color_texture = halves([255, 255, 255, 60], [255, 255, 255, 200], ColorSpace::Srgb);
    let light = light_of(
        &by_day(),
        wall(PbrMaterial { alpha_mode: AlphaMode::Mask { cutoff: 0.5 }, base_color_texture, ..unlit() }),
    );
    assert_close(light.at(-1.0, 0.0), [0.0; 3], 0.0);
    assert_close(light.at(1.0, 0.0), [1.0; 3], 0.01);
}

#[test]
fn blended_layers_cover_each_other() {
    let glass = PbrMaterial { alpha_mode: AlphaMode::Blend, base_color: Vec4::ONE.with_w(0.5), ..unlit() };
    let light = light_of(&by_day(), squares(&[placed_at(Vec3::Z, 1.0), placed_at(Vec3::ZERO, 4.0)], glass));
    assert_close(light.at(1.5, 0.0), [0.5; 3], 0.01);
    assert_close(light.at(0.0, 0.0), [0.75; 3], 0.01);
}

#[test]
fn glass_dims_the_particles_behind_it() {
    let base_color = Vec4::new(0.0, 0.0, 1.0, 0.5);
    let panes = || {
        let glass = PbrMaterial { alpha_mode: AlphaMode::Blend, base_color, ..unlit() };
        squares(&[placed_at(Vec3::Z * 0.5, 6.0), placed_at(Vec3::Z * -0.5, 6.0)], glass)
    };
    // Three red particles stand behind both panes, between them and in front of them.
    let spawn =
        "p.position = vec3(1.5, 0.0, 1.0) * (n - 1.0); p.color = vec4(1.0, 0.0, 0.0, 1.0); p.sprite_size = vec2(0.5);";
    let sprites = |blend| json!({ "kind": "billboard", "material": "builtin:flat", "blend": blend });
    let meshes = json!({ "kind": "mesh", "mesh": "builtin:quad", "material": "m.material.json", "lighting": "unlit" });
    let (added, covering) = ([0.75; 3], [0.75, 0.5, 0.0]);
    for (renderer, blues) in [(sprites("additive"), added), (sprites("alpha"), covering), (meshes, covering)] {
        let material = json!({ "blend": "alpha", "falloff": false }).to_string();
        let fixture = Fixture::new(&spawning(spawn), drawn(3, renderer)).file("m.material.json", material);
        let light = light_of(&fixture, panes());
        for ((x, red), blue) in [(-1.4, 0.25), (0.0, 0.5), (1.6, 1.0)].into_iter().zip(blues) {
            assert_close(light.at(x, 0.0), [red, 0.0, blue], 0.01);
        }
    }
}

#[test]
fn only_a_double_sided_material_has_a_back() {
    let turned = Transform { rotation: Quat::from_rotation_y(std::f32::consts::PI), ..Transform::IDENTITY };
    let [single, double] = [false, true].map(|is_double_sided| {
        light_of(&by_day(), squares(&[turned], PbrMaterial { is_double_sided, ..PbrMaterial::default() })).at(0.0, 0.0)
    });
    assert_eq!(single, Vec3::ZERO);
    assert_close(double, light_of(&by_day(), wall(PbrMaterial::default())).at(0.0, 0.0), 0.01);
}

#[test]
fn a_mirrored_node_is_lit_like_any_other() {
    let [plain, mirrored] = [1.0, -1.0].map(|x| {
        let transform = Transform { scale: vec3(x, 1.0, 1.0), ..Transform::IDENTITY };
        light_of(&by_day(), squares(&[transform], PbrMaterial::default())).at(0.0, 0.0)
    });
    assert!(plain.min_element() > 0.3, "{plain}");
    assert_close(mirrored, plain, 0.01);
}

#[test]
fn a_normal_map_turns_the_surface_to_the_sun() {
    // By day the sun is above and to the left. The tangents must agree with the frame that the UVs give.
    for (towards, away) in [([50, 128, 230, 255], [205, 128, 230, 255]), ([128, 205, 230, 255], [128, 50, 230, 255])] {
        for has_tangents in [false, true] {
            let normal_texture = halves(towards, away, ColorSpace::Linear);
            let mut parts = wall(PbrMaterial { normal_texture, ..PbrMaterial::default() });
            parts.primitives[0].geometry = Arc::new(Geometry { has_tangents, ..square() });
            let light = light_of(&by_day(), parts);
            assert!(light.at(-1.0, 0.0).x > 2.0 * light.at(1.0, 0.0).x, "{towards:?}, tangents: {has_tangents}");
        }
    }
}

#[test]
fn a_clip_moves_a_node() {
    assert_slides_right(sliding_square());
}

#[test]
fn a_clip_bends_a_skin() {
    let mut parts = squares(&[Transform::IDENTITY], unlit());
    parts.nodes.push(ModelNode::new("bone", None, Transform::IDENTITY));
    let joints = [0, 1].map(|node| Joint { node, inverse_bind_matrix: Affine3A::IDENTITY });
    let skin_weights = vec![SkinWeights { joints: [0, 1, 0, 0], weights: [0.75, 0.25, 0.0, 0.0] }; 4];
    parts.primitives[0].geometry = Arc::new(Geometry { skin_weights, ..square() });
    parts.primitives[0].skin = Some(0);
    let clips = clip(1, AnimatedProperty::Translation, &[8.0, 0.0, 0.0]);
    assert_slides_right(ModelParts { clips, skins: vec![Skin { joints: joints.into() }], ..parts });
}

#[test]
fn a_clip_weighs_a_morph_target() {
    let mut parts = squares(&[Transform::IDENTITY], unlit());
    let target = |offset| MorphTarget { position_offsets: vec![offset; 4], normal_offsets: Vec::new() };
    parts.primitives[0].geometry =
        Arc::new(Geometry { morph_targets: vec![target(Vec3::Y), target(Vec3::X)], ..square() });
    parts.nodes[0].rest_morph_weights = vec![0.0; 2];
    assert_slides_right(ModelParts { clips: clip(0, AnimatedProperty::MorphWeights, &[0.0, 2.0]), ..parts });
}

#[test]
fn the_stage_is_redrawn_only_while_a_model_moves() {
    let mut session = with_model(&by_day(), sliding_square(), 58);
    let mut next_passes = || {
        session.play(1).unwrap();
        let (_, passes) = Light::with_passes(&mut session, SIZE);
        ["shadows", "moving shadows", "G-buffer", "lighting"].map(|pass| passes.iter().any(|name| name == pass))
    };
    assert_eq!(next_passes(), [true; 4]);
    assert_eq!(next_passes(), [false, true, true, true]);
    assert_eq!(next_passes(), [false; 4]);
}

#[test]
fn shadows_reach_the_far_end_of_a_level() {
    // The camera looks at a point 5 units ahead, and sees a wall 100 units away. A square in front shades its middle.
    let to_sun = vec3(-0.55, 0.75, 0.42).normalize();
    let wall = placed_at(Vec3::Z * -95.0, 90.0);
    let light =
        light_of(&by_day(), squares(&[wall, placed_at(wall.position + to_sun * 30.0, 16.0)], PbrMaterial::default()));
    assert!(light.at(0.0, 0.0).x < 0.5 * light.at(1.5, 0.0).x, "{} and {}", light.at(0.0, 0.0), light.at(1.5, 0.0));
}

#[test]
fn a_spot_light_of_the_file_lights_its_cone() {
    let mut parts = wall(PbrMaterial::default());
    parts.nodes.push(ModelNode::new("lamp", None, placed_at(Vec3::Z * 2.0, 1.0)));
    let kind = LightKind::Spot { inner_angle: 0.2, outer_angle: 0.3 };
    parts.lights.push(PunctualLight {
        node: 1,
        kind,
        color: Vec3::X,
        intensity: 4.0 * std::f32::consts::PI,
        range: None,
    });
    let light = light_of(&empty_scene(json!({ "lighting": "night" })), parts);
    let (inside, outside) = (light.at(0.0, 0.0).x, light.at(1.0, 0.0).x);
    assert!((1.0..1.25).contains(&inside) && outside < 0.02, "{inside} and {outside}");
}

#[test]
fn scene_depth_follows_a_moving_model() {
    let head = "#import forgeax_vfx::data::scene_depth::{forgeax_vfx_scene_depth}";
    let update = "p.position.y += f32(textureLoad(forgeax_vfx_scene_depth, vec2(512, 288), 0) > 0.0);";
    let mut session = with_model(&Fixture::new(&module(head, "", update), burst(1)), sliding_square(), 40);
    // The square leaves the middle of the view after 15 ticks.
    let covered_ticks = session.particles().unwrap()[0].field("position")[0].y;
    assert!((13.0..=15.0).contains(&covered_ticks), "{covered_ticks}");
}

/// Returns a scene under a panorama of one colour, with an optional sun straight behind the camera.
fn under_a_panorama(color: [f32; 3], sun: f32) -> Fixture {
    let is_sun = |x, y| (x == 0 || x == 127) && (y == 31 || y == 32);
    let image = image::Rgb32FImage::from_fn(128, 64, |x, y| {
        image::Rgb(color.map(|sky| if is_sun(x, y) { sky + sun } else { sky }))
    });
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, image::ImageFormat::OpenExr).unwrap();
    empty_scene(json!({ "environment": "sky.exr" })).file("sky.exr", file.into_inner())
}

#[test]
fn a_panorama_is_the_sky() {
    assert_close(under_a_panorama([0.2, 0.4, 2.0], 0.0).light(1).at(0.0, 1.0), [0.2, 0.4, 2.0], 0.01);
}

#[test]
fn a_white_surface_has_the_colour_of_an_even_panorama() {
    let light = light_of(&under_a_panorama([0.2, 0.4, 0.8], 0.0), wall(PbrMaterial::default()));
    // A dielectric adds 4% of mirrored light.
    assert_close(light.at(0.0, 0.0), vec3(0.2, 0.4, 0.8) * 1.04, 0.01);
}

#[test]
fn the_sun_of_a_panorama_casts_shadows() {
    // The sun covers 4 of the 128 by 64 texels, which is 0.0096 steradians. The caster is behind the camera.
    let parts = squares(
        &[placed_at(Vec3::ZERO, 4.0), placed_at(Vec3::Z * 6.0, 1.0)],
        PbrMaterial { roughness: 1.0, ..PbrMaterial::default() },
    );
    let light = light_of(&under_a_panorama([0.01; 3], 326.0), parts);
    assert_close(light.at(1.5, 0.0), [1.0; 3], 0.08);
    assert_close(light.at(0.0, 0.0), [0.0; 3], 0.05);
}

#[test]
fn a_panorama_lights_lit_particles() {
    let smoke = drawn(1, billboard(json!({ "material": "smoke", "blend": "alpha" })));
    let scene = under_a_panorama([0.1, 0.8, 0.1], 0.0)
        .emitter("smoke", &spawning("p.sprite_size = vec2(1.0); p.color = vec4(0.5, 0.5, 0.5, 1.0);"), smoke)
        .material("smoke", json!({ "lit": true, "falloff": false }));
    assert_close(scene.light(1).at(0.0, 0.0), [0.05, 0.4, 0.05], 0.02);
}

#[test]
fn hidden_scenery_leaves_the_picture_black() {
    let mut session = with_model(&under_a_panorama([1.0; 3], 0.0), wall(unlit()), 1);
    assert!(session.draw(SIZE).is_ok());
    session.view_mut().set_scenery_hidden(true);
    assert_eq!(Light::of(&mut session, SIZE).sum(), Vec3::ZERO);
}

#[test]
fn each_clip_of_the_figure_ends_as_it_begins() {
    let figure = figure::model();
    assert_eq!(Vec::from_iter(figure.clips.iter().map(|clip| &*clip.name)), ["idle", "run", "swing"]);
    let tip = figure.find_node("sword.tip").unwrap();
    for (clip, Clip { duration, .. }) in figure.clips.iter().enumerate() {
        let [start, middle, end] = [0.0, 0.3, 1.0].map(|share| {
            let time = ClipTime { clip, seconds: share * duration };
            Vec3::from(figure.node_matrix(tip, Affine3A::IDENTITY, Some(time)).translation)
        });
        assert_close(end, start, 1e-3);
        assert!(middle.distance(start) > 0.01, "clip {clip} stands still");
    }
}

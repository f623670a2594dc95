//! Tiles, splatting and the rasteriser must give the same picture, however a frame's work is divided between them.

use std::sync::LazyLock;

use glam::{UVec2, Vec3};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use super::{kit::*, textures::png};
use crate::{
    engine::gpu::Tuning,
    project::{CompiledScene, Project},
    session::GpuContext,
};

/// What a graphics card does, with the smaller pieces that a software driver needs.
const TILED: Tuning =
    Tuning { max_loop_turns: Tuning::SOFTWARE.max_loop_turns, min_splatted_particles: 0, ..Tuning::GPU };
/// Draws only quads, into single-precision light.
const RASTERISED: Tuning = Tuning { min_splatted_particles: u64::MAX, ..Tuning::SOFTWARE };

fn tuned(tuning: Tuning) -> GpuContext {
    GpuContext::new(&CONTEXT.gpu().with_tuning(tuning))
}

pub static TILED_CONTEXT: LazyLock<GpuContext> = LazyLock::new(|| tuned(TILED));
static RASTERISED_CONTEXT: LazyLock<GpuContext> = LazyLock::new(|| tuned(RASTERISED));

/// Draws a scene, and checks whether that took compute passes.
#[track_caller]
fn light_in(context: &GpuContext, scene: &CompiledScene, tick: u32, size: UVec2) -> Light {
    let (light, passes) = Light::with_passes(&mut play(context, scene.clone(), tick), size);
    let is_rasterised = context.gpu().tuning.min_splatted_particles == u64::MAX;
    assert_eq!(passes.iter().any(|pass| pass == "tiles"), !is_rasterised, "{passes:?}");
    light
}

#[track_caller]
fn assert_like_quads(context: &GpuContext, name: &str, scene: &CompiledScene, tick: u32) {
    let [quads, computed] = [&*RASTERISED_CONTEXT, context].map(|context| light_in(context, scene, tick, SIZE));
    assert!(quads.lit().len() > 300, "{name} does not show");
    let pixels = quads.pixels.iter().zip(&computed.pixels);
    let differing = pixels.filter(|(want, got)| !got.abs_diff_eq(**want, 0.01 * want.max_element().max(0.5))).count();
    // The rasteriser snaps a quad to 1/256 of a pixel, so a pixel centre near its edge may fall on the other side.
    assert!(differing <= 100, "{differing} pixels of {name} differ");
    assert_close(computed.sum() / quads.sum(), Vec3::ONE, 0.003);
}

/// Sprites of all shapes, from less than a pixel to half the picture, some of them inside the studio's floor.
const CLOUD: &str = "p.position = vec3(a, b, c) * 4.0 - 2.0; p.velocity = vec3(d, a, b) * 6.0 - 3.0;
    p.sprite_size = vec2(0.9, 0.4) * pow(d, 6.0) + 0.01; p.sprite_rotation = n; p.color = vec4(b, c, a, fract(n * 0.37));";

fn cloud(count: u32, renderer: Value, material: Value) -> Fixture {
    let texel = |x: u32, y: u32| {
        Rgba([
            (x * 4) as u8,
            (y * 4) as u8,
            if (x / 8 + y / 8).is_multiple_of(2) { 255 } else { 0 },
            (255 - x - y) as u8,
        ])
    };
    let hook = "#import emberscope::material::VfxFragment
        fn vfx_fragment(in: VfxFragment) -> vec4f {
            var waves = 0.0;
            for (var octave = 1.0; octave < 4.0; octave += 1.0) { waves += sin(in.uv.x * octave + in.random + in.world_position.y); }
            return in.color * vec4(0.7 + 0.1 * waves, 1.0, in.age * 5.0, 1.0);
        }";
    Fixture::new(&spawning(CLOUD), drawn(count, merged(renderer, json!({ "material": "m" }))))
        .material("m", material)
        .file("t.png", png(&RgbaImage::from_fn(64, 64, texel)))
        .file("h.wgsl", hook)
        .scene(json!({ "stage": "studio", "floorHeight": -1 }))
}

#[test]
fn tiles_draw_every_kind_of_billboard_as_quads_do() {
    let sheet = json!({ "columns": 2, "rows": 2, "frameRate": 25 });
    let kinds = [
        (json!({ "blend": "additive" }), json!({ "stretch": 0.1 })),
        (json!({ "blend": "additive" }), json!({ "texture": "t.png", "hook": "h.wgsl" })),
        (json!({ "blend": "alpha", "sorting": "none", "pivot": [0.3, 0.1] }), json!({})),
        (
            json!({ "blend": "alpha", "sorting": "view-depth", "softParticle": { "fadeDistance": 0.5 } }),
            json!({ "lit": true }),
        ),
        (json!({ "blend": "alpha", "textureSheet": sheet }), json!({ "texture": "t.png", "frameBlend": true })),
        (json!({ "blend": "opaque-cutout" }), json!({ "texture": "t.png" })),
    ];
    for (renderer, material) in kinds {
        let name = format!("{renderer} with {material}");
        assert_like_quads(&TILED_CONTEXT, &name, &cloud(700, billboard(renderer), material).compile(), 4);
    }
}

#[test]
fn tiles_draw_every_look_as_quads_do() {
    let sheet = json!({ "columns": 2, "rows": 2, "frameRate": 25 });
    let baked = json!({
        "sixWay": { "a": "t.png", "b": "t.png" }, "motionVectors": { "texture": "t.png", "scale": 0.1 },
        "textureSheet": sheet, "emissive": [1, 0, 0],
    });
    let layers = json!({
        "texture": "t.png", "uvScale": [2, 1], "scroll": [1, 0], "mask": { "texture": "t.png" }, "erosion": { "softness": 0.3 },
        "colorRamp": [[1, 0, 0], [0, 1, 1]],
    });
    let kinds = [
        ("additive", json!({ "facing": "velocity", "texture": "t.png" })),
        ("opaque-cutout", json!({ "facing": "axis", "lit": true })),
        ("alpha", merged(baked.clone(), json!({ "depthMap": { "texture": "t.png" } }))),
        // This material has the most values for each sprite, and they must fit into a tile's memory.
        ("alpha", merged(merged(baked, layers), json!({ "facing": "fixed", "hook": "h.wgsl" }))),
        ("alpha", json!({ "decal": true, "texture": "t.png", "emissive": [0, 1, 0] })),
    ];
    for (blend, material) in kinds {
        let name = material.to_string();
        assert_like_quads(
            &TILED_CONTEXT,
            &name,
            &cloud(300, billboard(json!({ "blend": blend })), material).compile(),
            4,
        );
    }
}

fn trail() -> Value {
    json!({ "kind": "trail", "historyLength": 5, "capacity": 2000, "width": 0.05 })
}

#[test]
fn splatting_draws_trails_as_quads_do() {
    for material in [
        json!({}),
        json!({ "texture": "t.png", "hook": "h.wgsl", "lit": true }),
        json!({ "texture": "t.png", "smoothing": 3, "tileLength": 4 }),
    ] {
        let scene = cloud(500, trail(), merged(material.clone(), json!({ "blend": "additive" }))).compile();
        // Some of the trails are too large for the smaller limit, so both paths draw a share of them.
        for max_segment_size in [4, TILED.max_segment_size] {
            assert_like_quads(&tuned(Tuning { max_segment_size, ..TILED }), &material.to_string(), &scene, 6);
        }
    }
}

/// Two players of an effect in which every path takes its turn, several times.
fn layered_scene() -> CompiledScene {
    let code = spawning(CLOUD);
    let sprites = |blend, sorting| {
        drawn(300, billboard(json!({ "material": "builtin:soft", "blend": blend, "sorting": sorting })))
    };
    let beams = json!({ "kind": "beam", "endpointField": "velocity", "capacity": 100, "width": 0.001 });
    cloud(300, trail(), json!({ "blend": "additive" }))
        .emitter("smoke", &code, sprites("alpha", "view-depth"))
        .emitter("glow", &code, sprites("additive", "none"))
        .emitter("dust", &code, sprites("alpha", "none"))
        .emitter("beams", &code, drawn(3, beams))
        .emitter("leaves", &code, sprites("opaque-cutout", "none"))
        .emitter("sparks", &code, sprites("additive", "none"))
        .players([json!({ "position": [0.5, 0, -1] }), json!({ "position": [-0.5, 0, 0], "seed": 3 })])
        .compile()
}

#[test]
fn the_order_across_emitters_holds_on_every_path() {
    let scene = layered_scene();
    assert_like_quads(&TILED_CONTEXT, "tiles", &scene, 6);
    assert_like_quads(&tuned(Tuning { min_splatted_particles: 0, ..Tuning::SOFTWARE }), "splatting", &scene, 6);
    let few_runs = Tuning { max_small_runs: 2, min_sprites_in_run: 400, ..TILED };
    assert_like_quads(&tuned(few_runs), "a frame of many runs", &scene, 6);
}

#[test]
fn pieces_or_bands_change_no_bit_of_a_picture() {
    let scene = layered_scene();
    let size = UVec2::new(157, 101);
    let whole = light_in(&TILED_CONTEXT, &scene, 6, size);
    for tuning in [
        Tuning { max_mask_bytes: 0, max_accumulation_bytes: 100_000, ..TILED },
        Tuning { max_loop_turns: 200, composite_workgroups: 3, has_small_patches: true, ..TILED },
    ] {
        assert!(light_in(&tuned(tuning), &scene, 6, size) == whole, "{tuning:?}");
    }
}

#[test]
fn a_tile_finds_its_sprites_among_very_many() {
    // These are more blocks than one scan takes, and enough for several slices. Few sprites share a tile, so no thread
    // comes near the software driver's limit on loops.
    let spawn = "p.position = vec3(a * 5.0 - 2.5, b * 4.0 - 2.0, 0.0); p.color = vec4(a, b, c, 0.5);
        p.sprite_size = vec2(select(0.0, 0.2, d < 0.002));";
    let context = tuned(Tuning::GPU);
    for blend in ["alpha", "additive"] {
        let fields = merged(
            drawn(300_000, billboard(json!({ "blend": blend, "sorting": "none" }))),
            json!({ "capacity": 300_000 }),
        );
        assert_like_quads(&context, blend, &Fixture::new(&spawning(spawn), fields).compile(), 1);
    }
}

#[test]
fn thousands_of_faint_sprites_give_the_right_sum_at_any_size() {
    for (blend, wanted) in [("additive", 1.0), ("alpha", 1.0 - (-1.0_f32).exp())] {
        for size in [0.03, 0.4] {
            let code =
                spawning(&format!("p.sprite_size = vec2({size}); p.color = vec4(1.0, 0.5, 0.25, 1.0 / 8000.0);"));
            let scene = Fixture::new(&code, drawn(8000, billboard(json!({ "blend": blend })))).compile();
            for context in [&CONTEXT, &TILED_CONTEXT, &super::minimal_gpu::MINIMAL_CONTEXT] {
                let light = Light::of(&mut play(context, scene.clone(), 1), SIZE).at(0.0, 0.0);
                assert_close(light / Vec3::new(1.0, 0.5, 0.25) / wanted, Vec3::ONE, 0.01);
            }
        }
    }
}

#[test]
fn sums_of_light_saturate_in_tiles() {
    let code = spawning("p.sprite_size = vec2(0.3); p.color = vec4(60000.0, 1.0, 0.0, 1.0);");
    let scene = Fixture::new(&code, burst(20_000)).compile();
    assert_close(light_in(&TILED_CONTEXT, &scene, 1, SIZE).at(0.0, 0.0) / 1e4, [6.5504, 2.0, 0.0], 0.01);
}

#[test]
fn culling_hidden_triangles_changes_no_bit_of_a_picture() {
    // Among the meshes are some that the near plane cuts, and pairs in the same place, of which the later must show.
    let spawn = "let pair = floor(n / 2.0); let r = fract(pair * vec4(0.7549, 0.5698, 0.3247, 0.618));
        p.position = (r.xyz - 0.5) * vec3(2.0, 2.0, 9.0); p.mesh_scale = vec3(0.01 + 0.15 * r.w * r.w, 0.05, 0.1);
        p.mesh_orientation = r - 0.4; p.color = vec4(a, b, c, 1.0);";
    let fixture = Fixture::new(&spawning(spawn), drawn(3000, json!({ "kind": "mesh", "mesh": "builtin:cube" })));
    let scene = fixture.scene(json!({ "stage": "studio", "floorHeight": -0.7 })).compile();
    let [(culled, culled_passes), (whole, whole_passes)] = [0, u64::MAX].map(|min_culled_meshes| {
        Light::with_passes(&mut play(&tuned(Tuning { min_culled_meshes, ..RASTERISED }), scene.clone(), 1), SIZE)
    });
    assert_eq!(culled_passes.len(), whole_passes.len() + 1, "{culled_passes:?}");
    assert!(culled == whole);
}

#[test]
fn presets_look_the_same_in_tiles() {
    for (name, tick) in [("smoke", 90), ("fireworks", 130)] {
        let scene = Project::open(format!("preset:{name}").as_ref(), None).unwrap().load().compiled.unwrap();
        assert_like_quads(&TILED_CONTEXT, name, &scene, tick);
    }
}

//! Defines the benchmark's workloads, and generates the project files of each.

use std::sync::Arc;

use glam::{UVec2, Vec3};
use serde_json::{Value, json};
use strum::VariantArray;

use super::{bodies, level};
use crate::{effect::source::encode_png, project::Folder};

const FOUNTAIN: &str = include_str!("../../../assets/bench/fountain.vfx.wgsl");
const RIBBON: &str = include_str!("../../../assets/bench/ribbon.vfx.wgsl");
pub(super) const SCENE: &str = "bench.scene.json";
/// The size in pixels at which workloads are drawn.
pub(super) const VIEWPORT_SIZE: UVec2 = UVec2::new(1920, 1080);

/// A scenario that `emberscope bench` can measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Workload {
    Empty,
    #[strum(serialize = "fountain-100k")]
    Fountain100k,
    #[strum(serialize = "fountain-1m")]
    Fountain1m,
    #[strum(serialize = "fountain-4m")]
    Fountain4m,
    /// `fountain-100k` with sprites 20 times as large, which stresses fill rate.
    Puffs,
    /// 5,000 textured, alpha-blended sprites at 150 times the size.
    Smoke,
    /// `smoke` as a sheet with six-way lighting and motion vectors.
    SixWay,
    /// 1,000 decals that paint the studio's floor.
    Decals,
    /// Heat haze over the whole picture of the studio.
    Haze,
    /// `fountain-1m` with alpha blending, unsorted.
    #[strum(serialize = "blended-1m")]
    Blended1m,
    /// 10,000 live particles in a pool with room for four million.
    Sparse,
    /// 1,000 players of one effect.
    Crowd,
    /// 200 players, each of a slightly different effect.
    Variety,
    #[strum(serialize = "ribbon-100k")]
    Ribbon100k,
    /// `fountain-100k`, with ten edits of its gravity and ten of its code.
    Reload,
    /// `events` at a tenth of its size, beside smoke that a character sheds into a level. It plays for an hour, with
    /// seeks and a reload in each minute, and the Lab, a profile and a bake in every tenth.
    Soak,
    /// `fountain-100k`, with cold seeks, an hour of play and steps back.
    Seek,
    /// `fountain-100k`, paused at 2 s, while its gravity is dragged and its rate is edited.
    Drag,
    #[strum(serialize = "fountain-16m")]
    Fountain16m,
    /// 100,000 trails of 16 points.
    Trails,
    /// 100,000 lit cubes.
    Meshes,
    /// A million particles, half of which are born of the others' deaths.
    Events,
    /// A million particles in eight vector fields.
    Fields,
    /// A million alpha-blended particles, sorted by depth.
    #[strum(serialize = "sort-1m")]
    Sort1m,
    /// The studio with bloom and no particles, under a camera that moves on every frame.
    Stage,
    /// A generated level of a million triangles and 50 textures, under the same moving camera.
    Level,
    /// 100,000 particles that are born on a skinned character of 50,000 vertices.
    Surface,
    /// A million particles that bounce all over the level of `level`. A scale above 1 grows only the level.
    Collide,
    /// All that `analyze` does, on each preset once it is cooked.
    Lab,
    /// The Lab's verdicts on generated samplers, half of which are biased.
    Accuracy,
    /// Opens a folder of 5,000 files with 500 effects in packs.
    Listing,
    /// The window's Tweak panel with 30 blocks. The command line adds its times, since they need the window's code.
    Stack,
    /// A game that spawns and despawns a thousand players a second, for ten minutes of effect time.
    Churn,
}

/// One generated effect and the positions of its players.
struct EffectGroup {
    code: String,
    renderer: Value,
    /// The emitter's JSON keys that differ from those of the fountain.
    emitter_overrides: Value,
    alive: u64,
    capacity: u64,
    positions: Vec<Vec3>,
}

/// Returns a grid of points in the XZ plane, centred on the origin, with x varying fastest.
fn grid(columns: u32, rows: u32, spacing: f32) -> Vec<Vec3> {
    let centred = |index: u32, count: u32| (index as f32 - (count - 1) as f32 / 2.0) * spacing;
    (0..columns * rows)
        .map(|index| Vec3::new(centred(index % columns, columns), 0.0, centred(index / columns, rows)))
        .collect()
}

/// Returns the texture of `smoke`: white, with an alpha that falls from 1 at the centre to 0 at the inscribed circle.
fn puff_png() -> Vec<u8> {
    let centred = |texel: u32| (texel as f32 + 0.5) / 128.0 - 1.0;
    let alpha = |x, y| ((1.0 - centred(x).hypot(centred(y))) * 255.0).round() as u8;
    let image = image::RgbaImage::from_fn(256, 256, |x, y| image::Rgba([255, 255, 255, alpha(x, y)]));
    encode_png(image)
}

impl Workload {
    /// Returns the workloads that run when none is named. The others are not timing tests, and take minutes.
    pub fn timed() -> Vec<Self> {
        Self::VARIANTS
            .iter()
            .copied()
            .filter(|workload| !matches!(workload, Self::Accuracy | Self::Soak | Self::Churn))
            .collect()
    }

    /// Whether the camera moves on every frame, so that the stage cannot keep its last picture.
    pub(super) fn moves_camera(self) -> bool {
        matches!(self, Self::Stage | Self::Level)
    }

    /// Returns the workload's effects after `edit` edits. `scale` multiplies the particle counts.
    fn groups(self, scale: f64, edit: u32) -> Vec<EffectGroup> {
        let scaled = |count: u32| ((f64::from(count) * scale).round() as u64).max(1);
        let fountain = |alive: u32, extra_gravity: f32, size: f32| EffectGroup {
            code: format!(
                "{FOUNTAIN}const GRAVITY = vec3f({:?}, {:?}, 0.0);\nconst SIZE = {size:?};\n",
                0.5 * edit as f32,
                -9.8 - extra_gravity
            ),
            renderer: json!({ "kind": "billboard", "material": "builtin:flat", "blend": "additive" }),
            emitter_overrides: json!({}),
            alive: scaled(alive),
            capacity: scaled(alive) + scaled(alive).div_ceil(4),
            positions: vec![Vec3::ZERO],
        };
        let plain = |alive| fountain(alive, 0.0, 1.0);
        let with_edit =
            |group: EffectGroup, old: &str, new: &str| EffectGroup { code: group.code.replace(old, new), ..group };
        let colliding = |group: EffectGroup| {
            let step = "vfx_integrate(ctx, p);";
            with_edit(group, step, &format!("{step} emberscope::collide::collide_scene(p, 0.4, 0.3);"))
        };
        let with_custom_stage = |group: EffectGroup, imports: &str, body: &str| {
            let directive = "// #vfx stage more entry=more domain=particle resources=particles:read-write dependsOn=update iterationBudget=1";
            EffectGroup {
                code: format!(
                    "{}{imports}\n{directive}\nfn more(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {{ {body} }}\n",
                    group.code
                ),
                ..group
            }
        };
        match self {
            Self::Fountain16m => vec![EffectGroup { capacity: scaled(1 << 24), ..plain(16_000_000) }],
            Self::Trails => {
                let renderer = json!({ "kind": "trail", "material": "light", "capacity": scaled(125_000).min(1 << 20), "historyLength": 16, "width": 0.015 });
                vec![EffectGroup { renderer, ..plain(100_000) }]
            }
            Self::Meshes => {
                let renderer = json!({ "kind": "mesh", "mesh": "builtin:cube" });
                vec![with_custom_stage(EffectGroup { renderer, ..plain(100_000) }, "", "p.mesh_scale = vec3(0.03);")]
            }
            Self::Events => {
                let event = json!({ "id": "death", "channel": "death", "subEmitter": "particles", "fanOut": 1, "recursionDepth": 1 });
                let channel = json!({ "id": "death", "capacity": 65_536, "overflow": "drop-newest" });
                let emitter_overrides =
                    json!({ "schedule": { "rate": scaled(250_000) }, "channels": [channel], "events": [event] });
                let body = "if p.age + ctx.delta >= p.lifetime { emit_event(0u, vec3(0.0), 1.0); }";
                vec![with_custom_stage(
                    EffectGroup { emitter_overrides, ..plain(1_000_000) },
                    "#import emberscope::events::emit_event",
                    body,
                )]
            }
            Self::Surface => vec![with_edit(
                plain(100_000),
                "place_in_world(ctx, p);",
                "let point = emberscope::surface::sample_surface(random_vec3(ctx, 7u));
p.position = point.position; p.velocity = point.normal + point.velocity;",
            )],
            Self::Collide => {
                let spread = format!(
                    "p.position = (random_vec3(ctx, 7u) - vec3(0.5, 0.0, 0.5)) * vec3({0:?}, 2.0, {0:?});",
                    2.0 * level::half_width(scale)
                );
                let spread = with_edit(plain((1e6 / scale.max(1.0)) as u32), "place_in_world(ctx, p);", &spread);
                vec![colliding(spread)]
            }
            Self::Soak => {
                let renderer = json!({ "kind": "billboard", "material": "soak", "blend": "alpha" });
                let shed = EffectGroup { renderer, ..Self::Surface.groups(scale / 100.0, edit).remove(0) };
                vec![Self::Events.groups(scale / 10.0, edit).remove(0), colliding(shed)]
            }
            Self::Fields => {
                let field = |index: u8| json!({ "kind": "vector", "transform": [20, 0, 0, 0, 0, 20, 0, 0, 0, 0, 20, 0, f32::from(index) - 3.5, 0, 0, 1], "strength": 0.05, "attenuation": 1, "texture": "builtin:vortex/32", "sampling": "trilinear" });
                let emitter_overrides = json!({ "forceFields": (0..8).map(field).collect::<Value>() });
                vec![with_custom_stage(
                    EffectGroup { emitter_overrides, ..plain(1_000_000) },
                    "#import forgeax_vfx::data::force_fields",
                    "vfx_apply_force_fields(ctx, p);",
                )]
            }
            Self::Empty
            | Self::Stage
            | Self::Level
            | Self::Lab
            | Self::Accuracy
            | Self::Listing
            | Self::Stack
            | Self::Churn => Vec::new(),
            Self::Fountain100k | Self::Reload | Self::Seek | Self::Drag => vec![plain(100_000)],
            Self::Fountain1m => vec![plain(1_000_000)],
            Self::Fountain4m => vec![plain(4_000_000)],
            Self::Puffs => vec![fountain(100_000, 0.0, 20.0)],
            Self::Decals => {
                let renderer =
                    json!({ "kind": "billboard", "material": "decals", "blend": "alpha", "sorting": "none" });
                let on_the_floor = "p.position = (random_vec3(ctx, 7u) - 0.5) * vec3(24.0, 0.0, 24.0);";
                let scattered = with_edit(
                    EffectGroup { renderer, ..fountain(1000, 0.0, 60.0) },
                    "place_in_world(ctx, p);",
                    on_the_floor,
                );
                vec![with_edit(scattered, "vfx_integrate(ctx, p);", "")]
            }
            Self::Haze => {
                let renderer = json!({ "kind": "billboard", "material": "haze", "blend": "alpha" });
                vec![EffectGroup { renderer, ..fountain(6, 0.0, 3000.0) }]
            }
            Self::Smoke | Self::SixWay => {
                let renderer =
                    json!({ "kind": "billboard", "material": self.to_string(), "blend": "alpha", "sorting": "none" });
                vec![EffectGroup { renderer, ..fountain(5000, 0.0, 150.0) }]
            }
            Self::Blended1m => {
                let renderer =
                    json!({ "kind": "billboard", "material": "builtin:flat", "blend": "alpha", "sorting": "none" });
                vec![EffectGroup { renderer, ..plain(1_000_000) }]
            }
            Self::Sparse => vec![EffectGroup { capacity: scaled(4_000_000), ..plain(10_000) }],
            Self::Crowd => vec![EffectGroup { positions: grid(40, 25, 0.5), ..plain(1000) }],
            Self::Variety => {
                let positions = grid(20, 10, 1.0).into_iter().zip(0_u8..);
                positions
                    .map(|(position, index)| EffectGroup {
                        positions: vec![position],
                        ..fountain(5000, 0.001 * f32::from(index), 1.0)
                    })
                    .collect()
            }
            Self::Ribbon100k => {
                let capacity = plain(100_000).capacity.min(1 << 20);
                let renderer = json!({ "kind": "ribbon", "material": "light", "stripKey": "alive-index", "capacity": capacity, "width": 0.015 });
                vec![EffectGroup { code: RIBBON.to_owned(), renderer, ..plain(100_000) }]
            }
            Self::Sort1m => {
                let renderer = json!({ "kind": "billboard", "material": "builtin:flat", "blend": "alpha", "sorting": "view-depth" });
                vec![EffectGroup { renderer, ..plain(1_000_000) }]
            }
        }
    }

    /// Returns the material that has the workload's own name, if it draws with one.
    fn material(self) -> Option<Value> {
        Some(match self {
            Self::Smoke => json!({ "texture": "puff.png", "falloff": false }),
            Self::SixWay | Self::Soak => json!({
                "sixWay": { "a": "builtin:billow-a", "b": "builtin:billow-b" },
                "motionVectors": { "texture": "builtin:billow-motion", "scale": 0.015 },
            }),
            Self::Decals => json!({ "decal": true, "texture": "builtin:scorch" }),
            Self::Haze => json!({ "distortion": { "strength": 0.2 }, "falloff": false }),
            _ => return None,
        })
    }

    /// Returns the intended number of live particles and the capacity for them, summed over all players.
    pub(super) fn totals(self, scale: f64) -> (u64, u64) {
        let groups = self.groups(scale, 0);
        let total = |count: fn(&EffectGroup) -> u64| {
            groups.iter().map(|group| count(group) * group.positions.len() as u64).sum()
        };
        (total(|group| group.alive), total(|group| group.capacity))
    }

    /// Generates the workload's files as they are after `edit` edits. Each edit tilts gravity further sideways.
    pub(super) fn files(self, scale: f64, edit: u32) -> Folder {
        let mut files =
            vec![("light.material.json".to_owned(), json!({ "blend": "additive", "falloff": false }).to_string())];
        let mut players = Vec::new();
        for (index, group) in self.groups(scale, edit).into_iter().enumerate() {
            let (effect, module) = (format!("{index}.vfx.json"), format!("{index}.vfx.wgsl"));
            let mut emitter = json!({
                "id": "particles", "capacity": group.capacity, "backend": { "required": "gpu" }, "space": "world",
                "bounds": { "kind": "sphere", "center": [0, 0, 0], "radius": 30 }, "schedule": { "rate": group.alive as f64 / 2.0 },
                "program": { "module": module }, "renderers": [group.renderer],
            });
            group
                .emitter_overrides
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| emitter[key] = value.clone());
            players.extend(group.positions.iter().map(|position| json!({ "effect": effect, "position": position })));
            files.extend([
                (effect, json!({ "schemaVersion": 3, "emitters": [emitter] }).to_string()),
                (module, group.code),
            ]);
        }
        let stage = if matches!(self, Self::Stage | Self::Decals | Self::Haze) { "studio" } else { "none" };
        let bloom = if self.moves_camera() { 0.1 } else { 0.0 };
        let level = json!({ "id": "level", "file": level::FILE });
        let character = json!({ "id": "character", "file": bodies::CHARACTER_FILE, "animation": bodies::CLIP });
        let (models, model_files) = match self {
            Self::Level | Self::Collide => (json!([level]), level::files(scale)),
            Self::Surface => {
                players[0]["surface"] = "character".into();
                (json!([character]), bodies::character_files(scale))
            }
            Self::Soak => {
                players[1]["attach"] = json!({ "model": "character" });
                // Each edit also exports the models again, so that a cache which keeps the old ones shows as a leak.
                let mut files = [level::files(scale / 100.0), bodies::character_files(scale / 100.0)].concat();
                for (_, bytes) in files.iter_mut().filter(|(name, _)| name.ends_with(".gltf")) {
                    bytes.extend(std::iter::repeat_n(b' ', edit as usize));
                }
                (json!([level, character]), files)
            }
            _ => (json!([]), Vec::new()),
        };
        let camera = json!({ "position": [0, 6, 24], "target": [0, 4, 0], "fovDegrees": 45 });
        files.push((
            SCENE.to_owned(),
            json!({ "sceneVersion": 1, "camera": camera, "stage": stage, "bloom": bloom, "models": models, "players": players })
                .to_string(),
        ));
        let material = self.material().map(|material| (format!("{self}.material.json"), material.to_string()));
        files.extend(material);
        let texts = files.into_iter().map(|(name, text)| (name, text.into_bytes().into()));
        let texture = (self == Self::Smoke).then(|| ("puff.png".to_owned(), puff_png().into()));
        let model_files = model_files.into_iter().map(|(name, bytes)| (name, bytes.into()));
        Folder::in_memory("bench", Arc::new(texts.chain(texture).chain(model_files).collect()))
    }
}

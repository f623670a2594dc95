//! The benchmark's workloads, as the files of a project.

use std::sync::Arc;

use glam::Vec3;
use serde_json::{Value, json};
use strum::VariantArray;

use crate::project::Folder;

const FOUNTAIN: &str = include_str!("../../../assets/bench/fountain.vfx.wgsl");
const RIBBON: &str = include_str!("../../../assets/bench/ribbon.vfx.wgsl");
pub(super) const SCENE: &str = "bench.scene.json";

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
    Puffs,
    Sparse,
    Crowd,
    Variety,
    #[strum(serialize = "ribbon-100k")]
    Ribbon100k,
    /// `fountain-100k`, with ten edits of its gravity and ten of its code.
    Reload,
    /// `events` at a tenth of its size, for an hour, with seeks and a reload in each minute.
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
    /// All that `analyze` does, on each preset once it is cooked.
    Lab,
    /// The Lab's verdicts on generated samplers, half of which are biased.
    Accuracy,
    /// Opens a folder of 5,000 files with 500 effects in packs.
    Listing,
    /// A game that spawns and despawns a thousand players a second, for ten minutes of effect time.
    Churn,
}

/// One effect and where its players stand.
struct Group {
    code: String,
    renderer: Value,
    /// Keys of the emitter that differ from a fountain's.
    more: Value,
    alive: u64,
    capacity: u64,
    places: Vec<Vec3>,
}

/// Points in the XZ plane around the origin, x varying fastest.
fn grid(columns: u32, rows: u32, pitch: f32) -> Vec<Vec3> {
    let centred = |at: u32, count: u32| (at as f32 - (count - 1) as f32 / 2.0) * pitch;
    (0..columns * rows).map(|at| Vec3::new(centred(at % columns, columns), 0.0, centred(at / columns, rows))).collect()
}

impl Workload {
    /// Those that run when none is named. The others time nothing, and take minutes.
    pub fn timed() -> Vec<Self> {
        Self::VARIANTS.iter().copied().filter(|own| !matches!(own, Self::Accuracy | Self::Soak | Self::Churn)).collect()
    }

    fn groups(self, scale: f64, edit: u32) -> Vec<Group> {
        let scaled = |count: u32| ((f64::from(count) * scale).round() as u64).max(1);
        let fountain = |alive: u32, fall: f32, size: f32| Group {
            code: format!(
                "{FOUNTAIN}const GRAVITY = vec3f({:?}, {:?}, 0.0);\nconst SIZE = {size:?};\n",
                0.5 * edit as f32,
                -9.8 - fall
            ),
            renderer: json!({ "kind": "billboard", "material": "builtin:flat", "blend": "additive" }),
            more: json!({}),
            alive: scaled(alive),
            capacity: scaled(alive) + scaled(alive).div_ceil(4),
            places: vec![Vec3::ZERO],
        };
        let plain = |alive| fountain(alive, 0.0, 1.0);
        let staged = |group: Group, head: &str, body: &str| {
            let directive = "// #vfx stage more entry=more domain=particle resources=particles:read-write dependsOn=update iterationBudget=1";
            Group {
                code: format!(
                    "{}{head}\n{directive}\nfn more(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {{ {body} }}\n",
                    group.code
                ),
                ..group
            }
        };
        match self {
            Self::Fountain16m => vec![Group { capacity: scaled(1 << 24), ..plain(16_000_000) }],
            Self::Trails => {
                let renderer = json!({ "kind": "trail", "material": "light", "capacity": scaled(125_000).min(1 << 20), "historyLength": 16, "width": 0.015 });
                vec![Group { renderer, ..plain(100_000) }]
            }
            Self::Meshes => {
                let renderer = json!({ "kind": "mesh", "mesh": "builtin:cube" });
                vec![staged(Group { renderer, ..plain(100_000) }, "", "p.mesh_scale = vec3(0.03);")]
            }
            Self::Events => {
                let event = json!({ "id": "death", "channel": "death", "subEmitter": "particles", "fanOut": 1, "recursionDepth": 1 });
                let channel = json!({ "id": "death", "capacity": 65_536, "overflow": "drop-newest" });
                let more = json!({ "schedule": { "rate": scaled(250_000) }, "channels": [channel], "events": [event] });
                let body = "if p.age + ctx.delta >= p.lifetime { emit_event(0u, vec3(0.0), 1.0); }";
                vec![staged(Group { more, ..plain(1_000_000) }, "#import emberscope::events::emit_event", body)]
            }
            Self::Soak => Self::Events.groups(scale / 10.0, edit),
            Self::Fields => {
                let field = |at: u8| json!({ "kind": "vector", "transform": [20, 0, 0, 0, 0, 20, 0, 0, 0, 0, 20, 0, f32::from(at) - 3.5, 0, 0, 1], "strength": 0.05, "attenuation": 1, "texture": "builtin:vortex/32", "sampling": "trilinear" });
                let more = json!({ "forceFields": (0..8).map(field).collect::<Value>() });
                vec![staged(
                    Group { more, ..plain(1_000_000) },
                    "#import forgeax_vfx::data::force_fields",
                    "vfx_apply_force_fields(ctx, p);",
                )]
            }
            Self::Empty | Self::Stage | Self::Lab | Self::Accuracy | Self::Listing | Self::Churn => Vec::new(),
            Self::Fountain100k | Self::Reload | Self::Seek | Self::Drag => vec![plain(100_000)],
            Self::Fountain1m => vec![plain(1_000_000)],
            Self::Fountain4m => vec![plain(4_000_000)],
            Self::Puffs => vec![fountain(100_000, 0.0, 20.0)],
            Self::Sparse => vec![Group { capacity: scaled(4_000_000), ..plain(10_000) }],
            Self::Crowd => vec![Group { places: grid(40, 25, 0.5), ..plain(1000) }],
            Self::Variety => {
                let places = grid(20, 10, 1.0).into_iter().zip(0_u8..);
                places
                    .map(|(place, at)| Group { places: vec![place], ..fountain(5000, 0.001 * f32::from(at), 1.0) })
                    .collect()
            }
            Self::Ribbon100k => {
                let capacity = plain(100_000).capacity.min(1 << 20);
                let renderer = json!({ "kind": "ribbon", "material": "light", "stripKey": "alive-index", "capacity": capacity, "width": 0.015 });
                vec![Group { code: RIBBON.to_owned(), renderer, ..plain(100_000) }]
            }
            Self::Sort1m => {
                let renderer = json!({ "kind": "billboard", "material": "builtin:flat", "blend": "alpha", "sorting": "view-depth" });
                vec![Group { renderer, ..plain(1_000_000) }]
            }
        }
    }

    /// The particles that are meant to be alive, and the capacity for them, over all players.
    pub(super) fn totals(self, scale: f64) -> (u64, u64) {
        let each = self
            .groups(scale, 0)
            .into_iter()
            .map(|group| (group.alive * group.places.len() as u64, group.capacity * group.places.len() as u64));
        each.fold((0, 0), |sum, each| (sum.0 + each.0, sum.1 + each.1))
    }

    /// Its files after `edit` edits, each of which leans gravity further sideways.
    pub(super) fn files(self, scale: f64, edit: u32) -> Folder {
        let mut files =
            vec![("light.material.json".to_owned(), json!({ "blend": "additive", "falloff": false }).to_string())];
        let mut players = Vec::new();
        for (at, group) in self.groups(scale, edit).into_iter().enumerate() {
            let (effect, module) = (format!("{at}.vfx.json"), format!("{at}.vfx.wgsl"));
            let mut emitter = json!({
                "id": "particles", "capacity": group.capacity, "backend": { "required": "gpu" }, "space": "world",
                "bounds": { "kind": "sphere", "center": [0, 0, 0], "radius": 30 }, "schedule": { "rate": group.alive as f64 / 2.0 },
                "program": { "module": module }, "renderers": [group.renderer],
            });
            group.more.as_object().into_iter().flatten().for_each(|(key, value)| emitter[key] = value.clone());
            players.extend(group.places.iter().map(|place| json!({ "effect": effect, "position": place })));
            files.extend([
                (effect, json!({ "schemaVersion": 3, "emitters": [emitter] }).to_string()),
                (module, group.code),
            ]);
        }
        let (stage, bloom) = if self == Self::Stage { ("studio", 0.1) } else { ("none", 0.0) };
        let camera = json!({ "position": [0, 6, 24], "target": [0, 4, 0], "fovDegrees": 45 });
        files.push((
            SCENE.to_owned(),
            json!({ "sceneVersion": 1, "camera": camera, "stage": stage, "bloom": bloom, "players": players })
                .to_string(),
        ));
        Folder::in_memory(
            "bench",
            Arc::new(files.into_iter().map(|(name, text)| (name, text.into_bytes().into())).collect()),
        )
    }
}

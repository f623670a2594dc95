//! Builds small projects in memory, and plays them.

use std::{
    fs,
    path::Path,
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use emberscope::{
    diagnostic::Diagnostic,
    gpu::Gpu,
    project::{Folder, Project, Show},
    runtime::Counters,
    session::{Engine, Session},
};
use glam::{UVec2, Vec3, Vec4};
use serde_json::{Value, json};

pub const DT: f32 = 1.0 / 60.0;
pub const SIZE: UVec2 = UVec2::new(160, 120);
/// The pixels that one unit covers at the origin, from the camera of [`Fixture`].
pub const PIXELS_PER_UNIT: f32 = 28.970_562;

/// With `MINIMAL_GPU` set, it has wgpu's default limits and no optional feature.
pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let gpu = if std::env::var_os("MINIMAL_GPU").is_some() { Gpu::minimal() } else { Gpu::headless() };
    Engine::new(&gpu.expect("a GPU or a software driver"))
});

/// A module whose particles live 100 s. In `spawn`, `a` to `d` are independent randoms and `n` is the id.
pub fn module(head: &str, spawn: &str, update: &str) -> String {
    let custom = if head.contains("struct VfxCustom") { ", custom: ptr<function, VfxCustom>" } else { "" };
    let randoms =
        ["a", "b", "c", "d"].iter().zip(0..).map(|(name, key)| format!("let {name} = vfx_random_spawn(ctx, {key}u);"));
    format!(
        "#import forgeax_vfx::prelude::{{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn}}
{head}
fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>{custom}) {{
    {} let n = f32(ctx.particleId);
    p.lifetime = 100.0; p.sprite_size = vec2(0.05);
    {spawn}
}}
fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>{custom}) {{
    {update}
    vfx_integrate(ctx, p);
}}
",
        randoms.collect::<String>()
    )
}

pub fn spawning(spawn: &str) -> String {
    module("", spawn, "")
}

/// `base` with the members of `more`.
pub fn merged(mut base: Value, more: Value) -> Value {
    for (key, value) in more.as_object().into_iter().flatten() {
        base[key] = value.clone();
    }
    base
}

pub fn burst(count: u32) -> Value {
    json!({ "schedule": { "rate": 0, "bursts": [{ "time": 0, "count": count }] } })
}

pub fn rate(rate: f64) -> Value {
    json!({ "schedule": { "rate": rate } })
}

pub fn billboard(more: Value) -> Value {
    merged(json!({ "kind": "billboard", "material": "builtin:flat", "blend": "additive" }), more)
}

/// A burst of `count` that `renderer` draws.
pub fn drawn(count: u32, renderer: Value) -> Value {
    merged(burst(count), json!({ "renderers": [renderer] }))
}

/// One effect, `fx.vfx.json`, in a black scene, `test.scene.json`, seen from (0, 0, 5).
#[derive(Clone)]
pub struct Fixture {
    emitters: Vec<Value>,
    scene: Value,
    files: Vec<(String, Vec<u8>)>,
}

impl Fixture {
    /// Its one emitter is `e`, with the module `e.vfx.wgsl`.
    pub fn new(code: &str, fields: Value) -> Self {
        let camera = json!({ "position": [0, 0, 5], "target": [0, 0, 0] });
        let scene = json!({ "sceneVersion": 1, "camera": camera, "stage": "none", "bloom": 0, "players": [{ "effect": "fx.vfx.json" }] });
        Self { emitters: Vec::new(), scene, files: Vec::new() }.emitter("e", code, fields)
    }

    pub fn emitter(mut self, id: &str, code: &str, fields: Value) -> Self {
        let module = format!("{id}.vfx.wgsl");
        let plain = json!({
            "id": id, "capacity": 50_000, "backend": { "required": "gpu" }, "space": "world",
            "bounds": { "kind": "sphere", "center": [0, 0, 0], "radius": 20 }, "schedule": { "rate": 0 },
            "program": { "module": module }, "renderers": [billboard(json!({}))],
        });
        self.emitters.push(merged(plain, fields));
        self.file(&module, code)
    }

    pub fn file(mut self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.files.push((name.to_owned(), content.as_ref().to_vec()));
        self
    }

    pub fn material(self, name: &str, material: Value) -> Self {
        self.file(&format!("{name}.material.json"), material.to_string())
    }

    pub fn scene(mut self, fields: Value) -> Self {
        self.scene = merged(self.scene, fields);
        self
    }

    /// One player for each object, each of this effect.
    pub fn players(self, players: impl IntoIterator<Item = Value>) -> Self {
        let players: Vec<_> =
            players.into_iter().map(|player| merged(json!({ "effect": "fx.vfx.json" }), player)).collect();
        self.scene(json!({ "players": players }))
    }

    pub fn inputs(self, inputs: Value) -> Self {
        self.scene(json!({ "inputs": inputs }))
    }

    pub fn all_files(&self) -> Vec<(String, Vec<u8>)> {
        let effect = json!({ "schemaVersion": 3, "emitters": self.emitters });
        let made = [("fx.vfx.json", &effect), ("test.scene.json", &self.scene)]
            .map(|(name, value)| (name.to_owned(), format!("{value:#}").into_bytes()));
        [&made[..], &self.files].concat()
    }

    pub fn write_to(&self, folder: &Path) {
        for (name, bytes) in self.all_files() {
            fs::create_dir_all(folder.join(&name).parent().unwrap()).unwrap();
            fs::write(folder.join(name), bytes).unwrap();
        }
    }

    pub fn project(&self, entry: &str) -> Project {
        let files = self.all_files().into_iter().map(|(name, bytes)| (name, bytes.into())).collect();
        Project::new(Folder::in_memory("", Arc::new(files)), Some(entry.to_owned()))
    }

    pub fn show(&self) -> Show {
        self.project("test.scene.json").load().show.unwrap_or_else(|errors| panic!("{}", errors[0]))
    }

    pub fn error(&self) -> Diagnostic {
        self.project("test.scene.json").load().show.expect_err("it should be refused").swap_remove(0)
    }

    pub fn at(&self, tick: u32) -> Session {
        play(&ENGINE, self.show(), tick)
    }

    pub fn counters(&self, tick: u32) -> Counters {
        self.at(tick).counters()[0][0].clone()
    }

    /// One core field of the particles of the first emitter.
    pub fn field(&self, tick: u32, name: &str) -> Vec<Vec4> {
        self.at(tick).particles().unwrap()[0].field(name)
    }

    pub fn light(&self, tick: u32) -> Light {
        Light::of(&mut self.at(tick), SIZE)
    }
}

pub fn play(engine: &Engine, show: Show, tick: u32) -> Session {
    let mut session = Session::open(engine, engine.prepare(show).unwrap(), None).unwrap();
    session.seek(tick).unwrap();
    session
}

/// The linear light of a picture, before bloom and tone mapping.
#[derive(PartialEq)]
pub struct Light {
    pub size: UVec2,
    pub pixels: Vec<Vec3>,
}

impl Light {
    pub fn of(session: &mut Session, size: UVec2) -> Self {
        Self { size, pixels: session.draw(size).unwrap().read_light(session.gpu()).unwrap() }
    }

    /// The pixel over a point of the plane z = 0.
    pub fn at(&self, x: f32, y: f32) -> Vec3 {
        let [column, row] = [80.0 + x * PIXELS_PER_UNIT, 60.0 - y * PIXELS_PER_UNIT].map(|place| place as u32);
        self.pixels[(row * self.size.x + column) as usize]
    }

    pub fn is_lit(&self, x: f32, y: f32) -> bool {
        self.at(x, y).max_element() > 0.02
    }

    pub fn lit(&self) -> Vec<UVec2> {
        let lit = self.pixels.iter().zip(0..).filter(|(pixel, _)| pixel.max_element() > 0.02);
        lit.map(|(_, at)| UVec2::new(at % self.size.x, at / self.size.x)).collect()
    }

    pub fn sum(&self) -> Vec3 {
        self.pixels.iter().sum()
    }

    /// The number of separate lit areas.
    pub fn islands(&self) -> usize {
        let mut left: std::collections::HashSet<_> = self.lit().into_iter().map(UVec2::as_ivec2).collect();
        let mut count = 0;
        while let Some(&start) = left.iter().next() {
            let mut open = vec![start];
            while let Some(pixel) = open.pop() {
                if left.remove(&pixel) {
                    open.extend((0..9).map(|at| pixel + glam::IVec2::new(at % 3 - 1, at / 3 - 1)));
                }
            }
            count += 1;
        }
        count
    }
}

#[track_caller]
pub fn assert_near(got: f32, want: f32, tolerance: f32) {
    assert!((got - want).abs() <= tolerance, "got {got}, want {want} within {tolerance}");
}

#[track_caller]
pub fn assert_close(got: impl Into<Vec3>, want: impl Into<Vec3>, tolerance: f32) {
    let (got, want) = (got.into(), want.into());
    assert!(got.abs_diff_eq(want, tolerance), "got {got}, want {want} within {tolerance}");
}

/// Polls until `found` gives something. The deadline only ends a test that has failed.
#[track_caller]
pub fn eventually<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Default::default()
    }
}

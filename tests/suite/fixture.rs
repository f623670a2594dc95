//! Builds the files of small projects, for the tests here and for those in `src/tests`.

use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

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
    /// The keys of the effect beside its version and its emitters.
    effect: Value,
    scene: Value,
    files: Vec<(String, Vec<u8>)>,
}

impl Fixture {
    /// Its one emitter is `e`, with the module `e.vfx.wgsl`.
    pub fn new(code: &str, fields: Value) -> Self {
        let camera = json!({ "position": [0, 0, 5], "target": [0, 0, 0] });
        let scene = json!({ "sceneVersion": 1, "camera": camera, "stage": "none", "bloom": 0, "players": [{ "effect": "fx.vfx.json" }] });
        Self { emitters: Vec::new(), effect: json!({}), scene, files: Vec::new() }.emitter("e", code, fields)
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

    /// Gives the effect a `parameters` table.
    pub fn parameters(mut self, table: Value) -> Self {
        self.effect["parameters"] = table;
        self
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
        let effect = merged(json!({ "schemaVersion": 3, "emitters": self.emitters }), self.effect.clone());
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
}

/// Has all the kinds of state: trails, pending events, a pool that overflows, parameters and culling.
pub fn busy(fall: f32) -> Fixture {
    let parent = module(
        "#import emberscope::events::{emit_event}\nstruct VfxParameters { lift: f32 }",
        "p.lifetime = 0.2 + a; p.velocity = vec3(b - 0.5, 2.0, c);",
        &format!(
            "p.velocity.y += forgeax_vfx_parameters.lift - {fall:?};
        if ctx.tick % 9u == 0u {{ emit_event(0u, p.position, 1.0); }}"
        ),
    );
    let trail = json!({ "kind": "trail", "material": "builtin:flat", "historyLength": 6, "capacity": 64 });
    let fields = json!({
        "capacity": 40,
        "schedule": { "rate": 50, "bursts": [{ "time": 0.3, "count": 30 }], "loopDuration": 1 },
        "channels": [{ "id": "hit", "capacity": 8, "overflow": "drop-oldest" }],
        "events": [{ "id": "split", "channel": "hit", "subEmitter": "child", "fanOut": 2, "recursionDepth": 1 }],
        "renderers": [trail, billboard(json!({}))],
    });
    let child = json!({ "simulationWhenCulled": "restart-on-visible" });
    Fixture::new(&parent, fields)
        .emitter("child", &spawning("p.lifetime = 0.4; p.velocity = vec3(a, b, c);"), child)
        .players([json!({}), json!({ "seed": 5, "timeScale": 0.5 })])
        .inputs(json!([{ "tick": 70, "player": 1, "restart": true }]))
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

/// A square that crosses the picture at 2 units a second.
pub fn runner() -> Fixture {
    Fixture::new(
        &spawning("p.position.x = -2.0; p.velocity.x = 2.0; p.sprite_size = vec2(0.3); p.lifetime = 2.0;"),
        burst(1),
    )
}

#[track_caller]
pub fn assert_near(got: f32, want: f32, tolerance: f32) {
    assert!((got - want).abs() <= tolerance, "got {got}, want {want} within {tolerance}");
}

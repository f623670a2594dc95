//! Every preset simulates and draws as it did when its references were recorded, and so does every debug view.

use std::{collections::BTreeMap, fs, sync::LazyLock};

use emberscope::Preview;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{reference::*, shell::Shell};

pub const WIDTH: u32 = 256;
pub const HEIGHT: u32 = 144;
const STATES_FILE: &str = "presets/states.json";

/// The adapter and driver that the product chooses on this machine.
static ADAPTER: LazyLock<String> = LazyLock::new(|| {
    let descriptor = wgpu::InstanceDescriptor {
        backends: wgpu::Backends::PRIMARY,
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = pollster::block_on(wgpu::Instance::new(descriptor.with_env()).request_adapter(&options));
    let info = adapter.expect("a GPU or a software driver").get_info();
    format!("{}, {}, {}, {}", info.name, info.driver_info, info.backend, std::env::consts::ARCH)
});

#[derive(Serialize, Deserialize)]
struct RecordedStates {
    /// The hashes hold only for this adapter and driver, because others round differently.
    adapter: String,
    presets: BTreeMap<String, PresetState>,
}

impl RecordedStates {
    fn load() -> Self {
        serde_json::from_slice(&fs::read(reference_path(STATES_FILE)).unwrap()).unwrap()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PresetState {
    state_hash: String,
    emitters: BTreeMap<String, ParticleCounts>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct ParticleCounts {
    alive: u64,
    spawned: u64,
}

impl ParticleCounts {
    /// Other rounding may move a death or a collision to the next tick.
    fn is_close_to(&self, recorded: &Self) -> bool {
        let is_close = |count: u64, recorded: u64| count.abs_diff(recorded) <= recorded.div_ceil(100);
        is_close(self.alive, recorded.alive) && is_close(self.spawned, recorded.spawned)
    }
}

impl PresetState {
    fn of(preview: &mut Preview) -> Self {
        let snapshot = preview.snapshot().unwrap();
        let emitters = snapshot["players"][0]["emitters"].as_array().unwrap().iter().map(|emitter| {
            (emitter["id"].as_str().unwrap().to_owned(), ParticleCounts::deserialize(&emitter["counters"]).unwrap())
        });
        Self { state_hash: snapshot["stateHash"].as_str().unwrap().to_owned(), emitters: emitters.collect() }
    }

    fn check(&self, name: &str, states: &RecordedStates) -> Result<(), String> {
        let recorded = states.presets.get(name).ok_or(format!("{name} is not in {STATES_FILE}"))?;
        let counts_agree = self.emitters.keys().eq(recorded.emitters.keys())
            && self.emitters.iter().all(|(id, counts)| counts.is_close_to(&recorded.emitters[id]));
        if !counts_agree {
            return Err(format!("{name}: the counts are {:?}, not {:?}", self.emitters, recorded.emitters));
        }
        if states.adapter == *ADAPTER && self.state_hash != recorded.state_hash {
            return Err(format!("{name}: the state hash is {}, not {}", self.state_hash, recorded.state_hash));
        }
        Ok(())
    }
}

/// The adapter that recorded the references may only round differently. Another also filters textures and
/// rasterises edges in its own way.
pub fn tolerance() -> Tolerance {
    if is_updating() || RecordedStates::load().adapter == *ADAPTER {
        Tolerance { outlier_threshold: 2, max_outliers: 4, max_mean_difference: 0.1 }
    } else {
        Tolerance { outlier_threshold: 16, max_outliers: (WIDTH * HEIGHT / 200) as usize, max_mean_difference: 1.0 }
    }
}

/// A tick at which the preset's emitters are well in view.
fn reference_tick(preset: &str) -> u32 {
    match preset {
        "muzzle-flash" => 3,
        "lightning" => 8,
        "impact-sparks" => 10,
        "explosion" | "water-splash" => 20,
        "shield" | "biased-burst" => 30,
        "sword-slash" | "vortex" => 40,
        "magic-circle" | "fireworks" => 130,
        "smoke" => 150,
        _ => 60,
    }
}

#[test]
fn every_preset_matches_its_references() {
    let mut results = Vec::new();
    let mut states = RecordedStates { adapter: ADAPTER.clone(), presets: BTreeMap::new() };
    for name in Preview::presets() {
        let mut preview = Preview::open(format!("preset:{name}")).unwrap();
        preview.seek(reference_tick(name)).unwrap();
        states.presets.insert(name.to_owned(), PresetState::of(&mut preview));
        let picture = preview.render(WIDTH, HEIGHT).unwrap();
        results.push(Reference::new(format!("presets/{name}"), tolerance()).check(&picture));
    }
    if is_updating() {
        fs::write(reference_path(STATES_FILE), format!("{:#}\n", json!(states))).unwrap();
    }
    let recorded = RecordedStates::load();
    results.extend(states.presets.iter().map(|(name, state)| state.check(name, &recorded)));
    assert_all_match(results);
}

/// The embers preset has opaque meshes that cast shadows, blended billboards, and particles that light the stage.
#[test]
fn every_debug_view_matches_its_reference() {
    let shell = Shell(tempfile::tempdir().unwrap());
    let camera = json!({ "position": [-1.3, 0.8, 1.3], "target": [0, 0.35, 0] });
    let players = json!([{ "effect": "preset:embers" }]);
    let scene = json!({ "sceneVersion": 1, "camera": camera, "lighting": "day", "players": players });
    shell.write("close.scene.json", scene.to_string());
    let views =
        "shaded overdraw wireframe velocity field albedo normal roughness metallic emissive depth distance-field";
    assert_all_match(views.split(' ').map(|view| {
        shell.run(&format!("render close.scene.json --tick 20 --size {WIDTH}x{HEIGHT} --view {view} -o {view}.png"), 0);
        let picture = image::open(shell.path(&format!("{view}.png"))).unwrap().into_rgb8();
        Reference::new(format!("views/{view}"), tolerance()).check(&picture)
    }));
}

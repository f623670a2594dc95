//! Writes a game's present moment as a repro, which opens in the editor.
//!
//! Players do not affect each other, so the repro needs only those that are alive, each from its own start.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use serde_json::{Value, json};

use super::{EffectId, Engine, Pending, world::scene_player};
use crate::{
    effect::{
        diagnostic::{Code, Diagnostic, Result},
        source::{Action, Camera, Environment, EnvironmentKind, Input, Manifest, Scene, TimedInput, View},
    },
    engine::{
        Error,
        gpu::Recorder,
        runtime::player_snapshot,
        sim::{state_hash, statistics},
    },
    project::{
        CompiledScene, Files, Folder, Project, Repro, create_files, free_name,
        paths::{has_suffix, resolve_relative},
        program_from_scene,
    },
};

impl Engine {
    /// Logs the camera for the current tick, and drops the history that no living player depends on.
    pub(super) fn record_camera(&mut self, camera: Camera) {
        let now = self.tick();
        self.cameras.record(now, camera);
        let camera_dependent = self.players.values().filter(|player| {
            self.effects[player.effect.0].ready().is_some_and(|effect| effect.compiled.effects[0].depends_on_camera())
        });
        let needed_from =
            camera_dependent.filter_map(|player| Some(player.playing.as_ref()?.recording.start_tick)).min();
        self.cameras.discard_before(needed_from.unwrap_or(now));
    }

    /// Writes the moment that the last update reached to a new `.vfxrepro` in `folder`. The result is the file's path.
    ///
    /// The repro holds the living players, all their inputs, the camera and their effects' files, but nothing of the
    /// host's own scene. The particles are read back and the file is written on a background thread.
    pub fn capture_repro(
        &self,
        recorder: &mut Recorder<'_>,
        folder: impl Into<PathBuf>,
        note: &str,
    ) -> Result<Pending<PathBuf>, Error> {
        let (runtime, simulation) = (&self.world.runtime, &self.world.simulation);
        let playing = self.players.values().filter_map(|player| Some((player, player.playing.as_ref()?)));
        let playing: Vec<_> = playing.collect();
        let first_tick = playing.iter().map(|(_, playing)| playing.recording.start_tick).min().ok_or_else(|| {
            Diagnostic::new(
                Code::ReproInvalid,
                "no effect is playing",
                "a player that has started",
                "capture while the fault is on screen",
            )
        })?;

        let mut stage = Environment { kind: EnvironmentKind::None, floor_height: None, ..Environment::default() };
        let mut loaded = playing.iter().filter_map(|(player, _)| self.effects[player.effect.0].ready());
        if loaded.all(|effect| effect.compiled.plays_only_packs()) {
            stage = stage.as_in_forgeax();
        }
        let mut scene = Scene { environment: stage, world_tick: first_tick, ..Scene::default() };
        let mut effects = BTreeMap::new();
        let mut player_effects = Vec::new();
        let timed = |tick: u32, input| TimedInput { tick: tick.saturating_sub(first_tick), input, span: None };
        let cameras = self.cameras.iter().map(|(tick, camera)| timed(*tick, Input::Camera((*camera).into())));
        let mut inputs: Vec<_> = cameras.collect();
        for (scene_index, (player, playing)) in playing.iter().enumerate() {
            let effect = self.effects[player.effect.0].ready().expect("it is playing");
            let recording = &playing.recording;
            let mut described = scene_player(effect, String::new(), player.seed, recording.start_transform);
            described.start_tick = recording.start_tick - first_tick;
            scene.players.push(described);
            effects.insert(player.effect, Arc::clone(&effect.compiled));
            player_effects.push(player.effect);
            let input = |action: &Action| Input::Player(Some(scene_index), action.clone());
            inputs.extend(recording.actions.iter().map(|(tick, action)| timed(*tick, input(action))));
        }
        inputs.sort_by_key(|timed| timed.tick);
        scene.camera = self.cameras.iter().next().map(|(_, camera)| (*camera).into()).unwrap_or_default();

        let manifest = Manifest {
            adapter: self.gpu.device.adapter_info().into(),
            note: note.to_owned(),
            hz: runtime.rate().hz(),
            tick: self.tick() - first_tick,
            inputs,
            view: View { environment: stage, ..View::default() },
            ..Manifest::default()
        };
        let particles = self.start_reading_particles(recorder);
        let counters = simulation.start_reading_counters(recorder);
        let slots: Vec<_> = self.playing_indices().map(|index| (index, simulation.player_slot(index))).collect();
        let (runtime, folder) = (runtime.clone(), folder.into());
        Ok(Pending::spawn("capturing a repro", move || {
            let (particles, counters) = (particles.take()?, counters.take()?);
            let players = slots.into_iter().enumerate().map(|(scene_index, (index, slot))| {
                let mut snapshot = player_snapshot(&runtime, index, &Vec::from_iter(counters.of_player(slot)), false);
                snapshot["player"] = scene_index.into();
                snapshot
            });
            let state_hash = state_hash(&particles);
            let snapshot =
                json!({ "tick": manifest.tick, "stateHash": state_hash, "players": players.collect::<Value>() });
            let manifest = Manifest { snapshot, state_hash, statistics: statistics::of(&particles), ..manifest };
            let stem = format!("game-tick-{}", runtime.ticks_run());
            let bytes =
                Repro::capture(&merge_into_project(scene, &player_effects, &effects)?, manifest, None)?.to_bytes();
            let file = |name: &str| format!("{name}.vfxrepro");
            let name = file(&free_name(&stem, |name| folder.join(file(name)).exists()));
            create_files(&folder, &Files::from([(name.clone(), bytes.into())]))?;
            Ok(folder.join(name))
        }))
    }
}

/// Merges the players' effects into one project and loads the scene from it. Effects that have the same root as the
/// oldest player's effect keep their source files. The file names of the others could clash with those, so each of them
/// is stored as one cooked program.
fn merge_into_project(
    mut scene: Scene,
    player_effects: &[EffectId],
    effects: &BTreeMap<EffectId, Arc<CompiledScene>>,
) -> Result<CompiledScene> {
    let main = &effects[&player_effects[0]];
    let mut files = Files::new();
    let mut paths = BTreeMap::new();
    let mut meshes = BTreeMap::new();
    for (id, compiled) in effects {
        let mut mesh_folder = String::new();
        if Arc::ptr_eq(compiled, main) || compiled.location.is_some() && compiled.location == main.location {
            files.extend(compiled.sources.clone());
            paths.insert(id, compiled.effect_paths[0].clone());
        } else {
            let path = format!("cooked/{}-{}.vfxprogram", compiled.effects[0].name, id.0);
            files.insert(path.clone(), program_from_scene(compiled).map_err(Diagnostic::first)?.into_bytes().into());
            paths.insert(id, path);
            // A cooked program does not hold its player's mesh. The repro keeps only the copies that the mesh needs.
            if compiled.scene.players[0].mesh.is_some() {
                mesh_folder = format!("cooked/{}/", id.0);
                let assets = compiled.sources.iter().filter(|(path, _)| !has_suffix(path, ".wgsl"));
                files.extend(assets.map(|(path, bytes)| (resolve_relative(&mesh_folder, path), Arc::clone(bytes))));
            }
        }
        let mut mesh = compiled.scene.players[0].mesh.clone();
        if let Some((mesh, path)) = mesh.as_mut().zip(compiled.mesh_paths.get(&0)) {
            mesh.name = resolve_relative(&mesh_folder, path);
        }
        meshes.insert(id, mesh);
    }
    for (player, id) in scene.players.iter_mut().zip(player_effects) {
        player.effect.name.clone_from(&paths[id]);
        player.mesh.clone_from(&meshes[id]);
    }
    let entry = format!("{}.scene.json", free_name("game", |name| files.contains_key(&format!("{name}.scene.json"))));
    files.insert(entry.clone(), scene.to_text().into_bytes().into());
    let compiled =
        Project::new(Folder::in_memory("", Arc::new(files)), Some(entry)).load().compiled.map_err(Diagnostic::first)?;
    // Packing needs the real root, to keep the names of the folders above it out of the repro.
    Ok(CompiledScene { location: main.location.clone(), ..compiled })
}

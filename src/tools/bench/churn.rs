//! The `churn` workload: acts as a game that spawns and despawns a thousand players a second through the engine's
//! public API.

use std::{collections::VecDeque, time::Instant};

use glam::{Mat4, UVec2, Vec3, camera::rh};
use serde_json::{Value, json};
use wgpu::{LoadOp, TextureFormat, TextureUsages};

use super::metrics::{milliseconds, resident_bytes, summary};
use crate::{
    DepthConvention, DrawStyle, Engine, Error, FrameDesc, Lights, PassTargets, Settings, Spawn, TargetFormats, Targets,
    View,
    device::Device,
    effect::diagnostic::{Result, print_to_stderr},
    engine::gpu::pipelines_built_on_this_thread,
};

const MINUTES: u32 = 10;
const FRAMES_PER_SECOND: u32 = 60;
const PLAYERS_PER_SECOND: u32 = 1000;
/// Each player is despawned after this many frames, unless it has finished by then.
const LIFE_FRAMES: u32 = 30;
const TARGET_SIZE: UVec2 = UVec2::new(640, 360);
/// Together these effects use events, trails, meshes, sorting and lights. They load one after another, while the
/// earlier ones play.
const EFFECTS: [&str; 4] = ["preset:impact-sparks", "preset:muzzle-flash", "preset:fireworks", "preset:debris"];

/// Runs the workload and returns its extra JSON fields. `scale` multiplies the number of players.
pub(super) fn measure(gpu: &Device, scale: f64) -> Result<Value> {
    let formats =
        TargetFormats::new(TextureFormat::Rgba8UnormSrgb, TextureFormat::Depth32Float, DepthConvention::Standard);
    let target = |format| gpu.texture("game", TARGET_SIZE, format, TextureUsages::RENDER_ATTACHMENT);
    let (color, depth) = (target(formats.color), target(formats.depth));
    let view = View {
        view_from_world: Mat4::from_translation(Vec3::new(0.0, -4.0, -60.0)),
        clip_from_view: rh::proj::directx::perspective(0.8, TARGET_SIZE.x as f32 / TARGET_SIZE.y as f32, 0.1, 500.0),
    };
    let pipelines_before = pipelines_built_on_this_thread();
    let mut engine = Engine::new(&gpu.device, &gpu.queue, Settings::new(formats))?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut effects = Vec::new();
    let mut players = VecDeque::new();
    let mut spawned = 0;
    let mut in_flight = None;
    let mut cpu_times = Vec::with_capacity((MINUTES * 60 * FRAMES_PER_SECOND) as usize);
    let mut memory_samples = Vec::new();
    for frame in 0..MINUTES * 60 * FRAMES_PER_SECOND {
        let started = Instant::now();
        if frame.is_multiple_of(20 * FRAMES_PER_SECOND) {
            effects.extend(EFFECTS.get(effects.len()).map(|preset| engine.load(preset)));
        }
        while f64::from(spawned)
            < f64::from(frame + 1) * f64::from(PLAYERS_PER_SECOND) * scale / f64::from(FRAMES_PER_SECOND)
        {
            let position = Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 60.0;
            players.push_back((frame, engine.spawn(effects[random.usize(..effects.len())], Spawn::at(position))?));
            spawned += 1;
        }
        while let Some((_, player)) = players.pop_front_if(|(spawn_frame, _)| frame - *spawn_frame >= LIFE_FRAMES) {
            engine.despawn(player);
        }
        let mut encoder = gpu.encoder();
        let mut recorder = engine.recorder(&mut encoder);
        engine.update(&mut recorder, f64::from(FRAMES_PER_SECOND).recip(), &view)?;
        let cleared = PassTargets {
            colors: &[&color],
            color_load: LoadOp::Clear(wgpu::Color::BLACK),
            depth: &depth,
            depth_load: Some(LoadOp::Clear(1.0)),
        };
        recorder.render("clear", cleared, |_| {});
        let targets = Targets { color: &color, depth: &depth, scratch_depth: None };
        let desc = FrameDesc { view, targets, lights: Lights::default(), style: DrawStyle::Shaded };
        engine.begin_frame(&mut recorder, desc)?.draw(&mut recorder)?;
        let submission = gpu.submit([encoder.finish()]);
        cpu_times.push(milliseconds(started.elapsed()));
        // As in a game, the CPU records one frame while the GPU draws the one before.
        if let Some(previous) = in_flight.replace(submission) {
            gpu.wait(Some(previous))?;
        }
        engine.take_problems().into_iter().try_for_each(Err::<(), Error>)?;
        if (frame + 1).is_multiple_of(2 * 60 * FRAMES_PER_SECOND) {
            let counters = engine.players().flat_map(|player| engine.counters(player));
            let sample = json!({
                            "minute": (frame + 1) / FRAMES_PER_SECOND / 60,
                            "resident_bytes": resident_bytes(),
                            "gpu_bytes": gpu.allocated_bytes(),
                            "players": engine.players().count(),
                            "alive": counters.map(|counters| counters.alive).sum::<u32>(),
            "host_cpu_ms": summary(cpu_times.iter().rev().take(60 * FRAMES_PER_SECOND as usize).copied()),
            });
            // The run takes minutes, so it shows its progress.
            print_to_stderr(format_args!("{sample}"));
            memory_samples.push(sample);
        }
    }
    Ok(json!({
        "players_spawned": spawned,
        "pipelines_built_in_frames": pipelines_built_on_this_thread() - pipelines_before,
        "longest_host_cpu_ms": cpu_times.iter().copied().fold(0.0, f64::max),
        "host_cpu_ms": summary(cpu_times.into_iter()),
        "memory": memory_samples,
    }))
}

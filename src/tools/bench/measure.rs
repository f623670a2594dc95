//! Runs one workload frame by frame, and summarises its CPU and GPU times.

use std::time::{Duration, Instant};

use glam::Vec3;
use serde_json::{Map, Value, json};

use super::{
    accuracy, bodies, churn, drag, lab, level, listing,
    metrics::{milliseconds, rounded, summary},
    reload, seek, soak,
    workloads::{SCENE, VIEWPORT_SIZE, Workload},
};
use crate::{
    device::{Device, PassTime},
    effect::{
        diagnostic::{Diagnostic, Result},
        source::CameraChange,
    },
    project::Project,
    session::{GpuContext, Picture, PreparedScene, Session},
};

/// The warm-up outlasts the longest particle lifetime, and gives the GPU's clocks time to ramp up.
const WARM_UP_TICKS: u32 = 180;
const WARM_UP_TIME: Duration = Duration::from_secs(1);
/// The names of the GPU passes that count as drawing particles: those before the stage's own work, and those after it.
const DRAW_PASSES: [&[&str]; 2] = [
    &["gather", "distortion depth", "select", "sort"],
    &["clear overlay", "tiles", "composite", "particles", "distortion"],
];

/// One rendered frame and its timings.
struct TimedFrame {
    picture: Picture,
    /// The wall-clock time of the frame, including the wait for the GPU.
    wall: Duration,
    /// The time of the frame without any wait for the GPU.
    cpu: Duration,
    passes: Vec<PassTime>,
}

impl TimedFrame {
    /// Simulates one tick, draws it and waits for the GPU.
    fn run(session: &mut Session, workload: Workload) -> Result<Self> {
        let (started, waited_before) = (Instant::now(), Device::time_waited_for_engine());
        if workload.moves_camera() {
            let position = Vec3::new((session.runtime().ticks_run() as f32 * 0.01).sin() * 4.0, 3.0, 9.0);
            session.set_camera(CameraChange {
                position: Some(position),
                target: Some(Vec3::Y),
                ..CameraChange::default()
            });
        }
        session.play(1)?;
        let picture = session.draw(VIEWPORT_SIZE)?;
        session.timeline_mut().run_mut().poll_counters()?;
        let early_pass_times = session.timeline_mut().end_frame();
        let cpu = started.elapsed() - (Device::time_waited_for_engine() - waited_before);
        session.gpu().wait(None)?;
        let wall = started.elapsed();
        Ok(Self {
            picture,
            wall,
            cpu,
            passes: session.timeline_mut().pass_times().or(early_pass_times).unwrap_or_default(),
        })
    }

    /// Returns the GPU milliseconds spent in the passes that `is_included` selects, including the gaps between
    /// consecutive ones.
    fn gpu_ms(&self, is_included: impl Fn(&str) -> bool) -> f64 {
        let runs = self
            .passes
            .chunk_by(|a, b| is_included(&a.name) && is_included(&b.name))
            .filter(|run| is_included(&run[0].name));
        runs.fold(0.0, |sum, run| sum + (run[run.len() - 1].seconds.end - run[0].seconds.start) * 1e3)
    }
}

fn warm_up(session: &mut Session, workload: Workload) -> Result<()> {
    let started = Instant::now();
    // Fill the particle pools without drawing, which saves minutes on a software driver.
    session.seek(session.runtime().ticks_run() + WARM_UP_TICKS)?;
    for _ in (0..).take_while(|frames| *frames < 3 || started.elapsed() < WARM_UP_TIME) {
        TimedFrame::run(session, workload)?;
    }
    Ok(())
}

/// The results of one workload, as the JSON fields that `bench --json` prints.
pub struct Measured {
    /// The fields that every workload has.
    pub common: Value,
    /// The fields that only this workload has.
    pub extra: Map<String, Value>,
}

/// Opens a new device, and measures `frames` frames of the workload on it.
pub fn measure(workload: Workload, scale: f64, frames: u32) -> Result<Measured, Vec<Diagnostic>> {
    let files = workload.files(scale, 0);
    let start = Instant::now();
    let context = GpuContext::new(&Device::headless().map_err(|error| vec![error])?);
    let mut project = Project::new(files, Some(SCENE.to_owned()));
    let prepare = |project: &Project| context.prepare_to_draw(project.load().compiled?).map_err(|error| vec![error]);
    let first = prepare(&project)?;
    let edit = |edit| {
        project.replace_folder(workload.files(scale, edit));
        prepare(&project).map_err(Diagnostic::first)
    };
    run(workload, scale, frames, start, Session::open(&context, first, None), edit).map_err(|error| vec![error])
}

/// Measures the workload in its opened session. `start` is when loading began, and `edit` returns the revision after
/// the given number of edits.
fn run(
    workload: Workload,
    scale: f64,
    frames: u32,
    start: Instant,
    session: Result<Session>,
    mut edit: impl FnMut(u32) -> Result<PreparedScene>,
) -> Result<Measured> {
    let session = &mut session?;
    TimedFrame::run(session, workload)?;
    let first_frame = rounded(milliseconds(start.elapsed()), 1);
    warm_up(session, workload)?;
    let frames = (0..frames.max(1)).map(|_| TimedFrame::run(session, workload)).collect::<Result<Vec<_>>>()?;

    session.seek(session.runtime().ticks_run())?;
    let pixels = frames[frames.len() - 1].picture.read_light()?;
    let adapter = session.gpu().adapter.get_info();
    let (target_alive, capacity) = workload.totals(scale);
    let summary_of = |value: &dyn Fn(&TimedFrame) -> f64| summary(frames.iter().map(value));
    let common = json!({
        "engine": concat!("emberscope ", env!("CARGO_PKG_VERSION")),
        "workload": workload.to_string(),
        "scale": scale,
        "frames": frames.len(),
        "adapter": adapter.name,
        "backend": adapter.backend.to_str(),
        "driver": adapter.driver_info,
        "frame_ms": summary_of(&|frame| milliseconds(frame.wall)),
        "cpu_ms": summary_of(&|frame| milliseconds(frame.cpu)),
        "gpu_sim_ms": summary_of(&|frame| frame.gpu_ms(|name| name == "simulate")),
        "gpu_draw_ms": summary_of(&|frame| DRAW_PASSES.iter().map(|names| frame.gpu_ms(|name| names.contains(&name))).sum()),
        "gpu_sort_ms": summary_of(&|frame| frame.gpu_ms(|name| name == "sort")),
        "gpu_total_ms": summary_of(&|frame| frame.gpu_ms(|name| name == "simulate") + frame.gpu_ms(|name| name != "simulate")),
        "first_frame_ms": first_frame,
        "all_ready_ms": first_frame,
        "alive": session.timeline().run().alive(),
        "target_alive": target_alive,
        "capacity": capacity,
        "particle_bytes": session.compiled_scene().effects.first().map_or(0, |effect| effect.emitters[0].program.layout.lanes * 16),
        "pool_bytes": session.timeline().run().pool_bytes(),
        "lit_pixels": pixels.iter().filter(|pixel| pixel.max_element() > 1.0 / 255.0).count(),
        "mean_red": rounded(pixels.iter().map(|pixel| f64::from(pixel.x)).sum::<f64>() / pixels.len() as f64, 6),
    });
    let extra = match workload {
        Workload::Reload => reload::measure(session.gpu(), scale)?,
        Workload::Soak => soak::measure(session, edit)?,
        Workload::Seek => seek::measure(session, |session| session.reload(edit(1)?))?,
        Workload::Drag => {
            drag::measure(session.gpu(), &Project::new(workload.files(scale, 0), Some(SCENE.to_owned())))?
        }
        Workload::Lab => lab::measure(&GpuContext::new(session.gpu()))?,
        Workload::Accuracy => accuracy::measure(&GpuContext::new(session.gpu()), scale)?,
        Workload::Level => level::report(session.compiled_scene(), &common),
        Workload::Surface => bodies::report_surface(session, &common),
        Workload::Collide => bodies::measure_colliders(session, &common)?,
        // The stage keeps its lit picture from frame to frame, unless decals paint on it.
        Workload::Decals => json!({
            "relighting_ms": summary_of(&|frame| frame.gpu_ms(|name| ["lighting", "anti-alias"].contains(&name))),
        }),
        Workload::Listing => listing::measure()?,
        Workload::Churn => churn::measure(session.gpu(), scale)?,
        _ => Value::Null,
    };
    Ok(Measured { common, extra: extra.as_object().cloned().unwrap_or_default() })
}

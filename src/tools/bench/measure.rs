//! Runs one workload frame by frame, and sums up its times.

use std::time::{Duration, Instant};

use glam::{UVec2, Vec3};
use serde_json::{Map, Value, json};

use super::{
    accuracy, churn, dragging, lab, listing, reloading, seeking, soaking,
    times::{milliseconds, rounded, summary},
    workloads::{SCENE, Workload},
};
use crate::{
    diagnostic::{Diagnostic, Outcome},
    gpu::{Gpu, PassTime},
    project::Project,
    session::{Engine, Picture, Prepared, Session},
    source::CameraChange,
};

pub(super) const SIZE: UVec2 = UVec2::new(1920, 1080);
/// Longer than the longest lifetime, and long enough for clocks to ramp up.
const WARM_FRAMES: u32 = 180;
const WARM_TIME: Duration = Duration::from_secs(1);
const DRAWING: [&str; 5] = ["gather", "select", "sort", "splat", "particles"];

struct Frame {
    picture: Picture,
    /// With and without the wait for the GPU.
    wall: Duration,
    cpu: Duration,
    passes: Vec<PassTime>,
}

impl Frame {
    fn run(session: &mut Session, workload: Workload) -> Outcome<Self> {
        let (begin, waited_before) = (Instant::now(), Gpu::time_waited_for_engine());
        if workload == Workload::Stage {
            let position = Vec3::new((session.runtime().ticks_run() as f32 * 0.01).sin() * 4.0, 3.0, 9.0);
            session.set_camera(CameraChange {
                position: Some(position),
                target: Some(Vec3::Y),
                ..CameraChange::default()
            });
        }
        session.play(1)?;
        let picture = session.draw(SIZE)?;
        session.timeline_mut().run_mut().poll_counters()?;
        let early = session.timeline_mut().end_frame();
        let cpu = begin.elapsed() - (Gpu::time_waited_for_engine() - waited_before);
        session.gpu().wait(None)?;
        let wall = begin.elapsed();
        Ok(Self { picture, wall, cpu, passes: session.timeline_mut().pass_times().or(early).unwrap_or_default() })
    }

    /// The GPU's milliseconds in the chosen passes, and in the gaps between those that follow each other.
    fn gpu_ms(&self, chosen: impl Fn(&str) -> bool) -> f64 {
        let runs = self.passes.chunk_by(|a, b| chosen(&a.name) && chosen(&b.name)).filter(|run| chosen(&run[0].name));
        runs.fold(0.0, |sum, run| sum + (run[run.len() - 1].seconds.end - run[0].seconds.start) * 1e3)
    }
}

fn warm_up(session: &mut Session, workload: Workload) -> Outcome<()> {
    let begin = Instant::now();
    // The population fills without pictures, which on a software driver saves minutes.
    session.seek(session.runtime().ticks_run() + WARM_FRAMES)?;
    for _ in (0..).take_while(|frames| *frames < 3 || begin.elapsed() < WARM_TIME) {
        Frame::run(session, workload)?;
    }
    Ok(())
}

/// The fields that `bench --json` prints.
pub struct Measured {
    /// Those that every workload has.
    pub common: Value,
    pub own: Map<String, Value>,
}

/// Measures `frames` frames on a device of its own.
pub fn measure(workload: Workload, scale: f64, frames: u32) -> Result<Measured, Vec<Diagnostic>> {
    let start = Instant::now();
    let engine = Engine::new(&Gpu::headless().map_err(|error| vec![error])?);
    let mut project = Project::new(workload.files(scale, 0), Some(SCENE.to_owned()));
    let prepare = |project: &Project| engine.prepare_to_draw(project.load().show?).map_err(|error| vec![error]);
    let first = prepare(&project)?;
    let edit = |edit| {
        project.replace_folder(workload.files(scale, edit));
        prepare(&project).map_err(Diagnostic::first)
    };
    run(workload, (scale, frames), start, Session::open(&engine, first, None), edit).map_err(|error| vec![error])
}

fn run(
    workload: Workload,
    (scale, frames): (f64, u32),
    start: Instant,
    session: Outcome<Session>,
    mut edit: impl FnMut(u32) -> Outcome<Prepared>,
) -> Outcome<Measured> {
    let session = &mut session?;
    Frame::run(session, workload)?;
    let first_frame = rounded(milliseconds(start.elapsed()), 1);
    warm_up(session, workload)?;
    let frames = (0..frames.max(1)).map(|_| Frame::run(session, workload)).collect::<Outcome<Vec<_>>>()?;

    session.seek(session.runtime().ticks_run())?;
    let light = frames[frames.len() - 1].picture.read_light()?;
    let (adapter, (target_alive, capacity)) = (session.gpu().adapter.get_info(), workload.totals(scale));
    let column = |value: &dyn Fn(&Frame) -> f64| summary(frames.iter().map(value));
    let common = json!({
        "engine": concat!("emberscope ", env!("CARGO_PKG_VERSION")),
        "workload": workload.to_string(),
        "scale": scale,
        "frames": frames.len(),
        "adapter": adapter.name,
        "backend": adapter.backend.to_str(),
        "driver": adapter.driver_info,
        "frame_ms": column(&|frame| milliseconds(frame.wall)),
        "cpu_ms": column(&|frame| milliseconds(frame.cpu)),
        "gpu_sim_ms": column(&|frame| frame.gpu_ms(|name| name == "simulate")),
        "gpu_draw_ms": column(&|frame| frame.gpu_ms(|name| DRAWING.contains(&name))),
        "gpu_sort_ms": column(&|frame| frame.gpu_ms(|name| name == "sort")),
        "gpu_total_ms": column(&|frame| frame.gpu_ms(|name| name == "simulate") + frame.gpu_ms(|name| name != "simulate")),
        "first_frame_ms": first_frame,
        "all_ready_ms": first_frame,
        "alive": session.timeline().run().alive(),
        "target_alive": target_alive,
        "capacity": capacity,
        "particle_bytes": session.show().effects.first().map_or(0, |effect| effect.emitters[0].program.record.lanes * 16),
        "pool_bytes": session.timeline().run().pool_bytes(),
        "lit_pixels": light.iter().filter(|pixel| pixel.max_element() > 1.0 / 255.0).count(),
        "mean_red": rounded(light.iter().map(|pixel| f64::from(pixel.x)).sum::<f64>() / light.len() as f64, 6),
    });
    let own = match workload {
        Workload::Reload => reloading::measure(session.gpu(), scale)?,
        Workload::Soak => soaking::measure(session, edit)?,
        Workload::Seek => seeking::measure(session, |session| session.reload(edit(1)?))?,
        Workload::Drag => {
            dragging::measure(session.gpu(), &Project::new(workload.files(scale, 0), Some(SCENE.to_owned())))?
        }
        Workload::Lab => lab::measure(&Engine::new(session.gpu()))?,
        Workload::Accuracy => accuracy::measure(&Engine::new(session.gpu()), scale)?,
        Workload::Listing => listing::measure()?,
        Workload::Churn => churn::measure(session.gpu(), scale)?,
        _ => Value::Null,
    };
    Ok(Measured { common, own: own.as_object().cloned().unwrap_or_default() })
}

//! Keeps the Emission Lab's results up to date, computing only those that the window asks for.

use std::{
    sync::{Arc, mpsc::Sender},
    time::{Duration, Instant},
};

use glam::Vec3;
use image::RgbImage;

use super::{
    background::{BackgroundTask, CancelToken, RevisionKey, Waker},
    bake_preview::{BakePreviewer, BakeQuery, BakeStatus},
    cost::{CostMeter, CostQuery, CostStatus},
    repairs::{CheckedReport, RepairPreview, Repairs},
};
use crate::{
    effect::{
        diagnostic::Result,
        source::{Action, Camera, Input, TimedInput},
    },
    engine::sim::{GpuEventLog, Particles},
    project::Folder,
    session::{Fork, InputLog, Session},
    tools::analysis::{
        EmitterFit, PickedParticle, Report, TableQuery, analyze, contact_sheet, fit_emitters, query_rows, trajectory,
    },
};

/// During playback, particles and events are read back at most this often, and for at most a tenth of the time.
const MIN_READBACK_INTERVAL: Duration = Duration::from_millis(200);
/// Results are recomputed when the seed or the parameters of one of this many first players change.
const TRACKED_PLAYERS: usize = 8;

/// One emitter of one player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EmitterIndex {
    pub player: usize,
    pub emitter: usize,
}

impl EmitterIndex {
    /// The emitter that `particles` were read from.
    pub fn of(particles: &Particles) -> Self {
        Self { player: particles.player, emitter: particles.emitter }
    }
}

/// The results that the visible panels need.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabQuery {
    pub report: bool,
    /// The index of the finding whose repair is to be drawn.
    pub previewed_repair: Option<usize>,
    /// The emitter whose living particles are to be read back.
    pub alive: Option<EmitterIndex>,
    /// How the particle table filters and sorts those particles.
    pub order: Option<TableQuery>,
    /// The player whose GPU events are to be read back.
    pub gpu_events: Option<usize>,
    pub sheet: Option<SeedSheetQuery>,
    /// The library's entries that are scrolled into view.
    pub thumbnails: Vec<String>,
    pub cost: Option<CostQuery>,
    pub bake: Option<Box<BakeQuery>>,
}

/// Asks for the bounds and the capacity that each emitter of a player needs.
#[derive(Clone, Debug)]
pub struct FitRequest {
    pub player: usize,
    /// Receives one fit for each emitter. It is dropped unanswered if another effect is opened first.
    pub reply: Sender<Result<Arc<Vec<EmitterFit>>>>,
}

/// Asks for pictures of one tick under consecutive seeds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeedSheetQuery {
    pub first_seed: u32,
    pub tick: u32,
    pub camera: Camera,
}

/// The contents of the particle table.
pub struct ParticleRows {
    pub particles: Arc<Particles>,
    /// The index of each row's particle, or a message that says what is wrong with the filter.
    pub rows: Result<Vec<u32>, String>,
}

/// Each seed with its picture.
pub type SeedSheet = Vec<(u32, RgbImage)>;
/// Each tick of a particle's life with its position then.
pub type ParticlePath = Vec<(u32, Vec3)>;

/// The newest result of each kind.
#[derive(Clone, Default)]
pub struct LabResults {
    pub report: Option<Result<Arc<Report>>>,
    pub is_measuring: bool,
    /// The report's findings with their repairs, once those have been tried.
    pub checked: Option<Arc<CheckedReport>>,
    pub repair_preview: Option<Result<Arc<RepairPreview>>>,
    pub alive: Option<Arc<Particles>>,
    pub table: Option<Arc<ParticleRows>>,
    pub gpu_events: Option<Arc<[GpuEventLog]>>,
    pub sheet: Option<Result<Arc<SeedSheet>>>,
    pub is_drawing_sheet: bool,
    pub pick: Option<PickedParticle>,
    pub path: Option<Arc<ParticlePath>>,
    pub cost: CostStatus,
    pub bake: BakeStatus,
}

/// Everything that determines which particles are alive.
#[derive(Clone, PartialEq)]
struct StateKey {
    revision: RevisionKey,
    playhead: u32,
    inputs: InputLog,
}

/// Something that has been copied from the GPU.
struct Readback<Source, T> {
    source: Source,
    value: T,
    state: StateKey,
    next_allowed: Instant,
}

impl<Source: PartialEq, T> Readback<Source, T> {
    /// Calls `read` unless `slot` holds a copy of `source` that is up to date. If `may_lag`, a recent copy will do.
    fn refresh(
        slot: &mut Option<Self>,
        source: Source,
        session: &mut Session,
        may_lag: bool,
        read: impl FnOnce(&mut Session) -> Result<Option<T>>,
    ) -> Result<()> {
        let state = StateKey {
            revision: RevisionKey::of(session),
            playhead: session.timeline().playhead(),
            inputs: session.timeline().inputs().clone(),
        };
        let is_recent_enough = slot.as_ref().is_some_and(|readback| {
            readback.source == source && (readback.state == state || may_lag && Instant::now() < readback.next_allowed)
        });
        if !is_recent_enough {
            let started = Instant::now();
            let value = read(session)?;
            let next_allowed = Instant::now() + MIN_READBACK_INTERVAL.max(started.elapsed() * 9);
            *slot = value.map(|value| Self { source, value, state, next_allowed });
        }
        Ok(())
    }
}

#[derive(PartialEq)]
struct ReportKey {
    revision: RevisionKey,
    seeds: Vec<u32>,
    parameters: Vec<Action>,
}

#[derive(PartialEq)]
struct TableKey {
    state: StateKey,
    emitter: EmitterIndex,
    order: TableQuery,
}

#[derive(PartialEq)]
struct SheetKey {
    revision: RevisionKey,
    query: SeedSheetQuery,
    parameters: Vec<Action>,
}

#[derive(PartialEq)]
struct PathKey {
    revision: RevisionKey,
    pick: PickedParticle,
    inputs: Vec<TimedInput>,
}

#[derive(Default)]
pub struct Lab {
    query: LabQuery,
    pick: Option<PickedParticle>,
    fit_request: Option<FitRequest>,
    readback: Option<Readback<EmitterIndex, Arc<Particles>>>,
    gpu_events: Option<Readback<usize, Arc<[GpuEventLog]>>>,
    report: BackgroundTask<ReportKey, Report>,
    repairs: Repairs,
    table: BackgroundTask<TableKey, ParticleRows>,
    sheet: BackgroundTask<SheetKey, SeedSheet>,
    path: BackgroundTask<PathKey, ParticlePath>,
    fit: BackgroundTask<RevisionKey, Vec<EmitterFit>>,
    cost: CostMeter,
    bake: BakePreviewer,
}

fn tracked_parameters(session: &Session) -> Vec<Action> {
    session.runtime().players().iter().take(TRACKED_PLAYERS).map(|player| player.patches()).collect()
}

impl Lab {
    pub fn query(&self) -> &LabQuery {
        &self.query
    }

    pub fn set_query(&mut self, query: LabQuery) {
        if query.cost.is_none() {
            self.cost.cancel();
        }
        if query.bake.is_none() {
            self.bake.reset();
        }
        self.query = query;
    }

    pub fn follow_particle(&mut self, pick: Option<PickedParticle>) {
        self.pick = pick;
        self.path.reset();
    }

    /// Replaces any earlier request that has not been answered yet.
    pub fn request_fit(&mut self, request: FitRequest) {
        self.fit_request = Some(request);
        self.fit.reset();
    }

    /// Drops every result, because another effect or scene has been opened.
    pub fn reset(&mut self) {
        self.follow_particle(None);
        self.readback = None;
        self.gpu_events = None;
        self.fit_request = None;
        self.report.reset();
        self.repairs.reset();
        self.table.reset();
        self.sheet.reset();
        self.cost.reset();
        self.bake.reset();
    }

    /// Collects finished results and starts the work that is due. `session` must be at its playhead. `folder`
    /// holds the files that it was loaded from.
    pub fn update(
        &mut self,
        session: &mut Session,
        folder: Option<&Folder>,
        is_playing: bool,
        waker: &Waker,
    ) -> Result<()> {
        self.update_readback(session, is_playing)?;
        self.update_gpu_events(session, is_playing)?;
        self.update_report(session, waker)?;
        self.update_repairs(session, folder, waker)?;
        self.update_table(waker)?;
        self.update_sheet(session, waker)?;
        self.update_path(session, waker)?;
        self.update_fit(session, waker)?;
        if let Some(query) = &self.query.bake {
            self.bake.update(session, query, is_playing, waker)?;
        }
        self.query.cost.map_or(Ok(()), |query| self.cost.update(session, query, waker))
    }

    fn update_readback(&mut self, session: &mut Session, is_playing: bool) -> Result<()> {
        let Some(index) = self.query.alive else {
            self.readback = None;
            self.table.reset();
            return Ok(());
        };
        if is_playing
            && self.table.is_running()
            && self.readback.as_ref().is_some_and(|readback| readback.source == index)
        {
            return Ok(());
        }
        Readback::refresh(&mut self.readback, index, session, is_playing, |session| {
            Ok(session.timeline_mut().run_mut().particles_of(index.player, index.emitter)?.map(Arc::new))
        })
    }

    fn update_gpu_events(&mut self, session: &mut Session, is_playing: bool) -> Result<()> {
        let Some(player) = self.query.gpu_events.filter(|player| *player < session.counters().len()) else {
            self.gpu_events = None;
            return Ok(());
        };
        Readback::refresh(&mut self.gpu_events, player, session, is_playing, |session| {
            Ok(Some(session.timeline_mut().run_mut().read_gpu_events(player..player + 1)?.into()))
        })
    }

    fn update_report(&mut self, session: &Session, waker: &Waker) -> Result<()> {
        // A software driver has no time to spare for findings that nobody is looking at.
        if !self.query.report && !self.report.is_running() && session.gpu().is_software() {
            return Ok(());
        }
        let key = ReportKey {
            revision: RevisionKey::of(session),
            seeds: session.runtime().players().iter().take(TRACKED_PLAYERS).map(|player| player.seed).collect(),
            parameters: tracked_parameters(session),
        };
        self.report.update(key, waker, || {
            let snapshot = session.scene_snapshot();
            Ok(move |token: &CancelToken| analyze(&snapshot, || !token.is_cancelled()))
        })
    }

    fn update_repairs(&mut self, session: &Session, folder: Option<&Folder>, waker: &Waker) -> Result<()> {
        match (self.report.result(), folder) {
            // The report is about to be replaced.
            _ if self.report.is_running() => self.repairs.reset(),
            (Some(Ok(report)), Some(folder)) if self.query.report => {
                self.repairs.update(session, folder, report, self.query.previewed_repair, waker)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn update_table(&mut self, waker: &Waker) -> Result<()> {
        let Some((readback, order)) = self.readback.as_ref().zip(self.query.order.clone()) else { return Ok(()) };
        let particles = Arc::clone(&readback.value);
        let key =
            TableKey { state: readback.state.clone(), emitter: EmitterIndex::of(&particles), order: order.clone() };
        self.table.update(key, waker, || {
            Ok(move |_: &CancelToken| Ok(ParticleRows { rows: query_rows(&particles, &order), particles }))
        })
    }

    fn update_sheet(&mut self, session: &Session, waker: &Waker) -> Result<()> {
        let Some(query) = self.query.sheet else { return Ok(()) };
        let key = SheetKey { revision: RevisionKey::of(session), query, parameters: tracked_parameters(session) };
        self.sheet.update(key, waker, || {
            let mut copy = session.fork(Fork::PresentSettings)?;
            copy.set_camera(query.camera.into());
            Ok(move |token: &CancelToken| {
                contact_sheet(&mut copy, (query.first_seed, query.tick), || !token.is_cancelled())
            })
        })
    }

    fn update_path(&mut self, session: &Session, waker: &Waker) -> Result<()> {
        let Some(pick) = self.pick else { return Ok(()) };
        let affects_path = |timed: &&TimedInput| {
            timed.tick <= pick.last_tick()
                && (session.timeline().depends_on_camera() || !matches!(timed.input, Input::Camera(_)))
        };
        let inputs = session.timeline().inputs().entries().iter().filter(affects_path).cloned().collect();
        self.path.update(PathKey { revision: RevisionKey::of(session), pick, inputs }, waker, || {
            let mut copy = session.fork(Fork::Alongside)?;
            Ok(move |token: &CancelToken| trajectory(&mut copy, pick, || !token.is_cancelled()))
        })
    }

    fn update_fit(&mut self, session: &Session, waker: &Waker) -> Result<()> {
        let request = self.fit_request.as_ref().filter(|request| request.player < session.counters().len());
        let Some(request) = request else { return Ok(()) };
        let player = request.player;
        self.fit.update(RevisionKey::of(session), waker, || {
            let snapshot = session.scene_snapshot();
            Ok(move |_: &CancelToken| fit_emitters(&snapshot, player))
        })?;
        if let Some(fits) = self.fit.take_result() {
            _ = request.reply.send(fits);
            self.fit_request = None;
        }
        Ok(())
    }

    pub fn results(&self) -> LabResults {
        LabResults {
            report: self.report.result(),
            is_measuring: self.report.is_running(),
            checked: self.repairs.checked(),
            repair_preview: self.repairs.preview(),
            alive: self.readback.as_ref().map(|readback| Arc::clone(&readback.value)),
            gpu_events: self.gpu_events.as_ref().map(|readback| Arc::clone(&readback.value)),
            table: self.table.result().and_then(Result::ok),
            sheet: self.sheet.result(),
            is_drawing_sheet: self.sheet.is_running(),
            pick: self.pick,
            path: self.path.result().and_then(Result::ok),
            cost: self.cost.status(),
            bake: self.bake.status(),
        }
    }
}

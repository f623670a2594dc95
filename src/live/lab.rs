//! Keeps what the window shows of the Lab current, and does no work for what it does not show.

use std::{
    sync::{Arc, mpsc::Sender},
    time::{Duration, Instant},
};

use glam::Vec3;
use image::RgbImage;

use super::{
    Message,
    background::{Background, Errand},
};
use crate::{
    analysis::{Fit, Order, Pick, Report, analyze, contact_sheet, fit, ordered, path},
    diagnostic::Outcome,
    runtime::PlayerState,
    session::{InputLog, Session},
    sim::Particles,
    source::{Action, Camera, Input, TimedInput},
};

/// While playing, particles are read no more often than this, nor for more than a tenth of the time.
const REFRESH: Duration = Duration::from_millis(200);

/// What the window has on show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wanted {
    pub report: bool,
    /// The player and emitter whose living particles are looked at, and their order in a table.
    pub alive: Option<(usize, usize)>,
    pub order: Option<Order>,
    pub sheet: Option<Shot>,
    pub fit: Option<Fitting>,
    /// The entries of the library that are in view.
    pub thumbnails: Vec<String>,
}

/// A request for the bounds and capacities that a player's emitters need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fitting {
    pub player: usize,
    /// Tells it from earlier requests.
    pub number: u64,
}

/// What a contact sheet shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    pub first_seed: u32,
    pub tick: u32,
    pub camera: Camera,
}

/// Some particles, and the ranks of a table's rows or what is wrong with its filter.
pub struct Table {
    pub particles: Arc<Particles>,
    pub rows: Result<Vec<u32>, String>,
}

/// A request, and what each emitter needs or why that could not be measured.
pub type Fitted = (Fitting, Outcome<Vec<Fit>>);
pub type Sheet = Vec<(u32, RgbImage)>;
pub type Path = Vec<(u32, Vec3)>;

/// The newest of each result.
#[derive(Clone, Default)]
pub struct Observed {
    pub report: Option<Outcome<Arc<Report>>>,
    pub is_measuring: bool,
    pub alive: Option<Arc<Particles>>,
    pub table: Option<Arc<Table>>,
    pub sheet: Option<Outcome<Arc<Sheet>>>,
    pub is_drawing_sheet: bool,
    pub pick: Option<Pick>,
    pub path: Option<Arc<Path>>,
    pub fit: Option<Arc<Fitted>>,
}

/// Counts the revisions that have come on show and the devices that have been replaced.
type Edition = (u32, u32);
type Moment = (Edition, u32, InputLog);
/// The seeds and parameters of the first few players.
type Settings = Vec<(u32, Action)>;

#[derive(Default)]
pub struct Lab {
    pub wanted: Wanted,
    pick: Option<Pick>,
    report: Background<(Edition, Settings), Report>,
    /// What they were read for, and when they may be read again.
    alive: Option<(Arc<Particles>, Moment, Instant)>,
    readings: u64,
    table: Background<(u64, Order), Table>,
    sheet: Background<(Edition, Shot, Vec<Action>), Sheet>,
    path: Background<(Edition, Pick, Vec<TimedInput>), Path>,
    fit: Background<(Edition, Fitting), Fitted>,
}

impl Lab {
    pub fn choose(&mut self, pick: Option<Pick>) {
        self.pick = pick;
        self.path.forget();
    }

    /// For another show, of which no result holds.
    pub fn forget(&mut self) {
        self.choose(None);
        self.alive = None;
        self.report.forget();
        self.table.forget();
        self.sheet.forget();
    }

    /// `session` must be at its playhead.
    pub fn keep_up(
        &mut self,
        session: &mut Session,
        revision: u32,
        is_playing: bool,
        inbox: &Sender<Message>,
    ) -> Outcome<()> {
        let edition = (revision, session.recoveries());
        self.read_alive(session, edition, is_playing)?;
        let first_few = || session.runtime().players().iter().take(8);
        // A software driver has no time to spare for findings that nobody is looking at.
        if self.wanted.report || self.report.is_busy() || !session.gpu().is_software() {
            let settings = first_few().map(|player| (player.seed, player.patches())).collect();
            self.report.keep((edition, settings), inbox, || {
                let specimen = session.specimen();
                Ok(move |errand: &Errand| analyze(&specimen, || errand.is_wanted()))
            })?;
        }
        if let Some(((particles, ..), order)) = self.alive.as_ref().zip(self.wanted.order.clone()) {
            let particles = Arc::clone(particles);
            self.table.keep((self.readings, order.clone()), inbox, || {
                Ok(move |_: &Errand| Ok(Table { rows: ordered(&particles, &order), particles }))
            })?;
        }
        if let Some(wanted @ Shot { first_seed, tick, camera }) = self.wanted.sheet {
            let patches: Vec<_> = first_few().map(PlayerState::patches).collect();
            self.sheet.keep((edition, wanted, patches), inbox, || {
                let mut fresh = session.afresh()?;
                fresh.set_camera(camera.into());
                Ok(move |errand: &Errand| contact_sheet(&mut fresh, (first_seed, tick), || errand.is_wanted()))
            })?;
        }
        if let Some(pick) = self.pick {
            let bears_on_it = |timed: &&TimedInput| {
                timed.tick <= pick.last_tick()
                    && (session.depends_on_camera() || !matches!(timed.input, Input::Camera(_)))
            };
            let inputs = session.inputs().entries().iter().filter(bears_on_it).cloned().collect();
            self.path.keep((edition, pick, inputs), inbox, || {
                let mut twin = session.twin()?;
                Ok(move |errand: &Errand| path(&mut twin, pick, || errand.is_wanted()))
            })?;
        }
        if let Some(fitting) = self.wanted.fit.filter(|fitting| fitting.player < session.counters().len()) {
            self.fit.keep((edition, fitting), inbox, || {
                let specimen = session.specimen();
                Ok(move |_: &Errand| Ok((fitting, fit(&specimen, fitting.player))))
            })?;
        }
        Ok(())
    }

    fn read_alive(&mut self, session: &mut Session, edition: Edition, is_playing: bool) -> Outcome<()> {
        let Some((player, emitter)) = self.wanted.alive else {
            self.alive = None;
            self.table.forget();
            return Ok(());
        };
        let moment = (edition, session.playhead(), session.inputs().clone());
        let is_current = self.alive.as_ref().is_some_and(|(own, read_for, next)| {
            (own.player, own.emitter) == (player, emitter)
                && (*read_for == moment || is_playing && (Instant::now() < *next || self.table.is_busy()))
        });
        if !is_current {
            let begin = Instant::now();
            let read = session.particles_of(player, emitter)?;
            self.alive = read.map(|own| (Arc::new(own), moment, Instant::now() + REFRESH.max(begin.elapsed() * 9)));
            self.readings += 1;
        }
        Ok(())
    }

    pub fn observed(&self) -> Observed {
        Observed {
            report: self.report.result.clone(),
            is_measuring: self.report.is_busy(),
            alive: self.alive.as_ref().map(|(particles, ..)| Arc::clone(particles)),
            table: self.table.result.clone().and_then(Result::ok),
            sheet: self.sheet.result.clone(),
            is_drawing_sheet: self.sheet.is_busy(),
            pick: self.pick,
            path: self.path.result.clone().and_then(Result::ok),
            fit: self.fit.result.clone().and_then(Result::ok),
        }
    }
}

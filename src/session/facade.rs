//! The session: one show, the log of its inputs, and its simulation at the playhead.

use std::{collections::BTreeSet, sync::Arc};

use glam::Vec3;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{
    engine::{Engine, Prepared},
    framing::FIRST_VIEW,
    inputs::InputLog,
    looping::Idleness,
    picture::StageChoice,
    problems::{player_snapshot, problems_of, queue_overflow},
    run::{Run, Tools},
    shortcut::Shortcut,
    visibility::{EmitterKey, Visibility, mask_inputs},
};
use crate::{
    cook::fingerprint,
    diagnostic::{Diagnostic, Outcome},
    gpu::{Gpu, Timer},
    project::Show,
    render::Renderer,
    runtime::{Counters, Runtime, TickRate},
    sim::Particles,
    source::{Action, Camera, CameraChange, HostEvent, Input},
};

/// Plays one show. Its methods say which of them wait for the GPU.
pub struct Session {
    pub(super) engine: Engine,
    /// What is shown.
    pub(super) run: Run,
    /// A run on its way to the playhead, which replaces the shown one when it arrives.
    coming: Option<Run>,
    /// The ticks that are to have run.
    playhead: u32,
    log: InputLog,
    pub(super) visibility: Visibility,
    masked: BTreeSet<EmitterKey>,
    /// Where the picture is seen from while the cull camera is frozen.
    pub(super) free_camera: Option<Camera>,
    pub stage_choice: StageChoice,
    queue_overflows: u32,
    has_jumped: bool,
    idleness: Idleness,
    pub(super) renderer: Option<Renderer>,
    pub(super) timer: Option<Timer>,
}

impl Session {
    /// Opens a show before its first tick. Where it places no camera, one frames its particles.
    pub fn open(engine: &Engine, prepared: Prepared, rate: TickRate) -> Outcome<Self> {
        let placed = prepared.show.scene.camera;
        let mut session = Self {
            run: Run::new(engine, prepared, rate)?,
            engine: engine.clone(),
            coming: None,
            playhead: 0,
            log: InputLog::default(),
            visibility: Visibility::default(),
            masked: BTreeSet::new(),
            free_camera: None,
            stage_choice: StageChoice::default(),
            queue_overflows: 0,
            has_jumped: false,
            idleness: Idleness::default(),
            renderer: None,
            timer: None,
        };
        if placed.position.is_none() {
            let framed = session.framed(FIRST_VIEW)?;
            session.apply(Input::Camera(CameraChange {
                position: Some(framed.position),
                target: placed.target.or(Some(framed.target)),
                ..CameraChange::default()
            }));
        }
        Ok(session)
    }

    pub(super) fn split(&mut self) -> (&mut Run, Option<&mut Run>, Tools<'_>) {
        let tools = Tools { engine: &self.engine, log: &self.log, timer: self.timer.as_ref() };
        (&mut self.run, self.coming.as_mut(), tools)
    }

    pub fn gpu(&self) -> &Gpu {
        self.engine.gpu()
    }

    pub fn show(&self) -> &Arc<Show> {
        self.run.runtime.show()
    }

    pub fn runtime(&self) -> &Runtime {
        &self.run.runtime
    }

    /// The newest counters that have arrived, for each emitter of each player. A seek makes them exact.
    pub fn counters(&self) -> &[Vec<Counters>] {
        self.run.simulation.counters()
    }

    /// The bytes that particles and their trails take on the GPU.
    pub fn pool_bytes(&self) -> u64 {
        self.run.simulation.pools.iter().map(|pool| pool.bytes()).sum()
    }

    /// At most how many slots the next tick works on, whatever the capacities are.
    pub fn slots_bound(&self) -> u64 {
        self.run.simulation.slots_bound()
    }

    /// How often more ticks fell due than a frame can take.
    pub fn queue_overflows(&self) -> u32 {
        self.queue_overflows
    }

    /// Whether the last reload left out part of a long cycle, so that the counters start late.
    pub fn has_jumped(&self) -> bool {
        self.has_jumped
    }

    /// Records an input at the playhead. It takes effect before the next tick.
    pub fn apply(&mut self, input: Input) {
        let at = self.log.record(self.playhead, input);
        for run in std::iter::once(&mut self.run).chain(&mut self.coming) {
            run.next_input = run.next_input.min(at);
            self.log.feed(&mut run.runtime, &mut run.next_input);
        }
    }

    /// Gives the players `first` and the seeds that follow it.
    pub fn set_seeds(&mut self, first: u32) {
        for player in 0..self.show().cast.len() {
            self.apply(Input::Player(Some(player), Action::Seed(first.wrapping_add(player as u32))));
        }
    }

    /// Raises an event at a point of the world, on each player that has the channel.
    pub fn raise(&mut self, channel: &str, point: Vec3) {
        let events = self.runtime().players().iter().enumerate().filter_map(|(index, player)| {
            let emitter = player
                .effect
                .emitters
                .iter()
                .find(|emitter| emitter.source.channels.iter().any(|own| own.id == channel))?;
            let position = emitter.world_from_emitter(&player.transform).inverse().transform_point3(point);
            Some(Input::Player(
                Some(index),
                Action::Event(HostEvent { channel: channel.to_owned(), position, strength: 1.0 }),
            ))
        });
        events.collect::<Vec<_>>().into_iter().for_each(|input| self.apply(input));
    }

    pub fn visibility(&self) -> &Visibility {
        &self.visibility
    }

    pub fn set_visibility(&mut self, mut visibility: Visibility) {
        visibility.prune(self.runtime());
        let masked = visibility.masked(self.runtime());
        mask_inputs(&self.masked, &masked).into_iter().for_each(|input| self.apply(input));
        (self.visibility, self.masked) = (visibility, masked);
    }

    /// Runs the ticks of one frame, without waiting for the GPU. Those past the queue's length are not run.
    pub fn play(&mut self, ticks: u32) -> Outcome<()> {
        while !self.catch_up()? {}
        let (run, _, tools) = self.split();
        let fitted = run.frame(ticks, tools);
        self.playhead = self.run.runtime.ticks_run();
        self.queue_overflows += u32::from(fitted?.is_err());
        Ok(())
    }

    /// Takes the counters that have arrived and asks for new ones, without waiting.
    pub fn poll_counters(&mut self) -> Outcome<()> {
        self.run.simulation.poll_counters()
    }

    /// Brings the simulation to the state after `tick` ticks, and waits for it.
    pub fn seek(&mut self, tick: u32) -> Outcome<()> {
        if tick < self.coming.as_ref().unwrap_or(&self.run).runtime.ticks_run() {
            let prepared = self.coming.as_ref().unwrap_or(&self.run).prepared();
            self.coming = Some(Run::new(&self.engine, prepared, self.runtime().rate())?);
        }
        self.playhead = tick;
        while !self.catch_up()? {}
        self.run.simulation.read_counters()
    }

    /// Starts again from tick 0, with the camera, masks and other settings as they are now.
    pub fn rewind(&mut self) -> Outcome<()> {
        let prepared = self.coming.as_ref().unwrap_or(&self.run).prepared();
        self.coming = Some(Run::new(&self.engine, prepared, self.runtime().rate())?);
        self.log = self.log.settings();
        self.seek(0)
    }

    /// Replaces the sources for every tick. The old ones stay on show until [`Session::catch_up`]
    /// has brought the new ones to the playhead, and for good if that fails.
    pub fn reload(&mut self, prepared: Prepared) -> Outcome<()> {
        let camera = prepared.show.scene.camera;
        let mut run = Run::new(&self.engine, prepared, self.runtime().rate())?;
        if camera != self.show().scene.camera {
            self.apply(Input::Camera(camera));
        }
        run.shortcut = Some(Shortcut::new(&run.runtime, &self.log, self.playhead, (self.runtime(), self.counters())));
        self.coming = Some(run);
        Ok(())
    }

    /// How far a seek or a reload has come, from 0 to 1, while one is under way.
    pub fn progress(&self) -> Option<f32> {
        let at = self.coming.as_ref().unwrap_or(&self.run).runtime.ticks_run();
        (self.coming.is_some() || at < self.playhead).then(|| at as f32 / self.playhead.max(1) as f32)
    }

    /// Does one bounded piece of a seek or a reload, and says whether the playhead is reached.
    pub fn catch_up(&mut self) -> Outcome<bool> {
        if self.progress().is_none() {
            return Ok(true);
        }
        let playhead = self.playhead;
        let (shown, coming, tools) = self.split();
        let run = coming.unwrap_or(shown);
        let advanced = run.advance(playhead, tools, |_| ());
        let has_arrived = run.runtime.ticks_run() >= playhead;
        if let Err(error) = advanced.and_then(|()| if has_arrived { run.simulation.read_counters() } else { Ok(()) }) {
            (self.coming, self.playhead) = (None, self.run.runtime.ticks_run());
            return Err(error);
        }
        if let Some(mut run) = self.coming.take_if(|_| has_arrived) {
            self.has_jumped = run.shortcut.take().is_some_and(|shortcut| shortcut.has_jumped);
            if Arc::ptr_eq(run.runtime.show(), self.show()) {
                run.painters = self.run.painters.take();
            }
            self.run = run;
            self.set_visibility(self.visibility.clone());
        }
        Ok(has_arrived)
    }

    /// Starts one-shot effects again once they have played out.
    pub fn loop_finished(&mut self) -> Outcome<()> {
        let rested = self.idleness.rested(&self.run.runtime, self.run.simulation.counters());
        let scene = &self.show().scene;
        if scene.inputs.is_empty() && scene.players.iter().all(|player| player.start_tick == 0) {
            rested.into_iter().for_each(|player| self.apply(Input::Player(Some(player), Action::Restart)));
        } else if !rested.is_empty() && rested.len() == scene.players.len() && self.runtime().future_inputs().is_empty()
        {
            // A scene with a script plays as a whole.
            self.rewind()?;
        }
        Ok(())
    }

    /// Waits for the live particles of every emitter of every player.
    pub fn particles(&mut self) -> Outcome<Vec<Particles>> {
        self.run.simulation.read_particles()
    }

    /// What has gone wrong while simulating; of the same problem in many players, the first.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let mut problems: Vec<Diagnostic> = Vec::new();
        for (index, (player, counters)) in self.runtime().players().iter().zip(self.counters()).enumerate() {
            for problem in problems_of(index, player, counters) {
                if !problems.iter().any(|known| (known.code, &known.place) == (problem.code, &problem.place)) {
                    problems.push(problem);
                }
            }
        }
        problems.extend((self.queue_overflows > 0).then(queue_overflow));
        problems
    }

    /// Waits for the hash of every live particle's values, trail history and pending events.
    pub fn state_hash(&mut self) -> Outcome<String> {
        Ok(fingerprint(self.particles()?.par_iter().map(Particles::digest).collect::<Vec<_>>()))
    }

    /// What `emberscope inspect` prints.
    pub fn snapshot(&mut self) -> Outcome<Value> {
        let hash = self.state_hash()?;
        let players = (0..self.counters().len())
            .map(|player| player_snapshot(self.runtime(), player, &self.counters()[player], self.queue_overflows > 0));
        Ok(json!({ "tick": self.playhead, "stateHash": hash, "players": players.collect::<Value>() }))
    }
}

//! Times edits from the text in memory to their finished picture, through the thread that the window uses.

use std::{
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use super::{
    measure::SIZE,
    times::{milliseconds, summary},
    workloads::SCENE,
};
use crate::{
    diagnostic::Outcome,
    edit::{Address, Control, Documents, knobs},
    gpu::{self, Gpu},
    live::{Command, Live, Status},
    project::{Project, create_files, unwritable},
};

const TWO_SECONDS: u32 = 120;
const MOVES: u32 = 60;
const MODULE: &str = "0.vfx.wgsl";

/// A live session that can be waited for.
pub(super) struct Watched {
    pub live: Live,
    news: mpsc::Receiver<()>,
}

impl Watched {
    pub fn open(gpu: &Gpu, path: std::path::PathBuf) -> Outcome<Self> {
        let (tell, news) = mpsc::channel();
        let watched = Self { live: Live::start(gpu, move || _ = tell.send(())), news };
        watched.live.send(Command::Viewport(Some(SIZE)));
        watched.live.send(Command::Open(path, None));
        watched.until(|status| status.playback.is_some()).map(|_| watched)
    }

    pub fn until(&self, mut holds: impl FnMut(&Status) -> bool) -> Outcome<Arc<Status>> {
        loop {
            let status = self.live.status();
            match status.problems.iter().find(|problem| problem.is_error()) {
                Some(error) => return Err(error.clone()),
                None if status.progress.is_none() && holds(&status) => return Ok(status),
                None => self.news.recv_timeout(Duration::from_secs(600)).map_err(gpu::failed)?,
            }
        }
    }

    /// The milliseconds from sending the edits until a picture is finished of which `shows` holds.
    fn time(&self, documents: &mut Documents, shows: impl Fn(&Status, &Status) -> bool) -> Outcome<f64> {
        let (before, begin) = (self.live.status(), Instant::now());
        documents.take_edits().into_iter().for_each(|edits| self.live.send(Command::Edit(edits)));
        self.until(|now| now.commands > before.commands && shows(&before, now)).map(|_| milliseconds(begin.elapsed()))
    }
}

/// The fields that `bench drag` adds.
pub(super) fn measure(gpu: &Gpu, project: &Project) -> Outcome<Value> {
    let folder = tempfile::tempdir().map_err(|error| unwritable(&std::env::temp_dir(), &error))?;
    create_files(folder.path(), &project.load().files)?;
    let watched = Watched::open(gpu, folder.path().join(SCENE))?;
    [Command::Play(false), Command::Seek(TWO_SECONDS)].into_iter().for_each(|command| watched.live.send(command));
    let is_calm = |status: &Status| {
        status.timeline.playhead == TWO_SECONDS && !status.is_playing && !status.observed.is_measuring
    };
    let mut documents = Documents::new(&watched.until(is_calm)?.origin.clone().expect("it is open").folder);
    let is_reloaded = |before: &Status, now: &Status| now.revisions > before.revisions;

    let gravity = knobs(&documents.text(MODULE).unwrap_or_default()).into_iter().find_map(|knob| match knob.control {
        Control::Numbers(numbers) if knob.label == "Gravity" => numbers.into_iter().nth(1),
        _ => None,
    });
    let gravity = gravity.expect("the fountain has a gravity");
    documents.turn(MODULE, &[(gravity.clone(), gravity.value)]);
    let press = watched.time(&mut documents, is_reloaded)?;
    let moves = (1..=MOVES).map(|step| {
        documents.turn(MODULE, &[(gravity.clone(), gravity.value + f64::from(step) * 0.1)]);
        watched.time(&mut documents, |_, _| true)
    });
    let moves = moves.collect::<Outcome<Vec<_>>>()?;
    documents.settle();
    let release = watched.time(&mut documents, is_reloaded)?;

    let schedule = Address::of_file("0.vfx.json").below("emitters/0/schedule");
    let rates = (0..MOVES / 3).map(|_| {
        watched.until(is_calm)?;
        documents
            .modify("Rate", &schedule, |own| own["rate"] = (own["rate"].as_f64().unwrap_or_default() * 0.999).into())?;
        watched.time(&mut documents, is_reloaded)
    });
    Ok(json!({
        "rate_edit_ms": summary(rates.collect::<Outcome<Vec<_>>>()?.into_iter()),
        "drag_ms": summary(moves.into_iter()),
        "press_ms": summary([press].into_iter()),
        "release_ms": summary([release].into_iter()),
    }))
}

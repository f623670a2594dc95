//! Watches a project, and cooks and prepares it after every save, while the last good revision plays on.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::mpsc::{self, Receiver, Sender},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use crate::{
    diagnostic::{Diagnostic, Outcome},
    project::{Project, Show, Watcher},
    session::{Engine, Prepared},
};

/// One save is several events. Loading starts when they have paused for this long.
const QUIET: Duration = Duration::from_millis(12);
/// Something that writes without end must not put loading off for ever.
const PATIENCE: Duration = Duration::from_millis(250);
/// An error is held back for this long, because a half-written file is usually whole by then.
const GRACE: Duration = Duration::from_millis(120);

pub enum Request {
    Open(PathBuf, Option<PathBuf>),
    Choose(String),
    Changed,
    Reload,
    Quit,
}

/// The outcome of one reading of the project.
pub struct Load {
    pub path: PathBuf,
    pub prepared: Result<Prepared, Vec<Diagnostic>>,
    /// It is not a revision of what was delivered before, but something else.
    pub is_new: bool,
    pub entries: Vec<String>,
    pub entry: Option<String>,
    pub watch_problem: Option<Diagnostic>,
    /// When the change that led to it was noticed.
    pub started: Instant,
}

/// The loader's thread, which ends when this is dropped.
pub struct Loader {
    requests: Sender<Request>,
    thread: Option<JoinHandle<()>>,
}

impl Loader {
    pub fn start(engine: Engine, deliver: impl Fn(Load) + Send + 'static) -> Self {
        let (requests, inbox) = mpsc::channel();
        let on_change = requests.clone();
        let thread = std::thread::Builder::new().name("loader".to_owned()).spawn(move || {
            let watcher = Watcher::new(move || _ = on_change.send(Request::Changed));
            let state = State {
                engine,
                inbox,
                watcher,
                path: PathBuf::new(),
                project: None,
                folders: BTreeSet::new(),
                is_new: true,
                delivered: None,
            };
            state.run(&deliver);
        });
        Self { requests, thread: Some(thread.expect("threads can be started")) }
    }

    pub fn send(&self, request: Request) {
        _ = self.requests.send(request);
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.send(Request::Quit);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

struct State {
    engine: Engine,
    inbox: Receiver<Request>,
    watcher: Outcome<Watcher>,
    path: PathBuf,
    project: Option<Outcome<Project>>,
    folders: BTreeSet<PathBuf>,
    is_new: bool,
    /// The revision and entries of the last delivery, if that was good.
    delivered: Option<(String, Vec<String>)>,
}

impl State {
    fn run(mut self, deliver: &dyn Fn(Load)) {
        let mut next = self.inbox.recv().ok();
        while let Some(first) = next {
            let started = Instant::now();
            let mut request = Some(first);
            while let Some(now) = request {
                match now {
                    Request::Quit => return,
                    other => self.take(other),
                }
                request = (started.elapsed() < PATIENCE).then(|| self.inbox.recv_timeout(QUIET).ok()).flatten();
            }
            let (load, may_have_missed) = self.load(started);
            let is_broken = load.as_ref().is_some_and(|load| load.prepared.is_err() && !load.is_new);
            next = is_broken.then(|| self.inbox.recv_timeout(GRACE).ok()).flatten();
            if next.is_none() || started.elapsed() > PATIENCE {
                load.into_iter().for_each(deliver);
            }
            next = next.or_else(|| may_have_missed.then_some(Request::Changed)).or_else(|| self.inbox.recv().ok());
        }
    }

    fn take(&mut self, request: Request) {
        match request {
            Request::Open(path, root) => {
                (self.project, self.path, self.is_new) = (Some(Project::open(&path, root.as_deref())), path, true)
            }
            // An entry that has gone since it was listed leaves the choice as it is.
            Request::Choose(entry) => {
                self.is_new |= self.project.iter_mut().flatten().any(|project| project.choose(&entry).is_ok())
            }
            Request::Reload => {}
            Request::Changed | Request::Quit => return,
        }
        self.delivered = None;
    }

    fn prepare(&mut self, show: Show) -> Outcome<Prepared> {
        self.engine = self.engine.current()?;
        match self.engine.prepare_to_draw(show.clone()) {
            Err(_) if self.engine.gpu().is_lost() => self.engine.current()?.prepare_to_draw(show),
            prepared => prepared,
        }
    }

    fn follow(&mut self) -> Outcome<bool> {
        self.watcher.as_mut().map_err(|error| error.clone())?.follow(&self.folders)
    }

    /// Gives what there is to deliver, and whether a change may have come before its folder was watched.
    fn load(&mut self, started: Instant) -> (Option<Load>, bool) {
        // Watching first means that a save during the reading causes another reading.
        _ = self.follow();
        let mut load = Load {
            path: self.path.clone(),
            prepared: Err(Vec::new()),
            is_new: self.is_new,
            entries: Vec::new(),
            entry: None,
            watch_problem: None,
            started,
        };
        let loaded = match &mut self.project {
            Some(Ok(project)) => project.load_any(),
            Some(Err(error)) => return (Some(Load { prepared: Err(vec![error.clone()]), ..load }), false),
            None => return (None, false),
        };
        self.folders = loaded.folders;
        let followed = self.follow();
        let may_have_missed = followed.as_ref().is_ok_and(|grew| *grew);
        let identity = Some((loaded.revision, loaded.entries.clone())).filter(|_| loaded.show.is_ok());
        if identity.is_some() && identity == self.delivered {
            return (None, may_have_missed);
        }
        (load.entries, load.entry, load.watch_problem) = (loaded.entries, loaded.entry, followed.err());
        load.prepared = loaded.show.and_then(|show| self.prepare(show).map_err(|error| vec![error]));
        self.delivered = identity.filter(|_| load.prepared.is_ok());
        self.is_new &= load.prepared.is_err();
        (Some(load), may_have_missed)
    }
}

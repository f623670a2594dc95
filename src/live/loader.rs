//! Watches a project, and cooks and prepares it after every save, while the last good revision plays on.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use super::Message;
use crate::{
    diagnostic::{Diagnostic, Outcome, catch_panic},
    edit::Edits,
    project::{DiskCache, Folder, Loaded, Project, Show, Watcher, paths::has_suffix},
    session::{Engine, Prepared},
    source::RandomStream,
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
    /// Unsaved edits, to be read in place of the stored files.
    Edit(Edits),
    Random(Option<RandomStream>),
    Changed,
    Reload,
    Quit,
}

/// What has been opened. Each opening has its own.
pub struct Origin {
    pub path: PathBuf,
    pub root: Option<PathBuf>,
    pub folder: Folder,
}

/// The outcome of one reading of the project.
pub struct Load {
    pub path: PathBuf,
    pub origin: Option<Arc<Origin>>,
    /// `None` if it is what was delivered last.
    pub prepared: Option<Result<Prepared, Vec<Diagnostic>>>,
    /// The JSON and WGSL files that were read.
    pub files: Vec<String>,
    /// Something on disk may have changed.
    pub follows_save: bool,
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
    pub fn start(engine: Engine, outbox: Sender<Message>) -> Self {
        let (requests, inbox) = mpsc::channel();
        let on_change = requests.clone();
        let thread = std::thread::Builder::new().name("loader".to_owned()).spawn(move || {
            let watcher = Watcher::new(move || _ = on_change.send(Request::Changed));
            let state = State {
                engine,
                inbox,
                outbox,
                watcher,
                path: PathBuf::new(),
                project: None,
                origin: None,
                edits: Edits::default(),
                disk: None,
                random: None,
                follows_save: false,
                folders: BTreeSet::new(),
                watch_problem: None,
                is_new: true,
                delivered: None,
            };
            state.run();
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
    outbox: Sender<Message>,
    watcher: Outcome<Watcher>,
    path: PathBuf,
    project: Option<Outcome<Project>>,
    origin: Option<Arc<Origin>>,
    edits: Edits,
    /// Kept during a drag, so that its steps take as long in a large project as in a small one.
    disk: Option<Arc<DiskCache>>,
    random: Option<RandomStream>,
    follows_save: bool,
    folders: BTreeSet<PathBuf>,
    /// Why they could not all be watched.
    watch_problem: Option<Diagnostic>,
    is_new: bool,
    /// The revision of the last delivery, if that was good.
    delivered: Option<String>,
}

impl State {
    fn run(mut self) {
        let mut next = self.inbox.recv().ok();
        while let Some(first) = next {
            let (started, mut request) = (Instant::now(), Some(first));
            while let Some(now) = request {
                match now {
                    Request::Quit => return,
                    other => self.take(other),
                }
                // An edit in the window comes whole, and needs no waiting.
                let quiet = if self.follows_save { QUIET } else { Duration::ZERO };
                request = (started.elapsed() < PATIENCE).then(|| self.inbox.recv_timeout(quiet).ok()).flatten();
            }
            let (load, may_have_missed) = self.load(started);
            let is_broken = |load: &Load| matches!(load.prepared, Some(Err(_))) && load.follows_save && !load.is_new;
            next = load.as_ref().filter(|load| is_broken(load)).and_then(|_| self.inbox.recv_timeout(GRACE).ok());
            if next.is_none() || started.elapsed() > PATIENCE {
                if let Some(load) = load {
                    _ = self.outbox.send(Message::Loaded(Box::new(load)));
                }
                self.follows_save = false;
            }
            next = next.or_else(|| may_have_missed.then_some(Request::Changed)).or_else(|| self.inbox.recv().ok());
        }
    }

    fn take(&mut self, request: Request) {
        let is_drag = matches!(&request, Request::Edit(edits) if edits.is_dragging);
        self.disk = is_drag.then(|| self.disk.take().unwrap_or_default());
        match request {
            Request::Open(path, root) => {
                let project = Project::open(&path, root.as_deref());
                let origin =
                    |project: &Project| Arc::new(Origin { path: path.clone(), root, folder: project.folder().again() });
                (self.origin, self.edits) = (project.as_ref().ok().map(origin), Edits::default());
                (self.project, self.path, self.is_new, self.delivered) = (Some(project), path, true, None);
            }
            Request::Choose(entry) => {
                if let Some(Ok(project)) = &mut self.project {
                    project.play(entry);
                }
                (self.is_new, self.delivered) = (true, None);
            }
            Request::Edit(edits) => self.edits = edits,
            Request::Random(random) => self.random = random,
            Request::Reload => (self.delivered, self.follows_save) = (None, true),
            Request::Changed | Request::Quit => self.follows_save = true,
        }
    }

    /// Loads the project with its unsaved edits. `None` while nothing is open.
    fn read(&mut self) -> Option<Outcome<Loaded>> {
        let project = match self.project.as_mut()? {
            Ok(project) => project,
            Err(error) => return Some(Err(error.clone())),
        };
        project.random = self.random;
        project.replace_folder(project.folder().drafted(self.edits.files.clone()).cached(self.disk.clone()));
        Some(catch_panic("cooking the effect", || {
            #[cfg(test)]
            crate::diagnostic::panic_if_asked("cooking", project.load_any().files.values());
            project.load_any()
        }))
    }

    /// Builds a revision's pipelines.
    fn prepare(&mut self, show: Show) -> Outcome<Prepared> {
        self.engine = self.engine.current()?;
        let build = |engine: &Engine| {
            catch_panic("building the effect's pipelines", || {
                #[cfg(test)]
                crate::diagnostic::panic_if_asked("building", show.sources.values());
                engine.prepare_to_draw(show.clone())
            })?
        };
        match build(&self.engine) {
            Err(_) if self.engine.gpu().is_lost() => build(&self.engine.current()?),
            prepared => prepared,
        }
    }

    /// Says whether any folder is newly watched.
    fn follow(&mut self) -> bool {
        let followed =
            self.watcher.as_mut().map_err(|error| error.clone()).and_then(|watcher| watcher.follow(&self.folders));
        self.watch_problem = followed.clone().err();
        followed == Ok(true)
    }

    /// Gives what there is to deliver, and whether a change may have come before its folder was watched.
    fn load(&mut self, started: Instant) -> (Option<Load>, bool) {
        // Watching first means that a save during the reading causes another reading.
        if self.follows_save {
            self.follow();
        }
        let mut load = Load {
            path: self.path.clone(),
            origin: self.origin.clone(),
            prepared: None,
            files: Vec::new(),
            follows_save: self.follows_save,
            is_new: self.is_new,
            entries: Vec::new(),
            entry: None,
            watch_problem: None,
            started,
        };
        let loaded = match self.read() {
            Some(Ok(loaded)) => loaded,
            Some(Err(error)) => {
                self.delivered = None;
                // What it reads is unknown, so at least a save in its own folder must lead to another try.
                if let Some(Ok(project)) = &self.project {
                    self.folders.extend(project.folder().location());
                    self.follow();
                }
                return (Some(Load { prepared: Some(Err(vec![error])), ..load }), false);
            }
            None => return (None, false),
        };
        let is_moved = std::mem::replace(&mut self.folders, loaded.folders) != self.folders;
        let may_have_missed = (is_moved || self.follows_save) && self.follow();
        (load.entries, load.entry, load.watch_problem) = (loaded.entries, loaded.entry, self.watch_problem.clone());
        load.files = loaded
            .files
            .keys()
            .filter(|path| has_suffix(path, ".json") || has_suffix(path, ".wgsl"))
            .cloned()
            .collect();
        let revision = Some(loaded.revision).filter(|_| loaded.show.is_ok());
        if revision.is_none() || revision != self.delivered {
            let prepared = loaded.show.and_then(|show| self.prepare(show).map_err(|error| vec![error]));
            self.delivered = revision.filter(|_| prepared.is_ok());
            self.is_new &= prepared.is_err();
            load.prepared = Some(prepared);
        }
        (Some(load), may_have_missed)
    }
}

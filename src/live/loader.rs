//! The loader's thread. It watches a project, and cooks it and builds its pipelines after every save or edit.

use std::{
    collections::BTreeSet,
    ops::ControlFlow,
    path::PathBuf,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use crate::{
    edit::Edits,
    effect::source::GameSnapshot,
    effect::{
        diagnostic::{Diagnostic, Result, catch_panic},
        source::RandomStream,
    },
    project::{
        CompiledScene, DiskCache, Folder, GameMoment, Loaded, MAX_DEBOUNCE_TIME, Project, SaveProgress, Watcher,
        paths::has_suffix,
    },
    session::{GpuContext, PreparedScene},
};

/// An error after a save is held back for this long, because a half-written file is usually complete by then.
const ERROR_GRACE: Duration = Duration::from_millis(120);

pub enum LoadRequest {
    Open {
        path: PathBuf,
        root: Option<PathBuf>,
    },
    PlayEntry(String),
    OpenSnapshot {
        snapshot: Arc<GameSnapshot>,
        on_failure: Sender<Diagnostic>,
    },
    GoToGameMoment(GameMoment),
    /// Reads these unsaved edits in place of the stored files. `on_shown` comes back with the result.
    Edit {
        edits: Edits,
        on_shown: Option<Sender<()>>,
    },
    Random(Option<RandomStream>),
    EntryRandom(RandomStream),
    FilesChanged(SaveProgress),
    Reload,
    Quit,
}

/// Where an opened project is. Opening the same path again makes a new one, so compare them by pointer.
pub struct OpenedProject {
    pub path: PathBuf,
    pub root: Option<PathBuf>,
    pub folder: Folder,
}

/// What one load found out about the project's files.
#[derive(Default)]
pub struct ProjectListing {
    pub path: PathBuf,
    /// `None` if the path could not be opened.
    pub project: Option<Arc<OpenedProject>>,
    /// The JSON and WGSL files that were read.
    pub files: Vec<String>,
    pub entries: Vec<String>,
    pub entry: Option<String>,
    pub watch_problem: Option<Diagnostic>,
}

/// The result of loading the project once.
pub struct LoadResult {
    pub listing: ProjectListing,
    /// `None` if the revision is the same as the one that was delivered last.
    pub prepared: Option<Result<PreparedScene, Vec<Diagnostic>>>,
    /// True if files may have changed on disk since the last result.
    pub files_changed: bool,
    /// True if this is another effect or scene, rather than a new revision of the last one.
    pub is_new_entry: bool,
    /// When the change that caused this load was noticed.
    pub started: Instant,
    /// The reply channels of the edits that this load includes.
    pub on_shown: Vec<Sender<()>>,
}

/// A handle to the loader's thread, which ends when the handle is dropped.
pub struct Loader {
    requests: Sender<LoadRequest>,
    thread: Option<JoinHandle<()>>,
}

impl Loader {
    /// Starts the thread, which calls `deliver` with the result of each load.
    pub fn start(context: GpuContext, deliver: impl Fn(LoadResult) + Send + 'static) -> Self {
        let (requests, inbox) = mpsc::channel();
        let on_change = requests.clone();
        let thread = std::thread::Builder::new().name("loader".to_owned()).spawn(move || {
            let watcher = Watcher::new(move |progress| _ = on_change.send(LoadRequest::FilesChanged(progress)));
            let thread = LoaderThread {
                context,
                watch: FolderWatch { watcher, folders: BTreeSet::new(), problem: None },
                reader: ProjectReader::default(),
                delivered: Delivered::Nothing,
                files_changed: false,
                on_shown: Vec::new(),
            };
            thread.run(&inbox, deliver);
        });
        Self { requests, thread: Some(thread.expect("threads can be started")) }
    }

    pub fn send(&self, request: LoadRequest) {
        _ = self.requests.send(request);
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.send(LoadRequest::Quit);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Reads the open project, with the unsaved edits in place of the stored files.
#[derive(Default)]
struct ProjectReader {
    path: PathBuf,
    project: Option<Result<Project>>,
    opened: Option<Arc<OpenedProject>>,
    edits: Edits,
    /// Caches the disk during a drag, so that each step is as quick in a large project as in a small one.
    disk_cache: Option<Arc<DiskCache>>,
    random: Option<RandomStream>,
    /// Takes precedence over `random` until another effect or scene is opened.
    entry_random: Option<RandomStream>,
}

impl ProjectReader {
    fn open(&mut self, path: PathBuf, mut root: Option<PathBuf>) {
        let mut project = Project::open(&path, root.as_deref());
        // A game's snapshot is often saved far from the game, so its effect is also looked for in what was open.
        let lacks_effect = project.as_ref().is_err_and(|error| error.detail("assetGuid").is_some());
        let open_root = self.opened.as_ref().filter(|_| lacks_effect && root.is_none());
        if let Some(open_root) = open_root.and_then(|opened| opened.folder.location()) {
            project = Project::open(&path, Some(&open_root));
            root = Some(open_root);
        }
        let folder = project.as_ref().ok().map(|project| project.folder().fresh_view());
        self.opened = folder.map(|folder| Arc::new(OpenedProject { path: path.clone(), root, folder }));
        self.edits = Edits::default();
        self.project = Some(project);
        self.path = path;
        self.entry_random = None;
    }

    /// Reads and cooks the project. Returns `None` while nothing is open.
    fn read(&mut self) -> Option<Result<Loaded>> {
        let project = match self.project.as_mut()? {
            Ok(project) => project,
            Err(error) => return Some(Err(error.clone())),
        };
        project.random = self.entry_random.or(self.random).into();
        project.replace_folder(
            project.folder().with_overlay(self.edits.files.clone()).with_disk_cache(self.disk_cache.clone()),
        );
        Some(catch_panic("cooking the effect", || {
            #[cfg(test)]
            crate::effect::diagnostic::panic_if_asked("cooking", project.load_any().files.values());
            project.load_any()
        }))
    }
}

/// The folders that are watched for saves.
struct FolderWatch {
    watcher: Result<Watcher>,
    folders: BTreeSet<PathBuf>,
    /// Why some of the folders could not be watched.
    problem: Option<Diagnostic>,
}

impl FolderWatch {
    /// Starts watching each folder that is not watched yet, and returns true if there was one.
    fn refresh(&mut self) -> bool {
        let added =
            self.watcher.as_mut().map_err(|error| error.clone()).and_then(|watcher| watcher.set_folders(&self.folders));
        self.problem = added.clone().err();
        added == Ok(true)
    }
}

/// What the worker has been given of the current effect or scene.
#[derive(PartialEq)]
enum Delivered {
    /// No revision of it has loaded yet, so the first one that does starts a new session.
    Nothing,
    /// The revision with this hash, which need not be built again.
    Revision(String),
    /// A revision that an error or a forced reload has made obsolete, so the next one is delivered in any case.
    Obsolete,
}

impl Delivered {
    fn invalidate(&mut self) {
        if let Self::Revision(_) = self {
            *self = Self::Obsolete;
        }
    }
}

struct LoaderThread {
    context: GpuContext,
    watch: FolderWatch,
    reader: ProjectReader,
    delivered: Delivered,
    /// True if files may have changed on disk since the last delivery.
    files_changed: bool,
    /// The reply channels of the edits that have arrived since the last delivery.
    on_shown: Vec<Sender<()>>,
}

impl LoaderThread {
    fn run(mut self, inbox: &Receiver<LoadRequest>, deliver: impl Fn(LoadResult)) {
        let mut next = inbox.recv().ok();
        while let Some(first) = next {
            let started = Instant::now();
            if self.handle_burst(first, inbox, started).is_break() {
                return;
            }
            let (result, may_have_missed_save) = self.load(started);
            let may_be_half_written = result.as_ref().is_some_and(|result| {
                matches!(result.prepared, Some(Err(_))) && result.files_changed && !result.is_new_entry
            });
            next = may_be_half_written.then(|| inbox.recv_timeout(ERROR_GRACE).ok()).flatten();
            if next.is_none() || started.elapsed() > MAX_DEBOUNCE_TIME {
                if let Some(result) = result {
                    deliver(LoadResult { on_shown: std::mem::take(&mut self.on_shown), ..result });
                }
                self.files_changed = false;
            }
            next = next
                .or(may_have_missed_save.then_some(LoadRequest::FilesChanged(SaveProgress::Unknown)))
                .or_else(|| inbox.recv().ok());
        }
    }

    /// Handles `first` and the requests that follow it closely, so that they cause only one load.
    fn handle_burst(&mut self, first: LoadRequest, inbox: &Receiver<LoadRequest>, started: Instant) -> ControlFlow<()> {
        let mut next = Some(first);
        // An edit in the window arrives complete, so only changes on disk are debounced.
        let mut quiet_time = Duration::ZERO;
        while let Some(request) = next {
            if let LoadRequest::FilesChanged(progress) = request {
                quiet_time = progress.quiet_time();
            }
            self.handle_request(request)?;
            next = (started.elapsed() < MAX_DEBOUNCE_TIME).then(|| inbox.recv_timeout(quiet_time).ok()).flatten();
        }
        ControlFlow::Continue(())
    }

    fn handle_request(&mut self, request: LoadRequest) -> ControlFlow<()> {
        // Only the next step of a drag keeps the cache.
        let disk_cache = self.reader.disk_cache.take();
        match request {
            LoadRequest::Open { path, root } => {
                self.reader.open(path, root);
                self.delivered = Delivered::Nothing;
            }
            LoadRequest::PlayEntry(entry) => {
                if let Some(Ok(project)) = &mut self.reader.project {
                    project.play(entry);
                }
                self.reader.entry_random = None;
                self.delivered = Delivered::Nothing;
            }
            LoadRequest::OpenSnapshot { snapshot, on_failure } => {
                let Some(project) = &mut self.reader.project else { return ControlFlow::Continue(()) };
                match project
                    .as_mut()
                    .map_err(|error| error.clone())
                    .and_then(|project| project.open_snapshot(snapshot))
                {
                    Ok(()) => self.delivered = Delivered::Nothing,
                    Err(error) => _ = on_failure.send(error),
                }
            }
            LoadRequest::GoToGameMoment(moment) => {
                if let Some(Ok(project)) = &mut self.reader.project {
                    project.go_to(moment);
                }
                self.delivered = Delivered::Nothing;
            }
            LoadRequest::Edit { edits, on_shown } => {
                self.reader.disk_cache = edits.is_dragging.then(|| disk_cache.unwrap_or_default());
                self.reader.edits = edits;
                self.on_shown.extend(on_shown);
            }
            LoadRequest::Random(random) => self.reader.random = random,
            LoadRequest::EntryRandom(random) => self.reader.entry_random = Some(random),
            LoadRequest::Reload => {
                self.delivered.invalidate();
                self.files_changed = true;
            }
            LoadRequest::FilesChanged(_) => self.files_changed = true,
            LoadRequest::Quit => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    }

    /// Builds a revision's pipelines. This is the only place where the loader deals with a lost device.
    fn prepare(&mut self, compiled: CompiledScene) -> Result<PreparedScene> {
        self.context = self.context.current()?;
        let build = |context: &GpuContext| {
            catch_panic("building the effect's pipelines", || {
                #[cfg(test)]
                crate::effect::diagnostic::panic_if_asked("building", compiled.sources.values());
                context.prepare_to_draw(compiled.clone())
            })?
        };
        match build(&self.context) {
            Err(_) if self.context.gpu().is_lost() => build(&self.context.current()?),
            prepared => prepared,
        }
    }

    /// Returns the result to deliver, and whether a save may have happened before its folder was watched.
    fn load(&mut self, started: Instant) -> (Option<LoadResult>, bool) {
        // Watching starts before reading, so that a save during the read causes another load.
        if self.files_changed {
            self.watch.refresh();
        }
        let mut result = LoadResult {
            listing: ProjectListing {
                path: self.reader.path.clone(),
                project: self.reader.opened.clone(),
                ..ProjectListing::default()
            },
            prepared: None,
            files_changed: self.files_changed,
            is_new_entry: self.delivered == Delivered::Nothing,
            started,
            on_shown: Vec::new(),
        };
        let loaded = match self.reader.read() {
            Some(Ok(loaded)) => loaded,
            Some(Err(error)) => {
                self.delivered.invalidate();
                // The files that the project reads are unknown, so at least its own folder is watched for a repair.
                if let Some(Ok(project)) = &self.reader.project {
                    self.watch.folders.extend(project.folder().location());
                    self.watch.refresh();
                }
                return (Some(LoadResult { prepared: Some(Err(vec![error])), ..result }), false);
            }
            None => return (None, false),
        };
        let folders_changed = std::mem::replace(&mut self.watch.folders, loaded.folders) != self.watch.folders;
        let may_have_missed_save = (folders_changed || self.files_changed) && self.watch.refresh();
        let is_text = |path: &&String| has_suffix(path, ".json") || has_suffix(path, ".wgsl");
        result.listing = ProjectListing {
            files: loaded.files.keys().filter(is_text).cloned().collect(),
            entries: loaded.entries,
            entry: loaded.entry,
            watch_problem: self.watch.problem.clone(),
            ..result.listing
        };
        let revision = Delivered::Revision(loaded.revision);
        if loaded.compiled.is_err() || revision != self.delivered {
            let prepared = loaded.compiled.and_then(|compiled| self.prepare(compiled).map_err(|error| vec![error]));
            match prepared {
                Ok(_) => self.delivered = revision,
                Err(_) => self.delivered.invalidate(),
            }
            result.prepared = Some(prepared);
        }
        (Some(result), may_have_missed_save)
    }
}

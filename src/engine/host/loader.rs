//! Cooks effects and builds their pipelines on a background thread, and does so again when their files change.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{
        Arc,
        mpsc::{Receiver, Sender, channel},
    },
    thread::JoinHandle,
};

use crate::{
    effect::{
        cook::on_compiler_threads,
        diagnostic::{Diagnostic, catch_panic},
    },
    engine::{
        draw::{GpuRendererCache, GpuRenderers},
        sim::{Kernels, TickKernels},
    },
    project::{CompiledScene, Folder, Loaded, Project},
};

/// Where an effect comes from.
#[derive(Clone, Debug)]
pub enum EffectSource {
    /// A `.vfx.json`, a `.vfxprogram`, `PACK.pack.json#NAME` or `preset:NAME`.
    Path(PathBuf),
    /// Files that the host has read itself, for example from its own archive.
    Memory {
        /// Each file's contents, by its path with `/` between folders. A `.vfxprogram` needs no other file.
        files: BTreeMap<String, Arc<[u8]>>,
        /// The path of the effect among them.
        entry: String,
    },
}

impl<P: Into<PathBuf>> From<P> for EffectSource {
    fn from(path: P) -> Self {
        Self::Path(path.into())
    }
}

/// An effect whose pipelines are built.
pub struct PreparedEffect {
    /// A scene that holds only this effect.
    pub compiled: Arc<CompiledScene>,
    pub tick_kernels: TickKernels,
    pub renderers: GpuRenderers,
}

/// A message to the loader thread.
pub enum Request {
    /// Loads an effect. `effect` is the index in its [`EffectId`](super::EffectId).
    Load {
        effect: usize,
        source: EffectSource,
        player_mesh: Option<String>,
    },
    Unload(usize),
    #[cfg(feature = "hot-reload")]
    Watch,
    #[cfg(feature = "hot-reload")]
    FilesChanged,
    Quit,
}

/// A message from the loader thread to the engine.
pub enum Delivery {
    /// The result of loading or reloading the effect with this index.
    Effect(usize, Result<PreparedEffect, Vec<Diagnostic>>),
    #[cfg(feature = "hot-reload")]
    WatchFailed(Diagnostic),
}

/// A handle to the loader thread. Dropping the handle stops the thread and waits for it.
pub struct Loader {
    requests: Sender<Request>,
    pub deliveries: Receiver<Delivery>,
    thread: Option<JoinHandle<()>>,
}

impl Loader {
    /// Starts the thread. `root` is the project root of every effect on disk; by default each effect's root is its
    /// folder.
    pub fn start(kernels: Arc<Kernels>, renderer_cache: Arc<GpuRendererCache>, root: Option<PathBuf>) -> Self {
        let (requests, inbox) = channel();
        let (outbox, deliveries) = channel();
        let state = LoaderThread {
            kernels,
            renderer_cache,
            root,
            outbox,
            projects: BTreeMap::new(),
            #[cfg(feature = "hot-reload")]
            inbox_sender: requests.clone(),
            #[cfg(feature = "hot-reload")]
            watcher: None,
        };
        let thread = std::thread::Builder::new().name("effect loader".to_owned()).spawn(move || state.run(&inbox));
        Self { requests, deliveries, thread: Some(thread.expect("threads can be started")) }
    }

    pub fn send(&self, request: Request) {
        // Sending cannot fail, because the thread ends only when the loader is dropped.
        _ = self.requests.send(request);
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.send(Request::Quit);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// The project of one loaded effect, which is kept for reloads.
struct OpenProject {
    project: Project,
    /// Identifies the files of the last load.
    revision: String,
    #[cfg(feature = "hot-reload")]
    folders: std::collections::BTreeSet<PathBuf>,
}

/// The state that the loader thread owns.
struct LoaderThread {
    kernels: Arc<Kernels>,
    renderer_cache: Arc<GpuRendererCache>,
    root: Option<PathBuf>,
    outbox: Sender<Delivery>,
    projects: BTreeMap<usize, OpenProject>,
    /// A sender to the thread's own inbox, through which the file watcher reports changes.
    #[cfg(feature = "hot-reload")]
    inbox_sender: Sender<Request>,
    #[cfg(feature = "hot-reload")]
    watcher: Option<crate::project::Watcher>,
}

impl LoaderThread {
    fn run(mut self, inbox: &Receiver<Request>) {
        let mut requests = std::collections::VecDeque::new();
        while let Some(request) = requests.pop_front().or_else(|| inbox.recv().ok()) {
            match request {
                Request::Load { effect, source, player_mesh } => self.open(effect, source, player_mesh),
                Request::Unload(effect) => _ = self.projects.remove(&effect),
                #[cfg(feature = "hot-reload")]
                Request::Watch => {
                    let inbox_sender = self.inbox_sender.clone();
                    match crate::project::Watcher::new(move |_| _ = inbox_sender.send(Request::FilesChanged)) {
                        Ok(watcher) => self.watcher = Some(watcher),
                        Err(problem) => _ = self.outbox.send(Delivery::WatchFailed(problem)),
                    }
                }
                #[cfg(feature = "hot-reload")]
                Request::FilesChanged => {
                    let rest_of_save = crate::project::debounce(inbox);
                    requests.extend(rest_of_save.filter(|request| !matches!(request, Request::FilesChanged)));
                    Vec::from_iter(self.projects.keys().copied()).into_iter().for_each(|effect| self.load(effect));
                }
                Request::Quit => return,
            }
            #[cfg(feature = "hot-reload")]
            if self.update_watched_folders() {
                // A save may have come before its folder was watched.
                requests.push_back(Request::FilesChanged);
            }
        }
    }

    /// Watches the folders of all open projects, and returns whether any folder was not watched before.
    #[cfg(feature = "hot-reload")]
    fn update_watched_folders(&mut self) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let folders = self.projects.values().flat_map(|open| &open.folders).cloned().collect();
        watcher.set_folders(&folders).map_err(|problem| self.outbox.send(Delivery::WatchFailed(problem)).is_ok())
            == Ok(true)
    }

    fn open(&mut self, effect: usize, source: EffectSource, player_mesh: Option<String>) {
        let opened = match source {
            EffectSource::Path(path) => Project::open(&path, self.root.as_deref()),
            EffectSource::Memory { files, entry } => {
                Ok(Project::new(Folder::in_memory("", Arc::new(files)), Some(entry)))
            }
        };
        match opened {
            Ok(mut project) => {
                project.player_mesh = player_mesh;
                let open = OpenProject {
                    project,
                    revision: String::new(),
                    #[cfg(feature = "hot-reload")]
                    folders: Default::default(),
                };
                self.projects.insert(effect, open);
                self.load(effect);
            }
            Err(problem) => _ = self.outbox.send(Delivery::Effect(effect, Err(vec![problem]))),
        }
    }

    /// Reads and cooks an effect's files, and delivers the result unless the files are unchanged since the last load.
    fn load(&mut self, effect: usize) {
        let open = self.projects.get_mut(&effect).expect("it has been opened");
        let prepared = match catch_panic("cooking the effect", || open.project.load()) {
            Ok(loaded) => {
                #[cfg(feature = "hot-reload")]
                open.folders.clone_from(&loaded.folders);
                if std::mem::replace(&mut open.revision, loaded.revision.clone()) == loaded.revision {
                    return;
                }
                self.prepare(loaded)
            }
            Err(problem) => Err(vec![problem]),
        };
        _ = self.outbox.send(Delivery::Effect(effect, prepared));
    }

    /// Builds the simulation and render pipelines of a cooked effect in parallel.
    fn prepare(&self, loaded: Loaded) -> Result<PreparedEffect, Vec<Diagnostic>> {
        loaded.only_effect()?;
        let compiled = loaded.compiled?;
        let Self { kernels, renderer_cache, .. } = self;
        let build = || {
            let (tick_kernels, renderers) = on_compiler_threads(|| {
                rayon::join(|| kernels.prepare(&compiled), || renderer_cache.prepare(&compiled))
            });
            renderer_cache.prepare_gather_pipeline()?;
            Ok((tick_kernels?, renderers?))
        };
        let (tick_kernels, renderers) =
            catch_panic("building the effect's pipelines", build).flatten().map_err(|problem| vec![problem])?;
        Ok(PreparedEffect { compiled: Arc::new(compiled), tick_kernels, renderers })
    }
}

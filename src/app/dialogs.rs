//! Opens the system's file dialogs. Each is awaited on its own thread, so that the effect keeps playing behind it.

use std::{
    path::PathBuf,
    pin::Pin,
    sync::{
        Arc,
        mpsc::{Receiver, TryRecvError, channel},
    },
    time::{Duration, Instant},
};

use rfd::{AsyncFileDialog, FileHandle};
use winit::window::Window;

use crate::{
    effect::diagnostic::{Code, Diagnostic, Result},
    project::paths::MESHES,
};

/// If a dialog closes within this time, nobody can have cancelled it, so it must have failed to open.
const MIN_OPEN_TIME: Duration = Duration::from_millis(250);

/// The suffixes of the images that can hold the light of a sky.
pub const PANORAMAS: [&str; 2] = [".hdr", ".exr"];

/// The place where a dialog leaves the chosen file, for the widget that has asked for it.
pub type FileAnswer = Arc<egui::mutex::Mutex<Option<PathBuf>>>;

/// A widget's request for a file.
pub struct FileRequest {
    pub suffixes: &'static [&'static str],
    /// The folder in which the dialog starts.
    pub folder: Option<PathBuf>,
    pub answer: FileAnswer,
}

pub enum Dialog {
    OpenFile,
    OpenFolder,
    AddModel,
    AddPanorama,
    /// Chooses the file that a key in the inspector names.
    Browse(FileRequest),
    /// Chooses the folder for a new effect.
    Folder,
    Unpack,
    SaveCsv,
    /// Chooses where to save the pack of the player with this index.
    SavePack(usize),
    /// Chooses where to save the recorded scene, starting in this folder.
    SaveScene(Option<PathBuf>),
}

#[derive(Default)]
pub struct Dialogs {
    /// The window that the dialogs stay in front of. Without one, no dialog opens.
    pub parent: Option<Arc<Window>>,
    /// Receives the chosen path from the open dialog. It is `None` while no dialog is open.
    open: Option<Receiver<Result<(Dialog, PathBuf)>>>,
}

impl Dialogs {
    pub fn show(&mut self, dialog: Dialog, context: &egui::Context) {
        if self.open.is_some() || self.parent.is_none() {
            return;
        }
        let (answer, receiver) = channel();
        let context = context.clone();
        self.open = Some(receiver);
        // AppKit wants a dialog to be made on the main thread.
        let (opened, choice) = (Instant::now(), choose(&dialog, self.parent.as_deref()));
        std::thread::spawn(move || {
            match pollster::block_on(choice) {
                Some(file) => _ = answer.send(Ok((dialog, file.into()))),
                None if opened.elapsed() < MIN_OPEN_TIME => _ = answer.send(Err(no_dialog())),
                None => {}
            }
            drop(answer);
            context.request_repaint();
        });
    }

    pub fn answer(&mut self) -> Option<Result<(Dialog, PathBuf)>> {
        let answer = self.open.as_ref()?.try_recv();
        self.open.take_if(|_| !matches!(answer, Err(TryRecvError::Empty)));
        answer.ok()
    }
}

fn choose(dialog: &Dialog, parent: Option<&Window>) -> Pin<Box<dyn Future<Output = Option<FileHandle>> + Send>> {
    let builder = parent.map_or_else(AsyncFileDialog::new, |parent| AsyncFileDialog::new().set_parent(parent));
    match dialog {
        Dialog::OpenFile => Box::pin(
            builder
                .add_filter("Effects, scenes and snapshots", &["json", "wgsl", "vfxprogram", "vfxrepro", "txt", "log"])
                .pick_file(),
        ),
        Dialog::AddModel => Box::pin(builder.add_filter("Models", &MESHES.map(|suffix| &suffix[1..])).pick_file()),
        Dialog::AddPanorama => {
            Box::pin(builder.add_filter("Panoramas", &PANORAMAS.map(|suffix| &suffix[1..])).pick_file())
        }
        Dialog::Browse(FileRequest { suffixes, folder, .. }) => {
            let extensions: Vec<_> = suffixes.iter().map(|suffix| &suffix[1..]).collect();
            let builder = builder.add_filter(extensions.join(", "), &extensions);
            Box::pin(builder.set_directory(folder.clone().unwrap_or_default()).pick_file())
        }
        Dialog::SaveCsv => Box::pin(builder.set_file_name("particles.csv").save_file()),
        Dialog::SavePack(_) => Box::pin(builder.set_file_name("effect.pack.json").save_file()),
        Dialog::OpenFolder => Box::pin(builder.pick_folder()),
        Dialog::SaveScene(folder) => Box::pin(
            builder.set_directory(folder.clone().unwrap_or_default()).set_file_name("recorded.scene.json").save_file(),
        ),
        Dialog::Folder | Dialog::Unpack => {
            Box::pin(builder.set_title("Choose a folder for the files").set_can_create_directories(true).pick_folder())
        }
    }
}

fn no_dialog() -> Diagnostic {
    let hint = if cfg!(any(windows, target_os = "macos")) {
        "try again, or start Emberscope with the file's path"
    } else {
        "install `zenity` or a desktop portal, or start Emberscope with the file's path"
    };
    Diagnostic::new(Code::WindowUnavailable, "this desktop offers no file dialog", "a file dialog", hint).warning()
}

//! The system's file dialogs, each awaited on a thread of its own, so that the effect plays on behind them.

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

use crate::diagnostic::{Code, Diagnostic, Outcome};

/// A dialog that closes faster than anyone could cancel it has never opened.
const TOO_QUICK: Duration = Duration::from_millis(250);

pub enum Dialog {
    OpenFile,
    OpenFolder,
    /// For a new effect.
    Folder,
    Unpack,
    SaveCsv,
    /// For this player's effect.
    SavePack(usize),
    /// Starts in this folder.
    SaveScene(Option<PathBuf>),
}

#[derive(Default)]
pub struct Dialogs {
    /// The window that they stay in front of.
    pub parent: Option<Arc<Window>>,
    /// The dialog that is open, if any. Its answer is the path that was chosen.
    open: Option<Receiver<Outcome<(Dialog, PathBuf)>>>,
}

impl Dialogs {
    pub fn ask(&mut self, dialog: Dialog, context: &egui::Context) {
        if self.open.is_some() {
            return;
        }
        let (answer, receiver) = channel();
        let context = context.clone();
        self.open = Some(receiver);
        // AppKit wants a dialog to be made on the main thread.
        let (opened, choosing) = (Instant::now(), choose(&dialog, self.parent.as_deref()));
        std::thread::spawn(move || {
            match pollster::block_on(choosing) {
                Some(file) => _ = answer.send(Ok((dialog, file.into()))),
                None if opened.elapsed() < TOO_QUICK => _ = answer.send(Err(no_dialog())),
                None => {}
            }
            drop(answer);
            context.request_repaint();
        });
    }

    pub fn answer(&mut self) -> Option<Outcome<(Dialog, PathBuf)>> {
        let answer = self.open.as_ref()?.try_recv();
        self.open.take_if(|_| !matches!(answer, Err(TryRecvError::Empty)));
        answer.ok()
    }
}

fn choose(dialog: &Dialog, parent: Option<&Window>) -> Pin<Box<dyn Future<Output = Option<FileHandle>> + Send>> {
    let asking = parent.map_or_else(AsyncFileDialog::new, |parent| AsyncFileDialog::new().set_parent(parent));
    match dialog {
        Dialog::OpenFile => {
            Box::pin(asking.add_filter("Effects and scenes", &["json", "wgsl", "vfxprogram", "vfxrepro"]).pick_file())
        }
        Dialog::SaveCsv => Box::pin(asking.set_file_name("particles.csv").save_file()),
        Dialog::SavePack(_) => Box::pin(asking.set_file_name("effect.pack.json").save_file()),
        Dialog::OpenFolder => Box::pin(asking.pick_folder()),
        Dialog::SaveScene(folder) => Box::pin(
            asking.set_directory(folder.clone().unwrap_or_default()).set_file_name("recorded.scene.json").save_file(),
        ),
        Dialog::Folder | Dialog::Unpack => {
            Box::pin(asking.set_title("Choose a folder for the files").set_can_create_directories(true).pick_folder())
        }
    }
}

fn no_dialog() -> Diagnostic {
    let hint = "install `zenity` or a desktop portal, or drop the file on the window";
    Diagnostic::new(Code::WindowUnavailable, "this desktop offers no file dialog", "a file dialog", hint).warning()
}

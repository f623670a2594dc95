//! The system's file dialogs, each on a thread of its own, so that the effect plays on behind them.

use std::{
    path::PathBuf,
    sync::mpsc::{Receiver, TryRecvError, channel},
    time::{Duration, Instant},
};

use rfd::AsyncFileDialog;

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

/// The dialog that is open, if any. Its answer is the path that was chosen.
#[derive(Default)]
pub struct Dialogs(Option<Receiver<Outcome<(Dialog, PathBuf)>>>);

impl Dialogs {
    pub fn ask(&mut self, dialog: Dialog, context: &egui::Context) {
        if self.0.is_some() {
            return;
        }
        let (answer, receiver) = channel();
        let context = context.clone();
        self.0 = Some(receiver);
        std::thread::spawn(move || {
            let opened = Instant::now();
            let chosen = pollster::block_on(choose(&dialog)).map(|path| Ok((dialog, path)));
            let found = chosen.or_else(|| (opened.elapsed() < TOO_QUICK).then(|| Err(no_dialog())));
            found.into_iter().for_each(|found| _ = answer.send(found));
            drop(answer);
            context.request_repaint();
        });
    }

    pub fn answer(&mut self) -> Option<Outcome<(Dialog, PathBuf)>> {
        let answer = self.0.as_ref()?.try_recv();
        self.0.take_if(|_| !matches!(answer, Err(TryRecvError::Empty)));
        answer.ok()
    }
}

async fn choose(dialog: &Dialog) -> Option<PathBuf> {
    let asking = AsyncFileDialog::new();
    let chosen = match dialog {
        Dialog::OpenFile => {
            asking.add_filter("Effects and scenes", &["json", "wgsl", "vfxprogram", "vfxrepro"]).pick_file().await
        }
        Dialog::SaveCsv => asking.set_file_name("particles.csv").save_file().await,
        Dialog::SavePack(_) => asking.set_file_name("effect.pack.json").save_file().await,
        Dialog::OpenFolder => asking.pick_folder().await,
        Dialog::SaveScene(folder) => {
            asking
                .set_directory(folder.clone().unwrap_or_default())
                .set_file_name("recorded.scene.json")
                .save_file()
                .await
        }
        Dialog::Folder | Dialog::Unpack => {
            asking.set_title("Choose a folder for the files").set_can_create_directories(true).pick_folder().await
        }
    };
    chosen.map(PathBuf::from)
}

fn no_dialog() -> Diagnostic {
    let hint = "install `zenity` or a desktop portal, or drop the file on the window";
    Diagnostic::new(Code::WindowUnavailable, "this desktop offers no file dialog", "a file dialog", hint).warning()
}

//! Runs one export at a time beside what plays, on a double of the session.

use std::sync::{Arc, Mutex, PoisonError, mpsc::Sender};

use super::{
    Command, Message, Refusal,
    background::{Background, Errand},
};
use crate::{
    capture::{Export, Exported, export},
    diagnostic::Outcome,
    session::Session,
};

#[derive(Clone, Debug)]
pub struct ExportJob {
    pub request: Export,
    /// Its times are those of the recording. Otherwise the effect starts anew, with its present settings.
    pub is_recorded: bool,
}

/// How the latest export stands.
#[derive(Clone, Debug)]
pub enum Exporting {
    /// So many frames of so many are done.
    Running(u32, u32),
    Ended(Outcome<Exported>),
    Refused(Arc<Refusal>),
}

#[derive(Default)]
pub struct Exporter {
    work: Background<(), Option<Exporting>>,
    progress: Arc<Mutex<(u32, u32)>>,
}

impl Exporter {
    /// It does nothing while another is running.
    pub fn start(&mut self, session: &Session, job: ExportJob, inbox: &Sender<Message>) -> Outcome<()> {
        if self.work.is_busy() {
            return Ok(());
        }
        self.work.forget();
        self.progress = Arc::default();
        let (progress, wake) = (Arc::clone(&self.progress), inbox.clone());
        self.work.keep((), inbox, || {
            let mut double = if job.is_recorded { session.double() } else { session.afresh() }?;
            Ok(move |errand: &Errand| {
                // If this fails, so does the export, and says why.
                _ = job.request.path.parent().map(std::fs::create_dir_all);
                let exported = export(&mut double, &job.request, &mut |done, frames| {
                    let mut shown = progress.lock().unwrap_or_else(PoisonError::into_inner);
                    if std::mem::replace(&mut *shown, (done, frames)) != (done, frames) {
                        _ = wake.send(Message::Progressed);
                    }
                    errand.is_wanted()
                });
                let retry = |overwrite| {
                    let request = Export { overwrite, ..job.request.clone() };
                    Command::Export(Some(ExportJob { request, ..job }))
                };
                let refusal =
                    exported.as_ref().err().and_then(|error| Refusal::of(error, &job.request.overwrite, retry));
                Ok(refusal.map(Exporting::Refused).or(exported.transpose().map(Exporting::Ended)))
            })
        })
    }

    pub fn cancel(&mut self) {
        self.work.forget();
    }

    pub fn status(&mut self) -> Option<Exporting> {
        self.work.collect();
        let (done, frames) = *self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        match &self.work.result {
            _ if self.work.is_busy() => Some(Exporting::Running(done, frames)),
            Some(Ok(ended)) => Option::clone(ended),
            Some(Err(error)) => Some(Exporting::Ended(Err(error.clone()))),
            None => None,
        }
    }
}

//! Reports how far a bake has come, and ends it when it is cancelled.

use crate::{
    effect::diagnostic::{Code, Diagnostic, Result},
    session::Session,
};

/// The percentages at which the survey and the drawing of the frames are done. The rest is for writing the files.
const SURVEYED: f32 = 15.0;
const DRAWN: f32 = 90.0;

/// Passes a bake's progress, in percent, to a callback that cancels the bake by returning false.
///
/// A cancellation unwinds the bake as an error, which [`Progress::outcome`] turns back.
pub struct Progress<'a> {
    report: &'a mut dyn FnMut(u32, u32) -> bool,
    percent: f32,
    is_cancelled: bool,
}

impl<'a> Progress<'a> {
    pub fn new(report: &'a mut dyn FnMut(u32, u32) -> bool) -> Self {
        Self { report, percent: 0.0, is_cancelled: false }
    }

    pub fn set_surveyed(&mut self, share: f32) {
        self.percent = SURVEYED * share;
    }

    pub fn set_drawn(&mut self, share: f32) {
        self.percent = SURVEYED + (DRAWN - SURVEYED) * share;
    }

    pub fn set_written(&mut self) {
        self.percent = 100.0;
    }

    /// Reports the progress, and fails if the bake has been cancelled.
    pub fn check(&mut self) -> Result<()> {
        self.is_cancelled = self.is_cancelled || !(self.report)(self.percent as u32, 100);
        match self.is_cancelled {
            true => {
                Err(Diagnostic::new(Code::ExportInvalid, "the bake was cancelled", "a whole bake", "start it again"))
            }
            false => Ok(()),
        }
    }

    /// Seeks as [`Session::seek_to_time`] does, and fails if the bake is cancelled on the way.
    pub fn seek(&mut self, session: &mut Session, seconds: f64) -> Result<f64> {
        let fraction = session.seek_to_time(seconds, &mut || self.check().is_ok())?;
        self.check().map(|()| fraction.unwrap_or_default())
    }

    /// Returns the result of a bake, or `None` if it was cancelled.
    pub fn outcome<T>(&self, result: Result<T>) -> Result<Option<T>> {
        if self.is_cancelled { Ok(None) } else { result.map(Some) }
    }
}

//! Writes a session's present moment as a repro.

use glam::UVec2;

use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    project::{Repro, Show},
    session::Session,
    sim::statistics,
    source::Manifest,
};

/// Waits for all that the moment at the playhead needs. `size` is the screenshot's.
pub fn capture(session: &mut Session, size: UVec2, note: &str) -> Outcome<Repro> {
    session.seek(session.timeline().playhead())?;
    let (snapshot, screenshot) = (session.timeline_mut().snapshot()?, session.draw(size)?.read_png()?);
    let manifest = Manifest {
        adapter: session.gpu().adapter.get_info().into(),
        note: note.to_owned(),
        hz: session.runtime().rate().hz(),
        tick: session.timeline().playhead(),
        range: session.loop_range(),
        inputs: session.timeline().inputs().entries().to_vec(),
        view: session.view().to_saved(session.runtime()),
        state_hash: snapshot["stateHash"].as_str().unwrap_or_default().to_owned(),
        statistics: statistics::of(&session.particles()?),
        snapshot,
        ..Manifest::default()
    };
    Repro::of(session.show(), manifest, Some(screenshot))
}

pub(super) fn repro_of(show: &Show) -> Outcome<&Repro> {
    show.repro.as_deref().ok_or_else(|| {
        Diagnostic::new(
            Code::ReproInvalid,
            format!("`{}` is not a repro", show.title),
            "a .vfxrepro file",
            "write one with `emberscope capture`",
        )
    })
}

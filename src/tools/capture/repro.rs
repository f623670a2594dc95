//! Captures a session's state at the playhead as a repro, which lets someone else replay that moment.

use glam::UVec2;

use crate::{
    effect::{
        diagnostic::{Code, Diagnostic, Result},
        source::Manifest,
    },
    engine::sim::statistics,
    project::{CompiledScene, Repro},
    session::Session,
};

/// Captures the moment at the playhead, and blocks until the simulation and the readbacks have finished. `size` is the
/// size of the screenshot.
pub fn capture(session: &mut Session, size: UVec2, note: &str) -> Result<Repro> {
    session.seek(session.timeline().playhead())?;
    let snapshot = session.timeline_mut().snapshot()?;
    let screenshot = session.draw(size)?.read_png()?;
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
    Repro::capture(session.compiled_scene(), manifest, Some(screenshot))
}

/// Returns the repro that the scene was opened from, or an error if it was opened from another kind of file.
pub(super) fn repro_of(compiled: &CompiledScene) -> Result<&Repro> {
    compiled.repro.as_deref().ok_or_else(|| {
        Diagnostic::new(
            Code::ReproInvalid,
            format!("`{}` is not a repro", compiled.title),
            "a .vfxrepro file",
            "write one with `emberscope capture`",
        )
    })
}

//! Writes a session's present moment as a repro.

use glam::UVec2;
use serde_json::Value;

use super::statistics;
use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    gpu::Gpu,
    project::{Packed, Repro, Show, add_library_copies, change_strings, last_part, without_folders},
    session::Session,
    source::{Adapter, Manifest},
};

pub(super) fn adapter_of(gpu: &Gpu) -> Adapter {
    let info = gpu.adapter.get_info();
    Adapter {
        name: info.name,
        backend: info.backend.to_string(),
        driver: format!("{} {}", info.driver, info.driver_info),
    }
}

/// Leaves only the last part of every path in a snapshot, so that it tells nothing of this machine.
fn strip_folders(snapshot: &mut Value) {
    change_strings(snapshot, "", &mut |key, text| match key {
        "file" | "module" => *text = last_part(text).to_owned(),
        "message" | "expected" | "hint" => *text = without_folders(text),
        _ => {}
    });
}

/// Waits for all that the moment at the playhead needs. `size` is the screenshot's.
pub fn capture(session: &mut Session, size: UVec2, note: &str) -> Outcome<Repro> {
    session.seek(session.playhead())?;
    let (mut snapshot, screenshot) = (session.snapshot()?, session.draw(size)?.read_png()?);
    strip_folders(&mut snapshot);
    let mut packed = Packed::new(session.show())?;
    add_library_copies(session.show(), &mut packed.files);
    let manifest = Manifest {
        app: env!("CARGO_PKG_VERSION").to_owned(),
        adapter: adapter_of(session.gpu()),
        note: note.to_owned(),
        entry: packed.entry.clone(),
        root: String::new(),
        hz: session.runtime().rate().hz(),
        random: session.show().scene.random,
        tick: session.playhead(),
        range: session.loop_range.clone(),
        inputs: session.inputs().entries().to_vec(),
        had_gaps: false,
        view: session.view(),
        state_hash: snapshot["stateHash"].as_str().unwrap_or_default().to_owned(),
        statistics: statistics::of(&session.particles()?),
        snapshot,
    };
    Repro::checked(manifest, screenshot, &packed)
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

//! The library's API: one effect or scene, played without a window.

use std::path::Path;

use image::RgbImage;
use serde_json::Value;

use crate::{
    device::Device,
    effect::{
        diagnostic::Diagnostic,
        source::{Action, Input},
    },
    engine::Error,
    live::thumbnail,
    project::{CompiledScene, Project, presets},
    session::{GpuContext, Session},
};

/// A loaded effect or scene that can be stepped, inspected and rendered. Ticks are 1/60 s, unless a repro has another
/// rate.
pub struct Preview {
    context: GpuContext,
    session: Session,
}

impl Preview {
    /// Opens anything that the window opens, before its first tick: an effect, a scene, a pack,
    /// a repro, a folder or `preset:NAME`. It uses the fastest GPU, or else a software driver.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let compiled = Project::open(path.as_ref(), None).map_err(Error::from)?.load().compiled.map_err(Error)?;
        let context = GpuContext::new(&Device::headless().map_err(Error::from)?);
        let session = context.prepare(compiled).and_then(|prepared| Session::open(&context, prepared, None));
        Ok(Self { session: session.map_err(Error::from)?, context })
    }

    /// Returns the names of the built-in presets, which may follow `preset:` in a path.
    pub fn presets() -> impl Iterator<Item = &'static str> {
        presets::ALL.into_iter().map(|(name, _)| name)
    }

    /// Returns the number of ticks that have run.
    pub fn tick(&self) -> u32 {
        self.session.timeline().playhead()
    }

    /// Seeks forwards or backwards to the state after `tick` ticks. Fails if an emitter has been stopped by then, for
    /// example because of a runaway loop.
    pub fn seek(&mut self, tick: u32) -> Result<(), Error> {
        self.session.seek(tick).map_err(Error::from)?;
        let errors: Vec<_> = self.session.timeline().problems().into_iter().filter(Diagnostic::is_error).collect();
        if errors.is_empty() { Ok(()) } else { Err(Error(errors)) }
    }

    /// Runs one tick.
    pub fn step(&mut self) -> Result<(), Error> {
        self.seek(self.tick().saturating_add(1))
    }

    /// Sets a field of `VfxParameters` from the current tick on, in every player that has the field.
    pub fn set(&mut self, parameter: &str, value: &[f64]) -> Result<(), Error> {
        let input = Input::Player(None, Action::Set(vec![(parameter.to_owned(), value.to_vec())]));
        self.session.compiled_scene().check_input(&input).map(|()| self.session.apply(input)).map_err(Error::from)
    }

    /// Returns the number of live particles in all emitters.
    pub fn alive(&self) -> u64 {
        self.session.timeline().run().alive()
    }

    /// Returns the JSON that `emberscope inspect` prints, which holds the state hash and each emitter's counters.
    pub fn snapshot(&mut self) -> Result<Value, Error> {
        self.session.timeline_mut().snapshot().map_err(Error::from)
    }

    /// Renders the current tick as a tone-mapped sRGB image.
    pub fn render(&mut self, width: u32, height: u32) -> Result<RgbImage, Error> {
        self.session.draw((width, height).into()).and_then(|picture| picture.read()).map_err(Error::from)
    }

    /// Renders a thumbnail of the moment that shows the effect best, as the window's library does.
    pub fn thumbnail(&self) -> Result<RgbImage, Error> {
        let picture = thumbnail(&self.context, CompiledScene::clone(self.session.compiled_scene()), || true)
            .map_err(Error::from)?;
        Ok(picture.expect("nothing cancels it"))
    }
}

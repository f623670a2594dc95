//! Plays small projects in memory, and looks at their light.

use std::sync::{Arc, LazyLock};

use crate::{
    device::Device,
    effect::diagnostic::Diagnostic,
    engine::runtime::Counters,
    project::{CompiledScene, Folder, Project},
    session::{GpuContext, Session},
};
use glam::{UVec2, Vec3, Vec4};
use serde_json::{Value, json};

pub use super::fixture::*;

pub const DT: f32 = 1.0 / 60.0;
pub const SIZE: UVec2 = UVec2::new(160, 120);
/// The pixels that one unit covers at the origin, from the camera of [`Fixture`].
pub const PIXELS_PER_UNIT: f32 = 28.970_562;

pub const PACKED_GUID: &str = "0c0ffee0-0000-7000-8000-00000000000b";

pub static CONTEXT: LazyLock<GpuContext> =
    LazyLock::new(|| GpuContext::new(&Device::headless().expect("a GPU or a software driver")));

impl Fixture {
    pub fn project(&self, entry: &str) -> Project {
        let files = self.all_files().into_iter().map(|(name, bytes)| (name, bytes.into())).collect();
        Project::new(Folder::in_memory("", Arc::new(files)), Some(entry.to_owned()))
    }

    /// Adds `fx.pack.json`, which holds the same effect under [`PACKED_GUID`], followed by `more_assets`.
    pub fn also_as_pack<const N: usize>(self, more_assets: [Value; N]) -> Self {
        let payload: Value = serde_json::from_slice(&self.all_files()[0].1).unwrap();
        let effect = json!({ "guid": PACKED_GUID, "kind": "particle-effect", "payload": payload });
        let assets: Value = std::iter::once(effect).chain(more_assets).collect();
        self.file("fx.pack.json", json!({ "schemaVersion": "2.0.0", "assets": assets }).to_string())
    }

    pub fn compile(&self) -> CompiledScene {
        self.project("test.scene.json").load().compiled.unwrap_or_else(|errors| panic!("{}", errors[0]))
    }

    pub fn error(&self) -> Diagnostic {
        self.project("test.scene.json").load().compiled.expect_err("it should be refused").swap_remove(0)
    }

    pub fn at(&self, tick: u32) -> Session {
        play(&CONTEXT, self.compile(), tick)
    }

    pub fn counters(&self, tick: u32) -> Counters {
        self.at(tick).counters()[0][0].clone()
    }

    /// One core field of the particles of the first emitter.
    pub fn field(&self, tick: u32, name: &str) -> Vec<Vec4> {
        self.at(tick).particles().unwrap()[0].field(name)
    }

    pub fn light(&self, tick: u32) -> Light {
        Light::of(&mut self.at(tick), SIZE)
    }
}

pub fn play(context: &GpuContext, compiled: CompiledScene, tick: u32) -> Session {
    let mut session = Session::open(context, context.prepare(compiled).unwrap(), None).unwrap();
    session.seek(tick).unwrap();
    session
}

/// The linear light of a picture, before bloom and tone mapping.
#[derive(PartialEq)]
pub struct Light {
    pub size: UVec2,
    pub pixels: Vec<Vec3>,
}

impl Light {
    pub fn of(session: &mut Session, size: UVec2) -> Self {
        Self { size, pixels: session.draw(size).unwrap().read_light().unwrap() }
    }

    /// The picture, and the names of the passes that drew it.
    pub fn with_passes(session: &mut Session, size: UVec2) -> (Self, Vec<String>) {
        session.timeline_mut().end_frame();
        let light = Self::of(session, size);
        let early = session.timeline_mut().end_frame();
        session.gpu().wait(None).unwrap();
        // Tests share a device, so another test's poll may have taken this frame's callback and not yet called it.
        let newest = session.timeline_mut().pass_times().or(early);
        let pause = || std::thread::sleep(std::time::Duration::from_millis(10));
        let late = || {
            (0..1000).find_map(|_| {
                session.timeline_mut().pass_times().or_else(|| {
                    pause();
                    None
                })
            })
        };
        let passes = newest.or_else(late).expect("the device has timestamp queries");
        (light, passes.iter().map(|pass| pass.name.clone()).collect())
    }

    /// The pixel over a point of the plane z = 0.
    pub fn at(&self, x: f32, y: f32) -> Vec3 {
        let [column, row] =
            [80.0 + x * PIXELS_PER_UNIT, 60.0 - y * PIXELS_PER_UNIT].map(|coordinate| coordinate as u32);
        self.pixels[(row * self.size.x + column) as usize]
    }

    pub fn is_lit(&self, x: f32, y: f32) -> bool {
        self.at(x, y).max_element() > 0.02
    }

    pub fn lit(&self) -> Vec<UVec2> {
        let lit = self.pixels.iter().zip(0..).filter(|(pixel, _)| pixel.max_element() > 0.02);
        lit.map(|(_, index)| UVec2::new(index % self.size.x, index / self.size.x)).collect()
    }

    pub fn sum(&self) -> Vec3 {
        self.pixels.iter().sum()
    }

    /// The number of separate lit areas.
    pub fn islands(&self) -> usize {
        let mut left: std::collections::HashSet<_> = self.lit().into_iter().map(UVec2::as_ivec2).collect();
        let mut count = 0;
        while let Some(&start) = left.iter().next() {
            let mut open = vec![start];
            while let Some(pixel) = open.pop() {
                if left.remove(&pixel) {
                    open.extend((0..9).map(|index| pixel + glam::IVec2::new(index % 3 - 1, index / 3 - 1)));
                }
            }
            count += 1;
        }
        count
    }
}

#[track_caller]
pub fn assert_close(got: impl Into<Vec3>, want: impl Into<Vec3>, tolerance: f32) {
    let (got, want) = (got.into(), want.into());
    assert!(got.abs_diff_eq(want, tolerance), "got {got}, want {want} within {tolerance}");
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Default::default()
    }
}

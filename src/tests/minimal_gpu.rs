//! A device with wgpu's default limits and no optional feature gives the same results as the full one.
//! It composites with the rasteriser, and it binds fewer pools at a time when it gathers them.

use std::sync::LazyLock;

use serde_json::json;

use super::kit::*;
use crate::{
    device::Device,
    project::{CompiledScene, Project},
    session::GpuContext,
};

pub static MINIMAL_CONTEXT: LazyLock<GpuContext> =
    LazyLock::new(|| GpuContext::new(&Device::minimal().expect("a GPU or a software driver")));

/// Gives the passes that the full device ran.
#[track_caller]
fn assert_same_on_both_devices(name: &str, compiled: CompiledScene, tick: u32) -> Vec<String> {
    let (mut minimal, mut full) = (play(&MINIMAL_CONTEXT, compiled.clone(), tick), play(&CONTEXT, compiled, tick));
    assert!(full.timeline().run().alive() > 0, "{name} has no particles");
    assert_eq!(
        minimal.timeline_mut().run_mut().state_hash().unwrap(),
        full.timeline_mut().run_mut().state_hash().unwrap(),
        "{name}"
    );
    let (expected, passes) = Light::with_passes(&mut full, SIZE);
    assert!(expected.lit().len() > 300, "{name} does not show");
    // The rasteriser of the minimal device rounds to half floats after each strip.
    let pixels = Light::of(&mut minimal, SIZE).pixels.into_iter().zip(expected.pixels);
    let differing = pixels.filter(|(got, want)| !got.abs_diff_eq(*want, 0.02 * want.max_element().max(1.0))).count();
    // A pixel whose centre is on the edge of a sprite may fall on either side of it.
    assert!(differing <= 20, "{differing} pixels of {name} differ");
    passes
}

/// Between them, these presets have every kind of renderer, sorting, events, shadows and particle lights.
#[test]
fn presets_play_the_same_on_a_minimal_device() {
    for (name, tick) in [("embers", 30), ("lightning", 8), ("fireworks", 130)] {
        let compiled = Project::open(format!("preset:{name}").as_ref(), None).unwrap().load().compiled.unwrap();
        assert_same_on_both_devices(name, compiled, tick);
    }
}

#[test]
fn gathered_pools_draw_the_same_on_a_minimal_device() {
    let code = |column: u32| {
        spawning(&format!(
            "p.position = vec3({column}.0 * 0.4 - 2.2, a * 3.0 - 1.5, 0.0); p.sprite_size = vec2(0.02 + b * b * 0.1); p.color = vec4(c, d, 1.0, 0.1);"
        ))
    };
    let fields = || drawn(1100, billboard(json!({ "material": "builtin:soft" })));
    let fixture = (1..12).fold(Fixture::new(&code(0), fields()), |fixture, column| {
        fixture.emitter(&format!("e{column}"), &code(column), fields())
    });
    let passes = assert_same_on_both_devices("the twelve emitters", fixture.compile(), 2);
    assert!(["gather", "tiles"].iter().all(|name| passes.iter().any(|pass| pass == name)), "{passes:?}");
}

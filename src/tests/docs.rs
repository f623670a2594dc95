//! The manual names all that exists, and its examples cook.

use std::fs;

use crate::effect::diagnostic::Code;
use strum::VariantArray;

use super::kit::*;

const WGSL: &str = include_str!("../../docs/wgsl.md");

#[test]
fn every_code_has_its_repair() {
    let page = include_str!("../../docs/errors.md");
    let missing: Vec<_> = Code::VARIANTS.iter().filter(|code| !page.contains(&format!("`{code}`"))).collect();
    assert_eq!(missing, [&Code::GpuFailed; 0]);
}

#[test]
fn every_library_function_has_an_example_that_cooks() {
    // An example is the last cell of a table's row.
    let examples: Vec<_> =
        WGSL.lines().filter_map(|row| row.strip_suffix(";` |")?.rsplit_once("| `")).map(|(_, code)| code).collect();
    let mut head = "#import forgeax_vfx::data::{camera, scene_depth}\n#import forgeax_vfx::prelude::{vfx_forever, vfx_hash, vfx_loop_angle, vfx_loop_phase, vfx_random_update, vfx_random_words}\n".to_owned();
    for name in ["sample", "player", "space", "ribbon", "surface", "events", "noise", "curve", "forces", "collide"] {
        let text = fs::read_to_string(format!("{}/shaders/library/{name}.wgsl", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let functions = text.lines().filter_map(|line| line.strip_prefix("fn ")?.split('(').next());
        let inner = ["lattice_values", "noise_and_slopes", "player_frame", "frame_from_world"];
        for function in functions.filter(|function| !inner.contains(function)) {
            assert!(
                examples.iter().any(|example| example.contains(&format!("{function}("))),
                "`{function}` has no example"
            );
            head += &format!("#import emberscope::{name}::{function}\n");
        }
    }
    let is_for_update = |example: &&str| {
        ["apply_", "vfx_integrate", "vfx_random_update", "particle_ran"].iter().any(|call| example.contains(call))
    };
    let (update, spawn): (Vec<&str>, Vec<&str>) = examples.iter().copied().partition(is_for_update);
    let [spawn, update] = [spawn, update].map(|examples| {
        examples.iter().map(|example| format!("{{ let life = 0.5; {example}; }}\n")).collect::<String>()
    });
    assert!(!Fixture::new(&module(&head, &spawn, &update), rate(1.0)).compile().effects.is_empty());
}

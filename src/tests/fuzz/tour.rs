//! Damages the project in `tests/samples/tour`, which has models, a panorama, looks, blocks, a budget and a bake. What
//! still loads is edited, played, measured, baked and captured.

use glam::UVec2;
use strum::VariantArray;

use super::*;
use crate::{
    edit::{
        knobs,
        stack::{Catalog, HookKind, Stack, StackEdit, shared_modules},
    },
    effect::{
        diagnostic::Result,
        source::{Budget, PROJECT_FILE, ProjectFile},
    },
    session::Session,
    tools::{
        capture::{BakePlan, ExportRequest, capture, export},
        profile::{ProfileRequest, profile},
    },
};

const SCENE: &str = "tour.scene.json";
const PICTURE_SIZE: UVec2 = UVec2::new(48, 32);
/// The scene's last input has been applied by this tick.
const TICK: u32 = 5;

#[test]
fn damaged_scenes_and_looks_never_panic() {
    fuzz_project(&sample_files("tour"), SCENE, &[".json", ".gltf", ".bin", ".obj", ".mtl", ".hdr"]);
}

#[test]
fn damaged_budgets_and_bake_settings_never_panic() {
    let read = |files: &Files| {
        let file = SourceFile::new(PROJECT_FILE, &String::from_utf8_lossy(&files[PROJECT_FILE]));
        Budget::parse(&file).err().iter().flatten().for_each(assert_is_users_mistake);
        let settings = ProjectFile::parse(&file).map_err(Diagnostic::first)?.bake_settings(SCENE);
        BakePlan::new(&settings, Path::new("b.png"))?.layout(1.0)
    };
    let files = sample_files("tour");
    assert_eq!(read(&files).unwrap().sheet_size(), UVec2::new(32, 16));
    fuzz(&files, &[PROJECT_FILE], |files, _| match read(&files) {
        Ok(layout) => assert!(layout.usable_share().min_element() > 0.0 && layout.frames > 0, "{layout:?}"),
        Err(problem) => assert_is_users_mistake(&problem),
    });
}

/// Makes the edits that the Tweak panel offers for one entry of each hook, and returns how many were accepted.
fn edit_stack(files: Files, rng: &mut Rng) -> usize {
    let folder = in_memory(files);
    let Ok(module) = folder.text("puffs.vfx.wgsl") else { return 0 };
    drop(knobs(&module.text));
    let Some(stack) = Stack::read(&module.text, &Catalog::with(&shared_modules(&folder))) else { return 0 };
    let mut accepted = 0;
    for &hook in HookKind::VARIANTS {
        let (entries, offers) = (stack.entries(hook), stack.offers(hook));
        let own_blocks = offers.into_iter().filter(|block| block.module.as_deref() == Some("team::weather"));
        let mut edits = Vec::from_iter(own_blocks.map(|block| StackEdit::Add { block: Arc::clone(block), channel: 0 }));
        if let Some(entry) = rng.choice(0..entries.len()) {
            edits.extend([
                StackEdit::Switch { entry, is_on: !entries[entry].is_enabled() },
                StackEdit::Move { entry, before: 0 },
                StackEdit::Duplicate { entry },
                StackEdit::Remove { entry },
            ]);
        }
        accepted +=
            edits.iter().filter(|edit| stack.edited(hook, edit).inspect_err(assert_is_users_mistake).is_ok()).count();
    }
    accepted
}

#[test]
fn damaged_blocks_never_panic() {
    let (files, mut rng) = (sample_files("tour"), Rng::with_seed(0));
    assert!(edit_stack(files.clone(), &mut rng) >= 8);
    fuzz_with(40, &[damage_bytes, damage_value], &files, &["weather.wgsl", "puffs.vfx.wgsl"], |files, _| {
        edit_stack(files, &mut rng);
    });
}

/// Plays and draws the scene, and then gives its session to `tool`.
fn play_then(project: &Project, tool: impl FnOnce(&mut Session) -> Result<()>) -> Result<()> {
    let compiled = project.load().compiled.map_err(Diagnostic::first)?;
    let mut session = Session::open(&CONTEXT, CONTEXT.prepare(compiled)?, None)?;
    session.seek(TICK)?;
    session.draw(PICTURE_SIZE)?.read_light()?;
    tool(&mut session)
}

/// Runs `tool` on `count` scenes in which one of the files with these `endings` has other values.
fn fuzz_tool(count: u64, endings: &[&str], tool: impl Fn(&mut Session, &Files) -> Result<()>) {
    let files = sample_files("tour");
    let (mut project, _) = assert_loads(&files, SCENE);
    play_then(&project, |session| tool(session, &files)).unwrap();
    fuzz_with(count, &[damage_value], &files, endings, |files, _| {
        project.replace_folder(in_memory(files.clone()));
        play_then(&project, |session| tool(session, &files)).err().iter().for_each(assert_is_users_mistake);
    });
}

const PLAYED_FILES: [&str; 8] =
    [SCENE, ".vfx.json", ".material.json", "puffs.vfx.wgsl", ".gltf", ".bin", ".obj", ".mtl"];

#[test]
fn odd_values_play_and_are_captured() {
    fuzz_tool(6, &PLAYED_FILES, |session, _| {
        // A scene that plays must not be refused as a repro.
        capture(session, PICTURE_SIZE, "").unwrap();
        Ok(())
    });
}

#[test]
fn odd_values_are_measured_and_baked() {
    fuzz_tool(2, &[&PLAYED_FILES[..], &[PROJECT_FILE]].concat(), |session, files| {
        let request = ProfileRequest { size: PICTURE_SIZE, seconds: Some(0.1) };
        profile(&mut session.fork_to_measure()?, request, &mut |_| true)?;
        let file = SourceFile::new(PROJECT_FILE, &String::from_utf8_lossy(&files[PROJECT_FILE]));
        let mut settings = ProjectFile::parse(&file).map_err(Diagnostic::first)?.bake_settings(SCENE);
        // A bake that is large or late is valid, but takes too long.
        let side = |pair: Option<UVec2>, most| Some(pair.map_or(UVec2::ONE, |pair| pair.min(UVec2::splat(most))));
        (settings.grid, settings.size) = (side(settings.grid, 3), side(settings.size, 17));
        [settings.from, settings.seconds] =
            [settings.from, settings.seconds].map(|time| time.map(|time| time.min(1.0)));
        let folder = tempfile::tempdir().unwrap();
        let request = ExportRequest::flipbook(folder.path().join("b.png"), settings);
        export(&mut session.fork_to_measure()?, &request, &mut |_, _| true).map(drop)
    });
}

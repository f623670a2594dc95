//! Shows an edit of a module's numbers before the driver has compiled it.
//!
//! A sketch is the variant in which all of a module's fractional numbers come from a dial. Its code is the
//! same whatever they are, so from the second such edit on its pipelines are built already. It may
//! differ slightly from the exact revision, and gives way to that as soon as it is built.

use std::sync::Arc;

use crate::{
    cook::Dial,
    diagnostic::SourceFile,
    project::{Drafts, Files, Project, Show, paths::has_suffix},
    session::{Engine, Prepared},
};

const MOST_KEPT: usize = 8;

#[derive(Default)]
pub struct Sketcher {
    /// The files of the last revision.
    before: Files,
    /// Keeps the programs and pipelines of the last few modules' sketches in their caches, the newest first.
    kept: Vec<Prepared>,
}

impl Sketcher {
    /// The next revision follows on from nothing.
    pub fn forget_files(&mut self) {
        self.before.clear();
    }

    /// Takes note of a revision. Gives the drafts of its sketch if, since the last, nothing has
    /// changed but numbers in one module.
    pub fn follow(&mut self, project: &Project, files: &Files) -> Option<Drafts> {
        let before = std::mem::replace(&mut self.before, files.clone());
        let mut changed = files.iter().filter(|(path, bytes)| before.get(*path) != Some(bytes));
        let (path, now) = changed.next().filter(|(path, _)| has_suffix(path, ".wgsl") && changed.next().is_none())?;
        let [before, now] = [before.get(path)?, now]
            .map(|bytes| SourceFile::new(project.folder().display(path), &String::from_utf8_lossy(bytes)));
        Some(Drafts { files: files.clone(), dial: Some(Arc::new(Dial::between(&before, &now)?)) })
    }

    /// `None` where WGSL needs one of the numbers to be a constant.
    pub fn prepare(&mut self, project: &mut Project, drafts: Drafts, engine: &Engine) -> Option<Prepared> {
        project.replace_folder(project.folder().drafted(drafts));
        let show = project.load().show.ok().filter(Show::is_dialled)?;
        let newest = engine.prepare_to_draw(show.clone()).ok()?;
        let file = |show: &Show| show.dial.as_ref().map(|dial| dial.file.clone());
        self.kept.retain(|kept| file(kept.show()) != file(&show));
        self.kept.insert(0, newest);
        self.kept.truncate(MOST_KEPT);
        // A session takes a revision for its own, so it gets a second, which comes from the caches.
        engine.prepare_to_draw(show).ok()
    }
}

#[test]
fn edits_of_numbers_share_one_sketch_that_shows_each_of_them() {
    use crate::{session::Session, tests::kit::*};

    let revision = |lift: &str, wide: &str, more: &str| {
        let head = format!("const LIFT: f32 = {lift};\nconst UP = vec3(0.0, LIFT * 2.0, 0.0);\nconst POWER = 2.0;");
        let spawn = format!("p.position = UP + vec3(a * {wide}, 0.0, 0.0); p.color.x = pow(b - 2.0, POWER); {more}");
        Fixture::new(&module(&head, &spawn, ""), burst(8))
    };
    let (mut sketcher, mut project) = (Sketcher::default(), revision("0.5", "1.0", "").project("test.scene.json"));
    let mut sketch = |fixture: &Fixture| {
        project.replace_folder(fixture.project("test.scene.json").folder().again());
        let drafts = sketcher.follow(&project, &project.load().files)?;
        let mut session = Session::open(&ENGINE, sketcher.prepare(&mut project, drafts, &ENGINE)?, None).unwrap();
        session.seek(2).unwrap();
        let particles = session.particles().unwrap().swap_remove(0);
        for field in ["position", "color"] {
            let pairs = particles.field(field).into_iter().zip(fixture.field(2, field));
            assert_eq!(pairs.filter(|(own, exact)| own.abs_diff_eq(*exact, 1e-5)).count(), 8, "{field}");
        }
        Some(Arc::as_ptr(&particles.program))
    };
    assert_eq!(sketch(&revision("0.5", "1.0", "")), None);
    let first = sketch(&revision("0.25", "1.0", ""));
    assert!(first.is_some() && first == sketch(&revision("-1e-1", "12.75", "")));
    assert_eq!(sketch(&revision("0.25", "1.0", "p.age = 0.0;")), None);
}

#[test]
fn a_sketch_that_makes_a_nan_is_not_shown() {
    use crate::tests::kit::*;

    // The exponent is out of sight of the rule that spares exponents.
    let head = "fn raised(x: f32, power: f32) -> f32 { return pow(x, power); }";
    let revision = |power| Fixture::new(&module(head, &format!("p.color.x = raised(a - 2.0, {power});"), ""), burst(8));
    let sound = Fixture::new(&spawning(""), burst(8));
    let (mut sketcher, mut project) = (Sketcher::default(), revision("2.5").project("test.scene.json"));
    sketcher.follow(&project, &revision("2.0").project("test.scene.json").load().files);
    let drafts = sketcher.follow(&project, &project.load().files).unwrap();
    let mut session = sound.at(3);
    session.reload(sketcher.prepare(&mut project, drafts, &ENGINE).unwrap()).unwrap();
    session.seek(3).unwrap();
    assert_eq!(session.state_hash().unwrap(), sound.at(3).state_hash().unwrap());
}

//! Hot reload, through real files and the thread that the window uses.

use std::{fs, path::PathBuf, sync::Arc};

use crate::{
    device::Device,
    edit::{Documents, LiteralEdit},
    effect::{cook::Literal, diagnostic::Code},
    live::{CameraMove, Command, DebugSettings, EmitterIndex, Event, LabQuery, Live, Playback, SaveRequest, Status},
    project::Project,
    session::Visibility,
    stage::DebugView,
};
use glam::{UVec2, Vec2};
use serde_json::json;
use tempfile::TempDir;

use super::kit::*;
use crate::session::GpuContext;

struct Watched {
    live: Live,
    root: PathBuf,
    _folder: TempDir,
}

fn library(red: u32) -> String {
    format!("#define_import_path paint\nfn red() -> f32 {{ return {red}.0; }}")
}

fn painted(green: u32) -> String {
    module("#import paint::red", "p.sprite_size = vec2(9.0);", &format!("p.color = vec4(red(), {green}.0, 0.0, 1.0);"))
}

fn fixture() -> Fixture {
    Fixture::new(&painted(1), burst(1)).file("lib/paint.wgsl", library(1))
}

impl Watched {
    /// Opens `entry`, and pauses once something has been drawn.
    fn open(fixture: &Fixture, entry: &str) -> Self {
        Self::open_on(CONTEXT.clone(), fixture, entry)
    }

    fn open_on(context: GpuContext, fixture: &Fixture, entry: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().join("project");
        fixture.write_to(&root);
        let live = Live::start(context, || ());
        live.send(Command::Viewport(Some(UVec2::new(32, 24))));
        live.send(Command::open(root.join(entry)));
        let watched = Self { live, root, _folder: folder };
        watched.until("it plays", |status| status.playback.is_some() || !status.problems.is_empty());
        watched.send(Command::Step(1));
        watched
    }

    #[track_caller]
    fn until(&self, what: &str, holds: impl Fn(&Status) -> bool) -> Arc<Status> {
        eventually(what, || Some(self.live.status()).filter(|status| holds(status)))
    }

    /// Waits until the command has been carried out.
    fn send(&self, command: Command) -> Arc<Status> {
        self.live.request(command).recv().unwrap();
        self.until("the playhead is reached", |status| status.progress.is_none())
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.root.join(name), content).unwrap();
    }

    #[track_caller]
    fn until_color(&self, red: u32, green: u32) -> Arc<Status> {
        self.until(&format!("the picture is {red}, {green}"), |status| {
            status.problems.is_empty() && color(status) == Some([red, green])
        })
    }
}

fn color(status: &Status) -> Option<[u32; 2]> {
    let middle = status.playback.as_ref()?.picture.as_ref()?.read_light().ok()?[12 * 32 + 16];
    Some([middle.x as u32, middle.y as u32])
}

fn playback(status: &Status) -> &Playback {
    status.playback.as_ref().unwrap()
}

#[test]
fn every_way_of_saving_reloads() {
    let watched = Watched::open(&fixture(), "test.scene.json");
    let paused_at = playback(&watched.until_color(1, 1)).runtime.ticks_run();
    watched.write("e.vfx.wgsl", painted(2));
    watched.until_color(1, 2);

    watched.write("lib/.paint.swp", library(3));
    fs::rename(watched.root.join("lib/.paint.swp"), watched.root.join("lib/paint.wgsl")).unwrap();
    watched.until_color(3, 2);

    fs::remove_file(watched.root.join("e.vfx.wgsl")).unwrap();
    let status = watched.until("the module is missed", |status| !status.problems.is_empty());
    assert_eq!((status.problems[0].code, status.is_stale, color(&status)), (Code::ModuleMissing, true, Some([3, 2])));
    watched.write("e.vfx.wgsl", painted(4));
    watched.until_color(3, 4);

    for green in 5..=60 {
        watched.write("e.vfx.wgsl", &painted(green)[..200]);
        watched.write("e.vfx.wgsl", painted(green));
    }
    watched.until_color(3, 60);

    fs::remove_dir_all(&watched.root).unwrap();
    watched.until("the folder is missed", |status| status.is_stale);
    fixture().write_to(&watched.root);
    watched.until_color(1, 1);
    watched.write("lib/paint.wgsl", library(7));
    assert_eq!(playback(&watched.until_color(7, 1)).runtime.ticks_run(), paused_at);
}

#[test]
fn what_the_viewer_has_set_stays_through_any_reload() {
    let fixture = fixture().emitter("muted", &spawning(""), burst(1));
    let watched = Watched::open(&fixture, "test.scene.json");
    watched.send(Command::Visibility(Visibility { muted: [(0, "muted".to_owned())].into(), ..Visibility::default() }));
    let camera = *playback(&watched.send(Command::Camera(CameraMove::Orbit(Vec2::X * 0.1)))).runtime.camera();
    assert_ne!(camera.position.x, 0.0);

    fixture.emitter("third", &spawning(""), json!({})).players([json!({}), json!({})]).write_to(&watched.root);
    let status =
        watched.until("both files are reloaded", |status| playback(status).counters.iter().flatten().count() == 6);
    let runtime = &playback(&status).runtime;
    assert_eq!((*runtime.camera(), runtime.is_drawn(0, 1), runtime.is_drawn(1, 1)), (camera, false, true));
}

#[test]
fn a_file_that_is_broken_when_opened_plays_once_it_is_repaired() {
    let watched = Watched::open(&fixture().file("lib/paint.wgsl", "// nothing yet"), "test.scene.json");
    assert!(watched.live.status().playback.is_none());
    watched.write("lib/paint.wgsl", library(5));
    watched.until_color(5, 1);
}

#[test]
fn culling_is_fresh_while_paused_unless_its_camera_is_frozen() {
    let watched = Watched::open(&fixture(), "test.scene.json");
    let is_seen_after = |command| playback(&watched.send(command)).snapshot(0)["emitters"][0]["cameraVisible"] == true;
    assert!(is_seen_after(Command::FreezeCullCamera(true)));
    assert!(is_seen_after(Command::Camera(CameraMove::Pan(Vec2::X * 50.0))));
    assert!(!is_seen_after(Command::FreezeCullCamera(false)));
}

#[test]
fn a_click_raises_an_event_where_it_meets_the_stage() {
    let link = json!({
        "channels": [{ "id": "hit", "capacity": 4, "overflow": "drop-newest" }],
        "events": [{ "id": "mark", "channel": "hit", "subEmitter": "e", "fanOut": 1, "recursionDepth": 1 }],
    });
    let code = module("", "", "if distance(p.position, vec3(1.0, 0.0, 0.0)) > 0.3 { p.alive = 0u; }");
    let scene = json!({ "stage": "studio", "camera": { "position": [1, 4, 2], "target": [1, 2, 1] } });
    let watched = Watched::open(&Fixture::new(&code, link).scene(scene), "test.scene.json");
    watched.send(Command::RaiseEvent { channel: "hit".to_owned(), uv: Vec2::splat(0.5) });
    watched.send(Command::Step(1));
    assert_eq!(playback(&watched.send(Command::Step(1))).counters[0][0].alive, 1);
}

#[test]
fn a_save_that_brings_a_nan_stops_play_on_it() {
    let watched =
        Watched::open(&Fixture::new(&spawning("p.lifetime = 0.2; p.color.a = 0.0;"), rate(60.0)), "test.scene.json");
    let findings = |status: &Status| {
        Some(
            status
                .lab
                .report
                .clone()?
                .ok()?
                .open_findings()
                .map(|finding| finding.kind.to_string())
                .collect::<String>(),
        )
    };
    watched.send(Command::QueryLab(LabQuery {
        report: true,
        alive: Some(EmitterIndex { player: 0, emitter: 0 }),
        order: Some(Default::default()),
        ..LabQuery::default()
    }));
    let playhead =
        watched.until("the Lab reports", |status| findings(status).as_deref() == Some("invisible")).timeline.playhead;

    let id = playhead + 20;
    watched.write(
        "e.vfx.wgsl",
        module("", "p.lifetime = 0.2;", &format!("if p.id == {id}u && p.age > 0.04 {{ p.velocity.x = log(-p.age); }}")),
    );
    watched.until("the Lab reports on the save", |status| findings(status).is_some_and(|kinds| kinds != "invisible"));
    watched.send(Command::Play(true));
    let status = watched.until("it stops", |status| {
        status.fault.is_some() && status.lab.table.as_ref().is_some_and(|table| table.particles.rank_of(id).is_some())
    });
    assert_eq!(
        status.fault.as_ref().unwrap().to_string(),
        format!("`position` of particle {id} is NaN at tick {}", id + 4)
    );
    assert_eq!((status.is_playing, status.timeline.playhead, status.lab.pick.unwrap().id), (false, id + 4, id));

    for _ in 0..2 {
        watched.send(Command::FollowParticle(None));
        watched.send(Command::FollowParticle(status.lab.pick));
        watched.until("the path shows, however often it is picked", |status| status.lab.path.is_some());
    }

    watched.send(Command::save(SaveRequest::Csv(watched.root.join("rows.csv"))));
    assert!(
        fs::read_to_string(watched.root.join("rows.csv"))
            .unwrap()
            .lines()
            .any(|row| row.starts_with(&format!("0,e,{id},")) && row.contains("NaN"))
    );
}

#[test]
fn play_stops_once_on_a_nan_that_the_particle_table_reads_first() {
    let code = module("", "p.lifetime = 1000.0;", "if p.age > 0.1 { p.velocity.x = log(-p.age); }");
    let watched = Watched::open(&Fixture::new(&code, burst(1)), "test.scene.json");
    watched.send(Command::Seek(20));
    let fault_tick = watched.send(Command::GoToFault).timeline.playhead;
    watched.send(Command::Step(-1));
    let alive = Some(EmitterIndex { player: 0, emitter: 0 });
    watched.send(Command::QueryLab(LabQuery { alive, ..LabQuery::default() }));
    // After this pause the table's next readback is due in the first frame, before the polled counters arrive.
    std::thread::sleep(std::time::Duration::from_millis(500));
    watched.send(Command::Play(true));
    let status = watched.until("it stops", |status| status.fault.is_some());
    assert_eq!((status.is_playing, status.timeline.playhead), (false, fault_tick));

    watched.send(Command::Play(true));
    watched.until("it plays on", |status| status.is_playing && status.timeline.playhead > fault_tick + 10);
}

#[test]
fn a_flood_of_saves_ends_on_the_last() {
    let watched = Watched::open(&fixture(), "test.scene.json");
    let before = watched.until_color(1, 1).playback.as_ref().unwrap().pool_bytes;
    for save in 1..=1000 {
        watched.write("e.vfx.wgsl", if save % 3 == 0 { "fn {".to_owned() } else { painted(save) });
        std::thread::sleep(std::time::Duration::from_millis((save % 4).into()));
    }
    assert_eq!(watched.until_color(1, 1000).playback.as_ref().unwrap().pool_bytes, before);
    // As a switch of branch does it: files go, and others come under other names.
    fs::remove_dir_all(watched.root.join("lib")).unwrap();
    fs::remove_file(watched.root.join("e.vfx.wgsl")).unwrap();
    Fixture::new(&painted(7), burst(1)).file("other/colors.wgsl", library(5)).write_to(&watched.root);
    watched.until_color(5, 7);
}

#[test]
fn a_file_that_could_not_be_written_is_a_problem_only_until_the_user_goes_on() {
    let watched = Watched::open(&fixture(), "test.scene.json");
    let status = watched.send(Command::save(SaveRequest::Scene(watched.root.join("gone/a.scene.json"))));
    assert_eq!(status.problems.len(), 1);
    assert_eq!(watched.send(Command::Reload).problems, []);
}

#[test]
fn a_revision_gives_the_same_bits_however_it_arrives() {
    let watched = Watched::open(&fixture(), "test.scene.json");
    let mut documents = Documents::new(&watched.until_color(1, 1).project.clone().unwrap().folder);
    let offset = library(1).find("1.0").unwrap();
    documents.set_literals(
        "lib/paint.wgsl",
        &[LiteralEdit { literal: Literal::parse("1.0", offset..offset + 3).unwrap(), value: 6.0 }],
    );
    watched.send(Command::edit(documents.take_edits().unwrap()));
    watched.until_color(6, 1);
    let captured_hash = || {
        let path =
            watched.send(Command::save(SaveRequest::Repro { note: String::new() })).last_save.clone().unwrap().unwrap();
        Project::open(&path, None).unwrap().load().compiled.unwrap().repro.unwrap().manifest.state_hash.clone()
    };
    let dragged = captured_hash();

    watched.write("lib/paint.wgsl", library(6) + "\n");
    watched.send(Command::edit(Default::default()));
    let status = watched.until("the save shows", |status| {
        playback(status).runtime.compiled_scene().sources["lib/paint.wgsl"].ends_with(b"\n")
    });
    let fresh = fixture()
        .file("lib/paint.wgsl", library(6))
        .at(status.timeline.playhead)
        .timeline_mut()
        .run_mut()
        .state_hash()
        .unwrap();
    assert_eq!([dragged, captured_hash()], [fresh.clone(), fresh]);
}

#[test]
fn an_unpacked_repro_stays_at_its_moment() {
    let watched = Watched::open(&fixture(), "test.scene.json");
    watched.send(Command::Seek(17));
    let saved = |request| watched.send(Command::save(request)).last_save.clone().unwrap().unwrap();
    let opened = |path: &std::path::Path| {
        watched.until("it is open", |status| {
            status.path.as_deref() == Some(path) && !status.is_opening && status.progress.is_none()
        })
    };
    let repro = saved(SaveRequest::Repro { note: String::new() });
    watched.send(Command::open(repro.clone()));
    assert!(opened(&repro).last_save.is_none(), "the save belongs to the project that was left");
    let status = opened(&saved(SaveRequest::Unpack(watched.root.join("unpacked"))));
    assert!(playback(&status).runtime.compiled_scene().repro.is_none());
    assert_eq!((status.is_playing, status.timeline.playhead), (false, 17));
}

#[test]
fn a_panic_is_a_problem_until_the_next_save() {
    let watched = Watched::open(&fixture(), "test.scene.json");
    for (activity, green) in [("cooking", 2), ("building", 3), ("drawing", 4)] {
        watched.write("e.vfx.wgsl", format!("{}// This test panics while {activity}.", painted(9)));
        let status = watched.until("the panic is reported", |status| !status.problems.is_empty());
        assert_eq!(status.problems[0].code, Code::InternalError, "{activity}");
        watched.write("e.vfx.wgsl", painted(green));
        watched.until_color(1, green);
    }
}

#[test]
fn the_third_lost_device_in_a_minute_waits_for_play() {
    let watched = Watched::open_on(Device::headless().unwrap().into(), &fixture(), "test.scene.json");
    let device = |status: &Status| Some(status.playback.as_ref()?.picture.as_ref()?.gpu.clone());
    for _ in 0..2 {
        let lost = device(&watched.live.status()).unwrap();
        watched.send(Command::LoseDevice);
        watched.until("it recovers", |status| device(status).is_some_and(|now| !now.is_same_device(&lost)));
    }
    watched.send(Command::Play(true));
    watched.send(Command::LoseDevice);
    let is_halted = |status: &Status| status.problems.iter().any(|problem| problem.code == Code::DeviceLost);
    let status = watched.until("it pauses", is_halted);
    assert!(!status.is_playing && status.problems[0].message.contains("test.scene.json"));

    watched.live.take_events();
    watched.write("e.vfx.wgsl", painted(5));
    eventually("the save is read", || {
        watched.live.take_events().into_iter().find(|event| matches!(event, Event::FilesChanged))
    });
    let status = watched.live.status();
    assert!(is_halted(&status) && device(&status).is_none());
    watched.send(Command::Play(true));
    watched.until("the edit plays", |status| status.is_playing && !is_halted(status) && color(status) == Some([1, 5]));
}

#[test]
fn a_camera_move_without_a_size_leaves_the_camera_as_it_was() {
    let watched = Watched::open(&fixture(), "test.scene.json");
    let before = *playback(&watched.until_color(1, 1)).runtime.camera();
    let endless = Vec2::new(f32::INFINITY, f32::NAN);
    for motion in [CameraMove::Orbit(endless), CameraMove::Pan(endless), CameraMove::Zoom(f32::NAN)] {
        assert_eq!(*playback(&watched.send(Command::Camera(motion))).runtime.camera(), before);
    }
}

#[test]
fn a_gpu_error_reaches_only_the_thread_that_caused_it() {
    let gpu = CONTEXT.gpu();
    gpu.buffer("invalid", 256, wgpu::BufferUsages::empty());
    std::thread::scope(|scope| scope.spawn(|| gpu.check()).join()).unwrap().unwrap();
    assert_eq!(gpu.check().unwrap_err().code, Code::GpuFailed);
    gpu.check().unwrap();
}

#[test]
fn an_edit_is_answered_only_once_it_is_on_screen() {
    let watched = Watched::open(&fixture(), "test.scene.json");
    let mut documents = Documents::new(&watched.until_color(1, 1).project.clone().unwrap().folder);
    let (on_shown, shown) = std::sync::mpsc::channel();
    documents.set("Type", "e.vfx.wgsl", "fn {");
    watched.send(Command::Edit { edits: documents.take_edits().unwrap(), on_shown: Some(on_shown) });
    watched.until("the mistake is found", |status| status.is_stale);
    watched.send(Command::Play(false));
    assert!(shown.try_recv().is_err());

    documents.set("Type", "e.vfx.wgsl", &painted(3));
    watched.send(Command::edit(documents.take_edits().unwrap()));
    eventually("the edit is answered", || shown.try_recv().ok());
    assert_eq!(color(&watched.live.status()), Some([1, 3]));
}

#[test]
fn a_reload_on_a_device_that_has_just_been_lost_does_not_panic() {
    let context = GpuContext::new(&Device::headless().unwrap());
    let mut session = play(&context, fixture().compile(), 2);
    let prepared = context.prepare_to_draw(fixture().compile()).unwrap();
    context.gpu().simulate_device_loss();
    session.reload(prepared).unwrap();
    session.seek(2).unwrap();
    assert!(session.timeline().recoveries() == 1 && session.timeline().run().alive() > 0);
}

#[test]
fn a_paused_viewport_shows_the_distance_field_once_it_is_built() {
    let watched = Watched::open(&fixture().scene(json!({ "stage": "studio" })), "test.scene.json");
    let pixels = |status: &Status| playback(status).picture.as_ref().unwrap().read().unwrap();
    let shaded = pixels(&watched.send(Command::Step(1)));
    let settings = DebugSettings { view: DebugView::DistanceField, ..DebugSettings::default() };
    watched.send(Command::DebugView { settings, fit_range: false });
    watched.until("the field is drawn", |status| pixels(status) != shaded);
}

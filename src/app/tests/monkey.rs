//! Clicks, drags and types at random through the panels, with a session behind them. Nothing may panic or end in an
//! internal error, and Undo must bring back every file.
//!
//! The gestures are seeded, and `FUZZ_SECONDS` and `FUZZ_SEED` work as for the fuzzers. The session runs on its own
//! thread as it does in the window, so what is under the pointer can differ between runs. A failure prints the gestures.

use std::path::Path;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Role, TextureId, vec2};
use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable},
};
use fastrand::Rng;
use glam::UVec2;
use strum::VariantArray;
use tempfile::TempDir;

use super::{builder, editing::CONTEXT, editor_showing};
use crate::{
    app::{actions::Action, dock::Pane, editor::Editor, panels::ViewportTextures},
    live::{Command, CostQuery, Live},
    project::create_files,
    tests::{
        fuzz::{assert_is_users_mistake, sample_files, seeds},
        kit::eventually,
    },
};

/// The size of every picture, since the software driver is slow.
const PICTURE_SIZE: UVec2 = UVec2::new(48, 32);
const GESTURES_PER_SEED: usize = 8;
const TYPED: [&str; 14] =
    ["0", "1", "-1", "0.001", "3", "17", "1e39", "NaN", "1,5", "", " ", "puffs", "größe 火", "\"{"];
const KEYS: [Key; 7] =
    [Key::Enter, Key::Escape, Key::Tab, Key::Delete, Key::Backspace, Key::ArrowDown, Key::ArrowRight];
/// The panes that are visited first. They have the most controls.
const BUSIEST_PANES: [Pane; 6] = [Pane::Tweak, Pane::Inspector, Pane::Bake, Pane::Cost, Pane::Lab, Pane::Timeline];

struct Monkey {
    harness: Harness<'static, (Editor, Live)>,
    _folder: TempDir,
    rng: Rng,
}

/// Returns the command as it is sent to the session, or `None` if it would reach outside the test.
fn confined(command: Command, scene: &Path) -> Option<Command> {
    Some(match command {
        // An export goes to a typed path, and other tests share the device.
        Command::Export(_) | Command::LoseDevice => return None,
        Command::Open { .. } => Command::open(scene.to_owned()),
        Command::Viewport(size) => Command::Viewport(size.map(|_| PICTURE_SIZE)),
        Command::QueryLab(mut query) => {
            query.cost = query.cost.map(|cost| CostQuery { size: PICTURE_SIZE, ..cost });
            Command::QueryLab(query)
        }
        other => other,
    })
}

impl Monkey {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        create_files(folder.path(), &sample_files("tour")).unwrap();
        let (live, scene) = (Live::start(CONTEXT.clone(), || ()), folder.path().join("tour.scene.json"));
        live.send(Command::open(scene.clone()));
        let frame = move |ui: &mut egui::Ui, (editor, live): &mut (Editor, Live)| {
            live.take_events().into_iter().for_each(|event| editor.handle_event(event));
            let (status, texture) = (live.status(), Some(TextureId::User(0)));
            status.problems.iter().for_each(assert_is_users_mistake);
            editor.ui(ui, &status, ViewportTextures { live: texture, pinned: texture, tick_rates: [texture; _] });
            let commands = editor.take_commands().into_iter();
            commands.filter_map(|command| confined(command, &scene)).for_each(|command| live.send(command));
        };
        let state = (editor_showing(Pane::Tweak, Default::default()), live);
        let harness = builder().with_step_dt(0.1).build_ui_state(frame, state);
        let mut monkey = Self { harness, _folder: folder, rng: Rng::with_seed(0) };
        eventually("the scene is drawn", || {
            monkey.harness.step();
            monkey.harness.state().1.status().playback.as_ref()?.picture.as_ref().map(drop)
        });
        monkey
    }

    /// Runs one frame with these events.
    fn frame(&mut self, events: impl IntoIterator<Item = Event>) {
        self.harness.input_mut().events.extend(events);
        self.harness.step();
    }

    fn press(&mut self, key: Key, modifiers: Modifiers) {
        self.frame([true, false].map(|pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        }));
    }

    /// Presses a button at the first place, moves over the others and lets go.
    fn drag(&mut self, button: PointerButton, places: &[Pos2]) {
        let event = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        self.frame([Event::PointerMoved(places[0])]);
        self.frame([event(places[0], true)]);
        places[1..].iter().for_each(|place| self.frame([Event::PointerMoved(*place)]));
        self.frame([event(places[places.len() - 1], false)]);
    }

    /// Chooses a control, most often one of `pane` or of an open menu. Returns its role, its label and a place on it.
    fn any_control(&mut self, pane: Pane) -> (Role, String, Pos2) {
        let tiles = &self.harness.state_mut().0.settings.layouts.tree().tiles;
        let area = tiles.find_pane(&pane).and_then(|tile| tiles.rect(tile)).filter(|_| self.rng.u8(..5) > 0);
        let context = &self.harness.ctx;
        let floats = |place| context.layer_id_at(place).is_some_and(|layer| layer.order == egui::Order::Foreground);
        let controls = self.harness.root().children_recursive().filter_map(|node| {
            let control = node.accesskit_node();
            let is_passive = [Role::Label, Role::TextRun, Role::GenericContainer].contains(&control.role());
            let rect = control.bounding_box().filter(|_| !is_passive).map(|_| node.rect())?;
            context.content_rect().contains(rect.center()).then(|| (control.role(), control.label(), rect))
        });
        let all: Vec<_> = controls.collect();
        let among =
            |is_wanted: &dyn Fn(Pos2) -> bool| Vec::from_iter(all.iter().filter(|one| is_wanted(one.2.center())));
        let groups = [among(&floats), among(&|place| area.is_some_and(|area| area.contains(place))), among(&|_| true)];
        let (role, label, rect): &(_, _, Rect) = groups.into_iter().find_map(|group| self.rng.choice(group)).unwrap();
        (*role, label.clone().unwrap_or_default(), rect.lerp_inside(vec2(self.rng.f32(), self.rng.f32())))
    }

    fn gesture(&mut self, pane: Pane) {
        let ((role, label, place), kind) = (self.any_control(pane), self.rng.u8(..16));
        let takes_text = [Role::SpinButton, Role::TextInput, Role::MultilineTextInput].contains(&role);
        print!("{role:?} {label:.40?} at {place}: ");
        match kind {
            0 => {
                let key = KEYS[self.rng.usize(..KEYS.len())];
                println!("press {key:?}");
                self.press(key, Modifiers::NONE);
            }
            1 | 2 => {
                let shortcuts = Vec::from_iter(Action::VARIANTS.iter().filter_map(|action| action.info().shortcut));
                let shortcut = self.rng.choice(shortcuts).unwrap();
                println!("press {shortcut:?}");
                self.press(shortcut.logical_key, shortcut.modifiers);
            }
            3 => {
                println!("right-click");
                self.drag(PointerButton::Secondary, &[place]);
            }
            4 | 5 => {
                let delta = vec2(0.0, self.rng.f32() * 1200.0 - 700.0);
                println!("scroll by {delta}");
                let (unit, phase, source) =
                    (egui::MouseWheelUnit::Point, egui::TouchPhase::Move, egui::MouseWheelSource::Wheel);
                self.frame([Event::PointerMoved(place)]);
                self.frame([Event::MouseWheel { unit, delta, phase, source, modifiers: Modifiers::NONE }]);
            }
            6..9 => {
                let way = (vec2(self.rng.f32(), self.rng.f32()) - vec2(0.5, 0.5)) * 600.0;
                println!("drag by {way}");
                self.drag(PointerButton::Primary, &[place, place + way * 0.3, place + way]);
            }
            _ => {
                let text = TYPED[self.rng.usize(..TYPED.len())];
                println!("click{}", if takes_text { format!(" and type {text:?}") } else { String::new() });
                self.drag(PointerButton::Primary, &[place]);
                if takes_text && !self.asks_for_folder() {
                    self.frame([]);
                    self.frame([Event::Text(text.to_owned())]);
                    self.press(Key::Enter, Modifiers::NONE);
                }
            }
        }
        self.frame([]);
        // This dialog writes to whatever folder is typed into it.
        while self.asks_for_folder() {
            self.press(Key::Escape, Modifiers::NONE);
        }
        let failure = self.harness.query_all_by_label_contains("Emberscope failed while").next();
        assert!(failure.is_none(), "{failure:?}");
    }

    fn asks_for_folder(&self) -> bool {
        self.harness.query_all_by_label("In the folder").next().is_some()
    }

    /// Undoes every step, and checks that the files have their first text again.
    fn undo_all(&mut self) {
        let documents = &mut self.harness.state_mut().0.editing.documents;
        while documents.can_undo() {
            documents.undo();
        }
        // Opening the project again ends its history, so a file that was saved before that cannot be restored.
        for (path, first) in sample_files("tour") {
            let is_restored = documents.drafts().get(&path).is_none_or(|draft| *draft == first);
            assert!(
                is_restored || documents.stored_text(&path).unwrap().as_bytes() != &*first,
                "{path} is not restored"
            );
        }
    }
}

#[test]
fn random_gestures_never_panic_and_can_be_undone() {
    let mut monkey = Monkey::new();
    let panes = [&BUSIEST_PANES[..], &BUSIEST_PANES[..2], Pane::VARIANTS, &BUSIEST_PANES[..2]].concat();
    for seed in seeds(BUSIEST_PANES.len() as u64) {
        let pane = panes[seed as usize % panes.len()];
        println!("Seed {seed}, in {pane}");
        monkey.rng = Rng::with_seed(seed);
        monkey.harness.state_mut().0.settings.layouts.reveal(pane);
        monkey.frame([]);
        (0..GESTURES_PER_SEED).for_each(|_| monkey.gesture(pane));
        // A long run starts afresh after each round of the panes, before it has deleted all that there is to edit.
        if (seed as usize + 1).is_multiple_of(panes.len()) {
            monkey.undo_all();
            monkey = Monkey::new();
        }
    }
    monkey.undo_all();
}

//! Handles actions. The match has no catch-all arm, so a new action does not compile until it is handled here.

use strum::VariantArray;

use super::{Editor, modals::Prompt, scene_changes::frame_command};
use crate::{
    app::{
        actions::Action,
        dialogs::Dialog,
        dock::{Pane, Workspace},
        panels::{FitTarget, Selection, Toggle, Tool},
        prompts::Palette,
        system,
    },
    edit::{Change, ChangedRange, Documents, SceneChange},
    effect::source::{self, EnvironmentKind, Input, Lighting, RandomStream},
    live::{CameraMove, Command, Playback, SaveRequest, Status},
    project::presets,
    session::{StageChoice, Visibility},
};

/// A loop that starts at the playhead is at least this long, unless it has an end already.
const MIN_LOOP_TICKS: u32 = 60;

impl Editor {
    pub(super) fn handle_action(&mut self, action: Action, status: &Status, context: &egui::Context) {
        let (playback, timeline, selection) = (status.playback.as_ref(), &status.timeline, self.selection);
        let toggled =
            |toggle: Toggle| playback.map(|playback| Command::Visibility(toggle.toggled(playback, selection)));
        let stepped = |forwards| playback.map(|playback| selection.stepped(&playback.runtime, forwards));
        let if_loaded = |command| playback.map(|_| command);
        match action {
            Action::NewEffect => {
                let empty = presets::PresetCopy { preset: presets::EMPTY.to_owned(), ..Default::default() };
                self.ask_for_new_effect(empty, status, None);
            }
            Action::OpenFile => self.dialogs.show(Dialog::OpenFile, context),
            Action::OpenFolder => self.dialogs.show(Dialog::OpenFolder, context),
            Action::AddModel => self.dialogs.show(Dialog::AddModel, context),
            Action::AddPanorama => self.dialogs.show(Dialog::AddPanorama, context),
            Action::Save => self.save(status, None),
            Action::Revert => {
                self.editing.documents.revert();
                self.awaited_item = None;
            }
            Action::Export => self.settings.layouts.reveal(Pane::Export),
            Action::Bake => self.settings.layouts.reveal(Pane::Bake),
            Action::ExportPack => self.dialogs.show(Dialog::SavePack(selection.player), context),
            Action::Reload => self.commands.push(Command::Reload),
            Action::SaveScene => {
                let folder = playback.and_then(|playback| playback.runtime.compiled_scene().location.clone());
                self.dialogs.show(Dialog::SaveScene(folder), context);
            }
            Action::Capture => {
                self.commands.push(Command::save(SaveRequest::Repro { note: self.panels.note.clone() }));
                self.settings.layouts.reveal(Pane::Repro);
            }
            Action::Unpack => self.dialogs.show(Dialog::Unpack, context),
            Action::SaveCsv => self.dialogs.show(Dialog::SaveCsv, context),
            Action::Quit => self.request_quit(),

            Action::Undo => self.step_history(Documents::undo, context),
            Action::Redo => self.step_history(Documents::redo, context),
            Action::Palette => self.prompt = Some(Prompt::Palette(Palette::default())),
            Action::Find => {
                self.settings.layouts.reveal(Pane::Code);
                self.panels.code.find.open(false);
            }
            Action::GoToLine => {
                self.settings.layouts.reveal(Pane::Code);
                self.panels.code.find.open(true);
            }
            Action::AddEmitter => self.change(selection, &Change::AddEmitter, status),
            Action::Duplicate if selection.model.is_some() => self.duplicate_model(status),
            Action::Duplicate => {
                let change = selection.renderer.map_or(Change::DuplicateEmitter, Change::DuplicateRenderer);
                self.change_selected_emitter(&change, status);
            }
            Action::Delete => match scene_deletion(selection, status) {
                Some(change) => self.change_scene(&change, status),
                None => self.change_selected_emitter(&deletion(selection), status),
            },
            Action::FitBounds => {
                self.fit(FitTarget::Bounds, status);
                self.settings.shows_bounds = true;
            }
            Action::FitCapacity => self.fit(FitTarget::Capacity, status),
            Action::MoveTool => self.toggle_tool(Tool::Move),
            Action::RotateTool => self.toggle_tool(Tool::Rotate),
            Action::ScaleTool => self.toggle_tool(Tool::Scale),
            Action::PickBone => self.is_picking_bone = !self.is_picking_bone && selection.model.is_none(),

            Action::TogglePlay => self.commands.push(Command::Play(!status.is_playing)),
            Action::Step => self.commands.extend(if_loaded(Command::Step(1))),
            Action::StepBack => self.commands.extend(if_loaded(Command::Step(-1))),
            Action::Rewind => self.commands.extend(if_loaded(Command::Seek(0))),
            Action::Restart => self.commands.extend(if_loaded(for_all_players(source::Action::Restart))),
            Action::Replay => self.commands.extend(if_loaded(for_all_players(source::Action::Replay))),
            Action::NextSeed => self.commands.extend(playback.and_then(next_seed)),
            Action::ForgeaxRandoms => self.commands.extend(playback.map(toggle_random_stream)),
            Action::AutoLoop => self.commands.push(Command::AutoLoop(!status.auto_loop)),
            Action::LoopFromHere => {
                let start = timeline.playhead;
                let end = timeline.loop_range.as_ref().map(|range| range.end).filter(|end| *end > start);
                let end = end.unwrap_or(timeline.furthest.max(start + MIN_LOOP_TICKS));
                self.commands.push(Command::LoopRange(Some(start..end)));
            }
            Action::LoopToHere => {
                let end = timeline.playhead;
                let start = timeline.loop_range.as_ref().map(|range| range.start).filter(|start| *start < end);
                self.commands.push(Command::LoopRange(Some(start.unwrap_or(0)..end)));
            }
            Action::ClearLoop => self.commands.push(Command::LoopRange(None)),
            Action::PauseOnFault => self.commands.push(Command::PauseOnFault(!status.pauses_on_fault)),
            Action::ClearRecording => self.commands.push(Command::DeleteInputs(timeline.inputs.entries().to_vec())),
            Action::LoseDevice => self.commands.extend(if_loaded(Command::LoseDevice)),

            Action::SelectNext => self.next_selection = stepped(true),
            Action::SelectPrevious => self.next_selection = stepped(false),
            Action::Mute => self.commands.extend(toggled(Toggle::Mute)),
            Action::Isolate => self.commands.extend(toggled(Toggle::Isolate)),
            Action::Hide => self.commands.extend(toggled(Toggle::Hide)),
            Action::ShowAll => self.commands.extend(if_loaded(Command::Visibility(Visibility::default()))),

            Action::Frame => self.commands.extend(playback.map(|playback| frame_command(selection, playback))),
            Action::NextLighting => self.commands.extend(playback.map(next_lighting)),
            Action::ToggleStage => self.commands.extend(playback.map(toggle_stage)),
            Action::ToggleBounds => self.settings.shows_bounds ^= true,
            Action::ToggleFields => self.settings.shows_fields ^= true,
            Action::FreezeCull => {
                self.commands
                    .extend(playback.map(|playback| Command::FreezeCullCamera(!playback.is_cull_camera_frozen)));
            }
            Action::FollowCamera => self.commands.extend(playback.map(toggle_recorded_camera)),
            Action::Pin => {
                self.commands.push(Command::Pin(status.comparison.is_none()));
                self.settings.layouts.reveal(Pane::Compare);
            }
            Action::SideBySide => self.settings.is_side_by_side ^= true,
            Action::CompareTickRates => self.commands.push(Command::CompareTickRates(status.tick_rates.is_none())),
            Action::Design => self.settings.layouts.current = Workspace::Design,
            Action::Code => self.settings.layouts.current = Workspace::Code,
            Action::Debug => self.settings.layouts.current = Workspace::Debug,
            Action::ResetLayout => self.settings.layouts.reset(),
            Action::CopySystemInformation => context.copy_text(system::information(&self.adapter)),
        }
    }

    /// Undoes or redoes one step, and shows the place that has changed in the Code panel.
    fn step_history(&mut self, step: fn(&mut Documents) -> Option<ChangedRange>, context: &egui::Context) {
        if let Some(changed) = step(&mut self.editing.documents) {
            self.panels.code.reveal_change(changed, context);
        }
        self.editing.typed_at = None;
        self.awaited_item = None;
    }

    fn change_selected_emitter(&mut self, change: &Change, status: &Status) {
        if self.selection.emitter.is_some() {
            self.change(self.selection, change, status);
        }
    }

    fn fit(&mut self, target: FitTarget, status: &Status) {
        if let Some(effect) = self.selection.effect(status, &self.editing.documents) {
            self.editing.fitting.start(effect, self.selection, target, &mut self.commands);
        }
    }

    fn toggle_tool(&mut self, tool: Tool) {
        self.tool = Some(tool).filter(|tool| self.tool != Some(*tool));
    }
}

/// Returns the change that deletes the innermost thing that is selected.
fn deletion(selection: Selection) -> Change {
    let part = selection.renderer.map(Change::DeleteRenderer).or(selection.field.map(Change::DeleteForceField));
    part.unwrap_or(Change::DeleteEmitter)
}

/// Returns the change that deletes the selected model or player, if one that can be deleted is selected.
fn scene_deletion(selection: Selection, status: &Status) -> Option<SceneChange> {
    let model = selection.scene_model(status).map(|placed| SceneChange::DeleteModel { id: placed.source.id.clone() });
    model.or(selection.is_spare_player(status).then_some(SceneChange::DeletePlayer { player: selection.player }))
}

fn for_all_players(action: source::Action) -> Command {
    Command::Input(Input::Player(None, action))
}

fn next_seed(playback: &Playback) -> Option<Command> {
    Some(Command::Seed(playback.runtime.players().first()?.seed.wrapping_add(1)))
}

fn toggle_random_stream(playback: &Playback) -> Command {
    Command::EntryRandom(match playback.runtime.compiled_scene().has_forgeax_randoms() {
        true => RandomStream::Emberscope,
        false => RandomStream::Forgeax,
    })
}

fn next_lighting(playback: &Playback) -> Command {
    let next = Lighting::VARIANTS[(playback.environment.lighting as usize + 1) % Lighting::VARIANTS.len()];
    Command::Stage(StageChoice { lighting: Some(next), ..playback.stage_choice })
}

fn toggle_stage(playback: &Playback) -> Command {
    let other = if playback.environment.kind == EnvironmentKind::Studio {
        EnvironmentKind::None
    } else {
        EnvironmentKind::Studio
    };
    Command::Stage(StageChoice { kind: Some(other), ..playback.stage_choice })
}

fn toggle_recorded_camera(playback: &Playback) -> Command {
    // Any camera move ends the following, and a zoom by 1 does so without changing the view.
    if playback.follows_recorded_camera {
        Command::Camera(CameraMove::Zoom(1.0))
    } else {
        Command::FollowRecordedCamera
    }
}

//! Carries out each action.

use strum::VariantArray;

use super::{
    actions::Action,
    desk::Desk,
    dialogs::Dialog,
    dock::{Pane, Workspace},
    panels::{FitTarget, Selection, Toggle, Tool},
    prompts::{Leave, Palette, Prompt},
};
use crate::{
    edit::Change,
    live::{CameraMove, Command, Playback, Status},
    project::presets,
    session::{StageChoice, Visibility},
    source::{self, Input, Lighting, RandomStream, StageKind},
};

impl Desk {
    pub(super) fn act(&mut self, action: Action, status: &Status, context: &egui::Context) {
        match action {
            Action::OpenFile => self.dialogs.ask(Dialog::OpenFile, context),
            Action::OpenFolder => self.dialogs.ask(Dialog::OpenFolder, context),
            Action::NewEffect => self.ask_for_new_effect(
                presets::Copy { preset: presets::EMPTY.to_owned(), ..Default::default() },
                status,
                None,
            ),
            Action::Save => self.save(status, None),
            Action::Revert => self.editing.documents.revert(),
            Action::Export => self.settings.layouts.reveal(Pane::Export),
            Action::Undo | Action::Redo => {
                let documents = &mut self.editing.documents;
                let changed = if action == Action::Undo { documents.undo() } else { documents.redo() };
                if let Some((path, bytes)) = changed {
                    self.panels.code.follow(path, bytes, context);
                }
                self.editing.typed_at = None;
            }
            Action::Palette => self.prompt = Some(Prompt::Palette(Palette::default())),
            Action::Find | Action::GoToLine => {
                self.settings.layouts.reveal(Pane::Code);
                self.panels.code.find.open(action == Action::GoToLine);
            }
            Action::AddEmitter => self.change(self.selection, &Change::AddEmitter, status),
            Action::Duplicate | Action::Delete => {
                let Selection { emitter, renderer, field, .. } = self.selection;
                let change = match (action, renderer, field) {
                    (Action::Duplicate, Some(at), _) => Change::DuplicateRenderer(at),
                    (Action::Duplicate, ..) => Change::DuplicateEmitter,
                    (_, Some(at), _) => Change::DeleteRenderer(at),
                    (_, _, Some(at)) => Change::DeleteForceField(at),
                    _ => Change::DeleteEmitter,
                };
                if emitter.is_some() {
                    self.change(self.selection, &change, status);
                }
            }
            Action::FitBounds | Action::FitCapacity => {
                let target = if action == Action::FitBounds { FitTarget::Bounds } else { FitTarget::Capacity };
                let effect = self.selection.effect(status, &self.editing.documents);
                if let Some(effect) = effect {
                    self.editing.start_fitting(effect, self.selection, target);
                }
                self.settings.shows_bounds |= action == Action::FitBounds;
            }
            Action::MoveTool => self.toggle_tool(Tool::Move),
            Action::TurnTool => self.toggle_tool(Tool::Turn),
            Action::ScaleTool => self.toggle_tool(Tool::Scale),
            Action::Design => self.settings.layouts.current = Workspace::Design,
            Action::Code => self.settings.layouts.current = Workspace::Code,
            Action::Debug => self.settings.layouts.current = Workspace::Debug,
            Action::SaveScene => self.dialogs.ask(
                Dialog::SaveScene(
                    status.playback.as_ref().and_then(|playback| playback.runtime.show().location.clone()),
                ),
                context,
            ),
            Action::ExportPack => self.dialogs.ask(Dialog::SavePack(self.selection.player), context),
            Action::SaveCsv => self.dialogs.ask(Dialog::SaveCsv, context),
            Action::PauseOnFault => self.commands.push(Command::PauseOnFault(!status.pauses_on_fault)),
            Action::Unpack => self.dialogs.ask(Dialog::Unpack, context),
            Action::Capture => {
                self.commands.push(Command::Capture(self.panels.note.clone()));
                self.settings.layouts.reveal(Pane::Repro);
            }
            Action::Pin => {
                self.commands.push(Command::Pin(status.compared.is_none()));
                self.settings.layouts.reveal(Pane::Compare);
            }
            Action::SideBySide => self.settings.is_side_by_side ^= true,
            Action::LoopFromHere | Action::LoopToHere | Action::ClearLoop => {
                let (here, old) = (status.timeline.playhead, status.timeline.loop_range.clone());
                self.commands.push(Command::LoopRange(match action {
                    Action::LoopFromHere => Some(
                        here..old
                            .map(|old| old.end)
                            .filter(|end| *end > here)
                            .unwrap_or(status.timeline.furthest.max(here + 60)),
                    ),
                    Action::LoopToHere => {
                        Some(old.map(|old| old.start).filter(|start| *start < here).unwrap_or(0)..here)
                    }
                    _ => None,
                }));
            }
            Action::ClearRecording => self.commands.push(Command::Delete(status.timeline.inputs.entries().to_vec())),
            Action::Quit => self.ask_to_leave(Leave::Quit),
            Action::ToggleBounds => self.settings.shows_bounds ^= true,
            Action::ToggleFields => self.settings.shows_fields ^= true,
            Action::ResetLayout => self.settings.layouts.reset(),
            Action::Reload => self.commands.push(Command::Reload),
            Action::TogglePlay => self.commands.push(Command::Play(!status.is_playing)),
            Action::AutoLoop => self.commands.push(Command::AutoLoop(!status.auto_loop)),
            _ => {
                let command = status.playback.as_ref().and_then(|playback| self.act_on_playback(action, playback));
                self.commands.extend(command);
            }
        }
    }

    fn toggle_tool(&mut self, tool: Tool) {
        self.tool = Some(tool).filter(|tool| self.tool != Some(*tool));
    }

    fn act_on_playback(&mut self, action: Action, playback: &Playback) -> Option<Command> {
        let choice = playback.stage_choice;
        let toggled = |toggle: Toggle| Some(Command::Visibility(toggle.applied(playback, self.selection)));
        match action {
            Action::Step => Some(Command::Step(1)),
            Action::StepBack => Some(Command::Step(-1)),
            Action::FollowCamera => Some(if playback.follows_recorded_camera {
                Command::Camera(CameraMove::Zoom(1.0))
            } else {
                Command::FollowRecordedCamera
            }),
            Action::ForgeaxRandoms => Some(Command::Random(Some(match playback.runtime.show().scene.random {
                RandomStream::Forgeax => RandomStream::Emberscope,
                RandomStream::Emberscope => RandomStream::Forgeax,
            }))),
            Action::LoseDevice => Some(Command::LoseDevice),
            Action::Rewind => Some(Command::Seek(0)),
            Action::Restart => Some(Command::Input(Input::Player(None, source::Action::Restart))),
            Action::Replay => Some(Command::Input(Input::Player(None, source::Action::Replay))),
            Action::NextSeed => Some(Command::Seed(playback.runtime.players().first()?.seed.wrapping_add(1))),
            Action::Frame => Some(Command::Camera(CameraMove::Frame)),
            Action::FreezeCull => Some(Command::FreezeCullCamera(!playback.is_cull_camera_frozen)),
            Action::NextLighting => {
                let next = Lighting::VARIANTS[(playback.stage.lighting as usize + 1) % Lighting::VARIANTS.len()];
                Some(Command::Stage(StageChoice { lighting: Some(next), ..choice }))
            }
            Action::ToggleStage => {
                let other = if playback.stage.kind == StageKind::Studio { StageKind::None } else { StageKind::Studio };
                Some(Command::Stage(StageChoice { kind: Some(other), ..choice }))
            }
            Action::Mute => toggled(Toggle::Mute),
            Action::Isolate => toggled(Toggle::Isolate),
            Action::Hide => toggled(Toggle::Hide),
            Action::ShowAll => Some(Command::Visibility(Visibility::default())),
            Action::SelectNext | Action::SelectPrevious => {
                self.coming_selection =
                    Some((self.selection.stepped(&playback.runtime, action == Action::SelectNext), 0));
                None
            }
            _ => unreachable!("`act` handles the actions that need nothing to be playing"),
        }
    }
}

//! Everything that a menu, a button or a key can ask for, with its one label, icon and shortcut.

use egui::{Color32, Key, KeyboardShortcut, Modifiers, Response, RichText, Ui};
use egui_material_icons::{MaterialIcon, icons::*};

use super::{theme, widgets};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Action {
    // Those with Shift come first, because a shortcut without it matches either way.
    OpenFolder,
    Replay,
    LoseDevice,
    SaveScene,
    Capture,
    Unpack,
    Pin,
    SideBySide,
    StepBack,
    LoopFromHere,
    LoopToHere,
    ClearLoop,
    ClearRecording,
    FollowCamera,
    OpenFile,
    CopyPreset,
    Reload,
    Quit,
    TogglePlay,
    Step,
    Restart,
    Rewind,
    AutoLoop,
    NextSeed,
    Frame,
    NextLighting,
    ToggleStage,
    ToggleBounds,
    ToggleFields,
    FreezeCull,
    SelectNext,
    SelectPrevious,
    Mute,
    Isolate,
    Hide,
    ShowAll,
    PauseOnFault,
    SaveCsv,
    ResetLayout,
}

pub struct About {
    pub label: &'static str,
    pub help: &'static str,
    pub icon: MaterialIcon,
    pub shortcut: Option<KeyboardShortcut>,
}

impl Action {
    pub fn about(self) -> About {
        let key = |key| Some(KeyboardShortcut::new(Modifiers::NONE, key));
        let with = |modifiers, key| Some(KeyboardShortcut::new(modifiers, key));
        let (label, help, icon, shortcut) = match self {
            Self::OpenFile => (
                "Open file…",
                "An effect, a module, a scene or a cooked program. You can also drop one here.",
                ICON_FILE_OPEN,
                with(Modifiers::COMMAND, Key::O),
            ),
            Self::OpenFolder => (
                "Open folder…",
                "Lists every effect and scene under it.",
                ICON_FOLDER_OPEN,
                with(Modifiers::COMMAND | Modifiers::SHIFT, Key::O),
            ),
            Self::CopyPreset => (
                "Make an editable copy…",
                "Writes this preset's files to a folder, and opens them.",
                ICON_EDIT,
                with(Modifiers::COMMAND, Key::N),
            ),
            Self::Reload => {
                ("Reload", "Reads the files again. Saving one does this by itself.", ICON_REFRESH, key(Key::F5))
            }
            Self::Quit => ("Quit", "Closes the window.", ICON_CLOSE, with(Modifiers::COMMAND, Key::Q)),
            Self::TogglePlay => {
                ("Play or pause", "Pausing freezes time, and playing resumes it.", ICON_PLAY_ARROW, key(Key::Space))
            }
            Self::Step => ("Step", "Pauses and runs one tick.", ICON_CHEVRON_RIGHT, key(Key::Period)),
            Self::Restart => ("Restart", "Starts every player again.", ICON_REPLAY, key(Key::R)),
            Self::Replay => (
                "Replay",
                "Restarts with the default parameters.",
                ICON_SETTINGS_BACKUP_RESTORE,
                with(Modifiers::SHIFT, Key::R),
            ),
            Self::Rewind => ("Rewind", "Goes back to tick 0.", ICON_SKIP_PREVIOUS, key(Key::Home)),
            Self::AutoLoop => {
                ("Auto-loop", "Starts a one-shot effect again when it has played out.", ICON_REPEAT, key(Key::L))
            }
            Self::NextSeed => ("Next seed", "Restarts with other randoms.", ICON_CASINO, key(Key::N)),
            Self::Frame => ("Frame", "Fits the particles into view.", ICON_CENTER_FOCUS_STRONG, key(Key::F)),
            Self::NextLighting => (
                "Next lighting",
                "Day, dusk or night. An effect must read on bright and on dark.",
                ICON_WB_TWILIGHT,
                key(Key::T),
            ),
            Self::ToggleStage => ("Stage", "Shows the studio, or plain black.", ICON_GRID_ON, key(Key::G)),
            Self::ToggleBounds => {
                ("Bounds", "Draws each emitter's bounds; grey ones are culled.", ICON_DEPLOYED_CODE, key(Key::B))
            }
            Self::ToggleFields => ("Force fields", "Draws each force field.", ICON_AIR, key(Key::V)),
            Self::FreezeCull => (
                "Freeze cull camera",
                "Culling keeps the present view, so that you can fly out and watch it act.",
                ICON_AC_UNIT,
                key(Key::C),
            ),
            Self::SelectNext => {
                ("Select next emitter", "Moves down the outliner.", ICON_ARROW_DOWNWARD, key(Key::CloseBracket))
            }
            Self::SelectPrevious => {
                ("Select previous emitter", "Moves up the outliner.", ICON_ARROW_UPWARD, key(Key::OpenBracket))
            }
            Self::Mute => ("Mute", "It neither ticks nor draws, and its clock stops.", ICON_VOLUME_OFF, key(Key::M)),
            Self::Isolate => {
                ("Isolate", "Mutes all others. A sub-emitter's parents run on unseen.", ICON_ADJUST, key(Key::I))
            }
            Self::Hide => ("Hide", "It keeps simulating, but is not drawn.", ICON_VISIBILITY_OFF, key(Key::H)),
            Self::ShowAll => ("Show all", "Undoes every Mute, Isolate and Hide.", ICON_VISIBILITY, key(Key::U)),
            Self::StepBack => ("Step back", "Pauses and goes back one tick.", ICON_CHEVRON_LEFT, key(Key::Comma)),
            Self::LoopFromHere => {
                ("Loop from here", "Starts the loop range at the playhead.", ICON_FIRST_PAGE, key(Key::Num1))
            }
            Self::LoopToHere => {
                ("Loop to here", "Ends the loop range at the playhead.", ICON_LAST_PAGE, key(Key::Num2))
            }
            Self::ClearLoop => ("Clear the loop range", "Lets time run on.", ICON_BACKSPACE, key(Key::Num0)),
            Self::ClearRecording => (
                "Delete all recorded inputs",
                "Forgets all that you have done to the simulation.",
                ICON_DELETE_SWEEP,
                None,
            ),
            Self::SaveScene => (
                "Save recording as a scene…",
                "Writes the players, the stage and every input.",
                ICON_SAVE,
                with(Modifiers::COMMAND, Key::S),
            ),
            Self::FollowCamera => (
                "Follow the recorded camera",
                "The view moves as it did. Moving it yourself holds it again.",
                ICON_VIDEO_CAMERA_BACK,
                key(Key::K),
            ),
            Self::Capture => (
                "Capture a repro",
                "Writes this moment, with all that it needs, to one file.",
                ICON_PHOTO_CAMERA,
                key(Key::F9),
            ),
            Self::Unpack => {
                ("Unpack the repro…", "Writes its files to a folder, and opens them.", ICON_UNARCHIVE, None)
            }
            Self::Pin => (
                "Pin as A",
                "Keeps this revision in step beside the ones that you save next.",
                ICON_PUSH_PIN,
                key(Key::P),
            ),
            Self::SideBySide => {
                ("Side by side", "Shows A beside B, instead of under a wipe.", ICON_VERTICAL_SPLIT, key(Key::W))
            }
            Self::LoseDevice => (
                "Lose the GPU device",
                "Destroys the device as a driver's reset would, to try recovery.",
                ICON_POWER_OFF,
                with(Modifiers::COMMAND | Modifiers::SHIFT, Key::L),
            ),
            Self::PauseOnFault => {
                ("Pause on NaN", "Stops on the tick at which a value first becomes NaN or infinite.", ICON_ERROR, None)
            }
            Self::SaveCsv => {
                ("Save as CSV…", "Writes the table's rows, as they are filtered and sorted.", ICON_DOWNLOAD, None)
            }
            Self::ResetLayout => ("Reset layout", "Puts every panel back where it began.", ICON_DASHBOARD, None),
        };
        About { label, help, icon, shortcut }
    }

    pub fn explained(self, response: Response) -> Response {
        let About { label, help, shortcut, .. } = self.about();
        response.on_hover_ui(|ui| {
            ui.horizontal(|ui| {
                ui.strong(label);
                ui.label(
                    RichText::new(shortcut.map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default())
                        .monospace()
                        .color(theme::EMBER),
                );
            });
            ui.weak(help);
        })
    }

    /// Its icon as a button, tinted `lit` while its state is on. Says whether it was clicked.
    pub fn button_ui(self, ui: &mut Ui, lit: Option<Color32>) -> bool {
        let About { label, icon, .. } = self.about();
        self.explained(widgets::icon_button(ui, icon, label, lit, 26.0)).clicked()
    }

    /// A button with its icon and its label. Says whether it was clicked.
    pub fn labelled_ui(self, ui: &mut Ui, is_on: bool) -> bool {
        let About { label, icon, .. } = self.about();
        self.explained(ui.add(egui::Button::new((icon.rich_text().size(15.0), label)).selected(is_on))).clicked()
    }

    /// Its line in a menu. Says whether it was clicked.
    pub fn menu_ui(self, ui: &mut Ui, is_on: bool) -> bool {
        let About { label, help, icon, shortcut } = self.about();
        let keys = shortcut.map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
        let button = egui::Button::new((widgets::icon(icon, if is_on { theme::EMBER } else { theme::DIM }), label))
            .shortcut_text(keys);
        ui.add(button).on_hover_text(help).clicked()
    }

    /// The actions whose keys were pressed, unless a text field has the keyboard.
    pub fn pressed(ui: &Ui) -> Vec<Self> {
        if ui.ctx().text_edit_focused() {
            return Vec::new();
        }
        let all = <Self as strum::VariantArray>::VARIANTS.iter().copied();
        ui.input_mut(|input| {
            let mut presses = |keys: KeyboardShortcut| input.count_and_consume_key(keys.modifiers, keys.logical_key);
            all.flat_map(|action| std::iter::repeat_n(action, action.about().shortcut.map_or(0, &mut presses)))
                .collect()
        })
    }
}

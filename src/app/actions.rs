//! Defines every action that a menu, a button or a key can trigger, with its label, icon and shortcut.

use egui::{Color32, Key, KeyboardShortcut, Modifiers, Response, RichText, Ui};
use egui_material_icons::{MaterialIcon, icons::*};

use super::{theme, widgets};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Action {
    NewEffect,
    OpenFile,
    OpenFolder,
    AddModel,
    AddPanorama,
    Save,
    Revert,
    Export,
    Bake,
    ExportPack,
    Reload,
    SaveScene,
    Capture,
    Unpack,
    SaveCsv,
    Quit,
    Undo,
    Redo,
    Palette,
    Find,
    GoToLine,
    AddEmitter,
    Duplicate,
    Delete,
    FitBounds,
    FitCapacity,
    MoveTool,
    RotateTool,
    ScaleTool,
    PickBone,
    TogglePlay,
    Step,
    StepBack,
    Rewind,
    Restart,
    Replay,
    NextSeed,
    ForgeaxRandoms,
    AutoLoop,
    LoopFromHere,
    LoopToHere,
    ClearLoop,
    PauseOnFault,
    ClearRecording,
    LoseDevice,
    SelectNext,
    SelectPrevious,
    Mute,
    Isolate,
    Hide,
    ShowAll,
    Frame,
    NextLighting,
    ToggleStage,
    ToggleBounds,
    ToggleFields,
    FreezeCull,
    FollowCamera,
    Pin,
    SideBySide,
    CompareTickRates,
    Design,
    Code,
    Debug,
    ResetLayout,
    CopySystemInformation,
}

pub struct ActionInfo {
    pub label: &'static str,
    pub help: &'static str,
    pub icon: MaterialIcon,
    pub shortcut: Option<KeyboardShortcut>,
}

impl Action {
    pub fn info(self) -> ActionInfo {
        let key = |key| Some(KeyboardShortcut::new(Modifiers::NONE, key));
        let with = |modifiers, key| Some(KeyboardShortcut::new(modifiers, key));
        let (label, help, icon, shortcut) = match self {
            Self::OpenFile => (
                "Open file…",
                "An effect, a module, a scene or a cooked program.",
                ICON_FILE_OPEN,
                with(Modifiers::COMMAND, Key::O),
            ),
            Self::OpenFolder => (
                "Open folder…",
                "Lists every effect and scene under it.",
                ICON_FOLDER_OPEN,
                with(Modifiers::COMMAND | Modifiers::SHIFT, Key::O),
            ),
            Self::AddModel => (
                "Add a model…",
                "A level, a prop or a character: glTF, GLB, FBX or OBJ.",
                ICON_CATEGORY,
                with(Modifiers::COMMAND, Key::I),
            ),
            Self::AddPanorama => {
                ("Add a panorama…", "An HDR or EXR file as the sky and its light.", ICON_PANORAMA, None)
            }
            Self::PickBone => (
                "Attach in the viewport",
                "The selected player follows the bone, or the point of a model, that you click next.",
                ICON_LINK,
                key(Key::J),
            ),
            Self::NewEffect => (
                "New effect…",
                "Starts from one plain emitter, or from a preset.",
                ICON_ADD,
                with(Modifiers::COMMAND, Key::N),
            ),
            Self::Save => (
                "Save",
                "Writes every edited file. A preset is saved as a copy of your own.",
                ICON_SAVE,
                with(Modifiers::COMMAND, Key::S),
            ),
            Self::Revert => ("Revert", "Goes back to the saved files. This can be undone.", ICON_HISTORY, None),
            Self::ExportPack => (
                "Export as a ForgeaX pack…",
                "Writes the selected effect with its modules and materials, and names what cannot travel.",
                ICON_INVENTORY_2,
                None,
            ),
            Self::ForgeaxRandoms => (
                "ForgeaX's randoms",
                "Gives that engine's numbers and schedule, so that a seed looks the same there. Packs start with them.",
                ICON_CASINO,
                None,
            ),
            Self::Export => {
                ("Export…", "A GIF, an MP4, a still or a sequence.", ICON_MOVIE, with(Modifiers::COMMAND, Key::E))
            }
            Self::Bake => (
                "Bake a flipbook…",
                "Sheets of colour, normals, motion and light for a game engine.",
                ICON_GRID_VIEW,
                None,
            ),
            Self::Undo => {
                ("Undo", "One history covers all files and all panels.", ICON_UNDO, with(Modifiers::COMMAND, Key::Z))
            }
            Self::Redo => {
                ("Redo", "Does again what was undone.", ICON_REDO, with(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z))
            }
            Self::Palette => (
                "Find a command…",
                "Also finds panels, files, effects and presets.",
                ICON_SEARCH,
                with(Modifiers::COMMAND, Key::K),
            ),
            Self::Find => (
                "Find in the code",
                "Enter goes to the next match, and Shift+Enter back.",
                ICON_FIND_IN_PAGE,
                with(Modifiers::COMMAND, Key::F),
            ),
            Self::GoToLine => (
                "Go to line",
                "In the file that is in front.",
                ICON_FORMAT_LIST_NUMBERED,
                with(Modifiers::COMMAND, Key::G),
            ),
            Self::AddEmitter => {
                ("Add emitter", "A plain one, with a module of its own.", ICON_ADD, with(Modifiers::SHIFT, Key::A))
            }
            Self::Duplicate => (
                "Duplicate",
                "The selected model, emitter or renderer. A copy of an emitter gets randoms of its own.",
                ICON_CONTENT_COPY,
                with(Modifiers::SHIFT, Key::D),
            ),
            Self::Delete => {
                // This is the key that a Mac calls Delete.
                let delete = if cfg!(target_os = "macos") { Key::Backspace } else { Key::Delete };
                ("Delete", "The selected model, player, emitter, renderer or force field.", ICON_DELETE, key(delete))
            }
            Self::FitBounds => (
                "Fit bounds",
                "Measures where the particles go, and writes bounds that hold them.",
                ICON_FIT_SCREEN,
                None,
            ),
            Self::FitCapacity => (
                "Fit capacity",
                "Measures how many are alive at once, and writes a capacity for that.",
                ICON_DATA_USAGE,
                None,
            ),
            Self::MoveTool => {
                ("Move", "The selected player, model or force field. Ctrl snaps.", ICON_OPEN_WITH, key(Key::Q))
            }
            Self::RotateTool => {
                ("Turn", "The selected player, model or force field. Ctrl snaps.", ICON_ROTATE_RIGHT, key(Key::E))
            }
            Self::ScaleTool => ("Scale", "The selected player, model or force field.", ICON_OPEN_IN_FULL, key(Key::S)),
            Self::Design => {
                ("Design", "The panels for tweaking and exporting.", ICON_TUNE, with(Modifiers::COMMAND, Key::Num1))
            }
            Self::Code => ("Code", "The picture beside the text.", ICON_CODE, with(Modifiers::COMMAND, Key::Num2)),
            Self::Debug => {
                ("Debug", "The counters, the Lab and repros.", ICON_BUG_REPORT, with(Modifiers::COMMAND, Key::Num3))
            }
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
            Self::Frame => (
                "Frame",
                "Fits the particles, or the selected model, into view.",
                ICON_CENTER_FOCUS_STRONG,
                key(Key::F),
            ),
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
                ICON_SAVE_AS,
                with(Modifiers::COMMAND | Modifiers::SHIFT, Key::S),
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
            Self::CompareTickRates => (
                "30, 60 and 144 Hz",
                "Plays three tick rates side by side. A game that steps once a frame looks like these on three displays.",
                ICON_VIEW_WEEK,
                with(Modifiers::SHIFT, Key::W),
            ),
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
            Self::ResetLayout => {
                ("Reset layout", "Puts every panel of this workspace back where it began.", ICON_DASHBOARD, None)
            }
            Self::CopySystemInformation => (
                "Copy system information",
                "The versions of Emberscope, the system and the graphics driver, to paste into a report.",
                ICON_CONTENT_COPY,
                None,
            ),
        };
        ActionInfo { label, help, icon, shortcut }
    }

    /// Returns the shortcut as this platform writes it, or an empty string if there is none.
    pub fn keys(self, ui: &Ui) -> String {
        let Some(keys) = self.info().shortcut else { return String::new() };
        let (written, key) = (ui.ctx().format_shortcut(&keys), keys.logical_key);
        // Punctuation is shown as it is printed on the key, and not by its name.
        match key.symbol_or_name() {
            symbol if symbol.is_ascii() => written.replace(key.name(), symbol),
            _ => written,
        }
    }

    pub fn with_tooltip(self, response: Response) -> Response {
        let ActionInfo { label, help, .. } = self.info();
        response.on_hover_ui(|ui| {
            ui.horizontal(|ui| {
                ui.strong(label);
                ui.label(RichText::new(self.keys(ui)).monospace().color(theme::EMBER));
            });
            ui.weak(help);
        })
    }

    /// Draws the action as an icon button, tinted with `tint` while its state is on. Returns true if it was clicked.
    pub fn button_ui(self, ui: &mut Ui, tint: Option<Color32>) -> bool {
        let ActionInfo { label, icon, .. } = self.info();
        self.with_tooltip(widgets::icon_button(ui, icon, label, tint, 26.0)).clicked()
    }

    /// Draws the action as a button with an icon and a label. Returns true if it was clicked.
    pub fn labelled_ui(self, ui: &mut Ui, is_on: bool) -> bool {
        let ActionInfo { label, icon, .. } = self.info();
        self.with_tooltip(ui.add(egui::Button::new((icon.rich_text().size(15.0), label)).selected(is_on))).clicked()
    }

    /// Draws the action as a menu item. Returns true if it was clicked.
    pub fn menu_ui(self, ui: &mut Ui, is_on: bool) -> bool {
        let ActionInfo { label, help, icon, .. } = self.info();
        let button = egui::Button::new((widgets::icon(icon, if is_on { theme::EMBER } else { theme::DIM }), label))
            .shortcut_text(self.keys(ui));
        ui.add(button).on_hover_text(help).clicked()
    }

    /// Returns the actions whose shortcuts were pressed in this frame. While a text field has focus, it keeps the keys
    /// that type text, and it keeps Undo and Redo too unless it is the code editor.
    pub fn pressed(ui: &Ui, is_in_code: bool) -> Vec<Self> {
        let is_available = |action: &Self| {
            let is_typed =
                |keys: KeyboardShortcut| !keys.modifiers.command && !matches!(keys.logical_key, Key::F5 | Key::F9);
            let is_taken_by_text_field =
                action.info().shortcut.is_none_or(is_typed) || matches!(action, Self::Undo | Self::Redo) && !is_in_code;
            let is_taken_by_widget = *action == Self::Delete && widgets::is_delete_key_taken(ui.ctx());
            !(is_taken_by_widget || is_taken_by_text_field && ui.ctx().text_edit_focused())
        };
        let mut all: Vec<_> = <Self as strum::VariantArray>::VARIANTS.iter().copied().filter(is_available).collect();
        // A shortcut without Shift also matches while Shift is held, so shortcuts with Shift are checked first.
        all.sort_by_key(|action| action.info().shortcut.is_none_or(|keys| !keys.modifiers.shift));
        let (takes_redo, all) = (is_available(&Self::Redo), all.into_iter());
        ui.input_mut(|input| {
            let redone = takes_redo && input.consume_key(Modifiers::COMMAND, Key::Y);
            let mut presses = |keys: KeyboardShortcut| input.count_and_consume_key(keys.modifiers, keys.logical_key);
            all.flat_map(|action| std::iter::repeat_n(action, action.info().shortcut.map_or(0, &mut presses)))
                .chain(redone.then_some(Self::Redo))
                .collect()
        })
    }
}

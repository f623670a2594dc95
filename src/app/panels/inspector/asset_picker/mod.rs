//! The button beside a key that names an image or a mesh. It shows the thumbnail of the current one, and opens a grid
//! of the built-ins and the project's files, from which one can also browse the disk.

mod pictures;
mod thumbnails;

use std::cell::RefCell;

use egui::{
    Align2, Color32, FontId, Popup, PopupCloseBehavior, Rect, Response, Role, ScrollArea, Sense, Stroke, StrokeKind,
    TextEdit, Ui, WidgetInfo, vec2,
};
use egui_material_icons::icons::*;

use self::thumbnails::thumbnail;
use crate::{
    app::{
        dialogs::{FileAnswer, FileRequest, PANORAMAS},
        theme, widgets,
    },
    edit::Schema,
    effect::source::builtin::{self, Builtin},
    project::{
        Folder,
        paths::{IMAGES, MESHES, PACK, file_name, has_suffix, parent, relative},
    },
};

const COLUMNS: usize = 6;
const TILE_SIDE: f32 = 68.0;
const CAPTION_HEIGHT: f32 = 17.0;
const GAP: f32 = 5.0;
const GRID_WIDTH: f32 = COLUMNS as f32 * (TILE_SIDE + GAP) + GAP;
const MAX_GRID_HEIGHT: f32 = 440.0;

/// What a key names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum AssetKind {
    Image,
    Panorama,
    /// The mesh of a particle, which may be a built-in.
    Mesh,
    /// A model of the scene, which is always a file.
    Model,
}

impl AssetKind {
    fn builtins(self) -> &'static [Builtin] {
        match self {
            Self::Image => builtin::IMAGES,
            Self::Mesh => builtin::MESHES,
            Self::Panorama | Self::Model => &[],
        }
    }

    fn suffixes(self) -> &'static [&'static str] {
        match self {
            Self::Image => &IMAGES,
            Self::Panorama => &PANORAMAS,
            Self::Mesh | Self::Model => &MESHES,
        }
    }
}

/// One choice in the grid.
struct Tile {
    /// What the key is set to.
    name: String,
    about: Option<&'static str>,
}

impl Tile {
    fn matches(&self, search: &str) -> bool {
        let name = self.name.trim_start_matches(builtin::PREFIX);
        let text = format!("{name} {}", self.about.unwrap_or_default()).to_lowercase();
        search.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}

/// Picks images and meshes for the keys of one file.
pub struct AssetPicker<'a> {
    pub folder: &'a Folder,
    /// The file that has the keys, from which their paths count.
    pub path: &'a str,
    /// The file dialog that the editor should open, after a click on Browse.
    pub browse: RefCell<Option<FileRequest>>,
}

impl AssetPicker<'_> {
    /// Returns what a key names, if that is an image or a mesh. A pack names its assets by GUID instead.
    pub fn kind_of(&self, key: &str, schema: Schema) -> Option<AssetKind> {
        match schema["x-choices"].as_str().unwrap_or(key) {
            _ if has_suffix(self.path, PACK) => None,
            "image" => Some(AssetKind::Image),
            "panorama" => Some(AssetKind::Panorama),
            "mesh" => Some(AssetKind::Mesh),
            "file" => Some(AssetKind::Model),
            _ => None,
        }
    }

    /// Draws the button with the current asset's thumbnail. `other` is a choice that is no asset, and so has none.
    pub fn button_ui(&self, ui: &mut Ui, label: &str, kind: AssetKind, current: &str, other: Option<&str>) -> Response {
        if !current.is_empty() && Some(current) != other {
            let (rect, response) = ui.allocate_exact_size(vec2(20.0, 20.0), Sense::click());
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, label));
            self.paint_thumbnail(ui, rect, kind, current, outline_color(&response, theme::FAINT));
            response.on_hover_ui(|ui| {
                let (_, rect) = ui.allocate_space(vec2(128.0, 128.0));
                self.paint_thumbnail(ui, rect, kind, current, Color32::TRANSPARENT);
                ui.weak("Click to choose another");
            })
        } else {
            widgets::icon_button(ui, ICON_ADD_PHOTO_ALTERNATE, label, None, 20.0).on_hover_text(label)
        }
    }

    /// Draws the popup that `button` opens, and returns the name that was chosen.
    pub fn popup_ui(
        &self,
        ui: &Ui,
        button: &Response,
        kind: AssetKind,
        current: &str,
        other: Option<&str>,
    ) -> Option<String> {
        // The file dialog answers many frames later, so the place for its answer is kept under the button's id.
        let answer_id = ui.scope_id().with("browsed file");
        let popup = Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            ui.set_width(GRID_WIDTH);
            let search = self.header_ui(ui, kind, answer_id);
            let other = other.filter(|other| ui.selectable_label(current == *other, *other).clicked());
            let chosen = self.grids_ui(ui, kind, current, &search).or(other.map(str::to_owned));
            chosen.inspect(|_| ui.close())
        });
        if popup.is_none() {
            ui.data_mut(|data| data.remove::<String>(answer_id));
        }
        let browsed = ui.data(|data| data.get_temp::<FileAnswer>(answer_id)).and_then(|answer| answer.lock().take());
        popup.and_then(|shown| shown.inner).or(browsed.map(|file| self.folder.reference_to(self.path, &file)))
    }

    /// Draws the search field and the Browse button, whose states are kept under `id`. Returns the text to search for.
    fn header_ui(&self, ui: &mut Ui, kind: AssetKind, id: egui::Id) -> String {
        let mut search: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        let browse_ui = |ui: &mut Ui| {
            if ui.button((widgets::icon(ICON_FOLDER_OPEN, theme::DIM), "Browse…")).clicked() {
                let answer = FileAnswer::default();
                ui.data_mut(|data| data.insert_temp(id, answer.clone()));
                let folder = self.folder.location().map(|root| root.join(parent(self.path)));
                self.browse.replace(Some(FileRequest { suffixes: kind.suffixes(), folder, answer }));
                ui.close();
            }
        };
        widgets::row(ui, browse_ui, |ui| {
            let field = TextEdit::singleline(&mut search).hint_text("Search").align(Align2::LEFT_CENTER);
            let field = ui.add(field.desired_width(f32::INFINITY));
            field.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, "Search"));
            field.request_focus();
        });
        ui.data_mut(|data| data.insert_temp(id, search.clone()));
        search
    }

    /// Draws the project's files and the built-ins that match the search. Enter chooses the first.
    fn grids_ui(&self, ui: &mut Ui, kind: AssetKind, current: &str, search: &str) -> Option<String> {
        let files = self.folder.with_suffix("").filter(|file| kind.suffixes().iter().any(|end| has_suffix(file, end)));
        let mut files: Vec<_> =
            files.map(|file| Tile { name: relative(parent(self.path), file), about: None }).collect();
        let builtins = kind.builtins().iter().map(|asset| Tile { name: asset.name.into(), about: Some(asset.about) });
        let mut builtins: Vec<_> = builtins.collect();
        let full_height = grid_height(files.len()) + grid_height(builtins.len()) + 50.0;
        files.retain(|tile| tile.matches(search));
        builtins.retain(|tile| tile.matches(search));
        let is_entered = !search.is_empty() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        let mut chosen = files.iter().chain(&builtins).next().filter(|_| is_entered);
        // The grid keeps its height while it is filtered, so that the search field stays where it is.
        let height = full_height.min(MAX_GRID_HEIGHT);
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false).show(ui, |ui| {
            if files.is_empty() && builtins.is_empty() {
                ui.weak("There is none in the project.");
            }
            for (title, tiles) in [("This project", &files), ("Built in", &builtins)] {
                if !tiles.is_empty() {
                    widgets::section(ui, title);
                    chosen = self.grid_ui(ui, kind, current, tiles).or(chosen);
                }
            }
        });
        chosen.map(|tile| tile.name.clone())
    }

    /// Draws the tiles that are in view, and returns the one that was clicked.
    fn grid_ui<'a>(&self, ui: &mut Ui, kind: AssetKind, current: &str, tiles: &'a [Tile]) -> Option<&'a Tile> {
        let size = vec2(TILE_SIDE, TILE_SIDE + CAPTION_HEIGHT);
        let (_, whole) = ui.allocate_space(vec2(ui.available_width(), grid_height(tiles.len())));
        let mut clicked = None;
        for (index, tile) in tiles.iter().enumerate() {
            let cell = vec2((index % COLUMNS) as f32, (index / COLUMNS) as f32);
            let rect = Rect::from_min_size(whole.min + (size + vec2(GAP, GAP)) * cell, size);
            if ui.is_rect_visible(rect) && self.tile_ui(ui, rect, kind, tile, tile.name == current).clicked() {
                clicked = Some(tile);
            }
        }
        clicked
    }

    fn tile_ui(&self, ui: &Ui, rect: Rect, kind: AssetKind, tile: &Tile, is_current: bool) -> Response {
        let response = ui.interact(rect, ui.scope_id().with(&tile.name), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_current, &tile.name));
        let outline = if is_current { theme::EMBER } else { outline_color(&response, Color32::TRANSPARENT) };
        self.paint_thumbnail(ui, rect.with_max_y(rect.top() + TILE_SIDE), kind, &tile.name, outline);
        let caption = file_name(tile.name.trim_start_matches(builtin::PREFIX)).to_owned();
        let color = if is_current { theme::EMBER } else { theme::DIM };
        let mut caption = egui::text::LayoutJob::simple_singleline(caption, FontId::proportional(10.5), color);
        caption.wrap = egui::text::TextWrapping::truncate_at_width(TILE_SIDE + GAP / 2.0);
        let caption = ui.painter().layout_job(caption);
        ui.painter().galley(rect.center_bottom() - vec2(caption.size().x / 2.0, CAPTION_HEIGHT - 3.0), caption, color);
        response.on_hover_ui(|ui| {
            _ = ui.label(widgets::prose(format!("`{}`\n{}", tile.name, tile.about.unwrap_or_default()).trim()))
        })
    }

    /// Paints an asset's thumbnail once it has been made, or a warning sign if the asset cannot be read.
    fn paint_thumbnail(&self, ui: &Ui, rect: Rect, kind: AssetKind, name: &str, outline: Color32) {
        const RADIUS: u8 = 4;
        ui.painter().rect_filled(rect, RADIUS, Color32::BLACK);
        match thumbnail(ui.ctx(), self.folder, self.path, kind, name) {
            Some(Ok(texture)) => {
                let size = texture.size_vec2() * rect.width() / texture.size_vec2().max_elem();
                egui::Image::new(&texture)
                    .corner_radius(RADIUS)
                    .paint_at(ui, Rect::from_center_size(rect.center(), size));
            }
            Some(Err(_)) => {
                let font = FontId::new((rect.width() * 0.7).min(24.0), ICON_BROKEN_IMAGE.font_family());
                ui.painter().text(
                    rect.center(),
                    Align2::CENTER_CENTER,
                    ICON_BROKEN_IMAGE.codepoint,
                    font,
                    theme::FAINT,
                );
            }
            None => {}
        }
        ui.painter().rect_stroke(rect, RADIUS, Stroke::new(1.0, outline), StrokeKind::Inside);
    }
}

fn grid_height(tile_count: usize) -> f32 {
    tile_count.div_ceil(COLUMNS) as f32 * (TILE_SIDE + CAPTION_HEIGHT + GAP)
}

fn outline_color(response: &Response, at_rest: Color32) -> Color32 {
    if response.hovered() || response.has_focus() { theme::TEXT } else { at_rest }
}

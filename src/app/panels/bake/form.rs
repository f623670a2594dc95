//! The rows that edit the settings of a bake.

use std::path::Path;

use egui::{ComboBox, DragValue, Ui};
use glam::{UVec2, Vec3};
use strum::VariantArray;

use crate::{
    app::{
        panels::{
            PanelContext,
            export::{choice_ui, options_ui, pair_ui},
        },
        widgets::{self, labelled},
    },
    effect::source::{Alpha, BakeCamera, BakeMap, BakeSettings, GameEngine},
    live::Playback,
    tools::capture::{Framing, SheetFormat, sheet_path},
};

/// The sides that the panel offers for a sheet.
const SHEET_SIDES: [u32; 6] = [256, 512, 1024, 2048, 4096, 8192];

pub fn maps_ui(ui: &mut Ui, settings: &mut BakeSettings) {
    let maps = [
        (BakeMap::Color, "Colour", "The effect as it looks under the viewport's light."),
        (BakeMap::Normal, "Normal", "Lets any lit material shade the card."),
        (
            BakeMap::SixWay,
            "Six-way",
            "The effect lit from six sides, with its own shadows. It is the best light for smoke.",
        ),
        (BakeMap::Motion, "Motion", "Motion vectors, with which a few frames play smoothly."),
        (BakeMap::Emission, "Emission", "The light that the effect gives off."),
        (BakeMap::Depth, "Depth", "Lets the card sink into the ground as a volume would."),
    ];
    for row in maps.chunks(3) {
        ui.columns(row.len(), |columns| {
            for (ui, &(map, label, help)) in columns.iter_mut().zip(row) {
                let mut is_on = settings.maps.contains(&map);
                if ui.checkbox(&mut is_on, label).on_hover_text(help).changed() {
                    let stays = |other: &BakeMap| if *other == map { is_on } else { settings.maps.contains(other) };
                    settings.maps = BakeMap::VARIANTS.iter().copied().filter(stays).collect();
                }
            }
        });
    }
}

pub fn ui(ui: &mut Ui, settings: &mut BakeSettings, cx: &PanelContext<'_>, playback: &Playback) {
    widgets::section(ui, "Sheet");
    sheet_ui(ui, settings, &playback.runtime.compiled_scene().title);
    widgets::section(ui, "Time");
    time_ui(ui, settings, cx.status.lab.bake.framing.as_deref());
    widgets::section(ui, "Camera");
    camera_ui(ui, settings, playback);
}

fn sheet_ui(ui: &mut Ui, settings: &mut BakeSettings, title: &str) {
    let engines = [(GameEngine::Unity, "Unity"), (GameEngine::Unreal, "Unreal"), (GameEngine::Godot, "Godot")];
    let help = "Sets the way that green points, and the import settings in the note beside the sheets.";
    labelled(ui, "For", |ui| choice_ui(ui, &mut settings.engine, &engines)).1.on_hover_text(help);

    let shown_grid = settings.grid.unwrap_or(BakeSettings::DEFAULT_GRID);
    let shown_sheet = settings.sheet.unwrap_or(shown_grid * settings.size.unwrap_or(BakeSettings::DEFAULT_FRAME_SIZE));
    let (mut grid, mut sheet) = (shown_grid, shown_sheet);
    labelled(ui, "Grid", |ui| pair_ui(ui, &mut grid, BakeSettings::MAX_GRID_SIDE)).1.on_hover_text("Columns and rows.");
    labelled(ui, "Size", |ui| size_ui(ui, &mut sheet)).1.on_hover_text("The pixels of the whole sheet.");
    if grid != shown_grid || sheet != shown_sheet {
        // A grid that does not divide the sheet keeps the size of its frames instead.
        let keeps_frames = grid != shown_grid && sheet % grid != UVec2::ZERO;
        let size = keeps_frames.then(|| (shown_sheet / shown_grid).max(UVec2::ONE));
        *settings =
            BakeSettings { grid: Some(grid), size, sheet: Some(sheet).filter(|_| !keeps_frames), ..settings.clone() };
    }
    format_ui(ui, settings, title);
    labelled(ui, "Padding", |ui| {
        let usual = BakeSettings::usual_padding(sheet / grid);
        let mut padding = settings.padding.unwrap_or(usual);
        if ui.add(DragValue::new(&mut padding).range(0..=256).speed(0.1).suffix(" px")).changed() {
            settings.padding = Some(padding).filter(|padding| *padding != usual);
        }
    })
    .1
    .on_hover_text("The clear pixels at each edge of a frame.");
    let samples = [(1, "1×"), (2, "2×"), (3, "3×"), (4, "4×")];
    labelled(ui, "Supersampling", |ui| choice_ui(ui, &mut settings.supersampling, &samples));
}

fn size_ui(ui: &mut Ui, sheet: &mut UVec2) {
    let side_ui = |ui: &mut Ui, name, side: &mut u32| {
        ComboBox::from_id_salt(name).width(60.0).selected_text(side.to_string()).show_ui(ui, |ui| {
            SHEET_SIDES.iter().for_each(|offered| _ = ui.selectable_value(side, *offered, offered.to_string()));
        });
    };
    side_ui(ui, "width", &mut sheet.x);
    ui.weak("×");
    side_ui(ui, "height", &mut sheet.y);
}

fn format_ui(ui: &mut Ui, settings: &mut BakeSettings, title: &str) {
    let path = sheet_path(settings, title);
    let shown = SheetFormat::of(Path::new(&path));
    let mut format = shown;
    let formats = [(Some(SheetFormat::Png), "PNG"), (Some(SheetFormat::Tga), "TGA"), (Some(SheetFormat::Exr), "EXR")];
    let help = "PNG and TGA look as the viewport does. EXR holds linear light, before exposure and tone mapping.";
    labelled(ui, "Format", |ui| choice_ui(ui, &mut format, &formats)).1.on_hover_text(help);
    if let Some(format) = format.filter(|format| Some(*format) != shown) {
        settings.file = Some(path.with_extension(format.to_string()).to_string_lossy().replace('\\', "/"));
    }
    if format == Some(SheetFormat::Exr) {
        settings.alpha = Alpha::Premultiplied;
    } else {
        let help = "Premultiplied keeps additive light exactly. Straight suits an ordinary alpha blend.";
        labelled(ui, "Alpha", |ui| options_ui(ui, &mut settings.alpha, Alpha::VARIANTS)).1.on_hover_text(help);
    }
}

fn time_ui(ui: &mut Ui, settings: &mut BakeSettings, framing: Option<&Framing>) {
    let hundredths = |seconds: f64| (seconds * 100.0).round() / 100.0;
    let fitted_from = framing.map_or(0.0, |framing| hundredths(framing.from));
    let fitted_length =
        framing.map_or(2.0, |framing| hundredths(f64::from(framing.layout.frames) / framing.fps).max(0.01));
    let was_fitted = settings.from.is_none() && settings.seconds.is_none();
    let mut is_fitted = was_fitted;
    let help = "Fitted holds a one-shot from its first sight to its last, or a stream once it has filled.";
    labelled(ui, "Range", |ui| choice_ui(ui, &mut is_fitted, &[(true, "Fitted"), (false, "Custom")]))
        .1
        .on_hover_text(help);
    if is_fitted != was_fitted {
        (settings.from, settings.seconds) =
            if is_fitted { (None, None) } else { (Some(fitted_from), Some(fitted_length)) };
    }
    labelled(ui, "", |ui| {
        for (setting, fitted, prefix, min) in
            [(&mut settings.from, fitted_from, "from ", 0.0), (&mut settings.seconds, fitted_length, "for ", 0.01)]
        {
            let mut seconds = setting.unwrap_or(fitted);
            let field = DragValue::new(&mut seconds).range(min..=86_400.0).clamp_existing_to_range(false).speed(0.02);
            if ui.add_enabled(!is_fitted, field.prefix(prefix).suffix(" s")).changed() {
                *setting = Some(seconds);
            }
        }
    });
    if let Some(framing) = framing {
        labelled(ui, "Rate", |ui| ui.weak(format!("{:.1} frames a second", framing.fps)));
    }
    let help = "Fades the end into the start, in every map.";
    labelled(ui, "Loop", |ui| ui.checkbox(&mut settings.loops, "Without a seam")).1.on_hover_text(help);
}

fn camera_ui(ui: &mut Ui, settings: &mut BakeSettings, playback: &Playback) {
    let shown = settings.chosen_camera();
    let mut camera = shown;
    let cameras =
        [(BakeCamera::Orthographic, "Flat"), (BakeCamera::Perspective, "Perspective"), (BakeCamera::Scene, "As is")];
    let help =
        "Flat is orthographic. It and the perspective one are fitted to the effect. As is takes the scene's camera.";
    labelled(ui, "Lens", |ui| choice_ui(ui, &mut camera, &cameras)).1.on_hover_text(help);
    if camera != shown {
        settings.camera = Some(camera);
    }
    if camera == BakeCamera::Scene {
        (settings.direction, settings.follows) = (None, false);
        return;
    }
    labelled(ui, "From", |ui| {
        let has_camera = playback.runtime.compiled_scene().scene.camera.position.is_some();
        let usual = (None, if has_camera { "Scene" } else { "Front" });
        let sides = [usual, (Some(Vec3::X), "Side"), (Some(Vec3::Y), "Top")];
        choice_ui(ui, &mut settings.direction, &sides);
        let is_custom = sides.iter().all(|(side, _)| *side != settings.direction);
        let view =
            ui.selectable_label(is_custom, "View").on_hover_text("Takes the direction that the viewport has now.");
        if let Some(picture) = playback.picture.as_ref().filter(|_| view.clicked()) {
            settings.direction = Some((picture.camera.forward() * -1000.0).round() / 1000.0);
        }
    });
    let help = "Moves the camera with the effect, so that one which travels still fills its frames.";
    labelled(ui, "Follow", |ui| ui.checkbox(&mut settings.follows, "Frame by frame")).1.on_hover_text(help);
}

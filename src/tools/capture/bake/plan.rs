//! Validates the settings of a bake, and decides the layout of its sheets and the names of its files. It needs no GPU.

use std::{collections::BTreeSet, path::Path};

use glam::{UVec2, Vec2};

use super::sheet::SheetKind;
use crate::{
    effect::{
        diagnostic::{Diagnostic, Result},
        source::{Alpha, Backdrop, BakeCamera, BakeMap, BakeSettings, GameEngine},
    },
    project::folder_and_name,
    tools::capture::export::invalid_options,
};

/// A frame is supersampled only as far as its samples fit a picture of this many pixels a side.
const MAX_SUPERSAMPLED_SIDE: u32 = 4096;
/// The share of a frame, inside its padding, over which it fades out. The camera of a scene may cut through the effect,
/// so its frames fade more gradually than those that are fitted, which only lose light too faint to see.
const FITTED_FEATHER: f32 = 0.008;
const SCENE_FEATHER: f32 = 0.035;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(ascii_case_insensitive, serialize_all = "lowercase")]
pub enum SheetFormat {
    Png,
    Tga,
    Exr,
}

impl SheetFormat {
    /// Returns the format that a path's extension names, if it names one.
    pub fn of(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }
}

/// A bake whose settings go together.
#[derive(Clone, Debug, PartialEq)]
pub struct BakePlan {
    pub settings: BakeSettings,
    /// The name of the colour sheet's file, from which the other files' names are made.
    pub name: String,
    pub format: SheetFormat,
    pub camera: BakeCamera,
    /// The sheets that are written.
    pub sheets: BTreeSet<SheetKind>,
}

/// How the frames lie in each sheet, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub grid: UVec2,
    pub cell: UVec2,
    pub frames: u32,
    pub padding: u32,
    /// The width of the border, inside the padding, over which a frame fades out.
    pub feather: Vec2,
    pub supersampling: u32,
}

impl Layout {
    pub fn sheet_size(&self) -> UVec2 {
        self.grid * self.cell
    }

    /// Returns the top left pixel of a frame.
    pub fn corner(&self, frame: u32) -> UVec2 {
        UVec2::new(frame % self.grid.x, frame / self.grid.x) * self.cell
    }

    /// Returns the share of a frame's width and height that neither the padding nor the fade touches.
    pub fn usable_share(&self) -> Vec2 {
        1.0 - 2.0 * (self.feather + self.padding as f32) / self.cell.as_vec2()
    }
}

impl BakePlan {
    /// Checks everything that does not depend on the effect. `path` is that of the colour sheet.
    pub fn new(settings: &BakeSettings, path: &Path) -> Result<Self> {
        let format = SheetFormat::of(path).ok_or_else(|| {
            invalid_options(format!("`{}` cannot hold a flipbook", path.display()), "end it in .png, .tga or .exr")
        })?;
        let has_stage = settings.backdrop == Backdrop::Stage;
        let camera = settings.chosen_camera();
        let is_fitted = camera != BakeCamera::Scene;
        let rules = [
            (settings.maps.is_empty(), "no map is chosen", "choose at least one, such as `color`"),
            (
                settings.size.is_some() && settings.sheet.is_some(),
                "the size of a frame and that of the sheet are both given",
                "leave out one of the two",
            ),
            (
                format == SheetFormat::Exr && settings.alpha == Alpha::Straight,
                "an EXR is always premultiplied",
                "leave the alpha as it is, or write PNG",
            ),
            (has_stage && is_fitted, "only the scene's camera sees the stage", "leave out the camera or the backdrop"),
            (
                !is_fitted && (settings.follows || settings.direction.is_some()),
                "the scene's camera has its own place and direction",
                "use an orthographic or a perspective camera to follow the effect or to turn",
            ),
            (
                settings.direction.is_some_and(|direction| direction.try_normalize().is_none()),
                "the camera's direction has no length",
                "give one such as 0,0,1, which looks from the front",
            ),
        ];
        if let Some((_, message, hint)) = rules.into_iter().find(|(is_broken, ..)| *is_broken) {
            return Err(invalid_options(message, hint));
        }
        let mut sheets: BTreeSet<_> = settings.maps.iter().flat_map(|map| SheetKind::of(*map)).copied().collect();
        // The colour map has light in it already, so a card that is lit again needs the albedo.
        if settings.maps.iter().any(|map| matches!(map, BakeMap::Normal | BakeMap::SixWay)) {
            sheets.insert(SheetKind::Albedo);
        }
        let plan =
            Self { settings: settings.clone(), name: folder_and_name(path)?.1.to_owned(), format, camera, sheets };
        // Only a rate makes the number of frames depend on the effect's length, and then one frame must fit at least.
        plan.layout(settings.seconds.unwrap_or(0.0))?;
        Ok(plan)
    }

    pub fn has(&self, sheet: SheetKind) -> bool {
        self.sheets.contains(&sheet)
    }

    /// Whether a card of this bake takes the light of the scene that it plays in.
    pub fn is_lit(&self) -> bool {
        self.has(SheetKind::Albedo)
    }

    /// Whether the light that the effect gives off has a map or a channel of its own.
    pub fn separates_emission(&self) -> bool {
        self.has(SheetKind::Emission) || self.has(SheetKind::SixWayB)
    }

    pub fn is_green_down(&self) -> bool {
        self.settings.engine == GameEngine::Unreal
    }

    /// Lays out the frames of a bake that lasts `seconds`, unless its rate and its grid decide its length.
    pub fn layout(&self, seconds: f64) -> Result<Layout> {
        let settings = &self.settings;
        let max_side = f64::from(BakeSettings::MAX_GRID_SIDE);
        let frames = match (settings.fps, settings.grid) {
            (Some(fps), grid) if grid.is_none() || settings.seconds.is_some() => (seconds * fps).round().max(1.0),
            (_, grid) => grid.unwrap_or(BakeSettings::DEFAULT_GRID).as_dvec2().element_product(),
        };
        let columns = frames.sqrt().ceil();
        let grid = settings.grid.unwrap_or(UVec2::new(columns as u32, (frames / columns).ceil() as u32));
        if f64::from(grid.max_element()) > max_side {
            let message = format!("a sheet of {} by {} frames has too many", grid.x, grid.y);
            return Err(Diagnostic::limit(message, format!("{max_side} frames a side"), "use fewer frames"));
        }
        if frames > f64::from(grid.element_product()) {
            let message = format!("{frames} frames do not fit a grid of {} by {}", grid.x, grid.y);
            return Err(invalid_options(message, "leave out one of the grid, the rate and the length"));
        }
        let cell = self.cell_size(grid)?;
        let has_stage = settings.backdrop == Backdrop::Stage;
        let padding = settings.padding.unwrap_or(if has_stage { 0 } else { BakeSettings::usual_padding(cell) });
        let feather = match self.camera {
            _ if has_stage => 0.0,
            BakeCamera::Scene => SCENE_FEATHER,
            _ => FITTED_FEATHER,
        };
        if padding.saturating_mul(2) >= cell.min_element() {
            let message =
                format!("a padding of {padding} leaves nothing of a frame of {} by {} pixels", cell.x, cell.y);
            return Err(invalid_options(message, "use less padding, or larger frames"));
        }
        Ok(Layout {
            grid,
            cell,
            frames: frames as u32,
            padding,
            feather: (cell - 2 * padding).as_vec2() * feather,
            supersampling: settings.supersampling.min(MAX_SUPERSAMPLED_SIDE / cell.max_element()).max(1),
        })
    }

    fn cell_size(&self, grid: UVec2) -> Result<UVec2> {
        let settings = &self.settings;
        let sheet =
            settings.sheet.unwrap_or(grid.saturating_mul(settings.size.unwrap_or(BakeSettings::DEFAULT_FRAME_SIZE)));
        if sheet.max_element() > BakeSettings::MAX_SHEET_SIDE {
            let message =
                format!("a sheet of {} by {} frames would have {} by {} pixels", grid.x, grid.y, sheet.x, sheet.y);
            let hint = match settings.sheet {
                Some(_) => "ask for a smaller sheet",
                None => "use fewer or smaller frames; the size is that of one",
            };
            return Err(Diagnostic::limit(message, format!("{} pixels a side", BakeSettings::MAX_SHEET_SIDE), hint));
        }
        if sheet % grid != UVec2::ZERO {
            let message = format!(
                "a grid of {} by {} does not divide a sheet of {} by {} pixels",
                grid.x, grid.y, sheet.x, sheet.y
            );
            let fitting = (sheet / grid).max(UVec2::ONE) * grid;
            let hint = format!("use a grid that does, such as 4x4 or 8x8, or a sheet of {}x{}", fitting.x, fitting.y);
            return Err(invalid_options(message, &hint));
        }
        Ok(sheet / grid)
    }

    /// Returns the name of a file that goes with the colour sheet, given what follows the name's stem.
    fn sibling_name(&self, ending: &str) -> String {
        format!("{}.{ending}", self.name.rsplit_once('.').map_or(&*self.name, |(stem, _)| stem))
    }

    /// Returns the format of one sheet's file. A TGA cannot hold the 16 bits of the depth map.
    pub fn format_of(&self, sheet: SheetKind) -> SheetFormat {
        if self.format == SheetFormat::Tga && sheet == SheetKind::Depth { SheetFormat::Png } else { self.format }
    }

    pub fn sheet_name(&self, sheet: SheetKind) -> String {
        match sheet {
            SheetKind::Color => self.name.clone(),
            _ => self.sibling_name(&format!("{sheet}.{}", self.format_of(sheet))),
        }
    }

    pub fn material_name(&self) -> String {
        self.sibling_name("flipbook.material.json")
    }

    pub fn note_name(&self) -> String {
        self.sibling_name("flipbook.txt")
    }
}

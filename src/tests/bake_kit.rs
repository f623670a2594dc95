//! Bakes small flipbooks, and looks at their frames.

use std::fs;

use glam::{UVec2, Vec2, Vec4};
use image::{Rgba32FImage, imageops::crop_imm};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::kit::*;
use crate::{
    effect::source::{BakeMap, BakeSettings},
    project::Project,
    session::Session,
    tools::capture::{ExportRequest, export},
};

/// Four frames of 32 pixels, a twentieth of a second apart.
pub fn small(maps: &[BakeMap]) -> BakeSettings {
    BakeSettings {
        maps: maps.to_vec(),
        grid: Some(UVec2::splat(2)),
        size: Some(UVec2::splat(32)),
        from: Some(0.1),
        seconds: Some(0.2),
        ..BakeSettings::default()
    }
}

/// One frame of this many pixels.
pub fn single(maps: &[BakeMap], side: u32) -> BakeSettings {
    BakeSettings { grid: Some(UVec2::ONE), size: Some(UVec2::splat(side)), ..small(maps) }
}

pub fn preset(name: &str) -> Session {
    play(&CONTEXT, Project::open(format!("preset:{name}").as_ref(), None).unwrap().load().compiled.unwrap(), 0)
}

/// A burst of lit, round puffs of smoke.
pub fn smoke(count: u32, code: &str) -> Fixture {
    let renderer = billboard(json!({ "material": "smoke", "blend": "alpha", "sorting": "view-depth" }));
    Fixture::new(code, drawn(count, renderer)).material("smoke", json!({ "lit": true }))
}

/// A burst of squares that cover what is behind them.
pub fn squares(count: u32, code: &str) -> Fixture {
    Fixture::new(code, drawn(count, billboard(json!({ "blend": "alpha" }))))
}

/// The files of a bake, whose names start with `b`.
pub struct Baked {
    pub folder: TempDir,
    grid: UVec2,
    ending: &'static str,
}

impl Baked {
    pub fn of(fixture: &Fixture, settings: BakeSettings) -> Self {
        Self::in_format(fixture.at(0), settings, "png")
    }

    pub fn in_format(mut session: Session, settings: BakeSettings, ending: &'static str) -> Self {
        let (folder, grid) = (TempDir::new().unwrap(), settings.grid.unwrap());
        let request = ExportRequest::flipbook(folder.path().join(format!("b.{ending}")), settings);
        export(&mut session, &request, &mut |_, _| true).unwrap().unwrap();
        Self { folder, grid, ending }
    }

    pub fn file(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap()
    }

    pub fn file_names(&self) -> Vec<String> {
        let names =
            fs::read_dir(self.folder.path()).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
        names.sort();
        names
    }

    pub fn material(&self) -> Value {
        serde_json::from_slice(&self.file("b.flipbook.material.json")).unwrap()
    }

    /// Returns the frames of a sheet, such as `normal`, with the values as they are stored.
    pub fn frames(&self, sheet: &str) -> Vec<Cell> {
        let name = if sheet == "color" { format!("b.{}", self.ending) } else { format!("b.{sheet}.{}", self.ending) };
        let sheet = image::open(self.folder.path().join(name)).unwrap().into_rgba32f();
        let size = UVec2::from(sheet.dimensions()) / self.grid;
        let corner = |frame: u32| UVec2::new(frame % self.grid.x, frame / self.grid.x) * size;
        let corners = (0..self.grid.element_product()).map(corner);
        corners.map(|corner| Cell(crop_imm(&sheet, corner.x, corner.y, size.x, size.y).to_image())).collect()
    }

    pub fn first(&self, sheet: &str) -> Cell {
        self.frames(sheet).swap_remove(0)
    }
}

/// One frame of one sheet.
pub struct Cell(pub Rgba32FImage);

impl Cell {
    pub fn size(&self) -> Vec2 {
        UVec2::from(self.0.dimensions()).as_vec2()
    }

    /// The pixel at a place that runs from 0 to 1 from the top left.
    pub fn at(&self, u: f32, v: f32) -> Vec4 {
        let pixel = (Vec2::new(u, v) * self.size()).min(self.size() - 1.0).as_uvec2();
        self.0.get_pixel(pixel.x, pixel.y).0.into()
    }

    pub fn pixels(&self) -> impl Iterator<Item = Vec4> {
        self.0.pixels().map(|pixel| pixel.0.into())
    }

    /// The first pixel and the end of the box around the pixels in which any channel is above `level`.
    pub fn bounds(&self, level: f32) -> Option<std::ops::Range<Vec2>> {
        let seen = self.0.enumerate_pixels().filter(|(.., pixel)| Vec4::from(pixel.0).max_element() > level);
        let boxes = seen.map(|(x, y, _)| UVec2::new(x, y).as_vec2()).map(|pixel| pixel..pixel + 1.0);
        boxes.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }

    /// The share of the width or the height that the visible pixels span, whichever is more.
    pub fn span(&self) -> f32 {
        self.bounds(0.05).map_or(0.0, |bounds| ((bounds.end - bounds.start) / self.size()).max_element())
    }

    /// The mean difference of a channel.
    pub fn distance(&self, other: &Self) -> f32 {
        let sum: f32 = self.pixels().zip(other.pixels()).map(|(a, b)| (a - b).abs().element_sum()).sum();
        sum / self.0.len() as f32
    }
}

//! Writes the note that tells an artist how to import a bake into a game engine.

use super::{flipbook::Flipbook, plan::SheetFormat, sheet::SheetKind};
use crate::effect::source::{Alpha, Backdrop, GameEngine};

impl Flipbook {
    /// Returns the text of the note.
    pub fn note(&self) -> String {
        let mut lines =
            vec![format!("{}: a flipbook for {:?}", self.plan.name, self.plan.settings.engine), String::new()];
        lines.extend(self.facts());
        lines.extend(self.left_out_remark());
        for &sheet in &self.plan.sheets {
            let space = if self.is_srgb(sheet) { "sRGB" } else { "linear" };
            lines.extend([
                String::new(),
                format!("{} ({space})", self.plan.sheet_name(sheet)),
                format!("  {}", self.contents(sheet)),
                format!("  Import: {}", self.import_settings(sheet)),
            ]);
        }
        lines.push(String::new());
        lines.extend(self.playback());
        if self.plan.settings.follows {
            lines.extend([
                String::new(),
                "The card's way from its first place, right and up, for each frame:".to_owned(),
            ]);
            lines.extend((0..self.framing.layout.frames).map(|frame| {
                let offset = self.framing.center_of(frame.into()) - self.framing.center_of(0.0);
                format!("  {frame}: {:.4}, {:.4}", offset.x, offset.y)
            }));
        }
        lines.join("\n") + "\n"
    }

    fn is_srgb(&self, sheet: SheetKind) -> bool {
        sheet.is_color() && self.plan.format != SheetFormat::Exr
    }

    fn facts(&self) -> Vec<String> {
        let (layout, size) = (&self.framing.layout, self.framing.world_size());
        let (sheet, cell, grid) = (layout.sheet_size(), layout.cell, layout.grid);
        let seconds = f64::from(layout.frames) / self.framing.fps;
        let repeats = if self.plan.settings.loops { "looping" } else { "played once" };
        let mut lines = vec![
            format!(
                "Grid: {}x{} (columns x rows), {} frames, row by row from the top left",
                grid.x, grid.y, layout.frames
            ),
            format!(
                "Sheet: {}x{} pixels; a frame has {}x{}, with {} of padding",
                sheet.x, sheet.y, cell.x, cell.y, layout.padding
            ),
            format!("Rate: {} frames a second, {seconds:.3} s, {repeats}", self.frame_rate()),
            format!("Card: {:.3} by {:.3} world units", size.x, size.y),
        ];
        if let Some(shot) = self.framing.fitted_shot(0.0) {
            let origin = (shot.lens.project(glam::Vec3::ZERO).truncate() - shot.crop.min()) / size;
            lines.push(format!(
                "Pivot: the origin is at {:.3}, {:.3} of a frame, from its bottom left",
                origin.x, origin.y
            ));
        }
        if self.plan.has(SheetKind::Motion) {
            let in_sheet = self.motion_scale / grid.as_vec2();
            lines.push(format!(
                "Motion scale: {:.6} of a frame's uv, which is {:.6} by {:.6} of the sheet's",
                self.motion_scale, in_sheet.x, in_sheet.y
            ));
        }
        if self.plan.separates_emission() {
            lines.push(format!("Emission intensity: {:.3}", self.glow.intensity));
        }
        if self.plan.has(SheetKind::Depth) {
            lines.push(format!("Depth range: {:.3} world units", self.depth_range));
        }
        lines
    }

    fn contents(&self, sheet: SheetKind) -> String {
        let settings = &self.plan.settings;
        let green = if self.plan.is_green_down() { "down" } else { "up" };
        match sheet {
            SheetKind::Color if settings.backdrop != Backdrop::Transparent => "The lit effect, opaque.".to_owned(),
            SheetKind::Color => format!("The lit effect, for an unlit material, with {} alpha.", settings.alpha),
            SheetKind::Albedo => "The base colour for a lit material, with straight alpha.".to_owned(),
            SheetKind::Normal => format!("Normals in tangent space. Red is right, and green is {green}."),
            SheetKind::Motion => {
                format!("The way to the next frame, as m * 0.5 + 0.5. Red is right, and green is {green}.")
            }
            SheetKind::Emission => {
                "Multiply it by the emission intensity. It is multiplied by alpha already.".to_owned()
            }
            SheetKind::Depth => "0 is the effect's nearest point, and 1 its farthest.".to_owned(),
            SheetKind::SixWayA => "Lit from the right (R), the top (G) and the back (B). A is alpha.".to_owned(),
            SheetKind::SixWayB => "Lit from the left (R), the bottom (G) and the front (B). A is emission.".to_owned(),
        }
    }

    fn import_settings(&self, sheet: SheetKind) -> String {
        let srgb = if self.is_srgb(sheet) { "on" } else { "off" };
        let needs_all_bits = matches!(sheet, SheetKind::Motion | SheetKind::Depth);
        match self.plan.settings.engine {
            GameEngine::Unity => {
                let side = self.framing.layout.sheet_size().max_element().next_power_of_two().max(32);
                let kind = match sheet {
                    SheetKind::Normal => "Texture Type Normal map".to_owned(),
                    _ => format!("sRGB {srgb}, Alpha Is Transparency off"),
                };
                let compression = if needs_all_bits { "None" } else { "High Quality" };
                format!("{kind}, Wrap Mode Clamp, Max Size {side}, Compression {compression}")
            }
            GameEngine::Unreal => {
                let compression = match sheet {
                    SheetKind::Normal => "Normalmap, Flip Green Channel off",
                    SheetKind::Depth => "Grayscale",
                    _ if self.plan.format == SheetFormat::Exr => "HDR",
                    SheetKind::Motion => "VectorDisplacementmap",
                    _ => "BC7",
                };
                format!("sRGB {srgb}, Compression Settings {compression}, Tiling Method Clamp")
            }
            GameEngine::Godot => {
                let mode = if needs_all_bits { "Lossless" } else { "VRAM Compressed with High Quality" };
                let hint = match sheet {
                    SheetKind::Normal => "hint_normal",
                    _ if self.is_srgb(sheet) => "source_color",
                    _ => "no source_color",
                };
                format!("Compress Mode {mode}, Mipmaps on, Fix Alpha Border off, Premult Alpha off; {hint} in a shader")
            }
        }
    }

    fn playback(&self) -> Vec<String> {
        let settings = &self.plan.settings;
        let glam::UVec2 { x: columns, y: rows } = self.framing.layout.grid;
        let (grid, premultiplied, straight) = match settings.engine {
            GameEngine::Unity => {
                (format!("Texture Sheet Animation, Tiles {columns} by {rows}"), "Premultiply", "Alpha")
            }
            GameEngine::Unreal => {
                (format!("a sprite renderer, Sub Image Size {columns} by {rows}"), "AlphaComposite", "Translucent")
            }
            GameEngine::Godot => {
                (format!("Particles Anim, H Frames {columns} and V Frames {rows}"), "Premultiplied Alpha", "Mix")
            }
        };
        let mut lines = vec![format!("Play it with {grid}.")];
        if self.plan.has(SheetKind::Color) && settings.backdrop == Backdrop::Transparent {
            let mode = if settings.alpha == Alpha::Premultiplied { premultiplied } else { straight };
            lines.push(format!("The colour map needs the blend mode {mode}."));
        }
        if self.plan.has(SheetKind::SixWayA) {
            lines.push(match settings.engine {
                GameEngine::Unity => {
                    "In a Six Way material, A is the Positive Axes Lightmap and B the Negative.".to_owned()
                }
                _ => "Weigh each six-way channel by the square of the light's direction along its side.".to_owned(),
            });
        }
        if self.plan.has(SheetKind::Motion) {
            lines.push(
                "Let t run from 0 to 1 between two frames. Read the first at uv - m * scale * t and the second at \
                uv + m * scale * (1 - t), and mix them by t."
                    .to_owned(),
            );
        }
        lines
    }
}

//! Writes the material that plays a bake's maps on a billboard.

use serde_json::{Value, json};

use super::{flipbook::Flipbook, plan::SheetFormat, sheet::SheetKind};
use crate::effect::source::{
    Alpha, ToneMap,
    writer::{number, numbers},
};

impl Flipbook {
    /// Returns the JSON text of the material.
    pub fn material(&self) -> String {
        let (plan, layout) = (&self.plan, &self.framing.layout);
        let file = |sheet| Value::from(plan.sheet_name(sheet));
        let mut material = json!({ "materialVersion": 1 });
        if plan.is_lit() {
            self.add_lit_keys(&mut material);
        } else if plan.has(SheetKind::Color) {
            self.add_color_keys(&mut material);
        } else if plan.has(SheetKind::Emission) {
            material["tint"] = numbers(glam::Vec3::splat(self.glow.intensity));
            material["texture"] = file(SheetKind::Emission);
        }
        material["textureSheet"] = json!({
            "columns": layout.grid.x, "rows": layout.grid.y, "frameRate": self.frame_rate(), "frameCount": layout.frames,
        });
        material["loops"] = plan.settings.loops.into();
        material["frameBlend"] = true.into();
        if plan.has(SheetKind::Motion) {
            material["motionVectors"] =
                json!({ "texture": file(SheetKind::Motion), "scale": number(self.motion_scale) });
        }
        if plan.has(SheetKind::Depth) {
            let range = number(self.depth_range / self.framing.world_size().x);
            material["depthMap"] = json!({ "texture": file(SheetKind::Depth), "range": range });
        }
        if plan.is_green_down() && (plan.has(SheetKind::Normal) || plan.has(SheetKind::Motion)) {
            material["greenDown"] = true.into();
        }
        format!("{material:#}\n")
    }

    /// Plays the colour sheet. The keys undo its tone map and its exposure, so that it gives off the light of the live
    /// effect.
    fn add_color_keys(&self, material: &mut Value) {
        let is_linear = self.plan.format == SheetFormat::Exr;
        let tone_map = if is_linear { ToneMap::None } else { self.environment.tone_map };
        material["texture"] = self.plan.sheet_name(SheetKind::Color).into();
        material["premultiplied"] = (self.plan.settings.alpha == Alpha::Premultiplied).into();
        material["toneMapped"] = tone_map.to_flag_or_name();
        if !is_linear && self.environment.exposure != 0.0 {
            material["tint"] = numbers(glam::Vec3::splat((-self.environment.exposure).exp2()));
        }
    }

    /// Lights the albedo with the scene's lights, and adds the effect's own.
    fn add_lit_keys(&self, material: &mut Value) {
        let plan = &self.plan;
        let file = |sheet| Value::from(plan.sheet_name(sheet));
        material["texture"] = file(SheetKind::Albedo);
        material["premultiplied"] = false.into();
        material["lit"] = true.into();
        if plan.has(SheetKind::Normal) {
            material["normalMap"] = file(SheetKind::Normal);
        }
        if plan.has(SheetKind::SixWayA) {
            material["sixWay"] = json!({ "a": file(SheetKind::SixWayA), "b": file(SheetKind::SixWayB) });
        }
        if plan.has(SheetKind::Emission) {
            material["emissiveMap"] = file(SheetKind::Emission);
            material["emissive"] = numbers(glam::Vec3::splat(self.glow.intensity));
        } else if plan.has(SheetKind::SixWayB) {
            material["emissive"] = numbers(self.glow.hue * self.glow.intensity);
        }
        if plan.separates_emission() {
            material["premultipliedGlow"] = true.into();
        }
    }
}

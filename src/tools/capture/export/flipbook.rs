//! Writes a flipbook: a texture atlas of all frames, and a material that plays it.

use glam::{UVec2, Vec2};
use image::imageops::replace;
use serde_json::json;

use super::{
    Alpha, Backdrop,
    frame::{BlendSpace, Frame},
    frame_renderer::FrameRenderer,
    images::encode,
    plan::{ExportPlan, Format},
};
use crate::{
    effect::{
        diagnostic::Result,
        source::{Environment, ToneMap, writer::number},
    },
    project::Output,
};

/// Each frame fades out over this fraction of its size at every edge, so that no sprite shows the outline of its quad.
const FEATHER: f32 = 0.04;

/// Renders the sheet and stages it as the first output file. Returns false if the export was cancelled.
pub fn write(mut renderer: FrameRenderer<'_>, output: &Output) -> Result<bool> {
    let plan = renderer.plan;
    let sheet_size = plan.grid * plan.size;
    let mut sheet = match plan.format {
        Format::Exr => Frame::Linear(image::ImageBuffer::new(sheet_size.x, sheet_size.y)),
        _ => Frame::Srgb(image::ImageBuffer::new(sheet_size.x, sheet_size.y)),
    };
    let feather = |index: usize| {
        let pixel = UVec2::new(index as u32 % plan.size.x, index as u32 / plan.size.x);
        let edge_distance: Vec2 = pixel.min(plan.size - 1 - pixel).as_vec2() / (plan.size.as_vec2() * FEATHER);
        edge_distance.min(Vec2::ONE).element_product()
    };
    let is_complete = renderer.render_all(|first, frames| {
        for (mut frame, number) in frames.into_iter().zip(first..) {
            if plan.backdrop != Backdrop::Stage {
                frame.map_pixels(|index, color| color * feather(index));
            }
            let corner = (UVec2::new(number % plan.grid.x, number / plan.grid.x) * plan.size).as_i64vec2();
            match (&mut sheet, &frame) {
                (Frame::Srgb(sheet), Frame::Srgb(frame)) => replace(sheet, frame, corner.x, corner.y),
                (Frame::Linear(sheet), Frame::Linear(frame)) => replace(sheet, frame, corner.x, corner.y),
                _ => unreachable!("the format decides both"),
            }
        }
        Ok(())
    })?;
    if is_complete {
        output.stage(0, &encode(sheet, plan, BlendSpace::Linear))?;
    }
    Ok(is_complete)
}

/// Returns the JSON text of the material that plays the sheet. The material undoes the tone map and the exposure of the
/// `environment` that the sheet was rendered in, so that it gives off the light of the live effect.
pub fn material(plan: &ExportPlan, environment: &Environment) -> String {
    let is_linear = plan.format == Format::Exr;
    let tone_map = if is_linear { ToneMap::None } else { environment.tone_map };
    let frame_rate = (plan.fps * 1e4).round() / 1e4;
    let mut sidecar = json!({
        "materialVersion": 1,
        "texture": plan.path.file_name().unwrap_or_default().to_string_lossy(),
        "premultiplied": plan.alpha == Alpha::Premultiplied,
        "toneMapped": tone_map.to_flag_or_name(),
        "textureSheet": { "columns": plan.grid.x, "rows": plan.grid.y, "frameRate": frame_rate, "frameCount": plan.frames },
        "loops": plan.loops,
        "frameBlend": true,
    });
    if !is_linear && environment.exposure != 0.0 {
        sidecar["tint"] = vec![number((-environment.exposure).exp2()); 3].into();
    }
    format!("{sidecar:#}\n")
}

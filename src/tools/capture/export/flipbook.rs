//! Writes all frames to one sheet, beside a material that plays it.

use glam::{UVec2, Vec2};
use image::imageops::replace;
use serde_json::json;

use super::{
    Alpha, Backdrop,
    frame::{Blending, Frame},
    images::encode,
    plan::{Format, Plan},
    reel::Reel,
};
use crate::{diagnostic::Outcome, project::Output};

/// The share of a frame, at each side, over which it fades out, so that no sprite shows its square.
const FEATHER: f32 = 0.04;

/// Stages the sheet as the first file. Says whether it got to the end.
pub fn write(mut reel: Reel<'_>, output: &Output) -> Outcome<bool> {
    let (plan, whole) = (reel.plan, reel.plan.grid * reel.plan.size);
    let mut sheet = match plan.format {
        Format::Exr => Frame::Linear(image::ImageBuffer::new(whole.x, whole.y)),
        _ => Frame::Shown(image::ImageBuffer::new(whole.x, whole.y)),
    };
    let feather = |at: usize| {
        let pixel = UVec2::new(at as u32 % plan.size.x, at as u32 / plan.size.x);
        let inside: Vec2 = pixel.min(plan.size - 1 - pixel).as_vec2() / (plan.size.as_vec2() * FEATHER);
        inside.min(Vec2::ONE).element_product()
    };
    let is_whole = reel.play(|first, frames| {
        for (mut frame, number) in frames.into_iter().zip(first..) {
            if plan.backdrop != Backdrop::Stage {
                frame.change(|at, color| color * feather(at));
            }
            let corner = (UVec2::new(number % plan.grid.x, number / plan.grid.x) * plan.size).as_i64vec2();
            match (&mut sheet, &frame) {
                (Frame::Shown(sheet), Frame::Shown(frame)) => replace(sheet, frame, corner.x, corner.y),
                (Frame::Linear(sheet), Frame::Linear(frame)) => replace(sheet, frame, corner.x, corner.y),
                _ => unreachable!("the format decides both"),
            }
        }
        Ok(())
    })?;
    if is_whole {
        output.stage(0, &encode(sheet, plan, Blending::Linear))?;
    }
    Ok(is_whole)
}

/// The text of the material that plays the sheet.
pub fn material(plan: &Plan) -> String {
    let frame_rate = (plan.fps * 1e4).round() / 1e4;
    let sidecar = json!({
        "materialVersion": 1,
        "texture": plan.path.file_name().unwrap_or_default().to_string_lossy(),
        "premultiplied": plan.alpha == Alpha::Premultiplied,
        "toneMapped": plan.format != Format::Exr,
        "textureSheet": { "columns": plan.grid.x, "rows": plan.grid.y, "frameRate": frame_rate, "frameCount": plan.frames },
        "loops": plan.loops,
        "frameBlend": true,
    });
    format!("{sidecar:#}\n")
}

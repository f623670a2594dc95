//! Bakes into memory, and plays the result on a card beside the live effect, under any light.

use std::{collections::BTreeMap, sync::Arc};

use glam::{UVec2, Vec2, Vec3};
use image::{RgbImage, RgbaImage};
use serde_json::json;

use super::{
    canvas::{Brushes, Subject, even_light},
    flipbook::{Flipbook, Sheets},
    framing::Framing,
    kernels::{Compositor, MapImage},
    maps::graded,
    plan::{BakePlan, SheetFormat},
    progress::Progress,
    sheet::{Encoding, Pixels, SheetKind},
    shot::{Crop, DepthRange, Lens, Shot},
    studio::Studio,
};
use crate::{
    Lights,
    effect::{
        diagnostic::Result,
        source::{Alpha, BakeSettings},
    },
    project::{Files, Folder, Project},
    session::{CHECKPOINT_BUDGET, Session},
};

/// A preview's sheets have at most this many pixels a side. A software driver gets fewer, and no supersampling.
const MAX_SHEET_SIDE: u32 = 2048;
const MAX_SOFTWARE_SHEET_SIDE: u32 = 768;

/// The module of the card's effect. The card's age is 0 after the first tick.
const CARD_MODULE: &str = "
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).lifetime = 1e9;
    (*p).age = -ctx.delta;
    (*p).sprite_size = vec2<f32>(HALF_SIZE);
}
fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {}
";

/// What a preview has found out so far.
pub enum PreviewStep<'a> {
    /// How far it has come, from 0 to 1.
    Progress(f32),
    /// The frames have been fitted, and are about to be drawn.
    Framed(&'a Framing),
}

/// The live effect and the baked card at one time, under one light.
pub struct CardComparison {
    pub frame: f64,
    pub live: RgbaImage,
    pub card: RgbaImage,
}

/// A small bake in memory.
pub struct BakePreview {
    pub flipbook: Flipbook,
    sheets: Sheets,
    studio: Studio,
    live: Session,
    card: Session,
    card_brushes: Brushes,
}

impl BakePreview {
    /// Bakes with smaller frames than the plan's, if those are large. Returns `None` if `report` cancelled it.
    pub fn new(
        mut live: Session,
        plan: &BakePlan,
        report: &mut dyn FnMut(PreviewStep<'_>) -> bool,
    ) -> Result<Option<Self>> {
        let plan = &shrunk(plan, live.gpu().is_software())?;
        let report = std::cell::RefCell::new(report);
        let mut report_share = |done, all| report.borrow_mut()(PreviewStep::Progress(done as f32 / all as f32));
        let mut progress = Progress::new(&mut report_share);
        let mut studio = Studio::new(&mut live, plan)?;
        let baked = Framing::fit(&mut live, &mut studio, plan, &mut progress).and_then(|framing| {
            report.borrow_mut()(PreviewStep::Framed(&framing));
            Flipbook::bake(&mut live, &mut studio, plan, framing, &mut progress)
        });
        let Some((flipbook, sheets)) = progress.outcome(baked)? else { return Ok(None) };
        // The preview goes back to the first frame again and again.
        live.timeline_mut().run_mut().set_checkpoint_budget(CHECKPOINT_BUDGET / 8);
        let context = live.timeline().context();
        let compiled = card_project(&flipbook, &sheets).load().compiled.map_err(|mut errors| errors.swap_remove(0))?;
        let card_brushes = Brushes::for_colors(live.gpu(), &compiled)?;
        let card = Session::open(context, context.prepare(compiled)?, None)?;
        Ok(Some(Self { flipbook, sheets, studio, live, card, card_brushes }))
    }

    /// Returns each sheet as it is shown to an artist: colours over black, and data without its alpha.
    pub fn sheet_pictures(&self) -> BTreeMap<SheetKind, RgbImage> {
        let size = self.flipbook.framing.layout.sheet_size();
        let is_color_straight = self.flipbook.plan.settings.alpha == Alpha::Straight;
        let alphas = |kind| match self.sheets.get(&kind) {
            Some(Pixels::Bytes(pixels)) => Some(pixels),
            _ => None,
        };
        let picture = |kind: SheetKind, pixels: &Pixels| {
            // Values are carried out under clear pixels, which would hide the shapes of the frames.
            let mask = match kind {
                SheetKind::Color if is_color_straight => alphas(kind),
                SheetKind::Color | SheetKind::Emission | SheetKind::Motion | SheetKind::Depth => None,
                _ => alphas(SheetKind::Albedo),
            };
            RgbImage::from_fn(size.x, size.y, |x, y| {
                let index = (y * size.x + x) as usize;
                let [red, green, blue, _] = match pixels {
                    Pixels::Bytes(pixels) => pixels[index],
                    Pixels::Grey(values) => [(values[index] * 255.0) as u8; 4],
                    Pixels::Halves(_) => unreachable!("a preview is baked as PNG"),
                };
                let alpha = mask.map_or(255, |mask| u16::from(mask[index][3]));
                [red, green, blue].map(|value| (u16::from(value) * alpha / 255) as u8).into()
            })
        };
        self.sheets.iter().map(|(&kind, pixels)| (kind, picture(kind, pixels))).collect()
    }

    /// Draws a frame, which may lie between two. The pictures are premultiplied, and `height` pixels high.
    ///
    /// `to_light` points at the sun, along the picture's right, up and front. Without it, the light is the scene's.
    pub fn compare(&mut self, frame: f64, to_light: Option<Vec3>, height: u32) -> Result<CardComparison> {
        let Self { flipbook: Flipbook { framing, .. }, studio, live, card, card_brushes, .. } = self;
        let Studio { kernels, colors, lights, environment, .. } = studio;
        let aspect = framing.world_size().x / framing.world_size().y;
        let size = (Vec2::new(aspect, 1.0) / aspect.max(1.0) * height as f32).as_uvec2().max(UVec2::ONE);
        let live_fraction = live.seek_to_time(framing.time_of(frame), &mut || true)?.unwrap_or_default();
        let shot = framing.shot(frame, &live.camera());
        let Lens { right, up, forward, .. } = shot.lens;
        let lights = match to_light {
            Some(to_light) => {
                Lights { to_sun: right * to_light.x + up * to_light.y - forward * to_light.z, ..studio_light() }
            }
            None => lights.lights(),
        };
        let mut draw = |session: &mut Session, fraction, brushes: &mut Brushes, shot| {
            let words = session.with_moment(fraction, |moment| {
                let picture = |compositor: &mut Compositor<'_, '_>| {
                    let light = brushes.draw_colors(compositor, Subject { moment, shot, size }, lights)?;
                    Ok(MapImage::new(graded(compositor, &light, environment), &light))
                };
                kernels.read(picture, Encoding::SrgbBytes)
            })?;
            let bytes = bytemuck::cast_slice(&words).to_vec();
            Result::<_>::Ok(RgbaImage::from_vec(size.x, size.y, bytes).expect("a word is a pixel"))
        };
        let live = draw(live, live_fraction, colors, shot)?;
        // The card is born on the first tick.
        let card_seconds = card.runtime().rate().hz().recip() + frame / framing.fps;
        let card_fraction = card.seek_to_time(card_seconds, &mut || true)?.unwrap_or_default();
        let card_shot = Shot {
            lens: Lens { focus: Vec3::ZERO, eye_distance: None, ..shot.lens },
            crop: Crop { center: Vec2::ZERO, half_size: framing.world_size() / 2.0 },
            depths: DepthRange { near: 0.0, far: 0.0 },
        };
        Ok(CardComparison { frame, live, card: draw(card, card_fraction, card_brushes, card_shot)? })
    }
}

/// Returns a strong white sun under a dim sky, which shows a card's relief well.
fn studio_light() -> Lights<'static> {
    Lights { sun: Vec3::splat(3.5), ..even_light(0.04) }
}

/// Returns the plan with frames that are quick to draw, and with files of 8 bits.
fn shrunk(plan: &BakePlan, is_software: bool) -> Result<BakePlan> {
    let settings = &plan.settings;
    let layout = plan.layout(settings.seconds.unwrap_or(0.0))?;
    let max_side = if is_software { MAX_SOFTWARE_SHEET_SIDE } else { MAX_SHEET_SIDE };
    let scale = (max_side as f32 / layout.sheet_size().max_element() as f32).min(1.0);
    let settings = BakeSettings {
        size: Some((layout.cell.as_vec2() * scale).ceil().as_uvec2()),
        sheet: None,
        padding: settings.padding.map(|padding| (padding as f32 * scale) as u32),
        supersampling: if is_software { 1 } else { settings.supersampling },
        ..settings.clone()
    };
    Ok(BakePlan { settings, name: "card.png".to_owned(), format: SheetFormat::Png, ..plan.clone() })
}

/// Returns a project in memory whose scene plays a bake on one billboard at the origin.
fn card_project(flipbook: &Flipbook, sheets: &Sheets) -> Project {
    let half_size = flipbook.framing.world_size() / 2.0;
    let effect = json!({ "schemaVersion": 3, "emitters": [{
        "id": "card", "capacity": 1, "backend": { "required": "gpu" }, "space": "world",
        "bounds": { "kind": "sphere", "center": [0, 0, 0], "radius": 1 },
        "schedule": { "rate": 0, "bursts": [{ "time": 0, "count": 1 }] },
        "program": { "module": "card.vfx.wgsl" },
        "renderers": [{ "kind": "billboard", "material": flipbook.plan.material_name(), "blend": "alpha" }],
    }] });
    let camera = json!({ "position": [0, 0, 5], "target": [0, 0, 0] });
    let scene =
        json!({ "sceneVersion": 1, "stage": "none", "camera": camera, "players": [{ "effect": "card.vfx.json" }] });
    let texts = [
        ("card.scene.json".to_owned(), scene.to_string()),
        ("card.vfx.json".to_owned(), effect.to_string()),
        (
            "card.vfx.wgsl".to_owned(),
            CARD_MODULE.replace("HALF_SIZE", &format!("{:?}, {:?}", half_size.x, half_size.y)),
        ),
        (flipbook.plan.material_name(), flipbook.material()),
    ];
    let mut files: Files = texts.into_iter().map(|(name, text)| (name, text.into_bytes().into())).collect();
    for (&kind, pixels) in sheets {
        files.insert(flipbook.plan.sheet_name(kind), flipbook.encode(kind, pixels.clone()).into());
    }
    Project::new(Folder::in_memory("", Arc::new(files)), Some("card.scene.json".to_owned()))
}

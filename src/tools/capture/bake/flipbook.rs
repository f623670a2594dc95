//! Draws all frames of a bake, and collects their maps in sheets.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::mpsc::{Receiver, SyncSender, sync_channel},
};

use rayon::prelude::*;

use super::{
    flow::Neighbours,
    framing::Framing,
    layers::{Layer, LayerRenderer, Layers, depth_layer_range},
    maps::FrameLayers,
    plan::{BakePlan, Layout, SheetFormat},
    progress::Progress,
    ranges::{Glow, scale_motion, stretch_depths},
    sheet::{Pixels, SheetKind},
    studio::Studio,
};
use crate::{
    device::Device,
    effect::{
        cook::CookedEmitter,
        diagnostic::Result,
        source::{Alpha, Backdrop, Environment},
    },
    engine::gpu::Readback,
    project::CompiledScene,
    session::{Fork, Session},
    tools::capture::export::loop_tail_share,
};

/// The GPU may be this many frames ahead of the thread that copies them into the sheets.
const FRAMES_IN_FLIGHT: usize = 3;

/// The sheets of a bake, by their kind.
pub type Sheets = BTreeMap<SheetKind, Pixels>;

/// All that is needed to play the sheets of a bake.
#[derive(Clone, Debug)]
pub struct Flipbook {
    pub plan: BakePlan,
    pub framing: Framing,
    /// The environment whose exposure and tone map are in the colour sheet.
    pub environment: Environment,
    /// The length of a motion vector of 1, in one frame's uv.
    pub motion_scale: f32,
    pub glow: Glow,
    /// The world units between the depths 0 and 1.
    pub depth_range: f32,
    /// The share of a sheet's pixels that show something.
    pub used_share: f32,
    /// The ids of the emitters whose decals or distortions are not in the sheets.
    pub left_out: BTreeSet<String>,
}

/// The maps of one frame, on their way to the CPU.
struct FrameInFlight {
    frame: u32,
    readbacks: Vec<Readback>,
    submission: wgpu::SubmissionIndex,
}

/// Draws the frames of one bake, in their order.
struct FrameMaker<'a, 'b> {
    session: &'a mut Session,
    /// A loop has this second session, which plays on past the end and is cross-faded into the start.
    loop_tail: Option<Session>,
    studio: &'a mut Studio,
    renderer: LayerRenderer<'a>,
    plan: &'a BakePlan,
    framing: &'a Framing,
    progress: &'a mut Progress<'b>,
}

impl FrameMaker<'_, '_> {
    fn layers(&mut self, frame: f64) -> Result<Layers> {
        let Self { session, loop_tail, studio, renderer, framing, progress, .. } = self;
        let mut draw = |session: &mut Session, frame: f64| {
            let fraction = progress.seek(session, framing.time_of(frame))?;
            renderer.draw(studio, session, frame, fraction)
        };
        let layers = draw(session, frame)?;
        let share = loop_tail_share(frame, framing.layout.frames);
        let Some(loop_tail) = loop_tail.as_mut().filter(|_| share > 0.0) else { return Ok(layers) };
        let later = draw(loop_tail, frame + f64::from(framing.layout.frames))?;
        studio.kernels.submit(|compositor| Ok(layers.faded_to(compositor, &later, share)))
    }

    /// Sends the maps of each frame to `frames`, in the order of `kinds`. It ends early if nobody receives them.
    fn draw_all(&mut self, kinds: &[SheetKind], frames: SyncSender<FrameInFlight>) -> Result<()> {
        let (plan, count) = (self.plan, self.framing.layout.frames);
        let mut layers = self.layers(0.0)?;
        let mut earlier: Option<Layers> = None;
        for frame in 0..count {
            self.progress.set_drawn(frame as f32 / count as f32);
            let has_motion = plan.has(SheetKind::Motion);
            let later = has_motion.then(|| self.layers(f64::from(frame) + 0.5)).transpose()?;
            // The last frame's motion leads to the one after the end, which is also the first frame of a loop.
            let next = (frame + 1 < count || has_motion).then(|| self.layers(f64::from(frame + 1))).transpose()?;
            let neighbours = later.as_ref().zip(next.as_ref()).map(|(later, next)| Neighbours {
                half_a_frame_earlier: earlier.as_ref().map(|earlier| &earlier[Layer::Color]),
                half_a_frame_later: &later[Layer::Color],
                next_frame: &next[Layer::Color],
            });
            let Studio { kernels, environment, .. } = &mut *self.studio;
            let source = FrameLayers { plan, environment, layers: &layers, neighbours };
            let readbacks = kernels.submit(|compositor| {
                let read_back = |kind: &SheetKind| {
                    let map = source.map(compositor, *kind);
                    compositor.read_back(&map, kind.encoding(plan.format))
                };
                kinds.iter().map(read_back).collect()
            })?;
            let submission = self.session.gpu().submit([]);
            if frames.send(FrameInFlight { frame, readbacks, submission }).is_err() {
                break;
            }
            (earlier, layers) = (later, next.unwrap_or(layers));
        }
        Ok(())
    }
}

/// Copies frames into sheets as they arrive.
fn collect_sheets(
    gpu: &Device,
    frames: Receiver<FrameInFlight>,
    kinds: &[SheetKind],
    format: SheetFormat,
    layout: &Layout,
) -> Result<Sheets> {
    let mut sheets: Vec<_> = kinds.iter().map(|kind| Pixels::new(kind.encoding(format), layout.sheet_size())).collect();
    for FrameInFlight { frame, readbacks, submission } in frames {
        gpu.wait(Some(submission))?;
        let maps = sheets.par_iter_mut().zip(readbacks);
        maps.try_for_each(|(sheet, readback)| readback.take().map(|words| sheet.set_frame(layout, frame, &words)))?;
    }
    Ok(kinds.iter().copied().zip(sheets).collect())
}

/// Returns the ids of the emitters with a renderer that needs a backdrop, unless the stage is that.
fn left_out_emitters(scene: &CompiledScene, plan: &BakePlan) -> BTreeSet<String> {
    let is_left_out = |emitter: &&CookedEmitter| {
        let mut renderers = emitter.source.renderers.iter().zip(&emitter.renderers);
        plan.settings.backdrop != Backdrop::Stage
            && renderers.any(|(renderer, cooked)| renderer.enabled && cooked.needs_backdrop(renderer))
    };
    scene.emitters().filter(is_left_out).map(|emitter| emitter.source.id.clone()).collect()
}

impl Flipbook {
    /// Bakes the sheets that a plan names, for frames that have been fitted already.
    pub fn bake(
        session: &mut Session,
        studio: &mut Studio,
        plan: &BakePlan,
        framing: Framing,
        progress: &mut Progress<'_>,
    ) -> Result<(Self, Sheets)> {
        // The share in use is counted in the colour sheet, and the second six-way map takes its alpha from the emission.
        let mut kinds = plan.sheets.clone();
        kinds.insert(SheetKind::Color);
        kinds.extend(plan.separates_emission().then_some(SheetKind::Emission));
        let kinds = &Vec::from_iter(kinds);
        let gpu = &session.gpu().clone();
        let mut maker = FrameMaker {
            loop_tail: plan.settings.loops.then(|| session.fork(Fork::Offline)).transpose()?,
            renderer: LayerRenderer::new(session, plan, &framing)?,
            session,
            studio,
            plan,
            framing: &framing,
            progress,
        };
        let (sender, receiver) = sync_channel(FRAMES_IN_FLIGHT);
        let mut sheets = std::thread::scope(|scope| {
            let collector = scope.spawn(|| collect_sheets(gpu, receiver, kinds, plan.format, &framing.layout));
            let drawn = maker.draw_all(kinds, sender);
            let sheets = collector.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            drawn.and(sheets)
        })?;
        drop(maker);
        progress.set_drawn(1.0);
        progress.check()?;
        let mut flipbook = Self {
            plan: plan.clone(),
            framing,
            environment: studio.environment,
            motion_scale: 0.0,
            glow: Glow::default(),
            depth_range: 0.0,
            used_share: sheets[&SheetKind::Color].used_share(plan.settings.alpha == Alpha::Premultiplied),
            left_out: left_out_emitters(session.compiled_scene(), plan),
        };
        flipbook.scale_ranges(&mut sheets);
        sheets.retain(|kind, _| plan.has(*kind));
        Ok((flipbook, sheets))
    }

    /// Scales the maps that need it to their range over all frames, and takes note of those ranges.
    fn scale_ranges(&mut self, sheets: &mut Sheets) {
        let format = self.plan.format;
        if let Some(Pixels::Halves(motion)) = sheets.get(&SheetKind::Motion) {
            let scaled = scale_motion(motion, format);
            self.motion_scale = scaled.scale;
            sheets.insert(SheetKind::Motion, scaled.pixels);
        }
        if let Some(Pixels::Grey(depths)) = sheets.get_mut(&SheetKind::Depth) {
            self.depth_range = stretch_depths(depths) * depth_layer_range(&self.framing).length();
        }
        if let Some(Pixels::Halves(emission)) = sheets.remove(&SheetKind::Emission) {
            self.glow = Glow::of(&emission, format);
            if let Some(six_way) = sheets.get_mut(&SheetKind::SixWayB) {
                self.glow.write_to_alpha(&emission, six_way);
            }
            let stored =
                if format == SheetFormat::Exr { Pixels::Halves(emission) } else { self.glow.to_srgb(&emission) };
            sheets.insert(SheetKind::Emission, stored);
        }
    }

    /// Returns the bytes of one sheet's file.
    pub fn encode(&self, kind: SheetKind, pixels: Pixels) -> Vec<u8> {
        pixels.encode(self.framing.layout.sheet_size(), self.plan.format_of(kind), kind.has_alpha())
    }

    /// Returns a sentence that names what is not in the sheets, if anything is left out.
    pub fn left_out_remark(&self) -> Option<String> {
        let names = Vec::from_iter(self.left_out.iter().map(String::as_str)).join(", ");
        (!names.is_empty()).then(|| format!("Decals and distortions need a scene, so these are left out: {names}."))
    }

    /// The frames a second, as the material and the note give them.
    pub fn frame_rate(&self) -> f64 {
        (self.framing.fps * 1e4).round() / 1e4
    }
}

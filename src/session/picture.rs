//! How a session is looked at: its camera, its stage and its pictures.

use glam::{UVec2, Vec2, Vec3};

use super::{
    Session, Visibility,
    inputs::Cursor,
    run::{Run, restore},
};
use crate::{
    Coloring,
    diagnostic::Outcome,
    engine::draw::{ParticleRenderer, Population},
    gpu::{Gpu, PassTime, Timer},
    source::{Camera, CameraChange, Input, Lighting, Stage, StageKind, View},
    stage::{DebugView, StageRenderer, StageView},
};

/// What the viewer wants instead of the scene's stage. It changes the picture and no simulation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StageChoice {
    pub kind: Option<StageKind>,
    pub lighting: Option<Lighting>,
    pub bloom: Option<f32>,
}

/// What a session draws with: the stage, and the engine's renderer for the particles on it.
pub(super) struct Renderer {
    stage: StageRenderer,
    particles: ParticleRenderer,
}

/// A frame that has been submitted. The next frame of the same size overwrites it.
#[derive(Clone)]
pub struct Picture {
    /// Tone-mapped, in 8-bit sRGB.
    pub finished: wgpu::TextureView,
    light: wgpu::TextureView,
    depth: wgpu::TextureView,
    pub camera: Camera,
    /// The device that holds it.
    pub gpu: Gpu,
}

impl Picture {
    /// Waits for the finished picture.
    pub fn read(&self) -> Outcome<image::RgbImage> {
        Ok(image::buffer::ConvertBuffer::convert(&self.read_opaque()?))
    }

    /// The same, with an alpha of 255.
    pub fn read_opaque(&self) -> Outcome<image::RgbaImage> {
        let texture = self.finished.texture();
        let bytes = self.gpu.read_texels(texture)?;
        Ok(image::RgbaImage::from_raw(texture.width(), texture.height(), bytes).expect("a pixel has four bytes"))
    }

    /// Waits for the finished picture, as a PNG file's bytes.
    pub fn read_png(&self) -> Outcome<Vec<u8>> {
        let mut png = std::io::Cursor::new(Vec::new());
        self.read()?.write_to(&mut png, image::ImageFormat::Png).expect("any RGB picture can be encoded in memory");
        Ok(png.into_inner())
    }

    /// Waits for the point of the stage that is seen at `place`, from 0 to 1 from the top left.
    /// Where nothing is seen, it gives the point as far away as the camera's target.
    pub fn point_at(&self, place: Vec2) -> Outcome<Vec3> {
        let (texture, camera) = (self.depth.texture(), &self.camera);
        let size = UVec2::new(texture.width(), texture.height());
        let texel = (place * size.as_vec2()).as_uvec2().min(size - 1);
        let depth =
            f32::from_le_bytes(self.gpu.read_texels(texture)?.as_chunks().0[(texel.y * size.x + texel.x) as usize]);
        let ahead = if depth > 0.0 { Camera::NEAR / depth } else { camera.position.distance(camera.target) };
        let ((right, up), slope) = (camera.right_and_up(), (place * 2.0 - 1.0) * camera.half_height());
        Ok(camera.position + (camera.forward() + right * slope.x * camera.aspect - up * slope.y) * ahead)
    }

    /// Waits for the linear light, before bloom and tone mapping, row by row from the top.
    pub fn read_light(&self) -> Outcome<Vec<Vec3>> {
        Ok(self.read_linear()?.pixels().map(|pixel| Vec3::from_slice(&pixel.0)).collect())
    }

    /// The same, with how much of each pixel is covered as its alpha. The light is premultiplied.
    pub fn read_linear(&self) -> Outcome<image::Rgba32FImage> {
        let texture = self.light.texture();
        let bytes = self.gpu.read_texels(texture)?;
        let floats = bytes.as_chunks().0.iter().map(|half| half::f16::from_le_bytes(*half).to_f32()).collect();
        Ok(image::Rgba32FImage::from_raw(texture.width(), texture.height(), floats).expect("a pixel has four floats"))
    }
}

/// All that changes the picture and no particle.
#[derive(Clone, Default)]
pub(super) struct Viewing {
    /// Where the user has put the camera. It stays there while the playhead moves; without it,
    /// the picture follows the recorded camera.
    held: Option<Camera>,
    is_frozen: bool,
    stage: StageChoice,
    pub visibility: Visibility,
}

impl Viewing {
    pub fn of(view: &View) -> Self {
        Self {
            held: view.camera.map(|camera| Camera::default().changed(camera)),
            is_frozen: view.is_cull_camera_frozen,
            stage: StageChoice {
                kind: Some(view.stage.kind),
                lighting: Some(view.stage.lighting),
                bloom: Some(view.stage.bloom),
            },
            visibility: Visibility {
                isolated: view.isolated.iter().cloned().collect(),
                hidden: view.hidden.iter().cloned().collect(),
                ..Visibility::default()
            },
        }
    }
}

impl Session {
    /// How it is looked at, for a repro.
    pub fn view(&self) -> View {
        let Viewing { held, is_frozen, visibility, .. } = &self.viewing;
        View {
            camera: held.filter(|held| *is_frozen || held != self.runtime().camera()).map(Into::into),
            is_cull_camera_frozen: *is_frozen,
            stage: self.stage(),
            isolated: visibility.isolated.iter().cloned().collect(),
            hidden: visibility.hidden.iter().cloned().collect(),
        }
    }

    /// The camera of the picture.
    pub fn camera(&self) -> Camera {
        self.viewing.held.unwrap_or(*self.runtime().camera())
    }

    /// Moves the camera of the picture and, unless that is frozen, records it for the one that culls.
    /// A change that would leave it without a place or a direction is ignored.
    pub fn set_camera(&mut self, change: CameraChange) {
        let moved = self.camera().changed(change);
        if !moved.clip_from_world().is_finite() || !moved.position.distance(moved.target).is_normal() {
            return;
        }
        if change.position.is_some() || self.viewing.held.is_some() {
            self.viewing.held = Some(self.camera().changed(change));
        }
        if !self.viewing.is_frozen && self.runtime().camera().changed(change) != *self.runtime().camera() {
            self.apply(Input::Camera(change));
        }
    }

    /// Whether the picture's camera moves as it was recorded or scripted.
    pub fn follows_recorded_camera(&self) -> bool {
        self.viewing.held.is_none()
    }

    /// Lets go of the camera, unless the cull camera is frozen.
    pub fn follow_recorded_camera(&mut self) {
        if !self.viewing.is_frozen {
            self.viewing.held = None;
        }
    }

    pub fn is_cull_camera_frozen(&self) -> bool {
        self.viewing.is_frozen
    }

    /// While frozen, culling and effects keep the camera that they have, and the picture's moves alone.
    pub fn freeze_cull_camera(&mut self, frozen: bool) {
        self.viewing.is_frozen = frozen;
        self.set_camera(self.camera().into());
    }

    pub fn stage_choice(&self) -> StageChoice {
        self.viewing.stage
    }

    pub fn choose_stage(&mut self, choice: StageChoice) {
        self.viewing.stage = choice;
    }

    /// The stage as it is drawn.
    pub fn stage(&self) -> Stage {
        let (scene, StageChoice { kind, lighting, bloom }) = (self.show().scene.stage, self.viewing.stage);
        Stage {
            kind: kind.unwrap_or(scene.kind),
            lighting: lighting.unwrap_or(scene.lighting),
            bloom: bloom.unwrap_or(scene.bloom),
            ..scene
        }
    }

    /// Submits a picture of the present state, without waiting for it.
    pub fn draw(&mut self, size: UVec2) -> Outcome<Picture> {
        self.draw_as(size, (DebugView::Shaded, &Coloring::default()))
    }

    /// Like [`Session::draw`], at `share` of the way through the next tick. The session stays where it is.
    pub fn draw_ahead(&mut self, size: UVec2, share: f64) -> Outcome<Picture> {
        let (run, _, tools) = self.split();
        let (saved, mut ahead) =
            (tools.engine.gpu().record(None, |recorder| run.simulation.save(recorder))?, run.runtime().partial(share));
        let plans = ahead.take_queued();
        let present = std::mem::replace(&mut run.cursor.runtime, ahead);
        let picture = run.simulate(&plans, tools).and_then(|()| self.draw(size));
        restore(self.engine.gpu(), &mut self.run.simulation, Some(&saved));
        self.run.simulation.set_clock(present.ticks_run());
        self.run.cursor.runtime = present;
        picture
    }

    /// Sets the range of `coloring` to that of the living particles, and waits for them.
    pub fn fit_range(&mut self, coloring: &mut Coloring) -> Outcome<()> {
        let all = self.particles()?;
        let values = all.iter().filter_map(|own| Some(own.values(coloring.column(&own.program.record)?))).flatten();
        let values = values
            .map(|value| coloring.component.map_or(value.length(), |at| value[at]))
            .filter(|value| value.is_finite());
        let range = values.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        // All of a burst may be alike for the moment.
        coloring.range = range.map_or([0.0, 1.0], |[low, high]| {
            if high - low > high.abs() * 1e-3 { [low, high] } else { [low.min(0.0), (high * 2.0).max(1e-3)] }
        });
        Ok(())
    }

    /// Like [`Session::draw`], with a debug view.
    pub fn draw_as(&mut self, size: UVec2, debug: (DebugView, &Coloring)) -> Outcome<Picture> {
        let size = size.max(UVec2::ONE);
        let (camera, stage) = (Camera { aspect: size.x as f32 / size.y as f32, ..self.camera() }, self.stage());
        let Run { cursor: Cursor { runtime, .. }, simulation, painters, .. } = &mut self.run;
        let painters = match painters {
            Some(painters) => painters,
            None => painters.insert(self.engine.painters.prepare(runtime.show())?),
        };
        let shows = |player: usize, emitter: usize, renderer| {
            self.viewing.visibility.shows(
                player,
                &runtime.players()[player].effect.emitters[emitter].source.id,
                renderer,
            )
        };
        let gpu = self.engine.gpu();
        let renderer = self.renderer.get_or_insert_with(|| Renderer {
            stage: StageRenderer::new(gpu),
            particles: ParticleRenderer::new(gpu, &self.engine.painters),
        });
        // A picture that is only wider than the view which culls shows the emitters at its sides too.
        let wider_view = (camera == Camera { aspect: camera.aspect, ..*runtime.camera() }).then_some(camera);
        let population = Population { runtime, simulation, shows: &shows, wider_view };
        let frame = renderer.stage.begin(StageView { camera, stage, size, debug: debug.0, coloring: debug.1 })?;
        gpu.record(self.timer.as_ref(), |recorder| {
            let mut particles = renderer.particles.begin(recorder, population, painters, frame.particles())?;
            Ok(renderer.stage.draw(recorder, &frame, &mut particles)?)
        })?;
        let targets = frame.targets;
        Ok(Picture {
            finished: targets.picture,
            light: targets.hdr,
            depth: targets.stage_depth,
            camera,
            gpu: gpu.clone(),
        })
    }

    /// Takes over the pipelines and targets of a session that is ending, to save making them again.
    pub fn inherit(&mut self, old: Self) {
        self.renderer = old.renderer.filter(|_| old.engine.gpu().is(self.engine.gpu()));
    }

    /// Ends a timed frame, and gives the passes of the newest that the GPU has finished, if any.
    /// Passes are timed from the first call on.
    pub fn end_frame(&mut self) -> Option<Vec<PassTime>> {
        let timer = self.timer.get_or_insert_with(|| Timer::new(self.engine.gpu()));
        timer.end_frame(self.engine.gpu());
        self.pass_times()
    }

    /// The passes of the newest frame that has been finished since the last call.
    pub fn pass_times(&mut self) -> Option<Vec<PassTime>> {
        self.timer.as_mut()?.finished(self.engine.gpu())
    }
}

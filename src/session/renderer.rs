//! Draws a run: the stage, with the engine's particles on it.

use glam::UVec2;

use super::{
    distance_field::DistanceFieldView,
    picture::Picture,
    run::{Drawable, Run, SimContext},
    view_settings::ViewSettings,
};
use crate::{
    Coloring,
    device::Device,
    effect::{diagnostic::Result, source::Camera},
    engine::{
        draw::{ParticleRenderer, Population},
        sim::Particles,
    },
    stage::{DebugView, StageRenderer, StageView},
};

/// How one picture is to look.
#[derive(Clone, Copy)]
pub(super) struct PictureRequest<'a> {
    pub size: UVec2,
    pub view: &'a ViewSettings,
    pub debug: DebugView,
    pub coloring: &'a Coloring,
}

/// Owns the pipelines and targets that a session draws with. They are made for the first picture.
#[derive(Default)]
pub(super) struct SessionRenderer(Option<Resources>);

struct Resources {
    gpu: Device,
    stage: StageRenderer,
    particles: ParticleRenderer,
    /// It is there only while the distance field is shown.
    distance_field: Option<DistanceFieldView>,
}

impl SessionRenderer {
    /// Frees the resources if they belong to another device, which has been lost.
    pub fn release_unless_on(&mut self, gpu: &Device) {
        self.0.take_if(|resources| !resources.gpu.is_same_device(gpu));
    }

    /// Submits a picture of `run`, without waiting for it.
    pub fn draw(&mut self, run: &mut Run, context: SimContext<'_>, request: PictureRequest<'_>) -> Result<Picture> {
        let PictureRequest { size, view, debug, coloring } = request;
        let Drawable { runtime, simulation, renderers } = run.drawable(context.shared)?;
        let size = size.max(UVec2::ONE);
        let camera = Camera { aspect: size.x as f32 / size.y as f32, ..view.camera(runtime) };
        let shows = |player: usize, emitter: usize, renderer| {
            view.visibility().shows(player, &runtime.players()[player].effect.emitters[emitter].source.id, renderer)
        };
        let gpu = context.shared.gpu();
        let resources = self.0.get_or_insert_with(|| Resources {
            gpu: gpu.clone(),
            stage: StageRenderer::new(gpu, context.shared.scenery_cache()),
            particles: ParticleRenderer::new(gpu, context.shared.renderer_cache()),
            distance_field: None,
        });
        // A picture that differs from the cull camera's view only in width also shows the emitters at its sides.
        let wider_view = (camera == Camera { aspect: camera.aspect, ..*runtime.camera() }).then_some(camera);
        let population = Population { runtime, simulation, is_renderer_visible: &shows, render_camera: wider_view };
        let scenery = view.scenery(runtime);
        let frame = resources.stage.begin(StageView {
            camera,
            environment: view.environment(runtime),
            scenery: &scenery,
            size,
            debug,
            coloring,
        })?;
        resources.particles.glass.clone_from(&frame.targets.glass);
        gpu.record(context.timer, |recorder| {
            let mut particles = resources.particles.begin(recorder, population, renderers, frame.particles())?;
            Ok(resources.stage.draw(recorder, &frame, &mut particles)?)
        })?;
        let targets = frame.targets;
        if debug == DebugView::DistanceField {
            let field = resources.distance_field.get_or_insert_with(|| DistanceFieldView::new(gpu));
            field.draw(context.shared, runtime, &camera, &targets.picture)?;
        } else {
            resources.distance_field = None;
        }
        Ok(Picture {
            finished: targets.picture,
            light: targets.hdr,
            depth: targets.stage_depth,
            camera,
            gpu: gpu.clone(),
        })
    }
}

/// Sets the range of `coloring` to that of the values in `populations`.
pub fn fit_color_range(coloring: &mut Coloring, populations: &[Particles]) {
    let values = populations
        .iter()
        .filter_map(|particles| Some(particles.values(coloring.column(&particles.program.layout)?)))
        .flatten()
        .map(|value| coloring.component.map_or(value.length(), |component| value[component]))
        .filter(|value| value.is_finite());
    let range = values.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    // The particles of a burst may all have one value for the moment, which would give an empty range.
    coloring.range = range.map_or([0.0, 1.0], |[low, high]| {
        if high - low > high.abs() * 1e-3 { [low, high] } else { [low.min(0.0), (high * 2.0).max(1e-3)] }
    });
}

//! Sets a session up for a bake, and holds what every step of the bake draws with.

use glam::Vec3;

use super::{
    canvas::{Brushes, SceneLights},
    kernels::KernelCache,
    plan::BakePlan,
    shot::Lens,
};
use crate::{
    effect::{
        diagnostic::Result,
        source::{BakeCamera, Camera, CameraChange, Environment},
    },
    session::Session,
    tools::capture::export::set_backdrop,
};

/// The light, the lens and the GPU's resources with which one effect is baked.
pub struct Studio {
    pub kernels: KernelCache,
    pub colors: Brushes,
    pub lights: SceneLights,
    pub environment: Environment,
    /// This is `None` if the frames take the scene's camera, which may move.
    pub lens: Option<Lens>,
}

impl Studio {
    /// Sets the session's backdrop, and moves its camera to where it culls no part of the effect.
    pub fn new(session: &mut Session, plan: &BakePlan) -> Result<Self> {
        set_backdrop(session, plan.settings.backdrop);
        let lens = (plan.camera != BakeCamera::Scene).then(|| fit_lens(session, plan)).transpose()?;
        Ok(Self {
            kernels: KernelCache::new(session.gpu()),
            colors: Brushes::for_colors(session.gpu(), session.compiled_scene())?,
            lights: SceneLights::of(session)?,
            environment: session.environment(),
            lens,
        })
    }
}

fn fit_lens(session: &mut Session, plan: &BakePlan) -> Result<Lens> {
    let compiled = session.compiled_scene();
    let placed = match compiled.repro {
        Some(_) => Some(session.camera()),
        None => compiled.scene.camera.position.map(|_| Camera::default().with_change(compiled.scene.camera)),
    };
    let direction = plan.settings.direction.or(placed.map(|camera| -camera.forward())).unwrap_or(Vec3::Z).normalize();
    // The viewport's shape must not change the bake.
    session.set_camera(CameraChange { aspect: Some(1.0), ..CameraChange::default() });
    let framed = session.framing_camera(direction)?;
    let camera = Camera { position: framed.target + direction * framed.position.distance(framed.target), ..framed };
    session.set_camera(camera.into());
    let lens = Lens::of(&camera);
    Ok(Lens { eye_distance: lens.eye_distance.filter(|_| plan.camera == BakeCamera::Perspective), ..lens })
}

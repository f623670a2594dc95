//! Tells each tick where the bodies stand, as far as its programs ask.

use std::collections::BTreeMap;

use bytemuck::Zeroable;
use wgpu::TextureView;

use super::{
    Bodies, BodyMotion, StepTime,
    area_table::{AreaTable, MESH_BINDING, SurfaceHeader},
    cell_texture::Cell,
    collision_scene::EMPTY_SCENE,
};
use crate::{
    effect::cook::Program,
    engine::{
        gpu::JobTable,
        runtime::Intent,
        sim::{kernels::Kernels, steps::Step, tick_job::TickJob},
    },
};

/// The bindings in group 3 of the colliders and of a surface's area table.
const COLLIDERS_BINDING: u32 = 15;
const AREA_TABLE_BINDING: u32 = 20;

/// The textures of bodies that one dispatch reads, each with its binding.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyTextures(pub Vec<(u32, TextureView)>);

impl BodyTextures {
    /// Lists the bindings that a program needs.
    pub fn bindings(program: &Program) -> impl Iterator<Item = u32> + use<> {
        let surface = [MESH_BINDING, AREA_TABLE_BINDING].into_iter().take(2 * usize::from(program.samples_surface));
        program.collides_with_scene.then_some(COLLIDERS_BINDING).into_iter().chain(surface)
    }
}

/// The offsets in the job data of what one step's programs read of the bodies.
#[derive(Default)]
pub struct BodyInputs {
    pub colliders: Option<u32>,
    /// By [`Intent::surface`].
    pub surfaces: BTreeMap<Option<usize>, u32>,
}

/// The solid bodies' motions in the latest tick, and their description, which the next tick reuses if nothing moves.
#[derive(Default)]
struct Described {
    motions: Vec<BodyMotion>,
    cells: Vec<Cell>,
    /// Where the description is in the job data that is being collected.
    offset: Option<u32>,
}

/// A simulation's bodies, and what it has derived from their poses.
#[derive(Default)]
pub struct BodyTicker {
    bodies: Bodies,
    described: Described,
    /// By the index of the body.
    area_tables: BTreeMap<usize, AreaTable>,
}

impl BodyTicker {
    /// Replaces the bodies. Area tables whose meshes stay are kept.
    pub fn set_bodies(&mut self, bodies: Bodies) {
        let view_of = |index: usize| Some(&bodies.list.get(index)?.surface.as_ref()?.view);
        self.area_tables.retain(|index, table| view_of(*index) == Some(&table.mesh.view));
        self.described = Described::default();
        self.bodies = bodies;
    }

    /// Must be called when the job data has been uploaded, and starts empty again.
    pub fn forget_offsets(&mut self) {
        self.described.offset = None;
    }

    /// Must be called if recorded dispatches may not have run.
    pub fn invalidate_areas(&mut self) {
        self.area_tables.values_mut().for_each(AreaTable::invalidate);
    }

    /// Adds to the job data what the intents of one step read of the bodies. `steps` gets the dispatches that must run
    /// before those intents.
    pub(in crate::engine::sim) fn add_step<'a>(
        &mut self,
        kernels: &Kernels,
        intents: impl Iterator<Item = (&'a Intent, &'a Program)>,
        time: StepTime<'_>,
        jobs: &mut JobTable<TickJob>,
        steps: &mut Vec<Step>,
    ) -> BodyInputs {
        let mut inputs = BodyInputs::default();
        for (intent, program) in intents {
            if program.collides_with_scene {
                inputs.colliders.get_or_insert_with(|| self.add_colliders(time, jobs));
            }
            if program.samples_surface {
                inputs
                    .surfaces
                    .entry(intent.surface)
                    .or_insert_with(|| self.add_surface(kernels, intent.surface, time, jobs, steps));
            }
        }
        inputs
    }

    /// Adds the solid bodies to the job data, and returns their first cell.
    fn add_colliders(&mut self, time: StepTime<'_>, jobs: &mut JobTable<TickJob>) -> u32 {
        let Some(colliders) = &self.bodies.colliders else { return jobs.add_data(&[EMPTY_SCENE]) };
        let motions: Vec<_> = self.bodies.solid().map(|body| body.motion(time)).collect();
        if self.described.cells.is_empty() || self.described.motions != motions {
            let cells =
                colliders.describe(self.bodies.solid().map(|body| &body.shape).zip(&motions), self.bodies.floor);
            self.described = Described { motions, cells, offset: None };
        }
        *self.described.offset.get_or_insert_with(|| jobs.add_data(&self.described.cells))
    }

    /// Adds a body's surface to the job data, and returns its first cell.
    fn add_surface(
        &mut self,
        kernels: &Kernels,
        body: Option<usize>,
        time: StepTime<'_>,
        jobs: &mut JobTable<TickJob>,
        steps: &mut Vec<Step>,
    ) -> u32 {
        let found = body.and_then(|index| {
            let body = self.bodies.list.get(index)?;
            Some((index, body, body.surface.as_ref()?))
        });
        let Some((index, body, mesh)) = found else { return jobs.add_data(&[SurfaceHeader::zeroed()]) };
        let table = self.area_tables.entry(index).or_insert_with(|| AreaTable::new(kernels, mesh));
        table.add_tick(kernels, &body.motion(time), time.seconds, jobs, steps)
    }

    /// Returns the textures that an intent reads, once its step's inputs have been added.
    pub fn textures(&self, kernels: &Kernels, program: &Program, intent: &Intent) -> BodyTextures {
        let table = intent.surface.and_then(|index| self.area_tables.get(&index));
        let textures = BodyTextures::bindings(program).map(|binding| {
            let view = match binding {
                COLLIDERS_BINDING => self.bodies.colliders.as_ref().map(|colliders| &colliders.view),
                MESH_BINDING => table.map(|table| &table.mesh.view),
                _ => table.map(|table| &table.view),
            };
            (binding, view.unwrap_or_else(|| kernels.no_cells()).clone())
        });
        BodyTextures(textures.collect())
    }
}

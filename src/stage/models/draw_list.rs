//! Culls and sorts the primitives of one pass, and records their draws.

use std::ops::Range;

use glam::{Mat4, Vec4};
use wgpu::RenderPass;

use super::{
    geometry::GpuGeometry,
    pipelines::{ModelPass, PipelineKey},
    posed::{PosedModel, PosedModels, PosedPrimitive},
};
use crate::effect::source::Aabb;

/// The four side planes of a perspective or orthographic view. Their normals point inwards.
#[derive(Clone, Copy, PartialEq)]
pub struct Frustum([Vec4; 4]);

impl Frustum {
    pub fn new(clip_from_world: Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_world.row(row));
        Self([w + x, w - x, w + y, w - y])
    }

    /// Returns a number that is positive if any of the box lies on the side of the plane that its normal points to.
    fn reach_past(plane: Vec4, bounds: Aabb) -> f32 {
        let normal = plane.truncate();
        (normal * bounds.min).max(normal * bounds.max).element_sum() + plane.w
    }

    fn intersects(&self, bounds: Aabb) -> bool {
        !bounds.is_empty() && self.0.iter().all(|side| Self::reach_past(*side, bounds) >= 0.0)
    }

    pub fn contains(&self, bounds: Aabb) -> bool {
        self.0.iter().all(|side| Self::reach_past(-*side, bounds) <= 0.0)
    }
}

/// Selects primitives by whether a clip may move them.
#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Any,
    Still,
    Moving,
    /// Those that move, and are not wholly inside this frustum.
    MovingOutside(Frustum),
}

impl Motion {
    fn selects(&self, primitive: &PosedPrimitive) -> bool {
        match self {
            Self::Any => true,
            Self::Still => !primitive.is_moving,
            Self::Moving => primitive.is_moving,
            Self::MovingOutside(frustum) => primitive.is_moving && !frustum.contains(primitive.bounds),
        }
    }
}

struct Draw<'a> {
    key: PipelineKey,
    view_depth: f32,
    model: &'a PosedModel,
    primitive: usize,
    indices: Range<u32>,
}

/// The draws of one pass, in order.
pub struct DrawList<'a> {
    models: &'a PosedModels,
    draws: Vec<Draw<'a>>,
}

/// Returns the ranges of a primitive's indices that may be in view. Neighbouring clusters are joined.
fn visible_ranges(geometry: &GpuGeometry, posed: &PosedPrimitive, frustum: &Frustum) -> Vec<Range<u32>> {
    let Some(matrix) = posed.rigid_matrix.filter(|_| !frustum.contains(posed.bounds)) else {
        return std::iter::once(0..geometry.index_count).collect();
    };
    let mut ranges: Vec<Range<u32>> = Vec::new();
    for cluster in geometry.clusters.iter().filter(|cluster| frustum.intersects(cluster.bounds.transformed(matrix))) {
        match ranges.last_mut().filter(|range| range.end == cluster.indices.start) {
            Some(range) => range.end = cluster.indices.end,
            None => ranges.push(cluster.indices.clone()),
        }
    }
    ranges
}

impl<'a> DrawList<'a> {
    pub fn new(models: &'a PosedModels, pass: ModelPass, clip_from_world: Mat4, motion: Motion) -> Self {
        let frustum = Frustum::new(clip_from_world);
        let mut draws = Vec::new();
        for model in &models.models {
            let source = &model.source.model;
            for (index, posed) in model.primitives.iter().enumerate() {
                let material = &source.materials[source.primitives[index].material];
                let key = PipelineKey::new(pass, material, posed.is_mirrored);
                let Some(key) = key.filter(|_| motion.selects(posed) && frustum.intersects(posed.bounds)) else {
                    continue;
                };
                let view_depth = clip_from_world.row(3).dot(posed.bounds.min.midpoint(posed.bounds.max).extend(1.0));
                let ranges = visible_ranges(&model.on_gpu.geometries[index], posed, &frustum);
                draws.extend(ranges.into_iter().map(|indices| Draw {
                    key,
                    view_depth,
                    model,
                    primitive: index,
                    indices,
                }));
            }
        }
        // Solid surfaces go from near to far, so that hidden ones are not shaded.
        draws.sort_by(|a, b| match pass {
            ModelPass::Blended => b.view_depth.total_cmp(&a.view_depth),
            _ => a.key.cmp(&b.key).then(a.view_depth.total_cmp(&b.view_depth)),
        });
        Self { models, draws }
    }

    pub fn is_empty(&self) -> bool {
        self.draws.is_empty()
    }

    /// Records the draws. The caller has bound the view as group 3 and, for blended materials, the lights as group 2.
    pub fn record(&self, pass: &mut RenderPass<'_>) {
        for run in self.draws.chunk_by(|a, b| a.key == b.key) {
            pass.set_pipeline(&self.models.uploader.pipelines.get(run[0].key));
            for Draw { model, primitive, indices, .. } in run {
                let geometry = &model.on_gpu.geometries[*primitive];
                pass.set_bind_group(0, &model.bind_group, &[]);
                pass.set_bind_group(
                    1,
                    &model.on_gpu.materials[model.source.model.primitives[*primitive].material],
                    &[],
                );
                pass.set_vertex_buffer(0, geometry.vertices.slice(..));
                pass.set_index_buffer(geometry.indices.slice(..), wgpu::IndexFormat::Uint32);
                let instance = *primitive as u32;
                pass.draw_indexed(indices.clone(), 0, instance..instance + 1);
            }
        }
    }
}

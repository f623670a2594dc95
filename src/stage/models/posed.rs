//! Keeps the pose of each model on the GPU, and tells the cached passes when one has moved.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec3};
use wgpu::BindGroup;

use super::{
    lights::ModelLight,
    upload::{GpuModel, ModelUploader},
};
use crate::effect::{
    diagnostic::Result,
    source::{Aabb, ClipTime, Model, Pose, Primitive},
};

const NO_SKIN: u32 = u32::MAX;

/// A model, with all that decides its pose.
#[derive(Clone)]
pub struct StageModel {
    pub model: Arc<Model>,
    pub placement: Affine3A,
    /// `None` is the rest pose.
    pub time: Option<ClipTime>,
}

/// The layout matches `Instance` in `model.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    world_from_geometry: Mat4,
    first_joint: u32,
    skin_weights: u32,
    first_morph: u32,
    morph_count: u32,
    has_tangents: u32,
    padding: [u32; 3],
}

/// The layout matches `ActiveMorph` in `model.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ActiveMorph {
    offsets: u32,
    weight: f32,
}

/// What culling needs to know of one primitive in its pose.
pub(super) struct PosedPrimitive {
    /// A box around it in the world.
    pub bounds: Aabb,
    /// The matrix from its geometry to the world, unless it is skinned or morphed.
    pub rigid_matrix: Option<Affine3A>,
    pub is_mirrored: bool,
    /// Whether the model plays a clip, and any of its clips can move this primitive.
    pub is_moving: bool,
}

/// Whether the pose turns a primitive inside out. A skin's first joint decides for all of it.
pub(super) fn is_mirrored(model: &Model, primitive: &Primitive, pose: &Pose) -> bool {
    let matrix = match primitive.skin.and_then(|skin| model.skins[skin].joints.first()) {
        Some(joint) => pose.node_matrices[joint.node] * joint.inverse_bind_matrix,
        None => pose.node_matrices[primitive.node],
    };
    matrix.matrix3.determinant() < 0.0
}

/// One placement of a model, with the buffers that hold its pose.
pub(super) struct PosedModel {
    pub source: StageModel,
    pub on_gpu: Arc<GpuModel>,
    pub bind_group: BindGroup,
    /// One for each of the model's primitives.
    pub primitives: Vec<PosedPrimitive>,
    lights: Vec<ModelLight>,
    instances: wgpu::Buffer,
    joints: wgpu::Buffer,
    morphs: wgpu::Buffer,
}

impl PosedModel {
    fn new(uploader: &ModelUploader, source: &StageModel) -> Result<Self> {
        let (gpu, model) = (&uploader.gpu, &source.model);
        let on_gpu = uploader.upload(model)?;
        let joint_count: usize = model.skins.iter().map(|skin| skin.joints.len()).sum();
        let morph_count: usize = on_gpu.geometries.iter().map(|geometry| geometry.morph_targets.len()).sum();
        let instances = gpu.storage_buffer("model instances", (model.primitives.len() * size_of::<Instance>()) as u64);
        let joints = gpu.storage_buffer("model joints", (joint_count * size_of::<Mat4>()) as u64);
        let morphs = gpu.storage_buffer("model morphs", (morph_count * size_of::<ActiveMorph>()) as u64);
        let buffers = [&instances, &joints, &morphs, &on_gpu.deformations];
        let mut posed = Self {
            source: source.clone(),
            bind_group: gpu.bind_buffers(&uploader.pipelines.pose_layout, &buffers),
            on_gpu,
            primitives: Vec::new(),
            lights: Vec::new(),
            instances,
            joints,
            morphs,
        };
        posed.set_pose(&gpu.queue, source);
        Ok(posed)
    }

    fn set_pose(&mut self, queue: &wgpu::Queue, source: &StageModel) {
        let model = &source.model;
        let pose = model.pose(source.placement, source.time);
        let mut joints = Vec::new();
        let mut skins = Vec::new();
        for skin in &model.skins {
            skins.push(joints.len()..joints.len() + skin.joints.len());
            joints.extend(pose.joint_matrices(skin));
        }
        let (mut instances, mut morphs) = (Vec::new(), Vec::new());
        self.primitives.clear();
        for (primitive, geometry) in model.primitives.iter().zip(&self.on_gpu.geometries) {
            let (first_morph, mut reach) = (morphs.len(), Vec3::ZERO);
            let targets = geometry.morph_targets.iter().zip(&pose.morph_weights[primitive.node]);
            for (target, &weight) in targets.filter(|(_, weight)| **weight != 0.0) {
                morphs.push(ActiveMorph { offsets: target.offsets, weight });
                reach += target.reach * weight.abs();
            }
            let matrix = pose.node_matrices[primitive.node];
            instances.push(Instance {
                world_from_geometry: matrix.into(),
                first_joint: primitive.skin.map_or(NO_SKIN, |skin| skins[skin].start as u32),
                skin_weights: geometry.skin_weights,
                first_morph: first_morph as u32,
                morph_count: (morphs.len() - first_morph) as u32,
                has_tangents: primitive.geometry.has_tangents.into(),
                padding: [0; 3],
            });
            self.primitives.push(PosedPrimitive {
                bounds: match primitive.skin {
                    Some(skin) => geometry.skinned_bounds(&joints[skins[skin].clone()], reach),
                    None => geometry.rigid_bounds(matrix, reach),
                },
                rigid_matrix: (primitive.skin.is_none() && reach == Vec3::ZERO).then_some(matrix),
                is_mirrored: is_mirrored(model, primitive, &pose),
                is_moving: source.time.is_some() && !model.is_static(primitive),
            });
        }
        let joints: Vec<Mat4> = joints.into_iter().map(Mat4::from).collect();
        queue.write_buffer(&self.instances, 0, bytemuck::cast_slice(&instances));
        queue.write_buffer(&self.joints, 0, bytemuck::cast_slice(&joints));
        queue.write_buffer(&self.morphs, 0, bytemuck::cast_slice(&morphs));
        self.lights = ModelLight::all_of(model, &pose);
        self.source = source.clone();
    }
}

/// The models of one picture.
pub struct PosedModels {
    pub(super) uploader: Arc<ModelUploader>,
    pub(super) models: Vec<PosedModel>,
    version: u64,
    still_version: u64,
}

impl PosedModels {
    pub fn new(uploader: &Arc<ModelUploader>) -> Self {
        Self { uploader: Arc::clone(uploader), models: Vec::new(), version: 0, still_version: 0 }
    }

    /// Poses the models that have changed. The new poses apply to the whole of the next submission.
    pub fn update(&mut self, sources: &[StageModel]) -> Result<()> {
        if self.models.len() > sources.len() {
            self.models.truncate(sources.len());
            self.note_change(true);
        }
        for (index, source) in sources.iter().enumerate() {
            let kept = self.models.get_mut(index);
            let Some(posed) = kept.filter(|posed| posed.source.model.fingerprint == source.model.fingerprint) else {
                let posed = PosedModel::new(&self.uploader, source)?;
                match self.models.get_mut(index) {
                    Some(replaced) => *replaced = posed,
                    None => self.models.push(posed),
                }
                self.note_change(true);
                continue;
            };
            let is_in_place = posed.source.placement == source.placement;
            if !is_in_place || posed.source.time != source.time {
                let has_same_still_parts = is_in_place && posed.source.time.is_some() == source.time.is_some();
                posed.set_pose(&self.uploader.gpu.queue, source);
                self.note_change(!has_same_still_parts);
            }
        }
        Ok(())
    }

    fn note_change(&mut self, affects_still_primitives: bool) {
        self.version += 1;
        self.still_version += u64::from(affects_still_primitives);
    }

    /// Returns a number that changes whenever a model does.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Like [`Self::version`], but it stays the same while only clips play on.
    pub fn still_version(&self) -> u64 {
        self.still_version
    }

    /// Returns a box around all models.
    pub fn bounds(&self) -> Aabb {
        let primitives = self.models.iter().flat_map(|model| &model.primitives);
        primitives.map(|primitive| primitive.bounds).fold(Aabb::EMPTY, Aabb::union)
    }

    pub fn lights(&self) -> impl Iterator<Item = ModelLight> {
        self.models.iter().flat_map(|model| model.lights.iter().copied())
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(Instance, "stage/model.wgsl", "Instance",
        world_from_geometry first_joint skin_weights first_morph morph_count has_tangents);
    crate::engine::gpu::layout_test::assert_same_layout!(ActiveMorph, "stage/model.wgsl", "ActiveMorph", offsets weight);
}

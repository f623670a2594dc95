//! Uploads models, and shares their buffers and textures between placements and revisions.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use glam::UVec2;
use rayon::prelude::*;
use wgpu::{BindGroup, BufferUsages, TextureFormat, TextureUsages};

use super::{
    geometry::GpuGeometry,
    material::{BoundMap, bind_material},
    pipelines::{ModelPass, ModelPipelines, PipelineKey},
    posed::{StageModel, is_mirrored},
};
use crate::{
    effect::{
        cook::{Cache, on_compiler_threads},
        diagnostic::Result,
        source::{Geometry, Model, PbrMaterial, Sampler, Texture},
    },
    engine::gpu::Gpu,
    stage::texture::{TextureUploader, UploadedTexture},
};

/// The most taps of a texture that is seen at a slant.
const ANISOTROPY: u16 = 8;

/// All of a model that does not depend on its pose.
pub struct GpuModel {
    /// One for each of the model's primitives.
    pub(super) geometries: Vec<Arc<GpuGeometry>>,
    /// One for each of the model's materials.
    pub(super) materials: Vec<BindGroup>,
    /// The skin weights and morph targets of all geometries.
    pub(super) deformations: wgpu::Buffer,
    _textures: Vec<Arc<UploadedTexture>>,
}

/// Uploads models on any thread. What an earlier revision still holds is not uploaded again.
pub struct ModelUploader {
    pub(super) gpu: Gpu,
    pub(super) pipelines: ModelPipelines,
    pub texture_uploader: TextureUploader,
    /// The key is the model's fingerprint.
    models: Cache<GpuModel>,
    /// The key is the address of the original.
    textures: Cache<UploadedTexture, usize>,
}

impl ModelUploader {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            pipelines: ModelPipelines::new(gpu),
            texture_uploader: TextureUploader::new(gpu),
            models: Cache::default(),
            textures: Cache::default(),
        }
    }

    /// Builds the pipelines that draw the models in these passes, so that no frame has to wait for one.
    pub fn build_pipelines(&self, models: &[StageModel], passes: &[ModelPass]) -> Result<()> {
        let mut keys = HashSet::new();
        for StageModel { model, placement, time } in models {
            let pose = model.pose(*placement, *time);
            for primitive in &model.primitives {
                let (material, is_mirrored) =
                    (&model.materials[primitive.material], is_mirrored(model, primitive, &pose));
                keys.extend(passes.iter().filter_map(|pass| PipelineKey::new(*pass, material, is_mirrored)));
            }
        }
        on_compiler_threads(|| {
            keys.par_iter().try_for_each(|key| self.gpu.catch_errors(|| _ = self.pipelines.get(*key)))
        })
    }

    /// Returns the model's copy on the GPU, and uploads it if there is none.
    pub fn upload(&self, model: &Model) -> Result<Arc<GpuModel>> {
        self.models.get_or_create(model.fingerprint.clone(), || {
            let geometries = model.primitives.iter().map(|primitive| &primitive.geometry);
            let distinct: HashMap<_, &Geometry> = geometries.map(|shared| (address_of(shared), &**shared)).collect();
            self.gpu.check_fits(
                distinct.values().map(|geometry| GpuGeometry::deformation_bytes(geometry)).sum(),
                || "a model's skin weights and morph targets".to_owned(),
                "export it with fewer morph targets",
            )?;
            let textures = self.upload_textures(model)?;
            self.gpu.catch_errors(|| self.create(model, distinct, textures))
        })
    }

    /// Uploads each distinct texture of the model. The keys are the addresses of the originals.
    fn upload_textures(&self, model: &Model) -> Result<HashMap<usize, Arc<UploadedTexture>>> {
        let maps = model.materials.iter().flat_map(PbrMaterial::maps);
        let distinct: HashMap<_, &Arc<Texture>> = maps.map(|map| (address_of(&map.texture), &map.texture)).collect();
        let upload = |(address, texture)| {
            Ok((address, self.textures.get_or_create(address, || self.texture_uploader.upload(texture))?))
        };
        on_compiler_threads(|| distinct.into_par_iter().map(upload).collect())
    }

    fn create(
        &self,
        model: &Model,
        distinct_geometries: HashMap<usize, &Geometry>,
        textures: HashMap<usize, Arc<UploadedTexture>>,
    ) -> GpuModel {
        let gpu = &self.gpu;
        // A buffer cannot be bound if it is empty.
        let mut deformations = vec![Default::default()];
        let geometries: HashMap<_, _> = distinct_geometries
            .into_iter()
            .map(|(address, geometry)| (address, Arc::new(GpuGeometry::upload(gpu, geometry, &mut deformations))))
            .collect();
        let unused = gpu.texture("no map", UVec2::ONE, TextureFormat::Rgba8Unorm, TextureUsages::empty());
        let mut samplers = HashMap::new();
        // A software driver takes many times as long to filter anisotropically.
        let anisotropy = if gpu.is_software() { 1 } else { ANISOTROPY };
        let materials = model.materials.iter().map(|material| {
            bind_material(gpu, &self.pipelines.material_layout, material, |map| {
                let settings = map.map_or(Sampler::trilinear(wgpu::AddressMode::Repeat), |map| map.sampler);
                let sampler = samplers.entry(settings).or_insert_with(|| gpu.anisotropic_sampler(settings, anisotropy));
                let texture = map.map_or(&unused, |map| &textures[&address_of(&map.texture)].view);
                BoundMap { texture: texture.clone(), sampler: sampler.clone() }
            })
        });
        let geometry_of = |geometry| Arc::clone(&geometries[&address_of(geometry)]);
        GpuModel {
            geometries: model.primitives.iter().map(|primitive| geometry_of(&primitive.geometry)).collect(),
            materials: materials.collect(),
            deformations: gpu.buffer_with_data("model deformations", &deformations, BufferUsages::STORAGE),
            _textures: textures.into_values().collect(),
        }
    }
}

fn address_of<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}

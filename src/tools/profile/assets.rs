//! Works out the GPU memory of the textures and meshes that renderers use.

use std::{collections::HashSet, sync::Arc};

use glam::UVec2;

use super::parts::{Parts, RendererId};
use crate::effect::source::{MipLayout, Texture};

/// One texture as it is stored on the GPU. Renderers that use the same image in the same layout share one.
#[derive(Clone, Debug)]
pub struct TextureUse {
    /// The name by which the material refers to it.
    pub name: String,
    pub texture: Arc<Texture>,
    pub layout: MipLayout,
}

impl TextureUse {
    /// The textures that one renderer binds.
    pub(super) fn of(parts: &Parts, id: RendererId) -> Vec<Self> {
        let emitter = parts.cooked(id.emitter);
        let cooked = &emitter.renderers[id.renderer];
        let built_in = cooked.texture.iter().map(|texture| Self {
            name: cooked.material.texture.as_ref().map_or("texture", |file| &file.name).to_owned(),
            texture: Arc::clone(texture),
            layout: cooked.mip_layout(&emitter.source.renderers[id.renderer]),
        });
        let custom = cooked.shader.iter().flat_map(|shader| &shader.textures).map(|bound| Self {
            name: bound.name.clone(),
            texture: Arc::clone(&bound.texture),
            layout: MipLayout::PLAIN,
        });
        let maps = cooked.maps.iter().map(|map| Self {
            name: map.file.name.clone(),
            texture: Arc::clone(&map.texture),
            layout: cooked.map_layout(&emitter.source.renderers[id.renderer], map),
        });
        distinct(built_in.chain(custom).chain(maps))
    }

    pub fn size(&self) -> UVec2 {
        self.texture.size
    }

    pub fn bytes(&self) -> u64 {
        self.bytes_from_level(0)
    }

    /// The memory of the mip levels from `first` on, which is what a copy of that level's size would take.
    pub(super) fn bytes_from_level(&self, first: u32) -> u64 {
        let level_bytes = |level: u32| {
            let texel_bytes = if level == 0 && self.layout.has_separate_base { 4 } else { 8 };
            u64::from(self.texture.level_size(level).element_product()) * texel_bytes
        };
        (first..self.texture.level_count(self.layout).max(first + 1)).map(level_bytes).sum()
    }

    /// Tells apart the textures that have their own memory on the GPU.
    pub(super) fn key(&self) -> TextureKey {
        TextureKey { address: Arc::as_ptr(&self.texture).addr(), layout: self.layout }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TextureKey {
    address: usize,
    layout: MipLayout,
}

fn distinct(textures: impl Iterator<Item = TextureUse>) -> Vec<TextureUse> {
    let mut keys = HashSet::new();
    textures.filter(|texture| keys.insert(texture.key())).collect()
}

/// The GPU memory of one part. A texture or a mesh that several of its renderers share counts once.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// The memory of particles and trail histories.
    pub particle_bytes: u64,
    pub mesh_bytes: u64,
    pub textures: Vec<TextureUse>,
}

impl Memory {
    pub(super) fn of(parts: &Parts, renderers: &[RendererId], particle_bytes: u64) -> Self {
        let mut addresses = HashSet::new();
        let meshes = renderers.iter().filter_map(|id| parts.cooked(id.emitter).renderers[id.renderer].mesh.as_ref());
        let meshes = meshes.filter(|mesh| addresses.insert(Arc::as_ptr(mesh)));
        Self {
            particle_bytes,
            mesh_bytes: meshes
                .map(|mesh| (size_of_val(&mesh.vertices[..]) + size_of_val(&mesh.indices[..])) as u64)
                .sum(),
            textures: distinct(renderers.iter().flat_map(|id| TextureUse::of(parts, *id))),
        }
    }

    pub fn texture_bytes(&self) -> u64 {
        self.textures.iter().map(TextureUse::bytes).sum()
    }

    pub fn bytes(&self) -> u64 {
        self.particle_bytes + self.mesh_bytes + self.texture_bytes()
    }
}

//! Finds and decodes the images of a model's materials, in parallel and each only once.

use std::{collections::BTreeMap, sync::Arc};

use glam::{Affine2, Vec2};
use rayon::prelude::*;

use super::{ModelDetail, ModelFile, size::DeclaredTexture};
use crate::effect::{
    diagnostic::{Code, Diagnostic, Result},
    source::{AlphaMode, ColorSpace, MaterialTexture, PbrMaterial, Sampler, SpannedName, Texture, UvSet, limits},
};

/// One of the maps of a [`PbrMaterial`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MapKind {
    BaseColor,
    Metallic,
    Roughness,
    Normal,
    Occlusion,
    Emissive,
}

/// How a map's texture coordinates follow from one of the file's UV sets.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct UvMapping {
    pub set: u32,
    pub transform: Affine2,
}

impl UvMapping {
    /// The file's first two sets, as they are.
    pub const UNCHANGED: [Self; 2] =
        [Self { set: 0, transform: Affine2::IDENTITY }, Self { set: 1, transform: Affine2::IDENTITY }];

    /// Takes a transform for a v that counts from the bottom, as in FBX and OBJ.
    pub fn with_v_up(set: u32, transform: Affine2) -> Self {
        let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
        Self { set, transform: flip * transform * flip }
    }

    pub fn apply(self, uv: Vec2) -> Vec2 {
        self.transform.transform_point2(uv)
    }

    /// Chooses what a vertex's two UVs hold for a material with these maps: the first two mappings that differ.
    pub fn for_maps(maps: &[Map]) -> [Self; 2] {
        let first = maps.first().map_or(Self::UNCHANGED[0], |map| map.uv);
        [first, maps.iter().map(|map| map.uv).find(|uv| *uv != first).unwrap_or(Self::UNCHANGED[1])]
    }
}

/// A material's use of an image.
pub(super) struct Map {
    pub kind: MapKind,
    /// A key of [`TexturePlan::images`].
    pub image: usize,
    pub sampler: Sampler,
    pub uv: UvMapping,
}

/// An image that a model holds or refers to.
pub(super) struct Image {
    /// The path of its file or, if it is embedded, what messages call it.
    pub name: String,
    pub embedded: Option<Result<Arc<[u8]>>>,
    /// The material library that names it, if the model itself does not.
    pub library: Option<String>,
}

/// The maps that a model's materials ask for.
#[derive(Default)]
pub(super) struct TexturePlan {
    /// The images, by the number that the file gives them.
    pub images: BTreeMap<usize, Image>,
    /// For each material, its maps, of which the base colour comes first.
    pub maps: Vec<Vec<Map>>,
}

/// One way to decode one image.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Decoding {
    image: usize,
    is_color: bool,
    uses_alpha: bool,
}

impl Decoding {
    fn of(map: &Map, material: &PbrMaterial) -> Self {
        Self {
            image: map.image,
            is_color: matches!(map.kind, MapKind::BaseColor | MapKind::Emissive),
            uses_alpha: map.kind == MapKind::BaseColor && material.alpha_mode != AlphaMode::Opaque,
        }
    }
}

impl ModelDetail {
    fn includes(self, map: &Map) -> bool {
        self >= if map.kind == MapKind::BaseColor { Self::BaseColor } else { Self::Everything }
    }
}

impl TexturePlan {
    /// Reads the file of each image, once for each way in which it will be decoded.
    fn contents(&self, file: &ModelFile<'_>, materials: &[PbrMaterial]) -> BTreeMap<Decoding, Result<Arc<[u8]>>> {
        let mut contents = BTreeMap::new();
        for (maps, material) in self.maps.iter().zip(materials) {
            for map in maps.iter().filter(|map| file.detail.includes(map)) {
                let Image { name, embedded, library } = &self.images[&map.image];
                let read = || embedded.clone().unwrap_or_else(|| file.files.image(name, library.as_deref()));
                contents.entry(Decoding::of(map, material)).or_insert_with(read);
            }
        }
        contents
    }

    /// Lists the textures from their headers alone, and refuses them if they are too large together.
    pub fn declare(&self, file: &ModelFile<'_>, materials: &[PbrMaterial]) -> Result<Vec<DeclaredTexture>> {
        let declared = self.contents(file, materials).into_iter().filter_map(|(decoding, bytes)| {
            let (Decoding { image, is_color, uses_alpha }, bytes) = (decoding, bytes.ok()?);
            let texels = Texture::declared_texel_count(&bytes, &self.images[&image].name)?;
            Some(DeclaredTexture { texels, is_color, uses_alpha, bytes })
        });
        let declared: Vec<_> = declared.collect();
        let texels = declared.iter().map(|texture| texture.texels).sum();
        file.check(limits::TEXTURE_MEBIBYTES, limits::texture_mebibytes(texels))?;
        Ok(declared)
    }

    /// Gives the materials their textures. A map whose image is missing or damaged is left out, with a warning.
    pub fn load(&self, file: &ModelFile<'_>, materials: &mut [PbrMaterial], warnings: &mut Vec<Diagnostic>) {
        let contents = self.contents(file, materials);
        let decode = |(decoding, bytes): (Decoding, Result<Arc<[u8]>>)| {
            let name = SpannedName { name: self.images[&decoding.image].name.clone(), span: file.name.span.clone() };
            let space = (!decoding.is_color).then_some(ColorSpace::Linear);
            // Colours that count as premultiplied are left as the file has them.
            let premultiplied = (!decoding.uses_alpha).then_some(true);
            (decoding, bytes.and_then(|bytes| file.files.texture(&bytes, &name, space, premultiplied)))
        };
        let textures: BTreeMap<_, _> = contents.into_par_iter().map(decode).collect();
        warnings.extend(textures.values().filter_map(|texture| Some(left_out(file, texture.as_ref().err()?))));

        for (maps, material) in self.maps.iter().zip(materials) {
            let mappings = UvMapping::for_maps(maps);
            for map in maps {
                let texture = textures.get(&Decoding::of(map, material)).filter(|_| file.detail.includes(map));
                let Some(Ok(texture)) = texture else {
                    material.do_without(map.kind);
                    continue;
                };
                // The bump map of an OBJ may hold normals or heights, and only its colours tell which.
                if map.kind == MapKind::Normal && self.images[&map.image].library.is_some() && is_grey(texture) {
                    continue;
                }
                let is_second = map.uv == mappings[1] && map.uv != mappings[0] || map.uv.set != mappings[0].set;
                let uv_set = if is_second { UvSet::Second } else { UvSet::First };
                let loaded = MaterialTexture { texture: Arc::clone(texture), sampler: map.sampler, uv_set };
                *material.map_mut(map.kind) = Some(loaded);
            }
        }
    }
}

fn is_grey(texture: &Texture) -> bool {
    texture.samples.iter().all(|texel| texel.truncate().max_element() - texel.truncate().min_element() < 0.02)
}

/// Turns the error of an image into a warning about the model that uses it.
fn left_out(file: &ModelFile<'_>, error: &Diagnostic) -> Diagnostic {
    let message = format!("`{}` is drawn without a texture: {}", file.name.name, error.message).into();
    let code = if error.code == Code::MeshInvalid { Code::TextureInvalid } else { error.code };
    Diagnostic { message, code, ..error.clone() }.warning().at(&file.name.span)
}

impl PbrMaterial {
    fn map_mut(&mut self, kind: MapKind) -> &mut Option<MaterialTexture> {
        match kind {
            MapKind::BaseColor => &mut self.base_color_texture,
            MapKind::Metallic => &mut self.metallic_texture,
            MapKind::Roughness => &mut self.roughness_texture,
            MapKind::Normal => &mut self.normal_texture,
            MapKind::Occlusion => &mut self.occlusion_texture,
            MapKind::Emissive => &mut self.emissive_texture,
        }
    }

    /// Resets the factor of a map that is left out, which by itself would make the whole surface glow or turn to metal.
    fn do_without(&mut self, kind: MapKind) {
        match kind {
            MapKind::Metallic => self.metallic = 0.0,
            MapKind::Emissive => self.emissive = glam::Vec3::ZERO,
            _ => {}
        }
    }
}

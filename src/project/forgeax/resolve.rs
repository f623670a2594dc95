//! Loads the materials, textures, meshes and vector fields that an effect refers to by GUID.

use std::sync::Arc;

use super::catalog::AssetSource;
use crate::{
    effect::{
        cook::{BoundTexture, ResolvedMaterial, fingerprint},
        diagnostic::{Checked, Code, Diagnostic, push_once},
        source::{
            AssetKind, Material, MaterialValue, Mesh, ModelDetail, PackMaterial, RendererKind, Sampler, SpannedName,
            Texture, VectorGrid, builtin,
        },
    },
    project::assets::Assets,
};

impl Assets<'_, '_> {
    /// Loads a material with its textures. If the GUID is unknown, the default material is used and a warning is
    /// added.
    pub(in crate::project) fn material_by_guid(
        &self,
        name: &SpannedName,
        kind: RendererKind,
        warnings: &mut Vec<Diagnostic>,
    ) -> Checked<ResolvedMaterial> {
        let material = match self.catalog().find(self.path, name, AssetKind::Material, warnings)? {
            Some(AssetSource::Packed(asset)) => PackMaterial::from_pack(asset)?,
            Some(AssetSource::File(file, _)) => {
                return self.read_material(&self.require_file("", &file, Code::MaterialInvalid, "a material file")?);
            }
            Some(AssetSource::Builtin(builtin)) => {
                return Ok(Material {
                    falloff: builtin != "builtin:flat",
                    ..PackMaterial::default().to_material(kind)
                }
                .into());
            }
            None => {
                warnings.push(
                    self.catalog()
                        .missing_asset_error(
                            name,
                            AssetKind::Material,
                            Code::MaterialMissing,
                            ", so the built-in look is drawn",
                        )
                        .warning(),
                );
                PackMaterial::default()
            }
        };
        warnings.extend(material.ignored_pass(kind));
        let mut textures = |only: Option<&str>| {
            let wanted = material.values.iter().filter(|(name, _)| only.is_none_or(|only| only == name));
            let loaded = wanted.filter_map(|(name, value)| match value {
                MaterialValue::Texture { texture, sampler } => {
                    Some(self.bound_texture(name, texture, sampler.as_ref(), only.is_none(), warnings))
                }
                MaterialValue::Numbers(_) => None,
            });
            loaded.collect::<Checked<Vec<_>>>()
        };
        let color_texture = material
            .color_texture(kind)
            .map(|name| textures(Some(name)))
            .transpose()?
            .and_then(|mut found| found.pop());
        let shader_textures = material.custom_pass(kind).map(|_| textures(None)).transpose()?;
        let converted = material.to_material(kind);
        Ok(ResolvedMaterial {
            material: Material {
                sampler: color_texture.as_ref().map_or(converted.sampler, |bound| bound.sampler),
                ..converted
            },
            texture: color_texture.map(|bound| bound.texture),
            maps: Vec::new(),
            hook: None,
            custom_shader: shader_textures.map(|textures| (material, textures)),
        })
    }

    /// Loads a texture and its sampler. A texture that cannot be loaded is replaced by white, with a warning. With
    /// `is_raw`, the colours are not multiplied by alpha.
    fn bound_texture(
        &self,
        name: &str,
        guid: &SpannedName,
        sampler: Option<&SpannedName>,
        is_raw: bool,
        warnings: &mut Vec<Diagnostic>,
    ) -> Checked<BoundTexture> {
        let catalog = self.catalog();
        let mut resolved_sampler = Sampler::trilinear(wgpu::AddressMode::Repeat);
        let texture = match catalog.find(self.path, guid, AssetKind::Texture, warnings) {
            Ok(Some(AssetSource::File(file, import))) => {
                resolved_sampler = import.as_ref().map_or(resolved_sampler, |import| import.sampler);
                self.texture("", &file, import.and_then(|import| import.color_space), is_raw.then_some(true))
                    .map_err(Vec::from)
            }
            Ok(Some(AssetSource::Builtin(name))) if builtin::image(&name).is_some() => {
                self.texture("", &SpannedName { name, ..guid.clone() }, None, is_raw.then_some(true)).map_err(Vec::from)
            }
            Ok(Some(AssetSource::Builtin(_))) => Ok(Arc::new(Texture::white())),
            Ok(_) => Err(catalog
                .missing_asset_error(guid, AssetKind::Texture, Code::TextureMissing, ", so it is white")
                .into()),
            Err(errors) => Err(errors),
        };
        let texture = texture.unwrap_or_else(|errors| {
            errors.into_iter().for_each(|error| push_once(warnings, error.warning()));
            Arc::new(Texture::white())
        });
        if let Some(AssetSource::Packed(asset)) =
            sampler.map(|guid| catalog.find(self.path, guid, AssetKind::Sampler, warnings)).transpose()?.flatten()
        {
            resolved_sampler = Sampler { has_mips: resolved_sampler.has_mips, ..Sampler::from_pack(asset)? };
        }
        Ok(BoundTexture { name: name.to_owned(), texture, sampler: resolved_sampler })
    }

    pub(in crate::project) fn mesh_by_guid(&self, name: &SpannedName, detail: ModelDetail) -> Checked<Arc<Mesh>> {
        let mesh = match self.catalog().find(self.path, name, AssetKind::Mesh, &mut Vec::new())? {
            Some(AssetSource::Packed(asset)) => {
                let text = asset.payload.as_ref().map_or("", |span| span.text());
                self.load.caches.assets.meshes.get_or_create(fingerprint([text]), || Mesh::from_pack(asset))
            }
            Some(AssetSource::Builtin(builtin)) => {
                self.load_mesh("", &SpannedName { name: builtin, ..name.clone() }, detail)
            }
            Some(AssetSource::File(file, _)) => self.load_mesh("", &file, detail),
            None => Err(self.catalog().missing_asset_error(name, AssetKind::Mesh, Code::MeshMissing, "")),
        };
        Ok(mesh?)
    }

    pub(in crate::project) fn grid_by_guid(&self, name: &SpannedName) -> Checked<Arc<VectorGrid>> {
        let grid = match self.catalog().find(self.path, name, AssetKind::VectorField, &mut Vec::new())? {
            Some(AssetSource::Builtin(builtin)) => self.load_grid("", &SpannedName { name: builtin, ..name.clone() }),
            Some(AssetSource::File(file, _)) => self.load_grid("", &file),
            _ => Err(self.catalog().missing_asset_error(name, AssetKind::VectorField, Code::FieldAssetMissing, "")),
        };
        Ok(grid?)
    }
}

//! Follows GUIDs to materials, textures, meshes and vector fields.

use std::sync::Arc;

use super::catalog::Home;
use crate::{
    cook::{BoundTexture, FoundMaterial, fingerprint},
    diagnostic::{Checked, Code, Diagnostic, push_once},
    project::assets::Assets,
    source::{AssetKind, Grid, Material, MaterialValue, Mesh, Named, PackMaterial, RendererKind, Sampler, Texture},
};

impl Assets<'_, '_> {
    pub(in crate::project) fn material_by_guid(
        &self,
        name: &Named,
        kind: RendererKind,
        remarks: &mut Vec<Diagnostic>,
    ) -> Checked<FoundMaterial> {
        let material = match self.catalog().find(self.path, name, AssetKind::Material, remarks)? {
            Some(Home::Packed(asset)) => PackMaterial::from_pack(asset)?,
            Some(Home::File(file, _)) => {
                return self.read_material(&self.required("", &file, Code::MaterialInvalid, "a material file")?);
            }
            Some(Home::Builtin(builtin)) => {
                return Ok(Material { falloff: builtin != "builtin:flat", ..PackMaterial::default().look(kind) }.into());
            }
            None => {
                remarks.push(
                    self.catalog()
                        .missing(name, AssetKind::Material, Code::MaterialMissing, ", so the built-in look is drawn")
                        .warning(),
                );
                PackMaterial::default()
            }
        };
        let mut textures = |only: Option<&str>| {
            let wanted = material.values.iter().filter(|(name, _)| only.is_none_or(|only| only == name));
            let each = wanted.filter_map(|(name, value)| match value {
                MaterialValue::Texture { texture, sampler } => {
                    Some(self.bound_texture(name, texture, sampler.as_ref(), only.is_none(), remarks))
                }
                MaterialValue::Numbers(_) => None,
            });
            each.collect::<Checked<Vec<_>>>()
        };
        let color = material
            .color_texture(kind)
            .map(|name| textures(Some(name)))
            .transpose()?
            .and_then(|mut found| found.pop());
        let own = material.own_pass(kind).map(|_| textures(None)).transpose()?;
        let look = material.look(kind);
        Ok(FoundMaterial {
            material: Material { sampler: color.as_ref().map_or(look.sampler, |own| own.sampler), ..look },
            texture: color.map(|own| own.texture),
            hook: None,
            with_shader: own.map(|textures| (material, textures)),
        })
    }

    /// A texture that cannot be had is white, with a warning. With `is_raw`, its colours are not multiplied by its alpha.
    fn bound_texture(
        &self,
        name: &str,
        guid: &Named,
        sampler: Option<&Named>,
        is_raw: bool,
        remarks: &mut Vec<Diagnostic>,
    ) -> Checked<BoundTexture> {
        let (catalog, mut own) = (self.catalog(), Sampler::smooth(wgpu::AddressMode::Repeat));
        let texture = match catalog.find(self.path, guid, AssetKind::Texture, remarks) {
            Ok(Some(Home::File(file, import))) => {
                own = import.as_ref().map_or(own, |import| import.sampler);
                self.texture("", &file, import.and_then(|import| import.color_space), is_raw.then_some(true))
                    .map_err(Vec::from)
            }
            Ok(Some(Home::Builtin(_))) => Ok(Arc::new(Texture::white())),
            Ok(_) => Err(catalog.missing(guid, AssetKind::Texture, Code::TextureMissing, ", so it is white").into()),
            Err(errors) => Err(errors),
        };
        let texture = texture.unwrap_or_else(|errors| {
            errors.into_iter().for_each(|error| push_once(remarks, error.warning()));
            Arc::new(Texture::white())
        });
        if let Some(Home::Packed(asset)) =
            sampler.map(|guid| catalog.find(self.path, guid, AssetKind::Sampler, remarks)).transpose()?.flatten()
        {
            own = Sampler { has_mips: own.has_mips, ..Sampler::from_pack(asset)? };
        }
        Ok(BoundTexture { name: name.to_owned(), texture, sampler: own })
    }

    pub(in crate::project) fn mesh_by_guid(&self, name: &Named) -> Checked<Arc<Mesh>> {
        let mesh = match self.catalog().find(self.path, name, AssetKind::Mesh, &mut Vec::new())? {
            Some(Home::Packed(asset)) => {
                let text = asset.payload.as_ref().map_or("", |place| place.text());
                self.load.caches.decoded.meshes.get_or_make(fingerprint([text]), || Mesh::from_pack(asset))
            }
            Some(Home::Builtin(builtin)) => self.mesh_from("", &Named { name: builtin, ..name.clone() }),
            Some(Home::File(file, _)) => self.mesh_from("", &file),
            None => Err(self.catalog().missing(name, AssetKind::Mesh, Code::MeshMissing, "")),
        };
        Ok(mesh?)
    }

    pub(in crate::project) fn grid_by_guid(&self, name: &Named) -> Checked<Arc<Grid>> {
        let grid = match self.catalog().find(self.path, name, AssetKind::VectorField, &mut Vec::new())? {
            Some(Home::Builtin(builtin)) => self.grid_from("", &Named { name: builtin, ..name.clone() }),
            Some(Home::File(file, _)) => self.grid_from("", &file),
            _ => Err(self.catalog().missing(name, AssetKind::VectorField, Code::FieldAssetMissing, "")),
        };
        Ok(grid?)
    }
}

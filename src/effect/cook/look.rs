//! Joins a renderer to the particle fields, the material and the mesh that it draws with.

use std::{ops::Range, sync::Arc};

use glam::UVec2;

use super::{
    Cook, FragmentHook, OwnShader, Resolver,
    pass::Contract,
    record::{Column, Record},
    value::ValueType,
};
use crate::{
    diagnostic::{Checked, Code, Diagnostic, Mistakes, Outcome, Place, did_you_mean},
    source::{
        Blend, Mapping, Material, Mesh, MeshSize, MipLayout, Named, RenderState, Renderer, Sampler, Semantic, Shape,
        Sheet, Sorting, Texture,
    },
};

/// All that one renderer needs beyond its own JSON.
#[derive(Debug)]
pub struct Look {
    pub material: Material,
    pub texture: Option<Arc<Texture>>,
    pub hook: Option<Arc<FragmentHook>>,
    /// The mesh as it is drawn, and as its file has it.
    pub mesh: Option<Arc<Mesh>>,
    pub authored_mesh: Option<Arc<Mesh>>,
    /// The indices of `mesh` that are drawn, and the size of their triangles.
    pub mesh_range: Range<u32>,
    pub mesh_size: MeshSize,
    /// The one that is drawn has been through [`Mesh::insides_first`].
    pub shows_insides: bool,
    /// The nearest built-in mode, which decides the order of drawing, and the exact state.
    pub blend: Blend,
    pub state: RenderState,
    /// Takes the place of the built-in look.
    pub shader: Option<OwnShader>,
    /// What feeds each of the material's four lanes.
    pub inputs: [Option<Column>; 4],
    mapped: Vec<(Semantic, Column)>,
}

/// The types that can feed a semantic.
fn accepted(semantic: Semantic) -> &'static [ValueType] {
    use ValueType::*;
    match semantic {
        Semantic::Position | Semantic::Scale | Semantic::Endpoint => &[Vec3],
        Semantic::Color | Semantic::Orientation => &[Vec4],
        Semantic::Size => &[Vec2],
        Semantic::Visibility => &[U32, F32],
        _ => &[F32, I32, U32],
    }
}

fn invalid(path: String, place: &Place, message: String, expected: String, hint: impl Into<Box<str>>) -> Diagnostic {
    Diagnostic::new(Code::RendererInvalid, message, expected, hint).at(place).with("path", path)
}

impl Look {
    /// The field that feeds `semantic`: the one that the renderer maps, or the default.
    pub fn attribute(&self, semantic: Semantic, renderer: &Renderer, record: &Record) -> Column {
        if let Some((_, column)) = self.mapped.iter().find(|(mapped, _)| *mapped == semantic) {
            return column.clone();
        }
        let constant = |value: f32| Column::constant(ValueType::F32, &[value.into()]);
        let core = match (semantic, &renderer.shape) {
            (Semantic::Position, _) => "position",
            (Semantic::Color, _) => "color",
            (Semantic::Size, _) => "sprite_size",
            (Semantic::Rotation, _) => "sprite_rotation",
            (Semantic::Age, _) => "age",
            (Semantic::Visibility, Shape::Billboard { .. } | Shape::Mesh { .. }) => "alive",
            (Semantic::Orientation, _) => "mesh_orientation",
            (Semantic::Scale, _) => "mesh_scale",
            (Semantic::Endpoint, _) => "velocity",
            (Semantic::SubImage, _) => return constant(-1.0),
            (Semantic::Width, _) => return constant(renderer.width),
            (Semantic::Taper, Shape::Trail { taper, .. } | Shape::Beam { taper }) => return constant(*taper),
            (Semantic::Taper | Semantic::Sort | Semantic::Visibility, _) => return constant(1.0),
        };
        record.core(core).clone()
    }

    /// Whether pixels of low alpha are discarded. A mesh that is opaque only by default ignores its alpha.
    pub fn cuts_out(&self) -> bool {
        self.blend == Blend::OpaqueCutout
            && self.shader.is_none()
            && (self.mesh.is_none() || self.material.blend.is_some())
    }

    /// The grid of frames that the built-in look plays, if it has one.
    pub fn sheet(&self, renderer: &Renderer) -> Option<Sheet> {
        match renderer.shape {
            Shape::Billboard { sheet, .. } => sheet.or(self.material.sheet),
            _ => None,
        }
    }

    /// How the built-in look needs its texture on the GPU.
    pub fn mip_layout(&self, renderer: &Renderer) -> MipLayout {
        let Sampler { has_mips, filters: [magnifying, ..], .. } = self.material.sampler;
        let is_compact = self.texture.as_ref().is_some_and(|texture| texture.is_large_8_bit());
        MipLayout {
            grid: self.sheet(renderer).map_or(UVec2::ONE, |sheet| UVec2::new(sheet.columns, sheet.rows)),
            has_mips,
            // The shader filters a separate base level itself, and knows only linear filtering.
            has_separate_base: is_compact && has_mips && magnifying == wgpu::FilterMode::Linear,
        }
    }

    /// The order that has to be made. Light adds up to the same sum in any.
    pub fn sorting(&self, renderer: &Renderer) -> Sorting {
        if self.blend == Blend::Additive { Sorting::None } else { renderer.sorting }
    }

    /// `path` is the renderer's, as `renderers[j]`. Without a `record`, which a broken module does not give,
    /// it only checks the material and the mesh.
    pub(super) fn cook(
        renderer: &Renderer,
        path: &str,
        record: Option<&Record>,
        (cook, resolver): (&Cook, &dyn Resolver),
        notes: &mut Vec<Diagnostic>,
        mistakes: &mut Mistakes,
    ) -> Option<Self> {
        let mapped = renderer.attributes.iter().filter_map(|mapping| mistakes.keep(map(mapping, path, record?)));
        let mapped = mapped.collect();
        let found = match &renderer.material {
            Some(name) => mistakes.keep(resolver.material(name, renderer.kind(), notes)),
            None => Some(Material::builtin(true).into()),
        };
        let mesh = match &renderer.shape {
            Shape::Mesh { mesh, submesh, .. } => {
                mistakes.keep(find_mesh(mesh, *submesh, path, resolver)).map(|(mesh, range)| (Some(mesh), range))
            }
            _ => Some((None, 0..0)),
        };
        let found = found?;
        let inputs = record.map(|record| link_inputs(renderer, &found.material, path, record, mistakes));
        let hook = mistakes.keep(found.hook.map(|file| FragmentHook::cook(&file, resolver, &cook.hooks)).transpose());
        let (inputs, hook) = (inputs?, hook?);
        let (mesh, mut mesh_range) = mesh?;
        let mesh_size = mesh.as_ref().map(|mesh| mesh.measure(mesh_range.clone())).unwrap_or_default();
        let blend = match renderer.shape {
            Shape::Billboard { blend, .. } => blend,
            Shape::Mesh { .. } => found.material.blend.unwrap_or(Blend::OpaqueCutout),
            _ => found.material.blend.unwrap_or(Blend::Alpha),
        };
        let contract = Contract {
            kind: renderer.kind(),
            lanes: inputs.iter().rposition(Option::is_some).map_or(0, |last| last as u32 + 1),
        };
        let shader = found
            .with_shader
            .and_then(|own| OwnShader::cook(own, (contract, &renderer.place), (cook, resolver), notes));
        let mut state = match (&shader, found.material.state) {
            (Some(own), _) => own.material.own_pass(contract.kind).and_then(|pass| pass.state),
            // The built-in mesh makes premultiplied colours, and is lit through its depth where it is opaque.
            (None, Some(asked)) => {
                let plain = RenderState::of(blend);
                Some(RenderState {
                    blend: plain.blend,
                    writes_depth: asked.writes_depth || plain.writes_depth,
                    ..asked
                })
            }
            (None, None) => None,
        }
        .unwrap_or(RenderState::of(blend));
        let shows_insides = mesh.is_some() && blend == Blend::Alpha && state.cull.is_none() && shader.is_none();
        let mut drawn = mesh.clone();
        if shows_insides {
            drawn = drawn.map(|mesh| Arc::new(mesh.insides_first(mesh_range.clone())));
            mesh_range = 0..mesh_range.len() as u32 * 3;
            state.cull = Some(wgpu::Face::Back);
        }
        notes.extend(unused_key(renderer, &found.material));
        Some(Self {
            inputs,
            hook,
            material: found.material,
            texture: found.texture,
            mesh: drawn,
            mesh_range,
            mesh_size,
            shows_insides,
            authored_mesh: mesh,
            blend: state.mode(),
            state,
            shader,
            mapped,
        })
    }
}

/// A warning about the first key of a material that does nothing on this kind of renderer.
fn unused_key(renderer: &Renderer, material: &Material) -> Option<Diagnostic> {
    let (key, hint) = match renderer.shape {
        Shape::Billboard { blend, .. } if material.blend.is_some_and(|own| own != blend) => {
            ("blend", "a billboard has a `blend` of its own; set it on this renderer")
        }
        _ if material.tiling != 1.0 && !renderer.kind().is_strip() => {
            ("tiling", "only ribbons, trails and beams tile; remove it")
        }
        Shape::Billboard { .. } => return None,
        _ if material.sheet.is_some() => ("textureSheet", "only billboards play a sheet; use a texture of one frame"),
        _ if material.stretch > 0.0 => ("stretch", "only billboards stretch; remove it"),
        _ => return None,
    };
    let Named { name, place } = renderer.material.as_ref()?;
    let message = format!("`{key}` in the material `{name}` does nothing on a {}", renderer.kind());
    Some(Diagnostic::new(Code::MaterialKeyUnused, message, "keys that this renderer uses", hint).warning().at(place))
}

/// The mesh, and the range of its indices that is drawn.
fn find_mesh(
    name: &Named,
    submesh: Option<u32>,
    path: &str,
    resolver: &dyn Resolver,
) -> Checked<(Arc<Mesh>, Range<u32>)> {
    let mesh = resolver.mesh(name)?;
    let Some(range) = mesh.drawn_range(submesh) else {
        let count = mesh.submeshes.len();
        let message = format!("`{}` has no submesh {}", name.name, submesh.unwrap_or(0));
        let hint = format!("use a `submesh` from 0 to {}", count - 1);
        return Err(invalid(
            format!("{path}.submesh"),
            &name.place,
            message,
            format!("one of its {count} submeshes"),
            hint,
        )
        .into());
    };
    Ok((mesh, range))
}

fn map(mapping: &Mapping, path: &str, record: &Record) -> Outcome<(Semantic, Column)> {
    let Mapping { semantic, is_custom, field } = mapping;
    let types: Vec<_> = accepted(*semantic).iter().map(ToString::to_string).collect();
    let refuse = |message| {
        let fitting = record
            .columns
            .iter()
            .filter(|column| column.is_custom == *is_custom && accepted(*semantic).contains(&column.ty));
        let hint = did_you_mean(&field.name, fitting.map(|column| &*column.name));
        let expected = format!("a field of type {}", types.join(" or "));
        Err(invalid(format!("{path}.attributes.{semantic}"), &field.place, message, expected, hint))
    };
    match record.column(&field.name, *is_custom) {
        Some(column) if accepted(*semantic).contains(&column.ty) => Ok((*semantic, column.clone())),
        Some(column) => refuse(format!("`{}` is {}, which cannot feed `{semantic}`", field.name, column.ty)),
        None => {
            refuse(format!("`{}` has no field `{}`", if *is_custom { "VfxCustom" } else { "VfxParticle" }, field.name))
        }
    }
}

/// What feeds each of the material's lanes. An input that is a mistake feeds none.
fn link_inputs(
    renderer: &Renderer,
    material: &Material,
    path: &str,
    record: &Record,
    mistakes: &mut Mistakes,
) -> [Option<Column>; 4] {
    let mut lanes = [const { None }; 4];
    for (position, input) in renderer.material_inputs.iter().enumerate() {
        if let Some((lane, column)) = mistakes.keep(link_input(input, position, material, path, record)) {
            lanes[lane] = Some(column);
        }
    }
    lanes
}

/// The lane and the field of the item at `position` in a renderer's `materialInputs`.
fn link_input(
    Named { name, place }: &Named,
    position: usize,
    material: &Material,
    path: &str,
    record: &Record,
) -> Outcome<(usize, Column)> {
    let path = format!("{path}.materialInputs");
    let Some(column) = record.column(name, true).or_else(|| record.column(name, false)) else {
        let hint = did_you_mean(name, record.columns.iter().map(|column| &*column.name));
        return Err(invalid(
            path,
            place,
            format!("no particle field is named `{name}`"),
            "a field of VfxCustom or VfxParticle".into(),
            hint,
        ));
    };
    let lane = match material.particle_inputs.as_ref().map(|inputs| inputs.iter().find(|input| input.name == *name)) {
        None => position,
        Some(Some(input)) if input.width as usize == column.ty.width() => input.lane as usize,
        Some(Some(input)) => {
            let message = format!("`{name}` is {}, but the material takes {} floats", column.ty, input.width);
            return Err(invalid(
                path,
                place,
                message,
                "the same type on both sides".into(),
                "change the type in the material's `particleInputs`",
            ));
        }
        Some(None) => {
            let ty = if column.ty.width() == 1 { ValueType::F32 } else { column.ty };
            let hint = format!("add {{\"name\": \"{name}\", \"type\": \"{ty}\"}} to the material's `particleInputs`");
            let mut error = invalid(
                path,
                place,
                format!("the material has no input `{name}`"),
                "an input that the material declares".into(),
                hint,
            );
            if material.particle_inputs.as_ref().is_some_and(Vec::is_empty) {
                error.code = Code::MaterialInputMissing;
            }
            return Err(error);
        }
    };
    Ok((lane, column.clone()))
}

/// Every renderer of an emitter that sorts by a custom key must name one and the same Custom field.
pub(super) fn check_sort_keys(renderers: &[Renderer]) -> Outcome<()> {
    let mut agreed: Option<&str> = None;
    for (at, renderer) in renderers.iter().enumerate() {
        if !matches!(renderer.sorting, Sorting::CustomAscending | Sorting::CustomDescending) {
            continue;
        }
        let refuse = |place, message, hint: &str| {
            Err(invalid(
                format!("renderers[{at}].attributes.sort"),
                place,
                message,
                "one Custom field as the sort key".into(),
                hint,
            ))
        };
        let Some(key) = renderer.attributes.iter().find(|m| m.semantic == Semantic::Sort && m.is_custom) else {
            let hint = r#"add "attributes": {"sort": {"source": "custom", "name": "FIELD"}}"#;
            return refuse(&renderer.place, format!("`{}` has no Custom field to sort by", renderer.sorting), hint);
        };
        let first = *agreed.get_or_insert(&key.field.name);
        if first != key.field.name {
            let message = format!("one renderer sorts by `{first}` and another by `{}`", key.field.name);
            return refuse(&key.field.place, message, "sort both by the same field");
        }
    }
    Ok(())
}

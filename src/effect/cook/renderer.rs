//! Cooks a renderer: links it to the particle fields, the material and the mesh that it draws with.

use std::{ops::Range, sync::Arc};

use glam::UVec2;

use super::{
    Cache, ValueType,
    fragment::FragmentHook,
    input_comments::add_declared_inputs,
    maps::{MaterialMap, unsuitable_maps},
    motion::RibbonUse,
    particle_layout::{Column, ParticleLayout},
    pass::{CustomShader, PassShader, VertexContract},
    resolver::{ResolvedMaterial, Resolver},
};
use crate::effect::{
    diagnostic::{Checked, Code, Diagnostic, ErrorList, Result, Span, did_you_mean, list_choices},
    source::{
        AttributeMapping, Blend, Material, Mesh, MeshSize, MipLayout, Pass, RenderState, Renderer, Sampler, Semantic,
        Shape, Sorting, SpannedName, SpriteFacing, Texture, TextureSheet,
    },
};

/// The caches for the shader code of materials.
#[derive(Default)]
pub(super) struct MaterialCaches {
    hooks: Cache<FragmentHook>,
    passes: Cache<PassShader>,
}

/// The assets, shaders and render state that one renderer draws with, beyond what its own JSON says.
#[derive(Debug)]
pub struct CookedRenderer {
    pub material: Material,
    pub texture: Option<Arc<Texture>>,
    /// The material's further images, in the order of their roles.
    pub maps: Vec<MaterialMap>,
    pub hook: Option<Arc<FragmentHook>>,
    /// The mesh that is drawn, which differs from `authored_mesh` if `draws_back_faces_first` is set.
    pub mesh: Option<Arc<Mesh>>,
    /// The mesh as it was loaded from its file.
    pub authored_mesh: Option<Arc<Mesh>>,
    /// The range of the indices of `mesh` that is drawn.
    pub mesh_range: Range<u32>,
    /// The size of the triangles in `mesh_range`.
    pub mesh_size: MeshSize,
    /// Whether `mesh` was reordered by [`Mesh::insides_first`], so that a transparent mesh shows its inside.
    pub draws_back_faces_first: bool,
    /// The built-in blend mode that is closest to `state`. This mode decides the draw order.
    pub blend: Blend,
    /// The exact blend, depth and cull state.
    pub state: RenderState,
    /// The material's custom shader, which replaces the built-in shading.
    pub shader: Option<CustomShader>,
    /// The particle field that feeds each of the material's four input lanes.
    pub inputs: [Option<Column>; 4],
    /// What the emitter's module asks of a ribbon. It is nothing for any other kind of renderer.
    pub ribbon: RibbonUse,
    /// Whether a comment in the material's shader declares an input that the material does not list.
    pub(super) has_input_comments: bool,
    /// The particle fields that the renderer's `attributes` map to semantics.
    attributes: Vec<(Semantic, Column)>,
}

/// Returns the field types that can feed a semantic.
fn accepted_types(semantic: Semantic) -> &'static [ValueType] {
    use ValueType::*;
    match semantic {
        Semantic::Position | Semantic::Scale | Semantic::Endpoint => &[Vec3],
        Semantic::Color | Semantic::Orientation => &[Vec4],
        Semantic::Size => &[Vec2],
        Semantic::Visibility => &[U32, F32],
        _ => &[F32, I32, U32],
    }
}

fn renderer_invalid(
    path: String,
    span: &Span,
    message: String,
    expected: String,
    hint: impl Into<Box<str>>,
) -> Diagnostic {
    Diagnostic::new(Code::RendererInvalid, message, expected, hint).at(span).with("path", path)
}

impl CookedRenderer {
    /// Returns the particle field that feeds `semantic`: the field that the renderer maps to it, or else the
    /// default.
    pub fn attribute(&self, semantic: Semantic, renderer: &Renderer, layout: &ParticleLayout) -> Column {
        if let Some((_, column)) = self.attributes.iter().find(|(mapped, _)| *mapped == semantic) {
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
        layout.core(core).clone()
    }

    /// Whether pixels of low alpha are discarded. A mesh that is opaque only by default ignores its alpha, unless
    /// it is masked or erodes.
    pub fn uses_alpha_test(&self) -> bool {
        self.blend == Blend::OpaqueCutout
            && self.shader.is_none()
            && (self.mesh.is_none() || self.material.blend.is_some() || self.material.looks.cuts_holes())
    }

    /// Whether the particles bend the picture behind them, instead of colouring it.
    pub fn distorts(&self) -> bool {
        self.material.looks.distortion.is_some()
    }

    /// Whether the renderer projects billboards on to the scene.
    pub fn is_decal(&self, renderer: &Renderer) -> bool {
        self.material.looks.is_decal && matches!(renderer.shape, Shape::Billboard { .. })
    }

    /// Whether the renderer only changes a scene that is behind it, and so shows nothing by itself.
    pub fn needs_backdrop(&self, renderer: &Renderer) -> bool {
        self.distorts() || self.is_decal(renderer)
    }

    /// Returns the mip layout in which shaders need one of the maps on the GPU.
    pub fn map_layout(&self, renderer: &Renderer, map: &MaterialMap) -> MipLayout {
        let grid = if map.role.follows_sheet() { self.mip_layout(renderer).grid } else { UVec2::ONE };
        MipLayout { grid, ..MipLayout::PLAIN }
    }

    /// Returns the flipbook sheet that the built-in shading plays, if there is one.
    pub fn sheet(&self, renderer: &Renderer) -> Option<TextureSheet> {
        match renderer.shape {
            Shape::Billboard { sheet, .. } => sheet.or(self.material.sheet),
            _ => None,
        }
    }

    /// Returns the mip layout in which the built-in shading needs the texture on the GPU.
    pub fn mip_layout(&self, renderer: &Renderer) -> MipLayout {
        let Sampler { has_mips, filters: [mag_filter, ..], .. } = self.material.sampler;
        let is_compact = self.texture.as_ref().is_some_and(|texture| texture.is_large_8_bit());
        MipLayout {
            grid: self.sheet(renderer).map_or(UVec2::ONE, |sheet| UVec2::new(sheet.columns, sheet.rows)),
            has_mips,
            // The shader filters a separate base level itself, and knows only linear filtering.
            has_separate_base: is_compact && has_mips && mag_filter == wgpu::FilterMode::Linear,
        }
    }

    /// Returns the sorting that is really needed. Additive blending gives the same result in any order, so it needs
    /// none. Sorting by their ids brings the particles of each ribbon together.
    pub fn sorting(&self, renderer: &Renderer) -> Sorting {
        match self.blend {
            _ if self.ribbon.has_ids => Sorting::CustomAscending,
            Blend::Additive => Sorting::None,
            _ => renderer.sorting,
        }
    }

    /// Returns the number of quads that a billboard or a strip draws for each particle.
    pub fn quads_per_particle(&self, renderer: &Renderer) -> u32 {
        match renderer.shape {
            Shape::Ribbon { .. } => self.material.smoothing,
            Shape::Trail { history_length, .. } => (history_length - 1) * self.material.smoothing,
            _ => 1,
        }
    }

    /// Makes a ribbon follow what the module asks of it. The ribbon's id is the first word of `ribbon_lane`.
    pub(super) fn link_ribbon(&mut self, ribbon: RibbonUse, ribbon_lane: u32) {
        self.ribbon = ribbon;
        let id = Column { word_offset: Some(ribbon_lane as usize * 4), ..Column::constant(ValueType::U32, &[]) };
        self.attributes.extend(ribbon.has_ids.then_some((Semantic::Sort, id)));
    }

    /// Cooks one renderer. `path` is its JSON path, such as `renderers[0]`. `layout` is `None` if the emitter's
    /// module failed to compile, and then only the material and the mesh are checked.
    pub(super) fn cook(
        renderer: &Renderer,
        path: &str,
        layout: Option<&ParticleLayout>,
        resolver: &dyn Resolver,
        caches: &MaterialCaches,
        warnings: &mut Vec<Diagnostic>,
        mistakes: &mut ErrorList,
    ) -> Option<Self> {
        let attributes = renderer
            .attributes
            .iter()
            .filter_map(|mapping| mistakes.ok_or_record(resolve_mapping(mapping, path, layout?)));
        let attributes = attributes.collect();
        let found = match &renderer.material {
            Some(name) => mistakes.ok_or_record(resolver.material(name, renderer.kind(), warnings)),
            None => Some(Material::builtin(true).into()),
        };
        let mesh = match &renderer.shape {
            Shape::Mesh { mesh, submesh, .. } => mistakes
                .ok_or_record(find_mesh(mesh.as_ref(), *submesh, renderer, path, resolver, warnings))
                .map(|(mesh, range)| (Some(mesh), range)),
            _ => Some((None, 0..0)),
        };
        let (mut found, mut mesh) = (found?, mesh);
        if let Some((Some(mesh), _)) = &mut mesh {
            use_own_look(renderer, mesh, &mut found, warnings);
        }
        let has_input_comments = found.shader_file(renderer.kind(), resolver).map_or(Ok(false), |shader| {
            add_declared_inputs(&shader, found.material.particle_inputs.get_or_insert_default())
        });
        let has_input_comments = mistakes.ok_or_record(has_input_comments)?;
        let inputs = layout.map(|layout| link_inputs(renderer, &found.material, path, layout, mistakes));
        let hook = mistakes.ok_or_record(
            found
                .hook
                .map(|file| FragmentHook::cook(&file, &found.material.looks, resolver, &caches.hooks))
                .transpose(),
        );
        let inputs = inputs?;
        let hook = hook?;
        let (mesh, mut mesh_range) = mesh?;
        let mesh_size = mesh.as_ref().map(|mesh| mesh.measure(mesh_range.clone())).unwrap_or_default();
        let blend = match renderer.shape {
            // Overlapping distortions are blended, so that together they shift no further than one.
            _ if found.material.looks.distortion.is_some() => Blend::Alpha,
            Shape::Billboard { blend: Blend::OpaqueCutout, .. } if found.material.looks.is_decal => Blend::Alpha,
            Shape::Billboard { blend, .. } => blend,
            Shape::Mesh { .. } => found.material.blend.unwrap_or(Blend::OpaqueCutout),
            _ => found.material.blend.unwrap_or(Blend::Alpha),
        };
        let contract = VertexContract {
            kind: renderer.kind(),
            lanes: inputs.iter().rposition(Option::is_some).map_or(0, |last| last as u32 + 1),
        };
        let shader = found.custom_shader.and_then(|(material, textures)| {
            CustomShader::cook(material, textures, contract, &renderer.span, resolver, &caches.passes, warnings)
        });
        let mut state = match (&shader, found.material.render_state) {
            (Some(custom), _) => custom.material.custom_pass(contract.kind).and_then(|pass| pass.state),
            // The built-in mesh shader outputs premultiplied colours, and an opaque mesh is lit through its depth.
            // So the blend equation stays built in, and an opaque mesh always writes depth.
            (None, Some(requested)) => {
                let built_in = RenderState::from_blend(blend);
                Some(RenderState {
                    blend: built_in.blend,
                    writes_depth: requested.writes_depth || built_in.writes_depth,
                    ..requested
                })
            }
            (None, None) => None,
        }
        .unwrap_or(RenderState::from_blend(blend));
        let pass = shader.as_ref().and_then(|custom| custom.material.custom_pass(contract.kind));
        state.writes_depth &= pass.is_none_or(Pass::may_write_depth);
        let shows_insides = mesh.is_some() && blend == Blend::Alpha && state.cull.is_none() && shader.is_none();
        let mut drawn_mesh = mesh.clone();
        if shows_insides {
            drawn_mesh = drawn_mesh.map(|mesh| Arc::new(mesh.back_faces_first(mesh_range.clone())));
            mesh_range = 0..mesh_range.len() as u32 * 3;
            state.cull = Some(wgpu::Face::Back);
        }
        warnings.extend(unused_key(renderer, &found.material));
        let cooked = Self {
            inputs,
            has_input_comments,
            hook,
            material: found.material,
            texture: found.texture,
            maps: found.maps,
            mesh: drawn_mesh,
            mesh_range,
            mesh_size,
            draws_back_faces_first: shows_insides,
            authored_mesh: mesh,
            blend: state.blend_mode(),
            state,
            shader,
            ribbon: RibbonUse::default(),
            attributes,
        };
        warnings.extend(unsuitable_maps(&cooked.maps, cooked.texture.as_deref(), cooked.mip_layout(renderer).grid));
        Some(cooked)
    }
}

/// Returns a warning about the first key of a material that has no effect on this kind of renderer.
fn unused_key(renderer: &Renderer, material: &Material) -> Option<Diagnostic> {
    let looks = &material.looks;
    let is_turned = matches!(looks.facing, SpriteFacing::Axis | SpriteFacing::Fixed);
    let faces_camera = !looks.is_decal && looks.facing == SpriteFacing::Camera;
    let (key, hint) = match renderer.shape {
        Shape::Billboard { blend, .. } if material.blend.is_some_and(|material_blend| material_blend != blend) => {
            ("blend", "a billboard has a `blend` of its own; set it on this renderer")
        }
        _ if material.tile_length.is_some() && !renderer.kind().is_strip() => {
            ("tileLength", "only ribbons, trails and beams tile; remove it")
        }
        _ if material.tile_length.is_some() && material.tiling != 1.0 => {
            ("tiling", "`tileLength` takes its place; remove one of the two")
        }
        Shape::Billboard { .. } | Shape::Mesh { .. } | Shape::Beam { .. } if material.smoothing > 1 => {
            ("smoothing", "only ribbons and trails have curves; remove it")
        }
        _ if material.tiling != 1.0 && !renderer.kind().is_strip() => {
            ("tiling", "only ribbons, trails and beams tile; remove it")
        }
        Shape::Billboard { .. } | Shape::Ribbon { .. } | Shape::Trail { .. } | Shape::Beam { .. }
            if looks.rim.is_some() =>
        {
            ("rim", "only meshes have a rim; remove it")
        }
        Shape::Mesh { lit: false, .. } if looks.normal_map.is_some() && looks.distortion.is_none() => {
            ("normalMap", "only light shows a relief; let the mesh be lit")
        }
        Shape::Billboard { sheet: None, .. } if looks.motion_vectors.is_some() && material.sheet.is_none() => {
            ("motionVectors", "they blend the frames of a sheet; add a `textureSheet`")
        }
        Shape::Billboard { .. } if material.stretch > 0.0 && (is_turned || looks.is_decal) => {
            ("stretch", "only a billboard that faces the camera or its velocity stretches; remove it")
        }
        Shape::Billboard { .. } if looks.depth_map.is_some() && !faces_camera => {
            ("depthMap", "only a billboard that faces the camera has depth; remove it")
        }
        Shape::Billboard { .. } if looks.is_decal && looks.six_way.is_some() => {
            ("sixWay", "a decal is lit as the surface under it; use a `texture`")
        }
        Shape::Billboard { .. } if looks.is_decal && looks.normal_map.is_some() && looks.distortion.is_none() => {
            ("normalMap", "a decal is lit as the surface under it; remove it")
        }
        Shape::Billboard { .. } => return None,
        _ if looks.is_decal => ("decal", "only billboards are projected; remove it"),
        _ if looks.facing != SpriteFacing::Camera => ("facing", "only billboards take it from the material; remove it"),
        _ if looks.six_way.is_some() => ("sixWay", "only billboards are lit from six sides; use `lit`"),
        _ if looks.motion_vectors.is_some() => ("motionVectors", "only billboards play a sheet; remove it"),
        _ if looks.depth_map.is_some() => ("depthMap", "only billboards take their depth from an image; remove it"),
        _ if material.sheet.is_some() => ("textureSheet", "only billboards play a sheet; use a texture of one frame"),
        _ if material.stretch > 0.0 => ("stretch", "only billboards stretch; remove it"),
        _ => return None,
    };
    let SpannedName { name, span } = renderer.material.as_ref()?;
    let message = format!("`{key}` in the material `{name}` does nothing on this {}", renderer.kind());
    Some(Diagnostic::new(Code::MaterialKeyUnused, message, "keys that this renderer uses", hint).warning().at(span))
}

/// Gives a renderer that names no material the look that its mesh's file has.
fn use_own_look(
    renderer: &Renderer,
    mesh: &mut Arc<Mesh>,
    found: &mut ResolvedMaterial,
    warnings: &mut Vec<Diagnostic>,
) {
    let (Shape::Mesh { mesh: name, submesh, .. }, None) = (&renderer.shape, &renderer.material) else { return };
    let span = name.as_ref().map_or(&renderer.span, |name| &name.span);
    warnings.extend(mesh.model.iter().flat_map(|model| model.warnings_at(span)));
    let Some(look) = mesh.own_look(*submesh) else { return };
    if !look.approximated_materials.is_empty() {
        let names = look.approximated_materials.iter().map(|name| if name.is_empty() { "unnamed" } else { name });
        let message = format!(
            "the materials {} have different textures, so only their colours at the vertices are drawn",
            list_choices(&names.collect::<Vec<_>>())
        );
        let hint = "draw each part with a renderer of its own and a `submesh`, or bake the textures into one";
        warnings.push(
            Diagnostic::new(Code::MaterialKeyUnused, message, "one texture for a renderer", hint).note().at(span),
        );
    }
    *found = ResolvedMaterial { texture: look.texture, ..look.material.into() };
    *mesh = look.mesh;
}

/// Loads the mesh `name`, or without a name the player's, and returns it with the range of its indices that is drawn.
fn find_mesh(
    name: Option<&SpannedName>,
    submesh: Option<u32>,
    renderer: &Renderer,
    path: &str,
    resolver: &dyn Resolver,
    warnings: &mut Vec<Diagnostic>,
) -> Checked<(Arc<Mesh>, Range<u32>)> {
    let span = &renderer.span;
    let (mesh, title) = match (name, resolver.player_mesh()) {
        (Some(name), _) => (resolver.mesh(name, renderer.mesh_detail())?, format!("`{}`", name.name)),
        (None, Some(mesh)) => (mesh, "the player's mesh".to_owned()),
        (None, None) => {
            let message = "this renderer draws its player's mesh, and the player has none, so a cube stands in";
            let hint = "choose the player's mesh in the inspector, or set its `mesh` in a scene";
            warnings.push(Diagnostic::new(Code::MeshMissing, message, "a player with a mesh", hint).note().at(span));
            let cube = SpannedName { name: "builtin:cube".to_owned(), span: span.clone() };
            return find_mesh(Some(&cube), None, renderer, path, resolver, warnings);
        }
    };
    let Some(range) = mesh.drawn_range(submesh) else {
        let count = mesh.submeshes.len();
        let message = format!("{title} has no submesh {}", submesh.unwrap_or(0));
        let hint = format!("use a `submesh` from 0 to {}", count - 1);
        return Err(renderer_invalid(
            format!("{path}.submesh"),
            name.map_or(span, |name| &name.span),
            message,
            format!("one of its {count} submeshes"),
            hint,
        )
        .into());
    };
    Ok((mesh, range))
}

/// Finds the particle field that one entry of a renderer's `attributes` names, and checks its type.
fn resolve_mapping(mapping: &AttributeMapping, path: &str, layout: &ParticleLayout) -> Result<(Semantic, Column)> {
    let AttributeMapping { semantic, is_custom, field } = mapping;
    let types: Vec<_> = accepted_types(*semantic).iter().map(ToString::to_string).collect();
    let refuse = |message| {
        let candidates = layout
            .columns
            .iter()
            .filter(|column| column.is_custom == *is_custom && accepted_types(*semantic).contains(&column.ty));
        let hint = did_you_mean(&field.name, candidates.map(|column| &*column.name));
        let expected = format!("a field of type {}", types.join(" or "));
        Err(renderer_invalid(format!("{path}.attributes.{semantic}"), &field.span, message, expected, hint))
    };
    match layout.column(&field.name, *is_custom) {
        Some(column) if accepted_types(*semantic).contains(&column.ty) => Ok((*semantic, column.clone())),
        Some(column) => refuse(format!("`{}` is {}, which cannot feed `{semantic}`", field.name, column.ty)),
        None => {
            refuse(format!("`{}` has no field `{}`", if *is_custom { "VfxCustom" } else { "VfxParticle" }, field.name))
        }
    }
}

/// Finds the particle field for each of the material's input lanes. An invalid input is reported and feeds no lane.
fn link_inputs(
    renderer: &Renderer,
    material: &Material,
    path: &str,
    layout: &ParticleLayout,
    mistakes: &mut ErrorList,
) -> [Option<Column>; 4] {
    let mut lanes = [const { None }; 4];
    for (index, input) in renderer.material_inputs.iter().enumerate() {
        if let Some((lane, column)) = mistakes.ok_or_record(link_input(input, index, material, path, layout)) {
            lanes[lane] = Some(column);
        }
    }
    lanes
}

/// Returns the lane and the particle field for the entry at `index` in a renderer's `materialInputs`.
fn link_input(
    SpannedName { name, span }: &SpannedName,
    index: usize,
    material: &Material,
    path: &str,
    layout: &ParticleLayout,
) -> Result<(usize, Column)> {
    let path = format!("{path}.materialInputs");
    let Some(column) = layout.column(name, true).or_else(|| layout.column(name, false)) else {
        let hint = did_you_mean(name, layout.columns.iter().map(|column| &*column.name));
        return Err(renderer_invalid(
            path,
            span,
            format!("no particle field is named `{name}`"),
            "a field of VfxCustom or VfxParticle".into(),
            hint,
        ));
    };
    let lane = match material.particle_inputs.as_ref().map(|inputs| inputs.iter().find(|input| input.name == *name)) {
        None => index,
        Some(Some(input)) if input.component_count as usize == column.ty.width() => input.lane as usize,
        Some(Some(input)) => {
            let message = format!("`{name}` is {}, but the material takes {} floats", column.ty, input.component_count);
            return Err(renderer_invalid(
                path,
                span,
                message,
                "the same type on both sides".into(),
                "change the type in the material's `particleInputs`",
            ));
        }
        Some(None) => {
            let ty = if column.ty.width() == 1 { ValueType::F32 } else { column.ty };
            let hint = format!("add {{\"name\": \"{name}\", \"type\": \"{ty}\"}} to the material's `particleInputs`");
            let mut error = renderer_invalid(
                path,
                span,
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

/// Checks that all renderers of an emitter that sort by a custom key use the same field of `VfxCustom`.
pub(super) fn check_sort_keys(renderers: &[Renderer]) -> Result<()> {
    let mut shared_key: Option<&str> = None;
    for (index, renderer) in renderers.iter().enumerate() {
        if !matches!(renderer.sorting, Sorting::CustomAscending | Sorting::CustomDescending) {
            continue;
        }
        let refuse = |span, message, hint: &str| {
            Err(renderer_invalid(
                format!("renderers[{index}].attributes.sort"),
                span,
                message,
                "one Custom field as the sort key".into(),
                hint,
            ))
        };
        let Some(key) =
            renderer.attributes.iter().find(|mapping| mapping.semantic == Semantic::Sort && mapping.is_custom)
        else {
            let hint = r#"add "attributes": {"sort": {"source": "custom", "name": "FIELD"}}"#;
            return refuse(&renderer.span, format!("`{}` has no Custom field to sort by", renderer.sorting), hint);
        };
        let first = *shared_key.get_or_insert(&key.field.name);
        if first != key.field.name {
            let message = format!("one renderer sorts by `{first}` and another by `{}`", key.field.name);
            return refuse(&key.field.span, message, "sort both by the same field");
        }
    }
    Ok(())
}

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
    renderer_fields::{link_inputs, resolve_mapping},
    resolver::{ResolvedMaterial, Resolver},
    unused_keys::unused_key,
};
use crate::effect::{
    diagnostic::{Checked, Code, Diagnostic, ErrorList, Span, list_choices},
    source::{
        Blend, Material, Mesh, MeshSize, MipLayout, Pass, RenderState, Renderer, Sampler, Semantic, Shape, Sorting,
        SpannedName, Texture, TextureSheet,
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

pub(super) fn renderer_invalid(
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

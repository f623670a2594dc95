//! Reflects the bindings of a custom shader, and moves them to the slots at which the engine binds them.

use std::collections::HashSet;

use naga::{AddressSpace, ImageClass, ImageDimension, Module, ResourceBinding, ScalarKind, StorageAccess, TypeInner};

use crate::effect::{
    cook::{ValueType, errors::shader_invalid, ir},
    diagnostic::Result,
};

/// The first binding index that a custom shader's resources get. Lower indices hold the renderer's built-in
/// bindings.
pub const FIRST_BINDING: u32 = 6;
pub(super) const SCENE_DEPTH: ResourceBinding = ResourceBinding { group: 3, binding: 4 };

/// A per-frame value that a member of the view uniform can hold. The layout of ForgeaX's view is not published, so
/// members are recognised by name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ViewValue {
    ClipFromWorld,
    WorldFromClip,
    ClipFromView,
    ViewFromClip,
    ViewFromWorld,
    WorldFromView,
    Eye,
    Right,
    Up,
    Forward,
    /// The viewport's width and height in pixels, followed by their reciprocals.
    Size,
    Near,
    Time,
}

impl ViewValue {
    /// Guesses from a member's name which value it holds, and returns that value with its usual WGSL type.
    pub(super) fn named(name: &str) -> Option<(Self, &'static str)> {
        let name = name.to_lowercase().replace('_', "");
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let matrix = |value, inverse| (if has(&["inv"]) { inverse } else { value }, "mat4x4<f32>");
        Some(match () {
            () if has(&["light", "shadow", "prev", "fog"]) => return None,
            () if has(&["viewproj", "clipfromworld"]) => matrix(Self::ClipFromWorld, Self::WorldFromClip),
            () if has(&["proj"]) => matrix(Self::ClipFromView, Self::ViewFromClip),
            () if has(&["viewport", "resolution", "screensize"]) => (Self::Size, "vec4<f32>"),
            () if has(&["pos", "eye"]) => (Self::Eye, "vec3<f32>"),
            () if has(&["right"]) => (Self::Right, "vec3<f32>"),
            () if has(&["forward"]) => (Self::Forward, "vec3<f32>"),
            () if name.ends_with("up") => (Self::Up, "vec3<f32>"),
            () if name.ends_with("view") || name.ends_with("viewmatrix") => {
                matrix(Self::ViewFromWorld, Self::WorldFromView)
            }
            () if has(&["near"]) => (Self::Near, "f32"),
            () if has(&["time"]) && !has(&["delta"]) => (Self::Time, "f32"),
            () => return None,
        })
    }
}

/// The source of the value of a uniform member.
#[derive(Clone, Debug)]
pub enum UniformSource {
    View(ViewValue),
    /// The material's value with this name, or zero if the material has none.
    Material(String),
}

/// One member of a custom shader's uniform.
#[derive(Clone, Debug)]
pub struct Member {
    /// The range of 32-bit words that the member occupies in the uniform.
    pub words: std::ops::Range<usize>,
    pub scalar: ValueType,
    pub source: UniformSource,
}

/// A resource that a custom shader needs.
#[derive(Clone, Debug)]
pub enum Binding {
    Uniform {
        words: usize,
        members: Vec<Member>,
    },
    /// The material's texture with this name.
    Texture(String),
    /// The sampler of the material's texture with this name.
    Sampler(String),
}

/// Reflects a uniform's members. With `is_view`, members with a recognised name are filled from the view.
fn reflect_uniform(module: &Module, name: &str, ty: &TypeInner, is_view: bool) -> Binding {
    let reflect_member = |name: &str, offset: u32, ty: &TypeInner| {
        let named = ViewValue::named(name).map(|(value, _)| value);
        // A matrix at the start of the view is the world-to-clip transform, whatever the shader calls it.
        let first = (offset == 0 && matches!(ty, TypeInner::Matrix { .. })).then_some(ViewValue::ClipFromWorld);
        let scalar = match ty.scalar_kind() {
            Some(ScalarKind::Sint) => ValueType::I32,
            Some(ScalarKind::Uint) => ValueType::U32,
            _ => ValueType::F32,
        };
        let feed = first
            .or(named)
            .filter(|_| is_view)
            .map_or_else(|| UniformSource::Material(name.to_owned()), UniformSource::View);
        Member { words: offset as usize / 4..(offset + ty.size(module.to_ctx())) as usize / 4, scalar, source: feed }
    };
    let members = match ty {
        TypeInner::Struct { members, .. } => members
            .iter()
            .map(|member| {
                reflect_member(
                    member.name.as_deref().unwrap_or_default(),
                    member.offset,
                    &module.types[member.ty].inner,
                )
            })
            .collect(),
        _ => vec![reflect_member(name, 0, ty)],
    };
    Binding::Uniform { words: ty.size(module.to_ctx()) as usize / 4, members }
}

/// Returns the binding of the first depth texture that a module declares.
pub(super) fn depth_binding(module: &Module) -> Option<ResourceBinding> {
    let is_depth = |ty| matches!(module.types[ty].inner, TypeInner::Image { class: ImageClass::Depth { .. }, .. });
    module.global_variables.iter().find(|(_, global)| is_depth(global.ty))?.1.binding
}

/// Moves the shader's bindings to the engine's slots, and returns what each slot needs. `authored` holds the names
/// of the globals that are not the engine's.
pub fn rebind(module: &mut Module, authored: &HashSet<&str>) -> Result<Vec<Binding>> {
    let mut bindings = Vec::new();
    let mut moves = Vec::new();
    for (handle, global) in module.global_variables.iter() {
        let Some((name, authored_binding)) =
            global.name.as_deref().filter(|name| authored.contains(name)).zip(global.binding)
        else {
            continue;
        };
        let name = ir::demangle(name);
        let ty = &module.types[global.ty].inner;
        let is_2d_image = |class| *ty == TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class };
        bindings.push(match ty {
            _ if is_2d_image(ImageClass::Depth { multi: false }) => {
                moves.push((handle, SCENE_DEPTH));
                continue;
            }
            _ if global.space == AddressSpace::Uniform => {
                reflect_uniform(module, &name, ty, authored_binding.group == 0)
            }
            _ if is_2d_image(ImageClass::Sampled { kind: ScalarKind::Float, multi: false }) => Binding::Texture(name),
            TypeInner::Sampler { comparison: false } => {
                Binding::Sampler(name.trim_end_matches("Sampler").trim_end_matches("_sampler").to_owned())
            }
            _ => {
                let hint = "bind only the view, the scene's depth, and the material's values, textures and samplers";
                return Err(shader_invalid(format!("nothing can be bound to its `{name}`"), hint));
            }
        });
        moves.push((handle, ResourceBinding { group: 1, binding: FIRST_BINDING + bindings.len() as u32 - 1 }));
    }
    for (handle, binding) in moves {
        let global = &mut module.global_variables[handle];
        global.binding = Some(binding);
        // Uniforms become read-only storage buffers, because Mesa 22.3's software driver crashes on some counts of
        // uniform buffers.
        if global.space == AddressSpace::Uniform {
            global.space = AddressSpace::Storage { access: StorageAccess::LOAD };
        }
    }
    Ok(bindings)
}

//! Reads from a shader what each of its bindings is for, and moves it to where we can bind it.

use std::collections::HashSet;

use naga::{AddressSpace, ImageClass, ImageDimension, Module, ResourceBinding, ScalarKind, StorageAccess, TypeInner};

use crate::{
    cook::{ValueType, ir, unit::shader_invalid},
    diagnostic::Outcome,
};

/// The painter's own bindings come before.
pub const FIRST_BINDING: u32 = 6;
pub(super) const SCENE_DEPTH: ResourceBinding = ResourceBinding { group: 3, binding: 4 };

/// Something about the frame. The layout of ForgeaX's view is not published, so its members are told by name.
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
    /// The width and height in pixels, and one over each.
    Size,
    Near,
    Time,
}

impl ViewValue {
    /// What a member of this name holds, and its usual type.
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

#[derive(Clone, Debug)]
pub enum Feed {
    View(ViewValue),
    /// The material's value of this name; zero if it has none.
    Material(String),
}

#[derive(Clone, Debug)]
pub struct Member {
    /// The indices of its words in the uniform.
    pub words: std::ops::Range<usize>,
    pub scalar: ValueType,
    pub feed: Feed,
}

#[derive(Clone, Debug)]
pub enum Binding {
    Uniform {
        words: usize,
        members: Vec<Member>,
    },
    /// Each with the name of the texture.
    Texture(String),
    Sampler(String),
}

fn uniform(module: &Module, name: &str, ty: &TypeInner, is_view: bool) -> Binding {
    let parts: Vec<_> = match ty {
        TypeInner::Struct { members, .. } => members
            .iter()
            .map(|own| (own.name.as_deref().unwrap_or_default(), own.offset, &module.types[own.ty].inner))
            .collect(),
        _ => vec![(name, 0, ty)],
    };
    let members = parts.into_iter().map(|(name, offset, ty)| {
        let named = ViewValue::named(name).map(|(value, _)| value);
        // Whatever a shader calls it, the matrix that starts the view takes the world to clip space.
        let first = (offset == 0 && matches!(ty, TypeInner::Matrix { .. })).then_some(ViewValue::ClipFromWorld);
        let scalar = match ty.scalar_kind() {
            Some(ScalarKind::Sint) => ValueType::I32,
            Some(ScalarKind::Uint) => ValueType::U32,
            _ => ValueType::F32,
        };
        let feed = first.or(named).filter(|_| is_view).map_or_else(|| Feed::Material(name.to_owned()), Feed::View);
        Member { words: offset as usize / 4..(offset + ty.size(module.to_ctx())) as usize / 4, scalar, feed }
    });
    Binding::Uniform { words: ty.size(module.to_ctx()) as usize / 4, members: members.collect() }
}

/// `authored` are the names of the globals that are not the engine's.
pub fn rebind(module: &mut Module, authored: &HashSet<&str>) -> Outcome<Vec<Binding>> {
    let (mut bindings, mut moves) = (Vec::new(), Vec::new());
    for (handle, global) in module.global_variables.iter() {
        let Some((name, written)) = global.name.as_deref().filter(|name| authored.contains(name)).zip(global.binding)
        else {
            continue;
        };
        let (name, ty) = (ir::plain(name), &module.types[global.ty].inner);
        let flat = |class| *ty == TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class };
        bindings.push(match ty {
            _ if flat(ImageClass::Depth { multi: false }) => {
                moves.push((handle, SCENE_DEPTH));
                continue;
            }
            _ if global.space == AddressSpace::Uniform => uniform(module, &name, ty, written.group == 0),
            _ if flat(ImageClass::Sampled { kind: ScalarKind::Float, multi: false }) => Binding::Texture(name),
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
        // Mesa 22.3's software driver crashes on some numbers of uniform buffers.
        if global.space == AddressSpace::Uniform {
            global.space = AddressSpace::Storage { access: StorageAccess::LOAD };
        }
    }
    Ok(bindings)
}

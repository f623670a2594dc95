//! Works out what an emitter needs in order to move well: births by distance, turned orientations and the lanes of its
//! ribbons.

use super::{Column, CookedEmitter, ResolvedMaterial, Resolver, errors::shader_invalid, unit::SourceUnit};
use crate::effect::{
    diagnostic::{Result, Span},
    source::{Emitter, Facing, RendererKind, Semantic, Shape, Space, SpriteFacing},
};

/// The name of the constant with which a module asks for emission by distance.
pub const BIRTHS_PER_UNIT: &str = "VFX_BIRTHS_PER_UNIT";
const MAX_BIRTHS_PER_UNIT: f64 = 1e6;

/// The particles that an emitter spawns for each unit that its player travels.
#[derive(Clone, Debug)]
pub struct DistanceRate {
    pub births_per_unit: f64,
    /// The name of the constant, where it is declared.
    pub span: Span,
}

impl DistanceRate {
    /// Reads the constant from the module with the hooks. The CPU counts births, so its value must be a plain number.
    pub(super) fn read(root: &SourceUnit) -> Result<Option<Self>> {
        let tokens = root.tokens();
        let mut constants = tokens.constants().into_iter();
        let Some(constant) = constants.find(|constant| tokens.text(constant.name) == BIRTHS_PER_UNIT) else {
            return Ok(None);
        };
        let span = root.span(tokens.code[constant.name]);
        match tokens.literal(constant.value.start).filter(|_| constant.value.len() == 1) {
            Some(literal) if literal.value <= MAX_BIRTHS_PER_UNIT => {
                Ok(Some(Self { births_per_unit: literal.value, span }))
            }
            _ => {
                let message = format!("`{BIRTHS_PER_UNIT}` must be a plain number from 0 to {MAX_BIRTHS_PER_UNIT}");
                Err(shader_invalid(message, format!("write it as `const {BIRTHS_PER_UNIT} = 20.0;`")).at(&span))
            }
        }
    }
}

/// The functions of `emberscope::ribbon` that a module calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RibbonUse {
    /// The module calls `join_ribbon`.
    pub has_ids: bool,
    /// The module calls `span_ribbon`.
    pub has_span: bool,
}

/// Returns whether one of a world-space emitter's renderers shows the particles' orientation. For a billboard that
/// depends on its material, which is loaded into `materials`. Its errors are reported when the renderer is cooked.
pub(super) fn draws_orientation(
    emitter: &Emitter,
    resolver: &dyn Resolver,
    materials: &mut Vec<ResolvedMaterial>,
) -> bool {
    let mut renderers = emitter.renderers.iter().filter(|_| emitter.space == Space::World);
    renderers.any(|renderer| match (&renderer.shape, &renderer.material) {
        (Shape::Mesh { .. } | Shape::Ribbon { facing: Facing::Custom, .. }, _) => true,
        (Shape::Billboard { .. }, Some(name)) => {
            resolver.material(name, renderer.kind(), &mut Vec::new()).is_ok_and(|resolved| {
                let looks = &resolved.material.looks;
                let is_turned = looks.is_decal || looks.facing == SpriteFacing::Fixed;
                materials.push(resolved);
                is_turned
            })
        }
        _ => false,
    })
}

impl CookedEmitter {
    /// Returns the index of the particles' ribbon lane, which `record.wgsl` describes, if they have one. A pack's
    /// ribbon is one unbroken strip, as in ForgeaX, and needs none.
    pub fn ribbon_lane(&self) -> Option<u32> {
        let has_ribbon = self.source.renderers.iter().any(|renderer| renderer.kind() == RendererKind::Ribbon);
        let is_plain = self.source.is_from_pack && self.program.ribbon == RibbonUse::default();
        (has_ribbon && !is_plain).then_some(self.program.layout.lanes)
    }

    /// Tells the emitter's ribbons what its module asks of them.
    pub(super) fn with_linked_ribbons(mut self) -> Self {
        let Some(lane) = self.ribbon_lane() else { return self };
        for (renderer, cooked) in self.source.renderers.iter().zip(&mut self.renderers) {
            if renderer.kind() == RendererKind::Ribbon {
                cooked.link_ribbon(self.program.ribbon, lane);
            }
        }
        self
    }

    /// Returns the number of lanes that ribbons add to each particle.
    pub fn ribbon_lane_count(&self) -> u32 {
        self.ribbon_lane().map_or(0, |_| 1 + u32::from(self.program.ribbon.has_span))
    }

    /// Returns the position field of the first ribbon whose texture tiles by length. The simulation measures that ribbon.
    pub fn measured_ribbon_position(&self) -> Option<Column> {
        let (renderer, cooked) = self.source.renderers.iter().zip(&self.renderers).find(|(renderer, cooked)| {
            renderer.kind() == RendererKind::Ribbon && cooked.material.tile_length.is_some()
        })?;
        self.ribbon_lane().map(|_| cooked.attribute(Semantic::Position, renderer, &self.program.layout))
    }
}

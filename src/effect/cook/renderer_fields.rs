//! Links the particle fields that a renderer names to its attributes, its material's inputs and its sort key.

use super::{
    ValueType,
    particle_layout::{Column, ParticleLayout},
    renderer::renderer_invalid,
};
use crate::effect::{
    diagnostic::{Code, ErrorList, Result, did_you_mean},
    source::{AttributeMapping, Material, Renderer, Semantic, Sorting, SpannedName},
};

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

/// Finds the particle field that one entry of a renderer's `attributes` names, and checks its type.
pub(super) fn resolve_mapping(
    mapping: &AttributeMapping,
    path: &str,
    layout: &ParticleLayout,
) -> Result<(Semantic, Column)> {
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
pub(super) fn link_inputs(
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

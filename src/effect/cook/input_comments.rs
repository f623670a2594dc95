//! Reads the comments with which a material's shader declares its particle inputs, such as
//! `// forgeax-vfx-particle-input heat: f32 fragment lane=0`.

use std::sync::Arc;

use super::{
    annotations::{self, Annotation},
    unit::SourceUnit,
};
use crate::effect::{
    diagnostic::{Checked, Code, Diagnostic, ErrorList, Result, SourceFile},
    source::ParticleInput,
};

const KEYWORD: &str = "forgeax-vfx-particle-input";

/// Adds the inputs that the comments of `shader` declare to those that its material lists. An input may be declared in
/// both places, if the two agree. Returns whether any was added.
pub fn add_declared_inputs(shader: &Arc<SourceFile>, inputs: &mut Vec<ParticleInput>) -> Checked<bool> {
    // A shader that cannot be read is reported when it is cooked.
    let Some(Ok(unit)) = shader.text.contains(KEYWORD).then(|| SourceUnit::read(shader, &Default::default())) else {
        return Ok(false);
    };
    let mut mistakes = ErrorList::default();
    let listed_count = inputs.len();
    for comment in annotations::find(&unit, KEYWORD) {
        let Some(input) = mistakes.ok_or_record(parse(&comment)) else { continue };
        let same = |other: &ParticleInput| {
            (&other.name, other.lane, other.component_count) == (&input.name, input.lane, input.component_count)
        };
        match inputs.iter().find(|other| other.name == input.name || other.lane == input.lane) {
            None => inputs.push(input),
            Some(other) if same(other) => {}
            Some(other) => {
                let message = format!(
                    "the input `{}` in lane {} clashes with `{}`, which the material already has in lane {}",
                    input.name, input.lane, other.name, other.lane
                );
                let hint = "give each input one type and a lane of its own, here and in `particleInputs`";
                mistakes.push(
                    Diagnostic::new(Code::MaterialInputDuplicate, message, "one input a lane", hint).at(&comment.span),
                );
            }
        }
    }
    mistakes.finish(Some(inputs.len() > listed_count))
}

fn parse(Annotation { text, span }: &Annotation) -> Result<ParticleInput> {
    let refuse = |cause: &str| {
        let hint = format!("write it like `// {KEYWORD} heat: f32 fragment lane=0`");
        let message = format!("this particle input {cause}");
        Diagnostic::new(Code::MaterialInputWrongType, message, "a name, a type, a stage and a lane", hint).at(span)
    };
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|letter| letter == '_' || letter.is_alphanumeric());
    let (name, rest) =
        text.split_once(':').filter(|(name, _)| is_name(name)).ok_or_else(|| refuse("has no name before a `:`"))?;
    let (rest, lane) = rest
        .rsplit_once("lane=")
        .and_then(|(rest, lane)| Some((rest.trim(), lane.parse().ok().filter(|lane| *lane < 4)?)))
        .ok_or_else(|| refuse("does not end in a lane from 0 to 3"))?;
    let ty = ["vertex-fragment", "fragment", "vertex"].iter().find_map(|stage| rest.strip_suffix(stage));
    let component_count = match ty.ok_or_else(|| refuse("is not for `vertex`, `fragment` or `vertex-fragment`"))?.trim()
    {
        "f32" => 1,
        "vec2<f32>" | "vec2f" => 2,
        "vec3<f32>" | "vec3f" => 3,
        "vec4<f32>" | "vec4f" => 4,
        _ => return Err(refuse("is neither `f32` nor a vector of it")),
    };
    Ok(ParticleInput { name: name.to_owned(), component_count, lane })
}

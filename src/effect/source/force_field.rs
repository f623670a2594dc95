//! Parses the force fields that an emitter declares.

use glam::{DMat4, Mat4, Vec4};

use super::json::{Node, SpannedName, keywords};
use crate::effect::diagnostic::Result;

pub(super) const FIELD_KEYS: &[&str] = &["kind", "transform", "strength", "attenuation", "texture", "sampling"];

keywords! {
    /// A sphere or box pulls towards its centre; a vector field pushes along a grid.
    FieldKind { Sphere, Box, Vector }
}

keywords! {
    /// How a vector field is interpolated between its grid nodes.
    Sampling { Nearest, Trilinear }
}

/// A force that acts inside a unit sphere or cube, which the field's transform places in the world.
#[derive(Clone, Debug)]
pub struct ForceField {
    pub kind: FieldKind,
    pub world_from_field: Mat4,
    pub field_from_world: Mat4,
    /// The acceleration at the centre, in world units per second squared.
    pub strength: f32,
    /// The exponent with which the force fades towards the edge.
    pub attenuation: f32,
    /// The grid file and sampling mode of a vector field. Other kinds of field have none.
    pub grid: Option<(SpannedName, Sampling)>,
}

impl ForceField {
    pub(super) fn read(node: &Node<'_>) -> Option<Self> {
        let (pinned, transform) = (node.pin_error_path(), node.get("transform"));
        let (shape_keys, grid_keys) = FIELD_KEYS.split_at(4);
        let may_be_vector = !matches!(node.get("kind").choice(), Ok(FieldKind::Sphere | FieldKind::Box));
        pinned.closed_object(if may_be_vector { FIELD_KEYS } else { shape_keys })?;
        // Program v3 reports an unknown kind at the path of the transform or, if the field has the keys of a grid, at
        // the path of the whole field.
        let error_node = if grid_keys.iter().any(|key| node.get(key).exists()) { node } else { &transform };
        let kind = node.get("kind").with_error_path(error_node.path()).read(Node::choice);
        let matrices = transform.pin_error_path().read(read_transform);
        let strength = pinned.get("strength").read(Node::float);
        let attenuation = pinned.get("attenuation").read(|exponent| exponent.between(0.0, 8.0));
        let grid = match kind? {
            FieldKind::Vector => {
                pinned.get("texture").read(SpannedName::read).zip(pinned.get("sampling").read(Node::choice))
            }
            _ => None,
        };
        let (world_from_field, field_from_world) = matrices?;
        Some(Self {
            kind: kind?,
            world_from_field,
            field_from_world,
            strength: strength?,
            attenuation: attenuation?,
            grid,
        })
    }
}

/// Reads an affine matrix that is invertible in single precision, and returns the matrix and its inverse.
fn read_transform(node: &Node<'_>) -> Result<(Mat4, Mat4)> {
    let matrix = Mat4::from_cols_array(&node.floats()?);
    let precise: DMat4 = matrix.as_dmat4();
    let fail = |fault: &str, hint| {
        let message = format!("`{}` {fault}", node.path());
        Err(node.error(message, "an invertible affine matrix, column by column", hint))
    };
    if matrix.row(3) != Vec4::W {
        return fail(
            "is not affine",
            "make items 3, 7 and 11 zero and item 15 one; the position goes in items 12 to 14",
        );
    }
    let is_representable = |matrix: Mat4| matrix.to_cols_array().iter().all(|x| x.is_normal() || *x == 0.0);
    let inverse = (precise.determinant().abs() >= 1e-8).then(|| precise.inverse().as_mat4());
    match inverse {
        Some(inverse) if is_representable(matrix) && is_representable(inverse) => Ok((matrix, inverse)),
        _ => fail("cannot be inverted", "give the field a size along all three axes"),
    }
}

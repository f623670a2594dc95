//! Force fields as an emitter declares them.

use glam::{DMat4, Mat4, Vec4};

use super::json::{Named, Node, keywords};
use crate::diagnostic::Outcome;

pub(super) const FIELD_KEYS: &[&str] = &["kind", "transform", "strength", "attenuation", "texture", "sampling"];

keywords! {
    /// A sphere or box pulls towards its centre; a vector field pushes along a grid.
    FieldKind { Sphere, Box, Vector }
}

keywords! {
    /// How a vector field is read between its nodes.
    Sampling { Nearest, Trilinear }
}

/// A force inside the unit sphere or cube of its transform.
#[derive(Clone, Debug)]
pub struct ForceField {
    pub kind: FieldKind,
    pub world_from_field: Mat4,
    pub field_from_world: Mat4,
    /// Units a second squared, at the centre.
    pub strength: f32,
    /// The power with which the force fades towards the edge.
    pub attenuation: f32,
    /// The file of a vector field.
    pub grid: Option<(Named, Sampling)>,
}

impl ForceField {
    pub(super) fn read(node: &Node<'_>) -> Option<Self> {
        let (whole, transform) = (node.whole(), node.get("transform"));
        let (shape_keys, grid_keys) = FIELD_KEYS.split_at(4);
        let may_be_vector = !matches!(node.get("kind").choice(), Ok(FieldKind::Sphere | FieldKind::Box));
        whole.closed(if may_be_vector { FIELD_KEYS } else { shape_keys })?;
        // The format blames an unknown kind on the transform or, if it has the keys of a grid, on the whole field.
        let blamed = if grid_keys.iter().any(|key| node.get(key).exists()) { node } else { &transform };
        let kind = node.get("kind").blaming(blamed.path()).read(Node::choice);
        let matrices = transform.whole().read(read_transform);
        let strength = whole.get("strength").read(Node::float);
        let attenuation = whole.get("attenuation").read(|power| power.between(0.0, 8.0));
        let grid = match kind? {
            FieldKind::Vector => whole.get("texture").read(Named::read).zip(whole.get("sampling").read(Node::choice)),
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

/// Reads an affine matrix that single precision can invert, and gives the inverse too.
fn read_transform(node: &Node<'_>) -> Outcome<(Mat4, Mat4)> {
    let matrix = Mat4::from_cols_array(&node.floats()?);
    let exact: DMat4 = matrix.as_dmat4();
    let refuse = |fault: &str, hint| {
        let message = format!("`{}` {fault}", node.path());
        Err(node.error(message, "an invertible affine matrix, column by column", hint))
    };
    if matrix.row(3) != Vec4::W {
        return refuse(
            "is not affine",
            "make items 3, 7 and 11 zero and item 15 one; the position goes in items 12 to 14",
        );
    }
    let usable = |matrix: Mat4| matrix.to_cols_array().iter().all(|x| x.is_normal() || *x == 0.0);
    let inverse = (exact.determinant().abs() >= 1e-8).then(|| exact.inverse().as_mat4());
    match inverse {
        Some(inverse) if usable(matrix) && usable(inverse) => Ok((matrix, inverse)),
        _ => refuse("cannot be inverted", "give the field a size along all three axes"),
    }
}

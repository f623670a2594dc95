//! Decodes the 3D grid of a vector field from an `.fga` or `.vf` file, and generates the built-in grids.

use glam::{UVec3, Vec3};

use super::{json::SpannedName, limits};
use crate::effect::diagnostic::{Code, Diagnostic, Result, SourceFile};

/// The vectors at the nodes of a regular grid that spans a force field's cube.
#[derive(Debug)]
pub struct VectorGrid {
    /// The number of nodes along each axis, from 2 to [`VectorGrid::MAX_SIDE`].
    pub size: UVec3,
    /// One vector for each node. The x coordinate varies fastest, then y, then z.
    pub vectors: Vec<Vec3>,
    /// The size that the file gave, if it was too large and the grid has been resampled.
    pub resampled_from: Option<UVec3>,
}

impl VectorGrid {
    pub const MAX_SIDE: u32 = 64;

    /// The names that a field's `texture` can have without a file. A name may end in `/N` to get N nodes along each
    /// axis.
    pub const BUILTIN: [&str; 4] = ["builtin:vortex", "builtin:radial", "builtin:constant", "builtin:zero"];

    /// Generates the built-in grid with this name, or returns `None` if there is none.
    pub fn builtin(name: &str) -> Option<Self> {
        let (name, side) = name.split_once('/').unwrap_or((name, "16"));
        let side = side.parse().ok().filter(|side| (2..=Self::MAX_SIDE).contains(side))?;
        let generators: [fn(Vec3) -> Vec3; 4] = [
            |position| Vec3::new(-position.z, 0.0, position.x),
            |position| -position,
            |_| Vec3::new(0.5, 0.25, -0.125),
            |_| Vec3::ZERO,
        ];
        let generator = generators[Self::BUILTIN.iter().position(|builtin| *builtin == name)?];
        let node_position = |index: u32| {
            UVec3::new(index % side, index / side % side, index / side / side).as_vec3() * 2.0 / (side - 1) as f32 - 1.0
        };
        Some(Self {
            size: UVec3::splat(side),
            vectors: (0..side.pow(3)).map(node_position).map(generator).collect(),
            resampled_from: None,
        })
    }

    /// Decodes a vector field file. The extension of the file's name selects the format.
    pub fn decode(bytes: &[u8], file: &SpannedName) -> Result<Self> {
        let (size, floats) = match file.name.to_lowercase().rsplit('.').next() {
            Some("fga") => read_fga(bytes, file)?,
            Some("vf") => read_vf(bytes, file)?,
            _ => {
                return Err(grid_error(
                    file,
                    "is not named `.fga` or `.vf`",
                    "export the field in one of these formats",
                ));
            }
        };
        let expected_count = size.as_u64vec3().element_product() * 3;
        if floats.len() as u64 != expected_count {
            let fault = format!("holds {} numbers where a grid of {size} needs {expected_count}", floats.len());
            return Err(grid_error(file, &fault, "export it again; it may have been cut short"));
        }
        if let Some(index) = floats.iter().position(|float| !float.is_finite()) {
            let fault = format!("has a vector that is not finite, number {}", index / 3 + 1);
            return Err(grid_error(file, &fault, "replace NaN and infinity with 0 and export it again"));
        }
        let vectors = floats.chunks_exact(3).map(Vec3::from_slice).collect();
        Ok(Self { size, vectors, resampled_from: None }.resample_to_fit())
    }

    /// Samples the grid with trilinear interpolation. `position` is measured in nodes, so whole numbers fall on
    /// nodes.
    pub fn sample(&self, position: Vec3) -> Vec3 {
        let low = position.floor().as_uvec3();
        let corner = |index: u32| {
            let step = UVec3::new(index & 1, index >> 1 & 1, index >> 2);
            let node = (low + step).min(self.size - 1);
            let weight = (Vec3::ONE - step.as_vec3() - position.fract()).abs().element_product();
            self.vectors[(node.x + self.size.x * (node.y + self.size.y * node.z)) as usize] * weight
        };
        (0..8).map(corner).sum()
    }

    /// Resamples the grid to a supported size. A long axis shrinks to [`Self::MAX_SIDE`], and an axis with one node
    /// gets two, so that it can be interpolated.
    fn resample_to_fit(self) -> Self {
        let size = self.size.clamp(UVec3::splat(2), UVec3::splat(Self::MAX_SIDE));
        if size == self.size {
            return self;
        }
        let step = (self.size - 1).as_vec3() / (size - 1).as_vec3();
        let node = |index: u32| UVec3::new(index % size.x, index / size.x % size.y, index / size.x / size.y);
        Self {
            size,
            vectors: (0..size.element_product()).map(|index| self.sample(node(index).as_vec3() * step)).collect(),
            resampled_from: (self.size.max_element() > Self::MAX_SIDE).then_some(self.size),
        }
    }
}

fn grid_error(file: &SpannedName, fault: &str, hint: &str) -> Diagnostic {
    let message = format!("`{}` {fault}", file.name);
    Diagnostic::new(Code::FieldPayloadInvalid, message, "a grid of finite vectors", hint).at(&file.span)
}

/// Validates the grid size from a file's header.
fn checked_size(sides: [f32; 3], file: &SpannedName) -> Result<UVec3> {
    if sides.iter().any(|side| side.fract() != 0.0 || *side < 1.0) {
        let fault = format!("gives its size as {sides:?}");
        return Err(grid_error(file, &fault, "start the file with three whole numbers of 1 or more"));
    }
    limits::FIELD_VOXELS.check(sides.map(f64::from).iter().product::<f64>() as usize, &file.span)?;
    Ok(Vec3::from(sides).as_uvec3())
}

/// Returns the grid size and vector components of an `.fga` file. The text holds three sizes, six bounds and then the
/// vectors. The bounds are ignored, because the field's transform replaces them.
fn read_fga(bytes: &[u8], file: &SpannedName) -> Result<(UVec3, Vec<f32>)> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| grid_error(file, "is not UTF-8 text", "save it with the UTF-8 encoding"))?;
    let source = SourceFile::new(&*file.name, text);
    let words = source.text.split(|c: char| c == ',' || c.is_whitespace());
    let floats = words.filter(|word| !word.is_empty()).map(|word| {
        word.parse::<f32>().map_err(|_| {
            let start = word.as_ptr().addr() - source.text.as_ptr().addr();
            grid_error(file, "holds something that is not a number", "write numbers with a point, separated by commas")
                .at(&source.span(start..start + word.len()))
        })
    });
    let mut floats = floats.collect::<Result<Vec<_>>>()?;
    if floats.len() < 9 {
        return Err(grid_error(
            file,
            "ends inside its header",
            "start it with 3 sizes, then 3 minimums and 3 maximums",
        ));
    }
    let size = checked_size([floats[0], floats[1], floats[2]], file)?;
    floats.drain(..9);
    Ok((size, floats))
}

/// Returns the grid size and vector components of a `.vf` file, which holds `VF_V`, three 16-bit sizes and then
/// 32-bit floats, all little-endian.
fn read_vf(bytes: &[u8], file: &SpannedName) -> Result<(UVec3, Vec<f32>)> {
    if bytes.starts_with(b"VF_F") {
        return Err(grid_error(
            file,
            "holds scalars (`VF_F`), not vectors",
            "export a vector field, which starts with `VF_V`",
        ));
    }
    let Some((header, body)) = bytes.strip_prefix(b"VF_V").and_then(<[u8]>::split_first_chunk::<6>) else {
        return Err(grid_error(
            file,
            "does not start with `VF_V` and three sizes",
            "export it again as a vector field",
        ));
    };
    let side = |offset: usize| f32::from(u16::from_le_bytes([header[offset], header[offset + 1]]));
    let size = checked_size([side(0), side(2), side(4)], file)?;
    Ok((size, body.as_chunks().0.iter().map(|word| f32::from_le_bytes(*word)).collect()))
}

//! Vector fields from `.fga` and `.vf` files.

use glam::{UVec3, Vec3};

use super::{json::Named, limits};
use crate::diagnostic::{Code, Diagnostic, Outcome, SourceFile};

/// Vectors on the nodes of a grid that spans its field's cube, x fastest.
#[derive(Debug)]
pub struct Grid {
    /// 2 to [`Grid::MAX_SIDE`] on each axis.
    pub size: UVec3,
    pub vectors: Vec<Vec3>,
    /// The size in the file, if that was too large and has been resampled.
    pub resampled_from: Option<UVec3>,
}

impl Grid {
    pub const MAX_SIDE: u32 = 64;

    /// The names that a field's `texture` can have without a file. Each may end in `/` and its nodes a side.
    pub const BUILTIN: [&str; 4] = ["builtin:vortex", "builtin:radial", "builtin:constant", "builtin:zero"];

    pub fn builtin(name: &str) -> Option<Self> {
        let (name, side) = name.split_once('/').unwrap_or((name, "16"));
        let side = side.parse().ok().filter(|side| (2..=Self::MAX_SIDE).contains(side))?;
        let vectors: [fn(Vec3) -> Vec3; 4] =
            [|p| Vec3::new(-p.z, 0.0, p.x), |p| -p, |_| Vec3::new(0.5, 0.25, -0.125), |_| Vec3::ZERO];
        let vector = vectors[Self::BUILTIN.iter().position(|known| *known == name)?];
        let node = |at: u32| {
            UVec3::new(at % side, at / side % side, at / side / side).as_vec3() * 2.0 / (side - 1) as f32 - 1.0
        };
        Some(Self {
            size: UVec3::splat(side),
            vectors: (0..side.pow(3)).map(node).map(vector).collect(),
            resampled_from: None,
        })
    }

    pub fn decode(bytes: &[u8], file: &Named) -> Outcome<Self> {
        let (size, floats) = match file.name.to_lowercase().rsplit('.').next() {
            Some("fga") => read_fga(bytes, file)?,
            Some("vf") => read_vf(bytes, file)?,
            _ => return Err(refuse(file, "is not named `.fga` or `.vf`", "export the field in one of these formats")),
        };
        let wanted = size.as_u64vec3().element_product() * 3;
        if floats.len() as u64 != wanted {
            let fault = format!("holds {} numbers where a grid of {size} needs {wanted}", floats.len());
            return Err(refuse(file, &fault, "export it again; it may have been cut short"));
        }
        if let Some(at) = floats.iter().position(|float| !float.is_finite()) {
            let fault = format!("has a vector that is not finite, number {}", at / 3 + 1);
            return Err(refuse(file, &fault, "replace NaN and infinity with 0 and export it again"));
        }
        let vectors = floats.chunks_exact(3).map(Vec3::from_slice).collect();
        Ok(Self { size, vectors, resampled_from: None }.fitted())
    }

    /// The trilinear blend at a position in nodes.
    pub fn sample(&self, at: Vec3) -> Vec3 {
        let low = at.floor().as_uvec3();
        let corner = |index: u32| {
            let step = UVec3::new(index & 1, index >> 1 & 1, index >> 2);
            let node = (low + step).min(self.size - 1);
            let weight = (Vec3::ONE - step.as_vec3() - at.fract()).abs().element_product();
            self.vectors[(node.x + self.size.x * (node.y + self.size.y * node.z)) as usize] * weight
        };
        (0..8).map(corner).sum()
    }

    /// Shrinks long axes, and doubles an axis of one node so that there is something to blend.
    fn fitted(self) -> Self {
        let size = self.size.clamp(UVec3::splat(2), UVec3::splat(Self::MAX_SIDE));
        if size == self.size {
            return self;
        }
        let step = (self.size - 1).as_vec3() / (size - 1).as_vec3();
        let node = |at: u32| UVec3::new(at % size.x, at / size.x % size.y, at / size.x / size.y);
        Self {
            size,
            vectors: (0..size.element_product()).map(|at| self.sample(node(at).as_vec3() * step)).collect(),
            resampled_from: (self.size.max_element() > Self::MAX_SIDE).then_some(self.size),
        }
    }
}

fn refuse(file: &Named, fault: &str, hint: &str) -> Diagnostic {
    let message = format!("`{}` {fault}", file.name);
    Diagnostic::new(Code::FieldPayloadInvalid, message, "a grid of finite vectors", hint).at(&file.place)
}

fn checked_size(sides: [f32; 3], file: &Named) -> Outcome<UVec3> {
    if sides.iter().any(|side| side.fract() != 0.0 || *side < 1.0) {
        let fault = format!("gives its size as {sides:?}");
        return Err(refuse(file, &fault, "start the file with three whole numbers of 1 or more"));
    }
    limits::FIELD_VOXELS.check(sides.map(f64::from).iter().product::<f64>() as usize, &file.place)?;
    Ok(Vec3::from(sides).as_uvec3())
}

/// Three sizes, the six bounds (which the field's transform replaces), then the vectors.
fn read_fga(bytes: &[u8], file: &Named) -> Outcome<(UVec3, Vec<f32>)> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| refuse(file, "is not UTF-8 text", "save it with the UTF-8 encoding"))?;
    let source = SourceFile::new(&*file.name, text);
    let words = source.text.split(|c: char| c == ',' || c.is_whitespace());
    let floats = words.filter(|word| !word.is_empty()).map(|word| {
        word.parse::<f32>().map_err(|_| {
            let start = word.as_ptr().addr() - source.text.as_ptr().addr();
            refuse(file, "holds something that is not a number", "write numbers with a point, separated by commas")
                .at(&source.place(start..start + word.len()))
        })
    });
    let mut floats = floats.collect::<Outcome<Vec<_>>>()?;
    if floats.len() < 9 {
        return Err(refuse(file, "ends inside its header", "start it with 3 sizes, then 3 minimums and 3 maximums"));
    }
    let size = checked_size([floats[0], floats[1], floats[2]], file)?;
    floats.drain(..9);
    Ok((size, floats))
}

fn read_vf(bytes: &[u8], file: &Named) -> Outcome<(UVec3, Vec<f32>)> {
    if bytes.starts_with(b"VF_F") {
        return Err(refuse(
            file,
            "holds scalars (`VF_F`), not vectors",
            "export a vector field, which starts with `VF_V`",
        ));
    }
    let Some((header, body)) = bytes.strip_prefix(b"VF_V").and_then(<[u8]>::split_first_chunk::<6>) else {
        return Err(refuse(file, "does not start with `VF_V` and three sizes", "export it again as a vector field"));
    };
    let side = |at: usize| f32::from(u16::from_le_bytes([header[at], header[at + 1]]));
    let size = checked_size([side(0), side(2), side(4)], file)?;
    Ok((size, body.as_chunks().0.iter().map(|word| f32::from_le_bytes(*word)).collect()))
}

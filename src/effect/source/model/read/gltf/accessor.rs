//! Reads the elements of a glTF accessor as numbers. The `gltf` crate's own readers take only the types of plain glTF,
//! and not those of a quantized file.

use gltf::json::{
    self, Index,
    accessor::{
        ComponentType::{self, F32, I8, I16, U8, U16, U32},
        sparse::Sparse,
    },
    validation::Checked,
};

use super::{Document, item};
use crate::effect::diagnostic::Result;

pub const ANY_TYPE: &[ComponentType] = &[I8, U8, I16, U16, U32, F32];
pub const UNSIGNED: &[ComponentType] = &[U8, U16, U32];

/// An accessor whose every element is known to lie within its buffer.
pub struct Accessor<'a> {
    pub count: usize,
    /// The number of components in one element.
    pub width: usize,
    component: ComponentType,
    is_normalized: bool,
    /// The bytes from the first element on. Without them, every element is zero.
    bytes: Option<&'a [u8]>,
    stride: usize,
    /// The elements that differ from those in `bytes`, in ascending order, and their values.
    sparse_indices: Vec<u32>,
    sparse_values: &'a [u8],
}

fn unsigned(component: ComponentType, bytes: &[u8]) -> u32 {
    match component.size() {
        1 => bytes[0].into(),
        2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
    }
}

impl Accessor<'_> {
    fn element(&self, index: usize) -> Option<&[u8]> {
        match self.sparse_indices.binary_search(&(index as u32)) {
            Ok(slot) => Some(&self.sparse_values[slot * self.width * self.component.size()..]),
            Err(_) => Some(&self.bytes?[index * self.stride..]),
        }
    }

    /// Returns one component of an element of unsigned integers.
    pub fn integer(&self, index: usize, component: usize) -> u32 {
        self.element(index).map_or(0, |bytes| unsigned(self.component, &bytes[component * self.component.size()..]))
    }

    fn float(&self, index: usize, component: usize) -> f32 {
        let bits = self.integer(index, component);
        let (value, largest) = match self.component {
            F32 => return f32::from_bits(bits),
            I8 => (f32::from(bits as i8), 127.0),
            U8 => (bits as f32, 255.0),
            I16 => (f32::from(bits as i16), 32767.0),
            U16 => (bits as f32, 65535.0),
            U32 => (bits as f32, u32::MAX as f32),
        };
        if self.is_normalized { (value / largest).max(-1.0) } else { value }
    }

    /// Returns an element. A component that it lacks, such as the alpha of a colour, is 1.
    pub fn floats<const N: usize>(&self, index: usize) -> [f32; N] {
        std::array::from_fn(|component| if component < self.width { self.float(index, component) } else { 1.0 })
    }

    /// Iterates over all components of all elements.
    pub fn all_floats(&self) -> impl Iterator<Item = f32> {
        (0..self.count * self.width).map(|number| self.float(number / self.width, number % self.width))
    }

    /// Treats integers as fractions of their range, as colours and weights are whether or not the file says so.
    pub fn normalized(self) -> Self {
        Self { is_normalized: true, ..self }
    }
}

impl Document<'_> {
    /// Returns the number of elements that an accessor declares.
    pub(super) fn count_of(&self, index: Index<json::Accessor>) -> Result<usize> {
        Ok(item(self.file, &self.root.accessors, index, "accessor")?.count.0 as usize)
    }

    /// Opens an accessor, whose elements must have one of the `widths` and one of the `types`.
    pub(super) fn accessor(
        &self,
        index: Index<json::Accessor>,
        widths: &[usize],
        types: &[ComponentType],
    ) -> Result<Accessor<'_>> {
        let source = item(self.file, &self.root.accessors, index, "accessor")?;
        let wrong_type = || self.file.error(format_args!("accessor {index} is empty or has the wrong type"));
        let (Checked::Valid(component), Checked::Valid(shape)) = (source.component_type, source.type_) else {
            return Err(wrong_type());
        };
        let (component, width, count) = (component.0, shape.multiplicity(), source.count.0 as usize);
        let size = width * component.size();
        let view = source.buffer_view.and_then(|view| self.root.buffer_views.get(view.value()));
        let stride = view.and_then(|view| view.byte_stride).map(|stride| stride.0).filter(|stride| *stride > 0);
        let stride = stride.unwrap_or(size);
        if !widths.contains(&width) || !types.contains(&component) || count == 0 || stride < size {
            return Err(wrong_type());
        }
        let offset = source.byte_offset.map_or(0, |offset| offset.0);
        let length = (count - 1).saturating_mul(stride).saturating_add(size);
        let bytes = source.buffer_view.map(|view| self.part_of_view(view, offset, length)).transpose()?;
        let sparse = source.sparse.as_ref().map(|sparse| self.read_sparse(sparse, size)).transpose()?;
        let (sparse_indices, sparse_values) = sparse.unwrap_or_default();
        let is_normalized = source.normalized;
        Ok(Accessor { count, width, component, is_normalized, bytes, stride, sparse_indices, sparse_values })
    }

    /// Returns the indices of a sparse accessor's own elements, and the bytes of their values.
    fn read_sparse(&self, sparse: &Sparse, element_size: usize) -> Result<(Vec<u32>, &[u8])> {
        let Sparse { count, indices, values, .. } = sparse;
        let Checked::Valid(component) = indices.component_type else {
            return Err(self.file.error("the indices of a sparse accessor have the wrong type"));
        };
        let length = |size: usize| (count.0 as usize).saturating_mul(size);
        let index_bytes = self.part_of_view(indices.buffer_view, indices.byte_offset.0, length(component.0.size()))?;
        let indices = index_bytes.chunks(component.0.size()).map(|bytes| unsigned(component.0, bytes)).collect();
        Ok((indices, self.part_of_view(values.buffer_view, values.byte_offset.0, length(element_size))?))
    }

    fn part_of_view(&self, view: Index<json::buffer::View>, offset: u64, length: usize) -> Result<&[u8]> {
        let part = self.buffers.view(view)?.get(offset as usize..).and_then(|rest| rest.get(..length));
        part.ok_or_else(|| self.file.error("its buffer is shorter than its accessors say"))
    }
}

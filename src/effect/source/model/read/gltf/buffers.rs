//! Loads the buffers of a glTF, and decompresses the views that use meshopt.

use std::{ops::Range, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use gltf::json::{Index, Root, buffer::View};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::item;
use crate::effect::{
    diagnostic::Result,
    source::{ModelFile, limits},
};

/// The binary data of a glTF.
pub struct Buffers<'a> {
    file: &'a ModelFile<'a>,
    root: &'a Root,
    /// The binary chunk of a GLB, which a buffer without a URI stands for.
    binary: &'a [u8],
    /// For each buffer, what its URI leads to.
    loaded: Vec<Option<Arc<[u8]>>>,
    /// For each view that is compressed, its plain bytes.
    decompressed: Vec<Option<Vec<u8>>>,
}

/// What a buffer view says of its meshopt compression.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compression {
    buffer: usize,
    #[serde(default)]
    byte_offset: u32,
    byte_length: u32,
    byte_stride: u16,
    count: u32,
    mode: String,
    filter: Option<String>,
}

fn meshopt_extension(extensions: &Map<String, Value>) -> Option<&Value> {
    extensions.get("EXT_meshopt_compression").or(extensions.get("KHR_meshopt_compression"))
}

/// Decodes a `data:` URI. Returns `None` for any other.
pub fn embedded_data(file: &ModelFile<'_>, uri: &str) -> Option<Result<Arc<[u8]>>> {
    let (_, data) = uri.strip_prefix("data:")?.split_once(',')?;
    Some(BASE64_STANDARD.decode(data).map(Arc::from).map_err(|error| file.error(error)))
}

pub fn file_path(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned()
}

impl<'a> Buffers<'a> {
    pub fn load(file: &'a ModelFile<'a>, root: &'a Root, binary: &'a [u8]) -> Result<Self> {
        let loaded = root.buffers.iter().map(|buffer| {
            // A fallback holds what the compressed views do, for readers that cannot decompress them.
            let extension = buffer.extensions.as_ref().and_then(|extensions| meshopt_extension(&extensions.others));
            let uri = buffer.uri.as_ref().filter(|_| !extension.is_some_and(|meshopt| meshopt["fallback"] == true));
            uri.map(|uri| embedded_data(file, uri).unwrap_or_else(|| file.files.buffer(&file_path(uri)))).transpose()
        });
        let buffers = Self { file, root, binary, loaded: loaded.collect::<Result<_>>()?, decompressed: Vec::new() };

        let compressions = root.buffer_views.iter().map(|view| {
            let extension = view.extensions.as_ref().and_then(|extensions| meshopt_extension(&extensions.others));
            extension.map(Compression::deserialize).transpose().map_err(|error| file.error(error))
        });
        let compressions: Vec<_> = compressions.collect::<Result<_>>()?;
        let plain_bytes = compressions.iter().flatten().map(Compression::plain_length).fold(0, usize::saturating_add);
        file.check(limits::DECOMPRESSED_BYTES, plain_bytes)?;
        let decompress = |compression: &Compression| {
            let start = compression.byte_offset as usize;
            let packed = buffers.slice(compression.buffer, start..start + compression.byte_length as usize)?;
            compression.decompress(packed).ok_or_else(|| file.error("its meshopt compression is damaged"))
        };
        let decompressed = compressions.par_iter().map(|compression| compression.as_ref().map(decompress).transpose());
        let decompressed = decompressed.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        Ok(Self { decompressed, ..buffers })
    }

    /// Returns the plain bytes of a buffer view.
    pub fn view(&self, index: Index<View>) -> Result<&[u8]> {
        let view = item(self.file, &self.root.buffer_views, index, "buffer view")?;
        if let Some(bytes) = &self.decompressed[index.value()] {
            return Ok(bytes);
        }
        let start = view.byte_offset.map_or(0, |offset| offset.0 as usize);
        self.slice(view.buffer.value(), start..start.saturating_add(view.byte_length.0 as usize))
    }

    fn slice(&self, buffer: usize, range: Range<usize>) -> Result<&[u8]> {
        let bytes = self.loaded.get(buffer).and_then(|loaded| loaded.as_deref().unwrap_or(self.binary).get(range));
        bytes.ok_or_else(|| self.file.error("its buffer is shorter than its accessors say"))
    }
}

impl Compression {
    fn plain_length(&self) -> usize {
        self.count as usize * usize::from(self.byte_stride)
    }

    /// Returns `None` if the data is damaged, or has a stride or a count that its mode or filter does not allow.
    fn decompress(&self, packed: &[u8]) -> Option<Vec<u8>> {
        fn bytes_of<T: bytemuck::Pod>(items: meshopt::Result<Vec<T>>) -> Option<Vec<u8>> {
            Some(bytemuck::cast_slice(&items.ok()?).to_vec())
        }
        let count = self.count as usize;
        match (self.mode.as_str(), self.byte_stride) {
            ("TRIANGLES", 2) if count.is_multiple_of(3) => bytes_of(meshopt::decode_index_buffer::<u16>(packed, count)),
            ("TRIANGLES", 4) if count.is_multiple_of(3) => bytes_of(meshopt::decode_index_buffer::<u32>(packed, count)),
            ("INDICES", 2) => bytes_of(meshopt::decode_index_sequence::<u16>(packed, count)),
            ("INDICES", 4) => bytes_of(meshopt::decode_index_sequence::<u32>(packed, count)),
            ("ATTRIBUTES", stride @ 4..=256) if stride.is_multiple_of(4) => bytes_of(Ok(self.attributes(packed)?)),
            _ => None,
        }
    }

    /// Decompresses vertex data whose stride is a multiple of 4, and at most 256.
    fn attributes(&self, packed: &[u8]) -> Option<Vec<u32>> {
        let mut words = vec![0_u32; self.plain_length() / 4];
        // The crate's safe function needs the stride at compile time.
        // SAFETY: `words` has room for `count` items of `byte_stride` bytes, which is a stride that the decoder
        // accepts, and the decoder reads no further than the length that it is given.
        let status = unsafe {
            let (count, stride) = (self.count as usize, self.byte_stride.into());
            meshopt::ffi::meshopt_decodeVertexBuffer(
                words.as_mut_ptr().cast(),
                count,
                stride,
                packed.as_ptr(),
                packed.len(),
            )
        };
        match (self.filter.as_deref(), self.byte_stride) {
            _ if status != 0 => return None,
            (None | Some("NONE"), _) => {}
            (Some("OCTAHEDRAL"), 4) => meshopt::decode_filter_oct::<i8>(bytemuck::cast_slice_mut(&mut words)),
            (Some("OCTAHEDRAL"), 8) => meshopt::decode_filter_oct::<i16>(bytemuck::cast_slice_mut(&mut words)),
            (Some("QUATERNION"), 8) => meshopt::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
            (Some("EXPONENTIAL"), _) => meshopt::decode_filter_exp::<1>(bytemuck::cast_slice_mut(&mut words)),
            (Some("COLOR"), 4) => meshopt::decode_filter_color::<i8>(bytemuck::cast_slice_mut(&mut words)),
            (Some("COLOR"), 8) => meshopt::decode_filter_color::<i16>(bytemuck::cast_slice_mut(&mut words)),
            _ => return None,
        }
        Some(words)
    }
}

//! Copies results back to the CPU, with or without waiting for them.

use std::{
    ops::Range,
    sync::mpsc::{Receiver, channel},
};

use wgpu::BufferUsages;

use super::{Gpu, device::failed};
use crate::diagnostic::Outcome;

/// A copy that is on its way.
pub struct Readback {
    staging: wgpu::Buffer,
    bytes: u64,
    submission: wgpu::SubmissionIndex,
    mapping: Receiver<Result<(), wgpu::BufferAsyncError>>,
    mapped: Option<Result<(), wgpu::BufferAsyncError>>,
}

impl Readback {
    fn start(gpu: &Gpu, bytes: u64, copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Self {
        let staging = gpu.buffer("readback", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &staging);
        let (report, mapping) = channel();
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| _ = report.send(result));
        Self { submission: gpu.submit([encoder.finish()]), staging, bytes, mapping, mapped: None }
    }

    /// Starts to read ranges of bytes, which arrive one after the other.
    pub fn of_buffers(gpu: &Gpu, parts: &[(&wgpu::Buffer, Range<u64>)]) -> Self {
        let bytes = parts.iter().map(|(_, range)| range.end - range.start).sum();
        Self::start(gpu, bytes, |encoder, staging| {
            let mut at = 0;
            for (buffer, range) in parts.iter().filter(|(_, range)| !range.is_empty()) {
                encoder.copy_buffer_to_buffer(buffer, range.start, staging, at, range.end - range.start);
                at += range.end - range.start;
            }
        })
    }

    /// Reads a texture's texels, row by row from the top, and waits for them.
    pub fn texels(gpu: &Gpu, texture: &wgpu::Texture) -> Outcome<Vec<u8>> {
        let row = texture.width() * texture.format().block_copy_size(None).unwrap_or(4);
        let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let readback = Self::start(gpu, u64::from(padded) * u64::from(texture.height()), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded), ..Default::default() };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        });
        let words = readback.wait(gpu)?;
        let rows = bytemuck::cast_slice::<u32, u8>(&words).chunks(padded as usize);
        Ok(rows.flat_map(|padded| &padded[..row as usize]).copied().collect())
    }

    /// Whether [`Readback::wait`] would return at once, as of the device's last poll.
    pub fn is_ready(&mut self) -> bool {
        self.mapped = self.mapped.take().or_else(|| self.mapping.try_recv().ok());
        self.mapped.is_some()
    }

    pub fn wait(mut self, gpu: &Gpu) -> Outcome<Vec<u32>> {
        if !self.is_ready() {
            gpu.wait(Some(self.submission))?;
        }
        // Another thread's poll may be the one that delivers it.
        self.mapped.map_or_else(|| self.mapping.recv(), Ok).map_err(failed)?.map_err(failed)?;
        let view = self.staging.get_mapped_range(..).map_err(failed)?;
        Ok(bytemuck::cast_slice(&view[..self.bytes as usize]).to_vec())
    }
}

//! Copies results back to the CPU. They arrive once the host has submitted the copy and the GPU has made it.

use std::{
    ops::Range,
    sync::mpsc::{Receiver, channel},
};

use wgpu::BufferUsages;

use super::{Recorder, failed};
use crate::diagnostic::Outcome;

/// A copy that is on its way.
pub struct Readback {
    staging: wgpu::Buffer,
    bytes: u64,
    mapping: Receiver<Result<(), wgpu::BufferAsyncError>>,
    mapped: Option<Result<(), wgpu::BufferAsyncError>>,
}

impl Readback {
    /// `copy` fills a buffer of so many bytes.
    pub fn record(
        recorder: &mut Recorder<'_>,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Self {
        let staging = recorder.gpu.buffer("readback", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        copy(recorder.encoder, &staging);
        let (report, mapping) = channel();
        recorder.encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| _ = report.send(result));
        Self { staging, bytes, mapping, mapped: None }
    }

    /// Starts to read ranges of bytes, which arrive one after the other.
    pub fn of_buffers(recorder: &mut Recorder<'_>, parts: &[(&wgpu::Buffer, Range<u64>)]) -> Self {
        let bytes = parts.iter().map(|(_, range)| range.end - range.start).sum();
        Self::record(recorder, bytes, |encoder, staging| {
            let mut at = 0;
            for (buffer, range) in parts.iter().filter(|(_, range)| !range.is_empty()) {
                encoder.copy_buffer_to_buffer(buffer, range.start, staging, at, range.end - range.start);
                at += range.end - range.start;
            }
        })
    }

    /// Whether [`Readback::take`] would return at once, as of the host's last submit or poll.
    pub fn is_ready(&mut self) -> bool {
        self.mapped = self.mapped.take().or_else(|| self.mapping.try_recv().ok());
        self.mapped.is_some()
    }

    /// The words that were copied. Until it is ready, this blocks while some other thread submits or polls.
    pub fn take(self) -> Outcome<Vec<u32>> {
        self.mapped.map_or_else(|| self.mapping.recv(), Ok).map_err(failed)?.map_err(failed)?;
        let view = self.staging.get_mapped_range(..).map_err(failed)?;
        Ok(bytemuck::cast_slice(&view[..self.bytes as usize]).to_vec())
    }
}

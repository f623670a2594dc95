//! Reads data back from the GPU without blocking. The data arrives after the host has submitted the copy and the GPU
//! has run it.

use std::{
    ops::Range,
    sync::mpsc::{Receiver, channel},
};

use wgpu::BufferUsages;

use super::{handle::gpu_failure, recorder::Recorder};
use crate::effect::diagnostic::Result;

/// A copy from the GPU to the CPU that has been recorded, and may not have finished yet.
pub struct Readback {
    staging: wgpu::Buffer,
    bytes: u64,
    map_receiver: Receiver<Result<(), wgpu::BufferAsyncError>>,
    map_result: Option<Result<(), wgpu::BufferAsyncError>>,
}

impl Readback {
    /// Records a readback of `bytes` bytes. `copy` must record the commands that fill the staging buffer.
    pub fn record(
        recorder: &mut Recorder<'_>,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Self {
        let staging = recorder.gpu.buffer("readback", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        copy(recorder.encoder, &staging);
        let (sender, map_receiver) = channel();
        recorder.encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        Self { staging, bytes, map_receiver, map_result: None }
    }

    /// Records a readback of byte ranges of several buffers. The result holds the ranges one after the other.
    pub fn of_buffers(recorder: &mut Recorder<'_>, ranges: &[(&wgpu::Buffer, Range<u64>)]) -> Self {
        let bytes = ranges.iter().map(|(_, range)| range.end - range.start).sum();
        Self::record(recorder, bytes, |encoder, staging| {
            let mut offset = 0;
            for (buffer, range) in ranges.iter().filter(|(_, range)| !range.is_empty()) {
                encoder.copy_buffer_to_buffer(buffer, range.start, staging, offset, range.end - range.start);
                offset += range.end - range.start;
            }
        })
    }

    /// Returns whether [`Readback::take`] would return at once. The answer changes only when the host submits or polls.
    pub fn is_ready(&mut self) -> bool {
        self.map_result = self.map_result.take().or_else(|| self.map_receiver.try_recv().ok());
        self.map_result.is_some()
    }

    /// Returns the copied words. If they are not ready, this blocks until another thread has submitted or polled.
    pub fn take(self) -> Result<Vec<u32>> {
        self.decode(<[u32]>::to_vec)
    }

    /// Like [`Readback::take`], but lends the words to `decode`, which saves a copy of them.
    pub fn decode<T>(self, decode: impl FnOnce(&[u32]) -> T) -> Result<T> {
        self.map_result.map_or_else(|| self.map_receiver.recv(), Ok).map_err(gpu_failure)?.map_err(gpu_failure)?;
        let view = self.staging.get_mapped_range(..).map_err(gpu_failure)?;
        Ok(decode(bytemuck::cast_slice(&view[..self.bytes as usize])))
    }
}

impl Recorder<'_> {
    /// Reads byte ranges of buffers as they are at this point of the recording, and waits for the result. The host
    /// must [be able to wait](super::Gpu::can_flush).
    pub(crate) fn read_now(&mut self, ranges: &[(&wgpu::Buffer, Range<u64>)]) -> Result<Vec<u32>> {
        let readback = Readback::of_buffers(self, ranges);
        self.flush()?;
        readback.take()
    }
}

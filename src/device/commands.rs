//! Records and submits GPU commands in one call, and reads textures back to the CPU.

use super::{handle::Device, timer::GpuTimer};
use crate::{
    effect::diagnostic::Result,
    engine::gpu::{Readback, Recorder},
};

impl Device {
    /// Submits everything that `work` records, even if `work` fails halfway, and does not wait for the GPU.
    pub fn record<T>(&self, timer: Option<&GpuTimer>, work: impl FnOnce(&mut Recorder<'_>) -> Result<T>) -> Result<T> {
        self.record_submission(timer, work).map(|(result, _)| result)
    }

    /// Works like [`Self::record`], and also returns the submission index to wait for.
    pub fn record_submission<T>(
        &self,
        timer: Option<&GpuTimer>,
        work: impl FnOnce(&mut Recorder<'_>) -> Result<T>,
    ) -> Result<(T, wgpu::SubmissionIndex)> {
        let mut encoder = self.encoder();
        let mut recorder = Recorder::new(self, &mut encoder);
        recorder.profiler = timer.and_then(GpuTimer::profiler);
        let result = work(&mut recorder);
        timer.inspect(|timer| timer.count_passes(recorder.pass_count));
        let submission = self.submit([encoder.finish()]);
        self.check().and(result).map(|result| (result, submission))
    }

    /// Reads a texture's texels, row by row from the top, and waits for them.
    pub fn read_texels(&self, texture: &wgpu::Texture) -> Result<Vec<u8>> {
        let row_bytes = texture.width() * texture.format().block_copy_size(None).unwrap_or(4);
        let padded_row_bytes = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row_bytes), ..Default::default() };
        let (readback, submission) = self.record_submission(None, |recorder| {
            Ok(Readback::record(
                recorder,
                u64::from(padded_row_bytes) * u64::from(texture.height()),
                |encoder, buffer| {
                    let target = wgpu::TexelCopyBufferInfo { buffer, layout };
                    encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
                },
            ))
        })?;
        self.wait(Some(submission))?;
        let words = readback.take()?;
        let rows = bytemuck::cast_slice::<u32, u8>(&words).chunks(padded_row_bytes as usize);
        Ok(rows.flat_map(|row| &row[..row_bytes as usize]).copied().collect())
    }
}

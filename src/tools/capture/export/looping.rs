//! Hides the seam of a loop, by fading the frames that follow its end into its start.

/// Returns the number of frames after a loop's end that are faded into its start.
pub fn loop_overlap(frames: u32) -> u32 {
    frames / 2
}

/// Returns the share of a loop's frame that is taken from the frame one whole loop later.
pub fn loop_tail_share(frame: f64, frames: u32) -> f32 {
    let overlap = loop_overlap(frames);
    let left = (f64::from(overlap) - frame).max(0.0) as f32 / overlap.max(1) as f32;
    left * left * (3.0 - 2.0 * left)
}

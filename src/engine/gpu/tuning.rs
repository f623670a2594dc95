//! The values that decide how drawing is divided between paths and dispatches. All graphics cards get the same values,
//! and none of them changes a picture by more than rounding.

/// How the compute passes that draw particles divide their work.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Whether sprites are rasterised instead of being blended in tiles, wherever the target's format is precise enough
    /// to give the same picture. A software driver runs its rasteriser several times as fast as the tiles' kernel.
    pub prefers_rasteriser: bool,
    /// An additive sprite that is at most this many pixels across is splatted by one thread, and not binned into tiles.
    pub max_splat_size: u32,
    /// An additive trail whose quads are all at most this many pixels across is splatted. It must not exceed 64.
    pub max_segment_size: u32,
    /// Trails, or sprites that are not blended in tiles, are all rasterised if there are fewer than this together.
    pub min_splatted_particles: u64,
    /// The triangles of opaque meshes are culled one by one if a run has at least this many particles.
    pub min_culled_meshes: u64,
    /// The largest number of workgroups that share one tile of additive sprites.
    pub max_slices: u32,
    /// Each run of sprites with one material takes two dispatches. In a frame with more runs than `max_small_runs`, the
    /// runs with fewer sprites than `min_sprites_in_run` are rasterised instead.
    pub max_small_runs: usize,
    pub min_sprites_in_run: u64,
    /// The memory for the masks of one piece. A run that needs more is drawn in several pieces.
    pub max_mask_bytes: u64,
    /// The memory for the accumulation buffer. A picture that needs more is drawn in several bands of rows.
    pub max_accumulation_bytes: u64,
    /// The number of loop iterations that shading may take in one thread, which also limits the size of a piece.
    pub max_loop_turns: u32,
    /// The number of workgroups that composite the accumulation buffer.
    pub composite_workgroups: u32,
    /// Whether the accumulation buffer has the small patches that suit a software driver.
    pub has_small_patches: bool,
}

impl Tuning {
    /// The values for every graphics card.
    pub const GPU: Self = Self {
        prefers_rasteriser: false,
        max_splat_size: 8,
        max_segment_size: 24,
        min_splatted_particles: 1024,
        min_culled_meshes: 1024,
        max_slices: 8,
        max_small_runs: 64,
        min_sprites_in_run: 256,
        max_mask_bytes: 64 << 20,
        max_accumulation_bytes: 128 << 20,
        max_loop_turns: u32::MAX,
        composite_workgroups: 512,
        has_small_patches: false,
    };

    /// The values for a software driver. A CPU has few cores to fill, and pays for each workgroup that it starts. Mesa's
    /// driver also ends all of a thread's loops, without any error, once they have run 65,535 iterations together.
    pub const SOFTWARE: Self = Self {
        prefers_rasteriser: true,
        max_slices: 1,
        max_loop_turns: 48_000,
        composite_workgroups: 16,
        has_small_patches: true,
        ..Self::GPU
    };

    pub fn for_device_type(device_type: wgpu::DeviceType) -> Self {
        if device_type == wgpu::DeviceType::Cpu { Self::SOFTWARE } else { Self::GPU }
    }

    /// The defines that every shader which imports `accumulation.wgsl` must be built with.
    pub fn defines(&self) -> &'static [&'static str] {
        if self.has_small_patches { &["SMALL_PATCHES"] } else { &[] }
    }
}

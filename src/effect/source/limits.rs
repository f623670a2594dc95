//! The size limits above which input is refused. `docs/errors.md` documents them for users.

use crate::effect::diagnostic::{Diagnostic, Result, Span};

/// An upper limit on some quantity, with the wording of the error for exceeding it.
#[derive(Clone, Copy)]
pub struct Limit {
    pub max: usize,
    /// What is counted, as a plural phrase for the error message.
    unit: &'static str,
    hint: &'static str,
}

impl Limit {
    const fn new(max: usize, unit: &'static str, hint: &'static str) -> Self {
        Self { max, unit, hint }
    }

    /// Returns an error at `span` if `count` exceeds the limit.
    pub fn check(self, count: usize, span: &Span) -> Result<()> {
        if count <= self.max {
            return Ok(());
        }
        let message = format!("{count} {} are more than the limit of {}", self.unit, self.max);
        Err(Diagnostic::limit(message, self.max, self.hint).at(span))
    }
}

const SPLIT_EMITTER_HINT: &str = "split the work between several emitters";

pub const TEXT_BYTES: Limit = Limit::new(16 << 20, "bytes of JSON or WGSL", "split the file");
pub const PACK_BYTES: Limit = Limit::new(64 << 20, "bytes in one pack", "move its large meshes to packs of their own");
pub const ASSET_BYTES: Limit = Limit::new(512 << 20, "bytes in one file", "export it smaller");
/// Every device lets a shader read 16 textures, and the engine binds four of its own.
pub const MATERIAL_MAPS: Limit =
    Limit::new(12, "images besides `texture` in one material", "pack grey images into the channels of one");
pub const EMITTERS: Limit = Limit::new(1024, "emitters", "split the effect");
pub const MODULES: Limit = Limit::new(
    128,
    "modules with different code in one effect",
    "let emitters share a module, or use copies of one that differ only in numbers",
);
pub const CAPACITY: Limit = Limit::new(1 << 24, "particles in one emitter", SPLIT_EMITTER_HINT);
pub const BURSTS: Limit = Limit::new(65_536, "bursts", "use `rate` or `loopDuration` for steady emission");
pub const RENDERERS: Limit = Limit::new(64, "renderers on one emitter", SPLIT_EMITTER_HINT);
pub const CHANNELS: Limit = Limit::new(32, "channels on one emitter", SPLIT_EMITTER_HINT);
pub const EVENTS: Limit = Limit::new(64, "events on one emitter", SPLIT_EMITTER_HINT);
pub const PARAMETERS: Limit = Limit::new(32, "parameters in the table", "pack several numbers into one `vec4`");
pub const STRUCTURED_ROWS: Limit = Limit::new(4096, "rows of structured input", "give the player less data");
pub const WARMUP_STEPS: Limit = Limit::new(
    1 << 18,
    "steps of warm-up, over all emitters and players,",
    "shorten `warmupSeconds`, which takes 60 steps a second, or use fewer players",
);
pub const STAGES: Limit = Limit::new(64, "custom stages", "merge stages into one function");
pub const PLAYERS: Limit = Limit::new(65_536, "players", "split the scene");
pub const MODELS: Limit = Limit::new(4096, "models in one scene", "export the pieces together as one file");
pub const WGSL_BYTES: Limit = Limit::new(1 << 20, "bytes in one module", "move code into shared modules");
pub const NESTING_DEPTH: Limit = Limit::new(64, "open brackets", "name inner parts with `let` or a function");
pub const CHAIN_LENGTH: Limit =
    Limit::new(4096, "operators or `else` branches in one chain", "split it with `let` or `switch`");
pub const IMPORTS: Limit = Limit::new(256, "imported modules", "merge small modules");
pub const INLINED_OPERATIONS: Limit =
    Limit::new(1 << 15, "operations, once calls are expanded,", "use a loop instead of repeating lines or calls");
pub const ARRAY_BYTES: Limit = Limit::new(
    4 << 10,
    "bytes of arrays in a module's variables",
    "make the arrays shorter, or declare one that never changes with `const`",
);
pub const SOFTWARE_TABLE_BYTES: Limit = Limit::new(
    4 << 10,
    "bytes of constant arrays, on a software driver,",
    "make the arrays shorter, or play the effect on a GPU",
);
pub const TEXTURE_SIDE: Limit = Limit::new(8192, "pixels along one side of a texture", "scale the image down");
pub const MESH_VERTICES: Limit = Limit::new(1 << 22, "vertices or indices in one mesh", "simplify the mesh");
const SIMPLIFY_MODEL_HINT: &str = "export only the part of the level around the effect, or a coarser level of detail";
pub const MODEL_TRIANGLES: Limit = Limit::new(1 << 24, "triangles of models", SIMPLIFY_MODEL_HINT);
pub const MODEL_VERTICES: Limit =
    Limit::new(1 << 25, "vertices, counted again for each morph target,", SIMPLIFY_MODEL_HINT);
pub const MODEL_NODES: Limit = Limit::new(1 << 18, "nodes", "join small objects, or export only part of the level");
pub const JOINTS: Limit = Limit::new(1024, "joints in one skin", "export only the bones that deform the mesh");
pub const MORPH_TARGETS: Limit = Limit::new(256, "morph targets on one mesh", "export only those that the clips use");
pub const KEYFRAME_NUMBERS: Limit =
    Limit::new(1 << 26, "numbers in keyframes", "export only the clips that the effect needs");
pub const DECOMPRESSED_BYTES: Limit = Limit::new(1 << 30, "bytes of meshopt data, unpacked,", SIMPLIFY_MODEL_HINT);
pub const TEXTURE_MEBIBYTES: Limit =
    Limit::new(4096, "MiB of models' textures, at 4 bytes a texel,", "export the textures at a lower resolution");
pub const FIELD_VOXELS: Limit = Limit::new(1 << 24, "voxels in one field", "export a coarser grid");
pub const REPRO_ENTRIES: Limit = Limit::new(20_000, "entries in one repro", "capture a smaller scene");
pub const REPRO_BYTES: Limit =
    Limit::new(1 << 30, "bytes in one repro, unpacked,", "capture a scene with smaller assets");

/// Converts a number of texels to what [`TEXTURE_MEBIBYTES`] counts.
pub fn texture_mebibytes(texels: usize) -> usize {
    (4 * texels).div_ceil(1 << 20)
}

//! Texture sheets (flipbooks), which a billboard renderer or its material may declare.

use std::sync::LazyLock;

use serde_json::json;

use super::{
    format::{Format, integer, json_object, key, non_negative},
    json::Node,
};

/// The maximum number of columns or rows.
const MAX_SIDE: u32 = 64;

json_object! {
    /// A grid of animation frames in one texture.
    #[derive(Clone, Copy, Debug)]
    pub struct TextureSheet {
        /// Frames across.
        pub columns: u32 = key("columns", integer(1..=MAX_SIDE)),
        /// Frames down.
        pub rows: u32 = key("rows", integer(1..=MAX_SIDE)),
        /// Frames a second of age.
        pub frame_rate: f32 = key("frameRate", non_negative()),
        /// Frames in use; all by default.
        pub frame_count: u32 = key("frameCount", frame_count()).default_from(frames_in_grid),
    }
}

/// Returns the number of cells in the sheet, from the `columns` and `rows` keys beside `node`.
fn frames_in_grid(node: &Node<'_>) -> u32 {
    let side = |key| node.sibling(key).integer(1..=MAX_SIDE).unwrap_or(MAX_SIDE);
    side("columns") * side("rows")
}

/// The format of `frameCount`, which may not exceed the number of cells.
fn frame_count() -> Format<u32> {
    integer(1..=MAX_SIDE * MAX_SIDE).with_reader(|_, node| node.report(node.integer(1..=frames_in_grid(node))))
}

impl TextureSheet {
    pub(super) fn format() -> Format<Self> {
        Self::keys().closed_object().example(json!({ "columns": 4, "rows": 4, "frameRate": 16 }))
    }

    pub(super) fn read(node: &Node<'_>) -> Option<Self> {
        static FORMAT: LazyLock<Format<TextureSheet>> = LazyLock::new(TextureSheet::format);
        FORMAT.read(node)
    }
}

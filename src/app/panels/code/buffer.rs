//! The code editor's text buffer, which indents new lines and normalises pasted line endings.

use std::ops::Range;

use egui::{TextBuffer, text::CharIndex};

use crate::effect::source::printer::indentation;

pub struct Buffer(pub String);

impl TextBuffer for Buffer {
    fn is_mutable(&self) -> bool {
        true
    }

    fn as_str(&self) -> &str {
        &self.0
    }

    fn insert_text(&mut self, text: &str, position: CharIndex) -> usize {
        let line = self.0[..self.byte_index_from_char_index(position).0].rsplit('\n').next().unwrap_or_default();
        let step = if self.0.contains("\n\t") {
            "\t"
        } else if self.0.starts_with('{') {
            "  "
        } else {
            "    "
        };
        let text = match text {
            "\n" => format!("\n{}{}", indentation(line), if line.ends_with(['{', '(', '[']) { step } else { "" }),
            "\t" => step.to_owned(),
            pasted => pasted.replace("\r\n", "\n").replace('\r', "\n"),
        };
        self.0.insert_text(&text, position)
    }

    fn delete_char_range(&mut self, range: Range<CharIndex>) {
        self.0.delete_char_range(range);
    }

    fn type_id(&self) -> std::any::TypeId {
        std::any::TypeId::of::<Self>()
    }
}

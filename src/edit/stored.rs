//! Remembers a text file's stored bytes, so that saving keeps its byte-order mark and line endings.

use std::sync::Arc;

use similar::{Algorithm, DiffOp};

use crate::effect::diagnostic::SourceFile;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone)]
pub struct Stored {
    bytes: Arc<[u8]>,
    /// The decoded text, without a byte-order mark and with `\n` line endings.
    pub text: Arc<str>,
}

impl Stored {
    pub fn new(bytes: Arc<[u8]>) -> Self {
        Self { text: SourceFile::new("", &String::from_utf8_lossy(&bytes)).text.as_str().into(), bytes }
    }

    /// Encodes `text` for saving. Unchanged lines keep their bytes, and new lines get the file's most common ending.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let body = self.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.bytes);
        let ends_line = |byte: &u8, next: &u8| *byte == b'\n' || *byte == b'\r' && *next != b'\n';
        let raw: Vec<_> = body.chunk_by(|byte, next| !ends_line(byte, next)).collect();
        let endings = ["\r\n", "\r", "\n"].into_iter();
        let ending_of = |line: &[u8]| endings.clone().find(|ending| line.ends_with(ending.as_bytes()));
        let usual =
            endings.clone().max_by_key(|ending| raw.iter().filter(|line| ending_of(line) == Some(ending)).count());
        let [old, new] = [&*self.text, text].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let mut bytes = self.bytes[..self.bytes.len() - body.len()].to_vec();
        let deadline = std::time::Instant::now() + std::time::Duration::from_millis(200);
        for step in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline)) {
            match step {
                DiffOp::Equal { .. } => bytes.extend(raw[step.old_range()].concat()),
                _ => bytes.extend(new[step.new_range()].concat().replace('\n', usual.unwrap_or("\n")).bytes()),
            }
        }
        bytes
    }
}

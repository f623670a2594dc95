//! Finds a snapshot in the text that someone has saved or pasted.
//!
//! That is seldom plain JSON. It may lie between the lines of a log or in a chat's code fence, be quoted as a string, or
//! be written as a JavaScript console prints it.

use std::sync::Arc;

use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::Value;

use super::{GUID_KEY, invalid};
use crate::effect::diagnostic::{Diagnostic, Result, SourceFile};

/// What consoles print in place of the values that they leave out.
const ABBREVIATIONS: [&str; 5] = ["[Object]", "[Array]", "[Object: ", "…", "..."];
/// At most this many opening brackets before the first player are tried as the start of the snapshot.
const MAX_STARTS: usize = 32;

/// Decodes UTF-8, or the UTF-16 with a byte-order mark that PowerShell writes.
pub fn decode(bytes: &[u8]) -> String {
    let Some(units) = bytes.strip_prefix(&[0xff, 0xfe]) else { return String::from_utf8_lossy(bytes).into_owned() };
    String::from_utf16_lossy(&Vec::from_iter(units.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit))))
}

fn cut_short(file: &Arc<SourceFile>, offset: usize, cause: &str) -> Diagnostic {
    invalid(format!("this snapshot is cut short: {cause}")).at(&file.span(offset..offset))
}

/// Whether `text` starts like an object with a key or like a list of objects, and not like the `[vfx]` of a log.
fn starts_value(text: &str) -> bool {
    let Some(members) = text.strip_prefix('[').unwrap_or(text).trim_start().strip_prefix('{') else { return false };
    let is_in_key = |letter: char| letter.is_alphanumeric() || letter.is_whitespace() || "_\"'".contains(letter);
    members.trim_start_matches(is_in_key).chars().next().is_none_or(|letter| letter == ':')
}

/// Returns the length in bytes of the quoted string at the start of `text`, or `None` if it is never closed.
fn string_length(text: &str) -> Option<usize> {
    let mut letters = text.char_indices();
    let (_, quote) = letters.next()?;
    while let Some((offset, letter)) = letters.next() {
        match letter {
            '\\' => _ = letters.next(),
            _ if letter == quote => return Some(offset + 1),
            _ => {}
        }
    }
    None
}

/// Reads from the bracket at `start` to its partner. Returns that text with `null` for JavaScript's words that JSON
/// lacks, and the offset after it.
fn balanced_text(file: &Arc<SourceFile>, start: usize) -> Result<(String, usize)> {
    let ends_early = || cut_short(file, file.text.trim_end().len(), "it ends before its brackets are closed");
    let (mut cleaned, mut offset, mut depth) = (String::new(), start, 0_usize);
    loop {
        let rest = &file.text[offset..];
        if let Some(abbreviation) = ABBREVIATIONS.iter().find(|abbreviation| rest.starts_with(**abbreviation)) {
            return Err(cut_short(file, offset, &format!("the console has printed `{abbreviation}` for a part of it")));
        }
        let first = rest.chars().next().ok_or_else(ends_early)?;
        let length = match first {
            '"' | '\'' => string_length(rest).ok_or_else(ends_early)?,
            _ if first.is_alphabetic() => rest.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        cleaned += match &rest[..length] {
            "undefined" | "NaN" | "Infinity" => "null",
            // A chat program turns the spaces of an indentation into no-break spaces.
            "\u{a0}" => " ",
            token => token,
        };
        offset += length;
        depth = depth + usize::from(matches!(first, '[' | '{')) - usize::from(matches!(first, ']' | '}'));
        if depth == 0 {
            return Ok((cleaned, offset));
        }
    }
}

/// Returns the outermost value around the first player in the file, or `None` if no player is in it.
pub fn find_value(file: &Arc<SourceFile>) -> Result<Option<Value>> {
    let text = &file.text;
    let Some(key) = text.find(GUID_KEY) else { return Ok(None) };
    if text[..key].ends_with("\\\"") {
        return find_value(&unquoted(file, key)?);
    }
    let starts = text[..key].rmatch_indices(['[', '{']).take(MAX_STARTS).map(|(start, _)| start);
    let starts: Vec<_> = starts.filter(|start| starts_value(&text[*start..])).collect();
    for start in starts.into_iter().rev() {
        let (cleaned, end) = balanced_text(file, start)?;
        if end < key {
            continue;
        }
        // An object that a comma or a bracket follows is an item of a list whose start is missing.
        if cleaned.starts_with('{') && text[end..].trim_start().starts_with([',', ']']) {
            break;
        }
        let parsed = jsonc_parser::parse_to_ast(&cleaned, &CollectOptions::default(), &ParseOptions::default());
        let parsed = parsed.map_err(|error| {
            let line = cleaned[..error.range().start].matches('\n').count();
            let line_start = start + text[start..].split_inclusive('\n').take(line).map(str::len).sum::<usize>();
            invalid(format!("this snapshot cannot be read: {}", error.kind())).at(&file.span(line_start..line_start))
        })?;
        return Ok(parsed.value.map(Value::from));
    }
    Err(cut_short(file, key, "its start is missing"))
}

/// Returns the contents of the JSON string in which the offset `key` lies.
fn unquoted(file: &Arc<SourceFile>, key: usize) -> Result<Arc<SourceFile>> {
    let text = &file.text;
    let start = text[..key].rmatch_indices('"').map(|(start, _)| start).find(|start| !text[..*start].ends_with('\\'));
    let start = start.ok_or_else(|| cut_short(file, key, "its start is missing"))?;
    let contents = serde_json::Deserializer::from_str(&text[start..]).into_iter::<String>().next().and_then(Result::ok);
    let contents = contents.ok_or_else(|| cut_short(file, text.trim_end().len(), "its quotes are never closed"))?;
    Ok(SourceFile::generated(&*file.name, contents))
}

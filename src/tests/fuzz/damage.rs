//! The ways in which the fuzzers damage a file.

use fastrand::Rng;
use serde_json::{Value, json};

const WORDS: [&str; 40] = [
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "<",
    ">",
    ",",
    ":",
    ";",
    "\"",
    "\n",
    "#",
    "@",
    "::",
    "/*",
    "//",
    "\\",
    "é",
    "\0",
    "-1",
    "0",
    "1e39",
    "4294967296",
    "NaN",
    "null",
    "[]",
    "{}",
    "\"\"",
    "#import ",
    "#ifdef A\n",
    "#endif\n",
    "#define_import_path ",
    "fn ",
    "struct ",
    "const ",
    " as ",
    "@location(",
    "->",
];

/// Cuts, repeats or replaces a few bytes or a word.
pub fn damage_bytes(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let offset = rng.usize(..=bytes.len());
    let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    let word = offset - bytes[..offset].iter().rev().take_while(is_word).count()
        ..offset + bytes[offset..].iter().take_while(is_word).count();
    let (other, chosen) = (rng.usize(..=bytes.len()), WORDS[rng.usize(..WORDS.len())].as_bytes().to_vec());
    let near = |offset: usize, rng: &mut Rng| offset..(offset + rng.usize(..40)).min(bytes.len());
    let (range, new) = match rng.u8(..12) {
        0 => (offset..bytes.len(), Vec::new()),
        1 | 2 => (near(offset, rng), Vec::new()),
        3 => (offset..offset, bytes[near(other, rng)].to_vec()),
        4 => (offset..(offset + 1).min(bytes.len()), vec![rng.u8(..)]),
        5 | 6 => (offset..offset, chosen),
        7 | 8 => (word, bytes[other..].iter().take_while(is_word).copied().collect()),
        _ => (word, chosen),
    };
    bytes.splice(range, new);
}

/// The numbers that are most often mishandled: the ends of ranges and of types, and those just beyond them.
const NUMBERS: [f64; 16] =
    [0.0, 1.0, -1.0, 2.0, 3.0, 0.5, 1e-3, 1e-30, 17.0, 257.0, 65_536.0, 1e6, 4_294_967_295.0, 1e30, -1e30, 3e38];

/// Changes one value and leaves the file well-formed, so that the damage gets past the parser. In a file that is not
/// JSON, the value is a number.
pub fn damage_value(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let number = NUMBERS[rng.usize(..NUMBERS.len())];
    let Ok(mut root) = serde_json::from_slice::<Value>(bytes) else {
        let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
        let starts = (1..bytes.len()).filter(|&at| bytes[at].is_ascii_digit() && b" (,".contains(&bytes[at - 1]));
        let Some(start) = rng.choice(Vec::from_iter(starts)) else { return damage_bytes(bytes, rng) };
        let end = start + bytes[start..].iter().take_while(|byte| is_numeric(byte)).count();
        let text = if bytes[start..end].contains(&b'.') { format!("{number:?}") } else { format!("{number:.0}") };
        bytes.splice(start..end, text.into_bytes());
        return;
    };
    let pointers = pointers_in(&root, "");
    let mut any_pointer = || &pointers[rng.usize(..pointers.len())];
    let (other, target) = (root.pointer(any_pointer()).unwrap().clone(), root.pointer_mut(any_pointer()).unwrap());
    let number = if number.fract() == 0.0 && number.abs() < 1e10 { json!(number as i64) } else { json!(number) };
    match (target, rng.u8(..8)) {
        (target, 0) => *target = other,
        (Value::Bool(flag), _) => *flag ^= true,
        (Value::Array(items), 1) => items.clear(),
        (Value::Array(items), 2 | 3) if !items.is_empty() => _ = items.remove(rng.usize(..items.len())),
        (Value::Array(items), _) if items.iter().all(Value::is_number) => items.fill(number),
        (Value::Array(items), _) => items.push(items[rng.usize(..items.len())].clone()),
        (Value::Object(members), _) => {
            let key = rng.choice(members.keys()).cloned();
            members.retain(|other, _| Some(other) != key.as_ref());
        }
        (target @ Value::String(_), _) if other.is_string() => *target = other,
        (target, _) => *target = number,
    }
    *bytes = format!("{root:#}").into_bytes();
}

/// Lists the JSON pointers of `value`, which is at `pointer`, and of all that is in it.
fn pointers_in(value: &Value, pointer: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, member)| (key.replace('~', "~0").replace('/', "~1"), member)).collect()
        }
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(step, child)| pointers_in(child, &format!("{pointer}/{step}")));
    below.chain([pointer.to_owned()]).collect()
}

//! Removes folder names from free text, such as messages and comments.

/// Returns the text after the last slash or backslash.
pub fn last_component(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Whether `text` begins with a path that is absolute or starts with `..`, in the syntax of any operating system.
fn starts_with_path(text: &str) -> bool {
    match text.as_bytes() {
        [b'~', b'/' | b'\\', ..] | [b'.', b'.', b'/' | b'\\', ..] | [b'\\', b'\\', ..] => true,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        // A single slash, as in `metres /second`, does not make a path.
        [b'/' | b'\\', ..] => {
            let word = text[1..].split_whitespace().next().unwrap_or_default();
            text[1..].starts_with(char::is_alphabetic) && word.contains(['/', '\\'])
        }
        _ => text.starts_with("file:/"),
    }
}

/// Removes, from each line, everything from the start of the first absolute or `..` path to the line's last slash.
/// The cut does not stop at whitespace, because folder names may contain spaces.
pub fn without_folders(text: &str) -> String {
    let cleaned = text.split_inclusive('\n').map(|line| {
        let begins_word =
            |offset: &usize| line[..*offset].chars().next_back().is_none_or(|c| " \t\"'`(<[=".contains(c));
        match line
            .char_indices()
            .map(|(offset, _)| offset)
            .filter(begins_word)
            .find(|offset| starts_with_path(&line[*offset..]))
        {
            Some(start) => format!("{}{}", &line[..start], last_component(line)),
            None => line.to_owned(),
        }
    });
    cleaned.collect()
}

/// Removes folder names from the comments of WGSL code. Line numbers are preserved.
pub fn sanitize_wgsl(code: &str) -> String {
    let mut cleaned = String::new();
    let mut rest = code;
    let mut depth = 0_u32;
    loop {
        // Block comments nest, and a line comment begins only outside them.
        let delimiters: [&[u8]; 2] = [b"/*", if depth == 0 { b"//" } else { b"*/" }];
        let Some(offset) = rest.as_bytes().windows(2).position(|pair| delimiters.contains(&pair)) else {
            return cleaned + rest;
        };
        let before = &rest[..offset];
        let delimiter = &rest[offset..offset + 2];
        cleaned += &if depth == 0 { before.to_owned() } else { without_folders(before) };
        cleaned += delimiter;
        rest = &rest[offset + 2..];
        match delimiter {
            "/*" => depth += 1,
            "*/" => depth -= 1,
            _ => {
                let (comment, after) = rest.split_at(rest.find(['\n', '\r']).unwrap_or(rest.len()));
                rest = after;
                cleaned += &without_folders(comment);
            }
        }
    }
}

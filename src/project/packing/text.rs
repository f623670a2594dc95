//! Takes folder names out of free text.

/// What follows the last slash or backslash.
pub fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Whether `text` begins with a path that is absolute or leads upwards, as any system spells it.
fn starts_with_path(text: &str) -> bool {
    match text.as_bytes() {
        [b'~', b'/' | b'\\', ..] | [b'.', b'.', b'/' | b'\\', ..] | [b'\\', b'\\', ..] => true,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        // One slash alone, as in `metres /second`, is no path.
        [b'/' | b'\\', ..] => {
            let word = text[1..].split_whitespace().next().unwrap_or_default();
            text[1..].starts_with(char::is_alphabetic) && word.contains(['/', '\\'])
        }
        _ => text.starts_with("file:/"),
    }
}

/// Cuts each line from where such a path begins up to its last slash, because a folder's name may have spaces.
pub fn without_folders(text: &str) -> String {
    let cleaned = text.split_inclusive('\n').map(|line| {
        let begins_word = |at: &usize| line[..*at].chars().next_back().is_none_or(|c| " \t\"'`(<[=".contains(c));
        match line.char_indices().map(|(at, _)| at).filter(begins_word).find(|at| starts_with_path(&line[*at..])) {
            Some(start) => format!("{}{}", &line[..start], last_part(line)),
            None => line.to_owned(),
        }
    });
    cleaned.collect()
}

/// WGSL with no folders in its comments. Every line keeps its number.
pub fn cleaned_wgsl(code: &str) -> String {
    let (mut cleaned, mut rest, mut depth) = (String::new(), code, 0_u32);
    loop {
        // Block comments nest, and a line comment begins only outside them.
        let marks: [&[u8]; 2] = [b"/*", if depth == 0 { b"//" } else { b"*/" }];
        let Some(at) = rest.as_bytes().windows(2).position(|pair| marks.contains(&pair)) else {
            return cleaned + rest;
        };
        let (before, mark) = (&rest[..at], &rest[at..at + 2]);
        cleaned += &if depth == 0 { before.to_owned() } else { without_folders(before) };
        cleaned += mark;
        rest = &rest[at + 2..];
        match mark {
            "/*" => depth += 1,
            "*/" => depth -= 1,
            _ => {
                let comment;
                (comment, rest) = rest.split_at(rest.find(['\n', '\r']).unwrap_or(rest.len()));
                cleaned += &without_folders(comment);
            }
        }
    }
}

//! Converts between frame numbers and the file names of an image sequence.

/// Returns the file name of one frame. The frame's number replaces the last run of `#` in `name`, or else goes before
/// the extension.
pub fn frame_file_name(name: &str, number: u32) -> String {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    match stem.rfind('#') {
        Some(last) => {
            let before = stem[..last].trim_end_matches('#');
            format!("{before}{number:0digits$}{}.{extension}", &stem[last + 1..], digits = last + 1 - before.len())
        }
        None => format!("{stem}.{number:04}.{extension}"),
    }
}

/// Returns the frame number of `file` if it belongs to the sequence `name`. This is the inverse of [`frame_file_name`].
pub fn frame_number(name: &str, file: &str) -> Option<u32> {
    let (stem, _) = name.rsplit_once('.')?;
    let (before, after) = match stem.rfind('#') {
        Some(last) => (stem[..last].trim_end_matches('#').len(), name.len() - last - 1),
        None => (stem.len() + 1, name.len() - stem.len()),
    };
    let number = file.get(before..file.len().checked_sub(after)?)?.parse().ok()?;
    (frame_file_name(name, number) == file).then_some(number)
}

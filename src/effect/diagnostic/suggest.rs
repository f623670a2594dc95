//! Finds "did you mean" suggestions for misspelt names, by edit distance.

/// Returns the candidate with the smallest edit distance to `word`, provided that about two thirds of their letters
/// agree. Case is ignored.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let max_distance = word.len().div_ceil(3).min(8);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= max_distance && word.len() < 256)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= max_distance && *distance < word.len())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Returns a hint that suggests the closest candidate or, if none is close, lists the first few candidates.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 16;
    let candidates: Vec<_> = candidates.into_iter().collect();
    if let Some(nearest) = closest(word, candidates.iter().copied()) {
        return format!("did you mean `{nearest}`?");
    }
    match candidates.len() {
        0 => "remove it: there is nothing to choose from".to_owned(),
        1..=MAX_LISTED => format!("use one of `{}`", candidates.join("`, `")),
        _ => format!("use one of `{}` and others", candidates[..MAX_LISTED].join("`, `")),
    }
}

/// Lists names for an author to choose from, with room for all the bones or clips of a character.
pub fn list_choices(names: &[&str]) -> String {
    const MAX_LISTED: usize = 100;
    let listed = format!("`{}`", names[..names.len().min(MAX_LISTED)].join("`, `"));
    if names.len() > MAX_LISTED { format!("{listed} and {} more", names.len() - MAX_LISTED) } else { listed }
}

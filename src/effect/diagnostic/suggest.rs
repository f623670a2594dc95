//! Guesses which name a misspelling stands for.

/// The candidate nearest to `word`, if about two thirds of their letters agree.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = word.len().div_ceil(3).min(8);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed && word.len() < 256)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed && *distance < word.len())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// A hint that offers the nearest candidate or, failing that, lists the first few.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 16;
    let candidates: Vec<_> = candidates.into_iter().collect();
    if let Some(nearest) = closest(word, candidates.iter().copied()) {
        return format!("did you mean `{nearest}`?");
    }
    match candidates.len() {
        0 => "remove it: there is nothing to choose from".to_owned(),
        1..=LISTED => format!("use one of `{}`", candidates.join("`, `")),
        _ => format!("use one of `{}` and others", candidates[..LISTED].join("`, `")),
    }
}

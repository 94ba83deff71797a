//! The words of a message: the name that someone meant, and quotes and figures that are easy to read.

/// The candidate most like `written`, ignoring case and underscores, and whether it is near enough to be a slip.
pub fn nearest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, bool)> {
    let plain = |name: &str| name.chars().take(64).filter(|letter| *letter != '_').collect::<String>().to_lowercase();
    let wanted = plain(written);
    let score = |candidate: &'a str| {
        (strsim::osa_distance(&wanted, &plain(candidate)), candidate.len().abs_diff(written.len()), candidate)
    };
    let (distance, _, name) =
        candidates.into_iter().map(score).min_by_key(|&(distance, length, _)| (distance, length))?;
    Some((name, distance <= wanted.len() / 3))
}

/// The candidate that `written` is a slip for, if any.
pub fn meant<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest(written, candidates).filter(|(_, is_slip)| *is_slip).map(|(name, _)| name)
}

/// The end of an error about an unknown name: "; did you mean 'radius'?", or the nearest name if none is close.
pub fn suggestion<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(written, candidates) {
        Some((name, true)) => format!("; did you mean '{name}'?"),
        Some((name, false)) => format!("; the nearest is '{name}'"),
        None => String::new(),
    }
}

/// Text that is short enough to quote in a message.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A limit on memory as a message gives it.
pub fn in_units(bytes: usize) -> String {
    if bytes >= 1 << 30 { format!("{} GiB", bytes >> 30) } else { format!("{} MiB", bytes >> 20) }
}

/// A whole number with commas between its thousands.
pub fn grouped(count: impl ToString) -> String {
    let mut digits = count.to_string();
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    digits
}

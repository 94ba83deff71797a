//! Keeps a string pattern that backtracks for ever from taking its thread with it.
//!
//! No hook can stop Lua's own matcher. So a match that could be slow is first rehearsed here, where the leash is felt.

use super::leash;

/// Steps that take Lua's matcher about a tenth of a second.
const CHEAP: f64 = 3e7;
/// Lua refuses a pattern that nests deeper.
const DEEPEST: usize = 200;

/// Whether the worst case is too slow to leave unwatched.
pub fn may_be_slow(length: usize, pattern: &[u8]) -> bool {
    let tries = |letter: &u8| match letter {
        b'*' | b'+' | b'-' => length as f64 + 1.0,
        b'?' => 2.0,
        _ => 1.0,
    };
    let starts = if pattern.starts_with(b"^") { 1.0 } else { length as f64 + 1.0 };
    let scans = pattern.windows(2).any(|pair| pair[0] == b'%' && (pair[1] == b'b' || pair[1].is_ascii_digit()));
    let step = pattern.len() as f64 + if scans { length as f64 } else { 0.0 };
    pattern.iter().map(tries).product::<f64>() * starts * step > CHEAP
}

/// Does the work of finding the first match from `start` on, or all of them, unless the script must stop first.
pub fn rehearse(text: &[u8], pattern: &[u8], mut start: usize, finds_all: bool) {
    let (is_anchored, pattern) = pattern.strip_prefix(b"^").map_or((false, pattern), |rest| (true, rest));
    let mut matcher = Matcher { text, captures: Vec::new(), steps: 0 };
    while start <= text.len() {
        match matcher.go(start, pattern, 0) {
            Ok(Some(end)) if finds_all && !is_anchored => start = end.max(start + 1),
            Ok(None) if !is_anchored => start += 1,
            _ => return,
        }
        matcher.captures.clear();
    }
}

/// The pattern is malformed, which Lua will report, or time is up.
struct Over;

struct Matcher<'a> {
    text: &'a [u8],
    /// Where each starts and, once it is closed, ends.
    captures: Vec<(usize, Option<usize>)>,
    steps: usize,
}

impl Matcher<'_> {
    /// Where a match of `pattern` that starts at `at` ends.
    fn go(&mut self, mut at: usize, mut pattern: &[u8], depth: usize) -> Result<Option<usize>, Over> {
        loop {
            self.steps += 1;
            if depth > DEEPEST || (self.steps.is_multiple_of(256) && leash::must_stop()) {
                return Err(Over);
            }
            let (text, here) = (self.text, self.text.get(at).copied());
            (at, pattern) = match pattern {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok(here.is_none().then_some(at)),
                [b'(', rest @ ..] => {
                    self.captures.push((at, None));
                    let end = self.go(at, rest, depth + 1)?;
                    self.captures.truncate(self.captures.len() - usize::from(end.is_none()));
                    return Ok(end);
                }
                [b')', rest @ ..] => {
                    let open = self.captures.iter().rposition(|(_, end)| end.is_none()).ok_or(Over)?;
                    self.captures[open].1 = Some(at);
                    let end = self.go(at, rest, depth + 1)?;
                    self.captures[open].1 = end.and(Some(at));
                    return Ok(end);
                }
                [b'%', b'b', open, close, rest @ ..] => {
                    let mut level = 1;
                    let closes = |letter: &u8| {
                        level += if letter == close { -1 } else { i64::from(letter == open) };
                        level == 0
                    };
                    let inside = text.get(at + 1..).filter(|_| here == Some(*open));
                    let Some(length) = inside.and_then(|inside| inside.iter().position(closes)) else {
                        return Ok(None);
                    };
                    (at + length + 2, rest)
                }
                [b'%', b'f', rest @ ..] => {
                    let (set, rest) = split_class(rest)?;
                    if accepts(set, text[..at].last().copied().unwrap_or(0)) || !accepts(set, here.unwrap_or(0)) {
                        return Ok(None);
                    }
                    (at, rest)
                }
                [b'%', digit @ b'0'..=b'9', rest @ ..] => {
                    match self.captures.get(usize::from(digit.wrapping_sub(b'1'))) {
                        Some(&(from, Some(to))) if text[at..].starts_with(&text[from..to]) => (at + to - from, rest),
                        Some((_, Some(_))) => return Ok(None),
                        _ => return Err(Over),
                    }
                }
                _ => match split_class(pattern)? {
                    (class, [repeat @ (b'*' | b'+' | b'-' | b'?'), rest @ ..]) => {
                        return self.repeat(at, class, *repeat, rest, depth + 1);
                    }
                    (class, rest) if here.is_some_and(|letter| accepts(class, letter)) => (at + 1, rest),
                    _ => return Ok(None),
                },
            };
        }
    }

    fn repeat(&mut self, at: usize, class: &[u8], how: u8, rest: &[u8], depth: usize) -> Result<Option<usize>, Over> {
        let mut run = self.text[at..].iter().take_while(|letter| accepts(class, **letter));
        let mut count = match how {
            b'-' => 0,
            b'?' => run.by_ref().take(1).count(),
            _ => run.by_ref().count(),
        };
        while count > 0 || how != b'+' {
            if let Some(end) = self.go(at + count, rest, depth)? {
                return Ok(Some(end));
            }
            match how {
                b'-' if run.next().is_some() => count += 1,
                b'*' | b'+' | b'?' if count > 0 => count -= 1,
                _ => break,
            }
        }
        Ok(None)
    }
}

/// Splits off what stands for one letter.
fn split_class(pattern: &[u8]) -> Result<(&[u8], &[u8]), Over> {
    let mut length = if pattern.starts_with(b"%") { 2 } else { 1 };
    if pattern.starts_with(b"[") {
        length += usize::from(pattern.starts_with(b"[^"));
        // The first letter of a set may be its closing bracket.
        loop {
            length += if *pattern.get(length).ok_or(Over)? == b'%' { 2 } else { 1 };
            if pattern.get(length) == Some(&b']') {
                break;
            }
        }
        length += 1;
    }
    pattern.split_at_checked(length).ok_or(Over)
}

fn accepts(class: &[u8], letter: u8) -> bool {
    match class {
        [b'.'] => true,
        [b'%', name] => {
            let is_member = match name.to_ascii_lowercase() {
                b'a' => letter.is_ascii_alphabetic(),
                b'c' => letter.is_ascii_control(),
                b'd' => letter.is_ascii_digit(),
                b'g' => letter.is_ascii_graphic(),
                b'l' => letter.is_ascii_lowercase(),
                b'p' => letter.is_ascii_punctuation(),
                b's' => letter.is_ascii_whitespace() || letter == 0x0b,
                b'u' => letter.is_ascii_uppercase(),
                b'w' => letter.is_ascii_alphanumeric(),
                b'x' => letter.is_ascii_hexdigit(),
                b'z' => letter == 0,
                _ => return *name == letter,
            };
            is_member != name.is_ascii_uppercase()
        }
        [b'[', b'^', set @ .., _] => !is_in_set(set, letter),
        [b'[', set @ .., _] => is_in_set(set, letter),
        _ => class == [letter],
    }
}

fn is_in_set(mut set: &[u8], letter: u8) -> bool {
    loop {
        let (is_member, rest) = match set {
            [] => return false,
            [b'%', name, rest @ ..] => (accepts(&[b'%', *name], letter), rest),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&letter), rest),
            [own, rest @ ..] => (*own == letter, rest),
        };
        if is_member {
            return true;
        }
        set = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Generator;

    #[test]
    fn the_rehearsal_ends_its_matches_where_lua_does() {
        let parts = ["a", "b", ".", "%a", "[^a]", "[a-c(]", "*", "+", "-", "?", "(", ")", "%1", "%b()", "%f[%w]", "$"];
        let (lua, mut generator) = (mlua::Lua::new(), Generator::new(1));
        let find: mlua::Function = lua.load("string.find").eval().unwrap();
        let mut pick = |from: &[&str], most: u64| -> String {
            (0..generator.up_to(most)).map(|_| from[generator.up_to(from.len() as u64 - 1) as usize]).collect()
        };
        let mut matches = 0;
        for _ in 0..20_000 {
            let (text, pattern) = (pick(&["a", "a", "b", "(", ")", " "], 8), pick(&parts, 5));
            let ours = Matcher { text: text.as_bytes(), captures: Vec::new(), steps: 0 }.go(0, pattern.as_bytes(), 0);
            if let Ok((_, end)) = find.call::<(Option<usize>, Option<usize>)>((&*text, format!("^{pattern}"))) {
                // A reference to a position capture never matches in Lua, and is no slower here.
                assert!(ours.ok() == Some(end) || pattern.contains("()"), "{pattern:?} on {text:?}");
                matches += usize::from(end.is_some());
            }
        }
        assert!(matches > 3000);
    }
}

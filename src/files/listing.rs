//! One version of a Lua file, as it was compiled.

use std::sync::Arc;

#[derive(Debug)]
pub struct Listing {
    /// What Lua knows it by.
    pub name: String,
    /// What the user knows it by.
    pub shown: String,
    pub text: Arc<[u8]>,
    /// Whether a save has replaced it, and only functions that were made in play still run it.
    pub is_earlier: bool,
}

impl Listing {
    pub fn unnamed(text: Arc<[u8]>) -> Self {
        Self { name: String::new(), shown: String::new(), text, is_earlier: false }
    }

    /// Without its indentation. The first is line 1.
    pub fn line(&self, number: usize) -> Option<&[u8]> {
        self.text.split(|letter| *letter == b'\n').nth(number.checked_sub(1)?).map(<[u8]>::trim_ascii)
    }

    /// The lines from the first to the last of these, apart from those that are blank or only a comment.
    pub fn statements(&self, [first, last]: [usize; 2]) -> impl Iterator<Item = &[u8]> {
        let lines = self.text.split(|letter| *letter == b'\n').take(last).skip(first.saturating_sub(1));
        lines.map(<[u8]>::trim_ascii).filter(|line| !line.is_empty() && !line.starts_with(b"--"))
    }

    /// The same for a function, without what stands before it on its first line and after it on its last.
    pub fn function_text(&self, lines: [usize; 2]) -> Vec<&[u8]> {
        let mut text: Vec<_> = self.statements(lines).collect();
        if let Some(first) = text.first_mut() {
            *first = &first[first.windows(8).position(|word| word == b"function").unwrap_or(0)..];
        }
        if let Some(last) = text.last_mut() {
            *last = &last[..last.windows(3).rposition(|word| word == b"end").unwrap_or(last.len())];
        }
        text
    }

    pub fn all_statements(&self) -> impl Iterator<Item = &[u8]> {
        self.statements([1, usize::MAX])
    }
}

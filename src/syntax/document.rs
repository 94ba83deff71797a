//! A Lua file in whatever encoding it was saved, of which parts can be replaced while every other byte stays.
//!
//! Lua's syntax is all ASCII. So the parser is given an outline with one letter for each of the file's code units, and a
//! position in the outline is a position in the file.

use super::call::Call;
use super::{is_name, span, symbol, tokens};
use crate::files::Bytes;
use crate::files::text::{Encoding, readable};
use full_moon::tokenizer::{Symbol, Token};
use std::ops::Range;
use std::sync::Arc;

/// The parser recurses for each bracket and operator that is open. This many fit any thread's stack.
const DEEPEST: usize = 120;
/// A bracket takes the stack of about this many operators.
const BRACKET: usize = 5;

pub struct Document {
    bytes: Bytes,
    encoding: Encoding,
    pub(super) outline: String,
    tokens: Vec<Token>,
}

impl Document {
    pub fn new(bytes: Bytes) -> Arc<Self> {
        let encoding = Encoding::of(&bytes);
        let outline = outline(&bytes, encoding);
        Arc::new(Self { tokens: tokens(&outline).collect(), outline, bytes, encoding })
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The calls of a global function, in the order in which they end, which is that in which they run.
    /// With a `line`, only those that Lua may report there. One that can't be read is `None`.
    pub fn calls(self: &Arc<Self>, name: &str, line: Option<usize>) -> Vec<Option<Call>> {
        let symbol_at = |index: usize| self.tokens.get(index).and_then(symbol);
        let is_call = |index: &usize| {
            is_name(&self.tokens[*index], name)
                && matches!(symbol_at(index + 1), Some(Symbol::LeftBrace | Symbol::LeftParen))
                && !matches!(symbol_at(index.wrapping_sub(1)), Some(Symbol::Dot | Symbol::Colon | Symbol::Function))
                && line.is_none_or(|line| self.tokens[index + 1].start_position().line() == line)
        };
        let mut calls: Vec<_> = (0..self.tokens.len()).filter(is_call).map(|index| self.extent(index)).collect();
        calls.sort_by_key(|(tokens, _)| tokens.last().map(|last| span(last).end));
        calls.into_iter().map(|(tokens, depth)| (depth <= DEEPEST).then(|| Call::parse(self, tokens))?).collect()
    }

    /// The tokens of the call whose name is at `first`, and how deep the parser would go for them.
    fn extent(&self, first: usize) -> (&[Token], usize) {
        let (mut outer, mut depth, mut deepest) = (Vec::new(), 0, 0);
        for (index, token) in self.tokens.iter().enumerate().skip(first + 1) {
            match symbol(token) {
                Some(Symbol::LeftBrace | Symbol::LeftParen | Symbol::LeftBracket) => {
                    outer.push(depth);
                    depth += BRACKET;
                }
                Some(Symbol::RightBrace | Symbol::RightParen | Symbol::RightBracket) => {
                    depth = outer.pop().unwrap_or_default()
                }
                // Within a function, a comma doesn't end all that is open.
                Some(Symbol::Function | Symbol::Do | Symbol::If | Symbol::Repeat) => {
                    outer.last_mut().into_iter().for_each(|open| *open += BRACKET);
                    depth += BRACKET;
                }
                Some(Symbol::Comma | Symbol::Semicolon) => depth = outer.last().map_or(0, |open| open + BRACKET),
                other => depth += usize::from(other.is_some()),
            }
            deepest = depth.max(deepest);
            if outer.is_empty() {
                return (&self.tokens[first..=index], deepest);
            }
        }
        (&self.tokens[first..], usize::MAX)
    }

    pub(super) fn text(&self, span: &Range<usize>) -> String {
        let width = self.encoding.width;
        readable(&self.encoding.decode(&self.bytes[span.start * width..span.end * width])).into_owned()
    }

    /// The file with ASCII text in place of each span. The spans don't overlap.
    pub(super) fn spliced(&self, mut splices: Vec<(Range<usize>, String)>) -> Bytes {
        splices.sort_by_key(|(span, _)| span.start);
        let (mut bytes, mut kept) = (Vec::with_capacity(self.bytes.len()), 0);
        for (span, text) in splices {
            bytes.extend(&self.bytes[kept..span.start * self.encoding.width]);
            bytes.extend(text.bytes().flat_map(|letter| self.encoding.encode(letter)));
            kept = span.end * self.encoding.width;
        }
        bytes.extend(&self.bytes[kept..]);
        bytes.into()
    }
}

/// It has the lines that `lua_source` gives the compiler, and spaces for what that leaves out.
fn outline(bytes: &[u8], encoding: Encoding) -> String {
    let ascii = |unit: u32| u8::try_from(unit).ok().filter(u8::is_ascii).unwrap_or(0x80);
    let mut letters: Vec<u8> = encoding.units(bytes).map(ascii).collect();
    // Outside strings and comments, only a byte-order mark is not ASCII.
    let start = letters.iter().take_while(|letter| **letter == 0x80).count();
    let first_line = letters[start..].iter().take_while(|letter| !b"\r\n".contains(letter)).count();
    let end = start + if letters.get(start) == Some(&b'#') { first_line } else { 0 };
    letters[..end].fill(b' ');
    for index in end..letters.len() {
        match letters[index..] {
            [b'\r', b'\r', b'\n', ..] => letters[index..index + 3].copy_from_slice(b"\n  "),
            [b'\r', b'\n', ..] => letters[index..index + 2].copy_from_slice(b"\n "),
            [b'\r', ..] => letters[index] = b'\n',
            [0 | 0x0b | 0x0c | 0x1a, ..] => letters[index] = b' ',
            [b'`', ..] => letters[index] = super::BACKTICK.as_bytes()[0],
            [0x80, ..] => letters[index] = b'_',
            _ => {}
        }
    }
    letters.into_iter().map(char::from).collect()
}

//! Lua's syntax, as `full_moon` reads it: the words of a script, and the numbers in a call that can be rewritten.

mod call;
mod document;
mod words;

pub use call::{Call, Change, Expression};
pub use document::Document;
pub use words::{code_of, mentions, strings_in, unused_local_function};

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, Token, TokenType};
use std::ops::Range;

/// full_moon 3.0 panics on a backtick outside a string, so it is given this letter in place of each.
const BACKTICK: &str = "\u{1}";

/// Without spaces and comments. What is not Lua is passed over.
fn tokens(text: &str) -> impl Iterator<Item = Token> {
    all_tokens(text).filter(|token| !token.token_type().is_trivia())
}

fn all_tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer::new_lazy(&text.replace('`', BACKTICK), LuaVersion::lua54());
    std::iter::from_fn(move || lexer.process_next()).filter_map(|result| match result {
        LexerResult::Ok(token) | LexerResult::Recovered(token, _) => Some(token),
        LexerResult::Fatal(_) => None,
    })
}

fn span(token: &Token) -> Range<usize> {
    token.start_position().bytes()..token.end_position().bytes()
}

fn symbol(token: &Token) -> Option<Symbol> {
    if let TokenType::Symbol { symbol } = token.token_type() { Some(*symbol) } else { None }
}

fn is_name(token: &Token, name: &str) -> bool {
    matches!(token.token_type(), TokenType::Identifier { identifier } if identifier.as_str() == name)
}

#[cfg(test)]
mod tests;

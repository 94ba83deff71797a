//! What a script's names, strings and comments tell. The script need not be valid.

use super::{BACKTICK, all_tokens, is_name, span, symbol, tokens};
use crate::files::text::{lua_source, readable};
use full_moon::tokenizer::{StringLiteralQuoteType, Symbol, TokenType};
use std::collections::BTreeSet;

/// A longer string is no name of a file or a param.
const LONGEST_NAME: usize = 1000;

/// The short strings in a Lua file.
pub fn strings_in(lua: &[u8]) -> BTreeSet<String> {
    let source = lua_source(lua);
    let string = |token: &TokenType| match token {
        TokenType::StringLiteral { literal, .. } if literal.len() >= LONGEST_NAME => None,
        TokenType::StringLiteral { literal, quote_type: StringLiteralQuoteType::Brackets, .. } => {
            Some(literal.to_string())
        }
        TokenType::StringLiteral { literal, .. } => Some(unescaped(literal)),
        _ => None,
    };
    tokens(&readable(&source))
        .filter_map(|token| string(token.token_type()))
        .map(|it| it.replace(BACKTICK, "`"))
        .collect()
}

/// For the escapes that a name needs: a backslash, and the quotes.
pub(super) fn unescaped(literal: &str) -> String {
    let pieces = literal.split("\\\\").map(|piece| piece.replace("\\\"", "\"").replace("\\'", "'"));
    pieces.collect::<Vec<_>>().join("\\")
}

/// Whether a Lua file has the word as a name or a string.
pub fn mentions(lua: &[u8], word: &str) -> bool {
    tokens(&readable(&lua_source(lua))).any(|token| is_name(&token, word)) || strings_in(lua).contains(word)
}

/// A line without its strings and comments.
pub fn code_of(line: &str) -> String {
    let (mut code, mut kept) = (String::new(), 0);
    for token in all_tokens(line) {
        if let TokenType::StringLiteral { .. }
        | TokenType::SingleLineComment { .. }
        | TokenType::MultiLineComment { .. } = token.token_type()
        {
            code += line.get(kept..span(&token).start).unwrap_or_default();
            kept = span(&token).end;
        }
    }
    code + line.get(kept..).unwrap_or_default()
}

/// The line of `local function name`, if the name is used nowhere else.
pub fn unused_local_function(text: &str, name: &str) -> Option<usize> {
    let (mut before, mut line) = ([None; 2], None);
    for token in text.contains(name).then(|| tokens(text))? {
        if is_name(&token, name) {
            let is_declared = before == [Some(Symbol::Local), Some(Symbol::Function)];
            if !is_declared || line.replace(token.start_position().line()).is_some() {
                return None;
            }
        }
        before = [before[1], symbol(&token)];
    }
    line
}

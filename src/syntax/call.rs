//! The arguments of one call, and changes to the numbers among them.

use super::words::unescaped;
use super::{Document, span, symbol};
use crate::files::Bytes;
use full_moon::LuaVersion;
use full_moon::ast::{self, Field, FunctionArgs, FunctionCall, Prefix, Stmt, Suffix, TableConstructor, UnOp};
use full_moon::node::Node;
use full_moon::tokenizer::{Symbol, Token};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub struct Call {
    document: Arc<Document>,
    arguments: Vec<Expression>,
    /// Where keys are added, and what then comes before and after them.
    opening: Option<(usize, [&'static str; 2])>,
}

#[derive(Clone)]
pub struct Expression {
    span: Range<usize>,
    /// Its key in a table, and where that ends.
    key: Option<(String, usize)>,
    form: Form,
}

#[derive(Clone)]
enum Form {
    Number(f64),
    Text(String),
    /// A table, or a call of `vec`.
    List(Vec<Expression>),
    Computed,
}

/// Both have the new value as Lua text.
#[derive(Clone)]
pub enum Change {
    Replace(Expression, String),
    /// A key of the call's table.
    Add(&'static str, String),
}

impl Expression {
    /// Only a literal has one.
    pub fn number(&self) -> Option<f64> {
        if let Form::Number(number) = self.form { Some(number) } else { None }
    }

    pub fn string(&self) -> Option<&str> {
        if let Form::Text(text) = &self.form { Some(text) } else { None }
    }

    fn entries(&self) -> Option<&[Expression]> {
        if let Form::List(entries) = &self.form { Some(entries) } else { None }
    }

    fn get(&self, key: &str) -> Option<&Expression> {
        self.entries()?.iter().rfind(|entry| entry.key.as_ref().is_some_and(|(name, _)| name == key))
    }

    fn items(&self) -> Option<Vec<&Expression>> {
        Some(self.entries()?.iter().filter(|entry| entry.key.is_none()).collect())
    }

    /// The two parts of `{3, 4}`, `{x = 3, y = 4}` or `vec(3, 4)`.
    pub fn vector(&self) -> Option<[&Expression; 2]> {
        self.items()?.try_into().ok().or_else(|| Some([self.get("x")?, self.get("y")?]))
    }

    /// The parts of each point in a list of vectors, or of their coordinates in turn.
    pub fn points(&self) -> Option<Vec<[&Expression; 2]>> {
        let items = self.items()?;
        match (items.iter().any(|item| item.number().is_some()), items.as_chunks()) {
            (true, (pairs, [])) => Some(pairs.to_vec()),
            _ => items.into_iter().map(Self::vector).collect(),
        }
    }
}

impl Call {
    /// `tokens` run from the function's name to the closing bracket.
    pub(super) fn parse(document: &Arc<Document>, tokens: &[Token]) -> Option<Self> {
        let whole = span(tokens.first()?).start..span(tokens.last()?).end;
        let ast =
            full_moon::parse_fallible(&document.outline[whole.clone()], LuaVersion::lua54()).into_result().ok()?;
        let Some(Stmt::FunctionCall(call)) = ast.nodes().stmts().next() else { return None };
        let arguments = Reader { document, offset: whole.start }.arguments(call)?;
        let opening = match &arguments[..] {
            [] => Some((span(&tokens[1]).end, ["{ ", " }"])),
            [table] if document.outline[table.span.clone()].starts_with('{') => {
                let last = tokens.iter().rfind(|token| span(token).end < table.span.end)?;
                let is_tight = span(last).end + 1 == table.span.end;
                let around = match symbol(last) {
                    Some(Symbol::LeftBrace) => [" ", if is_tight { " " } else { "" }],
                    Some(Symbol::Comma) => [" ", ","],
                    Some(Symbol::Semicolon) => [" ", ";"],
                    _ => [", ", ""],
                };
                Some((span(last).end, around))
            }
            _ => None,
        };
        Some(Self { document: document.clone(), arguments, opening })
    }

    pub fn document(&self) -> &Arc<Document> {
        &self.document
    }

    pub fn argument(&self, index: usize) -> Option<&Expression> {
        self.arguments.get(index)
    }

    /// Whether its keys are written out in it, so that one can be added.
    pub fn has_table(&self) -> bool {
        self.opening.is_some()
    }

    pub fn get(&self, key: &str) -> Option<&Expression> {
        self.arguments.first()?.get(key)
    }

    /// As it is written, on one line.
    pub fn quote(&self, expression: &Expression) -> String {
        self.document.text(&expression.span).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The whole file with these changes, of which a `Replace` may be to any call in it. Every line keeps its number.
    pub fn rewritten(&self, changes: &[Change]) -> Bytes {
        let outline = &self.document.outline;
        let keys = self.arguments.first().and_then(Expression::entries).unwrap_or_default();
        let is_tight = |entry: &Expression| Some(entry.key.as_ref()?.1 + 1 == entry.span.start);
        let equals = if keys.iter().rev().find_map(is_tight) == Some(true) { "=" } else { " = " };
        let (mut splices, mut added) = (Vec::new(), Vec::new());
        for change in changes {
            match change {
                Change::Add(key, text) => added.push(format!("{key}{equals}{text}")),
                Change::Replace(old, text) if old.number() == text.parse().ok() => {}
                Change::Replace(old, text) => {
                    let stays_float = outline[old.span.clone()].ends_with(".0") && !text.contains('.');
                    splices.push((old.span.clone(), format!("{text}{}", if stays_float { ".0" } else { "" })));
                }
            }
        }
        if let Some((at, [before, after])) = self.opening.filter(|_| !added.is_empty()) {
            splices.push((at..at, format!("{before}{}{after}", added.join(", "))));
        }
        self.document.spliced(splices)
    }
}

/// Turns the syntax tree of a call into expressions.
struct Reader<'a> {
    document: &'a Document,
    /// Where the call starts in the outline.
    offset: usize,
}

impl Reader<'_> {
    fn span(&self, node: &impl Node) -> Range<usize> {
        let spans = node.tokens().map(|token| span(token.token()));
        let span = spans.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or_default();
        span.start + self.offset..span.end + self.offset
    }

    fn arguments(&self, call: &FunctionCall) -> Option<Vec<Expression>> {
        let [Suffix::Call(ast::Call::AnonymousCall(arguments))] = call.suffixes().collect::<Vec<_>>()[..] else {
            return None;
        };
        match &**arguments {
            FunctionArgs::Parentheses { arguments, .. } => Some(arguments.iter().map(|it| self.read(it)).collect()),
            FunctionArgs::TableConstructor(table) => {
                Some(vec![Expression { span: self.span(table), key: None, form: self.table(table) }])
            }
            _ => None,
        }
    }

    fn table(&self, table: &TableConstructor) -> Form {
        let entry = |field: &Field| {
            let (key, value) = match field {
                Field::NameKey { key, value, .. } => ((key.token().to_string(), self.span(key).end), value),
                Field::ExpressionKey { key, value, brackets, .. } => {
                    ((self.read(key).string().unwrap_or_default().to_owned(), self.span(brackets).end), value)
                }
                Field::NoKey(value) => return Some(self.read(value)),
                _ => return None,
            };
            Some(Expression { key: Some(key), ..self.read(value) })
        };
        Form::List(table.fields().iter().filter_map(entry).collect())
    }

    fn read(&self, expression: &ast::Expression) -> Expression {
        let span = self.span(expression);
        let written = &self.document.outline[span.clone()];
        let form = match expression {
            ast::Expression::Number(_) => number(written).map(Form::Number),
            ast::Expression::UnaryOperator { unop: UnOp::Minus(_), expression: inner }
                if matches!(**inner, ast::Expression::Number(_)) =>
            {
                number(written[1..].trim_start_matches(' ')).map(|number| Form::Number(-number))
            }
            ast::Expression::String(_) if !written.starts_with('[') => {
                Some(Form::Text(unescaped(&self.document.text(&(span.start + 1..span.end - 1)))))
            }
            ast::Expression::TableConstructor(table) => Some(self.table(table)),
            ast::Expression::FunctionCall(call) if matches!(call.prefix(), Prefix::Name(name) if name.token().to_string() == "vec") => {
                self.arguments(call).map(Form::List)
            }
            _ => None,
        };
        Expression { span, key: None, form: form.unwrap_or(Form::Computed) }
    }
}

fn number(written: &str) -> Option<f64> {
    match written.strip_prefix("0x").or(written.strip_prefix("0X")) {
        Some(digits) => i64::from_str_radix(digits, 16).ok().map(|whole| whole as f64),
        None => written.parse().ok(),
    }
}

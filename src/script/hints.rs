//! The likely fix for the slips that beginners make in Lua, and for names brought from other engines.

use super::Fault;
use crate::scene::Kind;
use crate::spelling::meant;
use crate::syntax::{code_of, unused_local_function};
use mlua::{Lua, Table, Value};

pub const CALLBACKS: [&str; 5] = ["update", "draw", "on_hit", "on_leave", "on_break"];

/// Names of other languages and engines, and what to write here.
const FOREIGN: &[(&[&str], &str)] = &[
    (
        &["love"],
        "this is Carom, not LÖVE: define update() and draw(), draw with gfx.circle and the like, and read keys.down",
    ),
    (&["None", "null", "NULL", "undefined"], "Lua's word for nothing is nil"),
    (&["True", "False", "TRUE", "FALSE"], "Lua writes true and false in lower case"),
    (&["Circle", "circle", "Disc", "Sphere"], "Ball{} makes a round body, and gfx.circle draws a circle"),
    (
        &["Rect", "Rectangle", "rect", "rectangle", "Square"],
        "Box{} makes a square body, and gfx.rect draws a rectangle",
    ),
    (&["Line", "line", "Edge", "Segment"], "Wall{} makes a solid line, and gfx.line draws one"),
    (&["text", "Text"], "gfx.text(text, x, y) draws text"),
    (&["Vector", "Vector2", "vector", "Vec2", "vec2", "createVector"], "vec(x, y) makes a vector"),
    (
        &["keyboard", "input", "Input", "btn", "btnp", "key"],
        "keys.down(\"left\") and keys.pressed(\"space\") read the keyboard",
    ),
    (&["graphics", "screen", "canvas"], "gfx.circle, gfx.rect, gfx.line and gfx.text draw"),
    (&["mouseX", "mouseY"], "the pointer is at mouse.x, mouse.y"),
    (&["dt", "delta", "deltaTime"], "there is no dt: a tick is always 1/60 s, and speeds are in pixels a tick"),
    (&["rnd", "rand"], "random(low, high) gives a float, and math.random(low, high) a whole number"),
    (&["len", "length"], "the length of a list or a string is #list"),
    (&["range"], "count with: for i = 1, 10 do ... end"),
    (&["str", "String"], "tostring(value) makes a string"),
    (&["int", "flr"], "math.floor(x) makes a whole number"),
    (&["console", "log", "println"], "print(...) writes to the terminal"),
    (&["this", "self"], "self exists only in a function defined with a colon, as in function Ship:fire()"),
    (&["exit"], "quit() ends the run"),
    (&["width", "height"], "the scene's size is scene.width by scene.height"),
    (&["setfenv", "getfenv"], "Lua 5.4 has _ENV in their place"),
];

/// Callbacks of other engines, and ours.
const FOREIGN_CALLBACKS: &[(&[&str], &str)] = &[
    (&["_update", "_update60", "on_update", "onUpdate"], "update"),
    (&["_draw", "on_draw", "onDraw"], "draw"),
    (&["on_collision", "onCollision", "on_collide", "beginContact"], "on_hit"),
    (&["endContact"], "on_leave"),
];

/// What a line may hold that Lua doesn't, most telling first.
const SPELLINGS: &[(&[&str], &str)] = &[
    (&["!==", "!=", "<>"], "Lua writes 'not equal' as ~="),
    (&["==="], "Lua compares with =="),
    (&["+=", "-=", "*=", "/=", "..=", "++"], "Lua has no += or ++: write x = x + 1"),
    (&["&&"], "Lua writes && as and"),
    (&["||"], "Lua writes || as or"),
    (&["!"], "Lua writes ! as not"),
    (&["/*"], "a Lua comment starts with --, or is enclosed in --[[ and ]]"),
    (&["=>", "->"], "a Lua function is written function(x) return x end"),
    (&["**"], "Lua writes a power as x ^ 2"),
    (&["?"], "Lua has no ? operator: write condition and this or that"),
    (&["`"], "a Lua string is enclosed in \" or '"),
    (&["= [", "=[", "(["], "a Lua list is written with braces: {1, 2, 3}"),
];

const FIRST_WORDS: &[(&[&str], &str)] = &[
    (&["elif", "elsif"], "Lua writes it elseif"),
    (&["def", "func", "fn", "void"], "a Lua function is written function name() ... end"),
    (&["var", "let", "const"], "Lua declares a variable with local"),
    (&["import", "include"], "load a module with: local name = require \"name\""),
    (&["continue"], "Lua has no continue: use goto with a label at the loop's end"),
    (&["endif", "endfor"], "every Lua block closes with end"),
];

fn look_up(table: &[(&[&str], &'static str)], matches: impl Fn(&str) -> bool) -> Option<&'static str> {
    table.iter().find(|(names, _)| names.iter().any(|name| matches(name))).map(|(_, advice)| *advice)
}

fn for_letter(letter: char) -> String {
    let (name, fix) = match letter {
        '“' | '”' | '„' | '«' | '»' => ("a curly quote", "type a straight \" in its place"),
        '‘' | '’' | '‚' | '´' => ("a curly quote", "type a straight ' in its place"),
        '\u{a0}' | '\u{202f}' => ("a no-break space", "type an ordinary space in its place"),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => ("an invisible character", "delete it"),
        '–' | '—' | '−' => ("a typographic dash", "type - in its place, or -- for a comment"),
        '×' | '·' => ("a multiplication sign", "type * in its place"),
        _ if letter.is_whitespace() => ("an unusual space", "type an ordinary space in its place"),
        _ => ("a character", "outside strings and comments Lua takes only ASCII"),
    };
    format!("this line has {name}, '{letter}' (U+{:04X}): {fix}", u32::from(letter))
}

fn for_syntax(message: &str, line: &str) -> Option<String> {
    let code = code_of(line);
    if let Some(letter) = code.chars().find(|letter| !letter.is_ascii()) {
        return Some(for_letter(letter));
    }
    let first_word = code.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
    let says = |part: &str| message.contains(part);
    let known =
        look_up(FIRST_WORDS, |word| word == first_word).or_else(|| look_up(SPELLINGS, |slip| code.contains(slip)));
    let advice = match known {
        _ if says("near '//'") || says("near '#'") || line.starts_with("//") => "a Lua comment starts with --",
        Some(advice) => advice,
        _ if says("'then' expected near '='") || says("'do' expected near '='") => "to compare, write ==",
        _ if says("'then' expected") => "an if is written: if condition then ... end",
        _ if says("'do' expected") => "a loop is written: for i = 1, 10 do ... end, or while condition do ... end",
        _ if says("near '{'") => "a Lua block has no braces: it closes with end",
        _ if says("'end' expected") => {
            "each function, if, for and while needs its own end, and 'else if' is written elseif"
        }
        _ if says("<eof> expected") => "there may be one end too many above, or code after a return",
        _ if code.contains(": ") && (says("'}' expected") || says("<name> expected") || says("function arguments")) => {
            "a key is given with =, as in { x = 400 }"
        }
        _ if says("'}' expected") => "a comma may be missing between two keys, or the closing }",
        _ if says("')' expected near '='") => "keys go in braces, as in Ball { x = 400 }",
        _ if says("unfinished string") => "a string must end on its line with the quote that began it",
        _ if says("invalid escape sequence") => "write a path with /, or double each backslash",
        _ => return None,
    };
    Some(advice.to_owned())
}

fn names_in(table: &Table) -> Vec<String> {
    let keys = table.pairs::<Value, Value>().flatten().take(5000);
    let mut names: Vec<_> = keys.filter_map(|(key, _)| Some(key.as_string()?.to_string_lossy())).collect();
    names.sort();
    names
}

fn for_global(lua: &Lua, name: &str, is_called: bool) -> String {
    let math = lua.globals().raw_get::<Table>("math").map(|math| names_in(&math)).unwrap_or_default();
    let globals = names_in(&lua.globals());
    match (look_up(FOREIGN, |foreign| foreign == name), meant(name, globals.iter().map(String::as_str))) {
        (Some(advice), _) => advice.to_owned(),
        _ if math.contains(&name.to_lowercase()) => format!("did you mean 'math.{}'?", name.to_lowercase()),
        (_, Some(other)) if is_called || !other.starts_with(char::is_uppercase) => format!("did you mean '{other}'?"),
        _ => format!("nothing is called '{name}' here; a local exists only below the line that declares it"),
    }
}

fn for_running(lua: &Lua, message: &str, line: &str) -> Option<String> {
    let culprit = |role: &str| Some(message.split_once(&format!("({role} '"))?.1.split_once('\'')?.0);
    let is_nil = message.contains("a nil value");
    if let Some(name) = culprit("global") {
        let is_constructor = message.contains("index a function") && name.starts_with(char::is_uppercase);
        let advice = format!("{name} is called with one table, as in {name} {{ x = 400 }}");
        return if is_nil {
            Some(for_global(lua, name, message.contains("to call") || name.starts_with(char::is_uppercase)))
        } else {
            is_constructor.then_some(advice)
        };
    } else if let Some(name) = culprit("field").filter(|_| is_nil) {
        let before = line.split_once(&format!(".{name}"))?.0;
        let owner = before.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
        let names = lua.globals().raw_get::<Table>(owner).map(|table| names_in(&table)).unwrap_or_default();
        let guess =
            meant(name, names.iter().map(String::as_str)).map(|other| format!("did you mean '{owner}.{other}'?"));
        return guess.or(Some(format!("{owner}.{name} has no value yet; give it one before this line runs")));
    }
    let advice = match message {
        _ if is_nil && culprit("local") == Some("dt") => look_up(FOREIGN, |name| name == "dt")?,
        _ if is_nil && culprit("local") == Some("self") => "call a method with a colon, as in ship:fire()",
        _ if is_nil && culprit("method").is_some() => {
            "the table has no such method; an instance finds those of its class only if the class has Class.__index = Class"
        }
        _ if message.contains("attempt to add a 'string'") || message.contains("arithmetic on a string") => {
            "Lua joins strings with .., as in \"score: \" .. score"
        }
        _ if message.contains("attempt to concatenate") => "tostring(value) turns any value into a string",
        _ if message.contains("attempt to compare") && message.contains("nil") => {
            "one side of the comparison has no value yet"
        }
        _ if message.contains("no integer representation") => "round it first, with math.floor(x)",
        _ if message.contains("for iterator") => "loop over a list with: for i, item in ipairs(list) do",
        _ if message.contains("stack overflow") => "a function calls itself without end",
        _ => return None,
    };
    Some(advice.to_owned())
}

pub fn hint(lua: &Lua, fault: &Fault) -> Option<String> {
    let (message, line) = (fault.message.as_str(), fault.source.as_deref().unwrap_or_default());
    let is_syntax = message.contains(" near '") || message.ends_with("near <eof>");
    if is_syntax { for_syntax(message, line) } else { for_running(lua, message, line) }
}

/// Each global function that was probably meant as a callback, with where it is defined.
pub fn misnamed_callbacks(lua: &Lua) -> Vec<(Option<(String, usize)>, String)> {
    let globals = lua.globals();
    let is_defined = |name: &str| globals.raw_get(name).is_ok_and(|value: Value| !value.is_nil());
    let warning = |name: String| {
        let info = globals.raw_get::<mlua::Function>(&*name).ok()?.info();
        let near = || meant(&name, CALLBACKS).filter(|ours| name.len() <= ours.len() + 1);
        let ours =
            look_up(FOREIGN_CALLBACKS, |theirs| theirs == name).or_else(near).filter(|ours| !is_defined(ours))?;
        let place = info.source.and_then(|source| Some((source.strip_prefix('@')?.to_owned(), info.line_defined?)));
        Some((place, format!("Carom never calls '{name}'; did you mean '{ours}'?")))
    };
    names_in(&globals).into_iter().filter_map(warning).collect()
}

/// Each of `scene`, `world`, `walls` and `camera` that has been replaced by a table of its own keys, with the line that did it.
pub fn assigned_settings(lua: &Lua, text: &str) -> Vec<(usize, String)> {
    let warning = |(name, kind): (&str, Kind)| {
        let keys = names_in(&lua.globals().raw_get::<Table>(name).ok().filter(|table| table.metatable().is_none())?);
        let assigns = |line: &str| {
            let rest = line.trim_start().strip_prefix(name).map(str::trim_start);
            rest.and_then(|rest| rest.strip_prefix('=')).is_some_and(|rest| rest.trim_start().starts_with('{'))
        };
        let are_its_own = !keys.is_empty() && keys.iter().all(|key| kind.field_named(key).is_some());
        let line = text.lines().position(assigns).filter(|_| are_its_own)?;
        Some((line + 1, format!("this replaces '{name}' and sets nothing; take away the =, as in {name} {{ … }}")))
    };
    let settings = [("scene", Kind::Scene), ("world", Kind::World), ("walls", Kind::Walls), ("camera", Kind::Camera)];
    settings.into_iter().filter_map(warning).collect()
}

/// Each callback that the scene's text makes local and never uses, with its line.
pub fn local_callbacks(lua: &Lua, text: &str) -> Vec<(usize, String)> {
    let warning = |name: &str| {
        let is_missing = lua.globals().raw_get(name).is_ok_and(|own: Value| own.is_nil());
        let line = is_missing.then(|| unused_local_function(text, name))??;
        Some((line, format!("Carom never calls a local '{name}'; take away the word local")))
    };
    CALLBACKS.into_iter().filter_map(warning).collect()
}

/// Each function that another engine would call at the start, and that the scene's text defines and never uses.
pub fn idle_setups(text: &str) -> Vec<(usize, String)> {
    let warning = |name: &str| {
        let line = text.lines().position(|line| line.starts_with(&format!("function {name}(")))?;
        let advice = format!("Carom never calls '{name}'; put its lines at the top level of the file");
        (text.matches(name).count() == 1).then_some((line + 1, advice))
    };
    ["setup", "init", "_init", "load"].into_iter().filter_map(warning).collect()
}

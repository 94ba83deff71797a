use crate::spelling::suggestion;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Left,
    Right,
    Middle,
}

impl Button {
    pub const ALL: [Self; 3] = [Self::Left, Self::Right, Self::Middle];

    pub fn name(self) -> &'static str {
        ["left", "right", "middle"][self as usize]
    }

    pub fn bit(self) -> u128 {
        1 << self as u8
    }

    pub fn named(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|button| button.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("there is no button '{name}': it is \"left\", \"right\" or \"middle\""))
    }
}

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p", "q", "r", "s", "t", "u", "v", "w", "x", "y", "z",
    "0", "1", "2", "3", "4", "5", "6", "7", "8", "9",
    "space", "enter", "escape", "tab", "backspace", "delete", "insert", "home", "end", "page_up", "page_down",
    "left", "right", "up", "down",
    "left_shift", "right_shift", "left_ctrl", "right_ctrl", "left_alt", "right_alt", "left_super", "right_super",
    "minus", "equal", "comma", "period", "slash", "backslash", "semicolon", "apostrophe", "backquote", "left_bracket", "right_bracket",
    "caps_lock", "num_lock", "scroll_lock", "pause", "menu",
    "numpad_0", "numpad_1", "numpad_2", "numpad_3", "numpad_4", "numpad_5", "numpad_6", "numpad_7", "numpad_8", "numpad_9",
    "numpad_dot", "numpad_slash", "numpad_asterisk", "numpad_minus", "numpad_plus", "numpad_enter",
    "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12",
];

/// Names that stand for the key on either side of the keyboard.
const PAIRS: [&str; 4] = ["shift", "ctrl", "alt", "super"];

#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("return", "enter"), ("esc", "escape"), (" ", "space"), ("control", "ctrl"), ("pageup", "page_up"), ("pagedown", "page_down"),
    ("lshift", "left_shift"), ("rshift", "right_shift"), ("lctrl", "left_ctrl"), ("rctrl", "right_ctrl"), ("lalt", "left_alt"), ("ralt", "right_alt"),
    ("-", "minus"), ("=", "equal"), ("equals", "equal"), (",", "comma"), (".", "period"), ("/", "slash"), ("\\", "backslash"),
    (";", "semicolon"), ("'", "apostrophe"), ("`", "backquote"), ("[", "left_bracket"), ("]", "right_bracket"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub(super) u8);

impl Key {
    pub fn name(self) -> &'static str {
        KEYS[self.0 as usize]
    }

    /// A name for either of two keys gives the left one.
    pub fn named(name: &str) -> Result<Self, String> {
        KeySet::named(name).map(|set| Self(set.0.trailing_zeros() as u8))
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        KEYS.iter().copied().chain(PAIRS)
    }
}

/// The keys that one name stands for, a bit each.
#[derive(Clone, Copy)]
pub struct KeySet(pub u128);

impl KeySet {
    pub fn named(written: &str) -> Result<Self, String> {
        let name =
            ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(written)).map_or(written, |(_, name)| name);
        let is_pair = PAIRS.iter().any(|pair| pair.eq_ignore_ascii_case(name));
        let stands_for = |key: &str| match is_pair {
            true => key.split_once('_').is_some_and(|(_, base)| base.eq_ignore_ascii_case(name)),
            false => key.eq_ignore_ascii_case(name),
        };
        match KEYS.iter().enumerate().filter(|(_, key)| stands_for(key)).fold(0, |bits, (index, _)| bits | 1 << index) {
            0 => Err(format!("there is no key '{written}'{}", suggestion(written, Key::names()))),
            bits => Ok(Self(bits)),
        }
    }
}

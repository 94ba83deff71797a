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

/// The web's names for positions, where ours differ by more than case and underscores.
#[rustfmt::skip]
const POSITIONS: &[(&str, &str)] = &[
    ("ShiftLeft", "left_shift"), ("ShiftRight", "right_shift"), ("ControlLeft", "left_ctrl"), ("ControlRight", "right_ctrl"),
    ("AltLeft", "left_alt"), ("AltRight", "right_alt"), ("MetaLeft", "left_super"), ("MetaRight", "right_super"),
    ("Quote", "apostrophe"), ("BracketLeft", "left_bracket"), ("BracketRight", "right_bracket"), ("ContextMenu", "menu"),
    ("NumpadDecimal", "numpad_dot"), ("NumpadDivide", "numpad_slash"), ("NumpadMultiply", "numpad_asterisk"),
    ("NumpadSubtract", "numpad_minus"), ("NumpadAdd", "numpad_plus"),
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

    pub fn aliases() -> impl Iterator<Item = &'static str> {
        ALIASES.iter().map(|(alias, _)| *alias)
    }

    /// The names of a key on any layout, given what it `types` without Shift, and its position as the web names it.
    ///
    /// It is named for what it types, if that has a name, and otherwise for what a US keyboard has there. A key of the
    /// number row always has its digit too.
    pub fn struck(types: Option<char>, position: &str) -> impl Iterator<Item = Self> + use<> {
        let types = types.filter(|_| !position.starts_with("Numpad"));
        let label = types.and_then(|letter| Self::named(letter.encode_utf8(&mut [0; 4])).ok());
        let place =
            Self::at(position).filter(|key| label.is_none_or(|label| position.starts_with("Digit") && label != *key));
        label.into_iter().chain(place)
    }

    fn at(position: &str) -> Option<Self> {
        let renamed = POSITIONS.iter().find(|(theirs, _)| *theirs == position).map(|(_, ours)| *ours);
        let bare =
            ["Key", "Digit", "Arrow"].iter().find_map(|prefix| position.strip_prefix(prefix)).unwrap_or(position);
        let is_it = |name: &&str| {
            renamed.map_or_else(|| name.replace('_', "").eq_ignore_ascii_case(bare), |ours| ours == *name)
        };
        KEYS.iter().position(is_it).map(|index| Self(index as u8))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn names(types: Option<char>, position: &str) -> String {
        Key::struck(types, position).map(Key::name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_key_is_named_for_what_it_types_or_else_for_its_place() {
        let french = [names(Some('a'), "KeyQ"), names(Some('é'), "Digit2"), names(Some('-'), "Digit6")];
        assert_eq!(french, ["a", "2", "minus 6"]);
        assert_eq!([names(Some('ц'), "KeyW"), names(Some('1'), "Digit1"), names(Some('Z'), "KeyY")], ["w", "1", "z"]);
    }

    #[test]
    fn each_family_of_positions_has_our_name() {
        let positions = ["F10", "ShiftLeft", "PageUp", "NumpadEnter", "BracketRight", "ArrowLeft", "Lang1"];
        let ours = ["f10", "left_shift", "page_up", "numpad_enter", "right_bracket", "left", ""];
        assert_eq!(positions.map(|position| names(None, position)), ours);
        assert_eq!(names(Some('7'), "Numpad7"), "numpad_7");
    }
}

//! The values that fields hold.

use crate::files::text::readable;
use crate::picture::{Color, Picture};
use crate::spelling::shortened;
use crate::tilemap::Map;
use glam::DVec2;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// Names one object for good: a slot is used again, a serial number never.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
// There are several for each object, and padding would be a quarter of them.
#[repr(C, packed(4))]
pub struct Id {
    pub serial: u64,
    pub slot: u32,
}

impl Id {
    pub const NOBODY: Self = Self { serial: 0, slot: u32::MAX };

    /// That of the object that was made `count` objects later, where each took the next slot.
    pub(super) fn after(self, count: u32) -> Self {
        Self { serial: self.serial + u64::from(count), slot: self.slot.wrapping_add(count) }
    }
}

/// A Lua string, which need not be UTF-8.
pub type Text = Arc<[u8]>;

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Nil,
    Bool(bool),
    Int(i64),
    Num(f64),
    Text(Text),
    Vec(DVec2),
    /// With the form in which it was written.
    Color(Color, Arc<Value>),
    Points(Arc<[DVec2]>),
    Object(Id),
    List(Arc<[Value]>),
    Picture(Arc<(Text, Arc<Picture>)>),
    Map(Arc<(Text, Arc<Map>)>),
    /// Values by name.
    Table(Arc<[(Text, Value)]>),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.as_bytes().into())
    }

    pub fn of_color(color: Color) -> Self {
        Self::Color(color, Arc::new(Self::text(&color.to_css())))
    }

    #[inline]
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Num(number) => Some(number),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    pub fn vector(&self) -> Option<DVec2> {
        if let Self::Vec(vector) = self { Some(*vector) } else { None }
    }

    /// A vector, or one number for both its parts.
    pub fn pair(&self) -> Option<DVec2> {
        self.vector().or(self.number().map(DVec2::splat))
    }

    /// Of a table.
    pub fn entry(&self, field: super::Field) -> Option<Value> {
        let Self::Table(entries) = self else { return None };
        entries.iter().find(|(name, _)| **name == *field.name().as_bytes()).map(|(_, value)| value.clone())
    }

    /// Of a picture or a map.
    pub fn file_name(&self) -> Option<&Text> {
        match self {
            Self::Picture(named) => Some(&named.0),
            Self::Map(named) => Some(&named.0),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// `false` is no colour at all.
    pub fn color(&self) -> Option<Color> {
        match self {
            Self::Color(color, _) => Some(*color),
            Self::Bool(false) => Some(Color::NONE),
            _ => None,
        }
    }

    pub fn points(&self) -> Option<&Arc<[DVec2]>> {
        if let Self::Points(points) = self { Some(points) } else { None }
    }

    pub fn object(&self) -> Option<Id> {
        if let Self::Object(id) = self { Some(*id) } else { None }
    }

    pub fn picture(&self) -> Option<&Arc<Picture>> {
        if let Self::Picture(named) = self { Some(&named.1) } else { None }
    }

    /// The items of a list, or else the value alone.
    pub fn items(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// The same value, with each object that it names replaced.
    pub fn with_ids(&self, replace: &impl Fn(Id) -> Id) -> Self {
        match self {
            Self::Object(id) => Self::Object(replace(*id)),
            Self::List(items) => Self::List(items.iter().map(|item| item.with_ids(replace)).collect()),
            other => other.clone(),
        }
    }

    /// The memory that it holds besides its own.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Color(_, written) => written.bytes(),
            Self::Points(points) => size_of_val(&**points),
            Self::List(items) => items.iter().map(|item| size_of::<Self>() + item.bytes()).sum(),
            _ => 0,
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nil, Self::Nil) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Vec(a), Self::Vec(b)) => a == b,
            (Self::Color(a, a_written), Self::Color(b, b_written)) => a == b && a_written == b_written,
            (Self::Points(a), Self::Points(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Picture(a), Self::Picture(b)) => a.0 == b.0 && Arc::ptr_eq(&a.1, &b.1),
            (Self::Map(a), Self::Map(b)) => a.0 == b.0 && Arc::ptr_eq(&a.1, &b.1),
            (Self::Table(a), Self::Table(b)) => a == b,
            // `state` may hold NaN, and that must not look like an edit on every reload.
            _ => self.number().zip(other.number()).is_some_and(|(a, b)| a == b || (a.is_nan() && b.is_nan())),
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let bits = |number: f64| if number.is_nan() { 0 } else { (number + 0.0).to_bits() };
        match self {
            Self::Nil => {}
            Self::Bool(flag) => flag.hash(state),
            Self::Int(_) | Self::Num(_) => self.number().map(bits).hash(state),
            Self::Text(text) => text.hash(state),
            Self::Vec(vector) => vector.to_array().map(bits).hash(state),
            Self::Color(color, _) => color.hash(state),
            Self::Points(points) => points.iter().for_each(|point| point.to_array().map(bits).hash(state)),
            Self::Object(id) => id.hash(state),
            Self::List(items) => items.hash(state),
            Self::Picture(_) | Self::Map(_) => self.file_name().hash(state),
            Self::Table(entries) => entries.hash(state),
        }
    }
}

/// Short, for messages.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil => write!(f, "nil"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Num(number) if *number != 0.0 && !(1e-4..1e12).contains(&number.abs()) => write!(f, "{number:e}"),
            Self::Num(number) => write!(f, "{}", (number * 1e9).round() / 1e9),
            Self::Text(text) => write!(f, "{:?}", shortened(&readable(&text[..text.len().min(200)]), 40)),
            Self::Vec(vector) => write!(f, "({}, {})", Self::Num(vector.x), Self::Num(vector.y)),
            Self::Color(_, written) => written.fmt(f),
            Self::Points(points) => write!(f, "{} points", points.len()),
            Self::Object(_) => write!(f, "an object"),
            Self::List(items) => {
                write!(f, "{{{}}}", items.iter().take(6).map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Picture(named) => Self::Text(named.0.clone()).fmt(f),
            Self::Map(named) => Self::Text(named.0.clone()).fmt(f),
            Self::Table(_) => write!(f, "a table"),
        }
    }
}

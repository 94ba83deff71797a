/// A colour with straight alpha, as `0xAARRGGBB`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Color(pub u32);

impl Color {
    pub const NONE: Self = Self(0);
    pub const WHITE: Self = Self::rgb(0xffffff);
    pub const BLACK: Self = Self::rgb(0);

    pub const fn rgb(rgb: u32) -> Self {
        Self(0xff00_0000 | rgb)
    }

    /// Reads any CSS colour.
    pub fn parse(css: &str) -> Option<Self> {
        csscolorparser::parse(css).ok().map(|color| Self::from_fractions(color.to_array().map(f64::from)))
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str())
    }

    pub fn from_fractions(rgba: [f64; 4]) -> Self {
        let [r, g, b, a] = rgba.map(|part| (part.clamp(0.0, 1.0) * 255.0).round() as u32);
        Self(pack([a, r, g, b]))
    }

    pub fn to_css(self) -> String {
        match self.alpha() {
            255 => format!("#{:06x}", self.0 & 0xff_ffff),
            _ => format!("#{:08x}", self.0.rotate_left(8)),
        }
    }

    pub fn alpha(self) -> u32 {
        self.0 >> 24
    }

    pub fn is_visible(self) -> bool {
        self.alpha() > 0
    }

    pub fn faded(self, opacity: f64) -> Self {
        Self(self.0 & 0xff_ffff | ((f64::from(self.alpha()) * opacity.clamp(0.0, 1.0)).round() as u32) << 24)
    }

    /// Channel by channel, with white leaving it as it is.
    pub fn times(self, other: Self) -> Self {
        Self(multiplied(self.0, other.0))
    }

    /// A `share` of the way to another. It goes no further than either.
    #[inline]
    pub fn toward(self, other: Self, share: f64) -> Self {
        // What is wholly clear has no colour to bring.
        let [from, to] = [(self, other), (other, self)]
            .map(|(own, other)| if own.is_visible() { own.0 } else { other.0 & 0xff_ffff });
        Self(mixed(from, to, (share.clamp(0.0, 1.0) * 256.0).round() as u32))
    }

    pub fn is_light(self) -> bool {
        let [_, r, g, b] = channels(self.0);
        2 * r + 5 * g + b > 8 * 165
    }

    /// As paper is in a photo, in warm or dim light too.
    pub fn is_pale_grey(self) -> bool {
        let [_, r, g, b] = channels(self.0);
        let (least, most) = (r.min(g).min(b), r.max(g).max(b));
        least > 90 && 3 * least > 2 * most
    }

    /// As a pixel: multiplied by its alpha.
    pub fn pixel(self) -> u32 {
        scaled(self.0 | 0xff00_0000, self.alpha())
    }
}

/// Alpha, red, green and blue.
pub fn channels(pixel: u32) -> [u32; 4] {
    pixel.to_be_bytes().map(u32::from)
}

pub fn pack(channels: [u32; 4]) -> u32 {
    u32::from_be_bytes(channels.map(|channel| channel as u8))
}

/// Every channel times `weight / 255`, rounded.
#[inline]
pub fn scaled(pixel: u32, weight: u32) -> u32 {
    let pair = |two_channels: u32| {
        let product = (two_channels & 0xff_00ff) * weight + 0x80_0080;
        (product + (product >> 8 & 0xff_00ff)) >> 8 & 0xff_00ff
    };
    pair(pixel) | pair(pixel >> 8) << 8
}

#[inline]
pub fn over(top: u32, bottom: u32) -> u32 {
    top + scaled(bottom, 255 - (top >> 24))
}

/// `weight / 256` of the way from one to the other, in every channel.
#[inline]
pub fn mixed(from: u32, to: u32, weight: u32) -> u32 {
    let pair = |shift: u32| {
        ((from >> shift & 0xff_00ff) * (256 - weight) + (to >> shift & 0xff_00ff) * weight + 0x80_0080) >> 8 & 0xff_00ff
    };
    pair(0) | pair(8) << 8
}

#[inline]
pub fn multiplied(a: u32, b: u32) -> u32 {
    let (a, b) = (channels(a), channels(b));
    pack(std::array::from_fn(|index| (a[index] * b[index] + 127) / 255))
}

/// How a pixel is laid on another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blend {
    Normal,
    Add,
    Multiply,
}

impl Blend {
    #[inline]
    pub fn lay(self, top: u32, bottom: u32) -> u32 {
        let sum = |a: u32, b: u32| {
            let (a, b) = (a.to_le_bytes(), b.to_le_bytes());
            u32::from_le_bytes(std::array::from_fn(|index| a[index].saturating_add(b[index])))
        };
        match self {
            Self::Normal => over(top, bottom),
            Self::Add => sum(top, bottom),
            // Each shows as it is where the other is clear.
            Self::Multiply => {
                sum(multiplied(top, bottom), sum(scaled(top, 255 - (bottom >> 24)), scaled(bottom, 255 - (top >> 24))))
            }
        }
    }
}

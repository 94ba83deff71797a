//! Numbers as a person would type them.

/// The power of ten that is nearest to `size`.
pub fn round_step(size: f64) -> f64 {
    libm::exp10(libm::log10(size.clamp(1e-12, 1e12)).round())
}

/// To this many significant digits.
pub fn to_digits(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number) + 0.0
}

/// Without the last bits that adding and multiplying decimals leaves.
pub fn typed(number: f64) -> String {
    if number.abs() < 1e-12 { "0".into() } else { to_digits(number, 12).to_string() }
}

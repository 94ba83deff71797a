//! Random numbers and noise.

use super::Owner::{Global, Library};
use super::{Args, api};
use crate::geometry::Generator;
use crate::script::host::Answer;
use mlua::{MultiValue, Value};

api! {
    Global, "random" ("low?: number, high?: number") -> "number",
        "A float from the run's seed: from 0 to 1, from 0 to a number, or between two.", One(random);
    Library("math"), "random" ("low?: integer, high?: integer") -> "number", "As in Lua, but from the run's seed.", One(random_whole);
    Library("math"), "randomseed" ("seed?: number, second?: number") -> "number?, number?",
        "Starts the generator again from these numbers and the run's seed, and gives them back.", Many(reseed);
    Library("math"), "noise" ("x: number, y?: number, z?: number") -> "number",
        "Smooth noise from 0 to 1, with about one hump a unit. It is the same in every run.", One(noise);
}

fn random(args: &mut Args) -> Answer<Value> {
    let [first, second] = ["low", "high"].map(|name| args.optional(|args| args.within(name, -1e300, 1e300)));
    let (low, high) = match (first?, second?) {
        (low, Some(high)) => (low.unwrap_or(0.0), high),
        (high, None) => (0.0, high.unwrap_or(1.0)),
    };
    Ok(Value::Number(args.call.scene_mut().generators.script.between(low, high)))
}

/// Lua's own functions take a string of digits for a number.
fn read_digits(args: &mut Args) -> Answer<()> {
    let lua = args.call.lua;
    for value in args.values.iter_mut().filter(|value| value.is_string()) {
        let whole = lua.coerce_integer(value.clone())?.map(Value::Integer);
        if let Some(number) = whole.or(lua.coerce_number(value.clone())?.map(Value::Number)) {
            *value = number;
        }
    }
    Ok(())
}

fn random_whole(args: &mut Args) -> Answer<Value> {
    read_digits(args)?;
    let [first, second] =
        ["low", "high"].map(|name| (!args.values.is_empty()).then(|| args.whole(name, i64::MIN, i64::MAX)).transpose());
    let generator = &mut args.call.scene_mut().generators.script;
    let (low, high) = match (first?, second?) {
        (None, None) => return Ok(Value::Number(generator.fraction())),
        (Some(0), None) => return Ok(Value::Integer(generator.bits() as i64)),
        (Some(high), None) => (1, high),
        (low, Some(high)) => (low.unwrap_or(1), high),
    };
    if low > high {
        return Err(format!("math.random's interval is empty: there is no whole number from {low} to {high}").into());
    }
    Ok(Value::Integer(low.wrapping_add(generator.up_to(high.abs_diff(low)) as i64)))
}

fn noise(args: &mut Args) -> Answer<Value> {
    let x = args.within("x", -1e9, 1e9)? as f32;
    let [y, z] = ["y", "z"].map(|name| args.optional(|args| args.within(name, -1e9, 1e9)));
    let mut noise = fastnoise_lite::FastNoiseLite::new();
    noise.set_frequency(Some(1.0));
    // Off the lattice's own lines, on which the noise is flatter.
    let value = match (y?.unwrap_or(0.37) as f32, z?) {
        (y, None) => noise.get_noise_2d(x, y),
        (y, Some(z)) => noise.get_noise_3d(x, y, z as f32),
    };
    Ok(Value::Number((0.5 + 0.5 * f64::from(value)).clamp(0.0, 1.0)))
}

fn reseed(args: &mut Args) -> Answer<MultiValue> {
    read_digits(args)?;
    let given =
        [0, 1].map(|index| args.values.get(index).filter(|it| !it.is_nil()).cloned().unwrap_or(Value::Integer(0)));
    let [first, second] = ["seed", "second"].map(|name| args.optional(|args| args.number(name)));
    let Some(first) = first? else { return Ok(MultiValue::new()) };
    // The second is scrambled, so that the two can't cancel. As in Lua, 0 is the same as none.
    let second = second?.filter(|second| *second != 0.0).map_or(0, |second| Generator::new(second.to_bits()).bits());
    args.call.scene_mut().generators.script = Generator::new(first.to_bits() ^ second ^ args.call.host.seed.get());
    Ok(given.into_iter().collect())
}

//! What concerns the run as a whole: params, plots, random numbers, restarting and quitting.

use super::Owner::{Global, Library};
use super::{Args, api};
use crate::files::text::readable;
use crate::geometry::Generator;
use crate::limits;
use crate::scene::field::Type;
use crate::scene::{Field, Kind, Slider, Value as Typed};
use crate::script::host::{Answer, Plot};
use crate::spelling::grouped;
use mlua::{MultiValue, Value};

api! {
    Global, "param" ("name: string, default: number|boolean|string, low?: number, high?: number, step?: number") -> "any",
        "A value that `--set` overrides, and with a range a slider. If the top level read it, a change reloads the scene. \
         A change lasts until the default is edited.", One(param);
    Global, "plot" ("name: string, value: number, keys?: PlotKeys"),
        "Adds to a live graph in the window, and to a column of `--csv`. The last value in a tick counts.", Nothing(plot);
    Global, "random" ("low?: number, high?: number") -> "number",
        "A float from the run's seed: from 0 to 1, from 0 to a number, or between two.", One(random);
    Library("math"), "random" ("low?: integer, high?: integer") -> "number", "As in Lua, but from the run's seed.", One(random_whole);
    Library("math"), "randomseed" ("seed?: number, second?: number") -> "number?, number?",
        "Starts the generator again from these numbers and the run's seed, and gives them back.", Many(reseed);
    Library("math"), "noise" ("x: number, y?: number, z?: number") -> "number",
        "Smooth noise from 0 to 1, with about one hump a unit. It is the same in every run.", One(noise);
    Global, "restart" (""), "After this tick, runs the scene afresh from tick 0. Params stay, and the generator goes on.",
        Nothing(|args| {
            // It may serve as a callback, whatever that is given.
            args.values.clear();
            args.call.host.requests.borrow_mut().restart = true;
            Ok(())
        });
    Global, "quit" ("code?: integer"), "Ends the run when this tick, or the loading, is done.", Nothing(|args| {
        let code = args.optional(|args| args.whole("code", 0, 255))?;
        args.call.host.requests.borrow_mut().quit.get_or_insert(code.unwrap_or(0) as u8);
        Ok(())
    });
}

fn param(args: &mut Args) -> Answer<Value> {
    let (host, name) = (args.call.host, readable(&args.text("name")?).into_owned());
    let default = match args.values.front() {
        Some(Value::Boolean(_)) => args.typed("default", Type::Bool)?,
        Some(Value::String(_)) => args.typed("default", Type::Text)?,
        Some(Value::Integer(_) | Value::Number(_)) => args.typed("default", Type::Number(f64::MIN, f64::MAX))?,
        other => return Err(args.refuse("default", "a number, a boolean or a string", other.unwrap_or(&Value::Nil))),
    };
    let slider = match args.optional(|args| args.within("low", -1e15, 1e15))? {
        Some(_) if default.number().is_none() => return Err("only a param that is a number can have a range".into()),
        Some(low) => {
            let high = args.within("high", low, 1e15)?;
            Some(Slider { low, high, step: args.optional(|args| args.within("step", 1e-12, 1e15))? })
        }
        None => None,
    };
    let is_overridden = host.params.borrow().overrides().any(|(overridden, _)| overridden == name);
    let value: Result<Typed, _> = host.params.borrow_mut().declare(&name, default, slider, host.is_loading.get());
    host.has_bad_override.set(value.is_err() && is_overridden);
    args.call.lua_value(&value?)
}

fn plot(args: &mut Args) -> Answer<()> {
    let (host, name, value) = (args.call.host, args.text("name")?, args.number("value")?);
    // `plot("x", f())` passes on all that f gives, and only a table is meant as keys.
    let keys = if args.values.front().is_some_and(Value::is_table) {
        args.keys(Kind::Plot)?.props
    } else {
        Default::default()
    };
    args.values.clear();
    let (names, mut requests) = (&mut host.notes.borrow_mut().plot_names, host.requests.borrow_mut());
    if names.len() >= limits::PLOTS && !names.contains(&name) {
        return Err(format!("the scene is at its limit of {} plots", grouped(limits::PLOTS)).into());
    }
    // History keeps the name with every value, so they all share one copy.
    let name = names.get(&name).cloned().unwrap_or(name);
    names.insert(name.clone());
    let panel = keys.get(Field::Panel).and_then(Typed::as_text).cloned();
    Plot { name, value, x: keys.number(Field::X), panel }.put_in(&mut requests.plots);
    Ok(())
}

fn random(args: &mut Args) -> Answer<Value> {
    let [first, second] = ["low", "high"].map(|name| args.optional(|args| args.within(name, -1e300, 1e300)));
    let (low, high) = match (first?, second?) {
        (low, Some(high)) => (low.unwrap_or(0.0), high),
        (high, None) => (0.0, high.unwrap_or(1.0)),
    };
    Ok(Value::Number(args.call.scene_mut().luck.script.between(low, high)))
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
    let generator = &mut args.call.scene_mut().luck.script;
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
    args.call.scene_mut().luck.script = Generator::new(first.to_bits() ^ second ^ args.call.host.seed.get());
    Ok(given.into_iter().collect())
}

//! What concerns the run as a whole: params, plots, restarting and quitting.

use super::Owner::Global;
use super::{Args, api};
use crate::files::text::readable;
use crate::limits;
use crate::scene::field::Type;
use crate::scene::{Field, Kind, Slider, Value as Typed};
use crate::script::host::{Answer, Plot};
use crate::spelling::grouped;
use mlua::Value;

api! {
    Global, "param" ("name: string, default: number|boolean|string, low?: number, high?: number, step?: number") -> "any",
        "A value that `--set` overrides, and with a range a slider. If the top level read it, a change reloads the scene. \
         A change lasts until the default is edited.", One(param);
    Global, "plot" ("name: string, value: number, keys?: PlotKeys"),
        "Adds to a live graph in the window, and to a column of `--csv`. The last value in a tick counts.", Nothing(plot);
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

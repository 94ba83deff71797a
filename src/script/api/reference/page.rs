//! Writes `docs/reference.md`, and checks that it and the stubs name everything.

use super::*;
use crate::scene::{Dimension, Field};

fn table(header: &str, rows: impl Iterator<Item = Vec<String>>) -> String {
    let row = |cells: Vec<String>| {
        format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
    };
    match rows.map(row).collect::<String>() {
        rows if rows.is_empty() => rows,
        rows => format!("| {header} |\n|{}\n{rows}\n", " --- |".repeat(header.split('|').count())),
    }
}

fn functions(wanted: impl Fn(&Entry) -> bool) -> String {
    let row = |entry: &Entry| {
        let names: Vec<_> = params(entry.params).map(|(name, _)| name).collect();
        let gives = if entry.returns.is_empty() { String::new() } else { format!("`{}`", entry.returns) };
        vec![format!("`{}({})`", entry.title(), names.join(", ")), gives, entry.help.to_owned()]
    };
    table("call | gives | meaning", entries().filter(|entry| wanted(entry)).map(row))
}

fn record(record: Record) -> String {
    table(
        "field | type | meaning",
        record.iter().map(|(name, ty, help)| vec![format!("`{name}`"), format!("`{ty}`"), help.to_string()]),
    )
}

fn si_unit(def: &FieldDef) -> &'static str {
    match def.dimension {
        Dimension::Plain if def.field == Field::Density => "kg/m²",
        Dimension::Plain => "",
        Dimension::Length => "m",
        Dimension::Velocity => "m/s",
        Dimension::Acceleration if def.field == Field::Strength => "m/s² at 1 m",
        Dimension::Acceleration => "m/s²",
        Dimension::Rate => "rad/s",
        Dimension::Mass => "kg",
        Dimension::Inertia => "kg·m²",
        Dimension::Impulse => "N·s",
        Dimension::Force => "N",
        Dimension::Stiffness => "N/m",
        Dimension::Energy if def.field == Field::Energy => "J",
        Dimension::Energy => "N·m",
    }
}

/// What all of `shared` have, unless a section for one of `wider` has said it.
fn section(title: &str, shared: Kinds, wider: &[Kinds]) -> String {
    let belongs = |of: Kinds| of & shared == shared && !wider.iter().any(|wider| of & wider == *wider);
    let first = Kind::ALL.into_iter().find(|kind| kind.is(shared)).unwrap();
    let takes =
        |def: &FieldDef| if def.access == Access::ReadOnly { lua_type(def.ty, true) } else { def.ty.describe() };
    let row = |def: &FieldDef| {
        vec![format!("`{}`", def.field.name()), takes(def), default_of(def), si_unit(def).into(), def.help.to_owned()]
    };
    let call = entries().find(|entry| shared.is_power_of_two() && entry.title() == first.title());
    let about = call.map_or(String::new(), |call| format!("{}\n\n", call.help));
    let methods = functions(|entry| match entry.owner {
        Owner::Objects(of) => belongs(of),
        Owner::Library(library) => shared.is_power_of_two() && library == first.title(),
        _ => false,
    });
    let fields = table(
        "key | takes | default | with `metre` | meaning",
        first.fields().filter(|def| belongs(def.kinds)).map(row),
    );
    format!("### {title}\n\n{about}{fields}{methods}")
}

fn page() -> String {
    let mut out = String::from(
        "# Reference\n\nEvery name that Carom gives a script. [The guide](lua.md) explains how they fit together. ",
    );
    out += "Ranges, defaults and meanings are given in pixels and ticks. ";
    out += "This page is generated from the engine's own tables: `BLESS=1 cargo test` rewrites it.\n\n## Callbacks\n\n";
    out += &table(
        "define | meaning",
        CALLBACKS.iter().map(|(name, list, help)| vec![format!("`{name}({})`", names(list)), help.to_string()]),
    );
    out +=
        &format!("A `Hit` has:\n\n{}{}## Set-up\n\n", record(HIT_FIELDS), functions(|entry| entry.owner == Owner::Hit));
    for kind in [Kind::Scene, Kind::World, Kind::Walls, Kind::Camera] {
        out += &section(kind.title(), kind.bit(), &[]);
    }
    let keys: Vec<_> = Kind::Defaults.fields().map(|def| def.field.name()).collect();
    out += &format!("A `RayHit` has:\n\n{}### defaults\n\n", record(RAY_FIELDS));
    out += &format!(
        "{}Its keys are those of bodies: `{}`.\n\n## Objects\n\n",
        functions(|entry| entry.name == "defaults"),
        keys.join("`, `")
    );
    let made = kinds::OBJECTS & !kinds::SIDE;
    out += &section("Every object", made, &[]);
    out += &section("Every body", kinds::BODIES, &[made]);
    out += &format!("A `Contact` has:\n\n{}", record(CONTACT_FIELDS));
    for kind in Kind::ALL.into_iter().filter(|kind| kind.is(kinds::OBJECTS)) {
        let family = [kinds::BODIES, kinds::JOINTS].into_iter().find(|family| kind.is(*family)).unwrap_or(made);
        match kind {
            Kind::Field => out += &format!("A `Sample` has:\n\n{}", record(SAMPLE_FIELDS)),
            Kind::Probe => out += &section("A tile of `tiles`", kinds::TILE, &[]),
            Kind::Particles => out += &section("An animation", kinds::ANIMATION, &[]),
            Kind::Pin => out += &section("Every joint", kinds::JOINTS, &[made]),
            _ => {}
        }
        out += &section(kind.title(), kind.bit(), &[made, family]);
    }
    let of = |library: &'static str| functions(move |entry| entry.owner == Owner::Library(library));
    out += &format!(
        "## Vectors\n\n{}",
        functions(|entry| entry.name == "vec" || matches!(entry.owner, Owner::Vector | Owner::Library("vec")))
    );
    out += &format!("## Input\n\n{}`mouse` also has:\n\n{}{}", of("mouse"), record(MOUSE_FIELDS), of("keys"));
    out += &format!("`keys` also has:\n\n{}", record(KEYS_FIELDS));
    out += &format!("The keys are `{}`.\n\n", Key::names().collect::<Vec<_>>().join("`, `"));
    let [voice, gamepad] = CLASSES.map(|class| {
        let methods = functions(|entry| entry.owner == Owner::Class(class.name) || entry.name == class.name);
        format!("A `{}` has:\n\n{}{methods}", class.name, record(class.fields))
    });
    out += &format!(
        "{gamepad}Its buttons are `{}`. Its axes are `{}`.\n\n",
        PAD_BUTTONS.join("`, `"),
        PAD_AXES.join("`, `")
    );
    out += &format!("## Drawing\n\n{}{}", of("gfx"), section("A style: a colour, or a table", kinds::STYLE, &[]));
    out += &format!(
        "## Sound\n\n{}{}",
        of("sound"),
        section("sound.play", kinds::SOUND, &[]) + &voice + &section("sound.tone", kinds::TONE, &[])
    );
    let of_the_run = [crate::script::api::session::ENTRIES, crate::script::api::random::ENTRIES];
    let is_session = |entry: &Entry| of_the_run.into_iter().flatten().any(|own| std::ptr::eq(own, entry));
    out + &format!("## The run\n\n{}`state`: {STATE}\n\n", functions(is_session))
        + section("plot", kinds::PLOT, &[]).trim_end()
        + "\n"
}

#[test]
fn the_reference_page_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, page()).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page(), "docs/reference.md is stale: run BLESS=1 cargo test");
}

#[test]
fn the_page_and_the_stubs_name_every_function_and_field() {
    let (page, stubs) = (page(), stubs());
    crate::script::heap::Heap::new().unwrap().lua().load(&stubs).exec().unwrap();
    for entry in entries() {
        assert!(
            page.contains(&format!("`{}(", entry.title())) || page.contains(&format!("### {}\n", entry.name)),
            "{}",
            entry.title()
        );
        assert!(entry.owner == Owner::Library("math") || stubs.contains(entry.help), "{}", entry.title());
    }
    for def in Kind::ALL.into_iter().flat_map(Kind::fields) {
        assert!(page.contains(def.help) && stubs.contains(def.help), "{def:?}");
    }
}

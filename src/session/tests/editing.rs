use super::*;
use crate::geometry::Bounds;
use crate::view::overlay::bar::Tool;
use crate::view::overlay::timeline;

fn at(x: f64, y: f64) -> DVec2 {
    DVec2::new(x, y)
}

impl User {
    fn pauses_after(script: &str, ticks: u64) -> Self {
        let mut user = Self::opens(script);
        user.plays(ticks).presses("f6").settles();
        user
    }

    /// Has all the work done, and writes files as a driver does.
    fn settles(&mut self) -> &mut Self {
        for _ in 0..4 {
            while self.advances(Duration::ZERO).session.busy_since().is_some() {}
            for effect in self.effects.extract_if(.., |effect| matches!(effect, Effect::Rewrite(_))).collect::<Vec<_>>()
            {
                let Effect::Rewrite(Rewrite { path, old, new }) = effect else { continue };
                let is_same = std::fs::read(&path).unwrap() == *old;
                self.sends(Message::Written(if is_same { Ok(()) } else { Err("it has changed".into()) }));
                if is_same {
                    self.writes(path.file_name().unwrap().to_str().unwrap(), str::from_utf8(&new).unwrap());
                }
            }
        }
        self
    }

    fn grips(&mut self, from: DVec2, to: DVec2) -> &mut Self {
        self.sends(Message::Pointer(from)).sends(Message::Button(Button::Left, true)).sends(Message::Pointer(to))
    }

    fn lets_go(&mut self) -> &mut Self {
        self.sends(Message::Button(Button::Left, false)).settles()
    }

    fn drags(&mut self, from: DVec2, by: DVec2) -> &mut Self {
        self.grips(from, from + by).lets_go()
    }

    fn clicks(&mut self, point: DVec2) -> &mut Self {
        self.drags(point, DVec2::ZERO)
    }

    fn undoes(&mut self, redoes: bool) -> &mut Self {
        self.holds("left_ctrl", true).holds("left_shift", redoes).presses("z");
        self.holds("left_ctrl", false).holds("left_shift", false).settles()
    }

    fn script(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("scene.lua")).unwrap()
    }

    fn card(&self) -> crate::view::overlay::inspector::Card {
        self.session.editor.card(self.state()).expect("something is selected")
    }

    fn row(&self, label: &str) -> DVec2 {
        let (card, room) = (self.card(), self.session.editor.card_room(&self.session.layout()));
        card.shown_rows(room).filter(|(row, _)| row.label == label).last().unwrap().1.centre()
    }

    /// Where the first body will be.
    fn future(&self, ticks: usize) -> DVec2 {
        self.state().future.places[ticks][0].1.as_dvec2()
    }

    /// The first body's places in a run of the script as it is on disk.
    fn path_after_restart(&self, ticks: u64) -> Vec<DVec2> {
        let run = Run { tape: Arc::default(), ..self.state().setup.run.muted() };
        let (mut runner, _) = Runner::start(&run, &Start::first(&run, Files::new(self.source.clone())), None).unwrap();
        (0..=ticks).map(|tick| (runner.catch_up(tick).unwrap(), runner.places()[0].1.as_dvec2()).1).collect()
    }
}

#[test]
fn a_drag_is_shown_before_it_is_written_and_can_be_undone_and_redone() {
    let script =
        "-- A shelf.\r\nBox { x = 400,y=300.0, width = 100, fixed = true } -- x = 400\r\nBall { x = 550, y = 90 }";
    let mut user = User::pauses_after(script, 2);
    let before = user.dump();
    user.grips(at(410.0, 300.0), at(560.0, 280.0)).settles();
    assert!(user.state().future.places.iter().all(|places| places[0].1.y < 241.0), "the ball lands on the shelf");
    assert_eq!((user.script(), user.dump()), (script.to_owned(), before.clone()));

    let moved = script.replace("x = 400,y=300.0", "x = 550,y=280.0");
    assert_eq!(user.lets_go().script(), moved);
    assert!(user.dump().contains("\"x\":550.0,\"y\":280.0") && user.clock() == 2);
    assert_eq!((user.undoes(false).script(), user.dump()), (script.to_owned(), before));
    assert!(user.undoes(false).card().footnote.contains("nothing to undo"));
    assert_eq!(user.undoes(true).script(), moved);
}

#[test]
fn each_handle_rewrites_its_own_literals() {
    let corner = 20.0 * DVec2::splat(0.5_f64.sqrt());
    for (object, click, handle, by, expected) in [
        (
            "Box { pos = vec(400, 300) }",
            at(400.0, 300.0),
            at(400.0, 300.0),
            at(7.0, 0.0),
            "Box { pos = vec(407, 300) }",
        ),
        ("Box {}", at(400.0, 300.0), at(420.0, 320.0), at(10.0, -5.0), "Box { width = 60, height = 30 }"),
        ("Box {}", at(400.0, 300.0), at(420.0, 320.0), at(-90.0, 0.0), "Box { width = 1 }"),
        ("Box {}", at(400.0, 300.0), at(400.0, 258.0), at(42.0, 42.0), "Box { angle = 1.57 }"),
        ("Ball {}", at(400.0, 300.0), at(400.0, 300.0) + corner, corner, "Ball { radius = 40 }"),
        ("Ball { vx = 0 }", at(400.0, 300.0), at(442.0, 300.0), at(20.0, 0.0), "Ball { vx = 2.5 }"),
        (
            "Wall { from = {400, 300}, to = {500, 300} }",
            at(450.0, 300.0),
            at(500.0, 300.0),
            at(5.0, 9.0),
            "Wall { from = {400, 300}, to = {505, 309} }",
        ),
        (
            "Wall { points = {400, 300.5, 500, 300} }",
            at(450.0, 300.0),
            at(450.0, 300.0),
            at(5.0, 9.0),
            "Wall { points = {405, 309.5, 505, 309} }",
        ),
        (
            "Polygon { points = {{400, 300}, {490, 300}, {400, 390}} }",
            at(430.0, 330.0),
            at(430.0, 330.0),
            at(-9.0, 0.0),
            "Polygon { points = {{391, 300}, {481, 300}, {391, 390}} }",
        ),
        (
            "Polygon { x = 400, points = {{0, 0}, {90, 0}, {0, 90}} }",
            at(430.0, 330.0),
            at(400.0, 390.0),
            at(4.0, 6.0),
            "Polygon { x = 400, points = {{0, 0}, {90, 0}, {4, 96}} }",
        ),
        (
            "Pin { a = Box { width = 99 } }",
            at(400.0, 300.0),
            at(400.0, 300.0),
            at(30.0, 0.0),
            "Pin { a = Box { width = 99 }, at = {430, 300} }",
        ),
        (
            "Rod { a = Ball {}, b = {400, 100} }",
            at(400.0, 200.0),
            at(400.0, 100.0),
            at(30.0, 0.0),
            "Rod { a = Ball {}, b = {430, 100} }",
        ),
        ("Field { radius = 50 }", at(400.0, 300.0), at(400.0, 300.0), at(0.0, 12.0), "Field { radius = 50, y = 312 }"),
        (
            "Ball { x = 500 } Ball { x = 600 }",
            at(600.0, 300.0),
            at(600.0, 300.0),
            at(5.0, 0.0),
            "Ball { x = 500 } Ball { x = 605 }",
        ),
        (
            "scene { metre = 100 } Box {}",
            at(400.0, 300.0),
            at(400.0, 300.0),
            at(33.0, -10.0),
            "scene { metre = 100 } Box { x = 4.33, y = 2.9 }",
        ),
        (
            "camera.zoom = 10 Box {}",
            at(400.0, 300.0),
            at(400.0, 300.0),
            at(33.0, 0.0),
            "camera.zoom = 10 Box { x = 403.3 }",
        ),
    ] {
        let mut user = User::pauses_after(&format!("{object}\nworld.gravity = 0"), 1);
        assert_eq!(user.clicks(click).drags(handle, by).script(), format!("{expected}\nworld.gravity = 0"));
    }
}

#[test]
fn the_panel_tells_of_an_object_and_its_numbers_can_be_dragged() {
    let script =
        "scene { metre = 100 }\nwalls { bottom = 4 }\nBox { name = 'crate', x = 2 * 2, y = 3.8, mass = 2, bounce = 0 }";
    let mut user = User::pauses_after(script, 5);
    let card = user.clicks(at(400.0, 380.0)).card();
    assert_eq!(card.title, "Box “crate”");
    assert!(card.place.ends_with("scene.lua:3"));
    let rows: Vec<_> = card.rows.iter().map(|row| format!("{} {} {}", row.label, row.value, row.aside)).collect();
    for row in ["x 4 from 2 * 2", "y 3.8 m", "mass 2 kg", "weight 19.6 N ↓ ", "normal 19.6 N ↑ of bottom"] {
        assert!(rows.contains(&row.to_owned()), "{row} in {rows:#?}");
    }
    let bounce = user.row("bounce");
    assert_eq!(user.drags(bounce, at(50.0, 0.0)).script(), script.replace("= 0 }", "= 0.25 }"));
    assert!(!user.presses("escape").session.editor.has_selection());
}

#[test]
fn what_is_not_a_plain_literal_is_explained_and_left_alone() {
    for (script, why) in [
        ("for i = 1, 3 do Box { x = 400, y = 100 * i } end", "made 3 objects"),
        ("local left = 400\nBox { x = left }", "x comes from left"),
        ("local keys = { x = 400 }\nBox(keys)", "come from keys"),
        ("local B = Box\nB { x = 400 }", "another name"),
        ("function update() state.box = state.box or Box { x = 400 } end", "made in play"),
        ("local box = Box { x = 1 }\nbox.x = 400", "sets it again"),
        ("local box = Box { x = 400 }\nassert(box.x == 400, 'moved')", "would fail: moved"),
        ("scene { reload = 'off' }\nBox { x = 400 }", "Reloading is off"),
    ] {
        let script = format!("{script}\nworld.gravity = 0");
        let mut user = User::pauses_after(&script, 1);
        assert_eq!(user.drags(at(400.0, 300.0), at(30.0, 0.0)).script(), script);
        assert!(user.card().footnote.contains(why), "{why} in {:?}", user.card().footnote);
        assert!(user.state().future.draft.is_none());
    }
}

#[test]
fn an_edit_made_elsewhere_is_never_lost() {
    let mut user = User::pauses_after("Box { x = 400, fixed = true }", 1);
    let theirs = user.drags(at(400.0, 300.0), at(10.0, 0.0)).script() + "\n-- mine";
    assert_eq!(user.saves(&theirs).undoes(false).script(), theirs);
    assert!(user.card().footnote.starts_with("Not undone"));

    let later = format!("\n\n{theirs}");
    user.grips(at(410.0, 300.0), at(450.0, 300.0)).settles().saves(&later).lets_go();
    assert_eq!(user.script(), later);
    assert_eq!(user.drags(at(410.0, 300.0), at(5.0, 0.0)).script(), later.replace("410", "415"));
    assert!(user.card().place.ends_with(":3"));
}

#[test]
fn an_object_of_a_module_is_edited_there_from_a_rewound_moment() {
    let module: &[u8] = b"return Box { x = 400, fixed = true }";
    let mut user = User::opens_with("require 'level'", &[("level.lua", module)], None);
    user.plays(30)
        .obeys(Command::Seek(10))
        .drags(at(400.0, 300.0), at(20.0, 0.0))
        .drags(at(420.0, 300.0), at(20.0, 0.0));
    assert_eq!(std::fs::read(user.folder.path().join("level.lua")).unwrap(), b"return Box { x = 440, fixed = true }");
    assert!(user.presses("f6").waits().dump().contains("\"x\":440.0") && user.clock() == 10);
}

const COURT: &str = "world { gravity = 0.2, bounce = 0.8 }
walls { bottom = true, right = true }
Ball { x = 350, y = 400, vx = 2, vy = -6, radius = 10 }
Wall { from = {500, 150}, to = {500, 600} }";

#[test]
fn an_aim_holds_from_the_start_of_the_scene_with_short_numbers() {
    let mut user = User::opens(COURT);
    user.plays(400).presses("f5").plays(25).presses("f6").presses("f9").settles();
    let (target, point) = (at(640.0, 420.0), user.future(100));
    user.grips(point, target).settles();
    assert!(user.state().future.places.iter().any(|places| places[0].1.as_dvec2().distance(target) < 8.0));
    assert_eq!(user.script(), COURT);

    let script = user.lets_go().script();
    let numbers = script.split(['=', ',']).filter_map(|word| word.trim().parse::<f64>().ok());
    assert!(script != COURT && numbers.into_iter().all(|number| number.to_string().len() <= 7), "{script}");
    let path = user.path_after_restart(205);
    assert!(path[25..].iter().any(|place| place.distance(target) < 10.0), "{script}");
    assert_eq!((user.clock(), user.future(0), user.future(180)), (425, path[25], path[205]));
    assert_eq!((user.undoes(false).script(), user.future(100)), (COURT.to_owned(), point));
}

#[test]
fn an_aim_that_nothing_reaches_says_how_near_it_came() {
    let script = "Ball { x = 400, y = 300, vx = 2, gravity = 0, radius = 10 }\nwalls { right = 600 }";
    let mut user = User::pauses_after(script, 1);
    let point = user.presses("f9").settles().future(50);
    user.drags(point, at(200.0, 0.0));
    assert_eq!(user.script(), script);
    let footnote = user.card().footnote;
    assert!(["misses by 109 px", "misses by 110 px"].iter().any(|it| footnote.contains(it)), "{footnote}");
}

#[test]
fn a_computed_velocity_is_aimed_by_the_params_that_are_ticked() {
    let script = "local angle, power = param('angle', -0.5, -1.5, 0), param(\"power\", 6, 0, 20)
        world { gravity = 0.1 } Ball { x = 330, y = 400, vel = vec(math.cos(angle), math.sin(angle)) * power }";
    let (mut user, target) = (User::pauses_after(script, 3), at(520.0, 200.0));
    let point = user.presses("f9").settles().future(40);
    user.grips(point, target).lets_go();
    assert!(user.script() == script && user.card().footnote.contains("Tick the params"), "{}", user.card().footnote);
    let [angle, power] = ["angle", "power"].map(|name| user.row(name));
    user.clicks(angle).clicks(power).grips(point, target).lets_go();
    assert_eq!(user.script().lines().nth(1), script.lines().nth(1));
    assert!(user.path_after_restart(43)[43].distance(target) < 4.0, "{}", user.script());
}

#[test]
fn the_bar_comes_out_for_the_pointer_and_does_what_the_keys_do() {
    let mut user = User::opens("function update() if mouse.pressed() then print('pressed') end end");
    let uses = |user: &mut User, tool| {
        let place = user.session.layout().bar.place_of(tool).unwrap();
        user.sends(Message::Pointer(place)).advances(TICK).clicks(place);
    };
    let pause = user.session.layout().bar.place_of(Tool::Pause).unwrap();
    user.plays(5).clicks(pause).plays(1);
    assert_eq!(
        (user.state().playhead, user.take_said()),
        (Playhead::Playing, "pressed\n".into()),
        "it was not out yet"
    );
    uses(&mut user, Tool::Pause);
    let clock = user.clock();
    [Tool::Step, Tool::Back, Tool::Back, Tool::Future].into_iter().for_each(|tool| uses(&mut user, tool));
    assert_eq!((user.state().playhead, user.state().future.is_shown), (Playhead::Rewound(clock - 1), true));
    uses(&mut user, Tool::Restart);
    assert!(user.state().is_playing() && user.state().history.newest().unwrap().tick < 2);
    assert_eq!(user.take_said(), "");
}

#[test]
fn no_panel_covers_another() {
    let script = "for i = 1, 20 do param('p' .. i, 1, 0, 2) end\nBall { gravity = 0 }";
    for (window, is_broken) in [(WINDOW, false), (WINDOW, true), (at(700.0, 560.0), false), (at(1400.0, 900.0), true)] {
        let mut user = User::pauses_after(script, 1);
        user.sends(Message::Sized(window)).clicks(window / 2.0).presses("f2");
        is_broken.then(|| user.saves("Ball {"));
        let layout = user.session.layout();
        let debug = Bounds { min: layout.debug_corner, max: layout.debug_corner + at(230.0, 258.0) };
        let sliders = Bounds { min: at(window.x - 220.0, layout.gauges.min.y + 1.0), ..layout.gauges };
        let trouble = Bounds { min: -DVec2::ONE, max: at(window.x, layout.gauges.min.y - 0.5) };
        assert_eq!(trouble.max.y > 0.0, is_broken);
        for room in [layout.left_card(), layout.right_card()] {
            let areas = [trouble, layout.bar.area, debug, sliders, user.card().area(room), timeline::area(window)];
            for (index, area) in areas.iter().enumerate() {
                assert!(!areas[..index].iter().any(|other| other.overlaps(area)), "{index} of {areas:?}");
            }
        }
    }
}

#[test]
fn a_bundled_scene_is_edited_in_memory_through_a_restart_and_an_undo() {
    let mut user = User::opens("");
    let source = Arc::new(crate::files::bundled::scene("hoop").unwrap().source());
    let (run, files) = (user.state().setup.run.clone(), Files::new(source));
    let setup = Setup { run, files, input_end: None, last_tick: None, input_yields: false, editing: Editing::Never };
    user.session = Session::new(setup, user.slices.clone(), Duration::ZERO);
    user.waits().sends(Message::Sized(WINDOW)).plays(1).presses("f6").settles();
    let has = |user: &User, text: &str| str::from_utf8(&user.files().main().unwrap()).unwrap().contains(text);
    user.drags(at(460.0, 480.0), at(20.0, 0.0));
    assert!(has(&user, "from = { 480, 520 }"));
    user.presses("f5").settles().plays(1).presses("f6").settles();
    assert!(has(&user, "from = { 480, 520 }"));
    user.undoes(false);
    assert!(has(&user, "from = { 460, 520 }"));
}

#[test]
fn the_panel_makes_way_for_what_is_dragged_under_it() {
    let mut user = User::pauses_after("Ball { x = 400, y = 100, gravity = 0 }", 1);
    user.clicks(at(400.0, 100.0)).grips(at(400.0, 100.0), at(100.0, 100.0)).settles().lets_go();
    let layout = user.session.layout();
    assert!(user.script().contains("x = 100") && user.session.editor.card_room(&layout) == layout.right_card());
}

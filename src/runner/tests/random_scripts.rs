//! Seeded property tests: whatever a script does and however it is edited, nothing panics, turns to NaN or doubles.
//! `CAROM_FUZZ=n` runs n times as many cases.

use super::*;
use crate::geometry::Generator;
use crate::input::InputFile;
use crate::scene::{Kind, kinds};
use crate::script::api::{Owner, entries};

pub fn cases(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("CAROM_FUZZ").map_or(1, |times| times.parse().unwrap())
}

pub struct Dice(pub Generator);

impl Dice {
    fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from[self.0.up_to(from.len() as u64 - 1) as usize].clone()
    }

    fn value(&mut self) -> String {
        let odd = "nil|true|false|0|-1|1e-9|1e6|1e12|-1e12|1e300|0/0|1/0|'a'|'b'|'red'|''|'star.svg'|'\\255'|{}|{1}|{1,0,0}|{0,0}|{1e9,-1e9}|\
            {{0,0},{40,0},{0,30}}|{{0,0},{9,9},{9,0},{0,9}}|{{0,0},{1e-4,0},{0,1e6}}|print|state|any()|any()|any()|{any(),'a'}|any().pos";
        match self.0.up_to(5) {
            0 | 1 => self.pick(&odd.split('|').collect::<Vec<_>>()).to_owned(),
            2 => format!("vec({}, {})", self.0.up_to(300), self.0.up_to(300)),
            3 => format!("{:.2}", self.0.fraction()),
            _ => self.0.up_to(self.0.clone().up_to(300)).to_string(),
        }
    }

    fn field(&mut self, kind: Kind) -> &'static str {
        self.pick(&kind.fields().map(|def| def.field.name()).collect::<Vec<_>>())
    }

    fn keys(&mut self, kind: Kind) -> String {
        (0..self.0.up_to(2)).map(|_| format!("{} = {}, ", self.field(kind), self.value())).collect()
    }

    /// One line, whose errors are caught.
    pub fn statement(&mut self) -> String {
        let kind = self.pick(&Kind::ALL[..Kind::Side as usize]);
        let needs = match kind {
            Kind::Polygon | Kind::Wall => "points = {{0,0},{90,10},{40,20},{10,80}}, ".into(),
            Kind::Land => "width = 200, height = 200, crumble = true, ".into(),
            Kind::Tilemap => {
                "rows = '#.=\\n###', size = 90, tiles = { ['#'] = {}, ['='] = { one_way = true } }, ".into()
            }
            Kind::Water => "x = 99, y = 99, width = 40, height = 30, ".into(),
            Kind::Sprite | Kind::Cutout => "image = 'star.svg', ".into(),
            Kind::Canvas => "width = 50, height = 50, ".into(),
            Kind::Timer => "every = 3, call = function() state.rang = world.tick end, ".into(),
            Kind::Tween => "target = camera, to = { x = 9 }, ".into(),
            _ if kind.is(kinds::JOINTS) => "a = any(), b = any(), ".into(),
            _ => format!("x = {}, y = {}, ", self.0.up_to(300), self.0.up_to(300)),
        };
        let body = match self.0.up_to(9) {
            0..=2 => format!("all[#all + 1] = {} {{ {needs}{} }}", kind.title(), self.keys(kind)),
            3 | 4 => format!("any().{} = {}", self.field(kind), self.value()),
            5 => {
                let kind = self.pick(&[Kind::World, Kind::Walls, Kind::Camera, Kind::Defaults]);
                format!(
                    "{}({}{{ {} }})",
                    kind.title(),
                    if kind == Kind::Defaults { "'a', " } else { "" },
                    self.keys(kind)
                )
            }
            6 => format!(
                "({})[{}] = {}",
                self.pick(&["state", "any().data", "state.a"]),
                self.pick(&["'a'", "1", "any()"]),
                self.value()
            ),
            _ => {
                let entry = self.pick(&entries().filter(|entry| entry.name != "restart").collect::<Vec<_>>());
                let this = match entry.owner {
                    Owner::Objects(_) => "any()",
                    Owner::Vector | Owner::Hit => "vec(3, 4)",
                    Owner::Class("Gamepad") => "Gamepad()",
                    Owner::Class(_) => "sound.play('lantern/jump.wav')",
                    _ => "",
                };
                let count = entry.params.matches(": ").count() as u64;
                format!("{this}{}({})", entry.title(), (0..count).map(|_| self.value()).collect::<Vec<_>>().join(", "))
            }
        };
        format!("pcall(function() {body} end)")
    }
}

pub fn script(top: &[String], update: &[String]) -> Arc<Files> {
    let head =
        "local all, turn = { Ball {} }, 0 local function any() turn = turn + 1 return all[turn * 7 % #all + 1] end";
    let (top, update) =
        (top.join("\n"), update.iter().map(|line| format!("function() {line} end,\n")).collect::<String>());
    let tail = "function update() local act = acts[world.tick] if act then act() end end function on_hit(a, b) if world.tick % 9 == 0 then b:remove() end end";
    files(&format!("{head}\n{top}\nlocal acts = {{ {update} }}\n{tail}"), &[])
}

#[test]
fn random_calls_and_edits_leave_the_scene_sound() {
    let mut painter = crate::raster::Painter::default();
    for seed in cases(120) {
        let mut dice = Dice(Generator::new(seed));
        let (mut top, update): (Vec<_>, Vec<_>) = (0..40).map(|_| (dice.statement(), dice.statement())).unzip();
        println!("seed {seed}");
        let mut bench = Bench::of(script(&top, &update), None);
        for _ in 0..5 {
            let frame = bench.ticks(8).runner.frame();
            let mut picture = crate::picture::Picture::new(80, 60, vec![0; 4800]);
            painter.paint(&frame, 0.1, &mut crate::raster::Canvas::new(&mut picture), &|| true);
            let before = bench.dump();
            assert!(
                !["x", "y", "vx", "vy", "angle", "spin"].iter().any(|key| before.contains(&format!("\"{key}\":null"))),
                "{before}"
            );
            bench.try_save(script(&top, &update)).unwrap();
            assert_eq!(bench.dump(), before, "an unedited script changed the scene");
            let line = dice.0.up_to(top.len() as u64 - 1) as usize;
            match dice.0.up_to(2) {
                0 => _ = top.remove(line),
                1 => top.insert(line, dice.statement()),
                _ => top[line] = dice.statement(),
            }
            // An edit may be refused, if it can't be applied to what play has made of the scene.
            if bench.try_save(script(&top, &update)).is_err() {
                break;
            }
        }
    }
}

fn mangled(dice: &mut Dice, text: &[u8]) -> Vec<u8> {
    let pieces: [&[u8]; 14] = [
        b"\xff\xfe",
        b"\xef\xbb\xbf",
        b"\r",
        b"\n",
        b"\0",
        b"\"",
        b"#",
        b"\\",
        b" ",
        b"\xc2\xa0",
        b"\xe2",
        b"-",
        b"1e999",
        b"\x1b",
    ];
    let mut text = text.to_vec();
    for _ in 0..=dice.0.up_to(3) {
        let at = dice.0.up_to(dice.0.clone().up_to(text.len() as u64)) as usize;
        let end = (at + dice.0.up_to(3) as usize).min(text.len());
        text.splice(
            at..end,
            if dice.0.fraction() < 0.7 { dice.pick(&pieces).to_vec() } else { vec![dice.0.bits() as u8] },
        );
    }
    text
}

#[test]
fn a_mangled_input_file_gives_an_error_on_one_of_its_lines_or_events_that_survive_a_recording() {
    let sample =
        b"carom-input 1\nseed 3\n1 move 4.5 -6\n2 press left # a\n3 keydown space\n4 set \"a b\" #fff\n5 wheel -1\n";
    for seed in cases(5000) {
        let bytes = mangled(&mut Dice(Generator::new(seed)), sample);
        let text = crate::files::text::readable(&crate::files::text::normalized(&bytes)).into_owned();
        match InputFile::parse(&text) {
            Ok(file) => {
                let recording = Tape::new(file.events.clone(), Default::default())
                    .recording(1, file.events.last().map_or(0, |(tick, _)| *tick));
                assert!(InputFile::parse(&recording).unwrap().events.starts_with(&file.events), "seed {seed}");
            }
            Err((line, _)) => assert!((1..=text.split(['\n', '\r']).count()).contains(&line), "seed {seed}"),
        }
    }
}

#[test]
fn a_mangled_script_loads_or_names_its_file() {
    let run = Run { seed: 1, reload: None, tape: Arc::default(), sink: None };
    for seed in cases(300) {
        let text = mangled(
            &mut Dice(Generator::new(seed)),
            b"#!carom\nBall { x = 10, color = \"red\" } -- \xe9\nprint('a' .. 1)\n",
        );
        let source = Source::in_memory("scene.lua", [("scene.lua".into(), text.into())].into());
        if let Err(fault) = Runner::start(&run, &Start::first(&run, Files::new(Arc::new(source))), None) {
            assert!(
                fault.to_string().starts_with("scene.lua:")
                    && (fault.line.is_some() || fault.message.contains("bytecode")),
                "{fault}"
            );
        }
    }
}

//! Seeded property tests: whatever a script does and however it is edited, nothing panics, turns to NaN or doubles.
//! `CAROM_FUZZ=n` runs n times as many cases.

use super::*;
use crate::geometry::Generator;
use crate::scene::{Kind, kinds};
use crate::script::api::{Owner, entries};

pub fn cases(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("CAROM_FUZZ").map_or(1, |times| times.parse().unwrap())
}

pub struct Dice(pub Generator);

impl Dice {
    pub fn pick<T: Clone>(&mut self, from: &[T]) -> T {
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

    /// One line, whose errors are caught. `worked` counts those that had none.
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
        format!("pcall(function() {body} worked = worked + 1 end)")
    }
}

pub fn script(top: &[String], update: &[String]) -> Arc<Files> {
    let head = "worked = 0 local all, turn = { Ball {} }, 0 local function any() turn = turn + 1 return all[turn * 7 % #all + 1] end";
    let (top, update) =
        (top.join("\n"), update.iter().map(|line| format!("function() {line} end,\n")).collect::<String>());
    let tail = "function update() local act = acts[world.tick] if act then act() end end function on_hit(a, b) if world.tick % 9 == 0 then b:remove() end end";
    files(&format!("{head}\n{top}\nprint('worked', worked)\nlocal acts = {{ {update} }}\n{tail}"), &[])
}

#[test]
fn random_calls_and_edits_leave_the_scene_sound() {
    let (mut painter, mut worked) = (crate::raster::Painter::default(), 0);
    for seed in cases(120) {
        let mut dice = Dice(Generator::new(seed));
        let (mut top, update): (Vec<_>, Vec<_>) = (0..40).map(|_| (dice.statement(), dice.statement())).unzip();
        println!("seed {seed}");
        let mut bench = Bench::of(script(&top, &update), None);
        worked += bench.take_said().split_once("worked\t").unwrap().1.lines().next().unwrap().parse::<u64>().unwrap();
        for _ in 0..5 {
            let frame = bench.ticks(8).runner.frame();
            let mut picture = crate::picture::Picture::new(80, 60, vec![0; 4800]);
            painter.paint(&frame, 0.1, &mut crate::raster::Canvas::new(&mut picture), &|| true);
            let before = bench.dump();
            assert_eq!(bench.runner.scene().physics.dropped, 0, "the step made a result that is not finite");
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
    let share = worked as f64 / (40 * cases(120).end) as f64;
    println!("{share} of the calls succeeded");
    assert!(share > 0.2);
}

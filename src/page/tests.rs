//! The page's driver, with the test in the browser's place.

use super::*;

struct Browser {
    page: Page,
    frame: u32,
}

impl Browser {
    fn new() -> Self {
        Self { page: Page::default(), frame: 0 }
    }

    fn content(&mut self, text: &str) -> usize {
        self.page.contents.push(text.as_bytes().into());
        self.page.contents.len() - 1
    }

    fn version(&mut self, id: u64, script: &str) -> Json {
        json!({ "id": id, "main": "pack/game/main.lua", "files": { "pack/game/main.lua": self.content(script) } })
    }

    fn ask(&mut self, request: Json) -> Json {
        self.page.answer(request.to_string().as_bytes()).json
    }

    fn open(&mut self, script: &str, address: Json, saves: Json, recording: Option<&str>) -> Json {
        let (version, recording) = (self.version(0, script), recording.map(|text| ("a.input", self.content(text))));
        self.ask(json!({ "op": "open", "version": version, "saves": saves, "address": address, "recording": recording, "has_editor": true }))
    }

    fn turn(&mut self, gestures: Json) -> Json {
        self.frame += 1;
        let now = f64::from(self.frame) * 0.016_667;
        self.ask(
            json!({ "op": "turn", "now": now, "size": [80, 60], "density": 1, "gestures": gestures, "sound": 800 }),
        )
    }

    fn until(&mut self, holds: impl Fn(&Json) -> bool) -> Json {
        (0..5000).map(|_| self.turn(json!([]))).find(holds).expect("it never came to that")
    }

    fn until_tick(&mut self, tick: u64) {
        self.until(|reply| reply["clock"].as_u64() >= Some(tick));
    }

    fn report(&mut self) -> Json {
        self.ask(json!({ "op": "report" }))
    }
}

fn press(code: &str) -> Json {
    json!([{ "kind": "key", "code": code, "down": true }, { "kind": "key", "code": code, "down": false }])
}

fn hopper(gravity: f64) -> String {
    format!(
        "world.gravity = {gravity} local b = Ball {{ vx = 1 }} function update() if keys.pressed('space') then b.vy = -9 end end"
    )
}

#[test]
fn a_run_with_edits_is_repeated_from_its_report() {
    let mut author = Browser::new();
    author.open(&hopper(0.1), json!([["ticks", "90"]]), json!([]), None);
    for id in 1..=2 {
        author.until_tick(20 * id);
        author.turn(press("Space"));
        let version = author.version(id, &hopper(0.1 + id as f64 / 10.0));
        author.ask(json!({ "op": "save", "version": version }));
    }
    author.until(|reply| reply["ended"] == 0);
    let (report, mut reader) = (author.report(), Browser::new());
    let save = |save: &Json| {
        let id = save[1].as_u64().unwrap();
        json!([save[0], reader.version(id, &hopper(0.1 + id as f64 / 10.0))])
    };
    let saves: Vec<_> = report["saves"].as_array().unwrap()[1..].iter().map(save).collect();
    assert_eq!(saves.len(), 2);
    reader.open(&hopper(0.1), json!([["headless", ""]]), saves.into(), report["recording"].as_str());
    reader.until(|reply| reply["ended"] == 0);
    assert_eq!(reader.report()["dump"], report["dump"]);
}

#[test]
fn a_press_takes_over_from_a_recording_and_reaches_the_scene() {
    let mut browser = Browser::new();
    browser.open(&hopper(0.1), json!([]), json!([]), Some("3 keydown a\n500 keydown b"));
    browser.until_tick(10);
    browser.turn(press("Space"));
    browser.until(|reply| reply["plays_input"] == false);
    browser.until_tick(520);
    let recording = browser.report()["recording"].as_str().unwrap().to_owned();
    assert!(["keydown a", "keydown space", "keyup a"].iter().all(|line| recording.contains(line)), "{recording}");
    assert!(!recording.contains("keydown b"), "{recording}");
}

#[test]
fn a_wrong_option_is_named() {
    let refusal = Browser::new().open("", json!([["tics", "3"]]), json!([]), None);
    assert!(refusal["refusal"].as_str().unwrap().contains("did you mean 'ticks'"), "{refusal}");
    let mut browser = Browser::new();
    browser.open("param('gravity', 1)", json!([["set", "gravty:2"]]), json!([]), None);
    let reply = browser.until(|reply| reply["ended"] == 2);
    assert!(reply["fault"]["message"].as_str().unwrap().contains("did you mean 'gravity'"), "{reply}");
}

#[test]
fn a_tone_comes_back_as_samples() {
    let mut browser = Browser::new();
    browser.open("function update() if world.tick == 9 then sound.tone {} end end", json!([]), json!([]), None);
    assert!(browser.until(|reply| !reply["sound"].is_null())["clock"].as_u64() >= Some(9));
}

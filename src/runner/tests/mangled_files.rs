//! Seeded fuzzing of the parsers that are Carom's own: a damaged file is read or refused, with no panic.

use super::random_scripts::{Dice, cases};
use super::*;
use crate::geometry::Generator;
use crate::input::InputFile;

fn mangled(dice: &mut Dice, text: &[u8]) -> Vec<u8> {
    let pieces: Vec<_> = b"\xff\xfe|\xef\xbb\xbf|\r|\n|\0|\"|#|\\| |\xc2\xa0|\xe2|-|1e999|\x1b|9|0|99999999999|{|}|,|`"
        .split(|it| *it == b'|')
        .collect();
    let mut text = text.to_vec();
    for _ in 0..=dice.0.up_to(3) {
        // Half of the changes are near the start, where marks and headers are.
        let last = if dice.0.fraction() < 0.5 { dice.0.up_to(text.len() as u64) } else { text.len() as u64 };
        let at = dice.0.up_to(last) as usize;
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

#[test]
fn a_mangled_script_can_be_searched_for_its_calls() {
    let sample = b"local r = 3 -- Ball {\nfor i = 1, 2 do Ball { x = -10, [\"y\"] = 0x1p4; pos = vec(r, 2e1), name = [[a]] } end\n";
    let calls = |seed| {
        crate::syntax::Document::new(mangled(&mut Dice(Generator::new(seed)), sample).into()).calls("Ball", None)
    };
    assert!(cases(2000).flat_map(calls).flatten().count() > 200);
}

#[test]
fn mangled_data_and_maps_load_or_give_an_error_with_a_line() {
    let run = Run { seed: 1, reload: None, tape: Arc::default(), sink: None };
    let samples = [
        ("Tilemap { rows = scene.read('data'), size = 8, tiles = { ['#'] = {} } }", "#..#\n.##.\n####\n"),
        (
            "Tilemap { file = 'data' }",
            r#"{"width":2,"height":2,"tilewidth":8,"tileheight":8,"orientation":"orthogonal","tilesets":[],"layers":[
               {"type":"tilelayer","width":2,"height":2,"data":[0,0,0,0]},
               {"type":"objectgroup","objects":[{"x":1,"y":2,"polygon":[{"x":0,"y":0},{"x":4,"y":1},{"x":2,"y":5}]}]}]}"#,
        ),
        (
            "Tilemap { file = 'data' }",
            r#"<map width="2" height="2" tilewidth="8" tileheight="8" orientation="orthogonal"><layer width="2" height="2">
               <data encoding="csv">0,0,0,0</data></layer><objectgroup><object x="1" width="3"/></objectgroup></map>"#,
        ),
    ];
    for (script, data) in samples {
        let loads = |seed: &u64| {
            let data = mangled(&mut Dice(Generator::new(*seed)), data.as_bytes());
            let files = [("scene.lua".into(), script.as_bytes().into()), ("data".into(), data.into())];
            let source = Source::in_memory("scene.lua", files.into());
            let started = Runner::start(&run, &Start::first(&run, Files::new(Arc::new(source))), None);
            started
                .inspect_err(|fault| assert!(fault.line == Some(1) && !fault.message.contains("panic"), "{fault}"))
                .is_ok()
        };
        assert!(cases(200).filter(loads).count() > 0, "{data}");
    }
}

#[test]
fn mangled_saved_data_is_refused_or_reaches_the_script() {
    let stored: serde_json::Value = serde_json::from_str(include_str!("../../../tests/stored/saved-1.json")).unwrap();
    let sample = stored["data"].to_string();
    let texts = cases(5000).map(|seed| mangled(&mut Dice(Generator::new(seed)), sample.as_bytes()));
    let mut read = 0;
    for saved in texts.filter_map(|text| crate::script::Saved::from_json(&String::from_utf8_lossy(&text)).ok()) {
        let (generators, params) = (crate::scene::Generators::new(1), Default::default());
        let load_inputs =
            crate::script::LoadInputs { files: files("next(scene.saved)", &[]), seed: 1, generators, params, saved };
        assert_eq!(crate::script::Script::load(&load_inputs, None, None).err(), None);
        read += 1;
    }
    assert!(read > 100);
}

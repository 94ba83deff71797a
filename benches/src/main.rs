//! Runs each scene on Carom and the same work on its peers, by turns, and prints a table of times and quality.

mod carom;
mod costs;
mod painters;
mod quality;
mod solvers;
mod window;
mod workload;

use carom::Carom;
use std::process::ExitCode;
use workload::{Drawing, Room};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SCENES: [&str; 8] = ["gas", "pile", "bouncy-pile", "rocks", "craters", "discs", "stars", "sprites"];

struct Outcome {
    /// The mean of a tick or a frame.
    milliseconds: f64,
    quality: String,
}

/// One turn for each engine, Carom first.
fn round(carom: &Carom, scene: &str) -> Result<Vec<(&'static str, Outcome)>> {
    let simulate = |scene, options, room: Room| -> Result<_> {
        let own = carom.simulate(scene, options)?;
        Ok(vec![("Carom", own), ("rapier2d", solvers::rapier(&room)?), ("Box2D", solvers::box2d(&room)?)])
    };
    let draw = |drawing| -> Result<_> {
        let (own, frame) = carom.draw(scene)?;
        let (vello, tiny_skia) = (painters::vello(drawing, &frame)?, painters::tiny_skia(drawing, &frame)?);
        Ok(vec![("Carom", own), ("vello_cpu", vello), ("tiny-skia", tiny_skia)])
    };
    match scene {
        "gas" => simulate(scene, "", workload::gas()),
        "pile" => simulate(scene, "", workload::pile(0.2)),
        "bouncy-pile" => simulate("pile", "--set bounce=0.9", workload::pile(0.9)),
        "rocks" => simulate(scene, "", workload::rocks()),
        "discs" => draw(Drawing::Discs),
        "stars" => draw(Drawing::Stars),
        "sprites" => draw(Drawing::Sprites),
        // No peer has land that can be carved.
        _ => Ok(vec![("Carom", carom.simulate(scene, "")?)]),
    }
}

/// Says whether Carom passed every scene's quality check.
fn compare() -> Result<bool> {
    let (mut rounds, mut scenes, mut arguments) = (3, Vec::new(), std::env::args().skip(1));
    let usage = || {
        format!("usage: cargo run --release -- [--rounds N] [SCENE...] | costs | window\nscenes: {}", SCENES.join(", "))
    };
    while let Some(argument) = arguments.next() {
        match SCENES.into_iter().find(|scene| *scene == argument) {
            Some(scene) => scenes.push(scene),
            None if argument == "--rounds" => {
                rounds = arguments.next().and_then(|count| count.parse().ok()).filter(|n| *n > 0).ok_or_else(usage)?
            }
            None => return Err(usage().into()),
        }
    }
    let (carom, mut holds) = (Carom::find()?, true);
    println!("| scene | engine | ms | times Carom's | quality |\n| --- | --- | ---: | ---: | --- |");
    for scene in if scenes.is_empty() { &SCENES[..] } else { &scenes } {
        // Every round does the same work, so the fastest is the one that was disturbed least.
        let mut best = round(&carom, scene)?;
        for _ in 1..rounds {
            for ((_, best), (_, again)) in best.iter_mut().zip(round(&carom, scene)?) {
                best.milliseconds = best.milliseconds.min(again.milliseconds);
            }
        }
        for (engine, Outcome { milliseconds, quality }) in &best {
            let ratio = milliseconds / best[0].1.milliseconds;
            println!("| {scene} | {engine} | {milliseconds:.2} | {ratio:.2} | {quality} |");
        }
        holds &= !best[0].1.quality.starts_with("short");
    }
    Ok(holds)
}

fn main() -> ExitCode {
    let outcome = match std::env::args().nth(1).as_deref() {
        Some("costs") => Carom::find().and_then(|carom| costs::report(&carom)).map(|()| true),
        Some("window") => Carom::find().and_then(|carom| window::report(&carom)).map(|()| true),
        _ => compare(),
    };
    match outcome {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => eprintln!("Carom fell short of a quality check, so its time for that scene doesn't count"),
        Err(why) => eprintln!("{why}"),
    }
    ExitCode::FAILURE
}

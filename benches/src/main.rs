//! Runs each scene on Carom and the same work on its peers, by turns, and prints a table of times and quality.

mod carom;
mod costs;
mod history;
mod painters;
mod quality;
mod solvers;
mod stacks;
mod window;
mod workload;

use carom::Carom;
use std::process::ExitCode;
use workload::{Drawing, Room};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SCENES: [&str; 13] = [
    "pyramid",
    "pyramids",
    "net",
    "tumbler",
    "smash",
    "gas",
    "pile",
    "bouncy-pile",
    "rocks",
    "craters",
    "discs",
    "stars",
    "sprites",
];

struct Outcome {
    /// The mean of a tick or a frame.
    milliseconds: f64,
    quality: String,
}

/// One turn for each engine, Carom first.
fn round(carom: &Carom, scene: &str, threads: usize) -> Result<Vec<(&'static str, Outcome)>> {
    let simulate = |scene, options, room: Room| -> Result<_> {
        let own = carom.simulate(scene, room.ticks, &format!("--threads {threads} {options}"))?;
        let (box2d, rapier) = (solvers::box2d(&room, threads)?, solvers::rapier(&room, threads)?);
        Ok(vec![("Carom", own), ("Box2D", box2d), ("rapier2d", rapier)])
    };
    let draw = |drawing| -> Result<_> {
        let (own, frame) = carom.draw(scene, threads)?;
        if threads > 1 {
            return Ok(vec![("Carom", own)]);
        }
        let (vello, tiny_skia) = (painters::vello(drawing, &frame)?, painters::tiny_skia(drawing, &frame)?);
        Ok(vec![("Carom", own), ("vello_cpu", vello), ("tiny-skia", tiny_skia)])
    };
    match scene {
        "pyramid" => simulate(scene, "", stacks::pyramid()),
        "pyramids" => simulate(scene, "", stacks::pyramids()),
        "net" => simulate(scene, "", stacks::net()),
        "tumbler" => simulate(scene, "", stacks::tumbler()),
        "smash" => simulate(scene, "", stacks::smash()),
        "gas" => simulate(scene, "", workload::gas()),
        "pile" => simulate(scene, "", workload::pile(0.2)),
        "bouncy-pile" => simulate("pile", "--set bounce=0.9", workload::pile(0.9)),
        "rocks" => simulate(scene, "", workload::rocks()),
        "discs" => draw(Drawing::Discs),
        "stars" => draw(Drawing::Stars),
        "sprites" => draw(Drawing::Sprites),
        // No peer has land that can be carved.
        _ => Ok(vec![("Carom", carom.simulate(scene, workload::TICKS, &format!("--threads {threads}"))?)]),
    }
}

/// Says whether Carom passed every scene's quality check.
fn compare() -> Result<bool> {
    let (mut rounds, mut scenes, mut arguments) = (3, Vec::new(), std::env::args().skip(1));
    let usage = || {
        format!(
            "usage: cargo run --release -- [--rounds N] [SCENE...] | costs | window | history\nscenes: {}",
            SCENES.join(", ")
        )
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
    let mut thread_counts = vec![1, std::thread::available_parallelism()?.get()];
    thread_counts.dedup();
    println!("| scene | threads | engine | ms | times Carom's | quality |\n| --- | ---: | --- | ---: | ---: | --- |");
    for scene in if scenes.is_empty() { &SCENES[..] } else { &scenes } {
        let turns = || thread_counts.iter().map(|threads| round(&carom, scene, *threads)).collect::<Result<Vec<_>>>();
        // Every round does the same work, so the fastest is the one that was disturbed least.
        let mut best = turns()?;
        for _ in 1..rounds {
            for ((_, best), (_, again)) in best.iter_mut().flatten().zip(turns()?.into_iter().flatten()) {
                best.milliseconds = best.milliseconds.min(again.milliseconds);
            }
        }
        for (threads, best) in thread_counts.iter().zip(&best) {
            for (engine, Outcome { milliseconds, quality }) in best {
                let ratio = milliseconds / best[0].1.milliseconds;
                println!("| {scene} | {threads} | {engine} | {milliseconds:.2} | {ratio:.2} | {quality} |");
            }
            holds &= !best[0].1.quality.starts_with("short");
        }
    }
    Ok(holds)
}

fn main() -> ExitCode {
    let outcome = match std::env::args().nth(1).as_deref() {
        Some("costs") => Carom::find().and_then(|carom| costs::report(&carom)).map(|()| true),
        Some("window") => Carom::find().and_then(|carom| window::report(&carom)).map(|()| true),
        Some("history") => Carom::find().and_then(|carom| history::report(&carom)).map(|()| true),
        _ => compare(),
    };
    match outcome {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => eprintln!("Carom fell short of a quality check, so its time for that scene doesn't count"),
        Err(why) => eprintln!("{why}"),
    }
    ExitCode::FAILURE
}

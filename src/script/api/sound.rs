//! `sound`. A file that can't be played is an error with or without a device, so that runs are alike everywhere.

use super::Owner::Library;
use super::{Args, api};
use crate::files::text::readable;
use crate::scene::{Field, Kind, Props, Value};
use crate::script::Loop;
use crate::script::host::{Answer, Call, Effect};
use crate::sound::{Clip, Cue, Wave};
use std::sync::Arc;

const MOST_BYTES: usize = 512 << 20;

api! {
    Library("sound"), "play" ("path: string, options?: SoundKeys"), "Plays a sound file. With no device it is silent.", Nothing(play);
    Library("sound"), "tone" ("keys?: ToneKeys"), "Plays a made-up sound.", Nothing(tone);
    Library("sound"), "stop" ("path?: string"), "Stops that sound, or all.", Nothing(|args| {
        let clip = args.optional(clip)?.map(|(_, clip)| clip);
        let loops = &mut args.call.host.notes.borrow_mut().past.loops;
        loops.retain(|own| clip.as_ref().is_some_and(|clip| !clip.is_same(&own.clip)));
        args.call.host.emit(Effect::Sound(Cue::Stop(clip)));
        Ok(())
    });
}

/// With its path.
fn clip(args: &mut Args) -> Answer<(String, Arc<Clip>)> {
    let (host, path) = (args.call.host, readable(&args.text("path")?).into_owned());
    let clips = &mut host.notes.borrow_mut().clips;
    if let Some(clip) = clips.get(&path) {
        return Ok((path, clip.clone()));
    } else if clips.values().map(|clip| clip.bytes()).sum::<usize>() > MOST_BYTES {
        return Err(format!("can't load '{path}': the sounds are past their limit of {} MiB", MOST_BYTES >> 20).into());
    }
    let clip = Clip::decode(&host.files.asset(&path)?).map_err(|why| format!("can't load '{path}': {why}"))?;
    Ok((path.clone(), clips.entry(path).or_insert(Arc::new(clip)).clone()))
}

fn number(kind: Kind, props: &Props, field: Field) -> f64 {
    props.number(field).or_else(|| kind.field(field)?.unset.value().number()).unwrap_or_default()
}

fn play(args: &mut Args) -> Answer<()> {
    let ((path, clip), props) = (clip(args)?, args.keys(Kind::Sound)?.props);
    let [volume, pitch, pan] =
        [Field::Volume, Field::Pitch, Field::Pan].map(|field| number(Kind::Sound, &props, field));
    let looped = props.get(Field::Loop).is_some_and(Value::is_true);
    let (call, cue) = (args.call, Cue::Play { clip: clip.clone(), volume, pitch, pan, looped });
    if looped {
        note_loop(call, Loop { clip, cue: cue.clone(), path, line: None });
    }
    // The top level's loops start when the script takes over, which it may never do.
    if !(looped && call.host.is_loading.get()) {
        call.host.emit(Effect::Sound(cue));
    }
    Ok(())
}

fn note_loop(call: Call, mut new: Loop) {
    let (place, notes) = (call.place(), &mut *call.host.notes.borrow_mut());
    match notes.past.loops.iter_mut().find(|own| own.clip.is_same(&new.clip)) {
        Some(own) => own.cue = new.cue,
        None => {
            let line = place.and_then(|(file, line)| notes.sources.get(&file)?.line(line));
            new.line = (!call.host.is_loading.get()).then(|| line.unwrap_or_default().into());
            notes.past.loops.push(new);
        }
    }
}

fn tone(args: &mut Args) -> Answer<()> {
    let props = args.keys(Kind::Tone)?.props;
    let fields = [Field::Frequency, Field::Ticks, Field::Volume, Field::Pan];
    let [frequency, ticks, volume, pan] = fields.map(|field| number(Kind::Tone, &props, field));
    let wave = props.get(Field::Wave).and_then(|name| Wave::named(name.as_text()?)).unwrap_or(Wave::Sine);
    let cue = Cue::Tone { frequency, slide: props.number(Field::Slide), seconds: ticks / 60.0, wave, volume, pan };
    args.call.host.emit(Effect::Sound(cue));
    Ok(())
}

//! `sound`. A file that can't be played is an error with or without a device, so that runs are alike everywhere.

use super::Owner::{self, Library};
use super::classes::Class;
use super::{Args, api};
use crate::files::text::readable;
use crate::limits;
use crate::scene::{Field, Kind, Props, Value};
use crate::script::Loop;
use crate::script::host::{Answer, Call, Effect};
use crate::sound::{Clip, Cue, Wave};
use mlua::{Table, Value as Lua};
use std::sync::Arc;

api! {
    Library("sound"), "play" ("path: string, options?: SoundKeys") -> "Voice", "Plays a sound file. With no device it is silent.", One(play);
    Owner::Class("Voice"), "stop" (""), "Stops it.", Nothing(|args| adjust(args.call, &VOICE.this(args)?, None));
    Library("sound"), "tone" ("keys?: ToneKeys"), "Plays a made-up sound.", Nothing(tone);
    Library("sound"), "stop" ("path?: string"), "Stops that sound, or all.", Nothing(|args| {
        let clip = args.optional(|args| clip(args.call, &readable(&args.text("path")?)))?;
        stop(args.call, clip);
        Ok(())
    });
}

/// What `sound.play` gives. Its list holds its number or, for a loop, its file's name, and then the values of its fields.
pub(super) static VOICE: Class = Class {
    name: "Voice",
    fields: &[
        ("volume", "number", "As for `sound.play`."),
        ("pitch", "number", "The same."),
        ("pan", "number", "The same."),
    ],
    read: |_, this, name| Ok(this.raw_get(place_of(name))?),
    write: |call, this, name, value| {
        let value = call.for_field(Kind::Sound.field_named(name).ok_or("no such field")?, value)?;
        this.raw_set(place_of(name), value.number().ok_or_else(|| format!("{name} takes a number, not nil"))?)?;
        adjust(
            call,
            this,
            Some([2, 3, 4].map(|place| this.raw_get(place).ok().filter(|it: &f64| it.is_finite()).unwrap_or(1.0))),
        )
    },
};

fn place_of(field: &str) -> usize {
    2 + VOICE.fields.iter().position(|(name, ..)| *name == field).unwrap_or_default()
}

/// Gives a voice another volume, pitch and pan or, with none, stops it. A file has one loop, which all its voices stand for.
fn adjust(call: Call, voice: &Table, settings: Option<[f64; 3]>) -> Answer<()> {
    let path = match voice.raw_get(1)? {
        Lua::String(path) => readable(&path.as_bytes()).into_owned(),
        number => {
            call.host.emit(Effect::Sound(Cue::Adjust(number.as_u64().unwrap_or_default(), settings)));
            return Ok(());
        }
    };
    let clip = clip(call, &path)?;
    let is_looping = call.host.notes.borrow().past.loops.iter().any(|own| own.clip.is_same(&clip));
    match settings {
        _ if !is_looping => {}
        Some(settings) => start_loop(call, path, clip, settings),
        None => stop(call, Some(clip)),
    }
    Ok(())
}

fn stop(call: Call, clip: Option<Arc<Clip>>) {
    let is_other = |own: &Loop| clip.as_ref().is_some_and(|clip| !clip.is_same(&own.clip));
    call.host.notes.borrow_mut().past.loops.retain(is_other);
    call.host.emit(Effect::Sound(Cue::Stop(clip)));
}

fn clip(call: Call, path: &str) -> Answer<Arc<Clip>> {
    let host = call.host;
    let clips = &mut host.notes.borrow_mut().clips;
    if let Some(clip) = clips.get(path) {
        return Ok(clip.clone());
    } else if clips.values().map(|clip| clip.bytes()).sum::<usize>() > limits::ALL_SOUND_BYTES {
        return Err(format!(
            "can't load '{path}': the sounds are past their limit of {} MiB",
            limits::ALL_SOUND_BYTES >> 20
        )
        .into());
    }
    let clip = Clip::decode(&host.files.asset(path)?).map_err(|why| format!("can't load '{path}': {why}"))?;
    Ok(clips.entry(path.to_owned()).or_insert(Arc::new(clip)).clone())
}

fn number(kind: Kind, props: &Props, field: Field) -> f64 {
    props.number(field).or_else(|| kind.field(field)?.unset.value().number()).unwrap_or_default()
}

fn play(args: &mut Args) -> Answer<Lua> {
    let (call, path) = (args.call, readable(&args.text("path")?).into_owned());
    let (clip, props, voice) = (clip(call, &path)?, args.keys(Kind::Sound)?.props, VOICE.instance(call)?);
    let settings @ [volume, pitch, pan] =
        [Field::Volume, Field::Pitch, Field::Pan].map(|field| number(Kind::Sound, &props, field));
    if props.get(Field::Loop).is_some_and(Value::is_true) {
        voice.raw_push(&*path)?;
        start_loop(call, path, clip, settings);
    } else {
        call.host.requests.borrow_mut().sounds += 1;
        let number = call.scene().tick << 20 | call.host.requests.borrow().sounds & 0xf_ffff;
        voice.raw_push(number)?;
        call.host.emit(Effect::Sound(Cue::Play { clip, volume, pitch, pan, looped: false, number }));
    }
    settings.into_iter().try_for_each(|setting| voice.raw_push(setting))?;
    Ok(Lua::Table(voice))
}

fn start_loop(call: Call, path: String, clip: Arc<Clip>, [volume, pitch, pan]: [f64; 3]) {
    let cue = Cue::Play { clip: clip.clone(), volume, pitch, pan, looped: true, number: 0 };
    note_loop(call, Loop { clip, cue: cue.clone(), path, line: None });
    // The top level's loops start when the script takes over, which it may never do.
    if !call.host.is_loading.get() {
        call.host.emit(Effect::Sound(cue));
    }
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

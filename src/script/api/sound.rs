//! `sound`. A file that can't be played is an error with or without a device, so that runs are alike everywhere.

use super::Owner::Library;
use super::{Args, api};
use crate::files::text::readable;
use crate::scene::{Field, Kind, Props, Value};
use crate::script::host::{Answer, Effect};
use crate::sound::{Clip, Cue, Wave};
use std::sync::Arc;

const MOST_BYTES: usize = 512 << 20;

api! {
    Library("sound"), "play" ("path: string, options?: SoundKeys"), "Plays a sound file. With no device it is silent.", Nothing(play);
    Library("sound"), "tone" ("keys?: ToneKeys"), "Plays a made-up sound.", Nothing(tone);
    Library("sound"), "stop" ("path?: string"), "Stops that sound, or all.", Nothing(|args| {
        let clip = args.optional(clip)?;
        args.call.host.emit(Effect::Sound(Cue::Stop(clip)));
        Ok(())
    });
}

fn clip(args: &mut Args) -> Answer<Arc<Clip>> {
    let (host, path) = (args.call.host, readable(&args.text("path")?).into_owned());
    let mut clips = host.clips.borrow_mut();
    if let Some(clip) = clips.get(&path) {
        return Ok(clip.clone());
    } else if clips.values().map(|clip| clip.bytes()).sum::<usize>() > MOST_BYTES {
        return Err(format!("can't load '{path}': the sounds are past their limit of {} MiB", MOST_BYTES >> 20).into());
    }
    let clip = Clip::decode(&host.files.asset(&path)?).map_err(|why| format!("can't load '{path}': {why}"))?;
    Ok(clips.entry(path).or_insert(Arc::new(clip)).clone())
}

fn number(kind: Kind, props: &Props, field: Field) -> f64 {
    props.number(field).or_else(|| kind.field(field)?.unset.value().number()).unwrap_or_default()
}

fn play(args: &mut Args) -> Answer<()> {
    let (clip, props) = (clip(args)?, args.keys(Kind::Sound)?.props);
    let [volume, pitch, pan] =
        [Field::Volume, Field::Pitch, Field::Pan].map(|field| number(Kind::Sound, &props, field));
    let looped = props.get(Field::Loop).is_some_and(Value::is_true);
    args.call.host.emit(Effect::Sound(Cue::Play { clip, volume, pitch, pan, looped }));
    Ok(())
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

//! The system's sound device.

use super::{Feed, RATE};
use maudio::MaResult;
use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend::{self, *};
use maudio::context::ContextBuilder;
use maudio::device::Device;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};
use std::sync::mpsc::Receiver;

/// JACK is left out because it prints when it has no server, and the null device because it would mix for nobody.
const BACKENDS: [Backend; 9] = [Wasapi, DSound, WinMm, CoreAudio, Sndio, Audio4, Oss, PulseAudio, Alsa];

/// Plays the feed until `closed` has no sender. With no device it returns at once.
pub fn play(feed: Feed, closed: &Receiver<()>) {
    #[cfg(target_os = "linux")]
    hush_alsa();
    if let Ok(_device) = start(feed) {
        let _ = closed.recv();
    }
}

fn start(mut feed: Feed) -> MaResult<Device<f32>> {
    let context = ContextBuilder::new().preferred_backends(BACKENDS).build()?;
    let mut device = DeviceBuilder::playback()
        .f32()
        .context(&context)
        .playback_channels(2)
        .sample_rate(SampleRate::Custom(RATE as u32))
        .with_callback(move |_, out| feed.fill(out))?;
    device.device_start()?;
    Ok(device)
}

/// ALSA prints a dozen lines for each card that it can't find, unless it is given a handler.
#[cfg(target_os = "linux")]
fn hush_alsa() {
    extern "C" fn ignore() {}
    // SAFETY: the symbol takes one function pointer. The handler reads none of its arguments, which C's calling
    // convention leaves for the caller to clear. The library is never closed, so the setting outlasts the device.
    unsafe {
        let library = libc::dlopen(c"libasound.so.2".as_ptr(), libc::RTLD_NOW);
        if library.is_null() {
            return;
        }
        let symbol = libc::dlsym(library, c"snd_lib_error_set_handler".as_ptr());
        type Setter = Option<extern "C" fn(extern "C" fn()) -> libc::c_int>;
        if let Some(set_handler) = std::mem::transmute::<*mut libc::c_void, Setter>(symbol) {
            set_handler(ignore);
        }
    }
}

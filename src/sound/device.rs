//! The system's sound device.

use super::{Feed, RATE};
use maudio_sys::ffi::*;
use std::ffi::c_void;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

/// JACK is left out because it prints when it has no server, and the null device because it would mix for nobody.
const BACKENDS: [ma_backend; 9] = [
    ma_backend_ma_backend_wasapi,
    ma_backend_ma_backend_dsound,
    ma_backend_ma_backend_winmm,
    ma_backend_ma_backend_coreaudio,
    ma_backend_ma_backend_sndio,
    ma_backend_ma_backend_audio4,
    ma_backend_ma_backend_oss,
    ma_backend_ma_backend_pulseaudio,
    ma_backend_ma_backend_alsa,
];
const CHANNELS: u32 = 2;
/// How often a device that has stopped, or was never there, is looked for.
const RETRY: Duration = Duration::from_secs(2);

/// Plays the feed until `closed` has no sender. It opens the device again if that stops, as when a sound server restarts.
pub fn play(mut feed: Feed, closed: &Receiver<()>) {
    #[cfg(target_os = "linux")]
    hush_alsa();
    let is_wanted = || closed.recv_timeout(RETRY) == Err(RecvTimeoutError::Timeout);
    loop {
        let device = Device::start(&mut feed);
        while is_wanted() && device.as_ref().is_some_and(Device::is_playing) {}
        drop(device);
        if closed.recv_timeout(Duration::ZERO) == Err(RecvTimeoutError::Disconnected) {
            return;
        }
        feed.pass_over();
    }
}

/// Its thread has the feed for as long as it lives.
struct Device<'a>(*mut ma_device, std::marker::PhantomData<&'a mut Feed>);

impl<'a> Device<'a> {
    fn start(feed: &'a mut Feed) -> Option<Self> {
        unsafe extern "C" fn fill(device: *mut ma_device, out: *mut c_void, _: *const c_void, frames: u32) {
            // SAFETY: the device has the format that is asked for below, and the feed to itself.
            unsafe {
                let out = std::slice::from_raw_parts_mut(out.cast(), (frames * CHANNELS) as usize);
                (*(*device).pUserData.cast::<Feed>()).fill(out);
            }
        }
        let place = Box::into_raw(Box::<ma_device>::new_zeroed());
        // SAFETY: the device stays in that place until it is dropped, and is whole once the call has succeeded.
        unsafe {
            let mut config = ma_device_config_init(ma_device_type_ma_device_type_playback);
            config.playback.format = ma_format_ma_format_f32;
            config.playback.channels = CHANNELS;
            config.sampleRate = RATE as u32;
            config.dataCallback = Some(fill);
            config.pUserData = std::ptr::from_mut(feed).cast();
            let (backends, count) = (BACKENDS.as_ptr(), BACKENDS.len() as u32);
            if ma_device_init_ex(backends, count, std::ptr::null(), &config, place.cast()) != ma_result_MA_SUCCESS {
                drop(Box::from_raw(place));
                return None;
            }
            ma_device_start(place.cast());
        }
        Some(Self(place.cast(), std::marker::PhantomData))
    }

    fn is_playing(&self) -> bool {
        // SAFETY: the device is open, and any thread may ask this.
        unsafe { ma_device_is_started(self.0) != 0 }
    }
}

impl Drop for Device<'_> {
    fn drop(&mut self) {
        // SAFETY: it is closed once, which ends its thread, and `start` took the place from a box.
        unsafe {
            ma_device_uninit(self.0);
            drop(Box::from_raw(self.0));
        }
    }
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

//! miniaudio's decoders. Its safe wrapper, maudio, doesn't compile with MinGW.

use maudio_sys::ffi::*;
use std::marker::PhantomData;

/// Boxed, because it points to itself. It reads from the file's bytes as it goes.
pub struct Decoder<'a>(Box<ma_decoder>, PhantomData<&'a [u8]>);

impl<'a> Decoder<'a> {
    /// It gives one channel or two.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        const AS_IN_FILE: u32 = 0;
        let own = Self::with_channels(bytes, AS_IN_FILE)?;
        if own.channels() > 2 { Self::with_channels(bytes, 2) } else { Some(own) }
    }

    fn with_channels(bytes: &'a [u8], channels: u32) -> Option<Self> {
        let mut place = Box::<ma_decoder>::new_zeroed();
        // SAFETY: the bytes outlive the decoder, which is whole once the call has succeeded.
        unsafe {
            let config = ma_decoder_config_init(ma_format_ma_format_s16, channels, 0);
            let result = ma_decoder_init_memory(bytes.as_ptr().cast(), bytes.len(), &config, place.as_mut_ptr());
            (result == ma_result_MA_SUCCESS).then(|| Self(place.assume_init(), PhantomData))
        }
    }

    pub fn channels(&self) -> usize {
        self.0.outputChannels.max(1) as usize
    }

    pub fn rate(&self) -> u32 {
        self.0.outputSampleRate
    }

    /// Gives the number of samples, which is 0 at the end and where the file is damaged.
    pub fn read(&mut self, samples: &mut [i16]) -> usize {
        let (room, mut frames) = (samples.len() / self.channels(), 0);
        // SAFETY: the slice has room for that many frames.
        unsafe { ma_decoder_read_pcm_frames(&mut *self.0, samples.as_mut_ptr().cast(), room as u64, &mut frames) };
        frames as usize * self.channels()
    }
}

impl Drop for Decoder<'_> {
    fn drop(&mut self) {
        // SAFETY: it is closed once.
        unsafe { ma_decoder_uninit(&mut *self.0) };
    }
}

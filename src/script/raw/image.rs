//! A copy of a running script, from which the same script can be put back to that moment.

use super::arena::Image;
use crate::script::host::HostImage;
use crate::script::{Fault, Script};
use std::rc::Rc;

pub struct ScriptImage {
    script: Rc<Script>,
    heap: Image,
    host: HostImage,
}

impl ScriptImage {
    /// It must be taken between ticks. It shares what it can with an `earlier` one.
    pub fn of(script: &Rc<Script>, earlier: Option<&Self>) -> Self {
        let heap = script.heap.copy(earlier.map(|earlier| &earlier.heap));
        Self { script: script.clone(), heap, host: script.host.copy() }
    }

    /// Puts the script back in place, between ticks. Whoever else has that script finds it changed.
    pub fn restore(&self) -> Result<(), Fault> {
        let Script { heap, host, .. } = &*self.script;
        // SAFETY: the image is of this heap. No binding takes or restores an image, so no Lua code is running.
        match unsafe { heap.restore(&self.heap, || host.restore(&self.host)) } {
            true => Ok(()),
            false => Err(Fault::in_file(&host.files.source.shown, "there is not enough memory to go back")),
        }
    }

    /// About how much memory it keeps alive that a `later` one doesn't.
    pub fn bytes_apart_from(&self, later: Option<&Self>) -> usize {
        let HostImage { scene, drawing, tombstones, .. } = &self.host;
        self.heap.bytes_apart_from(later.map(|later| &later.heap))
            + scene.bytes()
            + scene.land_bytes_apart_from(later.map(|later| &later.host.scene))
            + drawing.bytes()
            + tombstones.bytes
    }
}

//! What minifb can't do on X11: hear a click that falls between two polls, and resize its window.
//!
//! Only one client may listen to a window's buttons, so minifb's connection hands them over to one of our own.

use super::screen::Click;
use crate::input::Button;
use glam::DVec2;
use raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use x11_dl::xlib::{self, Display, Xlib};

pub struct Native {
    library: Xlib,
    display: *mut Display,
    window: xlib::Window,
}

impl Native {
    /// It must be dropped before the window is.
    pub fn of(window: &minifb::Window) -> Option<Self> {
        let RawDisplayHandle::Xlib(theirs) = window.display_handle().ok()?.as_raw() else { return None };
        let (library, theirs, window) =
            (Xlib::open().ok()?, theirs.display?.as_ptr().cast(), window.get_window_handle());
        let others = xlib::StructureNotifyMask | xlib::KeyPressMask | xlib::KeyReleaseMask | xlib::FocusChangeMask;
        let window = window.addr() as xlib::Window;
        // SAFETY: both connections and the window are open, and all are used on this thread alone.
        unsafe {
            let display = std::ptr::NonNull::new((library.XOpenDisplay)(std::ptr::null()))?.as_ptr();
            (library.XSelectInput)(theirs, window, others);
            (library.XSync)(theirs, xlib::False);
            (library.XSelectInput)(display, window, xlib::ButtonPressMask | xlib::ButtonReleaseMask);
            (library.XSync)(display, xlib::False);
            Some(Self { library, display, window })
        }
    }

    /// The next use of a button or the wheel, and where the pointer was.
    pub fn next_click(&self) -> Option<(DVec2, Click)> {
        loop {
            // SAFETY: the connection is open, and an event of these types is a button's.
            let event = unsafe {
                let mut event: xlib::XEvent = std::mem::zeroed();
                let buttons = xlib::ButtonPressMask | xlib::ButtonReleaseMask;
                ((self.library.XCheckMaskEvent)(self.display, buttons, &mut event) != 0).then_some(event.button)?
            };
            let click = match (event.button, event.type_ == xlib::ButtonPress) {
                (xlib::Button1, is_down) => Click::Button(Button::Left, is_down),
                (xlib::Button2, is_down) => Click::Button(Button::Middle, is_down),
                (xlib::Button3, is_down) => Click::Button(Button::Right, is_down),
                (xlib::Button4, true) => Click::Wheel(1.0),
                (xlib::Button5, true) => Click::Wheel(-1.0),
                _ => continue,
            };
            return Some((DVec2::new(event.x.into(), event.y.into()), click));
        }
    }

    pub fn resize(&self, size: DVec2) {
        // SAFETY: the connection and the window are open.
        unsafe {
            (self.library.XResizeWindow)(self.display, self.window, size.x as u32, size.y as u32);
            (self.library.XFlush)(self.display);
        }
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        // SAFETY: it is closed once.
        unsafe { (self.library.XCloseDisplay)(self.display) };
    }
}

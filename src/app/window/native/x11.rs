//! On X11, a connection of our own hears the window's buttons and keys.
//!
//! Only one client may listen to a window's buttons, so minifb's connection hands them over.

use super::{Gesture, struck};
use crate::input::{Button, Key};
use glam::DVec2;
use keycode::KeyMapping;
use raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use std::cell::Cell;
use std::ptr::null_mut;
use x11_dl::keysym::*;
use x11_dl::xlib::{self, Display, Xlib};

const HEARD: std::ffi::c_long =
    xlib::ButtonPressMask | xlib::ButtonReleaseMask | xlib::KeyPressMask | xlib::KeyReleaseMask;

/// The keys that type nothing go by their symbols, since users remap them, and some servers number them in their own way.
#[rustfmt::skip]
const SYMBOLS: &[(u32, &str)] = &[
    (XK_Return, "enter"), (XK_Escape, "escape"), (XK_Tab, "tab"), (XK_BackSpace, "backspace"), (XK_Delete, "delete"),
    (XK_Insert, "insert"), (XK_Home, "home"), (XK_End, "end"), (XK_Page_Up, "page_up"), (XK_Page_Down, "page_down"),
    (XK_Left, "left"), (XK_Right, "right"), (XK_Up, "up"), (XK_Down, "down"),
    (XK_Shift_L, "left_shift"), (XK_Shift_R, "right_shift"), (XK_Control_L, "left_ctrl"), (XK_Control_R, "right_ctrl"),
    (XK_Alt_L, "left_alt"), (XK_Alt_R, "right_alt"), (XK_Super_L, "left_super"), (XK_Super_R, "right_super"),
    (XK_Caps_Lock, "caps_lock"), (XK_Pause, "pause"), (XK_Menu, "menu"), (XK_KP_Enter, "numpad_enter"), (XK_KP_Divide, "numpad_slash"),
];

/// Sees to the two states of a display on which minifb crashes. With no display at all, minifb says so itself.
pub fn prepare() -> Result<(), String> {
    let Ok(library) = Xlib::open() else { return Ok(()) };
    // SAFETY: the connection and the input method are each used while they are open, and closed once.
    unsafe {
        (library.XInitThreads)();
        let display = (library.XOpenDisplay)(std::ptr::null());
        if display.is_null() {
            return Ok(());
        }
        let depth = (library.XDefaultDepth)(display, (library.XDefaultScreen)(display));
        (library.XSetLocaleModifiers)(c"".as_ptr());
        let method = (library.XOpenIM)(display, null_mut(), null_mut(), null_mut());
        if method.is_null() {
            // XMODIFIERS names an input method that isn't running, and minifb has Xlib read it again. glibc replaces the
            // value of a variable that exists in one store, and frees nothing, so another thread may read it meanwhile.
            if std::env::var_os("XMODIFIERS").is_some() {
                std::env::set_var("XMODIFIERS", "@im=none");
            }
        } else {
            (library.XCloseIM)(method);
        }
        (library.XCloseDisplay)(display);
        if depth < 24 {
            Err(format!("can't open a window: the display has {depth}-bit colour, and Carom needs 24"))
        } else {
            Ok(())
        }
    }
}

thread_local! {
    static LAST_WORK: Cell<Option<Box<dyn FnOnce()>>> = const { Cell::new(None) };
}

/// When the display goes away, Xlib ends the process from inside whichever call notices. This does `work` before that.
pub fn when_display_is_lost(work: impl FnOnce() + 'static) {
    extern "C" fn handle(_: *mut Display) -> std::ffi::c_int {
        LAST_WORK.take().into_iter().for_each(|work| work());
        std::process::exit(1)
    }
    LAST_WORK.set(Some(Box::new(work)));
    if let Ok(library) = Xlib::open() {
        // SAFETY: the handler makes no call of Xlib's, and doesn't return.
        unsafe { (library.XSetIOErrorHandler)(Some(handle)) };
    }
}

pub struct Native {
    library: Xlib,
    display: *mut Display,
    window: xlib::Window,
}

impl Native {
    pub const RESIZES: bool = true;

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
            (library.XSelectInput)(display, window, HEARD);
            // A key that is held then repeats with no release between.
            (library.XkbSetDetectableAutoRepeat)(display, xlib::True, null_mut());
            (library.XSync)(display, xlib::False);
            Some(Self { library, display, window })
        }
    }

    /// Those since the last call.
    pub fn gestures(&mut self, _: &minifb::Window) -> Vec<Gesture> {
        let mut gestures = Vec::new();
        // SAFETY: the connection is open, and each event is read as the type that it has.
        unsafe {
            while (self.library.XPending)(self.display) > 0 {
                let mut event: xlib::XEvent = std::mem::zeroed();
                (self.library.XNextEvent)(self.display, &mut event);
                match event.get_type() {
                    xlib::ButtonPress | xlib::ButtonRelease => gestures.extend(click(&event.button)),
                    xlib::KeyPress | xlib::KeyRelease => {
                        gestures.extend(stroke((self.library.XLookupKeysym)(&mut event.key, 0) as u32, &event.key))
                    }
                    xlib::MappingNotify => _ = (self.library.XRefreshKeyboardMapping)(&mut event.mapping),
                    _ => {}
                }
            }
        }
        gestures
    }

    /// It asks the window manager, as the EWMH specification says.
    pub fn set_fullscreen(&mut self, is_on: bool) {
        let (library, display) = (&self.library, self.display);
        // SAFETY: the connection and the window are open, and the event has the type that it says.
        unsafe {
            let atom = |name: &std::ffi::CStr| (library.XInternAtom)(display, name.as_ptr(), xlib::False);
            // The last number says that an application asks.
            let data = [is_on.into(), atom(c"_NET_WM_STATE_FULLSCREEN") as std::ffi::c_long, 0, 1, 0].into();
            let (type_, window, message_type) = (xlib::ClientMessage, self.window, atom(c"_NET_WM_STATE"));
            let message =
                xlib::XClientMessageEvent { type_, window, message_type, format: 32, data, ..std::mem::zeroed() };
            let mask = xlib::SubstructureRedirectMask | xlib::SubstructureNotifyMask;
            (library.XSendEvent)(
                display,
                (library.XDefaultRootWindow)(display),
                xlib::False,
                mask,
                &mut message.into(),
            );
            (library.XFlush)(display);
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

fn click(event: &xlib::XButtonEvent) -> Option<Gesture> {
    let point = DVec2::new(event.x.into(), event.y.into());
    Some(match (event.button, event.type_ == xlib::ButtonPress) {
        (xlib::Button1, is_down) => Gesture::Button(point, Button::Left, is_down),
        (xlib::Button2, is_down) => Gesture::Button(point, Button::Middle, is_down),
        (xlib::Button3, is_down) => Gesture::Button(point, Button::Right, is_down),
        (xlib::Button4, true) => Gesture::Wheel(point, 1.0),
        (xlib::Button5, true) => Gesture::Wheel(point, -1.0),
        _ => return None,
    })
}

/// `symbol` is the key's without Shift. That of a letter of ASCII is its code.
fn stroke(symbol: u32, event: &xlib::XKeyEvent) -> Vec<Gesture> {
    let is_down = event.type_ == xlib::KeyPress;
    let name = match symbol {
        XK_F1..=XK_F12 => Some(format!("f{}", symbol - XK_F1 + 1)),
        _ => SYMBOLS.iter().find(|(known, _)| *known == symbol).map(|(_, name)| name.to_string()),
    };
    match name.and_then(|name| Key::named(&name).ok()) {
        Some(key) => vec![Gesture::Key(key, is_down)],
        None => struck(char::from_u32(symbol), KeyMapping::Xkb(event.keycode as u16), is_down).collect(),
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        // SAFETY: it is closed once.
        unsafe { (self.library.XCloseDisplay)(self.display) };
    }
}

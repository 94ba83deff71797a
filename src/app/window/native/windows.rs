//! On Windows, a procedure of our own hears the window's messages before minifb's does.

use super::{Gesture, struck};
use crate::input::Button;
use glam::DVec2;
use keycode::KeyMapping;
use std::cell::{Cell, RefCell};
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, RECT, WPARAM};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
use windows_sys::Win32::UI::Shell::{DefSubclassProc, SetWindowSubclass};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

thread_local! {
    static GESTURES: RefCell<Vec<Gesture>> = const { RefCell::new(Vec::new()) };
    static POINTER: Cell<DVec2> = const { Cell::new(DVec2::ZERO) };
    /// A bit for each button that is down.
    static HELD: Cell<u128> = const { Cell::new(0) };
}

pub fn prepare() -> Result<(), String> {
    Ok(())
}

pub struct Native(HWND);

impl Native {
    pub const RESIZES: bool = true;

    pub fn of(window: &minifb::Window) -> Option<Self> {
        let window = window.get_window_handle();
        // SAFETY: the window is open, and belongs to this thread.
        (unsafe { SetWindowSubclass(window, Some(listen), 0, 0) } != 0).then_some(Self(window))
    }

    pub fn gestures(&mut self, _: &minifb::Window) -> Vec<Gesture> {
        GESTURES.take()
    }

    /// A window with no frame that is maximized covers the whole screen.
    pub fn set_fullscreen(&mut self, is_on: bool) {
        // SAFETY: the window is open.
        unsafe {
            let style = GetWindowLongW(self.0, GWL_STYLE) as u32;
            SetWindowLongW(
                self.0,
                GWL_STYLE,
                if is_on { style & !WS_OVERLAPPEDWINDOW } else { style | WS_OVERLAPPEDWINDOW } as i32,
            );
            ShowWindow(self.0, if is_on { SW_MAXIMIZE } else { SW_RESTORE });
        }
    }

    pub fn resize(&self, size: DVec2) {
        let mut outer = RECT { left: 0, top: 0, right: size.x as i32, bottom: size.y as i32 };
        // SAFETY: the window is open.
        unsafe {
            AdjustWindowRect(&mut outer, GetWindowLongW(self.0, GWL_STYLE) as u32, 0);
            let (width, height) = (outer.right - outer.left, outer.bottom - outer.top);
            SetWindowPos(self.0, std::ptr::null_mut(), 0, 0, width, height, SWP_NOMOVE | SWP_NOZORDER | SWP_NOACTIVATE);
        }
    }
}

unsafe extern "system" fn listen(window: HWND, message: u32, w: WPARAM, l: LPARAM, _: usize, _: usize) -> LRESULT {
    let tell = |gesture: Gesture| GESTURES.with_borrow_mut(|gestures| gestures.push(gesture));
    let point = DVec2::new((l as i16).into(), ((l >> 16) as i16).into());
    // SAFETY: Windows calls this on the window's thread, while the window is open.
    unsafe {
        let click = |button: Button, is_down: bool| {
            tell(Gesture::Button(point, button, is_down));
            HELD.set(if is_down { HELD.get() | button.bit() } else { HELD.get() & !button.bit() });
            // The capture brings a release outside the window here too.
            if HELD.get() == 0 {
                ReleaseCapture();
            } else {
                SetCapture(window);
            }
        };
        match message {
            WM_MOUSEMOVE => POINTER.set(point),
            WM_LBUTTONDOWN | WM_LBUTTONUP => click(Button::Left, message == WM_LBUTTONDOWN),
            WM_RBUTTONDOWN | WM_RBUTTONUP => click(Button::Right, message == WM_RBUTTONDOWN),
            WM_MBUTTONDOWN | WM_MBUTTONUP => click(Button::Middle, message == WM_MBUTTONDOWN),
            WM_CAPTURECHANGED if l != window as LPARAM => {
                let held = HELD.take();
                let lost = Button::ALL.into_iter().filter(|button| held & button.bit() != 0);
                lost.for_each(|button| tell(Gesture::Button(POINTER.get(), button, false)));
            }
            WM_MOUSEWHEEL => tell(Gesture::Wheel(POINTER.get(), f64::from((w >> 16) as i16) / f64::from(WHEEL_DELTA))),
            // minifb keeps Alt+F4 from the system.
            WM_SYSKEYDOWN if w == usize::from(VK_F4) => return DefWindowProcW(window, message, w, l),
            WM_KEYDOWN | WM_SYSKEYDOWN | WM_KEYUP | WM_SYSKEYUP => {
                let (scan_code, is_extended) = ((l >> 16) as u16 & 0xff, l >> 24 & 1 == 1);
                let code = KeyMapping::Win(scan_code | if is_extended { 0xe000 } else { 0 });
                let types = char::from_u32(MapVirtualKeyW(w as u32, MAPVK_VK_TO_CHAR) & 0xffff);
                struck(types, code, matches!(message, WM_KEYDOWN | WM_SYSKEYDOWN)).for_each(tell);
            }
            _ => {}
        }
        DefSubclassProc(window, message, w, l)
    }
}

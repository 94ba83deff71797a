//! The window itself. It polls and presents, and so stays alive whatever a scene does.

use super::Message;
use super::easel::{Easel, Wishes};
#[cfg(target_os = "linux")]
use super::x11::Native;
use crate::input::{Button, Key, KeySet};
use glam::DVec2;
use minifb::{MouseButton, MouseMode, ScaleMode, Window, WindowOptions};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

/// Except on X11, a click that falls between two polls is lost, so they must be closer than the shortest click.
const POLL: Duration = Duration::from_millis(2);
/// While the scene is still and so is the pointer.
const LAZY_POLL: Duration = Duration::from_millis(25);
const POINTER_REST: Duration = Duration::from_millis(700);
/// minifb doesn't redraw what another window has uncovered.
const REFRESH: Duration = Duration::from_millis(500);
/// Except on X11, a window can't be resized, only replaced. This is the least time between two changes of size.
const LEAST_LIFE: Duration = Duration::from_millis(200);
/// What minifb reports for one notch of the wheel.
const NOTCH: f64 = if cfg!(windows) {
    12.0
} else if cfg!(target_os = "macos") {
    1.0
} else {
    2.0
};

pub enum Click {
    Button(Button, bool),
    Wheel(f64),
}

/// Elsewhere there is only minifb.
#[cfg(not(target_os = "linux"))]
enum Native {}

#[cfg(not(target_os = "linux"))]
impl Native {
    fn of(_: &Window) -> Option<Self> {
        None
    }

    fn next_click(&self) -> Option<(DVec2, Click)> {
        match *self {}
    }

    fn resize(&self, _: DVec2) {}
}

/// Until the user closes the window, or the run `is_over`.
pub fn run(easel: &Easel, post: &Sender<Message>, is_over: impl Fn() -> bool) -> Result<(), String> {
    let (mut screen, mut picture, mut presented) = (None::<Screen>, None, Instant::now());
    while !is_over() {
        let is_lazy =
            screen.as_ref().is_some_and(|screen| screen.wishes.is_still && screen.stirred.elapsed() > POINTER_REST);
        let (mut is_new, Some(wishes)) = easel.swap(&mut picture, if is_lazy { LAZY_POLL } else { POLL }) else {
            continue;
        };
        if screen
            .as_ref()
            .is_none_or(|screen| screen.wishes.size != wishes.size && screen.opened.elapsed() > LEAST_LIFE)
        {
            match &mut screen {
                Some(Screen { native: Some(native), wishes: own, opened, .. }) => {
                    native.resize(wishes.size);
                    (own.size, *opened) = (wishes.size, Instant::now());
                }
                old => {
                    old.iter_mut().for_each(|old| old.let_go(post));
                    *old = Some(Screen::open(&wishes, old.as_ref().map(|old| old.window.get_position()))?);
                }
            }
            is_new = true;
        }
        let Some(screen) = &mut screen else { continue };
        if screen.wishes.title != wishes.title {
            screen.window.set_title(&wishes.title);
        }
        screen.wishes = Wishes { size: screen.wishes.size, ..wishes };
        match picture.as_ref().filter(|_| is_new || presented.elapsed() > REFRESH) {
            Some(picture) => {
                let result = screen.window.update_with_buffer(&picture.pixels, picture.width, picture.height);
                result.map_err(|error| format!("can't draw in the window: {error}"))?;
                presented = Instant::now();
            }
            None => screen.window.update(),
        }
        if !screen.window.is_open() {
            break;
        }
        screen.report(post);
    }
    Ok(())
}

#[derive(Clone, Default)]
struct KeyLog(Rc<RefCell<Vec<(minifb::Key, bool)>>>);

impl minifb::InputCallback for KeyLog {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: minifb::Key, is_down: bool) {
        self.0.borrow_mut().push((key, is_down));
    }
}

struct Screen {
    /// Before the window, so that it is dropped first.
    native: Option<Native>,
    window: Window,
    wishes: Wishes,
    opened: Instant,
    log: KeyLog,
    // What the session has been told.
    size: DVec2,
    pointer: Option<DVec2>,
    buttons: [bool; 3],
    keys: Vec<Key>,
    was_active: bool,
    /// When the pointer last moved or clicked.
    stirred: Instant,
}

impl Screen {
    fn open(wishes: &Wishes, place: Option<(isize, isize)>) -> Result<Self, String> {
        let options = WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..WindowOptions::default() };
        let mut window = Window::new(&wishes.title, wishes.size.x as usize, wishes.size.y as usize, options).map_err(|error| {
            format!("can't open a window ({error:?}). With no display, run a scene with --headless, and see it with --screenshot or --gif")
        })?;
        let (log, now) = (KeyLog::default(), Instant::now());
        window.set_target_fps(0);
        window.set_input_callback(Box::new(log.clone()));
        place.into_iter().for_each(|(x, y)| window.set_position(x, y));
        let (wishes, size) = (wishes.clone(), DVec2::ZERO);
        Ok(Self {
            native: Native::of(&window),
            window,
            wishes,
            opened: now,
            log,
            size,
            pointer: None,
            buttons: [false; 3],
            keys: Vec::new(),
            was_active: false,
            stirred: now,
        })
    }

    fn let_go(&mut self, post: &Sender<Message>) {
        self.keys.drain(..).for_each(|key| _ = post.send(Message::Key(key, false)));
        for (button, is_down) in Button::ALL.into_iter().zip(&mut self.buttons) {
            if std::mem::take(is_down) {
                _ = post.send(Message::Button(button, false));
            }
        }
    }

    fn point(&mut self, at: DVec2, post: &Sender<Message>) {
        if self.pointer.replace(at) != Some(at) {
            self.stirred = Instant::now();
            _ = post.send(Message::Pointer(at));
        }
    }

    /// Those since the last poll, each with where the pointer was.
    fn clicks(&self, pointer: DVec2) -> Vec<(DVec2, Click)> {
        if let Some(native) = &self.native {
            return std::iter::from_fn(|| native.next_click()).collect();
        }
        let now =
            [MouseButton::Left, MouseButton::Right, MouseButton::Middle].map(|own| self.window.get_mouse_down(own));
        let changed =
            Button::ALL.into_iter().zip(now).filter(|(button, is_down)| self.buttons[*button as usize] != *is_down);
        let turn = self.window.get_scroll_wheel().filter(|(_, turn)| *turn != 0.0);
        let wheel = turn.map(|(_, turn)| Click::Wheel(f64::from(turn) / NOTCH));
        changed
            .map(|(button, is_down)| Click::Button(button, is_down))
            .chain(wheel)
            .map(|click| (pointer, click))
            .collect()
    }

    fn report(&mut self, post: &Sender<Message>) {
        let send = |message: Message| _ = post.send(message);
        let (width, height) = self.window.get_size();
        let size = DVec2::new(width as f64, height as f64).max(DVec2::ONE);
        if std::mem::replace(&mut self.size, size) != size {
            send(Message::Sized(size));
        }
        let pointer = self.window.get_unscaled_mouse_pos(MouseMode::Pass).map(|(x, y)| DVec2::new(x.into(), y.into()));
        let clicks = self.clicks(pointer.unwrap_or_default());
        let matters =
            |at: &DVec2| self.buttons.contains(&true) || (at.cmpge(DVec2::ZERO).all() && at.cmplt(size).all());
        if let Some(at) = pointer.filter(|at| clicks.is_empty() && matters(at)) {
            self.point(at, post);
        }
        for (at, click) in clicks {
            self.point(at, post);
            self.stirred = Instant::now();
            send(match click {
                Click::Wheel(notches) => Message::Wheel(notches),
                Click::Button(button, is_down) => {
                    self.buttons[button as usize] = is_down;
                    Message::Button(button, is_down)
                }
            });
        }
        for (key, is_down) in self.log.0.take().into_iter().filter_map(|(key, is_down)| Some((our_key(key)?, is_down)))
        {
            // A key that is held repeats.
            if self.keys.contains(&key) != is_down {
                if is_down {
                    self.keys.push(key)
                } else {
                    self.keys.retain(|other| *other != key)
                }
                send(Message::Key(key, is_down));
            }
        }
        // A key's release goes to whichever window has the focus by then.
        let is_active = self.window.is_active();
        if std::mem::replace(&mut self.was_active, is_active) && !is_active {
            self.keys.drain(..).for_each(|key| send(Message::Key(key, false)));
        }
    }
}

/// minifb's names are ours, but for their case and underscores.
fn our_key(key: minifb::Key) -> Option<Key> {
    let theirs = format!("{key:?}");
    let is_single = |name: &&str| KeySet::named(name).is_ok_and(|set| set.0.is_power_of_two());
    let name = Key::names().find(|name| name.replace('_', "").eq_ignore_ascii_case(theirs.trim_start_matches("Key")));
    Key::named(name.filter(is_single)?).ok()
}

#[cfg(test)]
mod tests {
    use super::our_key;
    use minifb::Key::*;

    #[test]
    fn each_family_of_keys_has_our_name() {
        let keys = [Key1, K, F10, LeftShift, PageUp, NumPad7, NumPadEnter, RightBracket, Left, Unknown];
        let names = ["1", "k", "f10", "left_shift", "page_up", "numpad_7", "numpad_enter", "right_bracket", "left", ""];
        assert_eq!(keys.map(|key| our_key(key).map_or("", |key| key.name())), names);
    }
}

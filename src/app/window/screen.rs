//! The window itself. It polls and presents, and so stays alive whatever a scene does.

use super::Message;
use super::native::{self, Gesture, Native};
use super::swap_chain::{SwapChain, Wishes};
use crate::input::{Button, Key};
use glam::DVec2;
use minifb::{MouseMode, ScaleMode, Window, WindowOptions};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

/// Where minifb is polled, a click that falls between two polls is lost, so they must be closer than the shortest click.
const POLL: Duration = Duration::from_millis(2);
/// While the scene is still and so is the pointer.
const LAZY_POLL: Duration = Duration::from_millis(25);
const POINTER_REST: Duration = Duration::from_millis(700);
/// minifb doesn't redraw what another window has uncovered.
const REFRESH: Duration = Duration::from_millis(500);
/// Where minifb is polled, a window can't be resized, only replaced. This is the least time between two changes of size.
const LEAST_LIFE: Duration = Duration::from_millis(200);

/// Until the user closes the window, or the run `is_over`.
pub fn run(swap_chain: &SwapChain, post: &Sender<Message>, is_over: impl Fn() -> bool) -> Result<(), String> {
    let (mut screen, mut picture, mut presented) = (None::<Screen>, None, Instant::now());
    while !is_over() {
        let is_lazy =
            screen.as_ref().is_some_and(|screen| screen.wishes.is_still && screen.stirred.elapsed() > POINTER_REST);
        let (mut is_new, Some(wishes)) = swap_chain.swap(&mut picture, if is_lazy { LAZY_POLL } else { POLL }) else {
            continue;
        };
        if screen
            .as_ref()
            .is_none_or(|screen| screen.wishes.size != wishes.size && screen.opened.elapsed() > LEAST_LIFE)
        {
            match &mut screen {
                Some(Screen { native, wishes: own, opened, .. }) if Native::RESIZES => {
                    native.resize(wishes.size);
                    (own.size, *opened) = (wishes.size, Instant::now());
                }
                old => {
                    old.iter_mut().for_each(|old| old.let_go(post));
                    *old = Some(Screen::open(&wishes, old.as_ref().map(|old| old.window.get_position()), post)?);
                }
            }
            is_new = true;
        }
        let Some(screen) = &mut screen else { continue };
        if screen.wishes.title != wishes.title {
            screen.window.set_title(&wishes.title);
        }
        if screen.wishes.is_fullscreen != wishes.is_fullscreen {
            screen.native.set_fullscreen(wishes.is_fullscreen);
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

/// Passes on what the system makes of the keys, with its layout and its dead keys.
struct TextInput(Sender<Message>);

impl minifb::InputCallback for TextInput {
    fn add_char(&mut self, code: u32) {
        char::from_u32(code).into_iter().for_each(|letter| _ = self.0.send(Message::Text(letter)));
    }
}

struct Screen {
    /// Before the window, so that it is dropped first.
    native: Native,
    window: Window,
    wishes: Wishes,
    opened: Instant,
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
    fn open(wishes: &Wishes, place: Option<(isize, isize)>, post: &Sender<Message>) -> Result<Self, String> {
        native::prepare()?;
        let options = WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..WindowOptions::default() };
        let mut window = Window::new(&wishes.title, wishes.size.x as usize, wishes.size.y as usize, options).map_err(|error| {
            format!("can't open a window ({error:?}). With no display, run a scene with --headless, and see it with --screenshot or --gif")
        })?;
        let now = Instant::now();
        window.set_target_fps(0);
        window.set_input_callback(Box::new(TextInput(post.clone())));
        place.into_iter().for_each(|(x, y)| window.set_position(x, y));
        let (wishes, size) = (Wishes { is_fullscreen: false, ..wishes.clone() }, DVec2::ZERO);
        Ok(Self {
            native: Native::of(&window).ok_or("can't listen to the window's input")?,
            window,
            wishes,
            opened: now,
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

    fn pass_on(&mut self, gesture: Gesture, post: &Sender<Message>) {
        let message = match gesture {
            Gesture::Wheel(at, notches) => {
                self.point(at, post);
                Message::Wheel(notches)
            }
            Gesture::Button(at, button, is_down) => {
                self.point(at, post);
                self.buttons[button as usize] = is_down;
                Message::Button(button, is_down)
            }
            // A key that is held repeats.
            Gesture::Key(key, is_down) if self.keys.contains(&key) == is_down => return,
            Gesture::Key(key, is_down) => {
                self.keys.retain(|other| *other != key);
                self.keys.extend(is_down.then_some(key));
                Message::Key(key, is_down)
            }
        };
        self.stirred = Instant::now();
        _ = post.send(message);
    }

    fn report(&mut self, post: &Sender<Message>) {
        let send = |message: Message| _ = post.send(message);
        let (width, height) = self.window.get_size();
        let size = DVec2::new(width as f64, height as f64).max(DVec2::ONE);
        if std::mem::replace(&mut self.size, size) != size {
            send(Message::Sized(size));
        }
        let pointer = self.window.get_unscaled_mouse_pos(MouseMode::Pass).map(|(x, y)| DVec2::new(x.into(), y.into()));
        let gestures = self.native.gestures(&self.window);
        let has_clicks = gestures.iter().any(|gesture| !matches!(gesture, Gesture::Key(..)));
        let matters =
            |at: &DVec2| self.buttons.contains(&true) || (at.cmpge(DVec2::ZERO).all() && at.cmplt(size).all());
        if let Some(at) = pointer.filter(|at| !has_clicks && matters(at)) {
            self.point(at, post);
        }
        gestures.into_iter().for_each(|gesture| self.pass_on(gesture, post));
        // A key's release goes to whichever window has the focus by then.
        // On macOS, minifb 0.29 has the answer the wrong way round.
        let is_active = self.window.is_active() != cfg!(target_os = "macos");
        if std::mem::replace(&mut self.was_active, is_active) && !is_active {
            self.keys.drain(..).for_each(|key| send(Message::Key(key, false)));
        }
    }
}

//! The menu of bundled scenes, whose thumbnails the engine draws while it is up.

use super::swap_chain::Wishes;
use super::{Message, Stage};
use crate::app::frame_writer::render;
use crate::app::{check, console};
use crate::files::{Files, Source, bundled};
use crate::frame::Projection;
use crate::input::Button;
use crate::picture::Picture;
use crate::view::Show;
use crate::view::overlay::menu::{self, COLUMNS, Card, SIZE, THUMBNAIL, THUMBNAIL_TICKS};
use std::sync::Arc;
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Menu {
    cards: Vec<Card>,
    /// How many thumbnails have been tried.
    drawn: usize,
    chosen: usize,
}

impl Menu {
    /// `None` if the window is closed instead.
    pub fn choose(&mut self, stage: &mut Stage) -> Option<Source> {
        let scenes = bundled::scenes();
        self.cards.extend(scenes[self.cards.len()..].iter().map(|scene| Card {
            name: scene.name,
            about: scene.about(),
            thumbnail: None,
        }));
        let (mut is_stale, mut hovered) = (true, None);
        while !console::is_stopping() {
            let window = stage.size.unwrap_or(SIZE);
            if std::mem::take(&mut is_stale) {
                let show = Show { size: window, ..Show::plain(Arc::new(menu::frame(&self.cards, self.chosen))) };
                stage.swap_chain.show(Arc::new(show), Wishes::new("Carom", SIZE, false), TIMEOUT);
            }
            let undrawn = scenes.get(self.drawn).filter(|_| stage.size.is_some());
            let Ok(message) = stage.inbox.recv_timeout(Duration::from_millis(if undrawn.is_some() { 0 } else { 100 }))
            else {
                if let Some(scene) = undrawn {
                    self.cards[self.drawn].thumbnail = thumbnail(scene.source()).map(Arc::new);
                    (self.drawn, is_stale) = (self.drawn + 1, true);
                }
                continue;
            };
            let (before, count) = (self.chosen, scenes.len());
            match message {
                Message::Closed => break,
                Message::Sized(size) => (stage.size, is_stale) = (Some(size), true),
                Message::Pointer(pointer) => {
                    hovered = menu::card_at(count, Projection::fitting(SIZE, window).undo(pointer));
                    self.chosen = hovered.unwrap_or(self.chosen);
                }
                Message::Button(Button::Left, false) if hovered.is_some() => return Some(scenes[hovered?].source()),
                Message::Key(key, true) => match key.name() {
                    "enter" | "space" => return Some(scenes.get(self.chosen)?.source()),
                    "escape" => break,
                    "left" => self.chosen = self.chosen.saturating_sub(1),
                    "up" => self.chosen = self.chosen.checked_sub(COLUMNS).unwrap_or(self.chosen),
                    name @ ("right" | "down") => {
                        self.chosen =
                            (self.chosen + if name == "down" { COLUMNS } else { 1 }).min(count.saturating_sub(1))
                    }
                    _ => {}
                },
                _ => {}
            }
            is_stale |= self.chosen != before;
        }
        None
    }
}

fn thumbnail(source: Source) -> Option<Picture> {
    let frame = check::try_out(&Files::new(Arc::new(source)), THUMBNAIL_TICKS, |runner| runner.frame()).ok()?;
    render(&Show { size: 2.0 * THUMBNAIL, ..Show::plain(Arc::new(frame)) }, TIMEOUT).ok()
}

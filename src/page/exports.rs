//! The functions that `web/src/worker.ts` calls.

use super::{Page, Reply};
use std::cell::RefCell;

#[derive(Default)]
struct State {
    page: Page,
    inbox: Vec<u8>,
    reply: Reply,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// Gives room for the worker to write a content or a request in.
#[unsafe(no_mangle)]
extern "C" fn carom_inbox(length: usize) -> *mut u8 {
    STATE.with_borrow_mut(|state| {
        state.inbox = vec![0; length];
        state.inbox.as_mut_ptr()
    })
}

/// Keeps what is in the inbox as the next content.
#[unsafe(no_mangle)]
extern "C" fn carom_keep() {
    STATE.with_borrow_mut(|state| state.page.contents.push(std::mem::take(&mut state.inbox).into()));
}

/// Answers the request in the inbox. Gives the number of the reply's parts, of which the last is its JSON.
#[unsafe(no_mangle)]
extern "C" fn carom_answer() -> usize {
    STATE.with_borrow_mut(|State { page, inbox, reply }| {
        reply.parts.clear();
        *reply = page.answer(inbox);
        reply.parts.push(reply.json.to_string().into_bytes());
        reply.parts.len()
    })
}

#[unsafe(no_mangle)]
extern "C" fn carom_part_start(index: usize) -> *const u8 {
    STATE.with_borrow(|state| state.reply.parts[index].as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn carom_part_length(index: usize) -> usize {
    STATE.with_borrow(|state| state.reply.parts[index].len())
}

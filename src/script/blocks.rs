//! Memory for Lua. Small blocks that it frees are kept for its next requests, since a script makes and drops
//! thousands of vectors and tables in a tick, and the system's allocator takes longer over each than Lua does.

use std::alloc::{self, Layout};
use std::cell::Cell;

/// Sizes are rounded up to 8 more than a multiple of this, which is what common allocators give anyway.
const STEP: usize = 16;
const CLASSES: usize = 10;
const MOST_KEPT: usize = 1 << 17;

#[derive(Default)]
pub struct Blocks {
    /// For each small size, a chain of free blocks, each of which starts with the address of the next.
    spare: [Cell<*mut u8>; CLASSES],
    kept: Cell<usize>,
}

fn class_of(size: usize) -> usize {
    (size + STEP / 2 - 1) / STEP
}

fn layout_of(class: usize) -> Layout {
    Layout::from_size_align(class * STEP + STEP / 2, 8).expect("Lua's limit on memory keeps the size in range")
}

impl Blocks {
    /// Null if there is no memory.
    #[inline]
    pub fn take(&self, size: usize) -> *mut u8 {
        let class = class_of(size);
        // SAFETY: no layout is empty, and each block in a chain holds a link.
        unsafe {
            let Some(chain) = self.spare.get(class).filter(|chain| !chain.get().is_null()) else {
                return alloc::alloc(layout_of(class));
            };
            self.kept.set(self.kept.get() - 1);
            chain.replace(chain.get().cast::<*mut u8>().read())
        }
    }

    /// `block` must have come from here with that size, and must not be used again.
    #[inline]
    pub unsafe fn give_back(&self, block: *mut u8, size: usize) {
        // SAFETY: the smallest block has room for a link.
        unsafe {
            match self.spare.get(class_of(size)).filter(|_| self.kept.get() < MOST_KEPT) {
                Some(chain) => {
                    block.cast::<*mut u8>().write(chain.replace(block));
                    self.kept.set(self.kept.get() + 1);
                }
                None => alloc::dealloc(block, layout_of(class_of(size))),
            }
        }
    }

    /// As `give_back`, but the content moves to the block that it returns. If that is null, the old block stays.
    pub unsafe fn resize(&self, block: *mut u8, old: usize, new: usize) -> *mut u8 {
        // SAFETY: the block was allocated with the layout of its class.
        unsafe { alloc::realloc(block, layout_of(class_of(old)), layout_of(class_of(new)).size()) }
    }
}

impl Drop for Blocks {
    fn drop(&mut self) {
        for (class, chain) in self.spare.iter().enumerate() {
            while !chain.get().is_null() {
                let layout = layout_of(class);
                // SAFETY: it comes off this class's chain, and nothing else has it.
                unsafe { alloc::dealloc(self.take(layout.size()), layout) }
            }
        }
    }
}

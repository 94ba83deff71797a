//! Memory for one Lua state, in chunks that never move. All of it can be copied, and later put back in place.
//!
//! The allocator's own records lie in the arena too, so they go back with the rest.

use dlmalloc::Dlmalloc;
use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell, UnsafeCell};
use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;

/// Two images share each page of this many bytes that is the same in both.
const PAGE: usize = 16 << 10;
/// A new chunk has at least this many bytes, and an eighth of what the arena has.
const LEAST_CHUNK: usize = 128 << 10;
const CHUNK_ALIGNMENT: usize = 16;

/// Sizes are rounded up to 8 more than a multiple of this, which is what `dlmalloc` gives anyway.
const STEP: usize = 16;
const CLASSES: usize = 10;
const MOST_KEPT: usize = 1 << 17;
const BLOCK_ALIGNMENT: usize = 8;

unsafe extern "C" {
    /// Lua leaves padding unwritten, which Rust's own comparison of bytes may not read.
    fn memcmp(a: *const c_void, b: *const c_void, count: usize) -> c_int;
}

/// Its addresses stay reserved for as long as the arena or any image has it.
struct Chunk {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a chunk only owns its memory. That is read and written through the arena, which is not `Sync`.
unsafe impl Send for Chunk {}
unsafe impl Sync for Chunk {}

impl Chunk {
    fn new(size: usize) -> Option<Arc<Self>> {
        let layout = Layout::from_size_align(size.max(1), CHUNK_ALIGNMENT).ok()?;
        // SAFETY: the layout is not empty.
        Some(Arc::new(Self { start: NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?, layout }))
    }

    fn pages(&self) -> impl Iterator<Item = (*mut MaybeUninit<u8>, usize)> {
        let size = self.layout.size();
        (0..size).step_by(PAGE).map(move |at| (self.start.as_ptr().wrapping_add(at).cast(), PAGE.min(size - at)))
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

type Chunks = RefCell<Vec<Arc<Chunk>>>;
type Page = Arc<[MaybeUninit<u8>]>;

#[derive(Default)]
pub struct Arena {
    /// Boxed, because `Blocks` points to it.
    chunks: Box<Chunks>,
}

/// What an arena held at one moment.
pub struct Image(Vec<(Arc<Chunk>, Vec<Page>)>);

impl Image {
    fn pages_of(&self, chunk: &Arc<Chunk>) -> Option<&[Page]> {
        self.0.iter().find(|(own, _)| Arc::ptr_eq(own, chunk)).map(|(_, pages)| &pages[..])
    }

    /// The memory that it keeps alive, and a `later` image doesn't. With none, the arena itself is still in use.
    pub fn bytes_apart_from(&self, later: Option<&Image>) -> usize {
        let bytes = |(chunk, pages): &(Arc<Chunk>, Vec<Page>)| match later.map(|later| later.pages_of(chunk)) {
            None => chunk.layout.size(),
            Some(None) => 2 * chunk.layout.size(),
            Some(Some(theirs)) => pages
                .iter()
                .zip(theirs)
                .map(|(own, theirs)| if Arc::ptr_eq(own, theirs) { 16 } else { own.len() })
                .sum(),
        };
        self.0.iter().map(bytes).sum()
    }
}

impl Arena {
    /// Moves a value into the arena. It is never dropped.
    pub fn hold<T>(&self, value: T) -> Option<NonNull<T>> {
        const { assert!(align_of::<T>() <= CHUNK_ALIGNMENT) };
        let chunk = Chunk::new(size_of::<T>())?;
        let place = chunk.start.cast::<T>();
        // SAFETY: the new chunk has the room and the alignment.
        unsafe { place.write(value) };
        self.chunks.borrow_mut().push(chunk);
        Some(place)
    }

    /// The blocks must not be used after the arena is dropped.
    pub unsafe fn blocks(&self) -> Blocks {
        let mut large = Dlmalloc::new_with_allocator(Supply { chunks: &raw const *self.chunks, made: Cell::new(0) });
        // A growing table or string leaves whole chunks behind, which should go back to the system soon.
        large.set_max_release_check_rate(16);
        Blocks { spare: Default::default(), kept: Cell::new(0), large: UnsafeCell::new(large) }
    }

    pub fn copy(&self, earlier: Option<&Image>) -> Image {
        let copy = |chunk: &Arc<Chunk>| {
            let mut olds = earlier.and_then(|earlier| earlier.pages_of(chunk)).unwrap_or_default().iter();
            // SAFETY: each page is within the chunk, and nothing writes to it meanwhile.
            let page = |(start, size): (*mut MaybeUninit<u8>, usize)| unsafe {
                let same = olds.next().filter(|old| memcmp(old.as_ptr().cast(), start.cast(), size) == 0);
                same.cloned().unwrap_or_else(|| std::slice::from_raw_parts(start, size).into())
            };
            (chunk.clone(), chunk.pages().map(page).collect())
        };
        Image(self.chunks.borrow().iter().map(copy).collect())
    }

    /// The image must be of this arena, and nothing outside it may rely on what the arena holds now.
    pub unsafe fn restore(&self, image: &Image) {
        for (chunk, pages) in &image.0 {
            for ((start, size), page) in chunk.pages().zip(pages) {
                // SAFETY: the page was copied from there.
                unsafe { start.copy_from_nonoverlapping(page.as_ptr(), size) };
            }
        }
        self.chunks.replace(image.0.iter().map(|(chunk, _)| chunk.clone()).collect());
    }
}

/// Gives chunks to `dlmalloc`.
struct Supply {
    chunks: *const Chunks,
    made: Cell<u32>,
}

// SAFETY: it lies in the arena whose list it points to, and so goes to another thread only with that.
unsafe impl Send for Supply {}

impl Supply {
    fn chunks(&self) -> &Chunks {
        // SAFETY: see `Arena::blocks`.
        unsafe { &*self.chunks }
    }
}

// SAFETY: each region is a whole chunk of its own, which stays until `free` is asked for it.
unsafe impl dlmalloc::Allocator for Supply {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let mut chunks = self.chunks().borrow_mut();
        let total: usize = chunks.iter().map(|chunk| chunk.layout.size()).sum();
        let size = size.max(LEAST_CHUNK).max(total / 8).next_multiple_of(PAGE);
        let Some(chunk) = Chunk::new(size) else { return (null_mut(), 0, 0) };
        let start = chunk.start.as_ptr();
        chunks.push(chunk);
        // `dlmalloc` joins neighbours whose flags are equal. The lowest bit has a meaning of its own.
        (start, size, self.made.replace(self.made.get().wrapping_add(2)))
    }

    fn free(&self, start: *mut u8, size: usize) -> bool {
        let mut chunks = self.chunks().borrow_mut();
        let index = chunks.iter().position(|chunk| (chunk.start.as_ptr(), chunk.layout.size()) == (start, size));
        index.map(|index| chunks.remove(index)).is_some()
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    /// `dlmalloc` asks this before it frees a whole chunk, too.
    fn can_release_part(&self, _: u32) -> bool {
        true
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        PAGE
    }
}

/// Small blocks that Lua frees are kept for its next requests, since a script makes and drops thousands of vectors and
/// tables in a tick, and a general allocator takes longer over each than Lua does.
pub struct Blocks {
    /// For each small size, a chain of free blocks, each of which starts with the address of the next.
    spare: [Cell<*mut u8>; CLASSES],
    kept: Cell<usize>,
    large: UnsafeCell<Dlmalloc<Supply>>,
}

fn class_of(size: usize) -> usize {
    (size + STEP / 2 - 1) / STEP
}

fn rounded(size: usize) -> usize {
    class_of(size) * STEP + STEP / 2
}

impl Blocks {
    /// Null if there is no memory. `self` must not move after this.
    #[inline]
    pub unsafe fn take(&self, size: usize) -> *mut u8 {
        // SAFETY: `large` is borrowed only for one of its own calls, and each block in a chain holds a link.
        unsafe {
            let Some(chain) = self.spare.get(class_of(size)).filter(|chain| !chain.get().is_null()) else {
                return (*self.large.get()).malloc(rounded(size), BLOCK_ALIGNMENT);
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
                None => (*self.large.get()).free(block, rounded(size), BLOCK_ALIGNMENT),
            }
        }
    }

    /// As `give_back`, but the content moves to the block that it returns. If that is null, the old block stays.
    pub unsafe fn resize(&self, block: *mut u8, old: usize, new: usize) -> *mut u8 {
        // SAFETY: the block was allocated with its rounded size.
        unsafe { (*self.large.get()).realloc(block, rounded(old), BLOCK_ALIGNMENT, rounded(new)) }
    }
}

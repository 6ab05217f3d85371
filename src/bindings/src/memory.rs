//! Asks Linux for huge pages behind large buffers, as NumPy does for its arrays. With ordinary
//! pages, the first touch of a buffer takes longer than a pass of most kernels over it.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

/// A block of this size holds at least one whole huge page.
const LARGE: usize = 4 << 20;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

struct HugePages;

/// Advises on the pages of a block that was just allocated, and returns the block.
#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE && !block.is_null() {
        // SAFETY: these pages hold the block, and the advice changes no contents. If the system
        // refuses it, they stay ordinary pages.
        unsafe {
            // Advice on a part would split the mapping, which could then grow only by a copy.
            let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE);
        }
    }
    block
}

// SAFETY: each call goes to the system's allocator with the caller's arguments.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

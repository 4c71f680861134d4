//! The inline paths of jitstat_inline.h: a count, and the edge of a phase.
//!
//! They work on the library's thread-local `jitstat_thread_v1`. Stable Rust cannot name a C
//! thread-local, so two instructions of assembly find it. Other processors call the library.

use crate::sys;

#[cfg(target_arch = "x86_64")]
mod direct {
    use std::arch::{asm, x86_64::_rdtsc};
    use std::sync::atomic::{
        AtomicBool, AtomicPtr, AtomicU32, AtomicU64,
        Ordering::{Relaxed, Release},
    };

    #[repr(C)]
    struct Edge {
        ticks: u64,
        what: u64,
    }

    #[repr(C)]
    struct Ring {
        next: AtomicPtr<Edge>,
        limit: *mut Edge,
    }

    #[repr(C)]
    struct Thread {
        cells: *const AtomicU64,
        ring: *const Ring,
        cell_count: AtomicU32,
        off: AtomicBool,
    }

    #[inline(always)]
    fn thread() -> *const Thread {
        let address;
        // SAFETY: it reads only the thread pointer and the variable's offset, which never change.
        unsafe {
            asm!(
                "mov {0}, qword ptr fs:[0]",
                "add {0}, qword ptr [rip + jitstat_thread_v1@GOTTPOFF]",
                out(reg) address,
                options(pure, nomem, nostack),
            );
        }
        address
    }

    #[inline(always)]
    pub fn add(cell: u32, amount: u64) {
        let thread = thread();
        // SAFETY: `cells` has at least `cell_count` cells, and only this thread replaces it.
        unsafe {
            if cell < (*thread).cell_count.load(Relaxed) {
                let count = &*(*thread).cells.add(cell as usize);
                count.store(count.load(Relaxed).wrapping_add(amount), Relaxed);
            } else if !(*thread).off.load(Relaxed) {
                super::add_slowly(cell, amount);
            }
        }
    }

    #[inline(always)]
    pub fn edge(what: u64) {
        let thread = thread();
        // SAFETY: the slots from `next` up to `limit` are this thread's to fill.
        unsafe {
            if (*thread).off.load(Relaxed) {
                return;
            }
            let ring = (*thread).ring;
            if ring.is_null() || (*ring).next.load(Relaxed) >= (*ring).limit {
                return super::edge_slowly(what);
            }
            let next = (*ring).next.load(Relaxed);
            next.write(Edge {
                ticks: _rdtsc(),
                what,
            });
            (*ring).next.store(next.add(1), Release);
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod direct {
    extern "C" {
        fn jitstat_add(counter: u32, amount: u64);
        fn jitstat_begin(phase: u32);
        fn jitstat_end(phase: u32);
    }

    #[inline]
    pub fn add(cell: u32, amount: u64) {
        unsafe { jitstat_add(cell, amount) }
    }

    #[inline]
    pub fn edge(what: u64) {
        let call = if what & 1 == 0 {
            jitstat_begin
        } else {
            jitstat_end
        };
        unsafe { call((what >> 2) as u32) }
    }
}

#[cold]
fn add_slowly(cell: u32, amount: u64) {
    unsafe { sys::jitstat_add_slowly_v1(cell, amount) }
}

#[cold]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
fn edge_slowly(what: u64) {
    unsafe { sys::jitstat_edge_slowly_v1(what) }
}

/// A huge amount takes the slow path, which saturates where a cell could wrap between flushes.
#[inline(always)]
pub fn add(cell: u32, amount: u64) {
    if amount <= u32::MAX.into() {
        direct::add(cell, amount);
    } else {
        add_slowly(cell, amount);
    }
}

#[inline(always)]
pub fn begin(phase: u32) {
    direct::edge(u64::from(phase) << 2);
}

#[inline(always)]
pub fn end(phase: u32) {
    direct::edge(u64::from(phase) << 2 | 1);
}

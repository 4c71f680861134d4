//! The Rust side of tests/bench/recorder_rust.c: the same loop of hits, as a library for C to time.

use std::arch::asm;

use jitstat::Site;

const PICKS: usize = 16 * 1024;

/// Hits each site once.
#[no_mangle]
pub extern "C" fn rust_hits(sites: &[Site; PICKS]) {
    for site in sites {
        site.fast();
        // As in the C loop, this keeps the compiler from merging the turns.
        unsafe { asm!("", options(nostack, preserves_flags)) };
    }
}

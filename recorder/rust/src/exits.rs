//! Side exits from compiled code.

use std::os::raw::c_void;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::sync::atomic::AtomicU64;

use crate::sys::{self, c};
use crate::{inline, Site};

/// One reason for leaving compiled code at one site.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Exit(u32);

impl Exit {
    /// Defines an exit.
    pub fn new(site: Site, reason: &str) -> Self {
        unsafe { sys::jitstat_define_exit(site, c(reason).as_ptr()) }
    }

    /// Counts one exit.
    #[inline(always)]
    pub fn count(self) {
        inline::add(self.0, 1);
    }

    /// Counts one with the call sites above it, innermost first. They are read only if this exit's
    /// stack is wanted, so pass an iterator that walks the stack as it goes.
    pub fn count_with_stack(self, callers: impl IntoIterator<Item = Site>) {
        type Fill<'a> = &'a mut dyn FnMut(*mut Site, usize) -> usize;
        extern "C" fn walk(room: *mut Site, capacity: usize, fill: *mut c_void) -> usize {
            unsafe { (*fill.cast::<Fill>())(room, capacity) }
        }
        let mut callers = callers.into_iter();
        let mut outcome = Ok(());
        let mut fill: Fill = &mut |room, capacity| {
            let mut depth = 0;
            outcome = catch_unwind(AssertUnwindSafe(|| {
                for site in callers.by_ref().take(capacity) {
                    unsafe { room.add(depth).write(site) };
                    depth += 1;
                }
            }));
            depth
        };
        unsafe { sys::jitstat_count_exit_with_stack(self, walk, (&mut fill as *mut Fill).cast()) };
        if let Err(panic) = outcome {
            resume_unwind(panic);
        }
    }

    /// For compiled code to increment. See [`Counter::address`](crate::Counter::address).
    pub fn address(self) -> &'static AtomicU64 {
        unsafe { &*sys::jitstat_exit_address(self).cast() }
    }
}

/// Walks the stack for one exit in `one_in`, chosen at random. The totals stay exact.
pub fn sample_exit_stacks(one_in: u32) {
    unsafe { sys::jitstat_sample_exit_stacks(one_in) }
}

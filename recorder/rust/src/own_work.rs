//! What the VM does for the profile, and its budget.

use std::os::raw::c_void;
use std::ptr::null_mut;
use std::time::Duration;

use crate::sys::{self, c, nanoseconds};

/// Whether there is time in the budget for a probe now. Safe in a signal handler.
pub fn may_probe() -> bool {
    unsafe { sys::jitstat_may_probe() }
}

/// Runs `probe`. Its CPU time is in no sample, and is shown under the name `work`.
pub fn own_work<T>(work: &str, probe: impl FnOnce() -> T) -> T {
    struct End<'a>(&'a str);
    impl Drop for End<'_> {
        fn drop(&mut self) {
            unsafe { sys::jitstat_end_own_work(c(self.0).as_ptr()) }
        }
    }
    unsafe { sys::jitstat_begin_own_work() };
    let _end = End(work);
    probe()
}

/// The same for time that the calling thread has just spent, and that the VM has measured.
pub fn add_own_time(work: &str, time: Duration) {
    unsafe { sys::jitstat_add_own_time(c(work).as_ptr(), nanoseconds(time)) }
}

/// Work to be done now and then on the recorder's thread.
pub trait Chore {
    /// Gives the time until it is next due, or `None` to end. It must not wait for the program.
    fn run() -> Option<Duration>;
}

extern "C" fn call<C: Chore>(_: *mut c_void) -> u64 {
    sys::or_abort(C::run).map_or(0, |pause| nanoseconds(pause).max(1))
}

/// The first run is at once. False if nothing is being recorded, or there are 8 chores already.
pub fn start_chore<C: Chore>() -> bool {
    unsafe { sys::jitstat_start_chore(call::<C>, null_mut()) }
}

/// Once this returns, the chore is not running and will not run again.
pub fn stop_chore<C: Chore>() {
    unsafe { sys::jitstat_stop_chore(call::<C>) }
}

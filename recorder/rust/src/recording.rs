//! The recording as a whole.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use crate::sys::{self, c};

/// Whether anything is being recorded. Use it to skip work that only prepares a call.
pub fn enabled() -> bool {
    unsafe { sys::jitstat_enabled() }
}

/// Names the VM, and tells the reader in a sentence what a fast and a slow hit are in it.
pub fn describe(vm: &str, what_fast_and_slow_mean: &str) {
    unsafe { sys::jitstat_describe(c(vm).as_ptr(), c(what_fast_and_slow_mean).as_ptr()) }
}

/// Says that hits are counted only part of the time, so that the viewer labels them as samples.
pub fn label_hits_as_samples(as_samples: bool) {
    unsafe { sys::jitstat_label_hits_as_samples(as_samples) }
}

/// Tells whoever reads the trace, in a sentence, something about how it was recorded.
pub fn notice(sentence: &str) {
    unsafe { sys::jitstat_notice(c(sentence).as_ptr()) }
}

/// Changes the time between flushes, unless `JITSTAT_FLUSH_MS` is set.
pub fn set_flush_interval(interval: Duration) {
    unsafe { sys::jitstat_set_flush_interval(interval.as_millis().try_into().unwrap_or(u32::MAX)) }
}

/// Labels this moment. It flushes, so `jitview --from NAME` splits the counts exactly here.
pub fn mark(name: &str) {
    unsafe { sys::jitstat_mark(c(name).as_ptr()) }
}

/// Writes all that any thread has recorded so far.
pub fn flush() {
    unsafe { sys::jitstat_flush() }
}

/// The same, safe in the handler of a fatal signal. The trace stays labelled incomplete.
pub fn crash_flush() {
    unsafe { sys::jitstat_crash_flush() }
}

/// Ends the recording for good and labels the trace complete, as a normal exit does by itself.
pub fn finish() {
    unsafe { sys::jitstat_finish() }
}

/// The same, safe in the handler of a signal that is the process's normal end.
pub fn finish_in_handler() {
    unsafe { sys::jitstat_finish_in_handler() }
}

/// The time on a monotonic clock since the recording began, or zero with recording off.
pub fn now() -> Duration {
    Duration::from_nanos(unsafe { sys::jitstat_now() })
}

/// Starts a new trace, replacing a file of that name. It fails while one is being recorded.
pub fn start(path: impl AsRef<Path>) -> io::Result<()> {
    let path = std::ffi::CString::new(path.as_ref().as_os_str().as_bytes())?;
    match unsafe { sys::jitstat_start(path.as_ptr()) } {
        0 => Ok(()),
        error => Err(io::Error::from_raw_os_error(error)),
    }
}

/// Ends the trace, complete, and stands by for another [`start`]. All handles stay valid.
pub fn stop() {
    unsafe { sys::jitstat_stop() }
}

/// Has definitions give real handles though nothing is recorded yet. A VM that may be started later
/// calls it before anything else.
pub fn stand_by() {
    unsafe { sys::jitstat_stand_by() }
}

/// Writes everything and labels the trace complete, just before `exec`.
pub fn before_exec() -> BeforeExec {
    unsafe { sys::jitstat_before_exec() };
    BeforeExec(())
}

/// If `exec` fails, dropping this lets the recording go on with nothing lost.
#[must_use = "the recording goes on as soon as this is dropped"]
#[derive(Debug)]
pub struct BeforeExec(());

impl Drop for BeforeExec {
    fn drop(&mut self) {
        unsafe { sys::jitstat_exec_failed() }
    }
}

/// Ends the recorder's one thread, for a moment at which the process must have no other.
pub fn without_flush_thread() -> WithoutFlushThread {
    unsafe { sys::jitstat_stop_flush_thread() };
    WithoutFlushThread(())
}

/// Starts the recorder's thread again when dropped.
#[must_use = "the thread starts again as soon as this is dropped"]
#[derive(Debug)]
pub struct WithoutFlushThread(());

impl Drop for WithoutFlushThread {
    fn drop(&mut self) {
        unsafe { sys::jitstat_start_flush_thread() }
    }
}

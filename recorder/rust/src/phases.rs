//! Phases, and the spans of time that are spent in them.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::time::Duration;

use crate::inline;
use crate::sys::{self, c, nanoseconds, ThisThread};

/// A named activity, such as parsing.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Phase(u32);

impl Phase {
    /// Defines a phase.
    pub fn new(name: &str) -> Self {
        unsafe { sys::jitstat_define_phase(c(name).as_ptr()) }
    }

    /// Defines one such as the mutator: a phase that begins directly inside it suspends the stack.
    pub fn yielding(name: &str) -> Self {
        unsafe { sys::jitstat_define_yielding_phase(c(name).as_ptr()) }
    }

    /// Begins it on this thread, until the guard is dropped.
    #[inline(always)]
    pub fn scope(self) -> Scope {
        self.begin();
        Scope(self, PhantomData)
    }

    /// Begins it where no guard fits. Phases nest on the calling thread.
    #[inline(always)]
    pub fn begin(self) {
        inline::begin(self.0);
    }

    /// Ends what [`begin`](Self::begin) began.
    #[inline(always)]
    pub fn end(self) {
        inline::end(self.0);
    }

    /// Opens a span that does not nest, such as one around an `.await`.
    pub fn open(self) -> Span {
        Span(unsafe { sys::jitstat_open_span(self) })
    }

    /// The same, as a part of another such span.
    pub fn open_in(self, parent: &Span) -> Span {
        Span(unsafe { sys::jitstat_open_span_in(self, parent.0) })
    }

    /// Adds a child of the innermost phase whose length is known but whose start is not.
    pub fn add_duration(self, length: Duration) {
        unsafe { sys::jitstat_add_duration(self, nanoseconds(length)) }
    }

    /// Adds time that helper threads spent on it, which is shown apart from its wall time.
    pub fn add_parallel_time(self, time: Duration) {
        unsafe { sys::jitstat_add_parallel_time(self, nanoseconds(time)) }
    }
}

/// Ends a phase when dropped. It stays on its thread:
///
/// ```compile_fail
/// let scope = jitstat::Phase::new("parse").scope();
/// std::thread::spawn(move || drop(scope));
/// ```
#[must_use = "the phase ends as soon as this is dropped"]
#[derive(Debug)]
pub struct Scope(Phase, ThisThread);

impl Drop for Scope {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.end();
    }
}

/// A span that does not nest. Dropping it, on any thread, closes it.
#[must_use = "the span closes as soon as this is dropped"]
#[derive(Debug)]
pub struct Span(pub(crate) u64);

impl Span {
    /// Its attributes.
    pub fn attributes(&self) -> Attributes {
        Attributes(self.0)
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        unsafe { sys::jitstat_close_span(self.0) }
    }
}

/// The attributes of a span, such as the method being compiled. A key that ends in `_ns` or `_bytes`
/// gives its number that unit.
#[derive(Clone, Copy, Debug)]
pub struct Attributes(u64);

impl Attributes {
    /// Those of whichever phase is this thread's innermost when one is set.
    pub const INNERMOST: Self = Self(u64::MAX);

    /// Sets one to a text.
    pub fn set_text(self, key: &str, text: &str) {
        if crate::enabled() {
            unsafe { sys::jitstat_set_text(self.0, c(key).as_ptr(), c(text).as_ptr()) }
        }
    }

    /// Sets one to a number.
    pub fn set_number(self, key: &str, number: i64) {
        if crate::enabled() {
            unsafe { sys::jitstat_set_number(self.0, c(key).as_ptr(), number) }
        }
    }

    /// Adds to one.
    pub fn add_number(self, key: &str, amount: i64) {
        if crate::enabled() {
            unsafe { sys::jitstat_add_number(self.0, c(key).as_ptr(), amount) }
        }
    }
}

/// For a jump that runs no destructors, such as C's `longjmp`. A panic needs none.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Checkpoint(u64);

impl Checkpoint {
    /// Notes which phases this thread has open.
    pub fn take() -> Self {
        unsafe { sys::jitstat_take_checkpoint() }
    }

    /// Ends every phase that the thread has begun since.
    pub fn unwind(self) {
        unsafe { sys::jitstat_unwind(self) }
    }
}

/// Stops charging the thread's open phases, until the guard is dropped.
pub fn suspend() -> Suspension {
    unsafe { sys::jitstat_suspend() };
    Suspension(PhantomData)
}

/// Charges the thread's phases again when dropped.
#[must_use = "the phases resume as soon as this is dropped"]
#[derive(Debug)]
pub struct Suspension(ThisThread);

impl Drop for Suspension {
    fn drop(&mut self) {
        unsafe { sys::jitstat_resume() }
    }
}

/// The name of the thread's innermost running phase. It takes the lock.
pub fn current_phase() -> Option<String> {
    let name = unsafe { sys::jitstat_current_phase() };
    (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy().into())
}

/// Names the calling thread's lanes on the timeline.
pub fn name_thread(name: &str) {
    unsafe { sys::jitstat_name_thread(c(name).as_ptr()) }
}

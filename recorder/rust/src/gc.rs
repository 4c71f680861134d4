//! Garbage collection.

use std::ffi::CString;
use std::marker::PhantomData;
use std::os::raw::c_void;
use std::time::Duration;

use crate::sys::{self, c, nanoseconds, pointer, ThisThread};
use crate::{Attributes, Span};

/// One collection, made of slices with the program running between them. Dropping it ends it.
#[must_use = "the cycle ends as soon as this is dropped"]
#[derive(Debug)]
pub struct Cycle(Span);

impl Cycle {
    /// Begins a collection of some kind, such as `major`.
    pub fn begin(kind: &str, reason: &str) -> Self {
        Self(Span(unsafe {
            sys::jitstat_gc_begin_cycle(c(kind).as_ptr(), c(reason).as_ptr())
        }))
    }

    /// Its attributes. `jitstat.h` lists the usual ones.
    pub fn attributes(&self) -> Attributes {
        self.0.attributes()
    }

    /// Begins one pause, which is a phase on this thread's stack.
    pub fn slice(
        &self,
        reason: &str,
        budget: Option<Duration>,
        first_state: Option<&str>,
    ) -> Slice {
        let (budget, state) = (budget.map_or(0, nanoseconds), first_state.map(c));
        unsafe {
            sys::jitstat_gc_begin_slice(self.0 .0, c(reason).as_ptr(), budget, pointer(&state))
        };
        Slice(None, PhantomData)
    }
}

/// Ends a pause of a [`Cycle`] when dropped.
#[must_use = "the pause ends as soon as this is dropped"]
#[derive(Debug)]
pub struct Slice(Option<CString>, ThisThread);

impl Slice {
    /// Ends it, and says what state the collector has reached.
    pub fn end(mut self, last_state: &str) {
        self.0 = Some(c(last_state));
    }
}

impl Drop for Slice {
    fn drop(&mut self) {
        unsafe { sys::jitstat_gc_end_slice(pointer(&self.0)) }
    }
}

/// A pause that belongs to no cycle. Dropping it ends it.
#[must_use = "the pause ends as soon as this is dropped"]
#[derive(Debug)]
pub struct Nursery(ThisThread);

impl Nursery {
    /// Begins a nursery collection.
    pub fn begin(reason: &str) -> Self {
        unsafe { sys::jitstat_gc_begin_nursery(c(reason).as_ptr()) };
        Self(PhantomData)
    }
}

impl Drop for Nursery {
    fn drop(&mut self) {
        unsafe { sys::jitstat_gc_end_nursery() }
    }
}

/// The longest pause since the figure was last cleared.
pub fn longest_pause() -> Duration {
    Duration::from_nanos(unsafe { sys::jitstat_gc_longest_pause() })
}

/// Clears that figure.
pub fn clear_longest_pause() {
    unsafe { sys::jitstat_gc_clear_longest_pause() }
}

/// Time with and without a pause under way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GcTimes {
    /// Without.
    pub mutator: Duration,
    /// With.
    pub gc: Duration,
}

impl GcTimes {
    /// The totals so far.
    pub fn now() -> Self {
        Self::default().elapsed()
    }

    /// What has passed since these totals.
    pub fn elapsed(self) -> Self {
        let earlier = sys::GcTimes {
            mutator_ns: nanoseconds(self.mutator),
            gc_ns: nanoseconds(self.gc),
        };
        let times = unsafe { sys::jitstat_gc_times_since(earlier) };
        Self {
            mutator: Duration::from_nanos(times.mutator_ns),
            gc: Duration::from_nanos(times.gc_ns),
        }
    }
}

/// An edge of a pause.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum GcEvent {
    SliceBegin,
    SliceEnd,
    NurseryBegin,
    NurseryEnd,
}

/// The callback runs on the collecting thread, just outside the pause, even with recording off. If
/// it panics, the process aborts.
pub fn set_gc_callback(callback: Option<fn(GcEvent)>) {
    extern "C" fn call(event: GcEvent, callback: *mut c_void) {
        let callback = unsafe { std::mem::transmute::<*mut c_void, fn(GcEvent)>(callback) };
        sys::or_abort(|| callback(event));
    }
    match callback {
        Some(callback) => unsafe {
            sys::jitstat_gc_set_callback(Some(call), callback as *mut c_void)
        },
        None => unsafe { sys::jitstat_gc_set_callback(None, std::ptr::null_mut()) },
    }
}

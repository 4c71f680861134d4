//! Counters, gauges and histograms.

use std::ffi::CStr;
use std::os::raw::c_void;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::inline;
use crate::sys::{self, c, Shared};

/// What a counter or a gauge measures.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Unit {
    Count,
    Bytes,
    Nanoseconds,
}

/// `JITSTAT_LEVEL=basic` turns the detailed counters off.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Level {
    Basic = 1,
    Detailed,
}

/// A count in a tree of groups: `exit/guard_type` sums into `exit`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counter(u32);

impl Counter {
    /// Defines a basic counter of events.
    pub fn new(path: &str) -> Self {
        Self::with(path, Unit::Count, Level::Basic)
    }

    /// Defines one with a unit and a level.
    pub fn with(path: &str, unit: Unit, level: Level) -> Self {
        unsafe { sys::jitstat_define_counter_as(c(path).as_ptr(), unit, level) }
    }

    /// Defines a specialised operation, such as an addition of two integers.
    pub fn typed_op(name: &str) -> Self {
        unsafe { sys::jitstat_define_typed_op(c(name).as_ptr()) }
    }

    /// The counter with this path, if there is one.
    pub fn find(path: &str) -> Option<Self> {
        Some(unsafe { sys::jitstat_find_counter(c(path).as_ptr()) }).filter(|found| found.0 != 0)
    }

    /// Adds to it, with no lock and no locked instruction.
    #[inline(always)]
    pub fn count(self, amount: u64) {
        inline::add(self.0, amount);
    }

    /// Adds the nanoseconds until the guard is dropped.
    pub fn time(self) -> Timer {
        Timer {
            counter: self,
            start: self.now(),
        }
    }

    fn now(self) -> u64 {
        if self.0 == 0 {
            0
        } else {
            unsafe { sys::jitstat_now() }
        }
    }

    /// Says that the compiler emitted this many more places that increment it, or removed them.
    pub fn add_code_sites(self, sites: i64) {
        unsafe { sys::jitstat_add_code_sites(self, sites) }
    }

    /// For compiled code to increment. All threads share it, so a count is exact with one writer,
    /// or else with a locked add.
    pub fn address(self) -> &'static AtomicU64 {
        unsafe { &*sys::jitstat_counter_address(self).cast() }
    }

    /// Adds what a variable of the VM holds now, and all that it gains.
    pub fn watch(self, variable: &'static AtomicU64) {
        unsafe { self.watch_raw((variable as *const AtomicU64).cast()) }
    }

    /// The same for one that may wrap, if it gains less than 2^32 between flushes.
    pub fn watch32(self, variable: &'static AtomicU32) {
        unsafe { sys::jitstat_watch32(self, (variable as *const AtomicU32).cast()) }
    }

    /// The same for a variable that does not last for ever.
    ///
    /// # Safety
    ///
    /// Another thread reads it at any time, so it must stay in place until [`unwatch`].
    pub unsafe fn watch_raw(self, variable: *const u64) {
        sys::jitstat_watch64(self, variable);
    }

    /// Its value over all threads, since the last [`reset`].
    pub fn read(self) -> u64 {
        unsafe { sys::jitstat_read(self) }
    }
}

/// Adds its lifetime to a counter.
#[must_use = "it measures until it is dropped"]
#[derive(Debug)]
pub struct Timer {
    counter: Counter,
    start: u64,
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.counter
            .count(self.counter.now().saturating_sub(self.start));
    }
}

/// Takes a variable back from every counter that watches it.
pub fn unwatch<T>(variable: *const T) {
    unsafe { sys::jitstat_unwatch(variable.cast()) }
}

/// Asks the viewer to show one counter or group over the sum of others, all given by path.
pub fn define_ratio(name: &str, part: &str, whole: &[&str]) {
    let paths: Vec<_> = whole.iter().map(c).collect();
    let pointers: Vec<_> = paths.iter().map(|path| path.as_ptr()).collect();
    unsafe {
        sys::jitstat_define_ratio(
            c(name).as_ptr(),
            c(part).as_ptr(),
            pointers.as_ptr(),
            pointers.len(),
        )
    }
}

/// The path and value of every counter, in order of definition.
pub fn read_all() -> Vec<(String, u64)> {
    type All = Vec<(String, u64)>;
    extern "C" fn visit(path: sys::Text, value: u64, all: *mut c_void) {
        let (path, all) = unsafe { (CStr::from_ptr(path), &mut *all.cast::<All>()) };
        all.push((path.to_string_lossy().into(), value));
    }
    let mut all = All::new();
    unsafe { sys::jitstat_read_all(visit, (&mut all as *mut All).cast()) };
    all
}

/// Makes reads start from 0 again. The trace keeps every count, and gains a mark named `reset`.
pub fn reset() {
    unsafe { sys::jitstat_reset() }
}

/// A value that goes up and down. The trace has its exact lowest and highest between flushes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Gauge(Shared);

impl Gauge {
    /// Defines a gauge.
    pub fn new(name: &str, unit: Unit) -> Self {
        Self(Shared(unsafe {
            sys::jitstat_define_gauge(c(name).as_ptr(), unit)
        }))
    }

    /// Gives it a value.
    pub fn set(self, value: i64) {
        unsafe { sys::jitstat_set_gauge(self.0 .0, value) }
    }

    /// Moves it up or down.
    pub fn change(self, by: i64) {
        unsafe { sys::jitstat_add_gauge(self.0 .0, by) }
    }

    /// Its value now.
    pub fn read(self) -> i64 {
        unsafe { sys::jitstat_read_gauge(self.0 .0) }
    }
}

/// Counts values in buckets of one size.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Histogram(Shared);

impl Histogram {
    /// Defines a histogram.
    pub fn new(name: &str, bucket_size: u64) -> Self {
        Self(Shared(unsafe {
            sys::jitstat_define_histogram(c(name).as_ptr(), bucket_size)
        }))
    }

    /// Counts one value.
    pub fn observe(self, value: u64) {
        unsafe { sys::jitstat_observe(self.0 .0, value) }
    }
}

/// Declares a struct with one [`Counter`] for each entry, and a function that defines them all.
///
/// ```
/// use jitstat::{Level::Detailed, Unit::Nanoseconds};
///
/// jitstat::counters! {
///     pub struct Counters {
///         guard_type: "exit/guard_type",
///         compile_time: ("time/compile", Nanoseconds, Detailed),
///     }
/// }
/// let counters = Counters::define();
/// counters.guard_type.count(1);
/// let _compiling = counters.compile_time.time();
/// ```
#[macro_export]
macro_rules! counters {
    (@define ($path:expr, $unit:expr, $level:expr)) => { $crate::Counter::with($path, $unit, $level) };
    (@define $path:expr) => { $crate::Counter::new($path) };
    ($(#[$about:meta])* $visibility:vis struct $name:ident { $($field:ident: $entry:tt),* $(,)? }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default)]
        $visibility struct $name { $(pub $field: $crate::Counter),* }

        impl $name {
            /// Defines every counter.
            pub fn define() -> Self {
                Self { $($field: $crate::counters!(@define $entry)),* }
            }
        }
    };
}

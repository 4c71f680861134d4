//! Types, calls and inlining.

use std::marker::PhantomData;
use std::mem::size_of_val;

use crate::sys::{self, c, Shared, ThisThread};
use crate::{Counter, Method, Site};

/// A type of the program's values. The default is an unknown one.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type(u32);

impl Type {
    /// Defines the type of ordinary values.
    pub fn new(name: &str) -> Self {
        Self::with(name, false, false, None)
    }

    /// Defines one that may stand for the type object itself, or for a container of `inner` that
    /// may be written to.
    pub fn with(
        name: &str,
        is_type_object: bool,
        is_read_write: bool,
        inner: Option<Type>,
    ) -> Self {
        let flags = u32::from(is_type_object) | u32::from(is_read_write) << 1;
        unsafe { sys::jitstat_define_type(c(name).as_ptr(), flags, inner.unwrap_or_default()) }
    }
}

/// The types of a call's arguments.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tuple(u32);

impl Tuple {
    /// Defines a tuple. One that the thread has defined before takes no lock.
    #[inline]
    pub fn new(types: &[Type]) -> Self {
        unsafe { sys::jitstat_define_tuple(types.as_ptr(), types.len()) }
    }
}

/// The shape of a call in the VM's own words, such as `2 positional, named: key`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature(Shared);

impl Signature {
    /// Defines a signature.
    pub fn new(text: &str) -> Self {
        Self(Shared(unsafe {
            sys::jitstat_define_signature(c(text).as_ptr())
        }))
    }
}

/// A call of a method. Leave whatever is not known at its default.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Call {
    /// What is called.
    pub method: Method,
    /// With what.
    pub arguments: Tuple,
    /// How.
    pub signature: Signature,
    /// The caller's site, which is credited with the method and the arguments.
    pub from: Site,
    /// The caller's frame encloses the method lexically.
    pub caller_is_outer: bool,
    /// A generator or coroutine goes on: follow the frame, but count no call.
    pub resumed: bool,
}

impl Call {
    /// Counts the call, and follows its frame until the guard is dropped.
    #[inline]
    pub fn enter(&self) -> Frame {
        Frame(
            unsafe { sys::jitstat_enter_v1(self, size_of_val(self)) },
            PhantomData,
        )
    }
}

/// Leaves a frame when dropped.
#[must_use = "the frame is left as soon as this is dropped"]
#[derive(Debug)]
pub struct Frame(sys::Frame, ThisThread);

impl Frame {
    /// Counts an on-stack replacement.
    pub fn count_osr(&self) {
        unsafe { sys::jitstat_count_osr(self.0) }
    }
}

impl Drop for Frame {
    #[inline]
    fn drop(&mut self) {
        unsafe { sys::jitstat_leave(self.0) }
    }
}

/// What a site saw is kept apart for each argument tuple of the running frame.
impl Site {
    /// Counts a type.
    #[inline]
    pub fn saw_type(self, seen: Type) {
        unsafe { sys::jitstat_saw_type(self, seen) }
    }

    /// Counts one of the results of a dispatch.
    pub fn saw_dispatch(self, result_index: u32) {
        unsafe { sys::jitstat_saw_dispatch(self, result_index) }
    }

    /// Counts a static value. It takes the lock.
    pub fn saw_value(self, value: &str) {
        if crate::enabled() {
            unsafe { sys::jitstat_saw_value(self, c(value).as_ptr()) }
        }
    }
}

/// One decision of the compiler.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inlining<'a> {
    /// The call.
    pub site: Site,
    /// What it calls.
    pub callee: Method,
    /// The decision.
    pub inlined: bool,
    /// Why.
    pub reason: &'a str,
    /// The callee's size.
    pub size: Option<u64>,
    /// How often the compiler took the call to run.
    pub frequency: Option<u64>,
    /// The callee's number of locals.
    pub locals: Option<u64>,
}

impl Inlining<'_> {
    fn with_c<T>(&self, call: unsafe extern "C" fn(&sys::Inlining, usize) -> T) -> T {
        let figure = |known: Option<u64>| known.map_or(-1, |n| n.try_into().unwrap_or(i64::MAX));
        let reason = c(self.reason);
        let decision = sys::Inlining {
            site: self.site,
            callee: self.callee,
            inlined: self.inlined,
            reason: reason.as_ptr(),
            size: figure(self.size),
            frequency: figure(self.frequency),
            locals: figure(self.locals),
        };
        unsafe { call(&decision, size_of_val(&decision)) }
    }

    /// Counts the decision.
    pub fn count(&self) {
        self.with_c(sys::jitstat_count_inlining_v1);
    }

    /// Defines a counter for how often that call site then runs.
    pub fn runs(&self) -> Counter {
        self.with_c(sys::jitstat_define_inlining_runs_v1)
    }
}

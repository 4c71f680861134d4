//! Samples of waits and of memory.

use std::ffi::CStr;
use std::mem::size_of_val;
use std::ptr::null;

use crate::{sys, Phase, Sample, Site, Tier, Verdict};

/// What a sample is an amount of.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Measure {
    /// Nanoseconds on a processor.
    #[default]
    Cpu,
    /// Nanoseconds off it.
    Waiting,
    /// Bytes allocated.
    Allocated,
    /// A change in the bytes that are not yet freed, which may be negative.
    Live,
}

/// What a thread waits for.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wait {
    /// Time to pass.
    Sleep,
    /// A file, a pipe or the network.
    Io,
    /// A lock of the program's.
    Lock,
    /// Any lock that the VM needs to run the program.
    Gil,
    /// Another task.
    Await,
    /// A child process.
    Child,
    /// A processor.
    Core,
    /// Anything else.
    #[default]
    Other,
}

/// A sample of any measure, for a VM that takes its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct SampleInfo<'a> {
    /// What `amount` counts.
    pub measure: Measure,
    /// In nanoseconds or bytes.
    pub amount: i64,
    /// Innermost first.
    pub stack: &'a [Site],
    /// CPU time needs one.
    pub tier: Tier,
    /// For [`Measure::Waiting`].
    pub wait: Wait,
    /// The type that was allocated, or what was waited for.
    pub detail: &'a CStr,
    /// In place of the calling thread's name.
    pub thread_name: Option<&'a CStr>,
    /// In place of the phases that are open on the calling thread, outermost first.
    pub phases: Option<&'a [Phase]>,
}

impl SampleInfo<'_> {
    /// Records it. Safe in a signal handler.
    pub fn add(&self) {
        let info = sys::SampleInfo {
            measure: self.measure,
            amount: self.amount,
            stack: self.stack.as_ptr(),
            depth: self.stack.len(),
            tier: self.tier,
            wait: self.wait,
            detail: self.detail.as_ptr(),
            thread_name: self.thread_name.map_or(null(), CStr::as_ptr),
            phases: self.phases.map_or(null(), <[Phase]>::as_ptr),
            phase_count: self.phases.map_or(0, <[Phase]>::len),
        };
        unsafe { sys::jitstat_add_sample_v1(&info, size_of_val(&info)) }
    }
}

/// Reports an allocation. If it is picked as a sample, `describe` fills in its stack. A null address
/// says that [`freed`] will not follow. It neither locks nor allocates.
#[inline]
#[allow(clippy::not_unsafe_ptr_arg_deref)] // The address is only compared.
pub fn allocated<F: FnMut(&mut Sample) -> Verdict>(
    address: *const u8,
    size: usize,
    mut describe: F,
) {
    extern "C" fn call<F: FnMut(&mut Sample) -> Verdict>(sample: *mut sys::Sample) -> Verdict {
        let describe = unsafe { &mut *(*sample).context.cast::<F>() };
        sys::or_abort(|| describe(&mut Sample(sample)))
    }
    unsafe { sys::jitstat_allocated(address, size, call::<F>, (&mut describe as *mut F).cast()) }
}

/// Reports a free, on any thread, before the memory can be handed out again.
#[inline]
#[allow(clippy::not_unsafe_ptr_arg_deref)] // The address is only compared.
pub fn freed(address: *const u8) {
    unsafe { sys::jitstat_freed(address) }
}

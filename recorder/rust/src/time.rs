//! Tiers and samples.

use std::ffi::CStr;
use std::mem::{size_of_val, transmute};
use std::os::raw::c_void;
use std::ptr::null;
use std::time::Duration;

use crate::sys::{self, c, nanoseconds};
use crate::{Method, Phase, Site, Wait};

/// What kind of code a [`Tier`] is.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TierKind {
    /// The program, in an interpreter.
    Interpreted,
    /// The program, compiled.
    Compiled,
    /// The VM's own functions, and other native code.
    Native,
    /// The garbage collector.
    Gc,
    /// The compiler at work.
    Compiler,
}

/// One way in which a thread can be spending its time.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tier(u32);

impl Tier {
    /// Define compiled tiers from the lowest up: the last is taken to be the top tier.
    pub fn new(name: &str, kind: TierKind) -> Self {
        unsafe { sys::jitstat_define_tier(c(name).as_ptr(), kind) }
    }

    /// For a VM with a timer of its own. The innermost site is first. Safe in a signal handler.
    pub fn add_sample(self, stack: &[Site], weight: Duration) {
        unsafe { sys::jitstat_add_sample(stack.as_ptr(), stack.len(), self, nanoseconds(weight)) }
    }
}

/// Counts a sample whose stack could not be read. Safe in a signal handler.
pub fn add_lost_sample(weight: Duration) {
    unsafe { sys::jitstat_add_lost_sample(nanoseconds(weight)) }
}

/// The calling thread's CPU time since it last asked, which is zero the first time in each trace.
/// Safe in a signal handler.
pub fn cpu_elapsed() -> Duration {
    Duration::from_nanos(unsafe { sys::jitstat_cpu_elapsed() })
}

/// What becomes of a [`Sample`].
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is recorded. It must have been given a tier.
    Taken,
    /// The stack could not be read, so its time is shown as lost.
    Lost,
    /// This moment is not typical, so the thread's next sample gets its time.
    Deferred,
    /// Nothing is recorded.
    Dropped,
}

/// Code that has no handle yet, as [`MethodInfo`](crate::MethodInfo) and
/// [`SiteInfo`](crate::SiteInfo) describe it. Its strings are C's, as a handler cannot allocate.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct Place<'a> {
    pub unit: &'a CStr,
    pub id: u64,
    pub name: &'a CStr,
    pub first_line: u32,
    pub label: &'a CStr,
    pub is_library: bool,
    pub bytecode: Option<(u32, &'a CStr)>,
    pub line: u32,
    pub column: u32,
    pub operand: &'a CStr,
}

/// A sample for the VM to fill in.
#[derive(Debug)]
pub struct Sample(pub(crate) *mut sys::Sample);

// SAFETY, for all of these: the library's struct lasts until the VM's function returns, and that
// function only borrows this one.
impl Sample {
    /// Adds the next site, innermost first. Once it returns false, the stack is marked as cut.
    pub fn push(&mut self, site: Site) -> bool {
        let sample = unsafe { &mut *self.0 };
        if sample.depth < sample.capacity {
            unsafe { sample.stack.add(sample.depth).write(site) };
            sample.depth += 1;
        }
        sample.depth < sample.capacity
    }

    /// The same for code that has no handle. The recorder defines it later.
    pub fn push_place(&mut self, place: &Place) -> bool {
        let method = sys::MethodInfo {
            unit: place.unit.as_ptr(),
            id: place.id,
            name: place.name.as_ptr(),
            line: place.first_line,
            label: place.label.as_ptr(),
            is_library: place.is_library,
        };
        let site = sys::SiteInfo {
            method: Method::default(),
            bc_index: place.bytecode.map_or(0, |(index, _)| index),
            bytecode: place.bytecode.map_or(null(), |(_, name)| name.as_ptr()),
            line: place.line,
            column: place.column,
            operand: place.operand.as_ptr(),
        };
        let site = unsafe {
            sys::jitstat_sample_site_v1(
                self.0,
                &method,
                size_of_val(&method),
                &site,
                size_of_val(&site),
            )
        };
        site != Site::default() && self.push(site)
    }

    /// Says what kind of code was running.
    pub fn set_tier(&mut self, tier: Tier) {
        unsafe { (*self.0).tier = tier }
    }

    /// The CPU time that it stands for.
    pub fn weight(&self) -> Duration {
        Duration::from_nanos(unsafe { (*self.0).nanoseconds })
    }

    /// Lowers that, to leave out time that is not the program's.
    pub fn set_weight(&mut self, weight: Duration) {
        unsafe { (*self.0).nanoseconds = nanoseconds(weight) }
    }

    /// Names the type that is allocated, or what is waited for.
    pub fn set_detail(&mut self, detail: &'static CStr) {
        unsafe { (*self.0).detail = detail.as_ptr() }
    }

    /// Labels it with this name in place of its thread's.
    pub fn set_thread_name(&mut self, name: &'static CStr) {
        unsafe { (*self.0).thread_name = name.as_ptr() }
    }

    /// Labels it with these phases, outermost first, in place of those open on its thread.
    pub fn set_phases(&mut self, phases: &[Phase]) {
        const ROOM: usize = 16;
        let sample = unsafe { &mut *self.0 };
        sample.phase_count = phases.len().min(ROOM);
        unsafe { sample.phases.copy_from(phases.as_ptr(), sample.phase_count) }
    }

    /// The kernel's id for the thread that is sampled.
    pub fn thread_id(&self) -> i32 {
        unsafe { (*self.0).thread_id }
    }

    /// For a thread that waits: the number and arguments of its system call, if they are known.
    pub fn system_call(&self) -> Option<(i64, [u64; 6])> {
        let sample = unsafe { &*self.0 };
        (sample.system_call >= 0).then_some((sample.system_call, sample.arguments))
    }

    /// The kind of wait, which starts as what the system call suggests.
    pub fn wait(&mut self) -> &mut Wait {
        unsafe { &mut (*self.0).wait }
    }

    /// The thread's `ucontext_t`.
    pub fn interrupted(&self) -> *mut c_void {
        unsafe { (*self.0).interrupted }
    }
}

/// Samples every thread as it uses CPU time. Returns false if there is no recording or no timer.
///
/// # Safety
///
/// `take` runs in a signal handler, at any point of any thread. It must not allocate, lock or
/// panic, and may read only what is valid at every instruction, such as atomics.
pub unsafe fn start_sampling(take: fn(&mut Sample) -> Verdict) -> bool {
    extern "C" fn call(sample: *mut sys::Sample) -> Verdict {
        let take =
            unsafe { transmute::<*mut c_void, fn(&mut Sample) -> Verdict>((*sample).context) };
        sys::or_abort(|| take(&mut Sample(sample)))
    }
    sys::jitstat_start_sampling(call, take as *mut c_void)
}

type Take = fn(&mut Sample) -> Verdict;

/// The same, and samples threads that wait too. `waiting` runs on the recorder's thread, and reads
/// the stack of [`Sample::thread_id`].
///
/// # Safety
///
/// `running` is bound as in [`start_sampling`]. `waiting` may call nothing of this crate but its
/// sample's methods, and its thread may wake or exit while it reads.
pub unsafe fn start_sampling_with_waits(running: Take, waiting: Take) -> bool {
    extern "C" fn call<const WHICH: usize>(sample: *mut sys::Sample) -> Verdict {
        let take = unsafe { (*(*sample).context.cast::<[Take; 2]>())[WHICH] };
        sys::or_abort(|| take(&mut Sample(sample)))
    }
    let info = sys::SamplingInfo {
        running: call::<0>,
        waiting: Some(call::<1>),
        context: Box::into_raw(Box::new([running, waiting])).cast(),
    };
    sys::jitstat_start_sampling_v1(&info, size_of_val(&info))
}

/// Says that a thread now waits for something else though it has not run, so that it is asked again.
pub fn wait_changed(thread_id: i32) {
    unsafe { sys::jitstat_wait_changed(thread_id) }
}

/// Once this returns, the VM's function is not running and will not be called again.
pub fn stop_sampling() {
    unsafe { sys::jitstat_stop_sampling() }
}

//! The declarations of jitstat.h. Each handle type is laid out as its C struct is.
//!
//! Every function here may be called on any thread at any time, with any value of a handle that is
//! an index, and keeps no pointer to a string. That is what the crate's `unsafe` blocks rest on.

use std::ffi::CString;
use std::marker::PhantomData;
use std::os::raw::{c_char, c_int, c_uint, c_void};
use std::time::Duration;

use crate::{
    Cause, CauseKind, Checkpoint, Counter, Exit, GcEvent, Level, Measure, Method, Miss, Phase,
    Site, Tier, TierKind, Tuple, Type, Unit, Verdict, Wait,
};

pub type Text = *const c_char;
pub type State = *const c_void;

/// In a guard that must be dropped on the thread that made it.
pub type ThisThread = PhantomData<*const ()>;

/// The string as C reads it.
pub fn c(text: impl AsRef<[u8]>) -> CString {
    let before_nul = text.as_ref().split(|&byte| byte == 0).next();
    CString::new(before_nul.unwrap_or_default()).unwrap_or_default()
}

/// For a string that may be absent, which C takes as null.
pub fn pointer(text: &Option<CString>) -> Text {
    text.as_ref().map_or(std::ptr::null(), |text| text.as_ptr())
}

pub fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}

/// Runs the host's code for a C caller, which a panic must not unwind through.
pub fn or_abort<T>(run: impl FnOnce() -> T) -> T {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(run))
        .unwrap_or_else(|_| std::process::abort())
}

#[repr(C)]
pub struct MethodInfo {
    pub unit: Text,
    pub id: u64,
    pub name: Text,
    pub line: u32,
    pub label: Text,
    pub is_library: bool,
}

#[repr(C)]
pub struct SiteInfo {
    pub method: Method,
    pub bc_index: u32,
    pub bytecode: Text,
    pub line: u32,
    pub column: u32,
    pub operand: Text,
}

#[repr(C)]
pub struct CauseInfo {
    pub name: Text,
    pub advice: Text,
    pub ns_per_hit: u64,
    pub explanation: Text,
    pub saving: u32,
    pub reach: u32,
    pub kind: CauseKind,
    pub callee: Text,
    pub callee_unit: Text,
}

#[repr(C)]
pub struct MissInfo {
    pub site: Site,
    pub cause: Cause,
    pub detail: Text,
    pub group: Text,
    pub origin: Site,
    pub ns_per_hit: u64,
}

#[repr(C)]
pub struct Sample {
    pub context: *mut c_void,
    pub interrupted: *mut c_void,
    pub nanoseconds: u64,
    pub stack: *mut Site,
    pub capacity: usize,
    pub depth: usize,
    pub tier: Tier,
    pub detail: Text,
    pub thread_name: Text,
    pub phases: *mut Phase,
    pub phase_count: usize,
    pub thread_id: i32,
    pub wait: Wait,
    pub system_call: i64,
    pub arguments: [u64; 6],
}

#[repr(C)]
pub struct SamplingInfo {
    pub running: Sampler,
    pub waiting: Option<Sampler>,
    pub context: *mut c_void,
}

#[repr(C)]
pub struct SampleInfo {
    pub measure: Measure,
    pub amount: i64,
    pub stack: *const Site,
    pub depth: usize,
    pub tier: Tier,
    pub wait: Wait,
    pub detail: Text,
    pub thread_name: Text,
    pub phases: *const Phase,
    pub phase_count: usize,
}

#[repr(C)]
pub struct Inlining {
    pub site: Site,
    pub callee: Method,
    pub inlined: bool,
    pub reason: Text,
    pub size: i64,
    pub frequency: i64,
    pub locals: i64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub depth: u32,
    pub serial: u32,
}

#[repr(C)]
pub struct GcTimes {
    pub mutator_ns: u64,
    pub gc_ns: u64,
}

pub type Sampler = extern "C" fn(*mut Sample) -> Verdict;
pub type Chore = extern "C" fn(*mut c_void) -> u64;
pub type Walker = extern "C" fn(*mut Site, usize, *mut c_void) -> usize;
pub type Visitor = extern "C" fn(Text, u64, *mut c_void);
pub type GcCallback = extern "C" fn(GcEvent, *mut c_void);

extern "C" {
    pub fn jitstat_enabled() -> bool;
    pub fn jitstat_notice(sentence: Text);
    pub fn jitstat_add_trials(miss: Miss, count: u64);
    pub fn jitstat_start_sampling_v1(info: &SamplingInfo, size: usize) -> bool;
    pub fn jitstat_add_sample_v1(info: &SampleInfo, size: usize);
    pub fn jitstat_allocated(
        address: *const u8,
        size: usize,
        describe: Sampler,
        context: *mut c_void,
    );
    pub fn jitstat_freed(address: *const u8);
    pub fn jitstat_may_probe() -> bool;
    pub fn jitstat_begin_own_work();
    pub fn jitstat_end_own_work(work: Text);
    pub fn jitstat_add_own_time(work: Text, nanoseconds: u64);
    pub fn jitstat_start_chore(chore: Chore, context: *mut c_void) -> bool;
    pub fn jitstat_stop_chore(chore: Chore);
    pub fn jitstat_wait_changed(thread_id: i32);
    pub fn jitstat_open_span_in(phase: Phase, parent: u64) -> u64;
    pub fn jitstat_describe(vm: Text, meaning: Text);
    pub fn jitstat_label_hits_as_samples(as_samples: bool);
    pub fn jitstat_set_flush_interval(milliseconds: u32);
    pub fn jitstat_mark(name: Text);
    pub fn jitstat_flush();
    pub fn jitstat_crash_flush();
    pub fn jitstat_finish();
    pub fn jitstat_finish_in_handler();
    pub fn jitstat_before_exec();
    pub fn jitstat_exec_failed();
    pub fn jitstat_stop_flush_thread();
    pub fn jitstat_start_flush_thread();
    pub fn jitstat_now() -> u64;
    pub fn jitstat_start(path: Text) -> c_int;
    pub fn jitstat_stop();
    pub fn jitstat_stand_by();

    pub fn jitstat_define_method_v1(info: &MethodInfo, size: usize) -> Method;
    pub fn jitstat_define_site_v1(info: &SiteInfo, size: usize) -> Site;
    pub fn jitstat_define_opcode(bytecode: Text) -> Site;
    pub fn jitstat_retire(method: Method);
    pub fn jitstat_set_library(unit: Text);
    pub fn jitstat_set_source(unit: Text, text: Text, size: usize);
    pub fn jitstat_add_slowly_v1(cell: u32, amount: u64);
    pub fn jitstat_edge_slowly_v1(what: u64);
    pub fn jitstat_define_typed_op(name: Text) -> Counter;

    pub fn jitstat_define_cause_v1(info: &CauseInfo, size: usize) -> Cause;
    pub fn jitstat_define_miss_v1(info: &MissInfo, size: usize) -> Miss;

    pub fn jitstat_define_tier(name: Text, kind: TierKind) -> Tier;
    pub fn jitstat_start_sampling(
        sampler: extern "C" fn(*mut Sample) -> Verdict,
        context: *mut c_void,
    ) -> bool;
    pub fn jitstat_stop_sampling();
    pub fn jitstat_sample_site_v1(
        sample: *mut Sample,
        method: &MethodInfo,
        method_size: usize,
        site: &SiteInfo,
        site_size: usize,
    ) -> Site;
    pub fn jitstat_add_sample(stack: *const Site, depth: usize, tier: Tier, nanoseconds: u64);
    pub fn jitstat_add_lost_sample(nanoseconds: u64);
    pub fn jitstat_cpu_elapsed() -> u64;

    pub fn jitstat_compiled(method: Method, tier: Tier, code_bytes: u64);
    pub fn jitstat_compiled_at(start: Site, tier: Tier, code_bytes: u64, reason: Text);
    pub fn jitstat_invalidated(method: Method, culprit: Site, reason: Text);
    pub fn jitstat_aborted(site: Site, reason: Text);

    pub fn jitstat_define_counter_as(path: Text, unit: Unit, level: Level) -> Counter;
    pub fn jitstat_find_counter(path: Text) -> Counter;
    pub fn jitstat_add_code_sites(counter: Counter, sites: i64);
    pub fn jitstat_define_ratio(name: Text, part: Text, whole: *const Text, whole_count: usize);
    pub fn jitstat_counter_address(counter: Counter) -> *mut u64;
    pub fn jitstat_fast_address(site: Site) -> *mut u64;
    pub fn jitstat_slow_address(site: Site) -> *mut u64;
    pub fn jitstat_watch64(counter: Counter, variable: *const u64);
    pub fn jitstat_watch32(counter: Counter, variable: *const u32);
    pub fn jitstat_unwatch(variable: *const c_void);
    pub fn jitstat_read(counter: Counter) -> u64;
    pub fn jitstat_read_all(visit: Visitor, context: *mut c_void);
    pub fn jitstat_reset();

    pub fn jitstat_define_gauge(name: Text, unit: Unit) -> State;
    pub fn jitstat_set_gauge(gauge: State, value: i64);
    pub fn jitstat_add_gauge(gauge: State, change: i64);
    pub fn jitstat_read_gauge(gauge: State) -> i64;
    pub fn jitstat_define_histogram(name: Text, bucket_size: u64) -> State;
    pub fn jitstat_observe(histogram: State, value: u64);

    pub fn jitstat_define_exit(site: Site, reason: Text) -> Exit;
    pub fn jitstat_exit_address(exit: Exit) -> *mut u64;
    pub fn jitstat_count_exit_with_stack(exit: Exit, walk: Walker, context: *mut c_void);
    pub fn jitstat_sample_exit_stacks(one_in: u32);

    pub fn jitstat_define_phase(name: Text) -> Phase;
    pub fn jitstat_define_yielding_phase(name: Text) -> Phase;
    pub fn jitstat_take_checkpoint() -> Checkpoint;
    pub fn jitstat_unwind(checkpoint: Checkpoint);
    pub fn jitstat_suspend();
    pub fn jitstat_resume();
    pub fn jitstat_current_phase() -> Text;
    pub fn jitstat_name_thread(name: Text);
    pub fn jitstat_add_duration(phase: Phase, nanoseconds: u64);
    pub fn jitstat_add_parallel_time(phase: Phase, nanoseconds: u64);
    pub fn jitstat_open_span(phase: Phase) -> u64;
    pub fn jitstat_close_span(span: u64);
    pub fn jitstat_set_text(span: u64, key: Text, text: Text);
    pub fn jitstat_set_number(span: u64, key: Text, number: i64);
    pub fn jitstat_add_number(span: u64, key: Text, amount: i64);

    pub fn jitstat_gc_begin_cycle(kind: Text, reason: Text) -> u64;
    pub fn jitstat_gc_begin_slice(cycle: u64, reason: Text, budget_ns: u64, first_state: Text);
    pub fn jitstat_gc_end_slice(last_state: Text);
    pub fn jitstat_gc_begin_nursery(reason: Text);
    pub fn jitstat_gc_end_nursery();
    pub fn jitstat_gc_longest_pause() -> u64;
    pub fn jitstat_gc_clear_longest_pause();
    pub fn jitstat_gc_times_since(earlier: GcTimes) -> GcTimes;
    pub fn jitstat_gc_set_callback(callback: Option<GcCallback>, context: *mut c_void);

    pub fn jitstat_define_type(name: Text, flags: c_uint, inner: Type) -> Type;
    pub fn jitstat_define_tuple(types: *const Type, count: usize) -> Tuple;
    pub fn jitstat_define_signature(text: Text) -> State;
    pub fn jitstat_enter_v1(call: &crate::Call, size: usize) -> Frame;
    pub fn jitstat_leave(frame: Frame);
    pub fn jitstat_count_osr(frame: Frame);
    pub fn jitstat_saw_type(site: Site, seen: Type);
    pub fn jitstat_saw_dispatch(site: Site, result_index: u32);
    pub fn jitstat_saw_value(site: Site, value: Text);
    pub fn jitstat_count_inlining_v1(decision: &Inlining, size: usize);
    pub fn jitstat_define_inlining_runs_v1(decision: &Inlining, size: usize) -> Counter;
}

/// A handle that points to memory which the library never frees, and guards for every thread.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shared(pub State);

unsafe impl Send for Shared {}
unsafe impl Sync for Shared {}

impl Default for Shared {
    fn default() -> Self {
        Self(std::ptr::null())
    }
}

//! Records which bytecode left the fast path, why, and when, for `jitview` to show.
//!
//! Define the things that you want to count, keep their handles, and count them. Nothing is
//! recorded until `JITSTAT_TRACE` names a file, or [`start`] is called.
//!
//! ```
//! use jitstat::{Method, Phase};
//!
//! let add = Method::new("app.toy", 1, "sum", 10).site(4, "ADD", 11);
//! let _running = Phase::new("run").scope();
//! for i in 0..1000 {
//!     if i % 4 != 0 { add.fast() } else { add.slow() }
//! }
//! ```
//!
//! A handle is `Copy`, `Send` and `Sync`. Its `Default` records nothing, and is what definitions
//! give while recording is off. Defining takes a lock; counting does not. No call panics or fails
//! the program. A string ends at its first NUL. `jitstat.h` gives each call's costs and limits.
#![warn(missing_docs)]

mod calls;
mod causes;
mod code;
mod counters;
mod exits;
mod gc;
mod inline;
mod measures;
mod own_work;
mod phases;
mod recording;
mod sys;
mod time;

pub use calls::{Call, Frame, Inlining, Signature, Tuple, Type};
pub use causes::{Cause, CauseInfo, CauseKind, Miss, MissInfo, Reach};
pub use code::{set_library, set_source, Method, MethodInfo, Site, SiteInfo};
pub use counters::{
    define_ratio, read_all, reset, unwatch, Counter, Gauge, Histogram, Level, Timer, Unit,
};
pub use exits::{sample_exit_stacks, Exit};
pub use gc::{
    clear_longest_pause, longest_pause, set_gc_callback, Cycle, GcEvent, GcTimes, Nursery, Slice,
};
pub use measures::{allocated, freed, Measure, SampleInfo, Wait};
pub use own_work::{add_own_time, may_probe, own_work, start_chore, stop_chore, Chore};
pub use phases::{
    current_phase, name_thread, suspend, Attributes, Checkpoint, Phase, Scope, Span, Suspension,
};
pub use recording::{
    before_exec, crash_flush, describe, enabled, finish, finish_in_handler, flush,
    label_hits_as_samples, mark, notice, now, set_flush_interval, stand_by, start, stop,
    without_flush_thread, BeforeExec, WithoutFlushThread,
};
pub use time::{
    add_lost_sample, cpu_elapsed, start_sampling, start_sampling_with_waits, stop_sampling,
    wait_changed, Place, Sample, Tier, TierKind, Verdict,
};

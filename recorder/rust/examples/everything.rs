//! Uses every part of the crate once. Run it with `JITSTAT_TRACE` set, and open the trace.

use std::ffi::CStr;
use std::os::unix::process::CommandExt;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use jitstat::*;

fn hits_and_causes(add: Site, call: Site) {
    (0..3).for_each(|_| add.fast());
    add.slow();
    add.add_hits(10, 20);
    add.fast_address().fetch_add(100, Relaxed);
    add.slow_address().fetch_add(200, Relaxed);
    Site::opcode("NOP").fast();
    let cause = CauseInfo {
        name: "mixed",
        advice: "Use integers.",
        ns_per_hit: 14,
        explanation: "Floats are boxed.",
        saving: 60,
        reach: Reach::LINE | Reach::CALLEES,
    }
    .define();
    MissInfo {
        site: add,
        cause,
        detail: "a float",
        group: "numbers",
        origin: Some(call),
        ns_per_hit: 15,
    }
    .define()
    .slow();
    Miss::new(call, Cause::new("varargs", "", 80), "*args").count(7);
}

fn counters() {
    static CALLS: AtomicU64 = AtomicU64::new(5);
    static LOOPS: AtomicU32 = AtomicU32::new(6);
    Counter::with("heap/allocated", Unit::Bytes, Level::Detailed).count(1 << 40);
    Counter::new("calls").watch(&CALLS);
    Counter::new("loops").watch32(&LOOPS);
    unwatch(&CALLS);
    CALLS.fetch_add(1000, Relaxed);
    Counter::new("compiled").address().fetch_add(8, Relaxed);
    Counter::new("compiled").add_code_sites(2);
    Counter::typed_op("int + int").count(9);
    define_ratio("share", "calls", &["calls", "loops"]);
    let heap = Gauge::new("heap", Unit::Bytes);
    heap.set(50);
    heap.change(-8);
    Histogram::new("sizes", 16).observe(40);
}

fn compiler(method: Method, add: Site, call: Site) {
    let jit = Tier::new("jit", TierKind::Compiled);
    let _compiling = Phase::new("compile").scope();
    Attributes::INNERMOST.set_text("method", "sum");
    Attributes::INNERMOST.add_number("nodes", 3);
    Phase::new("link").add_duration(Duration::from_nanos(70));
    Phase::new("compile").add_parallel_time(Duration::from_nanos(90));
    add.aborted("too big");
    method.compiled(jit, 400);
    method.invalidated(Some(call), "redefined");
    add.compiled(jit, 30, "loop");
    let decision = Inlining {
        site: call,
        callee: method,
        reason: "cold",
        size: Some(12),
        ..Default::default()
    };
    decision.count();
    decision.runs().count(4);
    let guard = Exit::new(add, "guard");
    guard.count();
    guard.address().fetch_add(10, Relaxed);
    sample_exit_stacks(1);
    guard.count_with_stack([call]);
    jit.add_sample(&[add, call], Duration::from_nanos(1234));
    add_lost_sample(Duration::ZERO);
}

fn calls(method: Method, add: Site, call: Site) {
    let int = Type::new("Int");
    let arguments = Tuple::new(&[int, Type::with("Box", false, true, Some(int))]);
    let frame = Call {
        method,
        arguments,
        signature: Signature::new("2 positional"),
        from: call,
        caller_is_outer: true,
        resumed: false,
    }
    .enter();
    frame.count_osr();
    add.saw_type(int);
    add.saw_dispatch(2);
    add.saw_value("pi");
}

fn collections() {
    let _mutator = Phase::yielding("mutator").scope();
    let cycle = Cycle::begin("major", "full");
    cycle.attributes().set_number("heap_bytes", 4096);
    cycle
        .slice("alloc", Some(Duration::from_millis(5)), Some("mark"))
        .end("sweep");
    drop(Nursery::begin("minor"));
    drop(suspend());
    let checkpoint = Checkpoint::take();
    Phase::new("thrown").begin();
    checkpoint.unwind();
    let request = Phase::new("request").open();
    std::thread::spawn(|| drop(request)).join().unwrap();
}

fn sampler() {
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    static mut TIER: Option<Tier> = None;
    fn take(sample: &mut Sample) -> Verdict {
        let name = CStr::from_bytes_with_nul(b"spin\0").unwrap_or_default();
        sample.push_place(&Place {
            name,
            id: 9,
            line: 21,
            ..Default::default()
        });
        sample.set_tier(unsafe { TIER }.unwrap_or_default());
        sample.set_weight(sample.weight().min(Duration::from_nanos(1)));
        TAKEN.fetch_add(usize::from(!sample.interrupted().is_null()), Relaxed);
        Verdict::Taken
    }
    // SAFETY: the tier is set before sampling starts, and `take` neither allocates nor locks.
    let is_sampling = unsafe {
        TIER = Some(Tier::new("native", TierKind::Native));
        start_sampling(take)
    };
    while is_sampling && TAKEN.load(Relaxed) < 3 {}
    stop_sampling();
    println!("{} samples", TAKEN.load(Relaxed));
}

fn main() {
    describe("toy", "ADD is fast on two integers.");
    label_hits_as_samples(true);
    set_flush_interval(Duration::from_millis(500));
    name_thread("vm");
    set_source("<eval>", "1 + 2.0\n");
    set_library("<eval>");
    let method = MethodInfo {
        unit: "<eval>",
        id: 7,
        name: "sum",
        line: 1,
        label: "sum(a, b)",
        is_library: true,
    }
    .define();
    let add = SiteInfo {
        method,
        bytecode: Some((4, "ADD")),
        line: 1,
        column: 3,
        operand: "b",
    }
    .define();
    let call = Method::new("app.toy", 8, "main", 2).line(5);
    hits_and_causes(add, call);
    counters();
    compiler(method, add, call);
    mark("warm");
    {
        let _alone = without_flush_thread();
        let _complete = before_exec();
        let _ = std::process::Command::new("/no/such/program").exec();
    }
    calls(method, add, call);
    collections();
    sampler();
    method.retire();
}

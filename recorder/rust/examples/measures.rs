//! Reports waits, allocations and the profiler's own work, as a VM would.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use jitstat::{
    CauseInfo, CauseKind, Chore, Measure, Method, Miss, Phase, SampleInfo, Verdict, Wait,
};

static CHORE_IS_DONE: AtomicBool = AtomicBool::new(false);

struct Once;

impl Chore for Once {
    fn run() -> Option<Duration> {
        CHORE_IS_DONE.store(true, Ordering::SeqCst);
        None
    }
}

fn main() {
    let site = Method::new("app.toy", 1, "load", 1).site(0, "CALL", 2);
    let request = Phase::new("request");
    SampleInfo {
        measure: Measure::Waiting,
        amount: 700,
        stack: &[site],
        wait: Wait::Await,
        phases: Some(&[request]),
        ..Default::default()
    }
    .add();

    let blocks = [vec![0u8; 1 << 20], vec![0u8; 2 << 20]];
    for block in &blocks {
        jitstat::allocated(block.as_ptr(), block.len(), |sample| {
            sample.push(site);
            Verdict::Taken
        });
    }
    jitstat::freed(blocks[0].as_ptr());

    let again = CauseInfo {
        name: "again",
        ..Default::default()
    };
    Miss::new(site, again.define_as(CauseKind::Repeat, "", ""), "").add_trials(40);
    jitstat::add_own_time("watching", Duration::from_nanos(30));
    jitstat::notice("Types are off.");

    assert!(jitstat::may_probe() && jitstat::start_chore::<Once>());
    assert!(unsafe {
        jitstat::start_sampling_with_waits(|_| Verdict::Dropped, |_| Verdict::Taken)
    });
    while !CHORE_IS_DONE.load(Ordering::SeqCst) {
        sleep(Duration::from_millis(1));
    }
    jitstat::stop_chore::<Once>();
    jitstat::own_work("watching", jitstat::flush);
    sleep(Duration::from_millis(500));
}

//! What can be checked from inside the process. tests/delivery/test_rust.py reads whole traces.

use std::io::ErrorKind;
use std::panic::catch_unwind;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use jitstat::*;

/// A process has one recording, so the tests take turns.
struct Recording {
    path: PathBuf,
    _turn: MutexGuard<'static, ()>,
}

impl Recording {
    fn start() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let path = std::env::temp_dir().join(format!("jitstat-{}.mp", std::process::id()));
        stop();
        start(&path).unwrap();
        Self { path, _turn }
    }

    fn holds(&self, text: &str) -> bool {
        flush();
        std::fs::read(&self.path)
            .unwrap()
            .windows(text.len())
            .any(|part| part == text.as_bytes())
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        stop();
        std::fs::remove_file(&self.path).unwrap();
    }
}

#[test]
fn counts_are_exact_under_threads() {
    let _recording = Recording::start();
    let counter = Counter::new("threads");
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| (0..100_000).for_each(|_| counter.count(3)));
        }
    });
    counter.count(1 << 40);
    assert_eq!(counter.read(), 1_200_000 + (1 << 40));
    assert_eq!(Counter::find("threads"), Some(counter));
    assert_eq!(Counter::find("none"), None);
    assert!(read_all().contains(&("threads".into(), counter.read())));
    reset();
    assert_eq!(counter.read(), 0);
}

#[test]
fn handles_count_again_in_each_trace() {
    let recording = Recording::start();
    let counter = Counter::new("again");
    counter.count(1);
    assert!(start(&recording.path).is_err());
    stop();
    counter.count(10);
    assert!(!enabled());
    assert_eq!(
        start("/no/such/folder/trace.mp").unwrap_err().kind(),
        ErrorKind::NotFound
    );
    assert_eq!(start("nul\0").unwrap_err().kind(), ErrorKind::InvalidInput);
    start(&recording.path).unwrap();
    counter.count(100);
    assert_eq!(counter.read(), 100);
}

#[test]
fn scopes_nest_and_end_in_a_panic() {
    let _recording = Recording::start();
    let (outer, inner) = (Phase::new("outer"), Phase::new("inner"));
    let scope = outer.scope();
    (0..100_000).for_each(|_| drop(inner.scope()));
    let outcome = catch_unwind(|| {
        let _scope = inner.scope();
        std::panic::panic_any(current_phase());
    });
    assert_eq!(
        outcome.unwrap_err().downcast_ref(),
        Some(&Some(String::from("inner")))
    );
    assert_eq!(current_phase().as_deref(), Some("outer"));
    drop(scope);
    assert_eq!(current_phase(), None);
}

#[test]
fn a_stack_is_read_no_further_than_it_is_kept_and_may_panic() {
    let _recording = Recording::start();
    let site = Method::new("unit", 1, "f", 1).site(0, "CALL", 1);
    let exit = Exit::new(site, "guard");
    let mut read = 0;
    exit.count_with_stack(std::iter::repeat(site).inspect(|_| read += 1));
    assert_eq!(read, 128);
    assert!(catch_unwind(|| exit.count_with_stack(std::iter::from_fn(|| panic!()))).is_err());
}

#[test]
fn a_string_ends_at_its_first_nul() {
    let recording = Recording::start();
    Counter::new("größe\0hidden").count(1);
    assert!(recording.holds("größe") && !recording.holds("hidden"));
}

#[test]
fn pauses_and_timers_are_measured() {
    static EDGES: AtomicUsize = AtomicUsize::new(0);
    counters! {
        struct Counters {
            pauses: "gc/pauses",
            time: ("gc/time", Unit::Nanoseconds, Level::Basic),
        }
    }
    let _recording = Recording::start();
    let counters = Counters::define();
    let nap = Duration::from_millis(2);
    let before = GcTimes::now();
    set_gc_callback(Some(|event| {
        EDGES.store(EDGES.load(Relaxed) * 10 + event as usize, Relaxed)
    }));
    {
        let (_timer, _pause) = (counters.time.time(), Nursery::begin("full"));
        counters.pauses.count(1);
        std::thread::sleep(nap);
    }
    set_gc_callback(None);
    drop(Nursery::begin("unheard"));
    assert_eq!((EDGES.load(Relaxed), counters.pauses.read()), (23, 1));
    assert!(longest_pause() >= nap && before.elapsed().gc >= longest_pause());
    assert!((nap..=now()).contains(&Duration::from_nanos(counters.time.read())));
    clear_longest_pause();
    assert_eq!(longest_pause(), Duration::ZERO);
}

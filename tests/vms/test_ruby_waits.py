"""Ruby's waits, against the program's own clock, and in a real threaded server."""

from pathlib import Path

import pytest

from ruby_support import executable, jitview_on, on_every_ruby, profile
from support import ROOT, by, missing, pick, report, view, was_starved

SERVER = ROOT / "tests/vms/ruby/server.rb"

# timed(name) { } prints how long the block took by the wall clock.
TIMED = """
    def clock = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    def timed(name, start = clock) = (yield; $stdout.syswrite("#{name} #{clock - start}\\n"))
"""


def own_times(result):
    lines = map(str.split, result.stdout.splitlines())
    return {name: float(seconds) * 1e9 for name, seconds in lines}


@on_every_ruby
def test_each_wait_has_its_share_and_kind(version, tmp_path):
    own = own_times(profile(tmp_path, "--yjit", TIMED + """
    MUTEX, (READER, WRITER) = Mutex.new, IO.pipe
    def for_sleep = timed("for_sleep") { sleep 0.3 }
    def for_io = timed("for_io") { READER.read(1) }
    def for_lock = timed("for_lock") { MUTEX.synchronize {} }
    def for_child = timed("for_child") { system("sleep", "0.25") }
    def busy = timed("busy") { spend(0.2) { count } }
    MUTEX.lock
    worker = Thread.new do
      Thread.current.name = "worker"
      Jitstat.phase("request") { for_sleep; for_io; for_lock }
      for_child; busy
    end
    sleep 0.7; WRITER.write("x"); sleep 0.5; MUTEX.unlock
    worker.join
    """, version=version))
    trace = tmp_path / "trace.mp"
    wall = by("name", view("time", trace, "--measure", "wall", "--thread", "worker"))
    for name, length in own.items():
        assert wall[name]["total"] == pytest.approx(length, abs=0.03 * sum(own.values()) + 2e7)
    kinds = by("kind", view("waits", trace, "--thread", "worker"))
    for kind in "sleep", "io", "lock", "child":
        assert kinds[kind]["time"] == pytest.approx(own["for_" + kind], rel=0.25)
    in_phase = by("name", view("time", trace, "--measure", "wall", "--phase", "request"))
    assert in_phase.keys() & own.keys() == {"for_sleep", "for_io", "for_lock"}


@on_every_ruby
def test_threads_that_queue_for_the_gvl_are_told_what_helps(version, tmp_path):
    profile(tmp_path, "--yjit", """
    Array.new(4) { Thread.new { spend(0.25) { count } } }.each(&:join)
    """, version=version)
    views = report("waits,findings", tmp_path / "trace.mp")
    assert by("kind", views["waits"])["gil"]["time"] > 1.5e9
    found = by("what", views["findings"])
    if "queue for the VM lock" in found or not was_starved(tmp_path / "trace.mp"):
        assert "`fork`" in found["queue for the VM lock"]["advice"]


def test_idle_workers_are_no_finding(tmp_path):
    profile(tmp_path, "--yjit", """
    jobs = Queue.new
    workers = Array.new(8) { Thread.new { while job = jobs.pop do count end } }
    30.times { jobs << 1; spend(0.01) { count } }
    jobs.close; workers.each(&:join)
    """)
    assert [row for row in view("findings", tmp_path / "trace.mp")["rows"]
            if row["kind"] == "wait" and row["method"]] == []


@on_every_ruby
def test_waiting_for_a_ractor_is_no_contended_lock(version, tmp_path):
    profile(tmp_path, "--yjit", """
        worker = Ractor.new { sleep 0.5 }
        worker.respond_to?(:value) ? worker.value : worker.take
        """, version=version)
    views = report("waits,findings", tmp_path / "trace.mp")
    assert views["waits"]["total"]["time"] > 3e8
    assert "contended lock" not in by("what", views["findings"])


@pytest.mark.parametrize("start, wait, is_found", [
    ("spawn(it)", "Process.wait(child)", False), ("IO.popen(it)", "child.read", False),
    ("|job| fork { system(job) }", "Process.wait(child)", False), ("it", "system(child)", True)])
def test_children_that_run_side_by_side_are_no_waits_in_a_loop(start, wait, is_found, tmp_path):
    profile(tmp_path, "--yjit", f"""
        children = ["sleep 0.4", "sleep 0.8"].map {{ {start} }}
        children.each do |child|
          {wait}
        end
        """)
    assert ("waits in a loop" in by("what", view("findings", tmp_path / "trace.mp"))) == is_found


def serve(folder, form):
    ruby = executable("3.4")
    libraries = [*Path("/usr/share/rubygems-integration/all/gems").glob("*/lib"),
                 "/usr/lib/ruby/vendor_ruby"]
    if not [path for path in libraries if "sinatra" in str(path)]:
        missing("Sinatra")
    jitview_on(folder, "--profile", "--", ruby, "--yjit", *(f"-I{path}" for path in libraries),
               SERVER, form)
    return view("findings", folder / "trace.mp")["rows"]


def test_a_wait_that_is_planted_in_a_threaded_server_and_its_cure(tmp_path):
    first = [row for row in serve(tmp_path, "slow") if row["method"]][0]
    assert pick(first, "method what") == ("prices", "waits in a loop")
    phases = view("time", tmp_path / "trace.mp", "--measure", "wall", "--phase", "GET /cart")
    assert by("name", phases)["prices"]["total_share"] > 60
    assert "waits in a loop" not in [row["what"] for row in serve(tmp_path, "cured")]

"""Node's time, waits and allocations, against programs' own clocks and counts."""

import json
import os
import resource
import shutil
import signal
import subprocess

import pytest

from support import JITVIEW, ROOT, by, jitview, missing, pick, report, view
from v8_support import ALL_VERSIONS, PROGRAMS, VERSIONS, find_node, profile

ADVICE = ROOT / "tests/bench/programs/advice.js"


def figures(trace):
    return {row["name"]: row["value"] for row in view("summary", trace)["rows"]}


@pytest.fixture(scope="module", params=ALL_VERSIONS)
def timed(request, tmp_path_factory):
    said, trace = profile(tmp_path_factory.mktemp("timed"), find_node(request.param),
                          PROGRAMS / "timed.js")
    return json.loads(said), trace


def test_each_kind_of_work_gets_the_time_that_the_kernel_charged(timed):
    used, trace = timed
    methods, summary = by("name", view("time", trace)), figures(trace)
    each = summary["sampled_time"] / summary["samples"]
    for name, nanoseconds in used.items():
        # Four deviations of a count of samples. Reading the clock is partly outside the work.
        doubt = 4 * (nanoseconds * each) ** 0.5
        assert 0.8 * nanoseconds - doubt < methods[name]["total"] < nanoseconds + doubt, name


def test_all_but_a_little_of_the_cpu_time_is_sampled_or_named(timed):
    rows = by("name", view("summary", timed[1]))
    parts = {row["name"]: row["value"] for row in rows["unsampled_time"]["rows"]}
    assert "lost: Node's start" in parts and "recording: sampling" in parts
    cpu = rows["cpu_time"]["value"]
    assert rows["sampled_time"]["value"] + sum(parts.values()) == pytest.approx(cpu, rel=0.02)


def test_native_code_and_regular_expressions_are_named_under_the_line_that_calls_them(timed):
    shown = report("time,lines", timed[1])
    assert {"Number.prototype.toLocaleString", "/(a|aa)+b/", "TypedArray.prototype.fill"} <= set(
        by("name", shown["time"]))
    line = by("line", shown["lines"])[18]
    assert line["method"] == "money"
    callee = by("name", shown["time"])["Number.prototype.toLocaleString"]
    assert line["total"] > 0.8 * callee["total"]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_sleeping_thread_is_never_signalled_and_sigprof_is_the_programs(tmp_path, version):
    script = """const wakings = () => +/voluntary_ctxt_switches:\\s*(\\d+)/.exec(
            require('fs').readFileSync('/proc/thread-self/status', 'utf8'))[1];
        let signals = 0; process.on('SIGPROF', () => signals++);
        const before = wakings();
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
        const after = wakings();
        for (let i = 0, x = 0; i < 3e7; i++) x = (x * 31 + i) | 0;
        process.kill(process.pid, 'SIGPROF');
        setTimeout(() => console.log(after - before, signals), 100)"""
    said, trace = profile(tmp_path, find_node(version), "-e", script)
    wakings, signals = map(int, said.split())
    assert wakings < 10 and signals == 1 and figures(trace)["samples"] > 0
    [place] = by("kind", view("waits", trace))["lock"]["rows"]
    assert place["line"] == 5 and place["time"] > 200e6


def test_the_trace_has_the_cpu_time_of_the_whole_family(tmp_path):
    """jitview's own time, most of it the import, is the difference."""
    script = "require('child_process').spawnSync(process.execPath, ['-e', 'require(\"http\")'])"
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    _, trace = profile(tmp_path, find_node("24"), "-e", script)
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    summary = figures(trace)
    assert 0.5 * used < summary["cpu_time"] / 1e9 < used
    assert summary["sampled_time"] < summary["unsampled_time"]  # Node's loader is in no method


def test_ctrl_c_keeps_the_cpu_time_and_the_collections(tmp_path):
    script = """let kept;
        for (let i = 0; i < 100; i++) kept = Array.from({length: 2e4}, (_, i) => ({i}));
        setTimeout(() => console.log(process.cpuUsage().user), 150); setTimeout(() => {}, 60000)"""
    with subprocess.Popen([JITVIEW, "--profile", "--", find_node("22"), "-e", script], cwd=tmp_path,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          start_new_session=True) as recording:
        microseconds = int(recording.stdout.readline())
        os.killpg(recording.pid, signal.SIGINT)
    assert figures(tmp_path / "trace.mp")["cpu_time"] > 900 * microseconds
    assert view("gc-reasons", tmp_path / "trace.mp")["total"]["count"] > 2


@pytest.mark.parametrize("version", VERSIONS)
def test_a_blocking_call_in_a_server_is_a_stall_with_its_stack(tmp_path, version):
    said, trace = profile(tmp_path, find_node(version), PROGRAMS / "server.js")
    shown = report("findings,waits,counters,spans", trace)
    first = shown["findings"]["rows"][0]
    assert pick(first, "kind method line") == ("wait", "handle", 7)
    assert any("longest stall" in row["evidence"] for row in shown["findings"]["rows"])
    stalls = [span for span in shown["spans"]["rows"] if "handle:7" in span.get("stack", "")]
    assert len(stalls) == 4 and all(span["total"] > 120e6 for span in stalls)
    stalled = by("what", shown["findings"])["event loop stalled"]
    assert 0 < stalled["gain"] <= sum(span["total"] for span in stalls)
    assert by("kind", shown["waits"])["child"]["rows"][0]["line"] == 7
    idle = by("name", by("name", shown["counters"])["event loop"])["idle"]["count"]
    # The loop turns once more after the program's reading, and may lose its core as it polls.
    queued = by("kind", shown["waits"]).get("core", {"time": 0})["time"]
    assert float(said) - 1e6 < idle < float(said) + 5e6 + queued


def test_waiting_for_a_core_is_no_stall(tmp_path):
    """Each turn takes 10 ms of CPU time, on a core that it shares with eight busy processes."""
    script = """const used = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b);
        const timer = setInterval(() => {}, 1000); let turns = 0, longest = 0;
        const busy = Array.from({ length: 8 }, () => require('child_process').spawn(
            'timeout', ['20', 'sh', '-c', 'while :; do :; done']));
        setTimeout(function turn() {
          const start = Date.now();
          for (const end = used() + 10000; used() < end;);
          longest = Math.max(longest, Date.now() - start);
          if (++turns < 8) return setTimeout(turn, 15);
          busy.forEach((child) => child.kill()); clearInterval(timer); console.log(longest);
        }, 100)"""
    said = jitview("--profile", "--", find_node("24"), "-e", script, cwd=tmp_path,
                   preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]))
    assert int(said.stdout) > 50
    assert "event loop stalled" not in by("what", view("findings", tmp_path / "trace.mp"))


def test_the_cured_server_has_no_stall_in_its_handler(tmp_path):
    _, trace = profile(tmp_path, find_node("26"), PROGRAMS / "server.js", "fixed")
    assert not [row for row in view("findings", trace)["rows"]
                if row["what"] == "event loop stalled" and row["line"] == 7]


@pytest.mark.parametrize("version", VERSIONS)
def test_allocations_agree_with_the_heaps_own_count(tmp_path, version):
    """The young generation is made so large that nothing is collected while a round is measured."""
    script = """let kept; const bytes = {};
        function tenth() { for (let i = 0; i < 2e3; i++) kept = new Array(100); }
        function most() { for (let i = 0; i < 18e3; i++) kept = new Array(100); }
        for (let round = 0; round < 100; round++) for (const work of [tenth, most]) {
          gc({type: 'minor'}); const before = process.memoryUsage().heapUsed; work();
          bytes[work.name] = (bytes[work.name] ?? 0) + process.memoryUsage().heapUsed - before; }
        console.log(JSON.stringify(bytes))"""
    said, trace = profile(tmp_path, find_node(version), "--expose-gc", "--min-semi-space-size=64",
                          "--max-semi-space-size=64", "-e", script, options=["--allocations"])
    methods = by("name", view("allocations", "--fold-libraries", trace))
    for name, counted in json.loads(said).items():  # some 600 samples: four deviations are 16%
        assert methods[name]["allocated"] == pytest.approx(counted, rel=0.17)


@pytest.mark.parametrize("cause, size, version", [
    ("new Intl object", 0.6, "20"), ("formatting by locale", 0.5, "22"), ("new RegExp", 0.3, "24"),
    ("code compiled at run time", 0.8, "26"), ("structuredClone", 0.5, "20"),
    ("structuredClone", 0.8, "26"), ("copy through JSON", 0.3, "22"),
    ("exceptions in a hot loop", 0.6, "24"), ("loading modules", 0.1, "26"),
    ("many kinds of string", 0.3, "24")])
def test_a_costly_call_is_the_first_finding_at_the_users_line(tmp_path, cause, size, version):
    _, trace = profile(tmp_path, find_node(version), ADVICE, cause, size)
    first = view("findings", trace)["rows"][0]
    assert pick(first, "what unit") == (cause, str(ADVICE)) and first["advice"]
    assert "constructor" not in first["advice"]


def test_short_waits_in_a_system_call_are_not_cpu_time(tmp_path):
    script = """const before = process.cpuUsage();
        const cell = new Int32Array(new SharedArrayBuffer(4));
        (function nap() { for (let i = 0; i < 150; i++) Atomics.wait(cell, 0, 0, 4); })();
        const { user, system } = process.cpuUsage(before);
        console.log((user + system) * 1000)"""
    said, trace = profile(tmp_path, find_node("20"), "-e", script)
    napping = by("name", view("time", trace)).get("nap", {"total": 0})["total"]
    used = int(said)  # a sample stands for a tick of up to 10 ms; allow four deviations
    assert napping < used + 4 * (used * 10e6) ** 0.5 + 10e6 < 0.5 * 150 * 4e6


def test_a_minified_line_is_shown_around_its_hot_column(tmp_path):
    (tmp_path / "app.js").write_text(
        f'var pad="{"x" * 500}";const a=[...Array(9).keys()].map(i=>({{["k"+i]:1,v:i}}));'
        "function f(o){return o.v}let t=0;for(let i=0;i<5e7;i++)t+=f(a[i%9]);")
    _, trace = profile(tmp_path, find_node("22"), "app.js")
    for name in "source", "findings":
        printed = jitview("--print", name, trace).stdout
        assert "return o.v" in printed and "var pad" not in printed


def test_tsc_is_known_by_its_script(tmp_path):
    tsc = shutil.which("tsc") or missing("tsc")
    jitview("--profile", "--", tsc, "--version", cwd=tmp_path)
    assert [row for row in view("time", tmp_path / "trace.mp")["rows"]
            if (row["unit"] or "").endswith("tsc")]


def test_logging_each_delete_is_the_recorders_time_and_is_soon_stopped(tmp_path):
    _, trace = profile(tmp_path, find_node("24"), ADVICE, "dictionary by delete", 0.6)
    result = jitview("--print", "findings,summary", "--format", "json", trace)
    shown = json.loads(result.stdout)
    first = shown["findings"]["rows"][0]
    assert pick(first, "what method") == ("dictionary by delete", "present")
    assert "stopped logging shapes" in result.stderr + result.stdout
    assert "recording: V8's logging" in by("name", by("name", shown["summary"])["unsampled_time"])


def test_webassembly_names_are_unescaped(tmp_path):
    script = """const sized = (bytes) => [bytes.length, ...bytes];
        const text = (s) => sized([...Buffer.from(s)]);
        const part = (id, bytes) => [id, ...sized(bytes)];
        const countDown = [0, 3, 0x40, 0x20, 0, 0x41, 1, 0x6b, 0x22, 0, 0x0d, 0, 0x0b, 0x0b];
        const {run} = new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array([
          0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, ...part(1, [1, 0x60, 1, 0x7f, 0]), ...part(3, [1, 0]),
          ...part(7, [1, ...text('run'), 0, 0]), ...part(10, [1, ...sized(countDown)]),
          ...part(0, [...text('name'),
                      ...part(1, [1, 0, ...text('a::spin<int, long>')])])]))).exports;
        for (let i = 0; i < 20; i++) run(2e7)"""
    _, trace = profile(tmp_path, find_node("22"), "-e", script)
    assert "a::spin<int, long>" in by("name", view("time", trace))

"""The Rust crate: its own tests and lints, the traces that it writes, and projects that use it."""

import re
import shutil

import pytest

from naive import CELL, COUNTS, LABELS, METHOD, SITE, SPANS, Trace
from support import BUILD, ROOT, by, jitview, missing, run, view

CRATE = ROOT / "recorder/rust"
TIER, CAUSE, SOURCE, CODE = 15, 16, 17, 18


def cargo(*arguments, cwd=CRATE, env=None):
    shutil.which("cargo") or missing("cargo")
    here = {"CARGO_TARGET_DIR": BUILD / "cargo", "JITSTAT_LIB_DIR": BUILD / "lib"}
    return run(["cargo", *arguments], cwd=cwd, env=here if env is None else env)


def test_its_own_tests_pass():
    said = cargo("test", "--offline").stdout
    assert sum(map(int, re.findall(r"(\d+) passed", said))) >= 9


def test_clippy_and_rustfmt_find_nothing():
    cargo("clippy", "--offline", "--all-targets", "--", "-D", "warnings")
    cargo("fmt", "--check")


def test_it_binds_every_call():
    """Those that are inline in C are either inline here too, or bound by their versioned names."""
    headers = "".join(path.read_text() for path in (ROOT / "recorder/include").glob("jitstat*.h")
                      if "disabled" not in path.name)
    calls = set(re.findall(r"^JITSTAT_API .*?(jitstat_\w+)\(", headers, re.M))
    source = "".join(path.read_text() for path in CRATE.glob("src/*.rs"))
    used = set(re.findall(r"sys::(jitstat_\w+)", source))
    shorthands = "define_method define_site define_line define_cause define_miss define_counter"
    assert calls - used == {f"jitstat_{name}" for name in [*shorthands.split(), "add_hits"]}


def test_every_part_reaches_the_trace(tmp_path):
    cargo("build", "--offline", "--example", "everything")
    path = tmp_path / "trace.mp"
    said = run([BUILD / "cargo/debug/examples/everything"], env={"JITSTAT_TRACE": path})
    jitview("--validate", path)
    trace = Trace(path)
    assert trace.complete and said.stderr == "" and trace.marks == ["warm"]
    events = [event for event in trace.events if event[0] not in (CELL, COUNTS, SPANS)]
    for event in [[10, "toy", "ADD is fast on two integers.", 1],
                  [METHOD, 1, "<eval>", 7, "sum", 1, "sum(a, b)"], [METHOD, 3, "", 9, "spin", 0],
                  [SITE, 1, 1, 4, "ADD", 1, 2, 3, "b"], [SITE, 2, 2, None, "", 5, 0],
                  [SITE, 4, 3, None, "", 21, 0], [TIER, 1, "jit", 1], [TIER, 2, "native", 2],
                  [CAUSE, 1, "mixed", "Use integers.", 14, "Floats are boxed.", 60, 3],
                  [SOURCE, "<eval>", 1, None, "", "1 + 2.0\n"], [4, 2, "Box", 2, 1],
                  [7, 1, "share", "calls", ["calls", "loops"]]]:
        assert event in events
    assert [event[2:] for event in events if event[0] == CODE] == [
        [2, 1, 0, 1, "too big"], [0, 1, 1, 0, "", 400], [1, 1, 0, 2, "redefined"],
        [0, 1, 1, 1, "loop", 30]]
    assert trace.hits() == {("sum", 4, "ADD"): (113, 222), (None, None, "NOP"): (1, 0)}
    assert [trace.named(kind) for kind in (0, 1, 2, 3, 5, 7, 8, 12, 15, 17, 18, 19, 22, 26)] == [
        {"heap/allocated": 2**40, "calls": 5, "loops": 6, "compiled": 8}, {"compiled": 2},
        {"int + int": 9}, {"heap": 42}, {"guard": 12}, {"2 positional": 1}, {"2 positional": 1},
        {"": 1}, {"pi": 1}, {"cold": 4}, {"cold": 12}, {},
        {"": 1234 + int(said.stdout.split()[0])}, {"a float": 1, "*args": 7}]
    assert any(event[0] == CELL and event[6:] == ["a float", 1, 1, 2, "numbers", 15]
               for event in trace.events)
    assert {span.path for span in trace.spans} == {
        "compile", "mutator", *(f"mutator/{name}" for name in (
            "gc slice", "gc nursery", "(suspended)", "thrown"))}
    assert by("name", view("phases-flat", path))["link"]["total"] == 70
    assert jitview("--print", "phases,gc", path).stderr == ""


def test_waits_and_allocations_reach_the_trace(tmp_path):
    cargo("build", "--offline", "--example", "measures")
    run([BUILD / "cargo/debug/examples/measures"], env={"JITSTAT_TRACE": tmp_path / "t.mp"})
    trace = Trace(tmp_path / "t.mp")
    waits = {(trace.defined[TIER][cell.context][0], *trace.defined[LABELS][cell.labels][1]):
             trace.values[ref] for ref, cell in trace.cells.items() if cell and cell.kind == 31}
    assert waits["await", "request"] == 700 and waits["sleep",] > 10**8
    assert [trace.named(kind) for kind in (32, 33, 35)] == [{"": 3 << 20}, {"": 2 << 20}, {"": 40}]
    assert trace.named(34)["watching"] > 30 and [23, "Types are off."] in trace.events


@pytest.mark.parametrize("library", ["built from the checkout", "installed"])
def test_a_project_outside_the_checkout(tmp_path, prefix, library):
    crate, env = CRATE, {}
    if library == "installed":
        crate = shutil.copytree(CRATE, tmp_path / "vendor/crates/jitstat",
                                ignore=shutil.ignore_patterns("target"))
        env = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    (tmp_path / "vm/src").mkdir(parents=True)
    (tmp_path / "vm/Cargo.toml").write_text(
        '[package]\nname = "vm"\nversion = "0.1.0"\nedition = "2021"\n'
        f'[dependencies]\njitstat = {{ path = "{crate}" }}\n')
    page = (ROOT / "docs/rust.md").read_text()
    (tmp_path / "vm/src/main.rs").write_text(re.search(r"```rust\n(.*?)```", page, re.S)[1])
    cargo("build", "--offline", "--release", "--target-dir", "target", cwd=tmp_path / "vm", env=env)
    program = tmp_path / "vm/target/release/vm"
    run([program], env={"JITSTAT_TRACE": tmp_path / "t.mp"})
    assert view("opcodes", tmp_path / "t.mp")["total"]["typerate"] == 75
    assert "jitstat_thread_v1" in run(["nm", program]).stdout
    assert not re.search(r"call.*jitstat_(fast|slow|add)\b", run(["objdump", "-d", program]).stdout)

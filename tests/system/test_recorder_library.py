"""libjitstat as its users link it."""

import graphlib
import re
import sys

import pytest

from host_support import C_FLAGS, complete, host, without_sanitizers
from support import BUILD, ROOT, run

INCLUDE = ROOT / "recorder/include"
SHARED = BUILD / "lib/libjitstat.so"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror", f"-I{INCLUDE}"]
HEADER = (INCLUDE / "jitstat.h").read_text()
CALLS = set(re.findall(r"^JITSTAT_(?:API|INLINE) .*?(jitstat_\w+)\(", HEADER, re.M))
EXAMPLE = ROOT / "recorder/example/interpreter.c"

MACROS = """
#include <jitstat.h>
#define LIST(X) X(calls, "calls", JITSTAT_COUNT, JITSTAT_BASIC) \\
                X(time, "time", JITSTAT_NANOSECONDS, JITSTAT_DETAILED)
JITSTAT_COUNTERS(counters, LIST)

int use(int number) {
    struct counters all = counters_define();
    JITSTAT_TIMER(all.time);
    JITSTAT_SCOPE(jitstat_define_phase("outer"));
    JITSTAT_SCOPE_IF(number > 0, jitstat_define_phase("inner"));
    jitstat_add(all.calls, 1);
#ifdef __cplusplus
    throw number;
#endif
    return number;
}
"""


def symbols(*arguments):
    lines = run(["nm", "--format=just-symbols", *arguments]).stdout.split()
    return {line for line in lines if not line.endswith(":")}


def test_example_interpreter(tmp_path):
    result = host(tmp_path, "example_interpreter")
    assert (result.stdout, result.stderr) == (f"{sum(range(1, 100001))}\n", "")
    trace = complete(tmp_path / "trace.mp")
    assert trace.hits() == {("increment", 2, "ADD"): (75000, 25000)}
    assert trace.begun == {"run": 1} and trace.spans[0].end <= trace.events[-1][1]
    assert trace.command == [str(BUILD / "bin/example_interpreter")]


def test_an_older_trace_is_replaced(tmp_path):
    (tmp_path / "trace.mp").write_bytes(b"\xc1" * 100000)
    host(tmp_path, "example_interpreter")
    assert complete(tmp_path / "trace.mp").begun == {"run": 1}


def test_cplusplus_scopes_end_when_an_exception_passes(tmp_path):
    (tmp_path / "vm.cpp").write_text(
        MACROS + "int main() { for (int i = 0; i < 3; i++) try { use(i); } catch (int) {} }")
    run(["g++", "-std=c++11", *STRICT, *C_FLAGS.split(), "vm.cpp", SHARED,
         f"-Wl,-rpath,{SHARED.parent}", "-o", "vm"], cwd=tmp_path)
    host(tmp_path, tmp_path / "vm")
    trace = complete(tmp_path / "trace.mp")
    assert trace.named()["calls"] == 3 and trace.named()["time"] > 0
    assert trace.begun == {"outer": 3, "outer/inner": 2} and len(trace.spans) == 5


@pytest.mark.parametrize("compiler", [["cc", "-std=c11"], ["g++", "-xc++"]], ids=["c", "c++"])
def test_disabled_has_a_body_for_every_call(tmp_path, compiler):
    table = "".join(f"(void (*)(void)){name}," for name in sorted(CALLS))
    (tmp_path / "all.c").write_text(MACROS + f"void (*table[])(void) = {{{table}}};")
    run([*compiler, *STRICT, "-DJITSTAT_DISABLE", "-c", "all.c"], cwd=tmp_path)
    assert "jitstat" not in " ".join(symbols("--undefined-only", tmp_path / "all.o"))


def test_disabled_leaves_the_same_code_as_no_calls(tmp_path):
    def assembly(source):
        text = run(["cc", "-O2", "-S", "-xc", *STRICT, "-DJITSTAT_DISABLE", "-o-", "-"],
                   input=source).stdout
        return re.sub(r"\.L\w+", "", text)

    assert assembly(MACROS) == assembly("int use(int number) { return number; }")
    assert "jitstat" not in assembly(EXAMPLE.read_text())


def test_a_hit_has_no_locked_instruction():
    source = "#include <jitstat.h>\nvoid hit(jitstat_site site) { jitstat_slow(site); }"
    code = run(["cc", "-O2", "-S", "-xc", *STRICT, "-o-", "-"], input=source).stdout
    assert set(re.findall(r"jitstat_(\w+)_v1", code)) == {"thread", "add_slowly"}
    assert not re.search(r"\b(lock|xchg|mfence|ldxr|ldadd|dmb|__aarch64_|pthread_)", code)


@without_sanitizers
@pytest.mark.parametrize("library", [["--dynamic", SHARED], [BUILD / "lib/libjitstat.a"]],
                         ids=["shared", "static"])
def test_exports_are_the_header_and_its_versioned_names(library):
    versioned = re.findall(r"^JITSTAT_API .*?(jitstat_\w+_v1)[(\n]",
                           (INCLUDE / "jitstat_inline.h").read_text(), re.M)
    assert len(CALLS) > 100 and len(versioned) == 13
    assert symbols("--defined-only", "--extern-only", *library) == CALLS | set(versioned)


@without_sanitizers
def test_only_libc_is_needed_and_nothing_that_ends_or_prints():
    needed = re.findall(r"NEEDED\s+(\S+)", run(["objdump", "-p", SHARED]).stdout)
    assert needed == ["libc.so.6"]
    imports = {name.split("@")[0] for name in symbols("--dynamic", "--undefined-only", SHARED)}
    assert "write" in imports
    assert not imports & {"abort", "exit", "_exit", "__assert_fail", "raise", "signal", "stdout",
                          "printf", "puts"}


@without_sanitizers
def test_exported_twins_serve_a_host_without_the_header(tmp_path):
    script = f"""
import ctypes
lib = ctypes.CDLL({str(SHARED)!r})
site, phase = lib.jitstat_define_opcode(b"ADD"), lib.jitstat_define_phase(b"run")
lib.jitstat_begin(phase)
lib.jitstat_fast(site), lib.jitstat_fast(site), lib.jitstat_slow(site)
lib.jitstat_add(lib.jitstat_define_counter(b"calls"), ctypes.c_uint64(2**40))
lib.jitstat_count_exit(lib.jitstat_define_exit(site, b"guard"))
lib.jitstat_end(phase)
"""
    host(tmp_path, sys.executable, "-c", script)
    trace = complete(tmp_path / "trace.mp")
    assert trace.hits() == {(None, None, "ADD"): (2, 1)}
    assert (trace.named(), trace.named(5)) == ({"calls": 2**40}, {"guard": 1})
    assert [span.path for span in trace.spans] == ["run"]


LAYERS = ["base", "file", "store", "run", "api"]


def test_dependencies_point_one_way():
    """By what each file includes and by what it links to, within a layer too."""
    source = ROOT / "recorder/src"
    built = BUILD / "recorder/CMakeFiles/jitstat_recorder.dir/src"
    objects = {name: built / f"{name}.c.o" for name in (
        str(path.relative_to(source).with_suffix("")) for path in source.rglob("*.c"))}
    definer = {symbol: name for name, path in objects.items()
               for symbol in symbols("--defined-only", "--extern-only", path)}
    uses = {name: {definer.get(symbol) for symbol in symbols("--undefined-only", path)} - {None}
            for name, path in objects.items()}
    for path in source.rglob("*.[ch]"):
        name = str(path.relative_to(source).with_suffix(""))
        included = re.findall(r'#include "recorder/src/(.*)\.h"', path.read_text())
        uses[name] = uses.get(name, set()).union(included) - {name}
    assert "base/state" in uses["run/session"]
    graphlib.TopologicalSorter(uses).prepare()
    for name, used in uses.items():
        layer = LAYERS.index(name.split("/")[0])
        assert all(LAYERS.index(other.split("/")[0]) <= layer for other in used), name

"""Hosts that were built with the jitstat.h of format 1.1 run with today's library."""

import io
import tarfile

import pytest

from naive import Trace
from support import BUILD, ROOT, by, run, view

RELEASE = "9d9095f"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    archive = run(["git", "-C", ROOT, "archive", RELEASE, "recorder/include", "recorder/example",
                   "tests/hosts"], status=None, text=False)
    if archive.returncode != 0:
        pytest.skip("this copy of the source has no history")
    folder = tmp_path_factory.mktemp("released")
    tarfile.open(fileobj=io.BytesIO(archive.stdout)).extractall(folder)
    return folder


def build(source, *files):
    run(["cc", "-O1", "-D_GNU_SOURCE", "-I.", "-Irecorder/include", *files, f"-L{BUILD}/lib",
         f"-Wl,-rpath,{BUILD}/lib", "-ljitstat", "-pthread", "-o", "host"], cwd=source)
    return source / "host"


def test_the_example_interpreter_gives_its_counts_and_causes(source, tmp_path):
    run([build(source, "recorder/example/interpreter.c"), 10**6],
        env={"JITSTAT_TRACE": tmp_path / "trace.mp"})
    assert Trace(tmp_path / "trace.mp").named(26) == {"a float is added to an integer": 10**6 // 4}
    assert view("findings", tmp_path / "trace.mp")["rows"][0]["kind"] == "jit"


def test_a_sampled_host_passes_its_own_checks(source, tmp_path):
    # It keeps reading its CPU clock, and so would miss the ticks of a shared core. With the clock
    # that counts ticks, whose number is -4, it works until it has met enough of them.
    program = source / "tests/hosts/sampling.c"
    program.write_text(program.read_text().replace("CLOCK_THREAD_CPUTIME_ID", "-4"))
    host = build(source, "tests/hosts/sampling.c", "tests/hosts/host.c")
    for scenario, method in [("own_handlers_first", "work"), ("own_handler_later", "work"),
                             ("sleeps", "busy"), ("verdicts", "taken"), ("stopped", "first")]:
        run([host, scenario], cwd=tmp_path, env={"JITSTAT_TRACE": "trace.mp"})
        assert method in by("name", view("time", tmp_path / "trace.mp"))

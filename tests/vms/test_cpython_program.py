"""A recorded program behaves as it does without jitstat."""

import os
import signal
import zipfile

import pytest

from cpython_support import (QUIET, hits, on_every_python, python, record, record_source,
                             version_of, write)
from support import missing, report, run

ABOUT_ITSELF = """
    import sys
    print(sys.argv, sys.path, __name__, globals().get("__file__"), __package__,
          __spec__ and __spec__.name, type(__loader__), sorted(globals()),
          sys._getframe().f_back and sys._getframe().f_back.f_code.co_name,
          sys.gettrace(), sys.getprofile(), sys.modules["__main__"].__dict__ is globals())
"""

ENDINGS = {
    "status": (3, "import sys; print('out'); print('err', file=sys.stderr); sys.exit(3)"),
    "message": (1, "raise SystemExit('gave up')"),
    "traceback": (1, "def fail(): 1 / 0\ntry: fail()\nexcept Exception as e: raise OSError from e"),
    "syntax": (1, "def ("),
    "interrupt": (-signal.SIGINT, "raise KeyboardInterrupt"),
    "recursion": (1, "def dive(): dive()\ndive()"),
    "failed import": (1, "import no_such_module"),
    "warning": (0, "import warnings; warnings.warn('careful', stacklevel=2)"),
}


def outcome(result):
    return result.returncode, result.stdout, result.stderr


def assert_unchanged(version, folder, *arguments, **options):
    plain = python(version, folder, *arguments, **options)
    assert outcome(record(version, folder, *arguments, **options)) == outcome(plain)
    assert report("opcodes", folder / "trace.mp")["trace"]["complete"]


@on_every_python
@pytest.mark.parametrize("command", [
    ["app/__main__.py"], ["-m", "app"], ["-mapp.__main__"], ["app"], ["app.zip"], ["-"],
    ["-c", "import sys; print(sys.argv, sys.path, sorted(globals()))"]], ids=lambda words: words[0])
def test_arguments_and_main_module(version, command, tmp_path):
    (tmp_path / "app").mkdir()
    main = tmp_path / write(tmp_path, ABOUT_ITSELF, "app/__main__.py")
    with zipfile.ZipFile(tmp_path / "app.zip", "w") as archive:
        archive.write(main, main.name)
    assert_unchanged(version, tmp_path, *command, "--types", "two words", "", "-h", "é",
                     input=main.read_text())


@on_every_python
@pytest.mark.parametrize("ending", ENDINGS)
def test_output_tracebacks_and_status(version, ending, tmp_path):
    status, source = ENDINGS[ending]
    assert_unchanged(version, tmp_path, write(tmp_path, source), status=status)


@on_every_python
def test_missing_program(version, tmp_path):
    assert_unchanged(version, tmp_path, "absent.py", status=2)
    assert_unchanged(version, tmp_path, "-m", "absent", status=1)


@on_every_python
def test_module_is_counted(version, tmp_path):
    write(tmp_path, "def square(x): return x * x\nfor i in range(70): square(i)", "tool.py")
    record(version, tmp_path, "-m", "tool")
    assert hits(tmp_path / "trace.mp", "square", "BINARY_OP") == 70


@pytest.mark.parametrize("words, cause", [([], "no program to run"), (["-m"], "-m needs a value"),
                                          (["-O", "program.py"], "unknown option -O")])
def test_wrong_usage(words, cause, tmp_path):
    result = record("3.14", tmp_path, *words, status=2)
    assert result.stderr.startswith(f"jitstat: {cause}") and "usage: " in result.stderr


USES_JITSTAT = """
    import jitstat
    with jitstat.phase("work"):
        jitstat.mark("half way")
    print("ran")
"""


@on_every_python
def test_nothing_is_written_without_the_variable(version, tmp_path):
    program = write(tmp_path, USES_JITSTAT)
    for launcher in [], ["-m", "jitstat"]:
        assert outcome(python(version, tmp_path, *launcher, program)) == (0, "ran\n", "")
    assert os.listdir(tmp_path) == [program]


def test_unwritable_trace_costs_one_warning(tmp_path):
    result = record("3.14", tmp_path, write(tmp_path, USES_JITSTAT),
                    env={"JITSTAT_TRACE": "absent/trace.mp"})
    assert result.stdout == "ran\n"
    [warning] = result.stderr.splitlines()
    assert "absent/trace.mp" in warning


def test_older_python_is_told_the_version_needed(tmp_path):
    old = "/usr/bin/python3.11"
    if not os.path.exists(old):
        missing("CPython 3.11")
    program = write(tmp_path, USES_JITSTAT)
    options = {"cwd": tmp_path, "env": {**QUIET, "JITSTAT_TRACE": "trace.mp"}}
    result = run([old, "-m", "jitstat", program], status=2, **options)
    [message] = result.stderr.splitlines()
    assert f"Python {version_of(old)}" in message and "needs CPython 3.12 to 3.15" in message
    assert result.stdout == ""
    assert run([old, program], **options).stdout == "ran\n"
    assert os.listdir(tmp_path) == [program]


@on_every_python
def test_fork_gives_each_process_its_own_counts_and_no_warning(version, tmp_path):
    program = write(tmp_path, """
        import os

        def square(x): return x * x

        for i in range(100): square(i)
        for count in range(1, 21):
            if os.fork() == 0:
                for i in range(count): square(i)
                if count % 2: os._exit(0)
                raise SystemExit
            os.wait()
        for i in range(1000): square(i)
    """)
    result = record(version, tmp_path, program, env={"PYTHONWARNINGS": "always"})
    assert result.stderr == ""
    assert hits(tmp_path / "trace.mp", "square", "BINARY_OP") == 1100
    children = [hits(path, "square", "BINARY_OP") for path in tmp_path.glob("trace.*.mp")]
    assert sorted(children) == list(range(1, 21))
    assert report("marks", *tmp_path.glob("*.mp"))["trace"]["complete"]


@on_every_python
def test_the_programs_own_thread_still_makes_fork_warn(version, tmp_path):
    result = record(version, tmp_path, write(tmp_path, """
        import os, threading
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        os.wait() if os.fork() else os._exit(0)
    """))
    assert "DeprecationWarning" in result.stderr


@on_every_python
@pytest.mark.parametrize("ending, status", [
    ("os._exit(4)", 4), ("os.abort()", -signal.SIGABRT), ("os.execv('/bin/false', ['false'])", 1),
    ("raise KeyboardInterrupt", -signal.SIGINT)])
def test_an_abrupt_end_loses_no_count(version, ending, status, tmp_path):
    record(version, tmp_path, write(tmp_path, f"""
        import os, resource
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        def square(x): return x * x
        for i in range(100): square(i)
        {ending}
    """), status=status)
    assert hits(tmp_path / "trace.mp", "square", "BINARY_OP") == 100
    assert report("marks", tmp_path / "trace.mp")["trace"]["complete"] == ("abort" not in ending)


@on_every_python
def test_no_class_or_code_is_kept_alive(version, tmp_path):
    _, output = record_source(version, tmp_path, """
        import gc, weakref
        scope = {}
        exec("class Box:\\n def get(self): return self.get\\nBox().get()", scope)
        references = [weakref.ref(scope["Box"]), weakref.ref(scope["Box"].get.__code__)]
        del scope
        gc.collect()
        print([reference() for reference in references])
    """, "--types")
    assert output == "[None, None]\n"

"""jitview --record, and the checks and findings that a Python program's recording gives."""

import os
import shlex

import pytest

from cpython_support import executable, hits, named, on_every_python, write
from support import jitview, missing, report, run, view

SQUARES = """
    import sys
    def square(x): return x * x
    for i in range(int(sys.argv[1])): square(i)
"""

SHOP = """
    class Book:
        def __init__(self):
            self.price = 3

    class Lamp:
        def __init__(self):
            self.price = 5

    def total(items):
        result = 0
        for item in items:
            result += item.price
        return result

    items = [Book(), %s()] * 50
    for _ in range(2000):
        total(items)
"""


@pytest.fixture
def folder(tmp_path):
    """A working folder. The test fails if anything is left in the one for temporary files."""
    (tmp_path / "work").mkdir()
    (tmp_path / "temporary").mkdir()
    yield tmp_path / "work"
    assert os.listdir(tmp_path / "temporary") == []


def record(folder, *arguments, env=None, **options):
    env = {"TMPDIR": folder.parent / "temporary", "PYTHONDONTWRITEBYTECODE": 1, **(env or {})}
    return jitview("--record", *arguments, cwd=folder, env=env, **options)


@on_every_python
def test_record_python(version, folder):
    program = write(folder, SQUARES + "    print(sys.argv); raise OSError('no')")
    command = [executable(version), program, "500"]
    plain = run(command, cwd=folder, status=1)
    result = record(folder, "--", *command, status=1)
    *errors, advice = result.stderr.splitlines(keepends=True)
    assert (result.stdout, "".join(errors)) == (plain.stdout, plain.stderr)
    assert "jitview trace.mp" in advice
    assert sorted(os.listdir(folder)) == [program, "trace.mp"]
    views = report("calls", folder / "trace.mp")
    assert views["trace"]["vm"].startswith(f"CPython {version}.") and views["trace"]["complete"]
    assert named("square", views["calls"])["hits"] == 500
    assert hits(folder / "trace.mp", "square", "BINARY_OP") == 500


def test_record_a_script_that_starts_several(folder):
    program = write(folder, SQUARES)
    python = shlex.quote(executable("3.14"))
    write(folder, f"""
        {python} {program} 1
        {python} {program} 20 & {python} -m jitstat {program} 300
        wait
        cd .. && {python} -m program 4000
        exit 7
    """, "all.sh")
    record(folder, "--vm", "cpython", "-o", "all.mp", "--", "sh", "all.sh", status=7,
           env={"PYTHONPATH": folder})
    assert sorted(os.listdir(folder)) == ["all.mp", "all.sh", program]
    assert len(report("opcodes", folder / "all.mp")["trace"]["processes"]) == 4
    assert hits(folder / "all.mp", "square", "BINARY_OP") == 4321


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_record_multiprocessing(method, folder):
    program = write(folder, f"""
        import multiprocessing

        def square(x): return x * x

        if __name__ == "__main__":
            pool = multiprocessing.get_context("{method}").Pool(2)
            pool.map(square, range(900))
            pool.close()
            pool.join()
    """)
    result = record(folder, "--", executable("3.14"), program)
    assert len(result.stderr.splitlines()) == 1
    assert hits(folder / "trace.mp", "square", "BINARY_OP") == 900


def test_the_users_own_sitecustomize_still_runs(folder):
    write(folder, "print('customised')", "sitecustomize.py")
    result = record(folder, "--", executable("3.14"), write(folder, SQUARES), 5,
                    env={"PYTHONPATH": folder})
    assert result.stdout == "customised\n"
    assert hits(folder / "trace.mp", "square", "BINARY_OP") == 5


@pytest.mark.parametrize("value, warning", [(0, False), (" 0\r", False), ("no", True)])
def test_types_can_be_turned_off(value, warning, folder):
    result = record(folder, "--", executable("3.14"), write(folder, SQUARES), 5,
                    env={"JITSTAT_TYPES": value})
    assert ("JITSTAT_TYPES: neither 0 nor 1; using 0" in result.stderr) == warning
    assert view("calls", folder / "trace.mp")["rows"] == []
    assert hits(folder / "trace.mp", "square", "BINARY_OP") == 5


@pytest.mark.parametrize("options", ["-I", "-uE", "-X dev -Werror -S"])
def test_options_that_hide_the_adapter_are_refused(options, folder):
    words = options.split()
    result = record(folder, "--", executable("3.14"), *words, "-c", "print('ran')", status=2)
    assert result.stdout == "" and f"cannot record Python with {words[-1]}" in result.stderr


@pytest.mark.parametrize("command", ["-X -I program.py 5", "-u program.py 5 -I", "-mprogram 5 -E"])
def test_the_same_letters_elsewhere_are_not(command, folder):
    write(folder, SQUARES)
    record(folder, "--", executable("3.14"), *command.split())
    assert hits(folder / "trace.mp", "square", "BINARY_OP") == 5


def test_an_older_python_runs_and_says_why_nothing_is_recorded(folder):
    if not os.path.exists("/usr/bin/python3.11"):
        missing("CPython 3.11")
    result = record(folder, "--", "/usr/bin/python3.11", "-c", "print('ran')", status=None)
    assert result.stdout == "ran\n" and "needs CPython 3.12 to 3.15" in result.stderr
    assert os.listdir(folder) == []


@on_every_python
def test_a_check_and_a_finding_name_the_site_made_polymorphic(version, folder):
    for trace, second in ("old.mp", "Book"), ("same.mp", "Book"), ("new.mp", "Lamp"):
        record(folder, "-o", trace, "--", executable(version), write(folder, SHOP % second))
    check = ["--baseline", "old.mp", "--check", "methods[*].typerate_change >= -1"]
    jitview(*check, "same.mp", cwd=folder)
    failure = jitview(*check, "new.mp", cwd=folder, status=1).stdout
    assert "total" in failure and "__init__" not in failure

    assert view("findings", folder / "old.mp")["rows"] == []
    [finding] = view("findings", folder / "new.mp")["rows"]
    assert finding["where"].startswith("program.py:12 in total")
    assert finding["cause"] == "several classes" and "(Book, Lamp)" in finding["evidence"]

    record(folder, "--", executable(version), "program.py", env={"JITSTAT_CAUSES": 0})
    [finding] = view("findings", folder / "trace.mp")["rows"]
    assert finding["where"].startswith("program.py:12 in total")
    assert finding["evidence"].endswith("saw Book 50%, Lamp 50%")

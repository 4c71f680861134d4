"""Changes viewer/findings and viewer/compare in one small way at a time, and lists the changes that
no test notices. Every named constant is doubled and halved; other changes are drawn at random.

Usage, after a build: python3 tests/mutate.py [--others N] [--seed N] [FILE...]

A mutant costs one compilation at -O0 and one link. The tests are collected once, and those that
killed the last mutants run first.
"""

import argparse
import itertools
import json
import os
import random
import re
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("JITSTAT_BUILD", ROOT / "build")).resolve()
FOLDERS = [ROOT / "viewer/findings", ROOT / "viewer/compare"]
# The tests of a file are those of the first pattern that it fits: modules of tests/system or, in
# brackets, a suite of tests/viewer.
TESTS = {"growth.*": "growth", "compare/pairs.*": "[pairs]",
         "compare/*": "gate matching checks edits",
         "findings/*": "thresholds rules findings causes code_history first_screen compiler_cost "
                       "deferred_work merged_findings"}
LIBRARIES = ("pkg-config --libs glib-2.0 json-c ncursesw libarchive expat; "
             "pkg-config --silence-errors --libs msgpack-c || pkg-config --libs msgpack")
SWAPS = {"&&": "||", "||": "&&", "<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==",
         "+": "-", "-": "+", "*": "/", "/": "*"}
NOT_CODE = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\])*"|^#(?:\\\n|[^\n])*', re.S | re.M)
CONSTANT = re.compile(r"(?:\b[A-Z_]{3,}|static const double \w+) = (?=\d)(?!\d+ <<)([\d.e]+)")
NUMBER = re.compile(r"(?<![\w.\[])(?!0\b(?!\.)|1\b)(\d[\d.]*(?:e-?\d+)?)")
OPERATOR = re.compile(rf"(?<= )({'|'.join(map(re.escape, SWAPS))})(?=\s)")

Mutant = namedtuple("Mutant", "path start end text")


def scaled(number, factor):
    return str(int(int(number) * factor) if number.isdigit() else float(number) * factor)


def mutants_of(path):
    """Those of named constants, and all others."""
    code = NOT_CODE.sub(lambda match: "#" * len(match[0]), path.read_text())
    constants = [Mutant(path, *match.span(1), scaled(match[1], factor))
                 for match in CONSTANT.finditer(code) if match[1] != "0" for factor in (2, 0.5)]
    named = {mutant.start for mutant in constants}
    others = [Mutant(path, *match.span(1), scaled(match[1], 2))
              for match in NUMBER.finditer(code) if match.start() not in named]
    others += [Mutant(path, *match.span(1), SWAPS[match[1]]) for match in OPERATOR.finditer(code)]
    return constants, others


def tests_of(mutant):
    return next(names for pattern, names in TESTS.items() if mutant.path.match(pattern)).split()


def describe(mutant):
    source = mutant.path.read_text()
    number = source.count("\n", 0, mutant.start)
    return (f"{mutant.path.relative_to(ROOT)}:{number + 1}: {source[mutant.start:mutant.end]} to "
            f"{mutant.text} in: {source.splitlines()[number].strip()}")


def set_limits():
    """A mutant may loop or allocate for ever."""
    resource.setrlimit(resource.RLIMIT_CPU, (90, 90))
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))


class Mutator:
    """A pytest plugin. `scratch` stands in for the build folder, with a jitview of its own."""

    def __init__(self, mutants, scratch):
        self.mutants, self.scratch, self.outcomes = mutants, scratch, []
        self.commands = {Path(entry["file"]): entry["command"] for entry in
                         json.loads((BUILD / "compile_commands.json").read_text())}
        self.rest = [*(BUILD / f"viewer/libjitview_{part}.a" for part in ("tui", "vms", "core")),
                     *BUILD.glob("format/*.a"), "-lm", *subprocess.getoutput(LIBRARIES).split()]
        (scratch / "bin").mkdir()
        for path in [*BUILD.iterdir(), *(BUILD / "bin").iterdir()]:
            if path.name not in ("bin", "jitview"):
                (scratch / path.relative_to(BUILD)).symlink_to(path)

    def build(self, mutant, program, *objects):
        """The mutant's objects come first in the link, so those in the archive are left out."""
        overlay = self.scratch / "overlay"
        shutil.rmtree(overlay, ignore_errors=True)
        changed = overlay / mutant.path.relative_to(ROOT)
        changed.parent.mkdir(parents=True)
        source = mutant.path.read_text()
        changed.write_text(source[:mutant.start] + mutant.text + source[mutant.end:])
        units = [changed] if changed.suffix == ".c" else sorted(mutant.path.parent.glob("*.c"))
        command = self.commands[mutant.path if changed.suffix == ".c" else units[0]]
        flags = re.findall(r"-isystem \S+|-[ID]\S+|-std=\S+", command)
        return subprocess.run(
            [command.split()[0], "-w", f"-I{overlay}", *shlex.split(" ".join(flags)), *units,
             *objects, *self.rest, *["-fuse-ld=gold"] * bool(shutil.which("ld.gold")), "-o",
             self.scratch / program], stderr=subprocess.DEVNULL).returncode == 0

    def first_failure(self, session, items):
        """Runs the tests in a child, so that each mutant starts from the same state."""
        reader, writer = os.pipe()
        if os.fork() == 0:
            set_limits()
            for index, (item, after) in enumerate(zip(items, [*items[1:], None])):
                item.ihook.pytest_runtest_protocol(item=item, nextitem=after)
                if session.testsfailed:
                    os.write(writer, b"%d" % index)
                    break
            os._exit(0)
        os.close(writer)
        with open(reader) as pipe:
            index = pipe.read()
        assert os.wait()[1] == 0, "the tests did not end"
        return items[int(index)] if index else None

    def survives(self, mutant, session):
        """None if it does not compile."""
        names = tests_of(mutant)
        if names[0].startswith("["):
            objects = BUILD.glob("tests/viewer/CMakeFiles/test_viewer.dir/*.o")
            if not self.build(mutant, "suite", *objects, "-lcriterion"):
                return None
            return subprocess.run(
                [self.scratch / "suite", "--fail-fast", "-j1", f"--filter={names[0][1:-1]}/*"],
                capture_output=True, preexec_fn=set_limits).returncode == 0
        objects = BUILD.glob("viewer/CMakeFiles/jitview.dir/*/*.o")
        if not self.build(mutant, "bin/jitview", *objects):
            return None
        killer = self.first_failure(session, [item for item in session.items
                                              if item.path.stem.removeprefix("test_") in names])
        session.items.sort(key=lambda item: item is not killer)
        return not killer

    def pytest_runtestloop(self, session):
        for names, mutants in itertools.groupby(self.mutants, tests_of):
            mutants = list(mutants)
            unchanged = mutants[0]._replace(end=mutants[0].start, text="")
            if session.testsfailed or not self.survives(unchanged, session):
                print(f"With no change, the link fails or these tests do: {names}")
                pytest.exit("no baseline", 1)  # without its terminal, pytest says nothing
            for mutant in mutants:
                self.outcomes.append(self.survives(mutant, session))
                if self.outcomes[-1]:
                    print(describe(mutant), flush=True)
        survivors, killed = self.outcomes.count(True), self.outcomes.count(False)
        print(f"{survivors} of {survivors + killed} mutants survived")
        return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--others", type=int, default=100, help="how many to draw")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-constants", action="store_true")
    parser.add_argument("files", nargs="*", type=lambda name: Path(name).resolve())
    options = parser.parse_args()
    files = options.files or sorted(path for folder in FOLDERS for path in folder.glob("*.[ch]"))
    constants, others = (sum(each, []) for each in zip(*map(mutants_of, files)))
    drawn = random.Random(options.seed).sample(others, min(options.others, len(others)))
    mutants = sorted(drawn + ([] if options.no_constants else constants),
                     key=lambda mutant: (tests_of(mutant), mutant))
    modules = {name for mutant in mutants for name in tests_of(mutant) if name[0] != "["}
    print(f"{len(mutants) - len(drawn)} changes of constants, and {len(drawn)} of {len(others)} "
          "others. Survivors:", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["JITSTAT_BUILD"] = scratch
        return pytest.main(
            ["-p", "no:terminal", "-p", "no:cacheprovider", "--capture=no", "--assert=plain",
             f"--basetemp={scratch}/tmp", "-k", "not the_sample_traces",  # it is slow
             *(str(ROOT / f"tests/system/test_{name}.py") for name in sorted(modules) or ["gate"])],
            [Mutator(mutants, Path(scratch))])


if __name__ == "__main__":
    sys.exit(main())

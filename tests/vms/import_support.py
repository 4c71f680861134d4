"""Runs the VMs that write logs, and imports those."""

import re
import shutil
from pathlib import Path

from support import TRACES, jitview, missing, run

LOGS = Path(__file__).resolve().parent / "logs"


def run_vm(folder, program, *arguments, **options):
    """Runs it in `folder`, which gets a copy of any workload that the arguments name."""
    if not shutil.which(program):
        missing(program)
    for argument in arguments:
        if argument in ("gcwork.js", "small.raku", "W.java"):
            shutil.copy(TRACES / argument, folder)
    return run([program, *arguments], cwd=folder, **options)


class Imported:
    """Writes each log, as text or bytes, in `folder`, and imports them to `trace`."""

    def __init__(self, folder, vm, *logs):
        paths = [folder / f"{number}.txt" for number in range(len(logs))]
        for path, log in zip(paths, logs):
            path.write_bytes(log if isinstance(log, bytes) else log.encode())
        self.trace = folder / "imported.mp"
        self.summary = jitview("--import", vm, *paths, "-o", self.trace).stderr
        self.skipped = int(re.search(r"; (\d+) lines? skipped", self.summary)[1])
        self.bytes = self.trace.read_bytes()


def log_text(name):
    return (LOGS / name).read_text()

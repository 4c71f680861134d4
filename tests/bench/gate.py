"""How often --gate is wrong about a program that is unchanged, faster or slower."""

from cpython import PROGRAMS
from measure import row
from support import jitview, setting


def gate(folder):
    def recorded(mode, way, name):
        jitview(mode, "-o", folder / name, "--", setting("pythons")[0], PROGRAMS / "gate.py", way)
        return folder / name

    for mode in "--record", "--profile":
        baseline = recorded(mode, "base", "baseline.mp")
        for way, runs, right in ("base", 50, 0), ("faster", 5, 0), ("slower", 5, 1):
            statuses = [jitview("--gate", "--baseline", baseline, recorded(mode, way, "new.mp"),
                                status=None).returncode for _ in range(runs)]
            row(f"wrong verdicts in {runs} runs of `gate.py {way}`, `{mode}`",
                sum(status != right for status in statuses), 1, "", 0)

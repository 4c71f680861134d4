"""Marks and phases for a program's own use. They do nothing unless JITSTAT_TRACE is set.

    jitstat.mark("warmed up")
    with jitstat.phase("parse"):
        ...

Record with `JITSTAT_TRACE=trace.mp python3 -m jitstat script.py`.
"""

import os
import sys

__all__ = ["mark", "phase"]

try:
    from ._native import mark, phase
    _load_error = None
except ImportError as error:
    from ._inert import mark, phase  # type: ignore[assignment]
    _load_error = error


def _obstacle() -> str:
    """One line that says why this Python cannot be recorded, or "" if it can."""
    if _load_error is None:
        return ""
    cause = str(_load_error)
    if isinstance(_load_error, ModuleNotFoundError):
        cause = "no adapter was built for it"
    return ("jitstat: cannot record Python %d.%d (%s): %s; it needs CPython 3.12 to 3.15, given to "
            "CMake as Python3_EXECUTABLE" % (*sys.version_info[:2], sys.executable, cause))


def _types_are_requested() -> bool:
    return os.environ.get("JITSTAT_TYPES") == "1"

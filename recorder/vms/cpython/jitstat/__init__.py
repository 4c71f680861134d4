"""Marks, phases, and recording a part of a run.

    jitstat.start("trace.mp")
    jitstat.mark("warmed up")
    with jitstat.phase("parse"):
        ...
    jitstat.stop()

Marks and phases do nothing unless the process is being recorded. To record a whole run, use
`jitview --profile -- python3 script.py`.
"""

import os
import sys

__all__ = ["mark", "phase", "start", "stop"]

try:
    from ._native import mark, phase, stop
    _load_error = None
except ImportError as error:
    from ._inert import mark, phase, stop  # type: ignore[assignment]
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


def _options(profile: "bool | None" = None,
             types: "bool | None" = None) -> "tuple[bool, bool, bool]":
    """Whether to profile, to record types and to look for causes."""
    mode = os.environ.get("JITSTAT_MODE", "").strip().lower()
    if profile is None and mode not in ("", "record", "profile"):
        sys.stderr.write("jitstat: JITSTAT_MODE: neither record nor profile; using record\n")
    return (mode == "profile" if profile is None else profile,
            os.environ.get("JITSTAT_TYPES") == "1" if types is None else types,
            os.environ.get("JITSTAT_CAUSES") != "0")


def start(path: "str | bytes | os.PathLike[str]", *, profile: "bool | None" = None,
          types: "bool | None" = None) -> None:
    """Records every thread into the file `path`, until stop() or the end of the process.

    With `profile` it samples time as jitview --profile does, and otherwise it counts exactly.
    `types` adds receiver types and calls to exact counts. The defaults come from JITSTAT_MODE and
    JITSTAT_TYPES. Raises OSError if the file cannot be written, and RuntimeError if a recording is
    under way or this Python cannot be recorded.
    """
    if _obstacle():
        raise RuntimeError(_obstacle())
    from . import _native
    _native.start(os.fsencode(path), _options(profile, types))

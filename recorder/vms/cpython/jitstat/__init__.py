"""Profiling a block, marks, phases, and recording a part of a run.

    with jitstat.profile():
        with jitstat.phase("parse"):
            ...
        jitstat.mark("warmed up")

Marks and phases do nothing unless the process is being recorded. To record a whole run, use
`jitview --profile -- python3 script.py`.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._answer import Profile

__all__ = ["mark", "phase", "profile", "start", "stop"]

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


def _is_recording() -> bool:
    if _load_error:
        return False
    from . import _native
    return _native.is_recording()


class _Recording:
    """Ends the recording on leaving a `with` block."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        stop()


def start(path: "str | bytes | os.PathLike[str]" = "trace.mp", *, profile: "bool | None" = None,
          types: "bool | None" = None, allocations: "bool | None" = None) -> _Recording:
    """Records every thread into the file `path`, until stop(), the end of the `with` block that it
    opens, or the end of the process.

    With `profile` it samples time as jitview --profile does, and otherwise it counts exactly.
    `types` adds receiver types and calls to exact counts, and `allocations` adds memory to a
    profile. The defaults come from JITSTAT_MODE, JITSTAT_TYPES and JITSTAT_ALLOCATIONS. Raises
    OSError if the file cannot be written, and RuntimeError if a recording is under way or this
    Python cannot be recorded.
    """
    if _obstacle():
        raise RuntimeError(_obstacle())
    from . import _native
    if allocations and profile is None:
        profile = True
    profile, types, allocations = (None if choice is None else bool(choice)
                                   for choice in (profile, types, allocations))
    _native.start(os.fsencode(path), profile, types, allocations)
    return _Recording()


def profile(path: "str | bytes | os.PathLike[str] | None" = None, *,
            allocations: "bool | None" = None) -> "Profile":
    """Profiles a `with` block, or each call of a function that it decorates, and prints the answer
    on standard error. With `path` it keeps the trace.

    Inside another recording it does nothing. It raises what start() raises.
    """
    from ._answer import Profile
    if callable(path):  # @profile, with no parentheses
        return Profile(None, allocations)(path)
    return Profile(None if path is None else os.fsdecode(path), allocations)


def load_ipython_extension(shell: "Any") -> None:
    """`%load_ext jitstat` defines the cell magic %%jitstat."""
    from ._magic import register
    register(shell)

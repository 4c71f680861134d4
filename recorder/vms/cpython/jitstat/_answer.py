"""Profiles a block, and asks jitview what the trace shows. It is imported on first use."""

import functools
import glob
import inspect
import os
import shutil
import subprocess
import sys
import tempfile
from typing import Any, Callable, TypeVar, cast

import jitstat

Function = TypeVar("Function", bound=Callable[..., Any])


def find_jitview() -> str:
    """pip puts it inside the package, and CMake beside the library."""
    package = os.path.dirname(os.path.abspath(__file__))
    for prefix in "prefix", "../../../..":
        path = os.path.normpath(os.path.join(package, prefix, "bin", "jitview"))
        if os.access(path, os.X_OK):
            return path
    return "jitview"


def jitview(*arguments: str) -> str:
    """What it prints, or else why it could not."""
    try:
        result = subprocess.run([find_jitview(), *arguments], stdin=subprocess.DEVNULL,
                                capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        return "jitstat: cannot run jitview: %s\n" % error
    return result.stdout if result.returncode == 0 else result.stderr


class Session:
    """One profile. Inside another recording it does nothing, and has no answer."""

    def __init__(self, path: "str | None", allocations: "bool | None") -> None:
        self.path, self.folder, self.process = path, "", os.getpid()
        if jitstat._is_recording():
            return
        self.folder = tempfile.mkdtemp(prefix="jitstat-")
        try:
            jitstat.start(path or os.path.join(self.folder, "trace.mp"), profile=True,
                          allocations=allocations)
        except BaseException:
            shutil.rmtree(self.folder)
            raise

    def finish(self, with_page: bool = False) -> "tuple[str, str]":
        """Gives the answer as text and, if asked, as a web page."""
        if not self.folder or os.getpid() != self.process:
            return "", ""
        jitstat.stop()
        try:
            traces = [self.path] if self.path else glob.glob(glob.escape(self.folder) + "/*.mp")
            text, page = jitview("--brief", "--", *traces), ""
            if with_page:
                page = jitview("--report", "-", "--", *traces)
            if self.path:
                text += "jitstat: open the trace with: jitview %s\n" % self.path
            return text, page
        finally:
            shutil.rmtree(self.folder)


class Profile:
    """What jitstat.profile() gives: a context manager and a decorator."""

    def __init__(self, path: "str | None", allocations: "bool | None") -> None:
        self.path, self.allocations = path, allocations
        self.sessions: "list[Session]" = []

    def __enter__(self) -> None:
        self.sessions.append(Session(self.path, self.allocations))

    def __exit__(self, *exception: object) -> None:
        answer = self.sessions.pop().finish()[0]
        if answer:
            sys.stdout.flush()
            sys.stderr.write(answer)

    def __call__(self, function: Function) -> Function:
        @functools.wraps(function)
        def profiled(*arguments: Any, **keywords: Any) -> Any:
            with Profile(self.path, self.allocations):
                return function(*arguments, **keywords)

        @functools.wraps(function)
        async def awaited(*arguments: Any, **keywords: Any) -> Any:
            with Profile(self.path, self.allocations):
                return await function(*arguments, **keywords)

        return cast(Function, awaited if inspect.iscoroutinefunction(function) else profiled)

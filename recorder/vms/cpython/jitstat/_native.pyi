from typing import NoReturn

_Options = tuple[bool, bool, bool]


def follow(options: _Options, /) -> None:
    """Records the process if JITSTAT_TRACE is set. Later calls do nothing."""


def run(script: str | None, module: str | None, command: str | None, options: _Options,
        /) -> NoReturn:
    """Does what follow() does, runs one of the three as CPython's main would, and exits."""


def start(path: bytes, options: _Options, lease: bytes = ..., /) -> None:
    """With a lease, a profile lasts while another process holds a lock on that file."""


def stop() -> None:
    ...


def mark(name: str) -> None:
    ...


class phase:
    def __init__(self, name: str) -> None:
        ...

    def __enter__(self) -> None:
        ...

    def __exit__(self, *exception: object) -> None:
        ...

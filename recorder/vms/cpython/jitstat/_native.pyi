from typing import NoReturn


def follow() -> None:
    """Records the process if JITSTAT_TRACE is set. Later calls do nothing."""


def run(script: str | None, module: str | None, command: str | None, types: bool | None,
        /) -> NoReturn:
    """Does what follow() does, runs one of the three as CPython's main would, and exits."""


def start(path: bytes, profile: bool | None, types: bool | None, allocations: bool | None,
          lease: bytes = ..., /) -> None:
    """None asks the environment. A lease is a file that another process holds a lock on."""


def is_recording() -> bool:
    ...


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

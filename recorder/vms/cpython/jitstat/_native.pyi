from typing import NoReturn


def start(with_types: bool, /) -> None:
    """Counts every frame that begins from now on. Later calls do nothing."""


def run(script: str | None, module: str | None, command: str | None, with_types: bool,
        /) -> NoReturn:
    """Starts counting, runs one of the three as CPython's main would, and exits."""


def mark(name: str) -> None:
    ...


class phase:
    def __init__(self, name: str) -> None:
        ...

    def __enter__(self) -> None:
        ...

    def __exit__(self, *exception: object) -> None:
        ...

"""The public names for a Python that has no adapter, so that the program still runs."""


def mark(name: str) -> None:
    """Labels this moment, for jitview's --from and --to."""


def stop() -> None:
    """Ends the recording, if any, and completes its trace."""


class phase:
    """A context manager that records its block as a phase."""

    def __init__(self, name: str) -> None:
        pass

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        pass

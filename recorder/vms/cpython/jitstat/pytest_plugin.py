"""pytest --jitstat: profiles the tests, with each as a phase, and ends with the answer.

pip registers it. Without the option it adds no hook.
"""

from typing import Any, Iterator

import jitstat


def pytest_addoption(parser: Any) -> None:
    group = parser.getgroup("jitstat")
    group.addoption("--jitstat", action="store_true", help="profile the tests")
    group.addoption("--jitstat-trace", metavar="FILE", help="profile them, and keep the trace")


def pytest_configure(config: Any) -> None:
    path = config.getoption("jitstat_trace")
    if not (config.getoption("jitstat") or path):
        return
    pytest: Any = __import__("pytest")
    from ._answer import Session
    if jitstat._obstacle():
        raise pytest.UsageError(jitstat._obstacle())
    if config.getoption("dist", "no") != "no" and not jitstat._is_recording():
        raise pytest.UsageError("--jitstat profiles one process: leave out -n, or run "
                                "`jitview --profile -- pytest --jitstat ...`")

    class Profiler:
        answer = ""

        def pytest_runtestloop(self) -> Iterator[None]:
            session = Session(path, None)
            yield
            self.answer = session.finish()[0]

        def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
            with jitstat.phase(item.nodeid):
                yield

        def pytest_terminal_summary(self, terminalreporter: Any) -> None:
            if self.answer:
                terminalreporter.section("jitstat")
                terminalreporter.write(self.answer)

    for hook in Profiler.pytest_runtestloop, Profiler.pytest_runtest_protocol:
        pytest.hookimpl(hookwrapper=True)(hook)
    config.pluginmanager.register(Profiler())

"""How jitview runs a command: its signals, its VM, the kernel's account of it, and its trace."""

import os
import re
import select
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import BUILD, JITVIEW, by, jitview, missing, report, run, setting, until, view

EXAMPLE = BUILD / "bin" / "example_interpreter"  # 100,000 hits
MB = 10**6

# Echoes each signal and its sender. A real-time signal is queued, so a duplicate cannot merge.
LISTENER = """
import signal, subprocess, sys
subprocess.run(sys.argv[1], stdout=subprocess.DEVNULL)
wanted = signal.valid_signals() - {signal.SIGCHLD}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print(flush=True)
while (got := signal.sigwaitinfo(wanted)).si_signo != signal.SIGRTMAX:
    print(got.si_signo, got.si_pid, flush=True)
"""


@contextmanager
def started(folder, *command, **options):
    """A jitview that leads a group, once its command has printed a line."""
    with subprocess.Popen([JITVIEW, "--record", "--", *command], cwd=folder, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0,
                          env={**os.environ, "TMPDIR": str(folder)},
                          **(options or {"start_new_session": True})) as process:
        try:
            process.stdout.readline()
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def listener(folder):
    """The name hides it from jitview, so that it is not recorded as a Python."""
    (folder / "listen").write_text(f'#!/bin/sh\nset -- {sys.executable} "$@"\nexec "$@"\n')
    (folder / "listen").chmod(0o755)
    return folder / "listen", "-c", LISTENER, EXAMPLE


def heard(process):
    assert select.select([process.stdout], [], [], 60)[0], "the signal was lost"
    return tuple(map(int, process.stdout.readline().split()))


def hits(trace):
    return view("opcodes", trace)["total"]["count"]


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_reaches_the_command_once(tmp_path, send):
    with started(tmp_path, *listener(tmp_path)) as process:
        sender = process.pid if send is os.kill else os.getpid()
        for name in "TERM INT HUP QUIT USR1 USR2 ALRM WINCH TTIN RTMIN RTMIN".split():
            number = getattr(signal, "SIG" + name)
            send(process.pid, number)
            assert heard(process) == (number, sender)
        process.send_signal(signal.SIGRTMAX)
        assert (process.stdout.read(), process.wait()) == (b"", 0)
    assert hits(tmp_path / "trace.mp") == 100_000


def test_a_signal_that_jitview_was_told_to_ignore_is_ignored_by_the_command_but_sent(tmp_path):
    def as_nohup():
        os.setsid()
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    assert run([JITVIEW, "--record", "--", "sh", "-c", 'kill -HUP $$; "$0"', EXAMPLE], cwd=tmp_path,
               preexec_fn=as_nohup).stdout
    with started(tmp_path, *listener(tmp_path), preexec_fn=as_nohup) as process:
        process.send_signal(signal.SIGHUP)
        assert heard(process) == (signal.SIGHUP, process.pid)
        process.send_signal(signal.SIGRTMAX)
        assert process.wait() == 0


def test_job_control_stops_and_wakes_both(tmp_path):
    with started(tmp_path, "sh", "-c", '"$0" >/dev/null; echo; exec cat', EXAMPLE,
                 preexec_fn=os.setpgrp) as process:
        os.killpg(process.pid, signal.SIGTSTP)
        assert os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
        process.send_signal(signal.SIGCONT)
        assert process.communicate(b"awake", timeout=60)[0] == b"awake"


@pytest.mark.parametrize("send, number", [
    (os.kill, signal.SIGUSR1), (os.killpg, signal.SIGUSR2), (os.kill, signal.SIGKILL),
    (os.killpg, signal.SIGKILL)])
def test_the_trace_is_written_however_the_run_ends(tmp_path, send, number):
    with started(tmp_path, "sh", "-c", '"$0" >/dev/null; echo; exec cat', EXAMPLE) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        until(lambda: any(os.getsid(int(pid)) == int(pid)  # jitview's stand-in is ready
                          for pid in children.read_text().split()))
        send(process.pid, number)
        assert process.wait() == (-number if number == signal.SIGKILL else 128 + number)
    until(lambda: os.listdir(tmp_path) == ["trace.mp"])
    assert hits(tmp_path / "trace.mp") == 100_000


def test_on_a_full_disk_the_recording_is_kept_elsewhere(tmp_path):
    said = jitview("--record", "-o", "/dev/full", "--", EXAMPLE, env={"TMPDIR": tmp_path},
                   status=2).stderr
    kept = re.fullmatch("jitview: cannot write /dev/full: No space .* kept in (.*)\n", said)[1]
    assert hits(kept) == 100_000


def test_a_worker_that_gives_up_root_is_recorded(tmp_path):
    if os.geteuid() != 0:
        pytest.skip("only root can give up root")
    program = """
import os
def as_nobody(): return sum(range(100))
if os.fork() == 0:
    os.setuid(65534)
    if os.fork() == 0:
        as_nobody()
    else:
        os.wait()
else:
    os.wait()"""
    said = jitview("--record", "--", python(), "-c", program, cwd=tmp_path, env={"TMPDIR": "/tmp"})
    assert said.stderr.startswith("jitview: recorded 3 processes;")
    assert "as_nobody" in by("name", view("calls", tmp_path / "trace.mp"))


def python():
    return (setting("pythons") or missing("CPython"))[0]


def figures(trace):
    return {name: row["value"] for name, row in by("name", view("summary", trace)).items()}


def test_the_account_is_the_kernels(tmp_path):
    """The child has no trace, since -I keeps it from loading the adapter."""
    child = ("import time; block = b'x' * 150_000_000; time.sleep(0.5)\n"
             "while time.process_time() < 0.3: pass")
    parent = f"""
import resource, subprocess, sys
subprocess.run([sys.executable, "-I", "-c", {child!r}])
own, child = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
print(sum(own[:2] + child[:2]), child.ru_maxrss * 1024)"""
    cpu, peak = map(float, jitview("--profile", "--", python(), "-c", parent,
                                   cwd=tmp_path).stdout.split())
    trace = tmp_path / "trace.mp"
    jitview("--validate", trace)
    found = figures(trace)
    assert cpu <= found["cpu_time"] / 1e9 <= cpu + 0.1  # the parent's exit comes after
    assert found["sampled_time"] + found["unsampled_time"] == found["cpu_time"]
    assert found["unsampled_time"] >= 0.3e9 and found["peak_memory"] == peak
    shown = report("gauges", trace)
    assert len(shown["trace"]["processes"]) == 1
    assert 150 * MB <= by("name", shown["gauges"])["memory/resident"]["max"] <= peak + 2 * MB


SCRIPTS = {
    "direct": "#!{python} -u\n{code}",
    "env": "#!/usr/bin/env python3\n{code}",
    "env -S": "#!/usr/bin/env -S A=1 python3 -u\n{code}",
    "pip's long path": "#!/bin/sh\n'''exec' \"{python}\" \"$0\" \"$@\"\n' '''\n{code}",
    "a wrapper": '#!/bin/sh\n# node is not used\nset -e\nexec "$(dirname "$0")/inner" "$@"\n',
    "a variable": '#!/bin/bash\nPY="${{PY:-python3}}"\n$PY -c "{code}"\n',
    "no #! line": 'cd /\nnice -n 1 python3 -c "{code}" | cat\n',
}


@pytest.mark.parametrize("kind", SCRIPTS)
def test_a_script_is_known_by_what_it_runs(tmp_path, kind):
    for name, text in ("tool", SCRIPTS[kind]), ("inner", SCRIPTS["env"]):
        (tmp_path / name).write_text(text.format(python=python(), code="print(6 * 7)"))
        (tmp_path / name).chmod(0o755)
    path = f"{tmp_path}:{Path(python()).parent}:{os.environ['PATH']}"
    assert jitview("--profile", "--", "tool", cwd=tmp_path, env={"PATH": path}).stdout == "42\n"
    assert report("summary", tmp_path / "trace.mp")["trace"]["vm"].startswith("CPython")


@pytest.mark.parametrize("prefix", [["env", "PYTHONPATH=."], ["PYTHONPATH=."],
                                    ["nice", "-n", "1", "timeout", "60", "env", "PYTHONPATH=."]])
def test_wrappers_and_variables_may_come_before_the_vm(tmp_path, prefix):
    (tmp_path / "answer.py").write_text("print(6 * 7)")
    result = jitview("--profile", "--", *prefix, python(), "-Pc", "import answer", cwd=tmp_path)
    assert result.stdout == "42\n" and "recorded 1 process" in result.stderr

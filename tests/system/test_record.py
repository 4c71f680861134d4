"""jitview --record, on programs linked with libjitstat and on the VMs that write logs."""

import os
import pty
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support import BUILD, JITVIEW, TRACES, by, missing, report, run, setting, until, view

EXAMPLE = BUILD / "bin" / "example_interpreter"  # 100,000 hits
CLOSING = "jitview: recorded {}; open the trace with: jitview trace.mp\n"

# Programs that echo a line, write another to stderr and exit with 3, and programs that are killed.
ECHOES = {
    "js102": ("e.js", "print(readline()); printErr('warned'); gc(); quit(3)"),
    "raku": ("e.raku", "say get; note 'warned'; exit 3"),
    "java": ("E.java", """class E { public static void main(String[] words) {
        System.out.println(new java.util.Scanner(System.in).nextLine());
        System.err.println("warned"); System.exit(3); } }"""),
}
KILLS = {
    "js102": ("k.js", "gc(); os.kill(os.getpid(), 9)"),
    "raku": ("k.raku", "shell qq[kill -9 $*PID]"),
    "java": ("K.java", """class K { public static void main(String[] words) throws Exception {
        new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor(); } }"""),
}
FILLED = {"js102": ("SpiderMonkey", "gc"), "raku": ("MoarVM", "calls"),
          "java": ("HotSpot", "inlining")}


class Place:
    """A folder to work in and one for temporary files, both with a space in their names."""

    def __init__(self, root):
        self.folder, self.temporary = root / "my work", root / "my tmp"
        self.folder.mkdir()
        self.temporary.mkdir()
        self.trace = self.folder / "trace.mp"

    def record(self, *arguments, **options):
        """Also checks that nothing but the trace is left."""
        before = set(os.listdir(self.folder))
        result = run([JITVIEW, "--record", *arguments], cwd=self.folder,
                     env={"TMPDIR": self.temporary}, **options)
        assert set(os.listdir(self.folder)) - before <= {"trace.mp"}
        assert os.listdir(self.temporary) == []
        return result

    def script(self, vm, scripts):
        if not shutil.which(vm):
            missing(vm)
        name, text = scripts[vm]
        (self.folder / name).write_text(text)
        return name


@pytest.fixture
def place(tmp_path):
    return Place(tmp_path)


def hits(trace):
    return view("opcodes", trace)["total"]["count"]


def test_a_linked_program_is_recorded(place):
    result = place.record("--", EXAMPLE)
    assert (result.stdout, result.stderr) == (run([EXAMPLE]).stdout, CLOSING.format("1 process"))
    assert hits(place.trace) == 100_000


def test_the_processes_of_a_script_are_gathered(place):
    script = '"$0" & (cd / && "$0"); wait; "$0"; cat; exit 7'
    result = place.record("--", "sh", "-c", script, EXAMPLE, input="typed\n", status=7)
    assert result.stdout == 3 * run([EXAMPLE]).stdout + "typed\n"
    assert result.stderr == CLOSING.format("3 processes")
    assert hits(place.trace) == 300_000


def test_a_process_that_dies_within_an_event_spoils_no_other(place):
    script = """"$0"; "$1" handler abort & wait $!
                printf '\\223\\015' >>"${JITSTAT_TRACE%/*}/$!.mp"; "$0" """
    place.record("--", "sh", "-c", script, EXAMPLE, BUILD / "bin" / "host_crashes")
    shown = report("opcodes", place.trace)
    assert [process["complete"] for process in shown["trace"]["processes"]] == [True, False, True]
    assert [by("bytecode", shown["opcodes"])[name]["count"] for name in ("ADD", "old")] == [
        200_000, 1000]


@pytest.mark.parametrize("vm", ECHOES)
def test_a_vm_keeps_its_input_output_and_status(place, vm):
    result = place.record("--", vm, place.script(vm, ECHOES), input="typed\n", status=3)
    assert (result.stdout, result.stderr) == ("typed\n", "warned\n" + CLOSING.format("1 process"))
    name, filled = FILLED[vm]
    shown = report(f"{filled},inlining", place.trace)
    assert shown["trace"]["vm"].startswith(name) and shown["trace"]["complete"]
    assert shown[filled]["rows"] and (vm == "js102" or shown["inlining"]["rows"])


@pytest.mark.parametrize("vm", ECHOES)
def test_a_script_may_start_a_vm_several_times_and_one_may_be_killed(place, vm):
    whole, killed = place.script(vm, ECHOES), place.script(vm, KILLS)
    script = f"echo one | {vm} {whole} & {vm} {killed}; wait"
    result = place.record("--vm", vm, "--", "sh", "-c", script)
    assert result.stdout == "one\n" and result.stderr.endswith(CLOSING.format("2 processes"))
    assert result.stderr.count("jitview:") == 1
    processes = report("marks", place.trace)["trace"]["processes"]
    assert len(processes) == 2
    # MoarVM's log ends alike whether it exits or is killed while its specializer is idle.
    assert vm == "raku" or sorted(process["complete"] for process in processes) == [False, True]


def test_a_killed_jvm_keeps_its_compilations_and_leaves_no_file(place):
    place.record("--", "java", place.script("java", KILLS), status=128 + signal.SIGKILL)
    shown = report("inlining", place.trace)
    assert shown["inlining"]["total"]["decisions"] > 100
    assert not list(Path("/tmp").glob(f"hs_c*_pid{shown['trace']['processes'][0]['pid']}.log"))


def test_a_process_that_logs_nothing_is_owned_up_to(place):
    place.script("js102", KILLS)
    script = "js102 -e 'os.kill(os.getpid(), 9)'; js102 -e 1"
    result = place.record("--vm", "spidermonkey", "--", "sh", "-c", script)
    assert "recorded 1 process (left out: a process that ended before it logged" in result.stderr


def test_death_by_a_signal_is_the_status_that_a_shell_gives(place):
    place.record("--", "sh", "-c", '"$0"; kill -TERM $$', EXAMPLE, status=128 + signal.SIGTERM)
    assert hits(place.trace) == 100_000


def start_sleeper(place, **options):
    """Returns once the command has recorded its hits and has nothing left to do but sleep."""
    command = [JITVIEW, "--record", "--", "sh", "-c", '"$0" >/dev/null; echo; exec sleep 100',
               EXAMPLE]
    process = subprocess.Popen(command, cwd=place.folder, stdout=subprocess.PIPE, text=True,
                               stderr=subprocess.PIPE, start_new_session=True,
                               env={**os.environ, "TMPDIR": str(place.temporary)}, **options)
    process.stdout.readline()
    return process


def assert_ends_with_a_trace(place, process, status):
    assert process.communicate(timeout=60)[1] == CLOSING.format("1 process")
    assert (process.returncode, hits(place.trace)) == (status, 100_000)
    assert os.listdir(place.temporary) == []


def test_ctrl_c_ends_the_command_then_the_trace_is_written_then_it_ends_jitview(place):
    keyboard, terminal = pty.openpty()

    def take_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.close(os.open(os.ttyname(terminal), os.O_RDWR))

    process = start_sleeper(place, preexec_fn=take_terminal)
    os.write(keyboard, b"\x03")
    assert_ends_with_a_trace(place, process, -signal.SIGINT)
    os.close(keyboard)
    os.close(terminal)


def test_a_signal_to_jitview_alone_reaches_the_command(place):
    process = start_sleeper(place)
    process.terminate()
    assert_ends_with_a_trace(place, process, 128 + signal.SIGTERM)


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["alone", "group"])
@pytest.mark.parametrize("number",
                         [signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2, signal.SIGRTMIN])
def test_each_signal_arrives_once_and_the_trace_is_written(place, number, send):
    """The command takes signals one by one. jitview passes them on in order, so the last, which
    goes to jitview alone, comes after any copy of the first."""
    counter = ("import os, signal, sys\n"
               "signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())\n"
               "os.system(sys.argv[1] + ' >/dev/null'); print(flush=True)\n"
               f"while (got := signal.sigwait([{number:d}, signal.SIGRTMAX])) != signal.SIGRTMAX:\n"
               "    print(int(got), flush=True)")
    (place.folder / "counter").symlink_to(sys.executable)
    process = subprocess.Popen(
        [JITVIEW, "--record", "--vm", "spidermonkey", "--", "./counter", "-c", counter, EXAMPLE],
        cwd=place.folder, stdout=subprocess.PIPE, text=True, start_new_session=True)
    process.stdout.readline()
    send(process.pid, number)
    assert process.stdout.readline() == f"{number:d}\n"
    process.send_signal(signal.SIGRTMAX)
    assert (process.stdout.read(), process.wait(timeout=60)) == ("", 0)
    assert hits(place.trace) == 100_000


def test_the_trace_is_written_even_if_jitview_is_killed(place):
    process = start_sleeper(place)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    until(lambda: any(os.getsid(int(pid)) != process.pid for pid in children.read_text().split()))
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate(timeout=60)
    until(lambda: os.listdir(place.temporary) == [])
    assert hits(place.trace) == 100_000


def test_a_recording_that_cannot_be_put_in_place_is_kept_and_named(place):
    said = run([JITVIEW, "--record", "-o", "/dev/full", "--", EXAMPLE], cwd=place.folder,
               env={"TMPDIR": place.temporary}, status=2).stderr
    [kept] = [*place.temporary.iterdir(), *place.folder.iterdir()]
    assert "No space left" in said and kept.name in said and hits(kept) == 100_000


@pytest.mark.parametrize("script", [
    "#!/usr/bin/env python3\n", "#!{python} -u\n", "#!/usr/bin/env -S python3 -u\n",
    "#!/bin/sh\n'" "''exec' {python} \"$0\"\n'" "''\n"])
@pytest.mark.parametrize("wrapper", [[], ["nice", "-n", "1"], ["env", "A=1"]])
def test_a_script_is_known_by_what_it_runs(place, script, wrapper):
    python = (setting("pythons") or missing("python"))[0]
    tool = place.folder / "tool"
    tool.write_text(script.format(python=python) + "print(sum(n for n in range(9)))\n")
    tool.chmod(0o755)
    said = run([JITVIEW, "--record", "--", *wrapper, "./tool"], cwd=place.folder,
               env={"PATH": f"{Path(python).parent}:{os.environ['PATH']}"})
    assert said.stdout == "36\n" and "<genexpr>" in by("name", view("methods", place.trace))


@pytest.mark.parametrize("arguments, status, message", [
    (["--", "no-such-command"], 127, "cannot run no-such-command: No such file or directory"),
    (["--", TRACES / "W.java"], 126, "cannot run .*W.java: Permission denied"),
    (["--", "false"], 1, "nothing was recorded.* not linked with libjitstat.*--vm"),
    (["--vm", "hotspot", "--", "true"], 2, "nothing was recorded.*no process of that VM.*"),
    (["--vm", "lisp", "--", "true"], 2, "--vm lisp: the VMs are .*"),
    ([], 2, "usage: .*"),
])
def test_with_nothing_recorded_one_line_says_why_and_the_old_trace_stays(place, arguments, status,
                                                                         message):
    place.trace.write_text("old")
    assert re.fullmatch(f"jitview: {message}\n", place.record(*arguments, status=status).stderr)
    assert place.trace.read_text() == "old"


@pytest.mark.parametrize("output", ["no/t.mp", ".", "file/t.mp", "", "x" * 300, "/proc/t.mp", "-"],
                         ids=lambda output: output[:12])
def test_an_unwritable_output_is_refused_before_the_run(place, output):
    (place.folder / "file").touch()
    result = place.record("-o", output, "--", EXAMPLE, status=2)
    assert result.stdout == "" and re.fullmatch("jitview: .*cannot write .*\n", result.stderr)


def test_the_closing_line_can_be_pasted_into_a_shell(tmp_path):
    result = run([JITVIEW, "--record", "-o", "it's a $trace", "--", EXAMPLE], cwd=tmp_path)
    pasted = run(["sh", "-c", result.stderr.split("with: ")[1]], cwd=tmp_path,
                 env={"PATH": f"{JITVIEW.parent}:{os.environ['PATH']}"})
    assert "increment" in pasted.stdout


def test_the_default_output_is_the_trace_that_jitview_opens(tmp_path):
    options = {"cwd": tmp_path, "env": {"JITSTAT_TRACE": "named.mp"}}
    run([JITVIEW, "--record", "--", EXAMPLE], **options)
    assert "ADD" in run([JITVIEW], **options).stdout and os.listdir(tmp_path) == ["named.mp"]


def test_a_child_that_outlives_the_command_is_waited_for(place):
    result = place.record("--", "sh", "-c", '(sleep 0.3; "$0") >/dev/null &', EXAMPLE)
    assert (result.stderr, hits(place.trace)) == (CLOSING.format("1 process"), 100_000)


def test_a_child_that_lives_on_is_named_and_can_still_write(place):
    os.mkfifo(place.folder / "go")
    os.mkfifo(place.folder / "done")
    script = '"$0"; (read word <go; "$0"; echo >done) >/dev/null 2>&1 &'
    result = run([JITVIEW, "--record", "--", "sh", "-c", script, EXAMPLE], cwd=place.folder,
                 env={"TMPDIR": place.temporary})
    (place.folder / "go").write_text("go\n")
    (place.folder / "done").read_text()
    folder = re.search(r"process \d+ \(sh\) lives on; .* goes to (.*)", result.stderr)[1]
    [late] = Path(folder).glob("*.mp")
    assert hits(place.trace) == hits(late) == 100_000


def test_a_vm_that_samples_no_waits_is_still_seen_to_wait_for_a_core(place):
    luajit = shutil.which("luajit") or missing("luajit")
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    others = [subprocess.Popen([*pinned, "sh", "-c", "while :; do :; done"]) for _ in range(2)]
    try:
        said = run([JITVIEW, "--profile", "--", *pinned, luajit, "-e",
                    "while os.clock() < 0.2 do for _ = 1, 3e7 do end end"], cwd=place.folder).stderr
    finally:
        for other in others:
            other.kill()
            other.wait()
    assert "The program waits for a core" in said and "for input" not in said


def test_only_profile_asks_for_samples(place):
    script = '"$0" >/dev/null; echo "${JITSTAT_MODE:-exact}"'
    for option, mode in [("--profile", "profile\n"), ("--record", "exact\n")]:
        assert run([JITVIEW, option, "--", "sh", "-c", script, EXAMPLE], cwd=place.folder,
                   env={"JITSTAT_MODE": "other"}).stdout == mode


def test_profile_says_when_a_vm_gives_no_samples(place):
    result = run([JITVIEW, "--profile", "--", "js102", place.script("js102", ECHOES)],
                 cwd=place.folder, input="typed\n", status=3)
    assert "spidermonkey gives no samples" in result.stderr and view("gc", place.trace)["rows"]


def test_attach_says_why_it_cannot(place):
    def refusal(pid):
        return run([JITVIEW, "--attach", pid], cwd=place.folder, status=2).stderr

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        assert re.search("it runs .*cat, and only .* --profile instead", refusal(other.pid))
        other.send_signal(signal.SIGSTOP)
        os.waitpid(other.pid, os.WUNTRACED)
        stopped = refusal(other.pid)
        other.kill()
    assert f"kill -CONT {other.pid}" in stopped
    assert "no such process" in refusal(other.pid)
    assert os.listdir(place.folder) == []


@pytest.mark.parametrize("program, remedy", [
    ("python3.13", "-DPython3_EXECUTABLE=PATH, or run: python3.13 -m pip install 'git."),
    ("ruby", "-DRuby_EXECUTABLE=PATH, or run: .* ruby -S gem install jitstat"),
    ("luajit", "libluajit-5.1-dev")])
def test_a_vm_with_no_adapter_says_how_to_get_one(tmp_path, program, remedy):
    (tmp_path / "bin").mkdir()
    alone = shutil.copy(JITVIEW, tmp_path / "bin")
    said = run([alone, "--record", "--", program, "app"], cwd=tmp_path, status=2).stderr
    assert re.fullmatch(f"jitview: this jitview has no .* To get one, .*{remedy}.*\n", said)

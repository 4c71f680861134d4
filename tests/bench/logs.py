"""For the VMs that write logs: the cost of profiling and of importing, and what advice gains."""

import re
import sys
from functools import partial
from pathlib import Path

from measure import best, cost, in_turns, row
from support import JITVIEW, ROOT, jitview, run, view

sys.path.append(str(ROOT / "tests/vms"))
from hotspot_support import VERSIONS as JDKS, Jdk  # noqa: E402
from v8_support import ALL_VERSIONS, TYPESCRIPT, VERSIONS, find_node  # noqa: E402

PROGRAMS = ROOT / "tests/bench/programs"
COLLECTOR_CURES = [(["-Xmx64m"], ["-Xms400m", "-Xmn300m"]), ([], ["-XX:+UseParallelGC"])]
CHECK = [TYPESCRIPT / "tsc.js", "--noEmit", "--target", "es2020", TYPESCRIPT / "typescript.d.ts"]


def timed_in_profile(vm, command, name, *options, keep=""):
    """A command that writes its own cost to `name`, without the import that follows it."""
    return [JITVIEW, "--profile", *options, "-o", f"{name}.mp", "--vm", vm, "--", "sh", "-c",
            f'/usr/bin/time -o {name} -f "%U %S" "$@"; {keep}', "-", *command]


def steady_cost(folder, vm, name, command, rounds, env, most, most_with_allocations):
    """What a run of no rounds adds is the start-up cost, and is left out of the ratios."""
    def costs(count):
        words = [*command, count]
        plain, *_ = in_turns((words, env), (timed_in_profile(vm, words, "time"), env),
                             (timed_in_profile(vm, words, "bytes", "--allocations"), env),
                             cwd=folder)
        return plain, *(sum(map(float, (folder / result).read_text().split()))
                        for result in ("time", "bytes"))

    idle, busy = costs(0), costs(rounds)
    row(f"`--profile` on {name}, starting", idle[1], idle[0], "s of CPU")
    for index, what, limit in (1, "running", most), (2, "`--allocations`", most_with_allocations):
        row(f"the same, {what}", busy[index] - idle[index], busy[0] - idle[0], "s of CPU", limit)


def node_on_path(version):
    return {"PATH": f"{Path(find_node(version)).parent}:/usr/bin:/bin"}


def v8(folder):
    for version in ALL_VERSIONS:
        steady_cost(folder, "v8", f"Node {version}", ["node", PROGRAMS / "steady.js"], 600,
                    node_on_path(version), 1.15, 1.3)
    log, longer = folder / "v8.log", folder / "longer.log"
    run(timed_in_profile("v8", ["node", *CHECK], "time",
                         keep='cp "$(dirname "$(command -v node)")"/logs/*v8.log v8.log'),
        env=node_on_path(VERSIONS[-1]), cwd=folder)
    data = log.read_bytes()
    longer.write_bytes(data + b"".join(re.findall(rb"(?m)^\w+IC,[^\x1e\n]*\n", data)) * 20)
    once, twenty = best(*(partial(cost, [JITVIEW, "--import", "v8", path, "-o", folder / "t.mp"])
                          for path in (log, longer)))
    row(f"importing {len(data) / 1e6:.0f} MB from `tsc`, against 50 MB a second", once.cpu,
        len(data) / 50e6, "s of CPU", 1)
    row("memory for 20 times the misses", twenty.megabytes, once.megabytes, "MB", 1.25)


def jdks(folder):
    for version in JDKS:
        jdk = Jdk(version, folder)
        jdk.compile(*PROGRAMS.glob("*.java"))
        yield "JDK " + run([jdk.bin / "javac", "-version"]).stdout.split()[1].split(".")[0], jdk


def hotspot(folder):
    java = "java", "-XX:ActiveProcessorCount=2", "-XX:+UseG1GC"  # as it runs on more than one core
    for name, jdk in jdks(folder):
        steady_cost(folder, "hotspot", name, [*java, "-cp", folder, "Steady"], 3000, jdk.env, 1.1,
                    1.15)


def follow_advice(folder, vm, cause, command, cured, env):
    """The gain that a finding promises, against what its cure saves. A gain may be out by a factor
    of two either way. Time that is only said to be at stake has no such limit."""
    jitview("--profile", "--", *command, cwd=folder, env=env)
    found = [finding for finding in view("findings", folder / "trace.mp")["rows"]
             if finding["what"] == cause]
    before, after = best(partial(cost, command, env), partial(cost, cured, env), rounds=2)
    at_most = found and found[0].get("at_most")
    row(f"{vm}, {cause}: {'at stake' if at_most else 'promised' if found else '**not found**'}, "
        f"against saved of {before.cpu:.2f} s", sum(finding["gain"] for finding in found) / 1e9,
        max(before.cpu - after.cpu, 0.001), "s of CPU", None if at_most else 2)


def causes_in(program, pattern):
    return re.findall(pattern, (PROGRAMS / program).read_text(), re.MULTILINE)


def v8_advice(folder, versions=VERSIONS):
    flags = ["--min-semi-space-size=64", "--max-semi-space-size=64"]
    for version in versions:
        for cause in causes_in("advice.js", r"^  '?(\w[\w ]+)'?\(\) \{"):
            words = [PROGRAMS / "advice.js", cause, 1]
            follow_advice(folder, f"Node {version}", cause, ["node", *words],
                          ["node", *flags * (cause == "collector"), *words, "cured"],
                          node_on_path(version))


def hotspot_advice(folder):
    for name, jdk in jdks(folder):
        for cause in causes_in("Advice.java", r'case "(.*)" ->'):
            words = ["-cp", folder, "Advice", cause, 1]
            for flags, cure in COLLECTOR_CURES if cause == "collector" else [([], [])]:
                follow_advice(folder, " ".join([name, *cure]), cause, ["java", *flags, *words],
                              ["java", *cure, *words, "cured"], jdk.env)
        (folder / "Many.java").write_text("".join(
            f"class C{n} {{ int f(java.util.List<String> l) {{ return l.stream().map(s -> s + {n})"
            ".mapToInt(String::length).sum(); } }\n" for n in range(1500)))
        words = ["-d", folder / "classes", folder / "Many.java"]
        follow_advice(folder, f"{name}'s javac", "compiling costs more than it saves",
                      ["javac", *words], ["javac", "-J-XX:TieredStopAtLevel=1", *words], jdk.env)

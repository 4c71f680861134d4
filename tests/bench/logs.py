"""The cost of profiling the VMs that write logs, and of importing those."""

import re
import shutil
import sys
from functools import partial
from pathlib import Path

from measure import best, cost, row
from support import JITVIEW, ROOT, TRACES, run

sys.path.append(str(ROOT / "tests/vms"))
from hotspot_support import VERSIONS as JDKS, Jdk  # noqa: E402
from v8_support import TYPESCRIPT, VERSIONS, find_node  # noqa: E402

CHECK = [TYPESCRIPT / "tsc.js", "--noEmit", "--target", "es2020", TYPESCRIPT / "typescript.d.ts"]


def cost_within_profile(folder, vm, command, env, keep=""):
    """The command's own cost under --profile, without the import that follows it."""
    script = '/usr/bin/time -o cost -f "%U %S" "$@"; ' + keep
    whole = cost([JITVIEW, "--profile", "--vm", vm, "--", "sh", "-c", script, "-", *command], env,
                 cwd=folder)
    return whole._replace(cpu=sum(map(float, (folder / "cost").read_text().split()[-2:])))


def importing(folder, log):
    return partial(cost, [JITVIEW, "--import", "v8", log, "-o", folder / "t.mp"])


def v8(folder):
    log, longer = folder / "v8.log", folder / "longer.log"
    for version in VERSIONS:
        node = find_node(version)
        name = "Node " + run([node, "-p", "parseInt(process.versions.node)"]).stdout.strip()
        env = {"PATH": f"{Path(node).parent}:/usr/bin:/bin"}
        for work, program in [("`planted.js`", [TRACES / "planted.js"]), ("`tsc`", CHECK)]:
            plain, profiled = best(
                partial(cost, ["node", *program], env),
                partial(cost_within_profile, folder, "v8", ["node", *program], env,
                        'cp "${JITSTAT_TRACE%/*}"/logs/*v8.log v8.log'), rounds=2)
            row(f"`--profile` on {name}, {work}", profiled.cpu, plain.cpu, "s of CPU", 1.4)
        data = log.read_bytes()
        longer.write_bytes(data + b"".join(re.findall(rb"(?m)^(?:tick|\w+IC),.*\n", data)) * 20)
        once, twenty = best(importing(folder, log), importing(folder, longer))
        row(f"importing its {len(data) / 1e6:.0f} MB, against 100 MB a second", once.cpu,
            len(data) / 100e6, "s of CPU", 1)
        row("the same, against `node --prof-process`", once.cpu,
            cost([node, "--prof-process", log]).cpu, "s of CPU", 0.2)
        row("memory for 20 times the ticks and misses", twenty.megabytes, once.megabytes, "MB",
            1.25)


def hotspot(folder):
    source = folder / "Planted.java"
    shutil.copy(TRACES / "Planted.java", source)
    for version in JDKS:
        jdk = Jdk(version, folder)
        jdk.compile(source)
        name = "JDK " + run([jdk.bin / "javac", "-version"]).stdout.split()[1].split(".")[0]
        command = ["java", "-cp", folder, "Planted"]
        plain, profiled, recorded = best(
            partial(cost, command, jdk.env),
            partial(cost_within_profile, folder, "hotspot", command, jdk.env),
            partial(cost, [JITVIEW, "--record", "--", *command], jdk.env, cwd=folder), rounds=3)
        row(f"`--profile` on {name}, `Planted.java`", profiled.cpu, plain.cpu, "s of CPU")
        row("`--record`, with its import", recorded.cpu, plain.cpu, "s of CPU")

"""What profiling LuaJIT costs, and what following its first finding saves."""

import sys
from functools import partial

from measure import advice_rows, best, cost, row
from support import JITVIEW, ROOT, TRACES, run, view

sys.path.append(str(ROOT / "tests/vms"))
from luajit_support import BUILDS  # noqa: E402

# luacheck keeps LuaJIT's compiler busy for most of its run, which is the worst case.
PROGRAMS = {"planted.lua": [TRACES / "planted.lua"],
            "planted.lua fixed": [TRACES / "planted.lua", "fixed"],
            "libraries.lua": [TRACES / "libraries.lua"],
            "luacheck": ["/usr/bin/luacheck", "/usr/share/lua/5.1/luacheck/stages"]}

TIGHT = """
local numbers, sum = {}, 0
for i = 1, 1e5 do numbers[i] = i % 7 end
for _ = 1, 5000 do
  for i = 1, #numbers do
    local x = numbers[i]
    local square = x * x
    sum = sum + square
  end
end
"""


def luajit(folder):
    env = {"LUA_PATH": "/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua;;"}
    for build, program in BUILDS.items():
        plain = {}
        for name, arguments in PROGRAMS.items():
            if name == "luacheck" and build != "debian":  # it needs one of Debian's C modules
                continue
            command = [program, *arguments]
            plain[name], profiled = best(
                *(partial(cost, words, env, cwd=folder, status=None)
                  for words in (command, [JITVIEW, "--profile", "-o", name, "--", *command])),
                rounds=3)
            row(f"`--profile`, {build}, `{name}`", profiled.cpu, plain[name].cpu, "s of CPU", 1.15)
        row(f"time saved by the cures of `planted.lua`, {build}, against the estimate",
            plain["planted.lua"].cpu - plain["planted.lua fixed"].cpu,
            view("findings", folder / "planted.lua")["total"]["gain"] / 1e9, "s")
    (folder / "tight.lua").write_text(TIGHT)
    command = [BUILDS["debian"], "tight.lua"]
    without, *profiled = best(partial(cost, command, cwd=folder), *(
        partial(cost, [JITVIEW, "--profile", "--", *command], {"JITSTAT_LUAJIT_LINES": lines},
                cwd=folder) for lines in (1, 0)))
    row("`--profile`, a tight numeric loop", profiled[0].cpu, without.cpu, "s of CPU", 1.15)
    row("the same with `JITSTAT_LUAJIT_LINES=0`", profiled[1].cpu, without.cpu, "s of CPU", 1.15)


def luajit_advice(folder):
    command = [BUILDS["debian"], ROOT / "tests/vms/luajit/idioms.lua"]
    for name in sorted(run(command).stdout.split()):
        advice_rows(folder, f"`{name}`", ["--profile"], [*command, name, "slow"],
                    [*command, name, "cured"])

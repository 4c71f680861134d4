"""What profiling LuaJIT costs, and what following its first finding saves."""

import sys

from measure import advice_rows, in_turns, row
from support import JITVIEW, ROOT, TRACES, run

sys.path.append(str(ROOT / "tests/vms"))
from luajit_support import BUILDS  # noqa: E402

# Only a run of 10 s has a target. luacheck keeps LuaJIT's compiler busy for most of its short run.
PROGRAMS = {"libraries.lua": ([TRACES / "libraries.lua", 16], 1.15),
            "planted.lua": ([TRACES / "planted.lua"], None),
            "luacheck": (["/usr/bin/luacheck", "/usr/share/lua/5.1/luacheck/stages"], None)}

TIGHT = """
local numbers, sum = {}, 0
for i = 1, 1e5 do numbers[i] = i % 7 end
for _ = 1, 50000 do
  for i = 1, #numbers do
    local x = numbers[i]
    local square = x * x
    sum = sum + square
  end
end
"""


def luajit(folder):
    def compare(label, command, most, **more):
        env = {"LUA_PATH": "/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua;;", **more}
        plain, profiled = in_turns((command, env), ([JITVIEW, "--profile", "--", *command], env),
                                   cwd=folder)
        row(f"`--profile`, {label}", profiled, plain, "s of CPU", most)

    for build, program in BUILDS.items():
        for name, (arguments, most) in PROGRAMS.items():
            if name != "luacheck" or build == "debian":  # it needs one of Debian's C modules
                compare(f"{build}, `{name}`", [program, *arguments], most)
    (folder / "tight.lua").write_text(TIGHT)
    for lines in 1, 0:
        compare(f"a tight numeric loop, `JITSTAT_LUAJIT_LINES={lines}`",
                [BUILDS["debian"], "tight.lua"], 1.15, JITSTAT_LUAJIT_LINES=lines)


def luajit_advice(folder):
    command = [BUILDS["debian"], ROOT / "tests/vms/luajit/idioms.lua"]
    for name in sorted(run(command).stdout.split()):
        advice_rows(folder, f"`{name}`", ["--profile"], [*command, name, "slow"],
                    [*command, name, "cured"])

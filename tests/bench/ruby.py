"""What recording Ruby costs against the plain JIT, and what following its advice saves."""

from functools import partial

from measure import best, cost, row
from support import JITVIEW, ROOT, TRACES, run, setting, view

JITS = {"YJIT": "--yjit", "ZJIT": "--zjit", "no JIT": "--disable-yjit"}
PROGRAMS = [["stdlib.rb"], ["megamorphic.rb", "3000"], ["planted.rb", "1000000"]]


def ruby(folder):
    for name, *arguments in PROGRAMS:
        for jit, option in JITS.items():
            if jit == "no JIT" and name != "stdlib.rb":
                continue
            plain = [setting("ruby")[0], option, TRACES / name, *arguments]
            modes = ["--profile"] if jit == "no JIT" else ["--profile", "--record"]
            commands = [plain, *([JITVIEW, mode, "--", *plain] for mode in modes)]
            without, *recorded = best(*(partial(cost, command, cwd=folder) for command in commands),
                                      rounds=4)
            most = {"--profile": 1.15,
                    "--record": 2 if jit == "ZJIT" and name != "megamorphic.rb" else None}
            for mode, with_it in zip(modes, recorded):
                row(f"`{mode}`, {jit}, `{' '.join([name, *arguments])}`", with_it.cpu, without.cpu,
                    "s of CPU", most[mode])


IDIOMS = {"YJIT": "megamorphic add_overflow missing proc_block early_return singleton constant "
                  "redefinition",
          "ZJIT": "polymorphic late_class late_shape multiply_overflow keyword_rest missing "
                  "early_return minimum"}


def ruby_advice(folder):
    """The sum of the gains that --record estimates, against the time that the cure saves."""
    for jit, idioms in IDIOMS.items():
        for idiom in idioms.split():
            calls = 100_000 if idiom in ("singleton", "constant", "redefinition") else 1_000_000

            def command(form):
                return [setting("ruby")[0], "--disable-gems", JITS[jit],
                        ROOT / "tests/vms/ruby/idioms.rb", idiom, form, calls]

            rounds = [[int(run(command(form)).stdout) for form in ("slow", "cured")]
                      for _ in range(5)]
            slow, cured = map(min, zip(*rounds))
            run([JITVIEW, "--record", "--", *command("slow")], cwd=folder)
            gain = view("findings", folder / "trace.mp")["total"]["gain"]
            row(f"time saved by the cure of `{idiom}`, {jit}, against the estimate",
                (slow - cured) / 1e6, gain / 1e6, "ms")

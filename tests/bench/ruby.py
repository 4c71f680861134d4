"""What recording Ruby costs against the plain JIT, and what following its advice saves."""

from functools import partial

from measure import advice_rows, best, cost, row
from support import JITVIEW, ROOT, TRACES, setting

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


# Each idiom is a name, and after a colon the thousands of calls, if not a thousand.
IDIOMS = {"YJIT": "megamorphic many_shapes set_many_shapes add_overflow missing proc_block "
                  "early_return past_the_end singleton:100 constant:100 redefinition:100 "
                  "tracing:100 cold_loop:1 open_struct:20 template:5 template_text:5 regexp:50 "
                  "deep_copy:10 date:30 exception:300",
          "ZJIT": "polymorphic late_class late_shape two_shapes multiply_overflow keyword_rest "
                  "missing early_return minimum redefinition"}


def ruby_advice(folder, idioms=IDIOMS):
    for jit, names in idioms.items():
        for name, _, thousands in (idiom.partition(":") for idiom in names.split()):
            command = [setting("ruby")[0], JITS[jit], ROOT / "tests/vms/ruby/idioms.rb", name]
            advice_rows(folder, f"`{name}`, {jit}", ["--profile", "--record"],
                        *([*command, form, 1000 * int(thousands or 1000)]
                          for form in ("slow", "cured")))

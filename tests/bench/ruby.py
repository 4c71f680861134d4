"""What recording Ruby costs, and how near its findings' estimates come."""

import sys
from functools import partial

from measure import advice_rows, best, cost, in_turns, row
from support import JITVIEW, ROOT, TRACES

sys.path.append(str(ROOT / "tests/vms"))
from ruby_support import VERSIONS, executable  # noqa: E402

PROFILE, ALLOCATIONS, RECORD = ["--profile"], ["--profile", "--allocations"], ["--record"]


def ruby(folder):
    """Against the same JIT without its statistics. A run takes about 10 s, and jitview's own work
    is counted."""
    def compare(version, jit, limits):
        command = [executable(version), jit, TRACES / "stdlib.rb", "30"]
        for mode, most in limits:
            plain, spent = in_turns((command, {}), ([JITVIEW, *mode, "--", *command], {}),
                                    cwd=folder)
            row(f"`{' '.join(mode)}`, Ruby {version} `{jit}`", spent, plain, "s of CPU", most)

    for version in VERSIONS:
        compare(version, "--yjit", [(PROFILE, 1.1), (ALLOCATIONS, 1.3)])
    compare("4.0", "--zjit", [(PROFILE, 1.1), (RECORD, 2)])
    command = [executable(), "--yjit", "-e", "nil"]
    plain, profiled = best(partial(cost, command),
                           partial(cost, [JITVIEW, *PROFILE, "--", *command], cwd=folder), rounds=9)
    row("`--profile`, starting", profiled.cpu, plain.cpu, "s of CPU")


# Each idiom is a name, and after a colon the thousands of calls, if not a thousand.
IDIOMS = {"--yjit": "megamorphic:3000 many_shapes:3000 set_many_shapes:3000 add_overflow missing "
                    "proc_block:3000 early_return past_the_end late_float splat send_names:3000 "
                    "singleton:100 constant:100 redefinition:100 tracing:100 cold_loop:1 "
                    "open_struct:20 template:5 template_text:5 regexp:50 deep_copy:10 date:30 "
                    "exception:300",
          "--zjit": "polymorphic:3000 late_class:3000 late_shape:3000 two_shapes:3000 "
                    "multiply_overflow keyword_rest missing early_return minimum:3000 "
                    "past_the_end:3000 singleton:100 constant redefinition tracing:100"}

# Where the cure is an option: the idiom, and Ruby's options before and after.
OPTIONS = [("short_loops", "-W0", "--yjit"),
           ("many_methods", "--yjit-mem-size=1", "--yjit-mem-size=128"),
           ("many_methods", "--zjit-mem-size=1", "--zjit-mem-size=128")]


def ruby_advice(folder):
    def command(option, name, form, thousands):
        return [executable(), option, ROOT / "tests/vms/ruby/idioms.rb", name, form,
                1000 * int(thousands or 1000)]

    for jit, names in IDIOMS.items():
        for name, _, thousands in (idiom.partition(":") for idiom in names.split()):
            advice_rows(folder, f"`{name}`, `{jit}`", [*PROFILE, *RECORD],
                        *(command(jit, name, form, thousands) for form in ("slow", "cured")))
    for name, *options in OPTIONS:
        advice_rows(folder, f"`{name}`, `{options[0]}`", PROFILE,
                    *(command(option, name, "slow", 3) for option in options))
    keeping = command("--yjit", "kept_rows", "slow", 1500)
    advice_rows(folder, "`kept_rows`", PROFILE, keeping,
                ["env", "RUBY_GC_HEAP_0_INIT_SLOTS=3100000", "RUBY_GC_HEAP_2_INIT_SLOTS=1600000",
                 *keeping])

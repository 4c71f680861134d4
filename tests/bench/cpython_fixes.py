"""Tries one plain --profile run on real performance fixes. fixes/README.md describes the cases."""

from fixes import cases, command, near_the_fix
from measure import row
from support import jitview, view

STUDIED = {"super-linear": "growth", "repeated": "repeat"}


def profiled(case, side, trace):
    """The findings about the program, best first."""
    jitview("--profile", "-o", trace, "--", *command(case, side))
    return [finding for finding in view("findings", trace)["rows"]
            if finding["where"] != "the machine"]


def try_profiling(folder, name):
    trace = folder / "t.mp"
    found, tried = dict.fromkeys(STUDIED, 0), dict.fromkeys(STUDIED, 0)
    alarms = quiet = 0
    for case in cases(name):
        sides = ["old", "new"] if "old" in case else ["new"]
        for side in sides if case["workload"].endswith(".py") else []:
            findings = profiled(case, side, trace)
            studied = [finding for finding in findings if finding["kind"] in STUDIED.values()]
            if side == "old":
                is_right = bool(studied) and studied[0] is findings[0] and (
                    studied[0]["method"] in near_the_fix(case, trace))
                if case["kind"] in STUDIED:
                    tried[case["kind"]] += 1
                    found[case["kind"]] += is_right
            else:
                is_right = not studied or side in case.get("grows", [])
                quiet += 1
                alarms += not is_right
            said = [f"{one['kind']} in {one['method']}" for one in findings[:1] + studied]
            print(f"<!-- {case['workload']}, {side}: {', '.join(dict.fromkeys(said)) or 'nothing'}"
                  f"{'' if is_right else ', which is WRONG'} -->", flush=True)
    for kind in STUDIED:
        if tried[kind]:
            row(f"{kind} fixes in `{name}`, found within one call", found[kind], tried[kind],
                "fixes")
    row("false alarms on its fixed and ordinary programs", alarms, quiet or 1, "runs", 0)


def profile_on_fixes(folder):
    for name in "cases.json", "single_run.json", "later.json", "second_round.json":
        try_profiling(folder, name)

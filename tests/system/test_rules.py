"""What the rules for samples say, and how findings share time."""

import pytest

from made_up import MIB, Run, gains
from producer import (AT_MOST, BYTES, CALLEES, COMPILED, COUNTED, GC, HOOKS, IDLE, LINE, MS,
                      NOT_WAITS, SECOND)
from support import jitview, pick, view
from test_thresholds import growing, warming


@pytest.fixture
def run():
    return Run()


@pytest.fixture
def findings(run, tmp_path):
    return lambda *more: view("findings", run.save(tmp_path / "t.mp"), *more)["rows"]


def cause_at(run, site, name, saving=0, reach=CALLEES, kind="jit"):
    return {run.miss(site, run.cause(name, "Cure it.", 0, "", saving, reach, kind)): 5}


def test_causes_of_the_jit_share_a_sample_in_proportion(run, findings):
    site = run.line("f")
    run.until(1000, run.ran(600, site), run.ran(400), cause_at(run, site, "all"),
              cause_at(run, site, "half", 50))
    assert gains(findings()) == [("all", 400), ("half", 200)]


def test_causes_that_leave_time_over_do_not_shrink_each_other(run, findings):
    site = run.line("f")
    run.until(1000, run.ran(1000, site), cause_at(run, site, "a", 30), cause_at(run, site, "b", 20))
    assert gains(findings()) == [("a", 300), ("b", 200)]


def test_kinds_take_their_part_in_turn_and_are_ranked_together(run, findings):
    site = run.line("f")
    run.until(1000, run.ran(1000, site), cause_at(run, site, "slow path"),
              cause_at(run, site, "call", 50, kind="call"),
              cause_at(run, site, "again", 20, kind="repeat"),
              cause_at(run, site, "grows", 25, kind="growth"))
    rows = findings()
    assert sorted(gains(rows[:2])) == [("call", 300), ("slow path", 300)]
    assert gains(rows[2:]) == [("grows", 250), ("again", 150)]
    assert [pick(row, "kind cost") for row in rows[2:]] == [("growth", 25), ("repeat", 15)]


@pytest.mark.parametrize("kind, wait, gain", [
    ("wait", "io", 1000), ("repeat", "io", 1000), ("wait", "gil", 900), ("wait", "core", 900),
    ("jit", "io", 900)])
def test_only_some_cures_end_a_wait(run, findings, kind, wait, gain):
    site = run.line("f")
    run.until(1000, run.ran(900, site), run.waited(wait, {(site,): 100}),
              cause_at(run, site, "cause", kind=kind))
    assert gains(findings()) == [("cause", gain)]


def test_a_cause_is_scaled_by_the_trials_of_its_own_group(run, findings):
    site, cause = run.line("f"), run.cause("again", "Keep it.", kind="repeat")

    def trials(cause, group):
        return run.cell("trials", "", site, cause, more=[group])

    run.until(1000, run.ran(1000, site), {
        run.miss(site, cause, group="a"): 30, trials(cause, "a"): 40, trials(cause, "b"): 900,
        trials(run.cause("another"), "a"): 700})
    (finding,) = findings()
    assert finding["gain"] == 750 * MS and "30 of the 40 times" in finding["evidence"]


@pytest.mark.parametrize("kind, hits, gain", [("jit", (15, 5), 250), ("jit", (20, 0), 1000),
                                              ("call", (15, 5), 1000)])
def test_only_a_slow_path_is_scaled_by_its_sites_hits(run, findings, kind, hits, gain):
    site = run.line("f", hits=True)
    run.until(1000, run.ran(1000, site), cause_at(run, site, "cause", kind=kind), hits={site: hits})
    assert gains(findings()) == [("cause", gain)]


def test_a_computation_leaves_the_waits_under_it_to_their_own_cause(run, findings):
    outer, inner = run.line("handler"), run.line("query")
    run.until(1000, run.ran(100, outer), run.waited("io", {(inner, outer): 900}),
              cause_at(run, outer, "computes", reach=CALLEES | NOT_WAITS, kind="wait"),
              cause_at(run, inner, "blocks", 50, kind="wait"))
    assert gains(findings()) == [("blocks", 450), ("computes", 100)]


def test_pauses_add_nothing_to_the_collectors_own_samples(run, findings):
    run.cycle(1, [(0, 400 * MS)])
    run.until(1000, run.ran(300, tier=run.tier("gc", GC)), run.ran(700))
    assert gains(findings()) == [("collector", 300)]


def test_a_counted_cause_of_another_kind_takes_nothing_from_the_collector(run, findings):
    cause = run.cause("slow path", "Cure it.", MS, reach=COUNTED)
    run.cycle(1, [(0, 400 * MS)])
    run.until(1000, run.ran(600), run.cpu(SECOND), {run.miss(run.line("f"), cause): 100})
    assert gains(findings()) == [("collector", 400), ("slow path", 100)]


def test_the_collectors_pauses_are_not_promised_twice(run, findings):
    site = run.line("f")
    run.cycle(1, [(0, 400 * MS)])
    run.until(1000, run.ran(750, site), run.ran(250), cause_at(run, site, "grows", kind="growth"))
    assert gains(findings()) == [("grows", 750), ("collector", 100)]


def test_pauses_count_whole_where_they_have_no_samples(run, findings):
    site = run.line("f")
    run.cycle(1, [(0, 400 * MS)])
    run.until(1000, run.ran(600, site), run.cpu(SECOND), cause_at(run, site, "slow path"))
    assert gains(findings()) == [("slow path", 600), ("collector", 400)]


def test_a_cause_that_prices_allocation_by_its_count_is_not_counted_again(run, findings):
    cause = run.cause("large arrays", "Reuse them.", MS, reach=COUNTED, kind="allocation")
    run.until(1000, run.ran(100), run.cpu(SECOND), {run.miss(run.line("f"), cause): 600},
              run.bytes("allocated", 10**10, run.line("f")))
    assert gains(findings()) == [("large arrays", 600), ("heavy allocation", 300)]


def test_the_collector_is_blamed_on_a_line_that_no_other_finding_claims(run, findings):
    grows, feeds, collector = run.line("grows"), run.line("feeds", 7), run.tier("gc", GC)
    run.until(1000, run.ran(500, grows, tier=collector), run.ran(100, feeds, tier=collector),
              run.ran(200, run.line("(exit)", unit=""), tier=collector), run.ran(200),
              cause_at(run, grows, "grows", kind="growth"))
    assert [pick(row, "kind method gain") for row in findings()] == [
        ("growth", "grows", 500 * MS), ("gc", "feeds", 300 * MS)]


def test_the_collector_names_the_lines_that_feed_it_and_takes_the_vms_advice(run, findings):
    run.cause("collector", "Raise the threshold.", kind="gc")
    run.until(1000, run.ran(400, tier=run.tier("gc", GC)), run.ran(600), *(
        run.bytes("allocated", size, run.library("new"), run.line(f"m{size}"), detail="Row")
        for size in (501, 300, 100, 50, 49)))
    (finding,) = findings()
    assert pick(finding, "method advice at_most") == ("m501", "Raise the threshold.", True)
    assert [(site["method"], site["gain"] // MS) for site in finding["rows"]] == [
        ("m501", 200), ("m300", 120), ("m100", 40), ("m50", 20)]
    assert finding["evidence"].endswith("app.x:2 in m300 (30%, Row); app.x:2 in m100 (10%, Row).")


def test_a_finding_in_a_library_names_the_users_line(run, findings):
    inner = run.library("inner")
    run.until(1000, run.ran(600, inner, run.line("often", 5), run.line("main")),
              run.ran(400, inner, run.line("seldom")), cause_at(run, inner, "slow", reach=LINE))
    assert pick(findings()[0], "library own_line") == (True, "app.x:5 in often")


SOURCE = """\
pattern = compile()
for row in rows:
    compile()
patterns = [compile() for row in rows]
while more():
    compile()
for row in rows:
    # a comment does not end the loop
# nor does this
    if row:
        compile()
for row in rows:
    await started
    await compile()
    def later():
        compile()
rows.each do |row|
  compile()
end
await gather(compile() for row in rows)
"""


@pytest.mark.parametrize("line, count", [(1, 0), (3, 1), (4, 1), (6, 1)])
def test_a_costly_callee_is_a_finding_unless_it_runs_once(run, findings, line, count):
    run.source("app.x", text=SOURCE).cause("costly", "Hoist it.", saving=90, kind="call",
                                           callee="other|comp*", callee_unit="lib.*")
    run.until(1000, run.ran(1000, run.library("parse"), run.library("compile"),
                            run.line("<main>", line)))
    assert [pick(row, "kind line gain") for row in findings()] == [("call", line, 900 * MS)] * count


@pytest.mark.parametrize("stack, count", [
    ([("f", 2), ("<main>", 5)], 0), ([("f", 2), ("<main>", 7)], 1), ([("f", 2), ("<main>", 8)], 1),
    ([("f", 2)], 1), ([("f", 2), ("f", 2), ("<main>", 5)], 1),
    ([("f", 2), "map", ("<main>", 5)], 1), ([("f", 2), ("<main>", 5), "run"], 0)])
def test_a_line_runs_once_if_plain_calls_lead_to_it_from_the_top(run, findings, stack, count):
    run.source("app.x", text="def f():\n  compile()\nif main:\n\n  f()\nfor x in xs:\n  f()\n"
                             "all = [f() for x in xs]\n")
    run.cause("costly", "Hoist it.", kind="call", callee="compile")
    run.until(1000, run.ran(1000, *(run.library(frame) if isinstance(frame, str) else
                                    run.line(*frame) for frame in ["compile", *stack])))
    assert len(findings()) == count


@pytest.mark.parametrize("stack, evidence", [
    (["compile"], "The time is under compile. It parses."),
    (["compile", "render"], "The time is under compile, called at lib.x:2 in render. It parses."),
    (["_compile", "render"], "It parses.")])
def test_a_costly_callee_is_named_unless_it_is_private(run, findings, stack, evidence):
    run.cause("costly", "Hoist it.", 0, "It parses.", reach=AT_MOST, kind="call", callee="*compile")
    run.until(1000, run.ran(1000, *map(run.library, stack), run.line("main")))
    assert findings()[0]["evidence"] == evidence


def test_a_callee_words_only_repeated_work(run, findings):
    run.cause("compiling", "Compile once.", kind="repeat", callee="compile")
    site = run.line("f")
    run.until(1000, run.ran(1000, run.library("compile"), site), cause_at(run, site, "slow"))
    assert [row["advice"] for row in findings()] == ["Cure it."]


@pytest.mark.parametrize("collecting, first", [(599, "grows"), (601, "collector")])
def test_growth_overtakes_an_upper_bound_under_three_times_its_gain(run, findings, collecting,
                                                                    first):
    site = run.line("f")
    run.until(1000, run.ran(200, site), run.ran(collecting, tier=run.tier("gc", GC)),
              cause_at(run, site, "grows", kind="growth"))
    assert findings()[0]["what"] == first


def test_a_cause_takes_a_wait_before_the_general_rule_does(run, findings):
    run.source("app.x", text=SOURCE)
    site = run.line("<main>", 3)
    run.until(1000, run.waited("io", {(site,): 1000}),
              cause_at(run, site, "query in a loop", 90, kind="wait"))
    assert gains(findings()) == [("query in a loop", 900)]


@pytest.mark.parametrize("slow, first", [(490, "peak memory"), (510, "slow")])
def test_a_peak_ranks_by_its_share_of_the_peak(run, findings, slow, first):
    site = run.line("f")
    run.until(100, run.bytes("live", 50 * MIB, site)).until(200, run.bytes("live", -50 * MIB, site))
    run.until(1000, run.peak(100 * MIB), run.ran(slow, site), run.ran(1000 - slow),
              cause_at(run, site, "slow"))
    assert findings()[0]["what"] == first and len(findings()) == 2


@pytest.mark.parametrize("reach, gain", [(AT_MOST, 300), (AT_MOST | HOOKS, 1000)])
def test_own_code_under_a_callee_is_its_cost_only_for_hooks(run, findings, reach, gain):
    run.cause("costly", "Avoid it.", reach=reach, kind="call", callee="apply")
    above = run.library("apply"), run.line("main")
    run.until(1000, run.ran(700, run.line("hook"), *above), run.ran(300, *above))
    assert gains(findings()) == [("costly", gain)]


@pytest.mark.parametrize("milliseconds, advice", [(500, "Cure it. Compile once."),
                                                  (499, "Cure it.")])
def test_a_callee_with_half_of_repeated_work_words_its_advice(run, findings, milliseconds, advice):
    run.cause("compiling", "Compile once.", kind="repeat", callee="compile")
    run.cause("copying", "Copy less.", kind="repeat", callee="copy")
    site = run.line("f")
    run.until(1000, run.ran(milliseconds, run.library("compile"), site),
              run.ran(200, run.library("copy"), site), run.ran(800 - milliseconds, site),
              cause_at(run, site, "again", kind="repeat"))
    assert [row["advice"] for row in findings()] == [advice]


@pytest.mark.parametrize("heavy", [0, 29])
def test_a_heavy_repeat_is_worded_among_many_light_ones(run, findings, heavy):
    run.cause("compiling", "Compile once.", kind="repeat", callee="compile")
    for number in range(30):
        site = run.line(f"f{number}")
        run.until(1000, run.ran(110 if number == heavy else 30, run.library("compile"), site),
                  cause_at(run, site, f"again {number}", kind="repeat"))
    assert [row["advice"] for row in findings()] == ["Cure it. Compile once."]


def test_a_repeat_is_worded_beside_a_far_greater_finding_of_another_kind(run, findings):
    run.cause("compiling", "Compile once.", kind="repeat", callee="compile")
    repeats, waits = run.line("f"), run.line("g")
    run.until(1000, run.ran(200, run.library("compile"), repeats),
              cause_at(run, repeats, "again", kind="repeat"),
              cause_at(run, waits, "blocks", kind="wait"),
              *(run.waited("io", {(waits,): 1000}, thread=name) for name in "abc"))
    assert "Cure it. Compile once." in [row["advice"] for row in findings()]


@pytest.mark.parametrize("line, wait, count", [
    (1, "io", 0), (2, "io", 0), (3, "io", 1), (3, "child", 1), (3, "sleep", 0), (3, "other", 0),
    (4, "io", 1), (6, "io", 0), (11, "io", 1), (13, "await", 0), (14, "await", 1), (16, "io", 0),
    (18, "io", 1), (20, "await", 0)])
def test_waits_might_overlap_only_in_a_loop_over_items(run, findings, line, wait, count):
    run.source("app.x", text=SOURCE)
    run.until(1000, run.ran(100),
              run.waited(wait, {(run.library("compile"), run.line("<main>", line)): 900}))
    assert [pick(row, "what kind line gain") for row in findings()] == [
        ("waits in a loop", "wait", line, 900 * MS)] * count


def wait_on_the_last_line(run, source, *callees):
    run.source("app.x", text=f"start()\n{source}\n")
    last = run.line("<main>", source.count("\n") + 2)
    run.until(1000, run.waited("io", {(*callees, last): 1000}))


@pytest.mark.parametrize("source, count", [
    ("for job in jobs:\n  if os.fork() == 0:\n    get(job)", 0),
    ("for job in jobs:\n  child = os.fork()\n  if child == 0:\n    get(job)", 0),
    ("jobs.each { |job| fork { get(job) } }", 0),
    ("for job in jobs:\n  # no fork() here\n  forks += 1\n  get(job)", 1),
    ("if os.fork() == 0:\n  for job in jobs:\n    get(job)", 1)])
def test_children_that_a_loop_forks_wait_side_by_side(run, findings, source, count):
    wait_on_the_last_line(run, source)
    assert len(findings()) == count


@pytest.mark.parametrize("name, unit, count", [
    ("Kernel#fork", "lib.x", 0), ("launch", "popen_fork.x", 0), ("launch", "lib.x", 1)])
def test_so_do_those_that_a_library_forks_for_it(run, findings, name, unit, count):
    run.source("app.x", text=SOURCE).source(unit, library=True)
    stack = run.library("get"), run.line(name, unit=unit), run.line("<main>", 3)
    run.until(1000, run.waited("io", {stack: 1000}))
    assert len(findings()) == count


@pytest.mark.parametrize("callee, count", [("Client.get", 1), ("get", 1), ("get.put", 0)])
def test_an_awaited_call_is_known_by_the_last_part_of_its_name(run, findings, callee, count):
    run.source("app.x", text="start()\nfor x in xs:\n  await session.get(x)\n")
    run.until(1000, run.waited("await", {(run.library(callee), run.line("<main>", 3)): 1000}))
    assert len(findings()) == count


@pytest.mark.parametrize("source, count", [
    ("for child in children:\n  child.communicate()", 0),
    ("for name, child in children:\n  print(name)\n  text = child.stdout.read()", 0),
    ("for i in range(4):\n  results.append(pipes[i].recv())", 0),
    ("texts = [child.communicate() for child in children]", 0),
    ("pipes.each do |pipe|\n  puts pipe.gets", 0),
    ("for pipe in pipes:\n  pipe.send(1)\n  pipe.recv()", 1),
    ("texts = pipes.map { |pipe| pipe.gets }", 0),
    ("texts = pipes.map { |pipe| pipe.puts(1); pipe.gets }", 1),
    ("urls.each do |url|\n  connect(url) { |socket| socket.read }", 1),
    ("urls.each { |url| connect(url) { |socket| socket.read } }", 1),
    ("for pipe in pipes:\n  pipe.ready()", 1),
    ("for job in jobs:\n  child = start(job)\n  child.communicate()", 1),
    ("for job in jobs:\n  start(job).communicate()", 1),
    ("for key in keys:\n  cache.read(key)", 1),
    ("texts = [cache.read(key) for key in keys]", 1)])
def test_collecting_work_that_started_earlier_is_no_loop_of_waits(run, findings, source, count):
    wait_on_the_last_line(run, source, run.library("read"))
    assert [row["what"] for row in findings()] == ["waits in a loop"] * count


@pytest.mark.parametrize("unit, line, count", [("app.x", 18, 0), ("app.x", 16, 1),
                                               ("app.x", 20, 1), ("other.x", 18, 1)])
def test_a_sleep_in_a_loops_own_block_keeps_a_pace(run, findings, unit, line, count):
    run.source("app.x", text=SOURCE)
    run.until(1000, run.waited("sleep", {(run.line("inner", line, unit, line),
                                          run.library("each"), run.line("<main>", 17)): 1000}))
    assert len(findings()) == count


@pytest.mark.parametrize("wait", ["lock", "io"])
@pytest.mark.parametrize("reach", [0, IDLE])
def test_waiting_for_other_threads_or_for_work_is_no_finding(run, findings, wait, reach):
    run.source("app.x", text=SOURCE).cause("join", reach=reach, kind="wait", callee="join")
    run.until(1000, run.ran(100),
              run.waited(wait, {(run.library("join"), run.line("<main>", 3)): 900}))
    assert findings() == []


@pytest.mark.parametrize("cpu, count", [(100, 1), (900, 0)])
def test_a_thread_that_a_library_joins_might_overlap_unless_it_computes(run, findings, cpu, count):
    run.source("app.x", text=SOURCE).cause("join", kind="wait", callee="join")
    stack = run.library("join"), run.library("capture"), run.line("<main>", 3)
    run.until(1000, run.ran(cpu, thread="helper"), run.waited("lock", {stack: 900}))
    assert [row["what"] for row in findings()] == ["waits in a loop"] * count


def test_threads_that_wait_side_by_side_gain_their_average(run, findings):
    site = run.line("f")
    for number in range(4):
        run.until(1000, run.ran(250 - number, site, thread=f"w{number}"),
                  run.waited("lock", {(site,): 750 + number}, "held by w0", thread=f"w{number}"))
    (finding,) = findings()
    assert gains([finding]) == [("contended lock", 752)]
    assert finding["evidence"] == ("Threads named w3, w2, w1 and 1 more waited 3.01s in all for a "
                                   "lock here: held by w0.")


def test_threads_of_one_name_that_queue_for_the_vm_lock_could_overlap(run, findings):
    site = run.line("f")
    run.until(1000, run.ran(1000, site, thread="worker"),
              run.waited("gil", {(site,): 3000}, thread="worker"))
    assert gains(findings()) == [("queue for the VM lock", 750)]


def test_the_machine_comes_last_and_fails_no_check(run, findings, tmp_path):
    site = run.line("f")
    run.until(1000, run.ran(100, site), run.waited("core", {(site,): 900}))
    assert [pick(row, "what where") for row in findings()] == [
        ("waiting for a core", "the machine")]
    jitview("--check", "findings.count == 0", tmp_path / "t.mp")
    run.until(1000, run.ran(1, run.line("g")), cause_at(run, run.line("g"), "slow"))
    assert [row["what"] for row in findings()] == ["slow", "waiting for a core"]


def test_a_cause_quotes_its_three_commonest_details(run, findings):
    cause = run.cause("slow", "Cure it.")
    run.until(1, {run.miss(run.line("f"), cause, name): count
                  for count, name in enumerate("abcde", 1)})
    assert findings()[0]["evidence"].startswith("e; d; c; and 2 more.")


def test_a_repeat_quotes_only_its_commonest_detail(run, findings):
    site, cause = run.line("f"), run.cause("again", "Keep it.", kind="repeat")
    run.until(1000, run.ran(1000, site),
              {run.miss(site, cause, "Seldom"): 1, run.miss(site, cause, "Often"): 9})
    assert findings()[0]["evidence"].startswith("Often.")


def test_a_warm_up_ends_at_a_fortieth_of_the_run(run, findings):
    warming(run, [1] * 41 + [0] * 39)
    assert "until 4.20s" in findings()[0]["evidence"]


def test_slices_over_budget_are_a_share_of_the_window(run, tmp_path):
    run.until(600).cycle(1, [(700 * MS, 743 * MS)], budget=3 * MS).until(1000)
    [finding] = view("findings", "--from", "600ms", run.save(tmp_path / "t.mp"))["rows"]
    assert pick(finding, "what cost") == ("slices over budget", 10)


def test_a_site_that_counts_its_hits_is_judged_by_them_and_not_by_its_types(run, findings):
    site = run.line("f", hits=True)
    run.until(1, {run.cell("type", "", site, 0, run.type(name)): 1000 for name in "ABCDE"},
              hits={site: (5000, 0)})
    assert findings() == []


def test_a_warm_up_names_the_highest_tier_that_ran(run, findings):
    warming(run, [1] * 20 + [0] * 20)
    run.tier("switched off", COMPILED)
    (finding,) = findings()
    assert gains([finding]) == [("long warm-up", 2000)]
    assert finding["evidence"] == ("The program ran mostly below jit until 2.00s. At its end it is "
                                   "there 100% of the time.")


def test_a_leak_comes_first_with_its_type_and_rate(run, findings):
    for second in range(1, 7):
        run.until(second * 1000, run.bytes("live", 3 * MIB, run.line("leak"), detail="Row"),
                  run.ran(1000, run.line("f")), cause_at(run, run.line("f"), "slow"))
    leak, slow = findings()
    assert pick(leak, "kind method memory") == ("allocation", "leak", 15 * MIB)
    assert "mostly Row" in leak["evidence"] and "3.00MiB a second" in leak["evidence"]


def test_a_turn_is_placed_where_it_best_divides_all_the_hits(run, findings):
    site = run.line("f", hits=True)
    for time, hits in enumerate([(50_000, 0), (50_000, 0), (1000, 3000), (0, 1000)], 1):
        run.until(100 * time, hits={site: hits})
    assert findings()[0]["evidence"].startswith("typerate 100.0% until 200ms, then 20.0%")


def test_a_cache_that_fills_and_stays_is_no_finding(run, findings):
    growing(run, [10 * MIB] * 5 + [0] * 5)
    assert findings() == []


@pytest.mark.parametrize("line, count", [(1, 1), (3, 0)])
def test_memory_that_stays_is_a_peak_if_one_call_made_it(run, findings, line, count):
    run.source("app.x", text=SOURCE)
    run.until(100, run.bytes("live", 50 * MIB, run.line("<main>", line))).until(1000)
    assert [pick(row, "what memory") for row in findings()] == [("peak memory", 50 * MIB)] * count


@pytest.mark.parametrize("line, what", [(4, "peak memory"), (1, "growing memory"),
                                        (3, "growing memory")])
def test_a_comprehension_that_runs_once_is_a_peak_and_no_leak(run, findings, line, what):
    run.source("app.x", text=SOURCE)
    for second in range(1, 7):
        run.until(second * 1000, run.bytes("live", 9 * MIB, run.line("<main>", line)))
    assert [row["what"] for row in findings()] == [what]


@pytest.mark.parametrize("width, above, count", [(499, 500, 1), (500, 1, 0), (20, 501, 0)])
def test_a_loop_is_looked_for_in_500_short_lines(run, findings, width, above, count):
    run.source("app.x", text="\n".join(["", "for x in xs:".ljust(width), *["  get(x)"] * above]))
    run.until(1000, run.waited("io", {(run.line("f", 2 + above),): 1000}))
    assert len(findings()) == count


def test_a_loop_around_a_function_is_no_loop_in_it(run, findings):
    run.source("app.x", text="\nfor x in xs:\n  class A:\n    method f:\n      get(x)\n")
    run.until(1000, run.waited("io", {(run.line("f", 5, first=4),): 1000}))
    assert findings() == []


def test_what_an_import_leaves_in_memory_is_no_peak(run, findings):
    run.source("app.x", text=SOURCE).cause("import", "Defer it.", kind="call", callee="load")
    run.until(100, run.bytes("live", 50 * MIB, run.library("load"), run.line("<main>", 1)))
    assert findings() == []


@pytest.mark.parametrize("gap, count", [(0, 1), (SECOND // 10, 1), (6 * SECOND, 0)])
def test_workers_that_leak_are_told_from_a_series_of_processes(tmp_path, gap, count):
    runs = [Run(pid=number, start=SECOND + number * gap) for number in range(1, 7)]
    for run in runs:
        growing(run, [10 * MIB] * 5)
        run.until(5000, run.peak(60 * MIB))
    (tmp_path / "t.mp").write_bytes(b"".join(run.data() for run in runs))
    assert [row["what"] for row in view("findings", tmp_path / "t.mp")["rows"]] == [
        "growing memory"] * count


def test_merged_runs_that_each_keep_a_cache_are_no_leak(tmp_path):
    for number in range(1, 7):
        run = Run(pid=number, start=number * 2 * SECOND)
        growing(run, [10 * MIB])
        run.until(1000, run.peak(20 * MIB)).save(tmp_path / f"{number}.mp")
    assert view("findings", *sorted(tmp_path.iterdir()))["rows"] == []


def test_a_cause_elsewhere_switches_no_rule_off(run, findings):
    hot, cold = run.line("hot", hits=True), run.line("cold", hits=True)
    run.until(1, {run.cell("exit", "overflow", hot): 10**6}, hits={hot: (0, 10**6), cold: (0, 1)})
    without = findings()
    run.until(1, {run.miss(cold, run.cause("first call")): 1})
    assert findings() == without and len(without) == 2


@pytest.mark.parametrize("size, gain", [(100_000, 100 + 600 / 2 / 2), (1000, 100 + 5 * 5)])
def test_code_that_is_thrown_away_has_its_share_of_unsampled_time(run, findings, size, gain):
    """f is half of all code, and half of it is thrown away. A byte takes 5 us at most."""
    for name in "f", "steady":
        for turn in range(10):
            run.compiled(0, run.method(name), run.jit())
            if name == "f" and turn % 2:
                run.invalidated(0, run.method(name), "guard")
        code = run.cell("code_bytes", "", run.method(name), run.jit(), unit=BYTES)
        run.until(0, {code: 10 * size})
    run.until(1000, run.ran(100, run.line("f")), run.ran(300, tier=run.jit()), run.cpu(1000 * MS))
    assert gains(findings()) == [("recompiled again and again", gain)]

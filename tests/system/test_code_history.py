"""The code view, and the findings of a method's history."""

import pytest

from producer import COMPILED, MS, Producer
from support import by, pick, view


class Story(Producer):
    def __init__(self, **options):
        super().__init__(**options)
        self.interpreter = self.tier()
        self.baseline, self.top = self.tier("baseline", COMPILED), self.tier("optimised", COMPILED)
        self.hot, self.other = self.method("hot"), self.method("other")
        self.guard = self.site(self.hot, 4, line=7, hits=False)
        self.elsewhere = self.site(self.other, 0, line=20, hits=False)

    def churn(self, times):
        for n in range(times):
            self.compiled((2 * n + 1) * MS, self.hot, self.top)
            self.invalidated((2 * n + 2) * MS, self.hot, "wrong map", self.guard)
        return self

    def spend(self, time, below, above):
        return self.flush(time, cells={**self.sampled({(self.guard,): below}, self.interpreter),
                                       **self.sampled({(self.elsewhere,): above}, self.top)})


def findings_of(story, tmp_path):
    return view("findings", story.save(tmp_path / "t.mp"))["rows"]


def test_a_history_has_each_event_and_the_tier_at_the_windows_end(tmp_path):
    story = Story()
    story.compiled(MS, story.hot, story.baseline).aborted(2 * MS, story.hot, story.guard, "too big")
    story.compiled(3 * MS, story.hot, story.top)
    story.invalidated(4 * MS, story.hot, "replaced", tier=story.baseline)
    path = story.invalidated(5 * MS, story.hot, "wrong map", story.guard).save(tmp_path / "t.mp")
    row, = view("code", path)["rows"]
    assert pick(row, "compiles invalidations aborts tier") == (2, 2, 1, "interpreter")
    assert [pick(event, "time event tier reason line") for event in row["rows"]] == [
        (MS, "compiled", "baseline", None, None), (2 * MS, "aborted", None, "too big", 7),
        (3 * MS, "compiled", "optimised", None, None),
        (4 * MS, "invalidated", "baseline", "replaced", None),
        (5 * MS, "invalidated", "optimised", "wrong map", 7)]
    row, = view("code", "--from", "3.5ms", "--to", "4.5ms", path)["rows"]
    assert pick(row, "compiles invalidations tier") == (0, 1, "optimised") and len(row["rows"]) == 1


def test_a_long_history_keeps_its_ends_and_its_totals(tmp_path):
    table = view("code", Story().churn(500).save(tmp_path / "t.mp"))
    row, = table["rows"]
    assert pick(row, "compiles invalidations left_out") == (500, 500, 1000 - 128)
    assert [event["time"] // MS for event in row["rows"]] == [*range(1, 65), *range(937, 1001)]
    assert "left_out" in table["notes"][0]


def test_recompiling_again_and_again_is_a_finding_ranked_by_time(tmp_path):
    finding, = findings_of(Story().churn(20), tmp_path)
    assert pick(finding, "what method line gain") == ("recompiled again and again", "hot", 7, None)
    assert 'thrown away 20 times, most often for "wrong map"' in finding["evidence"]
    story = Story().churn(20).spend(50 * MS, 60, 40)
    story.cause("wrong map", "Give the objects one shape.")
    finding, = findings_of(story, tmp_path)
    assert pick(finding, "gain cost advice") == (30 * MS, 30, "Give the objects one shape.")


def test_one_deoptimisation_in_each_of_many_processes_is_no_finding(tmp_path):
    for pid in range(1, 9):
        story = Story(pid=pid).churn(1)
        story.compiled(3 * MS, story.hot, story.top).save(tmp_path / f"{pid}.mp")
    assert by("name", view("code", *tmp_path.glob("*.mp")))["hot"]["invalidations"] == 8
    assert view("findings", *tmp_path.glob("*.mp"))["rows"] == []


def test_a_hot_method_that_never_reached_the_top_tier_says_why(tmp_path):
    story = Story()
    story.aborted(MS, story.hot, story.guard, "too big").spend(2 * MS, 80, 20)
    finding, = findings_of(story, tmp_path)
    assert pick(finding, "what line gain") == ("never reached the top tier", 7, 40 * MS)
    assert "never reached optimised" in finding["evidence"] and "too big" in finding["evidence"]
    assert findings_of(story.compiled(3 * MS, story.hot, story.top), tmp_path) == []
    cold = Story()
    assert findings_of(cold.aborted(MS, cold.hot, cold.guard, "big").spend(2 * MS, 1, 999),
                       tmp_path) == []


@pytest.mark.parametrize("cold_flushes, expected", [(20, ["long warm-up"]), (2, [])])
def test_a_long_warm_up_is_a_finding(tmp_path, cold_flushes, expected):
    story = Story()
    for flush in range(1, 41):
        story.spend(flush * 100 * MS, *((100, 0) if flush <= cold_flushes else (0, 100)))
    findings = findings_of(story.compiled(4000 * MS, story.hot, story.top), tmp_path)
    assert [row["what"] for row in findings] == expected
    assert all(pick(row, "where gain") == ("the run, until 2.00s", 1000 * MS) for row in findings)

"""One plain profile finds work that grows, work that is done again, and costly calls."""

import pytest

from cpython_support import executable, findings, line_of, on_every_python, profile, record, write
from support import TRACES, jitview

STUDIED = "growth", "repeat"

# These lengths grow by a share of themselves, and so some twentyfold while they are watched. That
# is clear however the machine's speed changes. tests/recorder/studies.c has the doubtful cases.
MORE = """
    from clocks import turns_for
    def more(items): return [-len(items) - extra for extra in range(1 + len(items) // 999)]
"""

GROWING = MORE + """
    def search():
        seen = []
        for number in turns_for(0.6):
            if number not in seen:
                seen += more(seen)
    class Report:
        def __init__(self): self.text = b""
        def add(self, piece): self.text += piece
    def build(report=Report()):
        for number in turns_for(0.6): report.add(b"%199d" % number)
    def match():
        pairs = []
        for number in turns_for(0.6):
            for pair in pairs:
                if pair[0] == number:
                    break
            pairs += zip(more(pairs))
    def balance(ledger):
        total = index = 0
        while index < len(ledger.entries):
            total, index = total + ledger.entries[index], index + 1
        return total
    def post(ledger=Report()):
        ledger.entries = []
        for _ in turns_for(0.6):
            ledger.entries += more(ledger.entries)
            balance(ledger)
    search(), build(), match(), post()
"""


@on_every_python
def test_what_grows_is_named_with_its_line_and_its_cure(version, tmp_path):
    trace, _ = profile(version, tmp_path, GROWING)
    found = {row["method"]: row for row in findings(trace, *STUDIED)}
    expected = {"search": ("not in seen", "`seen` (list)", "a set"),
                "Report.add": ("def add", "`self.text` (bytes)", "`join`"),
                "match": ("for pair in", "`pairs` (list)", "a set or a dict"),
                "balance": (None, "`ledger.entries` (list)", "only what is new")}
    assert set(found) == set(expected)
    for method, (line, variable, cure) in expected.items():
        assert found[method]["kind"] == "growth" and cure in found[method]["advice"]
        assert f"{variable} keeps growing" in found[method]["evidence"]
        assert line is None or found[method]["line"] == line_of(line, tmp_path)


@on_every_python
def test_a_search_that_starts_again_each_time(version, tmp_path):
    trace, _ = profile(version, tmp_path, MORE + """
    def line_at(text, position): return text.count("\\n", 0, position) + 1
    def place(nodes, wanted):
        for index, node in enumerate(nodes):
            if node is wanted:
                return index
    def distinct(kept=[]):
        for number in turns_for(0.6):
            if not any(other == number for other in kept):
                kept += more(kept)
    def positions(items, position=0):
        for _ in turns_for(0.6):
            yield (position := min(position + 1 + position // 999, len(items) - 1))
    text, nodes = "some words\\n" * 900_000, [object() for _ in range(90_000)]
    for position in positions(text): line_at(text, position)
    for position in positions(nodes): place(nodes, nodes[position])
    distinct()
    """)
    found = {row["method"]: row for row in findings(trace, *STUDIED)}
    assert set(found) == {"line_at", "place", "distinct"}
    assert found["line_at"]["cause"] == found["place"]["cause"] == "search from the start"
    assert "`kept` (list) keeps growing" in found["distinct"]["evidence"]


def test_a_search_of_ever_more_text_that_finds_nothing(tmp_path):
    trace, _ = profile("3.14", tmp_path, """
        from clocks import turns_for
        def quotes(text, end=0):
            for _ in turns_for(0.6):
                end += 1 + end // 999
                text.count('"', 0, end)
        quotes("part;" * 9_000_000)
    """)
    [found] = findings(trace, *STUDIED)
    assert (found["cause"], found["line"]) == ("search from the start", 5)


def test_a_parser_that_goes_through_the_rest_of_its_text_each_time(tmp_path):
    trace, _ = profile("3.14", tmp_path, """
        from clocks import turns_for
        def closer(text, position):
            while position < len(text):
                if text[position] == "]":
                    return position
                position += 20
        text, left = "[" * 9_000_000, 200
        for _ in turns_for(0.6):
            left += 1 + left // 999
            closer(text, len(text) - left)
    """)
    [found] = findings(trace, *STUDIED)
    assert found["method"] == "closer" and "text that is left (str)" in found["evidence"]


def test_a_search_of_a_list_that_does_not_grow(tmp_path):
    jitview("--profile", "--", executable("3.14"), TRACES / "orders.py", cwd=tmp_path)
    first = findings(tmp_path / "trace.mp")[0]
    assert (first["cause"], first["method"]) == ("search of a long list", "find")
    assert "`orders` (list) is searched" in first["evidence"]


@on_every_python
def test_a_full_cache_that_is_gone_through_for_each_item(version, tmp_path):
    trace, _ = profile(version, tmp_path, """
        from clocks import turns_for
        def evict(uses): del uses[min(uses, key=uses.get)]
        uses = dict.fromkeys(range(-5000, 0), 0)
        for key in turns_for(0.6):
            evict(uses)
            uses[key] = key
    """)
    [found] = findings(trace, *STUDIED)
    assert (found["cause"], found["method"]) == ("scan of a long collection", "evict")
    assert "`uses` (dict) is gone through whole" in found["evidence"]


def test_what_shrinks_counts_too(tmp_path):
    trace, _ = profile("3.14", tmp_path, """
        def drain(queue):
            while queue:
                queue.pop(0)
        def scan(text):
            while text:
                text = text[13:]
        def escapes(text, octal=__import__("re").compile("[0-7]{3}")):
            for position in range(0, len(text), 8):
                octal.search(text, position)
        drain(list(range(90_000))), scan("abcdefghijklm" * 50_000), escapes("x" * 36_000)
    """)
    found = {row["method"]: row for row in findings(trace, *STUDIED)}
    assert "`queue` (list) keeps shrinking" in found["drain"]["evidence"]
    assert "that is left (str) keeps shrinking" in found["escapes"]["evidence"]
    assert "deque" in found["drain"]["advice"] and "position" in found["scan"]["advice"]


@on_every_python
def test_repeated_work_is_shown_by_its_shape_and_never_by_its_text(version, tmp_path):
    trace, _ = profile(version, tmp_path, """
        import json
        from clocks import run_for
        def words(text, limit):
            for start in range(limit):  # no one call has most of its time, and nor has its caller
                yield text[start:].title().swapcase().title().swapcase()
        def count(text=" hunter2" * 300): sum(1 for _ in words(text, 2))
        def load(text=json.dumps([{"hunter2": i} for i in range(300)])): json.loads(text)
        run_for(0.3, count), run_for(0.3, load)
    """)
    found = findings(trace, *STUDIED)
    assert {row["kind"] for row in found} == {"repeat"} and len(found) == 2
    said = {row["method"]: row["evidence"] for row in found}
    assert "`words(str of 2400, int)`" in said["words"] and "`loads(str of 5290)`" in said["load"]
    assert b"hunter2" not in trace.read_bytes()


@pytest.mark.parametrize("work", [
    # Equal arguments, but the results differ, say nothing, or come with a change.
    "def work(ticket=itertools.count()): return BUSY + next(ticket)",
    "def work(): BUSY",
    "def work(log=[]): log.append(BUSY); return True",
    # Inputs that come in order of size are not one thing that grows.
    """def work(sizes=itertools.count(200)): measure([random.random()] * next(sizes))
def measure(items): return len([item + 1 for item in items])""",
    """def work(sizes=itertools.count(50)): measure(random.randbytes(next(sizes)), 0)
def measure(text, position): return len([byte + 1 for byte in text[position:]])""",
    # Each list is gone through once, or all of it has changed.
    """rows = [[random.random() for _ in range(999)] for _ in range(99)]
def work():
    for row in rows:
        row[0] += 1; max(row)""",
    """def work(scores=[0] * 999):
    scores[:] = [random.random() for _ in scores]
    sorted(scores)""",
    # This is quadratic by its nature, and CPython extends the str in place.
    """def work(rows=list(range(9999)), upto=itertools.count()):
    for _ in range(2):
        for row in rows[:next(upto)]: row + 1""",
    """def work(text=""):
    for _ in range(300_000): text += "0123456789"
"""])
def test_what_only_looks_alike_is_no_finding(work, tmp_path):
    trace, _ = profile("3.14", tmp_path, f"""import itertools, random, clocks
{work.replace("BUSY", "len([random.random() for _ in range(500)])")}
clocks.run_for(0.3, work)""")
    assert findings(trace, *STUDIED) == []


@on_every_python
def test_a_study_runs_no_code_of_the_programs_and_keeps_nothing_alive(version, tmp_path):
    program = write(tmp_path, """
        import collections, time, weakref
        calls = collections.Counter()
        def noted(name, result):
            def hook(*_):
                calls[name] += 1
                return result
            return hook
        class Nosy(list):
            __getattr__, __eq__, __hash__ = noted("get", 1), noted("eq", False), noted("hash", 1)
            __len__, __repr__, __iter__ = noted("len", 1), noted("repr", ""), noted("iter", None)
            __getitem__, __buffer__ = noted("item", 1), noted("buffer", None)
            __class__ = __dict__ = property(noted("class", int))
        def work(nosy, table):
            sorted(range(300), key=abs)
            return nosy
        survivors = 0
        for turn in range(10**8):
            if turn % 9999 == 0 and time.thread_time() > 0.7: break
            nosy = Nosy([Nosy()] * 9)
            reference = weakref.ref(work(nosy, {"key": (nosy,)}))
            del nosy
            survivors += reference() is not None
        print(sorted(calls.items()), survivors)
    """)
    result = record(version, tmp_path, program, env={"JITSTAT_MODE": "profile"})
    assert result.stdout == "[] 0\n"
    assert findings(tmp_path / "trace.mp", "repeat")[0]["method"] == "work"


def test_a_known_callee_words_the_advice_and_caught_exceptions_are_found(tmp_path):
    trace, _ = profile("libraries", tmp_path, """
        import copy, itertools, jinja2
        from clocks import run_for
        def render(): jinja2.Template("{% for row in rows %}{{ row }}{% endfor %}").render(rows=[])
        def clone(numbers=itertools.count()): copy.deepcopy({"rows": [[next(numbers)]] * 9})
        def parse():
            for word in ["none"] * 999:
                try:
                    int(word)
                except ValueError:
                    pass
        run_for(0.4, render), run_for(0.4, clone), run_for(0.4, parse)
    """)
    found = {row["method"]: row for row in findings(trace, "repeat", "call")}
    assert found["render"]["cause"] == "template compiled again"
    assert found["clone"]["cause"] == "deepcopy in a loop"
    assert found["parse"]["line"] == line_of("int(word)", tmp_path)
    assert "`ValueError` is raised here" in found["parse"]["evidence"]


def test_what_users_of_pandas_meet_first(tmp_path):
    trace, _ = profile("applications", tmp_path, """
        import itertools, time
        import pandas
        from clocks import run_for
        share, days = time.process_time(), itertools.count()
        def table(): return pandas.DataFrame({"price": range(2000), "count": next(days)})
        def gather(pile=[table()]): pile[0] = pandas.concat([pile[0], pile[0].iloc[:1]])
        def total():
            for _, row in table().iterrows(): pass
        def price(): table().apply(lambda row: row["price"] * row["count"], axis=1)
        for work in gather, total, price: run_for(share, work)
    """)
    found = {row["method"]: row for row in findings(trace, "call", "growth")}
    assert "`concat` once" in found["gather"]["advice"]
    assert (found["total"]["cause"], found["price"]["cause"]) == ("iterrows", "apply by row")


def test_an_import_that_holds_a_short_run_is_found_at_the_users_line(tmp_path):
    trace, _ = profile("libraries", tmp_path, "import sys\nimport networkx\n")
    [first] = findings(trace, "call")
    assert (first["cause"], first["line"]) == ("import", 2)

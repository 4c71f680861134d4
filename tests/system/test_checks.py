"""--check, --baseline and merging."""

import re

import pytest

from producer import MS, NANOSECONDS, SECOND, Producer, with_everything, with_hits
from support import all_views, by, jitview, pick, report, view


@pytest.fixture
def sample(tmp_path):
    return with_everything().save(tmp_path / "t.mp")


@pytest.fixture
def runs(tmp_path):
    """The arguments for a diff. The two runs define their methods in different orders."""
    old = {
        "same": {0: (900, 0)}, "parse_a": {0: (100, 0)}, "gone": {0: (30, 0)}, "idle": {0: (0, 0)}}
    new = {
        "idle": {0: (0, 0)}, "fresh": {0: (7, 0)}, "parse_a": {0: (50, 50)}, "same": {0: (900, 0)}}
    return ["--baseline", with_hits(tmp_path / "old.mp", old), with_hits(tmp_path / "new.mp", new)]


@pytest.mark.parametrize("check, status, found",
                         [
                             ("opcodes.typerate >= 74.2", 0, "74.2%"),
                             ("opcodes.typerate>74.2%", 1, "74.2%"),
                             ("gc.max_pause <= 5ms", 0, "5.00ms"),
                             ("gc.max_pause < 5 ms", 1, "5.00ms"),
                             ("gc-pauses.mmu20 == 70", 0, "70.0%"),
                             ("gauges[code].last <= 4KiB", 0, "4.00KiB"),
                             ("counters[insn][jit].count != 75", 1, "75"),
                             ("methods[*].slow < 9001", 0, "0 to 9000 in 2 rows"),
                             ("methods[vi?it][6].typerate = 10", 0, "10.0%"),
                             ("top1.count == 20000", 0, "20000"),
                             ("methods[[kl]eaf].count > 0", 0, "20000"),
                             ("phases[compile][parse].p99 < 2ms", 0, "1.00ms"),
                             ("types[*][*].shape != megamorphic", 0, "polymorphic"),
                             ("inlining[*][*].inlined == true", 1, "no"),
                             ("methods[nobody].count >= 0", 1, "no value found"),
                             ("phases.p50 > 0", 1, "no value found"),
                             ("OPCODES.Count == 35000", 0, "35000")])
def test_a_check_prints_one_line_with_what_it_found(sample, check, status, found):
    line = jitview("--check", check, sample, status=status).stdout.splitlines()[0]
    assert line == f"{'FAIL' if status else 'ok':6}{check}: {found}"


def test_any_number_in_any_view_can_be_checked(sample, tmp_path):
    def checks(row, path):
        for column, value in row.items():
            if type(value) is int:
                yield f"{path}.{column} >= 0"
        for child in row.get("rows", []):
            yield from checks(child, path + "[*]")

    tables = report(",".join(all_views()), sample)
    lines = {line for name in all_views()
             for line in checks({**tables[name]["total"], "rows": tables[name]["rows"]}, name)}
    (tmp_path / "checks").write_text("\n".join(lines))
    assert jitview("--check-file", tmp_path / "checks",
                   sample).stdout.count("ok ") == len(lines) > 100


def test_a_failure_lists_the_rows_at_fault(sample):
    assert jitview("--check", "methods[*][*].typerate >= 95", "--check", "opcodes.count > 0",
                   sample, status=1).stdout.splitlines()[1:] == [
                       "      visit (walk.x) > 6 (LOAD_ATTR): 10.0%",
                       "ok    opcodes.count > 0: 35000"]


def test_counts_are_compared_exactly(tmp_path):
    path = with_hits(tmp_path / "t.mp", {"f": {0: (2**64 - 2, 0)}})
    jitview("--check", f"opcodes.count < {2**64 - 1}", "--check", f"opcodes.count > {2**64 - 3}",
            path)


def test_globs_have_backslash_escapes(tmp_path):
    path = with_hits(tmp_path / "t.mp", {"A#[]": {0: (1, 0)}, "a*": {0: (2, 0)}, "ab": {0: (3, 0)},
                                         "]": {0: (4, 0)}})
    (tmp_path / "checks").write_text(
        "methods[A#\\[\\]].count == 1 # Ruby\nmethods[a\\*].count == 2\n"
        "methods[\\]].count == 4\nmethods[A#[]].count == 1")
    assert jitview("--check-file", tmp_path / "checks", path).stdout.count("ok ") == 4


@pytest.mark.parametrize("check, cause",
                         [("opcode.count > 0", "the views are findings, causes, source"),
                          ("opcodes.rate > 0", "the columns are count, fast, slow, typerate"),
                          ("opcodes.count_change > 0", "without --baseline"),
                          ("opcodes.count", "must follow"), ("opcodes > 1", "VIEW.COLUMN"),
                          ("methods[f.count > 1", "no ]"), ("opcodes.count > many", "number"),
                          ("opcodes.count > nan", "number"),
                          ("opcodes.count < 10ms", "cannot be compared"),
                          ("opcodes.typerate > 9,5", "number")])
def test_a_mistyped_check_is_status_2(sample, check, cause):
    result = jitview("--check", "opcodes.count > 0", "--check", check, sample, status=2)
    assert result.stdout == "" and cause in result.stderr


def test_an_incomplete_trace_fails_unless_allowed(sample, tmp_path):
    cut = with_everything().save(tmp_path / "cut.mp", complete=False)
    for traces in ([cut], ["--baseline", cut, sample], [sample, cut]):
        assert "incomplete" in jitview("--check", "opcodes.count > 0", *traces, status=1).stdout
        jitview("--check", "opcodes.count > 0", "--allow-incomplete", *traces)


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n"), ("\n\n", "\r")])
def test_check_files_as_people_save_them(sample, tmp_path, start, newline):
    lines = [
        "# limits", "", "\topcodes.typerate>=50   # why", "  methods [ visit ] . slow  <=  9000 "]
    (tmp_path / "checks").write_bytes((start + newline.join(lines)).encode())
    assert jitview("--check-file", tmp_path / "checks", sample).stdout.count("ok ") == 2


@pytest.mark.parametrize("contents, cause", [
    (b"# nothing\n", "no checks"), (b"\n\nopcodes.count\n", "checks:3: "),
    ("opcodes.count > 0".encode("utf-16"), "UTF-8")])
def test_a_bad_check_file_says_why(sample, tmp_path, contents, cause):
    (tmp_path / "checks").write_bytes(contents)
    assert cause in jitview("--check-file", tmp_path / "checks", sample, status=2).stderr


def test_a_diff_puts_the_largest_change_first_and_marks_rows(runs):
    table = view("methods", *runs)
    assert [pick(row, "name status count_old count count_change count_ratio slow_ratio")
            for row in table["rows"]] == [
        ("parse_a", None, 100, 100, 0, 1, "new"), ("gone", "vanished", 30, 0, -30, 0, 1),
        ("fresh", "new", 0, 7, 7, "new", 1), ("idle", None, 0, 0, 0, 1, 1),
        ("same", None, 900, 900, 0, 1, 1)]
    assert pick(table["rows"][0], "typerate_old typerate typerate_change") == (100, 50, -50)
    assert pick(view("top2", *runs)["total"], "count_old count typerate_change") == (130, 100, -50)


def test_checks_on_a_diff(runs):
    assert "parse_a" in jitview("--check", "methods[parse_*].typerate_change >= -1", *runs,
                                status=1).stdout.splitlines()[1]
    assert "new" in jitview("--check", "methods[fresh].count_ratio <= 1e300", *runs,
                            status=1).stdout
    jitview("--check", "methods[same].count_ratio == 1", "--check", "opcodes.count_change == -23",
            *runs)


@pytest.mark.parametrize("form", ["text", "json", "csv", "markdown"])
def test_every_view_is_a_diff_and_none_has_nan(sample, tmp_path, form):
    empty = Producer().save(tmp_path / "empty.mp")
    for old, new, mark in [(empty, sample, "new"), (sample, empty, "vanished")]:
        for name in all_views():
            text = jitview("--print", name, "--format", form, "--baseline", old, new).stdout
            assert mark in text and not re.search(r"\b(nan|inf)\b", text, re.I), name


def test_a_run_does_not_differ_from_itself(sample):
    def differences(row):
        yield from (key for key, value in row.items()
                    if value and key.endswith(("_change", "status")))
        for child in row.get("rows", []):
            yield from differences(child)

    tables = report(",".join(all_views()), "--baseline", sample, sample)
    assert [key for name in all_views() for key in differences(tables[name])] == []


def lambdas(path, unit, lines, number):
    trace = Producer()
    for line in lines:
        site = trace.site(trace.method("<lambda>", unit, line, number + line), 0)
        trace.flush(MS, {site: (10**sorted(lines).index(line), 0)})
    return trace.save(path)


def test_namesakes_match_in_order_of_line_whatever_their_ids_and_checkout(tmp_path):
    old = lambdas(tmp_path / "old.mp", "/old/app.x", [10, 20], 0)
    new = lambdas(tmp_path / "new.mp", "/new/app.x", [30, 20], 500)
    strip = ["--strip-prefix", "/old", "--strip-prefix", "/new/"]
    assert [
        pick(row, "unit line count_old count")
        for row in view("methods", *strip, "--baseline", old, new)["rows"]] == [
            ("app.x", 20, 1, 1), ("app.x", 30, 10, 10)]
    assert [row["count"] for row in view("methods", *strip, old, new)["rows"]] == [20, 2]


def test_merged_processes_add_counts_and_keep_their_lanes_aligned(tmp_path):
    paths = []
    for pid in (2, 1):
        trace = Producer(pid, start=(1000 + pid) * SECOND).span("work", 5, 15)
        paths.append(
            trace.flush(20, {trace.site(trace.method("f"), 0):
                             (pid, 0)}).save(tmp_path / f"{pid}.mp"))
    (tmp_path / "both.mp").write_bytes(b"".join(path.read_bytes() for path in paths))
    for traces in (paths, [tmp_path / "both.mp"]):
        tables = report("methods,timeline", *traces)
        assert [pick(row, "name count") for row in tables["methods"]["rows"]] == [("f", 3)]
        assert {
            name: lane["rows"][0]["start"]
            for name, lane in by("thread", tables["timeline"]).items()
        } == {"main (pid 1)": 5, "main (pid 2)": SECOND + 5}


def test_a_thousand_traces_merge(tmp_path):
    paths = [with_hits(tmp_path / f"{n}.mp", {"f": {0: (n, 1)}}, pid=n + 1) for n in range(1100)]
    assert pick(view("methods", *paths)["total"], "fast slow") == (sum(range(1100)), 1100)


def test_namesakes_on_one_line_match_in_order_of_definition(tmp_path):
    def run_with(name, first_count):
        trace = Producer()
        first, second = (trace.site(trace.method("<genexpr>", number=n), 0) for n in (1, 2))
        return trace.flush(MS, {first: (first_count, 0), second: (0, 20)}).save(tmp_path / name)

    jitview("--check", "methods[*].typerate_change == 0", "--baseline", run_with("old.mp", 19),
            run_with("new.mp", 21))


def test_namesakes_from_the_processes_of_one_run_stay_apart(tmp_path):
    parts = [lambdas(tmp_path / "part.mp", "app.x", [line], 0).read_bytes() for line in (2, 4, 4)]
    (tmp_path / "t.mp").write_bytes(b"".join(parts))
    rows = view("methods", tmp_path / "t.mp")["rows"]
    assert [pick(row, "line count") for row in rows] == [(4, 2), (2, 1)]


def test_a_prefix_is_stripped_only_as_whole_folders(tmp_path):
    path = lambdas(tmp_path / "t.mp", "/older/app.x", [1], 0)
    assert view("methods", "--strip-prefix", "/old", path)["rows"][0]["unit"] == "/older/app.x"


def test_a_method_is_stale_only_if_it_is_so_in_every_process(tmp_path):
    long = Producer()
    early, both = (long.site(long.method(name), 0) for name in ("early", "both"))
    for flush in range(30):
        long.flush(flush * MS, {} if flush else {early: (1, 0), both: (1, 0)})
    paths = [long.save(tmp_path / "long.mp"),
             with_hits(tmp_path / "short.mp", {"late": {0: (1, 0)}, "both": {0: (1, 0)}})]
    for order in (paths, paths[::-1]):
        assert [row["name"] for row in view("methods", *order)["rows"] if row["stale"]] == ["early"]


def test_the_top_of_a_diff_is_its_first_rows_with_their_sites(runs):
    tables = report("methods,top3", *runs)
    assert tables["top3"]["rows"] == tables["methods"]["rows"][:3]


def test_no_check_passes_on_a_window_after_the_run(sample):
    result = jitview("--from", "100s", "--check", "opcodes.slow == 0", sample, status=1)
    assert "after the run" in result.stdout and "took 41.0ms" in result.stderr


def test_a_unit_picks_the_rows_of_a_mixed_group(tmp_path):
    trace = Producer()
    trace.flush(MS, cells={trace.cell("counter", "gc/runs"): 10**9,
                           trace.cell("counter", "gc/time", unit=NANOSECONDS): 5 * MS})
    jitview("--check", "counters[gc].count <= 10ms", trace.save(tmp_path / "t.mp"))

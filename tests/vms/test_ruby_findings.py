"""The first finding is the planted bug, and its cure makes it go."""

import pytest

from ruby_support import executable, jitview_on, record, write
from support import ROOT, TRACES, by, pick, view

IDIOMS = ROOT / "tests/vms/ruby/idioms.rb"


def findings(folder, mode, *command):
    jitview_on(folder, mode, "--", executable(), "--disable-gems", *command)
    return view("findings", folder / "trace.mp")["rows"]


@pytest.mark.parametrize("mode, jit, cause", [
    ("--record", "--yjit", "send_megamorphic"), ("--profile", "--yjit", "call on many classes"),
    ("--profile", "--zjit", "call on many classes")])
def test_a_megamorphic_call(mode, jit, cause, tmp_path):
    command = [jit, TRACES / "megamorphic.rb", 1000 if mode == "--record" else 3000]
    first = findings(tmp_path, mode, *command)[0]
    assert pick(first, "cause method line") == (cause, "total_area", 13)
    assert "one class" in first["advice"] and first["gain"] > 0
    assert cause not in by("cause", {"rows": findings(tmp_path, mode, *command, "fixed")})


@pytest.mark.parametrize("mode, jit", [("--record", "--zjit"), ("--profile", "--zjit"),
                                       ("--profile", "--yjit")])
def test_the_costliest_planted_bug_is_first(mode, jit, tmp_path):
    calls = 100_000 if mode == "--record" else 4_000_000
    found = findings(tmp_path, mode, jit, TRACES / "planted.rb", calls)
    # Collecting the big integers that it makes may take longer than making them.
    first = found[found[0]["kind"] == "gc"]
    assert found[0]["method"] == first["method"] == "overflow" and "62 bits" in first["advice"]
    cured = write(tmp_path, (TRACES / "planted.rb").read_text().replace("(b *", "((b & 0xffff) *"))
    assert [row for row in findings(tmp_path, mode, jit, cured, calls // 3)
            if "62 bits" in row["advice"]] == []


@pytest.mark.parametrize("idiom, jit, cause, method", [
    ("add_overflow", "--yjit", "opt_plus_overflow", "add"),
    ("missing", "--yjit", "send_cme_not_found", "ask"),
    ("proc_block", "--yjit", "invokeblock_proc", "each_once"),
    ("early_return", "--yjit", "num_throw", None),
    ("constant", "--yjit", "invalidate_constant_state_bump", "block (2 levels) in <main>"),
    ("redefinition", "--yjit", "invalidate_method_lookup", "block (3 levels) in <main>"),
    ("late_class", "--zjit", "guard_type_failure", "call_late"),
    ("late_shape", "--zjit", "guard_shape_failure", "sum"),
    ("minimum", "--zjit", "unhandled_newarray_send_min", "smallest"),
    ("redefinition", "--zjit", "patchpoint_method_redefined", "ask"),
    ("polymorphic", "--zjit", "send/dynamic/send_without_block_polymorphic", None),
    ("keyword_rest", "--zjit", "complex_arg_pass/param_kwrest", None),
    ("missing", "--zjit", "unspecialized_send_without_block_def_type/null", None),
])
def test_idioms(idiom, jit, cause, method, tmp_path):
    first = findings(tmp_path, "--record", jit, IDIOMS, idiom, "slow", 50_000)[0]
    assert pick(first, "cause method") == (cause, method)
    assert method or "--profile" in first["advice"]
    cured = findings(tmp_path, "--record", jit, IDIOMS, idiom, "cured", 50_000)
    assert cause not in by("cause", {"rows": cured})


@pytest.mark.parametrize("idiom, jit, cause, method", [
    ("early_return", "--zjit", "unhandled_hir_insn", "block in with_return"),
    ("singleton", "--yjit", "send_singleton_class", "ask")])
def test_a_cause_whose_cure_is_not_timed_promises_no_gain(idiom, jit, cause, method, tmp_path):
    rows = findings(tmp_path, "--record", jit, IDIOMS, idiom, "slow", 50_000)
    assert pick(by("cause", {"rows": rows})[cause], "method gain") == (method, None)


@pytest.mark.parametrize("option, source, cause", [
    ("--yjit", "i = 0; i += 1 while i < 40_000_000", "loop that is never compiled"),
    ("--zjit", "i = 0; i += 1 while i < 40_000_000", "loop that is never compiled"),
    ("-W0", "i = 0; i += 1 while i < 40_000_000", "no JIT"),
    ("--yjit", "def add(x) = (y = x + x; i = 0; i += 1 while i < 200)\n"
     "HUGE = (1 << 62) - 1; 200_000.times { add(it < 99 ? 1 : HUGE) }", "left compiled code")])
def test_why_a_program_is_interpreted(option, source, cause, tmp_path):
    first = findings(tmp_path, "--profile", option, write(tmp_path, source))[0]
    assert pick(first, "cause line") == (cause, 1) and first["cost"] > 20


MANY_METHODS = """
    names = Array.new(200) { |n| eval "def m#{n}(x) = #{(["(x + #{n} & 255)"] * 20).join(" + ")}" }
    Integer(ARGV[0]).times { |i| names.each { send(it, i) } }
"""


@pytest.mark.parametrize("mode, calls", [("--record", 40), ("--profile", 3000)])
@pytest.mark.parametrize("jit", ["--yjit", "--zjit"])
def test_a_full_code_cache(jit, mode, calls, tmp_path):
    def advice(megabytes, calls):
        return [row["advice"] for row in findings(tmp_path, mode, f"{jit}-mem-size={megabytes}",
                                                  write(tmp_path, MANY_METHODS), calls)
                if f"{jit}-mem-size" in row["advice"]]
    assert advice(1, calls) and (mode == "--profile" or not advice(128, 40))


def test_a_method_that_is_too_large_to_compile(tmp_path):
    source = f"def wide(x) = [{'x, ' * 300}]\n40.times {{ wide(it) }}"
    [found] = findings(tmp_path, "--record", "--yjit", write(tmp_path, source))
    assert pick(found, "cause method") == ("method is too large", "wide")


def test_without_the_preload_findings_come_from_counters(tmp_path):
    record("yjit", tmp_path, IDIOMS, "megamorphic", "slow", 200_000)
    first = view("findings", tmp_path / "trace.mp")["rows"][0]
    assert pick(first, "cause method") == ("send_fallback/megamorphic", None)


def test_an_open_struct_is_told_to_be_a_struct(tmp_path):
    command = ["--yjit", IDIOMS, "open_struct"]
    first = findings(tmp_path, "--profile", *command, "slow", 40_000)[0]
    assert "Use a Struct" in first["advice"] and first["cost"] > 30
    assert "OpenStruct" not in str(findings(tmp_path, "--profile", *command, "cured", 300_000))


@pytest.mark.parametrize("idiom, calls, cause", [
    ("template_text", 8000, "template compiled"), ("deep_copy", 40_000, "deep copy"),
    ("regexp", 150_000, "regular expression compiled"), ("date", 100_000, "date format guessed"),
    ("exception", 1_200_000, "exception raised")])
def test_a_costly_call_is_found_at_the_users_line(idiom, calls, cause, tmp_path):
    # Ruby would read its CPU clock at each collection, and so miss the ticks of a shared core.
    load = "GC.measure_total_time = false; load ARGV.shift"
    found = by("cause", {"rows": findings(tmp_path, "--profile", "--yjit", "-e", load, IDIOMS,
                                          idiom, "slow", calls)})
    assert pick(found[cause], "kind unit") == ("call", str(IDIOMS))


def test_a_jit_that_is_turned_on_late_is_no_lack_of_one(tmp_path):
    program = write(tmp_path, """
    def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
    fib(31)
    RubyVM::YJIT.enable
    fib(35)
    """)
    assert "no JIT" not in by("cause", {"rows": findings(tmp_path, "--profile", program)})
    assert by("name", view("summary", tmp_path / "trace.mp"))["compiles"]["value"] > 0


def test_warm_up_names_the_jit_that_is_on_and_blames_no_loop(tmp_path):
    program = write(tmp_path, """
    def step(i = 0) = (i += 1 while i < 1000)
    90_000.times { step }
    """)
    said = str(findings(tmp_path, "--profile", "--yjit-call-threshold=20000", program))
    assert "ZJIT" not in said and "never compiled" not in said


def test_a_template_that_is_compiled_for_each_result(tmp_path):
    program = write(tmp_path, """
    require "erb"
    template = ERB.new("<% rows.each do |row| %><li><%= row.to_s * 3 %></li><% end %>")
    1500.times { template.result_with_hash(rows: 1..50) }
    """)
    jitview_on(tmp_path, "--profile", "--", executable(), "--yjit", program)
    first = view("findings", tmp_path / "trace.mp")["rows"][0]
    assert pick(first, "what line") == ("code generated again and again", 3)
    assert "`def_method`" in first["advice"]


def test_a_short_run_with_no_hot_line_is_not_told_to_use_a_jit(tmp_path):
    program = write(tmp_path, "i = 0; i += 1 while i < 50_000\n" * 300)
    assert "no JIT" not in by("cause", {"rows": findings(tmp_path, "--profile", program)})

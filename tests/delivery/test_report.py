"""--report, in Chromium with a light theme and in Firefox with a dark one."""

import re

import pytest

from browser import Browser
from producer import BYTES, COUNT, MS, NANOSECONDS, SAMPLED, SECOND, Producer, with_everything
from profiles import profile_of
from support import TRACES, by, jitview, view

SIZED_TIME, SIZED_SAMPLES = 38, 39  # kinds of cell
SHOP = ["def price(item):", "    return item.cost", *["# filler"] * 40,
        "def main():", "    price(cart)", "    fetch(url)", "    keep(rows)"]


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    browser = Browser(request.param, dark=request.param == "firefox")
    yield browser
    browser.driver.quit()


@pytest.fixture
def page_of(tmp_path):
    def make(*arguments):
        jitview("--report", tmp_path / "report.html", "--source-root", tmp_path, *arguments,
                cwd=TRACES.parent)
        return tmp_path / "report.html"
    return make


def shop(folder, name="shop.mp", moved=0, slow=600, has_cause=True):
    """A run with a finding at line 2, a wait, and memory that peaks at 2 s."""
    (folder / "shop.py").write_text("\n".join(["# new"] * moved + SHOP) + "\n")
    trace = Producer(minor=2).source("shop.py", content=(folder / "shop.py").read_bytes())
    price, main = (trace.method(method, "shop.py", line + moved)
                   for method, line in (("price", 1), ("main", 43)))
    cost = trace.site(price, 0, line=2 + moved)
    call, fetch, keep = (trace.site(main, line, line=line + moved, hits=False)
                         for line in (44, 45, 46))
    cause = trace.cause("several classes", "Use `one` class.", saving=50)
    resident = trace.cell("gauge", "memory/resident", unit=BYTES)
    trace.flush(SECOND, {cost: (0, 5000)}, {
        **trace.sampled({(cost, call): slow, (keep,): 200}), **trace.cpu((slow + 200) * MS),
        **({trace.miss(cost, cause): 5000} if has_cause else {}),
        **trace.waited("io", {(fetch,): 150}), **trace.waited("lock", {(fetch,): 50}),
        **trace.measured("allocated", {(keep,): 9 << 20, (fetch,): 1 << 20}),
        **trace.measured("live", {(fetch,): 1 << 20}), resident: 10 << 20})
    trace.cycle(1, [(1200 * MS, 1203 * MS)]).cycle(2, [(1510 * MS, 1547 * MS)], "full heap")
    for second, change, level in (2, 8, 40), (3, -8, 20):
        trace.flush(second * SECOND, cells={**trace.measured("live", {(keep,): change << 20}),
                                            resident: level << 20})
    return trace.flush(4 * SECOND).save(folder / name)


def calls(folder):
    return profile_of(folder / "calls.mp", {
        ("main", "parse", "read"): 400, ("main", "parse", "parse_int"): 100,
        ("main", "draw", "parse_int"): 90, ("main", "draw"): 400, ("main", "tiny"): 10},
        {"read": "files.x"})


def test_a_real_profile_leads_with_findings_and_lines_and_has_the_views_figures(browser, page_of):
    trace = TRACES / "yjit.mp"
    browser.open(page_of(trace))
    assert browser.texts("h2")[:3] == ["Findings", "Your lines", "Flame graph"]
    first = view("findings", trace)["rows"][0]
    assert browser.texts(".advice")[0] == first["advice"].replace("`", "")
    methods = by("name", view("time", trace))
    top = browser.rows(browser.section("Methods"))[0]
    assert top["Name"] == "total_area"
    assert top["Own share"] == f"{methods['total_area']['self_share']:.1f}%"
    for name in "total_area", "labels", "Array#sort":
        assert browser.bars()[name] == pytest.approx(methods[name]["total_share"], abs=0.2)
    assert browser.script("return performance.getEntriesByType('resource')") == []
    ink, back = (sum(map(int, re.findall(r"\d+", colour))) / 3 for colour in browser.script(
        "const body = getComputedStyle(document.body); return [body.color, body.backgroundColor]"))
    assert (ink - back if browser.is_dark else back - ink) > 180


def test_the_words_need_no_manual(browser, page_of, tmp_path):
    browser.open(page_of(shop(tmp_path)))
    finding = browser.one("li", "several classes")
    assert browser.texts(".saving", finding)[0].startswith("Fixing it saves about 300ms (")
    assert browser.texts(".advice code", finding) == ["one"]
    assert not [text for text in browser.texts("th, dt") if "_" in text or text[0].islower()]
    assert not [text for text in browser.texts("p, td") if "`" in text]
    assert "Typerate: The percentage of" in browser.section("Bytecodes").text


def test_zoom_by_mouse_and_out_by_escape(browser, page_of, tmp_path):
    whole = browser.open(page_of(calls(tmp_path))).bars()
    browser.one(".flame button", "parse").click()
    assert browser.bars() == pytest.approx(
        {"all": 100, "main": 100, "parse": 100, "read": 80, "parse_int": 20}, abs=0.2)
    assert browser.texts(".chosen-bar") == ["parse (app.x:1): 50.0%, 500ms"]
    assert (browser.press("ESCAPE"), browser.bars()) == ("parse", whole)
    browser.one(".flame button", "draw").click()
    browser.one("h1").click()
    browser.press("ESCAPE")
    assert browser.bars() == whole


def test_every_bar_by_keyboard(browser, page_of, tmp_path):
    browser.open(page_of(calls(tmp_path))).one("input").click()
    assert [browser.press("TAB") for _ in range(10)] == [
        "Zoom out", "Skip the bars", "all", "main", "parse", "read", "parse_int", "draw",
        "parse_int", "tiny"]
    assert [browser.press(key) for key in ("LEFT", "DOWN", "LEFT", "UP", "RIGHT", "ENTER")] == [
        "draw", "parse_int", "parse_int", "parse", "draw", "draw"]
    assert browser.bars()["draw"] == pytest.approx(100, abs=0.2) and "tiny" not in browser.bars()
    browser.one("input").click()
    assert browser.press("TAB", "TAB", "ENTER").startswith("Methods")


def test_search_counts_a_match_under_another_once(browser, page_of, tmp_path):
    browser.open(page_of(calls(tmp_path))).one("input").click()
    for text, words, matches in (("Parse", "Matched 59.0%", ["parse", "parse_int", "parse_int"]),
                                 ("files.x", "Matched 40.0%", ["read"]), ("(", "No match", [])):
        browser.press("ESCAPE", text)
        assert (browser.texts(".matched"), browser.texts(".match")) == ([words], matches)
    assert browser.press("ESCAPE", "tin", "ENTER") == "tiny"


@pytest.mark.parametrize("in_a_frame", [False, True])
def test_one_click_from_a_finding_to_its_code(browser, page_of, tmp_path, in_a_frame):
    page = page_of(shop(tmp_path))
    browser.open_in_frame(page, 360) if in_a_frame else browser.open(page)
    for link, text in ("Show the line", "return item.cost"), ("Show in the flame graph", "price"):
        browser.one("nav a", "Findings").click()
        browser.one("a", link, browser.one("li", "several classes")).click()
        assert browser.focus().get_attribute("textContent").strip().endswith(text)
        assert browser.is_in_sight(browser.focus()) and browser.is_in_sight(browser.one("nav"))


def test_a_line_with_no_time_of_its_own_is_listed_if_a_link_leads_there(browser, page_of, tmp_path):
    (tmp_path / "app.x").write_text("def main():\n\n    helper()\n")
    browser.open(page_of(profile_of(tmp_path / "t.mp", {("main", "helper"): 100},
                                    {"helper": "other.x"})))
    browser.all("a", browser.one("tr", "app.x", browser.section("Your lines")))[0].click()
    assert browser.focus().text.split() == ["3", "helper()"]


def test_each_measure(browser, page_of, tmp_path):
    browser.open(page_of(shop(tmp_path)))
    assert "wait: io" not in browser.bars()
    browser.one("select").send_keys("w")
    assert browser.bars() == pytest.approx(
        {"all": 100, "main": 100, "price": 60, "wait: io": 15, "wait: lock": 5}, abs=0.2)
    paints = browser.script("return arguments[0].map(bar => getComputedStyle(bar).background)",
                            [browser.one(".flame button", name)
                             for name in ("price", "wait: io", "wait: lock")])
    assert len(set(paints)) == 3
    browser.open(page_of("--measure", "allocated", tmp_path / "shop.mp"))
    assert [(row["Line"], row["Total"]) for row in browser.rows(browser.section("Your lines"))][
        :2] == [("46", "9.00MiB"), ("45", "1.00MiB")]


def test_the_longest_pause_can_be_read_off(browser, page_of, tmp_path):
    browser.open(page_of(shop(tmp_path)))
    figure = browser.one("figure", "GC pauses")
    assert "Highest: 37.0ms at 1.51s, for full heap." in figure.text
    assert browser.texts(".heights span", figure) == ["37.0ms", "18.5ms", "0ns"]
    assert browser.texts(".times span", figure) == ["0.0s", "1.0s", "2.0s", "3.0s", "4.0s"]
    browser.point(browser.one(".plot", within=figure), 1.22 / 4)
    assert browser.texts(".reading", figure) == ["3.00ms at 1.20s, for alloc"]
    assert "Averaged over about 1.00s." in browser.one("figure", "CPU time").text


def test_a_gauge_is_drawn_at_the_times_that_it_was_read(browser, page_of, tmp_path):
    browser.open(page_of(shop(tmp_path)))
    heights = browser.script("""const path = arguments[0], svg = path.parentElement;
        return [0.5, 1.01, 2, 3.5].map(second => [...Array(100).keys()].filter(
            y => path.isPointInFill(Object.assign(svg.createSVGPoint(),
                                                  { x: 25 * second, y: y + 0.5 }))).length)""",
                             browser.one("path", within=browser.one("figure", "resident")))
    assert heights == pytest.approx([0, 25, 100, 50], abs=1)


def test_choosing_a_moment_shows_what_was_live(browser, page_of, tmp_path):
    def live():
        return [(row["Source"].strip(), row["Live"])
                for row in browser.rows(browser.one(".moment"))[:-1]]

    browser.open(page_of(shop(tmp_path)))
    at_the_peak = [("keep(rows)", "8.00MiB"), ("fetch(url)", "1.00MiB")]
    assert (browser.texts(".moment h3"), live()) == (["Live at 2.00s"], at_the_peak)
    browser.point(browser.one(".plot", within=browser.one("figure", "resident")), 0.9, click=True)
    assert live() == [("fetch(url)", "1.00MiB")]
    browser.press("HOME")
    assert live() == []
    browser.press(*["PAGE_UP"] * 6)
    assert live() == at_the_peak
    assert browser.focus().get_attribute("aria-valuetext") == "40.0MiB since 2.00s"


def test_growth_is_a_straight_line_on_log_axes(browser, page_of, tmp_path):
    trace = Producer(minor=2)
    main, pairs, scan = (trace.site(trace.method(name), 0, line=2, hits=False)
                         for name in ("main", "pairs", "scan"))
    for size in 1, 3, 10:
        for site, samples in (pairs, 20 * size**2), (scan, 20 * size):
            where = f"{1000 * size}", site, 0, trace.stack(main)
            trace.flush(SECOND, cells={
                trace.define(6, SIZED_TIME, 0, NANOSECONDS, SAMPLED, *where): samples * MS,
                trace.define(6, SIZED_SAMPLES, 0, COUNT, SAMPLED, *where): samples})
    browser.open(page_of(trace.save(tmp_path / "sizes.mp")))
    assert {"pairs, N2.0", "scan, N1.0"} <= set(browser.texts(".growth .key"))
    slopes = {}
    for line in browser.all(".growth g"):
        (x0, y0), *others = browser.script("return arguments[0].map(dot => [dot.cx, dot.cy].map("
                                           "length => length.baseVal.value))",
                                           browser.all("circle", line))
        slopes[browser.texts("title", line)[-1]] = [(y0 - y) / (x - x0) for x, y in others]
    linear = slopes["scan: 200ms at size 10,000"]
    assert linear[1] == pytest.approx(linear[0], rel=0.01) and linear[0] > 0
    assert slopes["pairs: 2.00s at size 10,000"] == pytest.approx([2 * linear[0]] * 2, rel=0.01)


def test_a_comparison_names_its_runs_and_what_is_gone(browser, page_of, tmp_path):
    old = shop(tmp_path, "before.mp")
    browser.open(page_of("--baseline", old, shop(tmp_path, "after.mp", 5, 200, has_cause=False)))
    assert browser.texts(".verdict") == [
        "The new run is faster on the CPU: about the same wall time, and 50% less CPU time."]
    assert browser.texts(".run > p:first-child") == [f"Old: {old}", f"New: {tmp_path}/after.mp"]
    assert browser.texts(".gone li")[0].startswith("several classes, at shop.py:2")
    assert "one class" not in browser.section("Findings").text
    lines = browser.rows(browser.section("Source"))
    assert not [line for line in lines if line.get("Status")]
    hot = next(line for line in lines if line["Line"] == "7")
    assert [hot[key] for key in ("Own, old", "Own", "Own, change")] == ["600ms", "200ms", "-400ms"]


def test_a_finding_that_only_moved_is_neither_new_nor_gone(browser, page_of, tmp_path):
    old = shop(tmp_path, "before.mp")
    browser.open(page_of("--baseline", old, shop(tmp_path, moved=5, slow=400)))
    assert not browser.all(".gone, .tag")
    assert re.search(r"about 200ms .*; in the old run, 300ms", browser.section("Findings").text)


def test_a_faster_method_with_a_new_caller_shows_as_faster(browser, page_of, tmp_path):
    old = profile_of(tmp_path / "old.mp", {
        ("main", "parse"): 600, ("main", "gone"): 100, ("main", "same"): 200,
        ("main", "worse"): 100})
    new = profile_of(tmp_path / "new.mp", {
        ("main", "added", "parse"): 100, ("main", "same"): 219, ("main", "worse"): 111})
    browser.open(page_of("--baseline", old, new))
    assert {kind: browser.texts(f".flame .{kind}") for kind in (
        "shrank", "grew", "unchanged", "appeared", "vanished")} == {
        "shrank": ["main", "parse"] * 2, "grew": ["worse"] * 2, "unchanged": ["same"] * 2,
        "appeared": ["added"], "vanished": ["gone"]}
    assert [browser.bars(0)["parse"], browser.bars(0)["gone"], browser.bars(1)["parse"]
            ] == pytest.approx([60, 10, 10], abs=0.2)
    browser.one("input").send_keys("parse")
    assert browser.texts(".matched") == ["Matched 60.0% of the old run, 23.3% of the new run"]


@pytest.mark.parametrize("is_comparison", [False, True])
def test_long_names_stay_text_and_fit_a_phone(browser, page_of, tmp_path, is_comparison):
    markup = '"\'></title></style></script><img/src=x/onerror=alert(1)><script>&amp;'
    trace = with_everything(lambda text: text + markup).save(tmp_path / "<img src=x>.mp")
    browser.open_in_frame(page_of(*["--baseline", trace] * is_comparison, trace), 320)
    assert not browser.script("return document.querySelector('img, [src], [onerror]')")
    assert browser.script("return document.scripts.length") == 1
    for title in "Findings", "Flame graph", "Methods", "Bytecodes", "Exits", "Phases", "Memory":
        assert markup in browser.section(title).get_attribute("textContent")
    assert browser.script("const { scrollWidth, clientWidth } = document.documentElement;"
                          "return scrollWidth - clientWidth") == 0


def test_roles_and_labels_as_the_browser_computes_them(browser, page_of, tmp_path):
    browser.open(page_of(shop(tmp_path)))
    for selector, role, label in (
            ("nav", "navigation", "Sections"), ("select", "combobox", "Measure"),
            ("section", "region", "Findings"), ("input", "searchbox", "Search the flame graph"),
            (".flame", "group", "Flame graph"), (".flame .own", "button", "main"),
            (".plot", "slider", "resident"), (".scroll", "group", "Table: Your lines"),
            ("th", "columnheader", "File")):
        element = browser.one(selector)
        assert (element.aria_role, element.accessible_name) == (role, label)
    assert browser.script("""const ids = [...document.querySelectorAll('[id]')].map(({ id }) => id);
        return new Set(ids).size === ids.length
            && [...document.links].every(link => ids.includes(link.hash.slice(1)))""")

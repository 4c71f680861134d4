"""Waits of threads and of asyncio's tasks, and the findings that come from them."""

import json
from collections import Counter
from pathlib import Path

import pytest

from cpython_support import (VERSIONS, executable, findings, line_of, named, on_every_python,
                             profile, seconds)
from support import by, run, view

# Each function times itself. The waits are long and few, so sampling errs only at their ends.
THREADS = """
    import json, socket, subprocess, threading, time
    lock, (near, far), taken = threading.Lock(), socket.socketpair(), {}
    def sleeper(): time.sleep(0.6)
    def reader(): near.recv(1)
    def parent(): subprocess.run(["sleep", "0.8"], timeout=60)
    def holder():
        with lock:
            threads[-1].start(), time.sleep(1.2), far.send(b"x")
    def contender():
        with lock: pass
    def timed(work):
        time.sleep(0.05)
        start = time.monotonic()
        work()
        taken[work.__name__] = time.monotonic() - start
    threads = [threading.Thread(target=timed, args=[work], name=work.__name__ + " thread")
               for work in (sleeper, reader, parent, holder, contender)]
    for thread in threads[:-1]: thread.start()
    for thread in threads: thread.join()
    print(json.dumps(taken))
"""


def wall_time(trace, *options):
    return view("time", "--measure", "wall", *options, trace)


def shares(times):
    return {name: 100 * time / sum(times.values()) for name, time in times.items()}


def longest_waits(trace):
    """For each of the user's methods, the kind of wait and the row that have most of its time."""
    rows = [(row["time"], kind["kind"], row) for kind in view("waits", trace)["rows"]
            if kind["kind"] != "core" for row in kind["rows"]]
    return {row["method"]: (kind, row) for _, kind, row in sorted(rows, key=lambda one: one[0])}


@pytest.mark.parametrize("version", [*VERSIONS, "3.14t"])
def test_threads_wait_for_as_long_as_they_say_and_for_the_right_thing(version, tmp_path):
    trace, printed = profile(version, tmp_path, THREADS)
    taken, time = json.loads(printed), wall_time(trace)
    assert shares({name: seconds(name, time) for name in taken}) == pytest.approx(
        shares(taken), abs=3)
    waits = longest_waits(trace)
    assert {name: waits[name][0] for name in taken} == {
        "sleeper": "sleep", "reader": "io", "parent": "child", "holder": "sleep",
        "contender": "lock"}
    held_at = line_of("time.sleep(1.2)", tmp_path)
    assert waits["contender"][1]["detail"] == f"held by holder (program.py:{held_at})"
    assert {f"{name} thread" for name in taken} < set(by("name", view("threads", trace)))


def test_a_wait_that_keeps_the_gil_has_its_stack(tmp_path):
    trace, _ = profile("3.14", tmp_path, """
        import ctypes
        def doze(): ctypes.PyDLL(None).usleep(400_000)
        doze()
    """)
    assert seconds("doze", wall_time(trace)) > 0.3


def test_py_spy_sees_the_same_shares(tmp_path):
    trace, printed = profile("libraries", tmp_path, THREADS)
    python = executable("libraries")
    run([Path(python).with_name("py-spy"), "record", "--idle", "--nonblocking", "--nolineno", "-r",
         100, "-f", "raw", "-o", "spy", "--", python, "program.py"], cwd=tmp_path, status=None)
    theirs, time = Counter(), wall_time(trace)
    for line in (tmp_path / "spy").read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        theirs.update({name: int(count) for name in json.loads(printed) if f";{name} (" in stack})
    assert shares({name: seconds(name, time) for name in theirs}) == pytest.approx(
        shares(theirs), abs=5) and len(theirs) == 5


@on_every_python
def test_threads_that_compute_queue_for_the_gil(version, tmp_path):
    trace, _ = profile(version, tmp_path, """
        import threading
        from clocks import spin
        threads = [threading.Thread(target=spin, args=[0.1]) for _ in range(4)]
        for thread in threads: thread.start()
        for thread in threads: thread.join()
    """)
    assert longest_waits(trace)["spin"][0] == "gil"
    found = [(row["method"], "ProcessPoolExecutor" in row["advice"])
             for row in findings(trace, "wait")]
    # The rule needs a fifth of the run. On a busy machine, the 0.3 s that could overlap is less.
    is_slow = named("wall_time", view("summary", trace))["value"] > 1e9
    assert found == [("spin", True)] or (is_slow and not found)


@on_every_python
def test_a_task_waits_under_the_one_that_awaits_it_and_in_its_phases(version, tmp_path):
    trace, printed = profile(version, tmp_path, """
        import asyncio, collections, contextvars, json, time, jitstat
        taken = collections.Counter()
        for number in range(200): contextvars.ContextVar(str(number)).set(0)
        async def nap(name, seconds):
            start = time.monotonic()
            await asyncio.sleep(seconds)
            taken[name] += time.monotonic() - start
        async def query():
            with jitstat.phase("db"):
                await nap("query", 0.2)
        async def rows():
            yield await nap("rows", 0.1)
        async def gathered(): await asyncio.gather(query(), query())
        async def grouped():
            async with asyncio.TaskGroup() as group:
                group.create_task(nap("grouped", 0.3))
        async def streamed():
            async for _ in rows(): pass
        async def request():
            with jitstat.phase("request"):
                await asyncio.create_task(gathered())
        async def main():
            await asyncio.wait([asyncio.create_task(job()) for job in (request, grouped, streamed)])
        asyncio.run(main())
        print(json.dumps(taken))
    """)
    taken, time = json.loads(printed), wall_time(trace, "--thread", "task *")
    for name, length in {**taken, "request": taken["query"], "main": sum(taken.values())}.items():
        assert seconds(name, time) == pytest.approx(length, rel=0.15, abs=0.04)
    in_phase = wall_time(trace, "--phase", "db")
    assert seconds("nap", in_phase) == pytest.approx(taken["query"], rel=0.15)
    assert seconds("rows", wall_time(trace, "--phase", "request")) == 0
    request = named("request", view("phases", trace))
    assert named("db", request)["count"] == 2 and longest_waits(trace)["nap"][0] == "await"


LOOP = """
    import asyncio, time
    from clocks import spin
    async def beat():
        while True: await asyncio.sleep(0.01)
    async def handle():
        WORK
    async def main():
        beats = [asyncio.create_task(beat()) for _ in range(3)]
        await asyncio.gather(*(handle() for _ in range(5)))
    asyncio.run(main())
"""


@pytest.mark.parametrize("version, work, cause", [
    ("3.12", "time.sleep(0.1)", "blocking call in an event loop"),
    ("3.15", "time.sleep(0.1)", "blocking call in an event loop"),
    ("3.14", "spin(0.08)", "long computation in an event loop"),
    ("3.14", "await asyncio.to_thread(time.sleep, 0.1)", None)])
def test_a_stall_names_its_line_its_length_and_the_tasks(version, work, cause, tmp_path):
    trace, _ = profile(version, tmp_path, LOOP.replace("WORK", work))
    stalls = [row for row in findings(trace, "wait") if "event loop" in row["cause"]]
    assert [(row["cause"], row["line"]) for row in stalls] == (
        [(cause, line_of(work, tmp_path))] if cause else [])
    assert all("stalls for up to" in row["evidence"] and "other tasks" in row["evidence"]
               for row in stalls)


def test_a_late_sample_with_earlier_time_is_no_long_computation(tmp_path):
    """Blocking our signal holds a sample back, as a busy machine may. Only the bare system call can
    block it."""
    trace, _ = profile("3.14", tmp_path, LOOP.replace("WORK", """mask(-1), spin(0.1)
        await asyncio.sleep(0)
        mask(0), time.sleep(0.1)""").replace("    asyncio.run", """
    import ctypes, os, signal
    def mask(signals):
        number = {"x86_64": 14, "aarch64": 135}[os.uname().machine]
        bits = ctypes.byref(ctypes.c_int64(signals))
        assert ctypes.CDLL(None).syscall(number, signal.SIG_SETMASK, bits, None, 8) == 0
    asyncio.run"""))
    assert [row["cause"] for row in findings(trace, "wait")] == ["blocking call in an event loop"]


def test_one_long_computation_does_not_take_the_blocking_calls_under_its_line(tmp_path):
    trace, _ = profile("3.14", tmp_path, LOOP.replace("WORK", "look_up()").replace(
        "    asyncio.run", """
    lengths = [0.1, 0, 0, 0, 0]
    def look_up():
        spin(lengths.pop())
        time.sleep(0.15)
    asyncio.run"""))
    gains = {row["cause"]: row["gain"] for row in findings(trace, "wait")}
    assert gains["long computation in an event loop"] < 0.15e9
    assert gains["blocking call in an event loop"] > 0.5e9


@pytest.mark.parametrize("start, wait, count", [
    ("subprocess.Popen(command)", "child.wait()", 0), ("command", "subprocess.run(child)", 1),
    ("subprocess.Popen(command, stdout=subprocess.PIPE)", "child.communicate()", 0),
    ("start(command)", "child.join()", 0),
    ("os.posix_spawnp('sleep', command, os.environ)", "os.waitpid(child, 0)", 0)])
def test_children_that_run_side_by_side_are_no_waits_in_a_loop(start, wait, count, tmp_path):
    trace, _ = profile("3.14", tmp_path, f"""
        import multiprocessing, os, subprocess
        def start(command):
            forking = multiprocessing.get_context("fork")
            child = forking.Process(target=subprocess.run, args=[command])
            child.start()
            return child
        children = [{start} for command in (["sleep", "0.4"], ["sleep", "0.8"])]
        for child in children:
            {wait}
        """)
    assert [row["what"] for row in findings(trace, "wait")] == ["waits in a loop"] * count


def test_idle_workers_are_no_finding(tmp_path):
    trace, _ = profile("3.14", tmp_path, """
        import concurrent.futures, queue, threading
        from clocks import spin
        jobs = queue.Queue()
        def worker():
            while jobs.get(): pass
        for _ in range(4): threading.Thread(target=worker, daemon=True).start()
        with concurrent.futures.ThreadPoolExecutor() as pool:
            pool.submit(int).result()
            spin(0.2)
    """)
    assert findings(trace, "wait") == []
    idle = longest_waits(trace)["worker"][1]
    assert idle["idle"] == idle["time"] > 0.6e9


QUERIES = """
    import sqlite3
    base = sqlite3.connect(":memory:")
    base.execute("CREATE TABLE books (author, title)")
    base.executemany("INSERT INTO books VALUES (?, 'title')", [[i] for i in range(10_000)])
    def titles(author):
        return base.execute(QUERY).fetchall()
    def page():
        for author in range(1200):
            titles(author)
    page()
"""


@pytest.mark.parametrize("version, query, shown", [
    ("3.12", '"SELECT title FROM books WHERE author = ? AND title <> ?", [author, "hunter2"]',
     "SELECT title FROM books WHERE author = ? AND title <> ?"),
    ("3.15", r'''f"""SELECT "books"."title" /* hunter2 */ FROM "books"  -- hunter2
       WHERE author={author}.0 AND title NOT LIKE 'it''s hunter2' AND title <> "hunter2" """''',
     'SELECT "books"."title" FROM "books" WHERE author=? AND title NOT LIKE ? AND title <> ?'),
    ("3.14", '"SELECT title FROM books WHERE author = 1"', None),
    ("3.14", '"SELECT title FROM books WHERE author IN (?, ?)", [author, 1]', None)])
def test_a_query_in_a_loop_is_shown_without_its_values(version, query, shown, tmp_path):
    trace, _ = profile(version, tmp_path, QUERIES.replace("QUERY", query))
    found = findings(trace, "wait")
    assert b"hunter2" not in trace.read_bytes() and len(found) == (shown is not None)
    for row in found:
        loop = line_of("for author", tmp_path)
        assert f"`{shown}` is run by the loop in `page` (program.py:{loop})" in row["evidence"]
        assert (row["method"], row["rows"][0]["seen"]) == ("titles", 1200)


def test_sqlalchemy_loads_lazily_and_its_generated_code_is_a_librarys(tmp_path):
    trace, _ = profile("applications", tmp_path, """
        from sqlalchemy import Column, ForeignKey, Integer, create_engine, orm
        Base = orm.declarative_base()
        class Author(Base):
            __tablename__, id = "author", Column(Integer, primary_key=True)
            books = orm.relationship("Book")
        class Book(Base):
            __tablename__, id = "book", Column(Integer, primary_key=True)
            author_id = Column(ForeignKey("author.id"))
        Base.metadata.create_all(engine := create_engine("sqlite://"))
        with orm.Session(engine) as session:
            session.execute(Author.__table__.insert(), [{"id": i} for i in range(2000)])
            counts = [len(author.books) for author in session.query(Author)]
    """)
    [finding] = findings(trace, "wait")
    assert (finding["line"], finding["rows"][0]["seen"]) == (line_of("counts =", tmp_path), 2000)
    assert "FROM book WHERE ? = book.author_id" in finding["evidence"]
    assert {Path(row["unit"]).name for row in view("lines", trace)["rows"]} == {"program.py"}

"""Real servers with a planted fault, which must be the first finding, and the same without it."""

import pytest

from cpython_servers import application, feed, numbered, postgresql, serving, shop
from cpython_support import PROGRAMS, findings, line_of, named, seconds, write
from support import jitview, view


@pytest.fixture(scope="module")
def database():
    with postgresql() as variables:
        yield variables


def test_a_query_in_a_loop_under_gunicorn(database, tmp_path):
    with shop(tmp_path, database, "query", "--profile", workers=2) as client:
        client.get_all(numbered("/books", 120), at_once=2)
    trace = tmp_path / "trace.mp"
    first = findings(trace)[0]
    assert (first["cause"], first["line"]) == ("query in a loop",
                                               line_of("book.author.name", PROGRAMS, "shop.py"))
    assert 'FROM "shop_author" WHERE "shop_author"."id" = ?' in first["evidence"]
    assert named("GET /books", view("phases", trace))["count"] == 120
    for phase, is_there in ("GET /books", True), ("GET /health", False):
        time = view("time", "--measure", "wall", "--phase", phase, trace)
        assert (seconds("books", time) > 0) == is_there


@pytest.mark.parametrize("fault", ["leak", "none"])
def test_a_leak_under_gunicorn(fault, database, tmp_path):
    with shop(tmp_path, database, fault, "--profile", "--allocations") as client:
        client.get_all(numbered("/books", 1000))
    trace = tmp_path / "trace.mp"
    if fault == "none":
        assert findings(trace, "wait", "allocation", "growth", "repeat") == []
    else:
        first = findings(trace)[0]
        assert (first["what"], first["line"]) == ("growing memory",
                                                  line_of("copy =", PROGRAMS, "shop.py"))


@pytest.mark.parametrize("fault", ["block", "none"])
def test_a_blocking_call_under_aiohttp(fault, database, tmp_path):
    with feed(tmp_path, database, fault, "--profile") as client:
        client.get_all(numbered("/items", 120), at_once=8)
    trace = tmp_path / "trace.mp"
    if fault == "none":
        assert findings(trace, "wait") == []
    else:
        first = findings(trace)[0]
        assert (first["cause"], first["line"]) == ("blocking call in an event loop",
                                                   line_of("pg_sleep", PROGRAMS, "feed.py"))


def test_uwsgi_which_embeds_python(tmp_path):
    write(tmp_path, """
        def application(environ, start_response):
            total = sum(i * i for i in range(2_000_000))
            start_response("200 OK", [])
            return [b"%d" % total]
    """)
    command = [application("uwsgi"), "--http-socket", "fd://{}", "--wsgi-file", "program.py",
               "--die-on-term"]
    with serving(tmp_path, command, {}, "--profile"):
        pass
    assert seconds("application", view("time", tmp_path / "trace.mp")) > 0


def test_pytest_by_its_own_name(tmp_path):
    write(tmp_path, "def test_sum(): assert sum(i for i in range(3_000_000))", "test_it.py")
    jitview("--profile", "--", application("pytest"), "-p", "no:cacheprovider", cwd=tmp_path)
    assert seconds("test_sum", view("time", tmp_path / "trace.mp")) > 0

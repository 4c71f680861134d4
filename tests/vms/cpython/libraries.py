"""Ordinary work for real libraries: libraries.py LIBRARY [SCALE]."""

import argparse
import inspect
import random
import sys
import zlib


def pygments(scale):
    from pygments import formatters, highlight, lexers
    source = inspect.getsource(argparse)
    return [highlight(source, lexers.PythonLexer(), formatters.HtmlFormatter())
            for _ in range(round(8 * scale))]


def networkx(scale):
    import networkx
    chance = random.Random(1)
    graph = networkx.gnm_random_graph(2000, 12_000, seed=1)
    for _, _, attributes in graph.edges(data=True):
        attributes["weight"] = chance.choice([chance.randint(1, 9), chance.uniform(1, 9)])
    distances = [sum(networkx.single_source_dijkstra_path_length(graph, node % 2000).values())
                 for node in range(round(60 * scale))]
    return distances, [networkx.average_clustering(graph) for _ in range(round(8 * scale))]


PAGE = """<table>{% for row in rows %}<tr>{% if row.price > 50 %}<th>{{ row.name|upper }}</th>
{% else %}<td>{{ row.name }}</td>{% endif %}<td>{{ row.price }}</td>
{% for tag in row.tags %}<i>{{ tag }}</i>{% endfor %}</tr>{% endfor %}</table>"""
ROWS = [{"name": f"item <{i}>", "price": i % 100, "tags": ["new", "red"]} for i in range(500)]


def django(scale):
    import django
    from django import conf, template
    conf.settings.configure()
    django.setup()
    page = template.Engine().from_string(PAGE)
    return [page.render(template.Context({"rows": ROWS})) for _ in range(round(50 * scale))]


def sqlparse(scale):
    import sqlparse
    query = ("select a.id, sum(b.price * 2) as total from orders a join items b on a.id = b.owner "
             "where b.kind in ('x', 'y') and a.day > 7 group by a.id order by total desc;")
    return [sqlparse.format(query, reindent=True) for _ in range(round(300 * scale))]


def jinja2(scale):
    import jinja2
    page = jinja2.Environment(autoescape=True).from_string(PAGE)
    return [page.render(rows=ROWS) for _ in range(round(300 * scale))]


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (pygments, networkx, django, sqlparse, jinja2)}
    job = jobs[sys.argv[1]]
    result = job(float(sys.argv[2]) if len(sys.argv) > 2 else 1)
    print(f"checksum {zlib.crc32(repr(result).encode()):08x}")

"""Starts PostgreSQL and Python's servers on the loopback address, for tests and benchmarks."""

import contextlib
import http.client
import os
import shutil
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cpython_support import PROGRAMS, executable
from support import JITVIEW, missing, run

LOOPBACK = "127.0.0.1"


def application(name):
    """A program of the Python that has the applications."""
    return Path(executable("applications")).with_name(name)


@contextlib.contextmanager
def postgresql():
    """Yields libpq's variables for a new database that has shop.py's tables."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None) or missing("PostgreSQL")
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        control = [programs / "pg_ctl", "-D", "data", "-l", "log", "-w"]
        run([programs / "initdb", "-N", "-A", "trust", "-U", "shop", "-E", "UTF8", "--no-locale",
             "data"], **options)
        run([*control, "-o", f"-F -h {LOOPBACK} -p {port} -k ''", "start"], **options)
        try:
            env = {"PGHOST": LOOPBACK, "PGPORT": str(port), "PGUSER": "shop",
                   "PGDATABASE": "postgres"}
            run([application("python3"), "-B", PROGRAMS / "shop.py"], env=env)
            yield env
        finally:
            run([*control, "-m", "immediate", "stop"], **options)


class Client:
    def __init__(self, port):
        self.port = port

    def get(self, path):
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, self.port, 120)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            assert response.status == 200 and response.read()

    def get_all(self, paths, at_once=1):
        """Returns the seconds that it took."""
        start = time.monotonic()
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(self.get, paths))
        return time.monotonic() - start


@contextlib.contextmanager
def serving(folder, command, env, *options):
    """Yields a client of the server, whose command has {} for the descriptor of its socket.

    With options it runs under jitview, which writes trace.mp in `folder`.
    """
    launcher = [JITVIEW, *options, "--"] if options else []
    env = {**os.environ, "HOME": str(folder), "PYTHONDONTWRITEBYTECODE": "1", **env}
    with socket.create_server((LOOPBACK, 0)) as listener, open(folder / "log", "w") as log:
        words = [str(word).format(listener.fileno()) for word in launcher + command]
        server = subprocess.Popen(words, cwd=folder, env=env, pass_fds=[listener.fileno()],
                                  stdout=log, stderr=log)
        client = Client(listener.getsockname()[1])
    try:
        client.get("/health")
        yield client
    finally:
        server.terminate()
        server.wait(120)


def shop(folder, database, fault, *options, workers=1):
    command = [application("gunicorn"), "--bind", "fd://{}", "--workers", workers, "--preload",
               "--timeout", 120, "--pythonpath", PROGRAMS, "shop"]
    return serving(folder, command, {**database, "SHOP_FAULT": fault}, *options)


def feed(folder, database, fault, *options):
    return serving(folder, [application("python3"), PROGRAMS / "feed.py", "{}"],
                   {**database, "FEED_FAULT": fault}, *options)


def numbered(prefix, count):
    return [f"{prefix}/{number % 1900}" for number in range(count)]

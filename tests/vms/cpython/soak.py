"""A threaded web server under load on loopback, profiled beside a plain one. Run it by hand.

usage: soak.py JITVIEW [MINUTES]        30 by default; run it with a Python that jitview can profile

The two servers take turns of a second, so both meet the same machine. It fails unless the profiled
one serves within 15% of the plain one, and its memory is flat over the second half.
"""

import http.client
import http.server
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

CLIENTS = 4
MOST_GROWTH = 1.05
LEAST_THROUGHPUT = 0.85


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        number = int(self.path[1:])
        price = eval(f"lambda count: count * {number} % 97")
        rows = [{"name": f"item {i}", "price": price(i)} for i in range(300)]
        body = json.dumps(sorted(rows, key=lambda row: row["price"])).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def serve():
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(os.getpid(), server.server_port, flush=True)
    server.serve_forever()


class Server:
    def __init__(self, *launcher):
        self.process = subprocess.Popen([*launcher, sys.executable, __file__, "serve"],
                                        stdout=subprocess.PIPE)
        self.pid, self.port = map(int, self.process.stdout.readline().split())
        self.served = 0

    def ask_for_a_second(self, _):
        end, count = time.monotonic() + 1, 0
        while time.monotonic() < end:
            connection = http.client.HTTPConnection("127.0.0.1", self.port)
            connection.request("GET", f"/{self.served + count}")
            assert len(json.load(connection.getresponse())) == 300
            connection.close()
            count += 1
        return count

    def megabytes(self):
        with open(f"/proc/{self.pid}/statm") as figures:
            return int(figures.read().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6

    def stop(self):
        os.kill(self.pid, signal.SIGTERM)
        self.process.wait()


def soak(jitview, minutes, trace):
    plain, profiled = servers = Server(), Server(jitview, "--profile", "-o", trace, "--")
    memory = []
    try:
        with ThreadPoolExecutor(CLIENTS) as clients:
            for turn in range(1, round(30 * minutes) + 1):
                for server in servers:
                    server.served += sum(clients.map(server.ask_for_a_second, range(CLIENTS)))
                memory.append(profiled.megabytes())
                if turn % 30 == 0:
                    print(f"minute {turn // 30}: {profiled.served:,} requests and "
                          f"{memory[-1]:.1f} MB; plain {plain.served:,} and "
                          f"{plain.megabytes():.1f} MB", flush=True)
    finally:
        for server in servers:
            server.stop()
    growth, throughput = memory[-1] / memory[len(memory) // 2], profiled.served / plain.served
    print(f"throughput {throughput:.2f} of plain; memory {growth:.3f} of that at half time; "
          f"trace {os.path.getsize(trace) / 1e6:.1f} MB")
    subprocess.run([jitview, "--check", "tiers.samples > 0", trace], check=True)
    return growth <= MOST_GROWTH and throughput >= LEAST_THROUGHPUT


if __name__ == "__main__":
    if sys.argv[1:] == ["serve"]:
        serve()
    elif len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not soak(sys.argv[1], float((sys.argv + [30])[2]), folder + "/trace.mp"))

"""No adapter's signal handler locks, allocates or loads, whatever the program does meanwhile."""

import textwrap

import pytest

import cpython_support
import luajit_support
import ruby_support
import v8_support
from support import BUILD, by, jitview, view

PYTHON = """
    import os, threading, time
    def work():
        stop = time.thread_time() + 0.03
        while time.thread_time() < stop:
            sorted(str(i) for i in range(300))
    for library in "zlib", "_decimal", "_sqlite3", "_ctypes":
        threads = [threading.Thread(target=work) for _ in range(2)]
        [thread.start() for thread in threads]
        __import__(library)
        [thread.join() for thread in threads]
        if os.fork() == 0:
            work()
            raise SystemExit
        os.wait()
"""

RUBY = """
    def now = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
    def work(stop = now + 0.03)
      (Array.new(300) { |i| i.to_s }.sort; Zlib.crc32("x" * 9999)) while now < stop
    end
    %w[zlib date socket digest/md5].each do |library|
      require library
      threads = Array.new(2) { Thread.new { work } }
      Process.wait(fork { work })
      threads.each(&:join)
    end
"""

LUA = """
    local ffi = require "ffi"
    ffi.cdef "int fork(void); int wait(void *);"
    local function work()
      local stop = os.clock() + 0.03
      while os.clock() < stop do
        local list = {}
        for i = 1, 300 do list[i] = tostring(i) end
        table.sort(list)
      end
    end
    for _, library in ipairs {"libz.so.1", "libexpat.so.1", "libm.so.6"} do
      ffi.load(library)
      work()
      if ffi.C.fork() == 0 then work() os.exit(0) end
      ffi.C.wait(nil)
    end
"""

NODE = """
    const { Worker, isMainThread } = require('worker_threads');
    function work() {
      for (let i = 0; i < 200; i++) Array.from({ length: 300 }, (_, n) => `${n}`).sort();
      require('zlib').gzipSync(require('crypto').randomBytes(99999));
    }
    work();
    if (isMainThread) {
      new Worker(__filename);
      const doomed = new Worker('for (;;);', { eval: true });
      doomed.on('online', () => setTimeout(() => doomed.terminate(), 50));
      require('child_process').execSync('true');
    }
"""


def check(folder, source, *command):
    (folder / "program").write_text(textwrap.dedent(source))
    result = jitview("--profile", "--", *command, "program", cwd=folder,
                     env={"LD_PRELOAD": BUILD / "lib/libunsafe_calls.so", "TMPDIR": folder})
    assert "a handler ran" in result.stderr
    assert [line for line in result.stderr.splitlines() if line.startswith("unsafe")] == []
    assert "work" in by("name", view("time", folder / "trace.mp"))


@pytest.mark.parametrize("version", cpython_support.VERSIONS)
def test_cpython(version, tmp_path):
    check(tmp_path, PYTHON, cpython_support.executable(version))


@pytest.mark.parametrize("version, jit", [
    *((version, "--yjit") for version in ruby_support.VERSIONS), ("4.0", "--zjit")])
def test_ruby(version, jit, tmp_path):
    check(tmp_path, RUBY, ruby_support.executable(version), jit)


@pytest.mark.parametrize("build", luajit_support.BUILDS)
def test_luajit(build, tmp_path):
    check(tmp_path, LUA, luajit_support.executable(build))


@pytest.mark.parametrize("version", v8_support.VERSIONS)
def test_node(version, tmp_path):
    check(tmp_path, NODE, v8_support.find_node(version))

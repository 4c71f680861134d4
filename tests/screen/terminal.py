"""Drives jitview in a tmux of its own."""

import contextlib
import os
import re
import shlex
import signal
import time

from support import JITVIEW, run, until


class Terminal:
    def __init__(self, folder):
        self.folder = folder

    def tmux(self, *arguments, **options):
        return run(["tmux", "-u", "-S", "tmux.socket", "-f", "/dev/null", *arguments],
                   cwd=self.folder, env={"LC_ALL": "C.UTF-8", "NO_COLOR": ""}, **options).stdout

    def shell(self, command, size=(80, 24)):
        self.tmux("new", "-d", "-x", size[0], "-y", size[1], "-c", self.folder, "sh", "-c", command)
        return self

    def open(self, *arguments, size=(80, 24), before=""):
        """Runs jitview, with its pid in the file `pid`, and then says how it ended."""
        words = shlex.join(str(word) for word in ["sh", "-c", 'echo $$ > pid; exec "$@"', "-",
                                                  JITVIEW, *arguments])
        return self.shell(f'trap : INT; stty -g > before; {before} {words}; status=$?; '
                          'stty -g > after; echo "ended with $status"; exec sleep 600', size)

    def close(self):
        """Ends jitview first: a hangup's SIGCONT can hang LeakSanitizer's check at exit."""
        with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            pid = self.pid()
            # If jitview has ended, its pid may be a stranger's by now.
            if pid > 1 and self.folder.samefile(f"/proc/{pid}/cwd"):
                os.kill(pid, signal.SIGKILL)
        self.tmux("kill-server", status=None)

    def pid(self):
        return int((self.folder / "pid").read_text())

    def screen(self, *flags):
        return self.tmux("capture-pane", "-p", *flags)

    def sees(self, pattern):
        """Waits until the screen matches a regular expression, and returns the match."""
        return until(lambda: re.search(pattern, self.screen(), re.M), self.screen)

    def loses(self, pattern):
        until(lambda: not re.search(pattern, self.screen(), re.M), self.screen)

    def selects(self, text):
        """Waits until a line that starts in reverse video, below the tabs, has this text."""
        def lines():
            rest = self.screen("-e", "-S", "2").splitlines()
            return [re.sub(r"\x1b\[[0-9;]*m", "", line) for line in rest
                    if re.match(r"(\x1b\[[0-9;]*m)*\x1b\[([0-9]+;)*7m", line)]
        until(lambda: any(text in line for line in lines()), self.screen)

    def press(self, *keys):
        for key in keys:
            if key in ("Up", "Down", "Left", "Right"):  # their codes change when curses starts
                until(lambda: self.tmux("display", "-p", "#{keypad_cursor_flag}") == "1\n")
            self.tmux("send-keys", "--", key)
            if key == "Escape":  # or the next key would be read as Alt and that key
                time.sleep(0.2)
        return self

    def answer(self, key, text):
        self.press(key).tmux("send-keys", "-l", "--", text)
        return self.press("Enter")

    def mouse(self, button, x, y, release_x=None):
        """Sends what a terminal would, in the encoding that the program asked for."""
        is_sgr = self.tmux("display", "-p", "#{mouse_sgr_flag}") == "1\n"
        for column, is_press in [(x, True), (release_x or x, False)][:1 if button else 2]:
            report = (f"<{button};{column + 1};{y + 1}{'M' if is_press else 'm'}".encode() if is_sgr
                      else bytes([77, 32 + (button if is_press else 3), 33 + column, 33 + y]))
            self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in b"\x1b[" + report))
        return self

    def click(self, text):
        self.sees(re.escape(text))
        y, line = next(pair for pair in enumerate(self.screen().splitlines()) if text in pair[1])
        return self.mouse(0, line.index(text), y)

    def is_restored(self):
        flags = self.tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}")
        return flags == "001\n" and len({
            (self.folder / name).read_text() for name in ("before", "after")}) == 1

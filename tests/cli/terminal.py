"""The real command on a real pseudo-terminal, seen as a user would see it."""

import os
import pty
import select
import subprocess
import termios
from contextlib import suppress

import pyte

from tests.support.processes import clean_env, command, wait_until

ENTER, UP, CTRL_C, CTRL_D, CTRL_U = "\r", "\x1b[A", "\x03", "\x04", "\x15"


class Terminal:
    def __init__(self, *arguments, folder, rows=120, **settings):
        self._fd, child = pty.openpty()
        termios.tcsetwinsize(child, (rows, 100))
        self._screen = pyte.HistoryScreen(100, rows, history=1000)
        self._screen.write_process_input = self.type
        self._stream = pyte.ByteStream(self._screen)
        self.raw = b""
        looks = {"TERM": "xterm-256color", "NO_COLOR": "", "COLUMNS": 100, "LINES": rows}
        self._process = subprocess.Popen(
            [command("news-agent"), *arguments],
            env=clean_env(looks | settings),
            cwd=folder,
            # As its controlling terminal, or Ctrl-C would raise no signal.
            preexec_fn=lambda: os.login_tty(child),
        )
        os.close(child)

    @property
    def text(self):
        """The screen, after all that has scrolled off it."""
        with suppress(OSError):
            while select.select([self._fd], [], [], 0)[0] and (data := os.read(self._fd, 65536)):
                self.raw += data
                self._stream.feed(data)
        past = ("".join(line[x].data for x in range(100)) for line in self._screen.history.top)
        return "\n".join(line.rstrip() for line in [*past, *self._screen.display]).rstrip()

    def type(self, keys):
        os.write(self._fd, keys.encode())

    def _until(self, condition, what):
        try:
            wait_until(lambda: condition(self.text), 60, what)
        except TimeoutError as error:
            raise AssertionError(f"{error}\n{self.text}") from None

    def sees(self, words, times=1):
        self._until(lambda text: text.count(words) >= times, repr(words))

    def answers(self, prompt, keys):
        self._until(lambda text: text.rpartition("\n")[2] == prompt, f"the prompt {prompt!r}")
        before = self.text
        self.type(keys)
        self._until(lambda text: text != before, "the keys to be taken")

    def exit_code(self):
        self._until(lambda _: self._process.poll() is not None, "the command to end")
        return self._process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._fd)

"""Rewrite a stream so that the result does not depend on where its chunks were cut."""

import re
from abc import ABC, abstractmethod
from typing import ClassVar

_NEEDS_NO_SPACE = frozenset(" \t\n.,)。、，")


class _UnfinishedError(Exception):
    """What stands here depends on text that has not arrived."""


class Scanner(ABC):
    """Copies text, and hands each place where `TRIGGER` matches to `rewrite`.

    `rewrite` looks ahead only through `peek`, `starts_with`, `run` and `closing`. When one of
    them reaches the end of the text so far, the place is tried again with the next chunk.
    """

    TRIGGER: ClassVar[re.Pattern[str]]

    def __init__(self) -> None:
        self.text = ""
        self._at = 0
        self._last = False
        self._written: list[str] = []
        self._spaces = ""
        self._after_removal = False
        self._last_written = "\n"

    @abstractmethod
    def rewrite(self, at: int) -> tuple[str, int]:
        """What to write in place of the text from `at`, and where to go on."""

    def feed(self, chunk: str, *, last: bool) -> str:
        kept = max(self._at - 1, 0)  # A trigger may look one character back.
        self.text, self._at, self._last = self.text[kept:] + chunk, self._at - kept, last
        try:
            while trigger := self.TRIGGER.search(self.text, self._at):
                self.write(self.text[self._at : trigger.start()])
                self._at = trigger.start()
                replacement, self._at = self.rewrite(self._at)
                self.write(replacement)
                self._after_removal = not replacement
            self.write(self.text[self._at :])
            self._at = len(self.text)
        except _UnfinishedError:
            pass
        written, self._written = "".join(self._written), []
        return written

    def write(self, text: str) -> None:
        """Spaces wait for what follows them, so that a removal leaves no gap behind."""
        if not text:
            return
        if self._after_removal and text[0] in _NEEDS_NO_SPACE and self._last_written != "<":
            if text[0] in " \t" and (self._spaces or self._last_written == "\n"):
                text = text[1:]
            else:
                self._spaces = ""
        self._after_removal = False
        if words := text.rstrip(" \t"):
            self._written += [self._spaces, words]
            self._spaces, self._last_written = "", words[-1]
        self._spaces += text[len(words) :]

    def peek(self, at: int) -> str:
        """One character, or nothing at the very end."""
        if at >= len(self.text) and not self._last:
            raise _UnfinishedError
        return self.text[at : at + 1]

    def starts_with(self, at: int, *prefixes: str) -> bool:
        for prefix in prefixes:
            seen = self.text[at : at + len(prefix)].lower()
            if prefix.startswith(seen) and self.peek(at + len(prefix) - 1):
                return True
        return False

    def run(self, characters: re.Pattern[str], at: int) -> int:
        """The end of a bounded run of some characters."""
        found = characters.match(self.text, at)
        end = found.end() if found else at
        self.peek(end)
        return end

    def closing(self, brackets: re.Pattern[str], at: int, limit: int) -> int | None:
        """Where the bracket at `at` closes. The pattern's groups are `open` and `close`."""
        depth = 0
        for found in brackets.finditer(self.text, at, at + limit):
            depth += 1 if found.lastgroup == "open" else -1
            if found.lastgroup is None or depth > 3:
                return None
            if depth == 0:
                return found.start()
        self.peek(at + limit)
        return None

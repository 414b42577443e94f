"""Take a model's thoughts, and characters that cannot be stored, out of its text."""

import re

from news_common.text import storable

_NAMES = ("think", "thinking", "thought", "reasoning")
_TAGS = [f"<{slash}{name}>" for name in _NAMES for slash in ("", "/")]
_TAG = re.compile("|".join(_TAGS), re.IGNORECASE | re.ASCII)
_TAG_STARTS = {tag[:length] for tag in _TAGS for length in range(1, len(tag))}


class ThoughtFilter:
    """Gives the same text however it is split. A block that is never closed is all thought."""

    def __init__(self) -> None:
        self.thought_chars = 0
        self._held = ""
        self._closing_tag: str | None = None
        self._started = False
        self._untagged: int | None = 0
        """The characters before the first tag. None once there has been one."""
        self.took_back = False
        """Whatever was given before the `feed` that set this was thought too."""

    def feed(self, chunk: str) -> str:
        text = self._held + chunk.replace("\x00", "")
        held_from = len(text)
        if "\ud800" <= text[-1:] <= "\udbff":
            held_from -= 1
        elif (start := text.rfind("<")) >= 0 and text[start:].lower() in _TAG_STARTS:
            held_from = start
        self._held = text[held_from:]
        return self._visible(text[:held_from])

    def finish(self) -> str:
        held, self._held = self._held, ""
        return self._visible(held)

    def _visible(self, text: str) -> str:
        shown, position = "", 0
        for tag in _TAG.finditer(text):
            shown += self._keep(text[position : tag.start()])
            position, name = tag.end(), tag[0].lower()
            if self._untagged is not None and name[1] == "/":
                # Some chat templates open the block themselves, so only its end is in the reply.
                self.thought_chars += self._untagged
                shown, self._started, self.took_back = "", False, True
            self._untagged = None
            if name == self._closing_tag:
                self._closing_tag = None
            elif not self._closing_tag and name[1] != "/":
                self._closing_tag = "</" + name[1:]
        shown += self._keep(text[position:])
        if not self._started:
            shown = shown.lstrip()
            self._started = bool(shown)
        return shown

    def _keep(self, text: str) -> str:
        if self._closing_tag:
            self.thought_chars += len(text)
            return ""
        if self._untagged is not None:
            self._untagged += len(text)
        return storable(text)


def without_thoughts(reply: str) -> tuple[str, int]:
    """The text of a whole reply, and how much thought was taken out."""
    thoughts = ThoughtFilter()
    text = thoughts.feed(reply) + thoughts.finish()
    return text, thoughts.thought_chars

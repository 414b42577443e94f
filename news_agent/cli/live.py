"""A run on a terminal: steps scroll by, and the draft grows until the answer replaces it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.segment import SegmentLines
from rich.spinner import Spinner
from rich.text import Text

from news_agent.cli import render
from news_agent.cli.options import Display
from news_agent.cli.views import View, speaker, summary
from news_agent.contract.answers import Answer, Claim, Source
from news_agent.contract.events import (
    AnswerEvent,
    Event,
    ResetEvent,
    RunEvent,
    SourceEvent,
    TokenEvent,
)
from news_agent.contract.records import ThreadMessage


class _Draft:
    """The end of the text so far, cut to the screen so that it can always be redrawn."""

    def __init__(self) -> None:
        self.text = ""
        self.sources: list[Source] = []
        self.queued = False
        self._started = time.monotonic()
        self._spinner = Spinner("dots", style="cyan")

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self.text:
            prose = render.Prose(self.text, self.sources)
            lines = console.render_lines(prose, options.update(height=None), pad=False)
            yield SegmentLines([[], *lines[-max(1, console.height - 4) :]], new_lines=True)
        doing = "Writing" if self.text else "Queued" if self.queued else "Researching"
        seconds = time.monotonic() - self._started
        self._spinner.update(text=Text(f"{doing} · {seconds:.0f} s · Ctrl-C cancels", "dim"))
        yield self._spinner


class LiveView(View):
    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self._console = render.terminal()

    @contextmanager
    def following(self) -> Iterator[None]:
        self._console = render.terminal()  # The window may have been resized.
        self._draft = _Draft()
        self._live = Live(self._draft, console=self._console, transient=True, refresh_per_second=12)
        try:
            with self._live:
                yield
        finally:
            if self._draft.text:
                self._console.print("", render.Prose(self._draft.text, self._draft.sources))
                self.hint("The draft above is unfinished, and may not have been checked.")

    def event(self, event: Event) -> None:
        match event:
            case RunEvent(status=status):
                self._draft.queued = status == "queued"
            case SourceEvent(source=source):
                self._draft.sources.append(source)
            case TokenEvent(text=text):
                self._draft.text += text
            case ResetEvent():
                self._draft.text = ""
            case AnswerEvent():
                self._draft.text = ""
                self._live.stop()
        super().event(event)

    def step(self, name: str, lines: Sequence[str]) -> None:
        for index, line in enumerate(lines):
            shown = render.text(f"{'' if index else name:>8}  {line}", "dim")
            if not self.display.verbose:
                shown.truncate(self._console.width, overflow="ellipsis")
            self._console.print(shown)

    def warning(self, message: str) -> None:
        self._console.print(render.text(f"Warning: {message}", "yellow"))

    def hint(self, message: str) -> None:
        if message and not self.display.quiet:
            self._console.print(render.text(message, "dim"), soft_wrap=True)

    def choices(self, title: str, lines: Sequence[str]) -> None:
        self._print(render.text(title, "bold"), render.numbered(lines))

    def answer(self, answer: Answer) -> None:
        self._print(*render.answer_parts(answer))
        if self.display.quotes:
            self.claims(answer.claims)
        self._console.line()
        self.hint(summary(answer))

    def claims(self, claims: Sequence[Claim]) -> None:
        if claims:
            self._print(render.text("Checks", "bold"), render.checked(claims))

    def message(self, message: ThreadMessage) -> None:
        content = render.text if message.role == "user" else render.Prose
        self._print(render.text(speaker(message), "bold cyan"), content(message.content))

    def _print(self, *parts: object) -> None:
        self._console.line()
        for part in parts:
            self._console.print(part)

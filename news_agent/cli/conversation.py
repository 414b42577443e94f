"""The loop of `news-agent chat`."""

from collections.abc import Callable, Iterator
from typing import Any

import click

from news_agent.cli.exits import Exit, report
from news_agent.cli.files import format_named, latest_answer_id, save
from news_agent.cli.options import Target, piped_lines
from news_agent.cli.plain import escape_markdown, note, unescaped
from news_agent.cli.turns import Turn, exit_code, is_interactive, next_step
from news_agent.cli.views import View, picked
from news_agent.client import Client
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run

_REMEMBERED_QUESTIONS = 30


class Conversation:
    def __init__(self, client: Client, view: View, options: dict[str, Any]) -> None:
        self._client = client
        self._view = view
        self._options = options
        self._last: Run | None = None
        self._fault = Exit.OK
        self._commands: dict[str, tuple[str, Callable[[str], object]]] = {
            "/quotes": ("each sentence's verdict and the passages behind it", self._quotes),
            "/brief": ("QUESTION: research it in depth", self._brief),
            "/export": ("FORMAT: save the last answer, as pdf, docx, pptx, md…", self._export),
            "/retry": ("carry on a cancelled or failed answer", self._retry),
            "/good": ("[COMMENT]: rate the last answer", self._good),
            "/bad": ("[COMMENT]: rate the last answer", self._bad),
            "/new": ("start another conversation", self._new),
            "/help": ("this list", self._help),
        }

    def hold(self, target: Target) -> Exit:
        """Take lines until the input ends. Only a script gets its last failure's exit code."""
        self._client.ready()
        if self._options.get("thread_id"):
            self._recall(self._options["thread_id"])
        if is_interactive():
            self._view.hint("Ask about the news. /help lists the commands, and Ctrl-D leaves.")
        for line in map(str.strip, self._typed() if is_interactive() else piped_lines()):
            if line in ("/quit", "/exit"):
                break
            try:
                self._take(line)
            except NewsAgentError as error:
                self._fault = report(error)
            except click.ClickException as error:
                note(error.message)
                self._fault = Exit.REFUSED
            except KeyboardInterrupt:
                note("Interrupted.")
                self._fault = Exit.CANCELLED
            if self._fault == Exit.CANCELLED and not is_interactive():
                break
        if self._last:
            self._view.hint(next_step(self._last, target))
        return Exit.OK if is_interactive() else self._fault

    def _recall(self, thread_id: str) -> None:
        try:
            messages = self._client.get_thread(thread_id).messages
        except NewsAgentError as error:
            if error.code == ErrorCode.NOT_FOUND:
                return
            raise
        if is_interactive():
            for message in messages:
                self._view.message(message)
        for run in self._client.list_runs(thread_id=thread_id, limit=1).items:
            self._remember(run)

    def _typed(self) -> Iterator[str]:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import WordCompleter
        from prompt_toolkit.history import InMemoryHistory
        from prompt_toolkit.shortcuts import CompleteStyle

        # From the service, not a file, so that deleting a conversation leaves no trace of it.
        earlier = self._client.list_runs(limit=_REMEMBERED_QUESTIONS).items
        session: PromptSession[str] = PromptSession(
            [("bold ansicyan", "> ")],
            history=InMemoryHistory([escape_markdown(run.query) for run in reversed(earlier)]),
            completer=WordCompleter([*self._commands, "/quit"], sentence=True),
            complete_while_typing=False,
            complete_style=CompleteStyle.READLINE_LIKE,
        )
        while True:
            note("")
            try:
                yield session.prompt()
            except KeyboardInterrupt:
                self._view.hint("Ctrl-D leaves.")
            except EOFError:
                return

    def _take(self, line: str) -> None:
        name, _, argument = line.partition(" ")
        if name in self._commands:
            self._commands[name][1](argument.strip())
        elif name.startswith("/"):
            raise click.ClickException(f"There is no command {name}. /help lists them.")
        elif (index := picked(line, self._suggestions)) is not None:
            self._view.hint(self._suggestions[index])
            self._send(self._suggestions[index])
        elif line:
            self._send(line)

    def _send(self, message: str, kind: str = "chat") -> None:
        # The service may turn any message into a brief, whose plan a person can then edit.
        options = {**self._options, "kind": kind, "approve_plan": is_interactive()}
        self._see(self._client.start(message, **options))

    def _see(self, run: Run) -> None:
        self._options["thread_id"] = run.thread_id
        run = Turn(self._client, self._view, run).finish()
        self._fault = exit_code(run) or self._fault
        self._remember(run)

    def _remember(self, run: Run) -> None:
        self._last = run
        if self._suggestions and is_interactive():
            self._view.choices("Next, by number or in your own words", self._suggestions)

    @property
    def _suggestions(self) -> list[str]:
        answer = self._last and self._last.answer
        return list(map(unescaped, answer.suggestions)) if answer else []

    @property
    def _last_run(self) -> Run:
        if self._last is None:
            raise click.ClickException("Ask something first.")
        return self._last

    def _quotes(self, _: str) -> None:
        answer = self._last_run.answer
        if not (answer and answer.claims):
            raise click.ClickException("The last reply has no checked sentences.")
        self._view.claims(answer.claims)

    def _brief(self, question: str) -> None:
        if not question:
            raise click.ClickException("Write the question after /brief.")
        self._send(question, "brief")

    def _export(self, format: str) -> None:
        run_id = latest_answer_id(self._client, self._last_run.thread_id)
        download = self._client.export_run(run_id, format_named(format))
        note(f"Saved {save(download)}")

    def _retry(self, _: str) -> None:
        self._see(self._client.retry(self._last_run.id))

    def _good(self, comment: str) -> None:
        self._client.feedback(self._last_run.id, "up", comment or None)
        note("Rated as good.")

    def _bad(self, comment: str) -> None:
        self._client.feedback(self._last_run.id, "down", comment or None)
        note("Rated as bad.")

    def _new(self, _: str) -> None:
        self._last = self._options["thread_id"] = None
        note("This is a new conversation.")

    def _help(self, _argument: str) -> None:
        for name, (purpose, _) in self._commands.items():
            note(f"{name:<8} {purpose}")
        note("/quit    leave, as Ctrl-D does. Ctrl-C only cancels the answer under way")

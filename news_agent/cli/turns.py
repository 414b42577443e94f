"""See one run through: show it, have its plan approved, cancel it on Ctrl-C."""

import sys
from contextlib import closing

from news_agent.cli.exits import Exit, exit_for, report
from news_agent.cli.files import save
from news_agent.cli.options import Target
from news_agent.cli.plain import note
from news_agent.cli.views import View
from news_agent.client import Client
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.events import DoneEvent
from news_agent.contract.records import Run


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


class Turn:
    def __init__(self, client: Client, view: View, run: Run) -> None:
        self._client = client
        self._view = view
        self._id = run.id
        self._seq = 0

    def finish(self) -> Run:
        """Show the run to its end and return it. It stays waiting if nobody can approve it."""
        try:
            run = self._follow()
            if run.status == "waiting" and is_interactive():
                run = self._review(run)
        except KeyboardInterrupt:
            run = self._cancel()
        except (BrokenPipeError, SystemExit):
            self._client.cancel(self._id)
            raise
        if run.status == "cancelled":
            note("Cancelled. The conversation is kept.")
        elif run.error:
            report(NewsAgentError(run.error.code, run.error.message))
        for file in (run.answer and run.answer.files) or []:
            note(f"Saved {save(self._client.download(file))}")
        return run

    def _follow(self) -> Run:
        with self._view.following(), closing(self._client.follow(self._id, self._seq)) as events:
            for event in events:
                if not isinstance(event, DoneEvent):
                    self._seq = event.seq
                self._view.event(event)
        return self._client.get_run(self._id)

    def _cancel(self) -> Run:
        run = self._client.cancel(self._id)
        # It may have finished first; and a reader of JSON is owed its `done`.
        return self._follow() if run.answer or self._view.display.as_json else run

    def _review(self, run: Run) -> Run:
        from news_agent.cli.plans import edit_plan

        questions = run.plan or []
        if self._view.display.quiet:
            self._view.choices("Plan", questions)
        while questions := edit_plan(self._view, questions):
            try:
                self._client.approve(run.id, questions)
            except NewsAgentError as error:
                if error.status != 422:
                    raise
                report(error)
            else:
                return self._follow()
        return run


def exit_code(run: Run) -> Exit:
    if run.status == "cancelled":
        return Exit.CANCELLED
    if run.error:
        return exit_for(NewsAgentError(run.error.code, run.error.message))
    if run.answer and run.answer.outcome == "nothing_found":
        return Exit.NOTHING_FOUND
    return Exit.OK


def next_step(run: Run, target: Target) -> str:
    if run.status == "waiting":
        return f"The plan waits for you: {target.command('brief', '--resume', run.id)}"
    as_of = ("--as-of", run.as_of.isoformat()) if run.as_of else ()
    return f"Carry on: {target.command('chat', '--thread', run.thread_id, *as_of)}"

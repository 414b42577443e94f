"""The service's routes, each written once for both clients."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from email.message import EmailMessage
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter

from news_agent.client.drivers import event_route, route
from news_agent.client.session import Session, path, run_path
from news_agent.client.steps import Send, Steps
from news_agent.contract.answers import Claim, ExportFormat, File
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.events import Status, WarningEvent
from news_agent.contract.records import Page, Run, RunKind, Thread, ThreadSummary
from news_agent.contract.requests import RunRequest

_RUN_OPTIONS = RunRequest.model_fields.keys() - {"user_id", "query", "reply", "events"}
_WARNINGS = TypeAdapter(list[WarningEvent])


@dataclass(frozen=True)
class Download:
    name: str
    media_type: str
    content: bytes
    warnings: list[WarningEvent]


class _Checked(BaseModel):
    claims: list[Claim]


class Routes(Session):
    @route
    def ask(self, /, query: str, **options: Any) -> Steps[Run]:
        """Start a run and `wait` for it. The options are those of `start`."""
        run = yield from self._start(query, **options)
        return (yield from self._wait(run.id))

    @event_route
    def stream(self, /, query: str, **options: Any) -> Steps[None]:
        """Start a run and `follow` it. The options are those of `start`."""
        run = yield from self._start(query, **options)
        yield from self._follow(run.id, 0)

    @route
    def start(self, /, query: str, **options: Any) -> Steps[Run]:
        """Start a run and return at once.

        The options are the fields of a run request, such as `thread_id`, `kind`, `depth` and
        `days`, and an `idempotency_key` of your own.
        """
        return self._start(query, **options)

    @event_route
    def follow(self, run_id: str, after: int = 0) -> Steps[None]:
        """Every event past `after`, once and in order, until `done`, whatever is cut on the way."""
        return self._follow(run_id, after)

    @route
    def wait(self, run_id: str) -> Steps[Run]:
        """The run, once it has ended or waits for approval. Raises its error if it failed."""
        return self._wait(run_id)

    @route
    def get_run(self, run_id: str) -> Steps[Run]:
        return self._fetch(Run, Send("GET", run_path(run_id)))

    @route
    def list_runs(
        self,
        *,
        status: Status | None = None,
        thread_id: str | None = None,
        kind: RunKind | None = None,
        cursor: str | None = None,
        limit: int | None = None,
    ) -> Steps[Page[Run]]:
        """Newest first."""
        filters = {"status": status, "thread_id": thread_id, "kind": kind}
        query = {**filters, "cursor": cursor, "limit": limit}
        return self._fetch(Page[Run], Send("GET", path("runs"), query))

    @route
    def cancel(self, run_id: str) -> Steps[Run]:
        return self._act(run_id, "cancel", {}, repeatable=True)

    @route
    def retry(self, run_id: str) -> Steps[Run]:
        """A new run that carries on from a failed or cancelled one."""
        return self._act(run_id, "retry", {}, repeatable=False)

    @route
    def approve(self, run_id: str, questions: Sequence[str] | None = None) -> Steps[Run]:
        """Accept a brief's plan, or replace it with `questions`."""
        return self._act(run_id, "approve", {"questions": questions}, repeatable=True)

    @route
    def steer(self, run_id: str, message: str) -> Steps[Run]:
        """Shape the remaining steps of a running brief."""
        return self._act(run_id, "steer", {"message": message}, repeatable=False)

    @route
    def revise(self, run_id: str, message: str) -> Steps[Run]:
        """A new run that writes the brief's next version."""
        return self._act(run_id, "revise", {"message": message}, repeatable=False)

    @route
    def feedback(
        self, run_id: str, rating: Literal["up", "down"], comment: str | None = None
    ) -> Steps[Run]:
        body = {"rating": rating, "comment": comment}
        return self._act(run_id, "feedback", body, repeatable=True)

    @route
    def list_threads(
        self, *, cursor: str | None = None, limit: int | None = None
    ) -> Steps[Page[ThreadSummary]]:
        """Most recently used first."""
        send = Send("GET", path("threads"), {"cursor": cursor, "limit": limit})
        return self._fetch(Page[ThreadSummary], send)

    @route
    def get_thread(self, thread_id: str) -> Steps[Thread]:
        return self._fetch(Thread, Send("GET", path("threads", thread_id)))

    @route
    def delete_thread(self, thread_id: str) -> Steps[None]:
        yield from self._exchange(Send("DELETE", path("threads", thread_id)), repeatable=False)

    @route
    def delete_user(self) -> Steps[None]:
        """Erase everything that the service holds on this user."""
        yield from self._exchange(Send("DELETE", path("me")))

    @route
    def check(
        self, claims: str | Sequence[str], sources: Sequence[Mapping[str, str]]
    ) -> Steps[list[Claim]]:
        """Check a text, or a list of sentences, against sources: each a `text` or a `url`."""
        body = {"claims": claims, "sources": sources}
        checked = yield from self._fetch(_Checked, Send("POST", path("checks"), body=body))
        return checked.claims

    @route
    def export_run(
        self, /, run_id: str, format: ExportFormat, **shape: str | int | None
    ) -> Steps[Download]:
        """An answer or a brief as a file. `slides`, `theme` and `audience` shape it."""
        return self._download(Send("GET", run_path(run_id, "export"), {"format": format, **shape}))

    @route
    def export_thread(
        self, /, thread_id: str, format: ExportFormat, **shape: str | int | None
    ) -> Steps[Download]:
        """A whole conversation as a file, shaped as in `export_run`."""
        query = {"format": format, **shape}
        return self._download(Send("GET", path("threads", thread_id, "export"), query))

    @route
    def download(self, file: File) -> Steps[Download]:
        """One of an answer's `files`."""
        return self._download(Send("GET", "/" + file.path.lstrip("/")))

    @route
    def ready(self) -> Steps[None]:
        """Raises unless the service can take work now."""
        yield from self._exchange(Send("GET", "/readyz"), repeatable=False)

    def _start(self, query: str, idempotency_key: str | None = None, **options: Any) -> Steps[Run]:
        if unknown := options.keys() - _RUN_OPTIONS:
            raise TypeError(f"Not an option of a run: {', '.join(sorted(unknown))}.")
        given = {name: value for name, value in options.items() if value is not None}
        body = {**given, "query": query, "reply": "background"}
        key = {"Idempotency-Key": idempotency_key or uuid.uuid4().hex}
        return self._fetch(Run, Send("POST", path("runs"), body=body, headers=key))

    def _wait(self, run_id: str) -> Steps[Run]:
        yield from self._follow(run_id, 0)
        run = yield from self._fetch(Run, Send("GET", run_path(run_id)))
        if run.error and run.status == "failed":
            raise NewsAgentError(run.error.code, run.error.message, node_name=run.error.node_name)
        return run

    def _act(
        self, run_id: str, action: str, body: Mapping[str, Any], *, repeatable: bool
    ) -> Steps[Run]:
        send = Send("POST", run_path(run_id, action), body=body)
        return self._fetch(Run, send, repeatable=repeatable)

    def _download(self, send: Send) -> Steps[Download]:
        response, content = yield from self._exchange(send)
        offer = EmailMessage()
        offer["Content-Disposition"] = response.headers.get("Content-Disposition", "attachment")
        return Download(
            name=offer.get_filename("export"),
            media_type=response.headers.get("Content-Type", "application/octet-stream"),
            content=content,
            warnings=_WARNINGS.validate_json(response.headers.get("X-Export-Warnings", "[]")),
        )

"""The service's routes as methods, for `await`."""

import uuid
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from datetime import date
from typing import Any, Literal

from news_agent.client.connection import AsyncConnection
from news_agent.client.payloads import (
    Download,
    export_request,
    file_path,
    path,
    read_download,
    run_body,
    unless_failed,
    watch_fields,
    without_none,
)
from news_agent.contract.answers import Answer, Claim, ExportFormat, File
from news_agent.contract.documents import Upload, UploadSummary
from news_agent.contract.events import Event, Status
from news_agent.contract.records import CheckReply, Page, Run, RunKind, Thread, ThreadSummary
from news_agent.contract.review import Edit, QuoteInContext, Share, ShareRole, Version
from news_agent.contract.watches import Channel, Watch, WebhookSecret


class AsyncClient(AsyncConnection):
    """A client of the service. Every failure is a `NewsAgentError` with a `code`."""

    async def ask(self, /, query: str, **options: Any) -> Run:
        """Start a run and `wait` for it. The options are those of `start`."""
        run = await self.start(query, **options)
        return await self.wait(run.id)

    async def stream(self, /, query: str, **options: Any) -> AsyncGenerator[Event, None]:
        """Start a run and `follow` it. The options are those of `start`."""
        run = await self.start(query, **options)
        async with aclosing(self.follow(run.id)) as events:
            async for event in events:
                yield event

    async def start(self, /, query: str, **options: Any) -> Run:
        """Start a run and return at once.

        The options are the fields of a run request, such as `thread_id`, `kind`, `depth` and
        `days`, and an `idempotency_key` of your own.
        """
        key = {"Idempotency-Key": options.pop("idempotency_key", None) or uuid.uuid4().hex}
        body = run_body(query, options)
        return await self._fetch(Run, "POST", path("runs"), body=body, headers=key)

    def follow(self, run_id: str, after: int = 0) -> AsyncGenerator[Event, None]:
        """Yield each event past `after`, once and in order, until `done`, even if a link is cut."""
        return self._events(path("runs", run_id, "events"), after)

    async def wait(self, run_id: str) -> Run:
        """Return the run once it has ended or waits for approval. Raise its error if it failed."""
        async for _ in self.follow(run_id):
            pass
        return unless_failed(await self.get_run(run_id))

    async def get_run(self, run_id: str) -> Run:
        return await self._fetch(Run, "GET", path("runs", run_id))

    async def list_runs(
        self,
        *,
        q: str | None = None,
        shared: bool | None = None,
        status: Status | None = None,
        thread_id: str | None = None,
        kind: RunKind | None = None,
        cursor: str | None = None,
        limit: int | None = None,
    ) -> Page[Run]:
        """List runs, newest first. `q` searches them, and `shared=True` lists others'."""
        filters = {"q": q, "shared": shared, "status": status, "thread_id": thread_id, "kind": kind}
        query = {**filters, "cursor": cursor, "limit": limit}
        return await self._fetch(Page[Run], "GET", path("runs"), query=query)

    async def cancel(self, run_id: str) -> Run:
        return await self._act(run_id, "cancel", {}, repeatable=True)

    async def retry(self, run_id: str) -> Run:
        """Start a run that carries on from a failed or cancelled one."""
        return await self._act(run_id, "retry", {}, repeatable=False)

    async def approve(self, run_id: str, questions: Sequence[str] | None = None) -> Run:
        """Accept a brief's plan, or replace it with `questions`."""
        return await self._act(run_id, "approve", {"questions": questions}, repeatable=True)

    async def steer(self, run_id: str, message: str) -> Run:
        """Shape the remaining steps of a running brief."""
        return await self._act(run_id, "steer", {"message": message}, repeatable=False)

    async def revise(self, run_id: str, message: str) -> Run:
        """Start a run that writes the brief's next version."""
        return await self._act(run_id, "revise", {"message": message}, repeatable=False)

    async def feedback(
        self, run_id: str, rating: Literal["up", "down"], comment: str | None = None
    ) -> Run:
        body = {"rating": rating, "comment": comment}
        return await self._act(run_id, "feedback", body, repeatable=True)

    async def edit(self, run_id: str, edits: Sequence[Edit | Mapping[str, Any]]) -> Run:
        """Start a run that makes the next version from these edits; `wait` for it."""
        key = {"Idempotency-Key": uuid.uuid4().hex}
        url = path("runs", run_id, "edits")
        return await self._fetch(Run, "POST", url, body={"edits": edits}, headers=key)

    async def sign_off(self, run_id: str, note: str | None = None) -> Run:
        return await self._act(run_id, "sign-off", {"note": note}, repeatable=True)

    async def list_versions(self, run_id: str) -> list[Version]:
        """List the versions of a run's document, oldest first."""
        page = await self._fetch(Page[Version], "GET", path("runs", run_id, "versions"))
        return page.items

    async def list_quotes(self, run_id: str) -> list[QuoteInContext]:
        """List the evidence of a run's claims. Its owner also gets the words around each quote."""
        page = await self._fetch(Page[QuoteInContext], "GET", path("runs", run_id, "quotes"))
        return page.items

    async def share(
        self,
        run_id: str,
        *,
        user: str | None = None,
        group: str | None = None,
        role: ShareRole = "reader",
    ) -> Share:
        """Share a run's document, with all its versions. Sharing it again changes the role."""
        body = {"user": user, "group": group, "role": role}
        return await self._fetch(Share, "POST", path("runs", run_id, "shares"), body=body)

    async def list_shares(self, run_id: str) -> list[Share]:
        page = await self._fetch(Page[Share], "GET", path("runs", run_id, "shares"))
        return page.items

    async def unshare(self, run_id: str, share_id: str) -> None:
        await self._send("DELETE", path("runs", run_id, "shares", share_id), repeatable=False)

    async def _act(
        self, run_id: str, action: str, body: Mapping[str, Any], *, repeatable: bool
    ) -> Run:
        url = path("runs", run_id, action)
        return await self._fetch(Run, "POST", url, body=body, repeatable=repeatable)

    async def list_threads(
        self, *, cursor: str | None = None, limit: int | None = None
    ) -> Page[ThreadSummary]:
        """List conversations, the most recently used first."""
        query = {"cursor": cursor, "limit": limit}
        return await self._fetch(Page[ThreadSummary], "GET", path("threads"), query=query)

    async def get_thread(self, thread_id: str) -> Thread:
        return await self._fetch(Thread, "GET", path("threads", thread_id))

    async def delete_thread(self, thread_id: str) -> None:
        await self._send("DELETE", path("threads", thread_id), repeatable=False)

    async def delete_user(self) -> None:
        """Erase everything that the service holds on this user."""
        await self._send("DELETE", path("me"))

    async def check(
        self, claims: str | Sequence[str], sources: Sequence[Mapping[str, str]]
    ) -> list[Claim]:
        """Check a text, or a list of sentences, against sources: each a `text` or a `url`."""
        body = {"claims": claims, "sources": sources}
        checked = await self._fetch(CheckReply, "POST", path("checks"), body=body)
        return checked.claims

    async def check_draft(self, /, text: str, **options: Any) -> Run:
        """Check a text against the news, and `wait` for it. The options are those of `start`."""
        return await self.ask(text, kind="check", **options)

    async def recheck(self, run_id: str, as_of: date | str | None = None) -> Run:
        """Start a run that checks an earlier answer against today's pages and news."""
        return await self._act(run_id, "recheck", {"as_of": as_of}, repeatable=False)

    async def add_document(self, text: str, title: str | None = None) -> UploadSummary:
        """Keep a text of your own. Name its `id` in the `documents` of a run or a watch."""
        body = {"text": text, "title": title}
        return await self._fetch(
            UploadSummary, "POST", path("documents"), body=body, repeatable=False
        )

    async def upload_document(
        self, content: bytes, *, name: str = "", title: str | None = None
    ) -> UploadSummary:
        """Keep the text of a file: plain text, Markdown, HTML, PDF or Word."""
        url, query = path("documents"), {"name": name, "title": title}
        return await self._fetch(
            UploadSummary, "POST", url, query=query, body=content, repeatable=False
        )

    async def list_documents(
        self, *, cursor: str | None = None, limit: int | None = None
    ) -> Page[UploadSummary]:
        """List your documents, newest first."""
        query = {"cursor": cursor, "limit": limit}
        return await self._fetch(Page[UploadSummary], "GET", path("documents"), query=query)

    async def get_document(self, document_id: str) -> Upload:
        return await self._fetch(Upload, "GET", path("documents", document_id))

    async def delete_document(self, document_id: str) -> None:
        await self._send("DELETE", path("documents", document_id), repeatable=False)

    async def export_run(
        self, /, run_id: str, format: ExportFormat, **shape: str | int | bytes | None
    ) -> Download:
        """Download an answer or a brief as a file.

        `slides`, `theme`, `audience`, `title`, `author`, `organisation` and `logo` shape it. A logo
        is the bytes of a PNG or JPEG.
        """
        url = path("runs", run_id, "export")
        return read_download(await self._send(url=url, **export_request(format, shape)))

    async def export_thread(
        self, /, thread_id: str, format: ExportFormat, **shape: str | int | bytes | None
    ) -> Download:
        """Download a whole conversation as a file, shaped as in `export_run`."""
        url = path("threads", thread_id, "export")
        return read_download(await self._send(url=url, **export_request(format, shape)))

    async def download(self, file: File) -> Download:
        """Download one of an answer's `files`."""
        return read_download(await self._send("GET", file_path(file)))

    async def create_watch(
        self, /, query: str | None = None, every: str = "1d", **options: Any
    ) -> Watch:
        """Watch a story, or the `topics` of a digest, `every` interval or cron line."""
        body = without_none({**watch_fields(options), "query": query, "every": every})
        return await self._fetch(Watch, "POST", path("watches"), body=body, repeatable=False)

    async def list_watches(
        self, *, cursor: str | None = None, limit: int | None = None
    ) -> Page[Watch]:
        """List watches, newest first."""
        query = {"cursor": cursor, "limit": limit}
        return await self._fetch(Page[Watch], "GET", path("watches"), query=query)

    async def get_watch(self, watch_id: str) -> Watch:
        return await self._fetch(Watch, "GET", path("watches", watch_id))

    async def change_watch(self, /, watch_id: str, **fields: Any) -> Watch:
        """Change the fields given, such as `paused=True`. None clears an option."""
        return await self._fetch(
            Watch, "PATCH", path("watches", watch_id), body=watch_fields(fields)
        )

    async def delete_watch(self, watch_id: str) -> None:
        await self._send("DELETE", path("watches", watch_id), repeatable=False)

    async def check_watch(self, watch_id: str, as_of: date | str | None = None) -> Run:
        """Start a check now and return at once; `wait` for it or `follow` it."""
        url = path("watches", watch_id, "run")
        return await self._fetch(Run, "POST", url, body={"as_of": as_of}, repeatable=False)

    async def watch_story(self, watch_id: str) -> Answer:
        """Return the story so far, with its `timeline`."""
        return await self._fetch(Answer, "GET", path("watches", watch_id, "story"))

    async def export_story(
        self, /, watch_id: str, format: ExportFormat, **shape: str | int | None
    ) -> Download:
        """Download the story so far as a file, shaped as in `export_run`."""
        url = path("watches", watch_id, "story", "export")
        return read_download(await self._send("GET", url, query={"format": format, **shape}))

    async def list_channels(self) -> Page[Channel]:
        """List the names that a watch's `channels` may hold."""
        return await self._fetch(Page[Channel], "GET", path("channels"))

    async def revoke_feed(self, watch_id: str) -> Watch:
        """Give the watch a new `feed_url`. The old one stops working."""
        return await self._fetch(Watch, "POST", path("watches", watch_id, "revoke-feed"), body={})

    async def webhook_secret(self, *, replace: bool = False) -> str | None:
        """Return what signs this user's deliveries, or None if the operator's own secret does."""
        method = "POST" if replace else "GET"
        secret = await self._fetch(WebhookSecret, method, path("me", "webhook-secret"))
        return secret.webhook_secret

    async def ready(self) -> None:
        """Raise unless the service can take work now."""
        await self._send("GET", "/readyz", repeatable=False)

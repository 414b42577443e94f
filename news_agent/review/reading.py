"""Read and search the runs that a user owns or has been given."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

from news_agent.contract.events import AnswerEvent, DoneEvent, ErrorEvent, Event, RunEvent, Status
from news_agent.contract.records import PAGE_SIZE, Page, Run, RunKind
from news_agent.contract.review import QuoteInContext, Version
from news_agent.review import access
from news_agent.review.quotes import in_context
from news_agent.runs import Runs, limits
from news_agent.settings import Settings
from news_agent.store import Store, Transaction, runs, search, shares, threads, versions
from news_agent.store.shares import Viewer
from news_common.threads import in_thread


@dataclass(frozen=True)
class Reading:
    settings: Settings
    store: Store
    runs: Runs

    async def get(self, viewer: Viewer, run_id: str) -> Run:
        return await self.store.read(lambda tx: access.get(tx, viewer, run_id))

    async def find(
        self,
        viewer: Viewer,
        *,
        q: str | None = None,
        shared: bool | None = None,
        status: Status | None = None,
        thread_id: str | None = None,
        kind: RunKind | None = None,
        cursor: str | None = None,
        limit: int = PAGE_SIZE,
    ) -> Page[Run]:
        """List runs, newest first: the viewer's own, or with `shared` those of others.

        `q` keeps those with all its words, and searches both sets unless `shared` chooses one.
        """
        limits.check_search(self.settings, q or "")
        wanted = search.search_words(q) if q and q.strip() else None
        with_own = not shared
        # Someone else's thread has no id that the viewer knows.
        with_shared = thread_id is None and (bool(wanted) if shared is None else shared)
        key = None if thread_id is None else threads.key_of(viewer.user_id, thread_id)
        chosen = runs.filters(status=status, thread_key=key, kind=kind, cursor=cursor)
        given = [shares.is_shared_with(viewer), *chosen]

        def read(tx: Transaction) -> Page[Run]:
            if wanted is None:
                theirs = [runs.of_user(viewer.user_id), *chosen] if with_own else given
                page = runs.page(tx, theirs, limit)
            else:
                ids = []
                if with_own:
                    ids += search.among_own(tx, viewer.user_id, wanted, chosen, limit + 1)
                if with_shared:
                    ids += search.among(tx, wanted, given, limit + 1)
                page = runs.page(tx, [runs.with_ids(ids)], limit)
            return Page(items=access.seen_by(tx, viewer, page.items), next=page.next)

        if wanted == [] or not (with_own or with_shared):
            return Page(items=[])
        return await self.store.read(read)

    async def follow(
        self, viewer: Viewer, run_id: str, after: int = 0
    ) -> AsyncGenerator[Event, None]:
        """Yield a run's events. Of someone else's run, only how it stands and how it ended."""
        run, role = await self.store.read(lambda tx: access.find(tx, viewer, run_id))
        async with aclosing(self.runs.follow(run.user_id, run_id, after)) as events:
            async for event in events:
                if role == "owner":
                    yield event
                elif shown := _shared_event(event):
                    # The share may have ended while the run was under way.
                    await self.store.read(lambda tx: access.find(tx, viewer, run_id))
                    yield shown

    async def versions(self, viewer: Viewer, run_id: str) -> list[Version]:
        """List the versions of the run's document, oldest first, with any that is under way."""

        def read(tx: Transaction) -> list[Run]:
            run, _ = access.find(tx, viewer, run_id)
            return access.seen_by(tx, viewer, runs.listed(tx, versions.of_document(run)))

        found = reversed(await self.store.read(read))
        return [_version(run) for run in found if run.status not in ("failed", "cancelled")]

    async def quotes(self, viewer: Viewer, run_id: str) -> list[QuoteInContext]:
        """List the quotes of the run's claims. Only the owner gets the words around them."""

        def read(tx: Transaction) -> tuple[Run, dict[int, str]]:
            run = access.get(tx, viewer, run_id)
            if run.role != "owner" or run.answer is None:
                return run, {}
            key = threads.key_of(viewer.user_id, run.thread_id)
            kept = threads.documents(tx, key, [source.id for source in run.answer.sources])
            return run, {document.source.id: document.text for document in kept}

        run, texts = await self.store.read(read)
        return await in_thread(lambda: in_context(run.answer.claims if run.answer else [], texts))


def _shared_event(event: Event) -> Event | None:
    if isinstance(event, RunEvent):
        return event.model_copy(update={"thread_id": ""})
    if isinstance(event, AnswerEvent):
        return event.model_copy(update={"answer": access.shared_answer(event.answer)})
    return event if isinstance(event, ErrorEvent | DoneEvent) else None


def _version(run: Run) -> Version:
    answer = run.answer
    return Version(
        run_id=run.id,
        version=(answer.version or 1) if answer else None,
        status=run.status,
        title=answer.title if answer else None,
        revision_note=answer.revision_note if answer else None,
        edited_by=run.edited_by,
        sign_offs=run.sign_offs,
        created_at=run.created_at,
    )

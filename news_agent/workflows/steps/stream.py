"""What one attempt tells the user: its steps, its warnings, its sources and its text."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack

from news_agent.checking import CheckedText, Draft
from news_agent.contract.events import (
    ClaimEvent,
    LoggedEvent,
    NodeEvent,
    ResetEvent,
    SourceEvent,
    TokenEvent,
    WarningEvent,
)
from news_agent.retrieval.documents import Document
from news_agent.workflows.job import Emit

NO_TEXT = CheckedText(body="", claims=[], left_out=[])


class Stream:
    """Sends events, and knows what text the user holds, so that it sends only what is new."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._warnings: set[tuple[str, str]] = set()
        self._drafts = AsyncExitStack()
        self._draft: Draft | None = None
        self._has_text = False
        self.writer_began = asyncio.Event()
        self.writer_ended = asyncio.Event()

    def emit(self, event: LoggedEvent) -> None:
        self._emit(event)

    def report(self, node_name: str, output: str) -> None:
        self._emit(NodeEvent(node_name=node_name, node_output=output))

    def warn(self, code: str, message: str) -> None:
        """Send a warning, unless the same one has been sent."""
        if (code, message) not in self._warnings:
            self._warnings.add((code, message))
            self._emit(WarningEvent(code=code, message=message))

    def announce(self, evidence: Sequence[Document]) -> None:
        for document in evidence:
            self._emit(SourceEvent(source=document.source))

    @property
    def has_draft(self) -> bool:
        """False after a takeover: the draft in the state was streamed by another attempt."""
        return self._draft is not None

    async def begin_draft(self, draft: Draft) -> Draft:
        """Make `draft` the text under way. Its checks outlive the node that writes it."""
        self.drop_draft()
        self._draft = await self._drafts.enter_async_context(draft)
        return draft

    def drop_draft(self) -> None:
        if self._draft:
            self._draft.abandon()
        self._draft = None

    async def finish_draft(self) -> CheckedText:
        """Wait for the draft's last verdict."""
        draft, self._draft = self._draft, None
        assert draft is not None
        self._has_text = True
        return await draft.finish()

    def extend(self, sent: CheckedText, *parts: CheckedText | str) -> CheckedText:
        return self.send(sent, CheckedText.join(sent, *parts))

    def send(self, sent: CheckedText, whole: CheckedText) -> CheckedText:
        """Stream what `whole` adds to `sent`: all of it after a reset, or if it changes `sent`."""
        if not whole.body.startswith(sent.body):
            self.retract()
        if not self._has_text:
            sent, self._has_text = NO_TEXT, True
        if added := whole.body[len(sent.body) :]:
            self._emit(TokenEvent(text=added))
        for claim in whole.claims[len(sent.claims) :]:
            self._emit(ClaimEvent(claim=claim))
        return whole

    def complete(self, whole: CheckedText) -> None:
        """Stream a text that no node of this attempt has: it is cached, or was written before."""
        if not self._has_text:
            self.send(NO_TEXT, whole)

    def retract(self) -> None:
        """Tell the user to discard the text so far."""
        if self._has_text:
            self._emit(ResetEvent(reason="rewrite"))
            self._has_text = False

    async def aclose(self) -> None:
        await self._drafts.aclose()

"""Edit a document and sign it off, as its owner or as a reviewer."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import structlog

from news_agent.contract.answers import Answer
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.contract.review import Edit, SignOff
from news_agent.review import access
from news_agent.runs import Runs, lifecycle, limits
from news_agent.runs.intake import NewRun
from news_agent.runs.runs import kept_trace
from news_agent.settings import Settings
from news_agent.store import Store, Transaction, audit, cache, runs, versions
from news_agent.store.encoding import digest
from news_agent.store.runs import RunRow
from news_agent.store.shares import Viewer
from news_agent.store.tables import now
from news_agent.workflows.edit.batch import Batch
from news_common.threads import in_thread

log = structlog.get_logger()

_CLAIMS_NAMED = 20


@dataclass(frozen=True)
class Reviewing:
    settings: Settings
    store: Store
    runs: Runs

    async def edit(
        self,
        viewer: Viewer,
        run_id: str,
        edits: Sequence[Edit],
        *,
        idempotency_key: str | None = None,
        trace: Mapping[str, str] | None = None,
    ) -> Run:
        """Start the run that makes the next version, in the owner's thread."""
        if idempotency_key is not None:
            limits.check_id(self.settings, "Idempotency-Key", idempotency_key)
        words = "".join(f"{edit.text or ''}{edit.note or ''}" for edit in edits)
        limits.check_length(self.settings, "edits", words)
        self.runs.refuse_while_draining()

        def read(tx: Transaction) -> Answer:
            access.require(tx, viewer, run_id, "reviewer", "edit it")
            return _answer_of(access.get(tx, viewer, run_id), "edited")

        answer = await self.store.read(read)
        count = await in_thread(lambda: Batch.of(edits, answer).sentence_count)
        if count > (most := self.settings.max_check_claims):
            raise NewsAgentError(
                ErrorCode.LIMIT_EXCEEDED,
                f"The edits have {count:,} sentences to check; the limit is {most:,} "
                "(NEWS_AGENT_MAX_CHECK_CLAIMS).",
            )

        def write(tx: Transaction) -> Run:
            earlier = access.lock(tx, viewer, run_id, "reviewer", "edit it")
            new = replace(
                _next_version(tx, earlier, kept_trace(trace)),
                edits=edits,
                edited_by=viewer.user_id,
                # Keys are stored under the owner, whose own must not meet a reviewer's.
                idempotency_key=idempotency_key and digest([viewer.user_id, idempotency_key]),
            )
            run = self.runs.intake.accept(tx, new)
            if run.id == new.id:
                audit.add(tx, audit.entry("run.edit", viewer.user_id, run.id))
                # Or asking again would bring back the text that has just been corrected.
                cache.delete_of_thread(tx, earlier.thread_key)
            return access.get(tx, viewer, run.id)

        run = await self.store.write(write)
        log.info("audit", action="run.edit", user_id=viewer.user_id, target=run.id)
        return run

    async def sign_off(self, viewer: Viewer, run_id: str, note: str | None = None) -> Run:
        """Sign the newest version. Signing it twice changes nothing."""
        limits.check_length(self.settings, "note", note or "")

        def write(tx: Transaction) -> Run:
            row = access.lock(tx, viewer, run_id, "reviewer", "sign it off")
            run = access.get(tx, viewer, run_id)
            answer = _answer_of(run, "signed off")
            if any(signed.user == viewer.user_id for signed in run.sign_offs):
                return run
            lifecycle.require_newest(tx, row)
            _require_resolved(answer)
            signed = SignOff(user=viewer.user_id, at=now(), note=note, digest=digest_of(answer))
            versions.add_sign_off(tx, run_id, signed)
            audit.add(tx, audit.entry("run.sign_off", viewer.user_id, run_id))
            return access.get(tx, viewer, run_id)

        run = await self.store.write(write)
        log.info("audit", action="run.sign_off", user_id=viewer.user_id, target=run_id)
        return run

    async def erase_name(self, user_id: str) -> None:
        """Take a user's name and notes out of others' documents, which keep text and verdicts."""
        for owner in await self.store.read(lambda tx: versions.owners_helped_by(tx, user_id)):
            await self.store.write(partial(self._erase_name, owner=owner, user_id=user_id))

    def _erase_name(self, tx: Transaction, owner: str, user_id: str) -> None:
        tx.lock_user(owner)
        versions.remove_signer(tx, owner, user_id)
        touched = versions.touched_by(tx, owner, user_id)
        versions.remove_reviewer(tx, [run.id for run in touched], user_id)
        # Their own come first: cancelling charges the editor, who must still be named.
        for run in sorted(touched, key=lambda run: run.edited_by != user_id):
            if run.edited_by == user_id:
                if run.finished_at is None:
                    lifecycle.cancel(tx, run)
                runs.change(tx, run, edited_by=None, edits=[])
            elif run.place is not None:
                # It may have read the name already, and starts again without it.
                lifecycle.requeue(tx, self.settings, run, crashed=False, owner=run.owner)
        tx.delete_checkpoints({run.checkpoint_key for run in touched})
        lifecycle.admit(tx, self.settings, owner)


def digest_of(answer: Answer) -> str:
    """Hash what a signature stands for. No name or note is in it, so an erasure leaves it true."""
    claims = [
        [claim.text, claim.verdict, [[each.source, each.quote] for each in claim.evidence]]
        for claim in answer.claims
    ]
    signed = json.dumps([answer.title, answer.text, claims], separators=(",", ":"))
    return hashlib.sha256(signed.encode()).hexdigest()


def _next_version(tx: Transaction, earlier: RunRow, trace: dict[str, str] | None) -> NewRun:
    """Describe a run that asks what the document first asked, not what a revision did."""
    new = NewRun.after(earlier, trace, retry=False)
    first = runs.request(tx, earlier.thread_key, earlier.document) or new.request
    request = new.request.model_copy(update={"query": first.query, "history": []})
    return replace(new, request=request)


def _answer_of(run: Run, done: str) -> Answer:
    if run.answer is None:
        message = f"Only a run that has succeeded can be {done}; this is {run.status}."
        raise NewsAgentError(ErrorCode.WRONG_STATE, message)
    return run.answer


def _require_resolved(answer: Answer) -> None:
    if ids := [str(claim.id) for claim in answer.claims if claim.is_flagged and not claim.review]:
        named = ", ".join(ids[:_CLAIMS_NAMED]) + ", …" * (len(ids) > _CLAIMS_NAMED)
        raise NewsAgentError(
            ErrorCode.WRONG_STATE,
            f"These claims are flagged and unresolved: {named}. Rewrite or remove each, or "
            "override its verdict with a note, and sign the new version.",
        )

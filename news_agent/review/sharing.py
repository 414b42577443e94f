"""Give a document to a user or a group, and take it back. Only its owner can."""

from dataclasses import dataclass

import structlog

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.review import Share, ShareRole
from news_agent.review import access
from news_agent.runs import limits
from news_agent.runs.intake import new_id
from news_agent.settings import Settings
from news_agent.store import Store, Transaction, audit, shares
from news_agent.store.shares import Viewer
from news_agent.store.tables import now

log = structlog.get_logger()


@dataclass(frozen=True)
class Sharing:
    settings: Settings
    store: Store

    async def add(
        self, viewer: Viewer, run_id: str, *, user: str | None, group: str | None, role: ShareRole
    ) -> Share:
        """Share every version of the run's document. Sharing it again changes the role."""
        new = Share(id=new_id("share"), user=user, group=group, role=role, created_at=now())

        def write(tx: Transaction) -> Share:
            run = access.lock(tx, viewer, run_id, "owner", "share it")
            self._check_party(viewer, new)
            if run.status != "succeeded":
                message = f"Only a run that has succeeded can be shared; this is {run.status}."
                raise NewsAgentError(ErrorCode.WRONG_STATE, message)
            present = shares.of_document(tx, run)
            same = next((one for one in present if (one.user, one.group) == (user, group)), None)
            if same:
                shares.set_role(tx, same.id, role)
            else:
                self._check_room(len(present))
                shares.add(tx, run, new)
            audit.add(tx, entry)
            return same.model_copy(update={"role": role}) if same else new

        entry = _entry("run.share", viewer, run_id, new)
        share = await self.store.write(write)
        _log(entry)
        return share

    async def of_run(self, viewer: Viewer, run_id: str) -> list[Share]:
        def read(tx: Transaction) -> list[Share]:
            run = access.require(tx, viewer, run_id, "owner", "see whom it is shared with")
            return shares.of_document(tx, run)

        return await self.store.read(read)

    async def remove(self, viewer: Viewer, run_id: str, share_id: str) -> None:
        def write(tx: Transaction) -> audit.AuditEntry:
            run = access.lock(tx, viewer, run_id, "owner", "end a share")
            share = next((one for one in shares.of_document(tx, run) if one.id == share_id), None)
            if share is None:
                raise NewsAgentError(ErrorCode.NOT_FOUND, "There is no such share.")
            shares.remove(tx, share_id)
            entry = _entry("run.unshare", viewer, run_id, share)
            audit.add(tx, entry)
            return entry

        _log(await self.store.write(write))

    def _check_party(self, viewer: Viewer, share: Share) -> None:
        if (share.user is None) == (share.group is None):
            raise _invalid("Give either `user` or `group`.")
        name = share.user or share.group or ""
        limits.check_id(self.settings, "group" if share.group else "user", name)
        if name != name.strip() or "," in (share.group or ""):
            raise _invalid("Name one user or one group, with no space around the name.")
        if share.user == viewer.user_id:
            raise _invalid("user: this document is your own.")
        if share.group and not self.settings.groups_header:
            raise _invalid(
                "group: this service is told of no groups. Share with each user, or have the "
                "operator set NEWS_AGENT_GROUPS_HEADER."
            )

    def _check_room(self, count: int) -> None:
        if count >= self.settings.max_shares:
            raise NewsAgentError(
                ErrorCode.LIMIT_EXCEEDED,
                f"This document has {count} shares, which is the limit (NEWS_AGENT_MAX_SHARES). "
                "End one, or share it with a group.",
            )


def _entry(action: str, viewer: Viewer, run_id: str, share: Share) -> audit.AuditEntry:
    party = f"group:{share.group}" if share.group else f"user:{share.user}"
    entry = audit.entry(action, viewer.user_id, run_id)
    return entry.model_copy(update={"shared_with": party, "role": share.role})


def _log(entry: audit.AuditEntry) -> None:
    log.info("audit", **entry.model_dump(exclude={"id", "at", "request_id"}))


def _invalid(message: str) -> NewsAgentError:
    return NewsAgentError(ErrorCode.INVALID_REQUEST, message)

"""Hold each user to a daily allowance of tokens. It lives in the database, for all replicas."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from typing import NamedTuple

from news_agent.contract.answers import StepUsage
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.models.metering import Meter
from news_agent.runs.journal import patiently
from news_agent.settings import Settings
from news_agent.store import Store, StoreUnavailable, Transaction, usage
from news_agent.store.tables import now

_ASK_AGAIN_SECONDS = 0.25


class Allowance(NamedTuple):
    tokens: int
    setting: str
    """The field of `Settings` that gives it."""


def allowance_of(settings: Settings, user_id: str, groups: Sequence[str]) -> Allowance | None:
    """Find the user's own allowance, or else their groups' largest, or else the default."""
    if user_id in settings.user_allowances:
        setting, offers = "user_allowances", [settings.user_allowances[user_id]]
    elif listed := settings.group_allowances.keys() & set(groups):
        setting, offers = "group_allowances", [settings.group_allowances[name] for name in listed]
    else:
        setting, offers = "daily_token_allowance", [settings.daily_token_allowance]
    return None if None in offers else Allowance(max(tokens or 0 for tokens in offers), setting)


def look_up(tx: Transaction, settings: Settings, user_id: str) -> Allowance | None:
    groups = usage.groups(tx, user_id) if settings.group_allowances else ()
    return allowance_of(settings, user_id, groups)


async def remember_groups(store: Store, user_id: str, groups: list[str]) -> None:
    """Keep a caller's groups for the work that no request starts, such as a watch's checks."""
    if await store.read(lambda tx: usage.groups(tx, user_id)) != groups:
        await store.write(lambda tx: usage.save_groups(tx, user_id, groups))


def tokens_left(tx: Transaction, settings: Settings, user_id: str) -> int | None:
    """Count what the user may still spend today. None means that there is no limit."""
    allowance = look_up(tx, settings, user_id)
    return usage.today(tx, user_id).left_of(allowance.tokens) if allowance else None


def require_some(tx: Transaction, settings: Settings, user_id: str) -> int | None:
    """Return `tokens_left`, or refuse the work if there are none."""
    if not (allowance := look_up(tx, settings, user_id)):
        return None
    if left := usage.today(tx, user_id).left_of(allowance.tokens):
        return left
    raise NewsAgentError(
        ErrorCode.LIMIT_EXCEEDED,
        f"Your {allowance.tokens:,} tokens for today are spent "
        f"({settings.variable(allowance.setting)}). They are renewed at midnight UTC.",
        status=429,
        retry_after=(next_renewal() - now()).total_seconds(),
    )


def next_renewal() -> datetime:
    return datetime.combine(now().date() + timedelta(days=1), time(), UTC)


def note_if_spent(tx: Transaction, settings: Settings, user_id: str, meter: Meter) -> None:
    """Close the user's day if what remains of it was too little for a call."""
    if not (meter.refused and meter.capped_by_allowance):
        return
    allowance = look_up(tx, settings, user_id)
    # There is more than the run began with if midnight has passed since.
    if allowance and usage.today(tx, user_id).left_of(allowance.tokens) <= meter.budget:
        usage.note_ran_out(tx, user_id, allowance.tokens)


def charge(tx: Transaction, user_id: str, spender: str, steps: Sequence[StepUsage]) -> None:
    """Charge tokens that no run's ending accounts for, and close their reservation."""
    tx.lock_user(user_id)
    usage.charge(tx, user_id, [step.model_dump() for step in steps])
    usage.close_reservation(tx, spender)


def charge_late(tx: Transaction, user_id: str, run_id: str, steps: Sequence[StepUsage]) -> None:
    """Charge the calls that were open when a run was cancelled, deleted or handed over."""
    tx.lock_user(user_id)
    add = usage.charge if usage.is_known(tx, user_id) else usage.charge_erased
    add(tx, user_id, [step.model_dump() for step in steps])
    usage.close_reservation(tx, run_id)


class StoredLedger:
    """Reserves the tokens of one run or check against all that its user has under way."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        user_id: str,
        spender: str,
        *,
        seconds: float,
        spent: int = 0,
    ) -> None:
        self._store = store
        self._settings = settings
        self._user_id = user_id
        self._spender = spender
        # What a process had reserved when it died is free again at the work's deadline.
        self._lifetime = timedelta(seconds=seconds)
        self._spent = spent
        self._reserved = 0
        self._writing = asyncio.Lock()

    async def reserve(self, least: int, most: int) -> int:
        """Wait while open calls hold the tokens, since most spend less than they reserve."""
        while True:
            async with self._writing:
                granted = await patiently(
                    lambda: self._store.write(lambda tx: self._try(tx, least, most)),
                    repeatable=True,
                )
                if granted is not None:
                    self._reserved += granted
                    return granted
            await asyncio.sleep(_ASK_AGAIN_SECONDS)

    async def settle(self, reserved: int, spent: int) -> None:
        async with self._writing:
            self._reserved -= reserved
            self._spent += spent
            counts = {"spent": self._spent, "reserved": self._reserved}
            # The next reservation, or the final charge, makes up for a write that is lost.
            with suppress(StoreUnavailable):
                await self._store.write(
                    lambda tx: usage.settle_reservation(tx, self._spender, **counts)
                )

    def _try(self, tx: Transaction, least: int, most: int) -> int | None:
        """Return the tokens granted, or None if it is too early to tell."""

        def save(reserved: int) -> None:
            counts = {"spent": self._spent, "reserved": reserved}
            until = now() + self._lifetime
            usage.save_reservation(tx, self._spender, self._user_id, **counts, until=until)

        tx.lock_user(self._user_id)
        if not (allowance := look_up(tx, self._settings, self._user_id)):
            return most
        # This replaces what an earlier attempt, or a lost write, left behind.
        save(self._reserved)
        today = usage.today(tx, self._user_id)
        left = allowance.tokens - today.spent
        if left < least:
            return 0
        if today.reserved and left - today.reserved < most:
            return None
        granted = min(most, left)
        save(self._reserved + granted)
        return granted

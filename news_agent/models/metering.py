"""The count of what one run has spent."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Protocol

from news_agent.contract.answers import StepUsage, Usage
from news_agent.contract.errors import ErrorCode, NewsAgentError


class BudgetSpent(NewsAgentError):
    """Finish with what the run has."""

    def __init__(self, meter: "Meter") -> None:
        super().__init__(
            ErrorCode.BUDGET_SPENT,
            "Your tokens for today are used up (NEWS_AGENT_DAILY_TOKEN_ALLOWANCE)."
            if meter.capped_by_allowance
            else f"The run's budget of {meter.budget:,} tokens is used up.",
        )


class Ledger(Protocol):
    """One user's allowance, shared by all their runs."""

    async def reserve(self, least: int, most: int) -> int:
        """Hold up to `most` tokens and return how many. Hold none if `least` are not free."""

    async def settle(self, reserved: int, spent: int) -> None:
        """Release a reservation, and charge what its call spent, which may be more or nothing."""


@dataclass
class Reservation:
    tokens: int
    thought: int = 0
    """The part of `tokens` that is room for thought."""
    spent: int = 0


class Meter:
    """Starts from what earlier attempts spent, so a takeover does not renew the budget."""

    def __init__(
        self,
        budget: int,
        spent: Usage | None = None,
        *,
        allowance_left: int | None = None,
        ledger: Ledger | None = None,
    ) -> None:
        before = spent.total_tokens if spent else 0
        self.budget = budget if allowance_left is None else min(budget, before + allowance_left)
        self.capped_by_allowance = self.budget < budget
        self.refused = False
        """A call was not made, for want of tokens."""
        self.searches = spent.searches if spent else 0
        self._steps = {(s.step, s.model): s for s in (spent.steps if spent else ())}
        self._ledger = ledger
        self._reserved = 0

    @asynccontextmanager
    async def reserve(
        self, least: int, most: int, *, thought: int = 0
    ) -> AsyncIterator[Reservation]:
        """Hold tokens for one call, so that calls made at once cannot spend the same ones.

        Room for `thought` is mostly unused, so only the ledger, which can wait, holds it.
        """
        held = min(most, self.tokens_free)
        if held < least:
            self.refused = True
            raise BudgetSpent(self)
        self._reserved += held
        reservation = Reservation(0)
        try:
            wanted = held + thought
            reservation.tokens = (
                await self._ledger.reserve(least, wanted) if self._ledger else wanted
            )
            reservation.thought = max(0, reservation.tokens - held)
            if not reservation.tokens:
                self.refused = self.capped_by_allowance = True
                raise BudgetSpent(self)
            yield reservation
        finally:
            self._reserved -= held
            if self._ledger and reservation.tokens:
                await asyncio.shield(self._ledger.settle(reservation.tokens, reservation.spent))

    @property
    def tokens_free(self) -> int:
        """What is left, less what the calls under way may spend."""
        return self.tokens_left - self._reserved

    def add(self, spent: StepUsage) -> None:
        key = (spent.step, spent.model)
        if before := self._steps.get(key):
            spent = StepUsage(
                step=spent.step,
                model=spent.model,
                calls=before.calls + spent.calls,
                input_tokens=before.input_tokens + spent.input_tokens,
                output_tokens=before.output_tokens + spent.output_tokens,
                cost=None if spent.cost is None else (before.cost or 0) + spent.cost,
            )
        self._steps[key] = spent

    @property
    def tokens_left(self) -> int:
        return self.budget - sum(s.input_tokens + s.output_tokens for s in self._steps.values())

    @property
    def counts(self) -> tuple[int, int]:
        """A reading that changes whenever something is spent."""
        return self.tokens_left, self.searches

    def since(self, earlier: Usage) -> list[StepUsage]:
        """What has been spent since `usage` gave that."""
        before = {(s.step, s.model): s for s in earlier.steps}
        return [
            _less(step, before[key]) if key in before else step
            for key, step in self._steps.items()
            if step != before.get(key)
        ]

    def usage(self) -> Usage:
        steps = list(self._steps.values())
        costs = [s.cost for s in steps if s.cost is not None]
        read, written = sum(s.input_tokens for s in steps), sum(s.output_tokens for s in steps)
        return Usage(
            input_tokens=read,
            output_tokens=written,
            total_tokens=read + written,
            cost=sum(costs) if costs else None,
            searches=self.searches,
            steps=steps,
        )


def _less(now: StepUsage, before: StepUsage) -> StepUsage:
    return StepUsage(
        step=now.step,
        model=now.model,
        calls=now.calls - before.calls,
        input_tokens=now.input_tokens - before.input_tokens,
        output_tokens=now.output_tokens - before.output_tokens,
        cost=None if now.cost is None else now.cost - (before.cost or 0),
    )

"""The count of what one run has spent."""

from news_agent.contract.answers import StepUsage, Usage


class Meter:
    """Starts from what earlier attempts spent, so a takeover does not renew the budget."""

    def __init__(
        self, budget: int, spent: Usage | None = None, *, allowance_left: int | None = None
    ) -> None:
        before = spent.total_tokens if spent else 0
        self.budget = budget if allowance_left is None else min(budget, before + allowance_left)
        self.capped_by_allowance = self.budget < budget
        self.refused = False
        """A call was not made, for want of tokens."""
        self._steps = {(s.step, s.model): s for s in (spent.steps if spent else ())}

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

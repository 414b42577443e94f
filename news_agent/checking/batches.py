"""Share sentences out among a judge's calls, so that each source is read as seldom as may be."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from news_agent.checking.cases import Case
from news_agent.checking.model_judge import INSTRUCTION_TOKENS
from news_agent.text.words import count_tokens

# Five verdicts are under 200 tokens, which a small model writes in a second.
_QUICK_BATCH = 5
_SOURCE_TAG_TOKENS = 35
_SEEDS = 8


def plan(cases: Sequence[Case], *, calls: int, tokens: float = math.inf) -> list[list[int]]:
    """Group the cases, by their indexes, into at most `calls` batches that run side by side.

    Small batches end sooner but read more, so they are as small as `tokens` pay for.
    """
    count = min(calls, math.ceil(len(cases) / _QUICK_BATCH))
    if count < 2:
        return [list(range(len(cases)))] if cases else []
    sizes = [_sizes([case]) for case in cases]
    even = math.ceil(len(cases) / count)
    for room in range(even, len(cases), math.ceil(even / 4)):
        batches = _by_source(sizes, room, math.ceil(len(cases) / room))
        if sum(cost([cases[at] for at in batch]) for batch in batches) <= tokens:
            return batches
    return [list(range(len(cases)))]


def cost(batch: Sequence[Case]) -> int:
    """Estimate the tokens that a judge reads for one batch."""
    said = {text for case in batch for text in (case.statement, case.previous, case.heading)}
    return INSTRUCTION_TOKENS + sum(_sizes(batch).values()) + sum(count_tokens(t) + 4 for t in said)


def _sizes(cases: Iterable[Case]) -> dict[int, int]:
    return {one.id: one.tokens + _SOURCE_TAG_TOKENS for case in cases for one in case.sources}


def _by_source(sizes: Sequence[dict[int, int]], room: int, count: int) -> list[list[int]]:
    """Fill batches one by one, each with the cases that add least to read, from the best seed."""
    left = list(range(len(sizes)))
    batches: list[list[int]] = []
    for later in range(count - 1, 0, -1):
        least = len(left) - later * room
        options = [_grown(seed, left, sizes, least) for seed in _seeds(left, sizes)]
        batch = min(options, key=lambda one: _read(one, sizes) + _read({*left} - {*one}, sizes))
        batches.append(sorted(batch))
        left = [at for at in left if at not in batch]
    return [*batches, left]


def _seeds(left: Sequence[int], sizes: Sequence[dict[int, int]]) -> list[int]:
    """Choose a case for each of the commonest sets of sources."""
    by_sources = defaultdict(list)
    for at in left:
        by_sources[frozenset(sizes[at])].append(at)
    return [group[0] for group in sorted(by_sources.values(), key=len)[-_SEEDS:]]


def _grown(seed: int, left: Sequence[int], sizes: Sequence[dict[int, int]], size: int) -> list[int]:
    batch, read = [seed], set(sizes[seed])
    others = [at for at in left if at != seed]
    while len(batch) < size:
        best = min(others, key=lambda at: sum(sizes[at][one] for one in sizes[at].keys() - read))
        others.remove(best)
        batch.append(best)
        read.update(sizes[best])
    return batch


def _read(batch: Iterable[int], sizes: Sequence[dict[int, int]]) -> int:
    return sum({source: size for at in batch for source, size in sizes[at].items()}.values())

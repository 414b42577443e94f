"""How likely a sentence is to be true to its source, going by its wording alone."""

import math
from itertools import pairwise
from typing import NamedTuple

from news_agent.checking.rules.alignment import Alignment
from news_agent.checking.rules.quantities import figure_passages
from news_agent.checking.rules.reading import Passage

_NEAR = 3
# A shorter sentence counts as this long, so that it is not doubted for having few terms to share.
_FEWEST_TERMS = 6


class Signs(NamedTuple):
    shared: float
    """The logarithm of one more than the number of its terms that the best passage has."""
    recombined: float
    """It has no word of its own, yet joins terms that the source keeps apart."""
    stray_figure: float
    """It has a figure that the passages holding its terms lack."""
    repeats: float
    """It uses a term twice, as sentences do that were pieced together or padded."""


# A logistic fit, printed by `python -m benchmarks.fit_checks`.
_WEIGHTS = Signs(shared=0.65, recombined=-0.68, stray_figure=-0.42, repeats=-0.33)
_BIAS = -0.86


def score(signs: Signs) -> float:
    """Log-odds, were true and false sentences equally common."""
    return _BIAS + sum(weight * sign for weight, sign in zip(_WEIGHTS, signs, strict=True))


def best_share(alignment: Alignment) -> float:
    """The share of the sentence's terms that its best passage has."""
    return len(alignment.shared(alignment.cover[0])) / len(alignment.claim.terms)


def read_signs(alignment: Alignment) -> Signs:
    if not alignment.cover:
        return Signs(0, 0, 0, 0)
    claim, best = alignment.claim, alignment.cover[0]
    has_stray_figure = any(
        not any(own.agrees_with(other) for passage in alignment.cover for other in passage.figures)
        for own in claim.figures
    )
    # A sentence that sets two sources side by side has good cause to repeat itself.
    passages = alignment.cover + (figure_passages(alignment) if has_stray_figure else [])
    has_one_source = all(passage.source_id == best.source_id for passage in passages)
    return Signs(
        shared=math.log1p(best_share(alignment) * max(len(claim.terms), _FEWEST_TERMS)),
        recombined=_is_recombined(alignment),
        stray_figure=has_one_source and has_stray_figure,
        repeats=has_one_source and len(claim.sequence) > len(claim.terms),
    )


def _is_recombined(alignment: Alignment) -> bool:
    claim = alignment.claim
    return all(
        any(f" {word} " in reading.running_words for reading in alignment.readings)
        for word in claim.words
    ) and not all(
        any(_are_near(first, second, passage) for passage in alignment.ranked)
        for first, second in pairwise(claim.sequence)
    )


def _are_near(first: str, second: str, passage: Passage) -> bool:
    terms = passage.sequence
    return second in passage.terms and any(
        term == first and second in terms[max(0, at - _NEAR) : at + _NEAR + 1]
        for at, term in enumerate(terms)
    )

"""How closely a sentence keeps to the words of its source."""

from collections.abc import Iterator
from itertools import pairwise

from news_agent.checking.rules.alignment import Alignment, Conflict
from news_agent.checking.rules.reading import Token

_OPENS_CLAUSE = frozenset({"and", "after", "as", "amid", "when", "due", "following"})
_OPENS_ASIDE = frozenset({"which", "who"})
_SMALL_WORDS_THAT_MATTER = frozenset(
    """all any only most few both will would must not no never before after until because against
    for from to by with without above below more up down he she""".split()
)
_VERBATIM_FROM = 0.85


def known_share(alignment: Alignment) -> float:
    """The share of the sentence's terms that the sources have anywhere."""
    terms = alignment.claim.terms
    return sum(map(alignment.knows, terms)) / (len(terms) or 1)


def is_verbatim(alignment: Alignment) -> bool:
    claim, passage = alignment.claim, alignment.cover[0]
    pairs = set(pairwise(claim.sequence))
    in_order = len(pairs.intersection(pairwise(passage.sequence)))
    added = {t.word for t in claim.tokens if not t.is_topic}.difference(passage.words)
    if added & _SMALL_WORDS_THAT_MATTER:
        return False
    return claim.terms <= passage.terms and in_order >= _VERBATIM_FROM * len(pairs)


def additions(alignment: Alignment) -> Iterator[Conflict]:
    """A clause that the source lacks, or the right names in a statement that it does not make."""
    claim = alignment.claim
    clauses: list[list[Token]] = [[]]
    for before, token in pairwise([claim.tokens[0], *claim.tokens]):
        if token.clause != before.clause or token.word in _OPENS_CLAUSE:
            clauses.append([])
        if token.is_topic:
            clauses[-1].append(token)
    for clause in clauses:
        new = [token for token in clause if not alignment.knows(token.sense)]
        if len(new) >= 2 and 3 * len(new) >= 2 * len(clause):
            yield _addition(new, alignment)
    names = claim.capitalised.keys() - claim.sequence[:1]
    plain = [token for token in claim.tokens if token.is_topic and token.sense not in names]
    new = [token for token in plain if not alignment.knows(token.sense)]
    if new and 2 * len(new) >= len(plain):
        yield _addition(new, alignment)
    yield from _invented_asides(alignment)


def _invented_asides(alignment: Alignment) -> Iterator[Conflict]:
    """A relative clause whose only support is a name, or a term from the rest of the sentence."""
    claim = alignment.claim
    for opener in (token for token in claim.tokens if token.word in _OPENS_ASIDE):
        outside = {token.sense for token in claim.tokens if token.clause != opener.clause}
        borrowed = outside.union(claim.capitalised)
        own = [token for token in claim.tokens if token.is_topic and token.sense not in borrowed]
        if own and not any(alignment.knows(token.sense) for token in own):
            yield _addition(own, alignment)


def _addition(new: list[Token], alignment: Alignment) -> Conflict:
    listed = ", ".join(f'"{token.word}"' for token in new[:4])
    passage = next(iter(alignment.closest()), None)
    return Conflict(f"The source has nothing for {listed}.", passage, is_doubt=True)

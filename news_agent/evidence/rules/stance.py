"""A sentence may not turn its source round, nor be surer than it."""

from collections.abc import Callable, Iterator

from news_agent.evidence.rules.alignment import Alignment, Conflict
from news_agent.evidence.rules.lexicon import ALLEGATIONS, HEDGES, OPPOSITE, REPORTING, is_negation
from news_agent.evidence.rules.reading import Passage, Sentence, Token

# "Not only", "no fewer than", "claimed 12 lives", "in May": these mean something else.
_IDIOMS = {
    "not": {"only", "just", "until"},
    "no": {"fewer", "less", "more", "doubt", "matter"},
    "claimed": {"lives", "victory", "title", "responsibility"},
}


def negation_conflicts(alignment: Alignment) -> Iterator[Conflict]:
    claim, closest = alignment.claim, alignment.closest()
    if not closest:
        return
    best = closest[0]
    own_heads, own_scope = _negated(claim)
    heads, scope = _negated(best)
    turned = {OPPOSITE[term] for term in best.terms - claim.terms if term in OPPOSITE}
    for term in own_heads & best.terms - scope:
        if (
            not any(term in _negated(passage)[1] for passage in closest)
            and not turned & claim.terms
        ):
            yield Conflict("The sentence denies what the source states.", best)
    for term in heads & claim.terms - own_scope:
        stated = any(term in p.terms - _negated(p)[1] for p in _as_close(alignment))
        if not stated and not turned & claim.terms:
            yield Conflict("The source denies what the sentence states.", best)


def _as_close(alignment: Alignment) -> list[Passage]:
    closest = alignment.closest()
    most = len(alignment.shared(closest[0]))
    return [passage for passage in closest if len(alignment.shared(passage)) >= most]


def _negated(sentence: Sentence) -> tuple[set[str], set[str]]:
    """The terms that a negation bears on directly, and all those within its reach."""
    heads, scope = set(), set()
    for _, rest in _governed(sentence, is_negation):
        terms = [t.sense for t in rest if t.is_topic and t.clause == rest[0].clause]
        heads.update(terms[:2])
        scope.update(terms)
    return heads, scope


def _governed(
    sentence: Sentence, is_marker: Callable[[str], bool]
) -> Iterator[tuple[str, list[Token]]]:
    """Each marker, with the tokens from it to the end of the sentence."""
    tokens = sentence.tokens
    for at, token in enumerate(tokens):
        if is_marker(token.word):
            following = tokens[at + 1 : at + (6 if token.word == "claimed" else 2)]
            if not any(t.word in _IDIOMS.get(token.word, ()) for t in following):
                yield token.word, [Token(token.word, "", token.clause, False), *tokens[at + 1 :]]


def direction_conflicts(alignment: Alignment) -> Iterator[Conflict]:
    claim = alignment.claim
    for passage in alignment.closest()[:1]:
        if bool(_negated(claim)[1]) != bool(_negated(passage)[1]):
            continue
        for at, token in enumerate(claim.tokens):
            if token.sense not in OPPOSITE:
                continue
            near = _neighbours(claim, at)

            def likeness(
                sense: str, near: set[str] = near, passage: Passage = passage
            ) -> tuple[int, str]:
                return max(
                    (
                        (len(near & _neighbours(passage, i)), t.word)
                        for i, t in enumerate(passage.tokens)
                        if t.sense == sense
                    ),
                    default=(0, ""),
                )

            (same, _), (opposite, word) = likeness(token.sense), likeness(OPPOSITE[token.sense])
            if opposite > same and opposite >= min(2, len(near)):
                yield Conflict(f'The source says "{word}", not "{token.word}".', passage)


def _neighbours(sentence: Sentence, at: int) -> set[str]:
    """Two terms or numbers on each side, within the clause."""
    tokens = sentence.tokens

    def near(side: list[Token]) -> list[str]:
        found = []
        for token in side:
            if token.clause != tokens[at].clause or token.word == "and":
                break
            if token.is_topic or token.word[0].isdigit():
                found.append(token.sense)
        return found[:2]

    return {*near(tokens[:at][::-1]), *near(tokens[at + 1 :])}


def certainty_conflicts(alignment: Alignment) -> Iterator[Conflict]:
    if not alignment.closest():
        return
    own = set(alignment.claim.words)
    passages = _as_close(alignment)
    if not own & (HEDGES | ALLEGATIONS | {"would", "can"}):
        hedges = [_hedge(alignment, passage) for passage in passages]
        if all(hedges):
            yield Conflict(f'The source is less certain: it says "{hedges[0]}".', passages[0])
    if not own & (HEDGES | ALLEGATIONS | REPORTING):
        allegations = [_allegation(alignment, passage) for passage in passages]
        if all(allegations):
            reason = f'The source does not state this as fact: it says "{allegations[0]}".'
            yield Conflict(reason, passages[0])


def _hedge(alignment: Alignment, passage: Passage) -> str | None:
    """A hedge on the very thing that the claim states outright."""
    in_may = any(named.month == 5 for named in passage.dates)
    for word, rest in _governed(passage, HEDGES.__contains__):
        terms = [t.sense for t in rest if t.is_topic and t.clause == rest[0].clause]
        if terms and terms[0] in alignment.claim.terms and not (word == "may" and in_may):
            shared = alignment.claim.terms.intersection(terms)
            if 2 * len(shared) >= len(set(terms)) or 2 * len(shared) >= len(alignment.claim.terms):
                return word
    return None


def _allegation(alignment: Alignment, passage: Passage) -> str | None:
    """A word by which the passage makes most of the claim somebody's allegation."""
    shared = alignment.shared(passage)
    for word, rest in _governed(passage, ALLEGATIONS.__contains__):
        ends_sentence = rest[-1].clause == rest[0].clause > 0 and len(rest) <= 3
        if ends_sentence or 2 * len(shared.intersection(t.sense for t in rest)) >= len(shared):
            return word
    return None

"""A sentence may not turn its source round, nor be surer than it."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from news_agent.checking.rules.alignment import Alignment, Conflict
from news_agent.checking.rules.lexicon import (
    ALLEGATIONS,
    HEDGES,
    OPPOSITE,
    REPORTING,
    is_negation,
    is_past,
    sense_of,
)
from news_agent.checking.rules.reading import Passage, Sentence, Token

# "Not only", "no fewer than", "claimed 12 lives": these mean something else.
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
    own, theirs = _negated(claim), _negated(best)
    # "Did not win" may stand for "lost".
    if bool(own) != bool(theirs) and any(
        OPPOSITE.get(term) in best.terms - claim.terms for term in claim.terms - best.terms
    ):
        return
    elsewhere = [phrase for p in (best, *alignment.cover) for phrase in _negated(p)]
    for phrase in own:
        if not any(set(phrase[:2]) & set(other) for other in elsewhere):
            is_clear = phrase[0] in best.terms and _mostly_in(phrase, best)
            if is_clear or not theirs:
                reason = "The sentence denies something that the source does not."
                yield Conflict(reason, best, is_doubt=not is_clear)
    for phrase in theirs:
        head = phrase[0]
        if head in claim.terms and _mostly_in(phrase, claim):
            kept = any(set(phrase) & set(other) for other in own)
            stated = any(
                p.sequence.count(head) > sum(other.count(head) for other in _negated(p))
                for p in _as_close(alignment)
            )
            if not kept and not stated:
                yield Conflict("The source denies what the sentence states.", best)


def _mostly_in(phrase: list[str], sentence: Sentence) -> bool:
    opening = phrase[:4]
    return 2 * sum(term in sentence.terms for term in opening) >= len(opening)


def _as_close(alignment: Alignment) -> list[Passage]:
    closest = alignment.closest()
    most = len(alignment.shared(closest[0]))
    return [passage for passage in closest if len(alignment.shared(passage)) >= most]


def _negated(sentence: Sentence) -> list[list[str]]:
    """For each negation, the terms from it to the end of its clause."""
    phrases = (_in_clause(rest) for _, rest in _governed(sentence, is_negation))
    return [phrase for phrase in phrases if phrase]


def _in_clause(tokens: list[Token]) -> list[str]:
    return [t.sense for t in tokens if t.is_topic and t.clause == tokens[0].clause]


def _governed(
    sentence: Sentence, is_marker: Callable[[str], bool]
) -> Iterator[tuple[str, list[Token]]]:
    """Each marker, with the tokens from it to the end of the sentence."""
    tokens = sentence.tokens if any(map(is_marker, sentence.words)) else []
    for at, token in enumerate(tokens):
        if is_marker(token.word):
            following = tokens[at + 1 : at + (6 if token.word == "claimed" else 2)]
            is_number = token.word == "no" and any(t.word.isdigit() for t in following)
            if not is_number and not any(t.word in _IDIOMS.get(token.word, ()) for t in following):
                yield token.word, [Token(token.word, "", token.clause, False), *tokens[at + 1 :]]


def direction_conflicts(alignment: Alignment) -> Iterator[Conflict]:
    claim = alignment.claim
    senses = {sense_of(word) for passage in alignment.cover for word in passage.words}
    for at, token in enumerate(claim.tokens):
        if (opposite := OPPOSITE.get(token.sense)) not in senses:
            continue
        near = _neighbours(claim, at)
        # "Did not win" may stand for "lost".
        passages = [p for p in alignment.cover if bool(_negated(p)) == bool(_negated(claim))]
        uses = [
            (len(near & _neighbours(passage, i)), other.sense == token.sense, other.word, passage)
            for passage in passages
            for i, other in enumerate(passage.tokens)
            if other.sense in (token.sense, opposite)
        ]
        if not uses:
            continue
        shared, is_same, word, passage = max(uses, key=lambda use: use[:2])
        is_clear = shared >= max(1, min(2, len(near))) and passage in alignment.closest()
        is_missing = token.is_topic and token.sense not in senses and opposite not in claim.terms
        if not is_same and (is_clear or is_missing):
            reason = f'The source says "{word}", not "{token.word}".'
            yield Conflict(reason, passage, is_doubt=not is_clear)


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
    own = {token.word for token in alignment.claim.tokens}
    passages = _as_close(alignment)
    if not own & (HEDGES | ALLEGATIONS | {"would", "can"}):
        hedges = [_hedge(alignment, passage) for passage in passages]
        if all(hedges):
            reason = f'The source is less certain: it says "{hedges[0]}".'
            yield Conflict(reason, passages[0])
        if "will" not in own and all(_is_yet_to_come(alignment.claim, p) for p in passages):
            yield Conflict("The source says that this will happen, not that it has.", passages[0])
    if not own & (HEDGES | ALLEGATIONS | REPORTING):
        allegations = [_allegation(alignment, passage) for passage in passages]
        if all(allegations):
            reason = f'The source does not state this as fact: it says "{allegations[0]}".'
            yield Conflict(reason, passages[0])


def _hedge(alignment: Alignment, passage: Passage) -> str | None:
    """A hedge on the very thing that the claim states outright."""
    for word, rest in _governed(passage, HEDGES.__contains__):
        terms = _in_clause(rest)
        is_given = word == "considering" and "Considering" in passage.text
        if terms and terms[0] in alignment.claim.terms and not is_given:
            shared = alignment.claim.terms.intersection(terms)
            if 2 * len(shared) >= min(len(set(terms)), len(alignment.claim.terms)):
                return word
    return None


def _is_yet_to_come(claim: Sentence, passage: Passage) -> bool:
    """The claim has "reopened" where the passage has only "will reopen"."""
    past = {
        token.sense
        for before, token in pairwise(claim.tokens)
        if is_past(token.word) and before.word not in ("be", "being")
    }
    verbs = (_in_clause(rest)[:1] for _, rest in _governed(passage, "will".__eq__))
    return any(verb in past and passage.sequence.count(verb) == 1 for [verb] in filter(None, verbs))


def _allegation(alignment: Alignment, passage: Passage) -> str | None:
    """A word by which the passage makes most of the claim somebody's allegation."""
    shared = alignment.shared(passage)
    for word, rest in _governed(passage, ALLEGATIONS.__contains__):
        ends_sentence = rest[-1].clause == rest[0].clause > 0 and len(rest) <= 3
        # What somebody alleges runs on past commas only after "that".
        alleged = (
            {t.sense for t in rest}
            if rest[1:2] and (rest[1].word == "that" or rest[1].clause > rest[0].clause)
            else _in_clause(rest)
        )
        if ends_sentence or 2 * len(shared.intersection(alleged)) >= len(shared):
            return word
    return None

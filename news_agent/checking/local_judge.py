"""The local entailment model as a checker: it reads a sentence whole, then clause by clause."""

from collections.abc import Sequence
from dataclasses import dataclass

from news_agent.checking import rules
from news_agent.checking.cases import Case, Finding
from news_agent.checking.clauses import split_clauses
from news_agent.checking.entailment import EntailmentModel, Inference
from news_agent.checking.passages import Passage, cover, rank
from news_agent.text.words import terms
from news_common.threads import map_in_thread

# Such models are sharpest on a short premise, but a long sentence needs a longer one.
_WIDE_CHARS, _CLOSE_CHARS, _CLAUSE_CHARS = 1000, 450, 500
_SURE_OF_THE_WHOLE = 0.98
_SURE_OF_A_CLAUSE = 0.75
_SURE_OF_A_CONTRADICTION = 0.95
_HINT_OF_A_CONTRADICTION = 0.03

Pair = tuple[str, str]


@dataclass(frozen=True)
class _Questions:
    """What the model may be asked about one sentence, as premises and hypotheses."""

    passages: list[Passage]
    wide: Pair
    close: Pair
    clauses: list[Pair]
    """The likeliest to fail come first."""


class LocalJudge:
    name = "local_model"

    def __init__(self, model: EntailmentModel) -> None:
        self._model = model

    async def decide(self, cases: Sequence[Case]) -> list[Finding]:
        prepared = await map_in_thread(self._prepare, cases)
        asked = [one for one in prepared if isinstance(one, _Questions)]
        answers = await self._ask([one.wide for one in asked])
        doubted = [one for one in asked if answers[one.wide].entailed < _SURE_OF_THE_WHOLE]
        answers |= await self._ask([one.close for one in doubted])
        left = [one.clauses for one in doubted if not _is_disputed(answers[one.wide])]
        # The first clause that fails settles its sentence, so the others are not read.
        while left := [clauses for clauses in left if clauses]:
            answers |= await self._ask([first for first, *_ in left])
            left = [rest for first, *rest in left if answers[first].entailed >= _SURE_OF_A_CLAUSE]
        return [
            one if isinstance(one, Finding) else self._weigh(case, one, answers)
            for case, one in zip(cases, prepared, strict=True)
        ]

    async def _ask(self, pairs: list[Pair]) -> dict[Pair, Inference]:
        return dict(zip(pairs, await self._model.infer(pairs), strict=True))

    def _prepare(self, case: Case) -> _Questions | Finding:
        """Choose the passages, unless the sentence turns on what such a model overlooks."""
        if not case.closest:
            return case.unread("No passage of the sources comes close to this.", self.name)
        if rules.has_new_figure(case, times=True):
            return case.unread("This has a figure that the sources do not give.", self.name)
        if rules.is_misquoted(case):
            return case.unread("The source does not have the quoted words.", self.name)
        if any(rules.may_be_stale(case, source) for source in case.sources):
            return case.unread("This names a day that the sources may not mean.", self.name)
        if any(rules.is_displaced(case, source) for source in case.sources):
            return case.unread("In the source this may be about someone else.", self.name)
        sentence = case.statement
        passages = cover(sentence, case.ranked, most=5)
        parts = split_clauses(sentence)

        def about(clause: str) -> str:
            own = cover(clause, rank(clause, case.sources), most=2)
            return _premise(case, [*own, passages[0]], _CLAUSE_CHARS)

        return _Questions(
            passages,
            wide=(_premise(case, [*passages, *case.ranked[:3]], _WIDE_CHARS), sentence),
            close=(_premise(case, passages[:2], _CLOSE_CHARS), sentence),
            clauses=sorted(((about(c), c) for c in parts if len(parts) > 1), key=_shared_words),
        )

    def _weigh(self, case: Case, asked: _Questions, answers: dict[Pair, Inference]) -> Finding:
        supported = Finding("supported", "The source implies this.", asked.passages, self.name)
        if answers[asked.wide].entailed >= _SURE_OF_THE_WHOLE:
            return supported
        wide, close = answers[asked.wide], answers[asked.close]
        if min(wide.contradicted, close.contradicted) >= _SURE_OF_A_CONTRADICTION:
            reason = "The source contradicts this."
            return Finding("unsupported", reason, [], self.name, against=asked.passages[:1])
        holds = (answers[clause].entailed >= _SURE_OF_A_CLAUSE for clause in asked.clauses)
        # Clauses that hold one by one may still be joined wrongly.
        if not _is_disputed(wide) and (
            close.entailed >= _SURE_OF_THE_WHOLE or (asked.clauses and all(holds))
        ):
            return supported
        return case.unread("The source does not clearly imply all of this.", self.name)


def _is_disputed(inference: Inference) -> bool:
    return inference.contradicted >= _HINT_OF_A_CONTRADICTION


def _shared_words(pair: Pair) -> float:
    premise, hypothesis = (set(terms(text)) for text in pair)
    return len(premise & hypothesis) / max(len(hypothesis), 1)


def _premise(case: Case, best_first: Sequence[Passage], chars: int) -> str:
    """Join as many passages as fit, and then the sentence before each, in the sources' order."""
    sources = {source.id: source for source in case.sources}
    before = [sources[p.source_id].passages[p.position - 1] for p in best_first if p.position]
    chosen: list[Passage] = []
    for passage in dict.fromkeys([*best_first, *before]):
        if not chosen or sum(len(one.text) for one in [*chosen, passage]) <= chars:
            chosen.append(passage)
    return " ".join(p.text for p in sorted(chosen, key=lambda p: (p.source_id, p.position)))

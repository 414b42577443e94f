"""`verdict_node`: have each sentence judged against its own evidence."""

from collections.abc import Mapping
from dataclasses import replace

from langgraph.runtime import Runtime

from news_agent.checking import CheckedText
from news_agent.checking.cases import Case, Finding, record
from news_agent.checking.passages import Passage, SourceText
from news_agent.checking.segments import gives_figure
from news_agent.contract.answers import Claim
from news_agent.text.words import count_words
from news_agent.workflows.check.state import CheckState, Statement
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.finish import tally
from news_common.threads import map_in_thread

NAME = "verdict_node"
_CLOSEST_SOURCES = 3
_LONGEST_LABEL = 3

_NOTHING_FOUND = "No report that was found speaks of this."
_WITHDRAWN = "The page that was cited no longer has the words that were quoted."


async def judge(state: CheckState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    sources = sources_by_id(state)
    cases = {at: case_of(state, at, sources, deps) for at in state.source_ids}
    tested = {at: case for at, case in cases.items() if case.sources}
    settled = await deps.checker.settle_all(list(tested.values()), read_copies=True)
    findings = dict(zip(tested, settled, strict=True))

    def write_up(at: int) -> Claim | None:
        sentence, case = state.text.sentences[at], cases[at]
        finding = findings.get(at) or case.unread(_NOTHING_FOUND, "rules")
        if finding.kind is None or (finding.is_unread and not _may_be_claim(sentence)):
            return None
        # With a model, a title that has come this far is one that it took for a claim.
        is_label = sentence.is_title and not (deps.models or gives_figure(sentence.plain))
        if finding.is_unread and is_label:
            return None
        if finding.is_unread:
            finding = replace(finding, passages=_closest(case))
        elif finding.verdict == "unsupported" and not finding.against:
            # A search shows only a part of the news, so silence refutes nothing.
            finding = replace(finding, verdict="unsure")
        claim = record(
            "", case, _noting_withdrawal(finding, at in state.withdrawn), list(sources.values())
        )
        return claim.model_copy(update={"earlier_verdict": sentence.earlier_verdict})

    written = await map_in_thread(write_up, list(cases))
    claims = {at: claim for at, claim in zip(cases, written, strict=True) if claim}
    deps.stream.report(NAME, tally(CheckedText(claims=list(claims.values()))))
    return {"claims": claims}


def sources_by_id(state: CheckState) -> dict[int, SourceText]:
    return {document.source.id: SourceText(document) for document in state.evidence}


def case_of(state: CheckState, at: int, sources: Mapping[int, SourceText], deps: Deps) -> Case:
    sentence = state.text.sentences[at]
    own = [sources[source_id] for source_id in state.source_ids[at]]
    place = sentence.heading, sentence.previous, deps.today
    return Case(sentence.plain, [], own, *place, is_claim=sentence.is_claim)


def _may_be_claim(sentence: Statement) -> bool:
    """Tell whether a sentence that no model has read is more than a question or a label."""
    text = sentence.plain
    is_label = count_words(text) <= _LONGEST_LABEL and not text.endswith((".", "!", "。"))
    is_talk = text.endswith(("?", "？", "؟")) or is_label
    return sentence.is_claim or any(map(str.isdigit, text)) or not is_talk


def _closest(case: Case) -> list[Passage]:
    """Give the closest passage of the user's documents, the best reports and the newest one."""
    own = [one for one in case.sources if one.document.private]
    reports = [one for one in case.sources if not one.document.private]
    dated = {when: one for one in reversed(reports) if (when := one.source.published)}
    shown = [*own, *reports[:_CLOSEST_SOURCES], *([dated[max(dated)]] if dated else [])]
    best = (replace(case, sources=[source]).closest for source in dict.fromkeys(shown))
    return [passage for closest in best for passage in closest]


def _noting_withdrawal(finding: Finding, is_withdrawn: bool) -> Finding:
    return replace(finding, reason=f"{_WITHDRAWN} {finding.reason}") if is_withdrawn else finding

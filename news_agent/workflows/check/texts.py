"""Cut what a request asks to have checked into sentences: a draft, claims or an earlier answer."""

import re
from functools import partial

from news_agent.checking.checker import sentences_at
from news_agent.checking.report import without_report
from news_agent.checking.segments import plain_text
from news_agent.contract.answers import Answer
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.requests import RunRequest
from news_agent.settings import Settings
from news_agent.text.citations import CITATION
from news_agent.text.markdown import escape_verbatim
from news_agent.text.marks import without_marks
from news_agent.text.wrapping import unwrapped
from news_agent.workflows.check.state import Statement, TextToCheck
from news_agent.workflows.steps.deps import Deps
from news_common.threads import in_thread

# An indent would make a paragraph code, in which its escapes would show.
_INDENT = re.compile(r"^(?: {4}|\t)[ \t]*+(?![-*+] |\d+[.)] )", re.MULTILINE)
_SPACED_CITATION = re.compile(rf" ?{CITATION.pattern}")


async def text_to_check(deps: Deps) -> TextToCheck:
    run_id = deps.request.recheck_of
    if run_id is None:
        return await in_thread(partial(given_text, deps.request, deps.settings))
    earlier = await deps.job.thread.run(run_id)
    if earlier is None or earlier.answer is None:
        raise NewsAgentError(ErrorCode.NOT_FOUND, "This thread has no such answer to check again.")
    text = await in_thread(partial(_of_answer, earlier.answer))
    is_own_draft = earlier.kind == "check" and not (earlier.recheck_of or earlier.revision_of)
    if is_own_draft or not await deps.job.thread.is_private(run_id):
        return text
    # A revision's or a recheck's own message does not name the subject.
    while (parent := earlier.revision_of or earlier.recheck_of) and (
        first := await deps.job.thread.run(parent)
    ):
        earlier = first
    return text.model_copy(update={"public_question": earlier.query})


def given_text(request: RunRequest, settings: Settings) -> TextToCheck:
    """Cut up the user's own words, which stay as they are. Too many sentences are refused."""
    if request.claims:
        lines = [" ".join(claim.split()) for claim in request.claims]
        return TextToCheck(
            sentences=[
                Statement(
                    before="\n\n" if at else "",
                    markdown=escape_verbatim(line),
                    plain=plain_text(line) or line,
                    is_claim=True,
                )
                for at, line in enumerate(lines)
            ]
        )
    draft = re.sub(r"\r\n?", "\n", request.draft or request.query)
    draft = _INDENT.sub("", unwrapped(draft)).strip()
    placed = sentences_at(draft, None)
    if len(placed) > (most := settings.max_check_claims):
        raise NewsAgentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"The text has {len(placed):,} sentences to check; the limit is {most:,} "
            "(NEWS_AGENT_MAX_CHECK_CLAIMS).",
        )
    sentences, end = [], 0
    for start, segment in placed:
        sentences.append(
            Statement(
                before=escape_verbatim(draft[end:start]),
                markdown=escape_verbatim(segment.text),
                plain=segment.statement,
                heading=segment.heading,
                previous=segment.previous,
                is_title=start == 0 and segment.level == 1,
            )
        )
        end = start + len(segment.text)
    return TextToCheck(sentences=sentences, after=escape_verbatim(draft[end:]))


def _of_answer(answer: Answer) -> TextToCheck:
    """Take an answer's claims in their places, without its citations, marks and closing notes."""
    body = answer.body
    urls = {source.id: source.url for source in answer.sources if source.url}
    claims = [claim for claim in answer.claims if claim.kind in ("fact", "analysis")]
    sentences, end = [], 0
    for start, segment in sentences_at(body, None):
        stop = start + len(segment.text)
        claim = next((c for c in claims if (c.start or 0) < stop and start < (c.end or 0)), None)
        if claim is None:
            continue
        backing = [
            one for one in claim.evidence if claim.verdict == "supported" and not one.against
        ]
        markdown, plain = _bare(segment.text), segment.statement
        if claim.quoted:
            # An extract stands in quotation marks, and may be several sentences.
            if start > (claim.start or 0):
                continue
            start, stop = claim.start or 0, claim.end or 0
            markdown, plain = claim.text, claim.evidence[0].quote
            if body[stop : stop + 1] == "”" and body[start - 1 : start] == "“":
                start, stop = start - 1, stop + 1
        sentences.append(
            Statement(
                before=_bare(without_report(body[end:start], answer.language)),
                markdown=markdown,
                plain=plain,
                heading="" if claim.quoted else segment.heading,
                previous="" if claim.quoted else segment.previous,
                is_claim=claim.kind == "fact",
                earlier_verdict=claim.verdict,
                earlier_quotes=[(urls[e.source], e.quote) for e in backing if e.source in urls],
            )
        )
        end = stop
    return TextToCheck(
        sentences=sentences,
        after=_bare(body[end:].partition("\n")[0]) if sentences else "",
        urls=list(urls.values()),
        kept_ids=[s.id for s in answer.sources if not (s.url or s.document_id)],
    )


def _bare(markdown: str) -> str:
    return _SPACED_CITATION.sub("", without_marks(markdown))

"""Give a run that checked a caller's text in the caller's own terms."""

from news_agent.contract.answers import Claim
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import CheckReply, Run
from news_agent.contract.requests import CheckRequest
from news_agent.text.markdown import unescaped


def check_reply(run: Run, request: CheckRequest) -> CheckReply:
    """Return the claims as plain text, placed in the request's `text`, or raise the run's error."""
    if run.error:
        raise NewsAgentError(run.error.code, run.error.message)
    if run.answer is None:
        raise NewsAgentError(ErrorCode.WRONG_STATE, f"The check was {run.status}.")
    given = request.text or ""
    # White space may have changed, where lines were wrapped.
    places = [at for at, letter in enumerate(given) if not letter.isspace()]
    letters, cursor, claims = "".join(given.split()), 0, []
    for claim in run.answer.claims:
        text, start, end = unescaped(claim.text), None, None
        wanted = "".join(text.split())
        if wanted and (found := letters.find(wanted, cursor)) >= 0:
            cursor = found + len(wanted)
            start, end = places[found], places[cursor - 1] + 1
            text = given[start:end]
        claims.append(_plain(claim).model_copy(update={"text": text, "start": start, "end": end}))
    return CheckReply(
        claims=claims, sources=run.answer.sources, run_id=run.id, warnings=run.warnings
    )


def _plain(claim: Claim) -> Claim:
    if claim.correction is None:
        return claim
    correction = claim.correction.model_copy(update={"text": unescaped(claim.correction.text)})
    return claim.model_copy(update={"correction": correction})

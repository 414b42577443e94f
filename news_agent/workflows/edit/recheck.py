"""`check_node`: check the claims that the edits touched, then apply the overrides."""

from langgraph.runtime import Runtime

from news_agent.checking import CheckedText
from news_agent.contract.answers import Claim, Override
from news_agent.contract.records import Run
from news_agent.contract.review import Edit
from news_agent.text.citations import cited_ids
from news_agent.workflows.edit import splicing
from news_agent.workflows.edit.splicing import Piece
from news_agent.workflows.edit.state import EditState
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.finish import tally

NAME = "check_node"


async def recheck(state: EditState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    language, is_check = state.language, deps.job.run.kind == "check"
    stale = [claim for claim in state.text.claims if claim.id in state.stale]
    pieces = splicing.cut(state.text)
    cited = {one.claim.id: cited_ids(one.text) for one in pieces if one.claim}
    found = await deps.checker.check_again(
        state.text.body,
        [(claim, cited[claim.id]) for claim in stale],
        state.evidence,
        today=deps.today,
        read_copies=is_check,
    )
    verdicts = {claim.id: verdict for claim, verdict in zip(stale, found, strict=True)}
    deps.stream.report(NAME, tally(CheckedText(claims=[claim for claim in found if claim])))

    for at, piece in enumerate(pieces):
        if piece.claim is None or piece.claim.id not in verdicts.keys() | state.overrides.keys():
            continue
        number = piece.claim.id
        claim = verdicts.get(number, piece.claim)
        is_heading = pieces[at - 1].text.endswith("# ")
        if claim and claim.sources and number in verdicts and not (cited[number] or is_heading):
            piece = splicing.citing(piece, claim.sources, before_stop=not is_check)
        if claim and number in state.overrides:
            claim = _overridden(claim, state.overrides[number], deps.job.run)
        pieces[at] = splicing.with_verdict(piece, claim, language)
    if state.heading_added:
        pieces = _without_bare_heading(pieces)
    origins = [state.origins[one.claim.id - 1] for one in pieces if one.claim]
    return {"text": splicing.joined(pieces), "origins": origins, "stale": [], "overrides": {}}


def _without_bare_heading(pieces: list[Piece]) -> list[Piece]:
    """Take out the opening heading, unless it is a claim."""
    first = next((at for at, piece in enumerate(pieces) if piece.claim), len(pieces))
    _, gap, rest = "".join(piece.text for piece in pieces[:first]).partition("\n\n")
    return [Piece(rest), *pieces[first:]] if gap else pieces


def _overridden(claim: Claim, edit: Edit, run: Run) -> Claim:
    was = claim.review.was if claim.review else claim.verdict
    review = Override(user=run.edited_by, at=run.created_at, note=edit.note, was=was)
    ruling = {"verdict": edit.verdict, "checked_by": "reviewer", "review": review}
    return claim.model_copy(update=ruling)

"""Keep the `changes` of a watch's report in step with its edited text."""

from collections.abc import Sequence

from news_agent.checking import CheckedText
from news_agent.checking.segments import plain_text
from news_agent.contract.answers import Answer, Change
from news_agent.text.citations import cited_ids
from news_agent.text.marks import without_marks
from news_agent.workflows.edit import splicing
from news_agent.workflows.steps.timeline import weakest_verdict


def changes_after(earlier: Answer, text: CheckedText, origins: Sequence[int]) -> list[Change]:
    """Give each change the words of its sentences as they now stand, or drop it with them.

    `origins` has, for each claim of `text` in turn, the id that it had in the earlier version.
    """
    before = splicing.cut(CheckedText(body=earlier.body, claims=earlier.claims))
    now = list(zip(origins, (one for one in splicing.cut(text) if one.claim), strict=False))
    changes = []
    for change in earlier.changes or ():
        said = plain_text(change.text)
        old = {p.claim.id: p.text for p in before if p.claim and plain_text(p.claim.text) in said}
        new = [piece for origin, piece in now if origin in old]
        if [piece.text for piece in new] == list(old.values()):
            changes.append(change)
        elif new:
            words = " ".join(without_marks(piece.text) for piece in new)
            verdict = weakest_verdict([piece.claim for piece in new if piece.claim])
            update = {"text": words, "sources": cited_ids(words), "verdict": verdict}
            changes.append(change.model_copy(update=update))
    return changes

"""The marks that follow a sentence, such as `[unconfirmed]`, in the answer's language."""

import re
from typing import Literal, get_args

from news_agent.contract.answers import Claim
from news_agent.text.phrases import phrase, translations

MarkName = Literal["analysis", "background", "ruled", "unsupported", "unsure"]

MARK_NAMES: dict[str, MarkName] = {
    f"[{word}]": name for name in get_args(MarkName) for word in translations(f"mark_{name}")
}
"""Every mark in every language, with what it stands for."""
ANY_MARK = re.compile("|".join(map(re.escape, MARK_NAMES)))


def mark(name: MarkName, language: str) -> str:
    return f"[{phrase(f'mark_{name}', language)}]"


def marks_of(claim: Claim, *, apart: bool = False) -> list[MarkName]:
    """Name the marks that follow a claim.

    An answer labels its background once, so that mark is only for a claim shown `apart` from it.
    So is the mark of a person's ruling, which clients read in the claim's `review`.
    """
    names: list[MarkName] = []
    if claim.kind == "analysis":
        names.append("analysis")
    if claim.is_flagged:
        names.append("unsupported" if claim.verdict == "unsupported" else "unsure")
    elif claim.kind == "background" and apart:
        names.append("background")
    if claim.review and apart:
        names.append("ruled")
    return names


def standing(claim: Claim) -> str:
    """Say in one English word what the check made of a claim, or why there was none."""
    if not claim.is_checked:
        return "quoted" if claim.quoted else "background"
    return "unconfirmed" if claim.verdict == "unsure" else claim.verdict


def described(claim: Claim) -> str:
    """Give a claim's standing, with its kind if it is analysis or a caveat."""
    return standing(claim) + (f" ({claim.kind})" if claim.kind in ("analysis", "caveat") else "")


def without_marks(text: str) -> str:
    return re.sub(rf" ?(?:{ANY_MARK.pattern})", "", text)

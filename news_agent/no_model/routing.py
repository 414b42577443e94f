"""What a message asks for, as far as its words show."""

import re

_KINDS = {
    "comparison": r"\b(?:compar\w+|versus|vs|differ\w*|contrast)\b",
    "explanation": r"\b(?:why|explain\w*|caus\w+|impact|mean for|how (?:does|did|do|will|would))\b",
    "roundup": r"\b(?:latest|news|headlines|updates?|happening|developments)\b",
    "fact": r"\b(?:who|when|where|which|what|how (?:many|much|long))\b",
}


def kind_of(question: str) -> str:
    return next((kind for kind, cue in _KINDS.items() if re.search(cue, question, re.I)), "other")

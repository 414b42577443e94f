"""Drop every source that names a company in EMBARGOED_COMPANIES (comma-separated)."""

import os
import re

from news_agent import NodeResult, NodeView, PluginNode


def drop_embargoed(view: NodeView) -> NodeResult:
    names = [name.strip() for name in os.environ["EMBARGOED_COMPANIES"].split(",") if name.strip()]
    patterns = [re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE) for name in names]
    embargoed = [
        document
        for document in view.documents
        if any(pattern.search(f"{document.source.title}\n{document.text}") for pattern in patterns)
    ]
    return NodeResult(drop=embargoed, report=f"Embargoed sources dropped: {len(embargoed)}.")


node = PluginNode(place="after_gathering", run=drop_embargoed)

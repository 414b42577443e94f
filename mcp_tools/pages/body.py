"""Find a story's own text."""

import trafilatura
from lxml.html import HtmlElement
from trafilatura.settings import Extractor

from mcp_tools.pages.markdown import blocks_of


def story_blocks(tree: HtmlElement, title: str) -> list[str]:
    options = Extractor(fast=True, comments=False)
    if len(tree.text_content()) < 1000:
        options.min_extracted_size = 1
    document = trafilatura.bare_extraction(tree, options=options)
    blocks = list(blocks_of(document.body)) if document else []
    return [block for block in blocks if block.lstrip("# ") != title]

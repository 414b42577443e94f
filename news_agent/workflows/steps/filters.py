"""A request's dates and domain lists, enforced whatever the provider did."""

from news_agent.contract.requests import RunRequest
from news_agent.retrieval.documents import Document
from news_agent.retrieval.windows import Window
from news_common import domains


def refusal_of(request: RunRequest, document: Document, window: Window) -> str | None:
    """Why the document may not be used, if it may not. The filters are about the web."""
    if document.private:
        return None
    if not window.contains(document.source.published):
        return "not published within the dates asked for"
    return site_refusal(request, document.source.url or "")


def site_refusal(request: RunRequest, url: str) -> str | None:
    if domains.matches(url, request.exclude_domains):
        return "its site is in exclude_domains"
    if request.include_domains and not domains.matches(url, request.include_domains):
        return "its site is not in include_domains"
    return None

"""Let through only the citations and links that we can vouch for, however the text is chunked."""

from collections.abc import Iterable, Sequence

from news_agent.retrieval.documents import Document
from news_agent.text.filtering.addresses import Addresses, KnownUrls
from news_agent.text.filtering.markup import Markup
from news_agent.text.filtering.source_lists import SourceLists
from news_agent.text.markdown import INVISIBLE


class CitationFilter:
    """Holds back only what may be the start of a citation, a link, a tag or a source list."""

    def __init__(self, documents: Sequence[Document] = (), allowed_urls: Iterable[str] = ()):
        sources = [document.source for document in documents]
        urls = KnownUrls([*allowed_urls, *(source.url for source in sources if source.url)])
        self._stages = (
            SourceLists([source.title for source in sources]),
            Markup({source.id for source in sources}, urls),
            Addresses(urls),
        )

    def feed(self, chunk: str, *, last: bool = False) -> str:
        text = INVISIBLE.sub("", chunk)
        for stage in self._stages:
            text = stage.feed(text, last=last)
        return text

"""What the router of a turn and the planner of a brief both read from a message."""

from contextlib import suppress
from datetime import date

from pydantic import BaseModel

from news_agent.contract.errors import WarningCode
from news_agent.contract.files import FileRequest
from news_agent.retrieval.windows import DateRange
from news_agent.text.language import detect_language, language_code
from news_agent.workflows.steps.deps import Deps
from news_common.domains import require_site
from news_common.text import one_line

_MOST_SITES = 20
_MOST_FILES = 5
_EARLIEST = date(1900, 1, 1)

SCOPE_FIELDS = """\
- since, until: YYYY-MM-DD, only if the user limits the news to a time ("this week", "yesterday", \
"since March"); they bound the day of publication. Leave both null if a date only identifies an \
event. Leave `until` null unless later reports would be unwelcome.
- exclude_sites: the domains, like cnn.com, of publishers that the user wants left out, now or \
earlier in the conversation.
- language: the two-letter code of the language to answer in: the one asked for, or else the \
message's.
- search_language: the two-letter code of your first query's language, or null.
- files: the files that the user asks to be given, if any. A format or a product that is only the \
subject of the news is no file. For a format that is not listed, give the nearest and name theirs \
in `instead_of`. `version` is a brief's, -1 for the one before the newest."""


class Scope(BaseModel):
    since: str | None = None
    until: str | None = None
    exclude_sites: list[str] = []
    language: str | None = None
    search_language: str | None = None
    files: list[FileRequest] = []

    def period(self, today: date) -> DateRange | None:
        """Return the days asked about, unless the model gave none that make sense."""
        since, until = _day(self.since), _day(self.until)
        first, last = since or _EARLIEST, min(until or today, today)
        if not (since or until) or not _EARLIEST <= first <= last:
            return None
        if since is None:
            label = f"up to {last}"
        else:
            label = str(first) if first == last else f"{first} to {last}"
        return DateRange(first=first, last=last, label=label)

    def excluded_domains(self, deps: Deps) -> list[str]:
        """Keep the entries that name a site, and warn of each that does not."""
        valid = []
        for site in filter(str.strip, self.exclude_sites[:_MOST_SITES]):
            try:
                valid.append(require_site(site))
            except ValueError:
                message = f"{one_line(site, 60)} was not left out. Name its site, like example.com."
                deps.stream.warn(WarningCode.INSTRUCTION_NOT_FOLLOWED, message)
        return valid

    def languages(self, deps: Deps, message: str) -> tuple[str, str]:
        """Return the answer's language and the one to search in. The request's option wins."""
        spoken = language_code(self.language or "") or detect_language(message)
        answer = language_code(deps.request.language or "") or spoken
        return answer, language_code(self.search_language or "") or spoken

    def wanted_files(self) -> list[FileRequest]:
        # Models write 0 where they mean none.
        files = (
            one.model_copy(update={"version": one.version or None, "slides": one.slides or None})
            for one in self.files[:_MOST_FILES]
        )
        return list(dict.fromkeys(files))


def _day(text: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat((text or "")[:10])
    return None

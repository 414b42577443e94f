"""Which runs an export holds, what its file is called and where it is fetched."""

import re
import unicodedata
from collections.abc import Sequence
from urllib.parse import quote, urlencode

from news_agent.contract.answers import ExportFormat, File
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.exports.formats import FORMATS
from news_agent.exports.wish_words import PREVIOUS_VERSION
from news_agent.exports.wishes import Wish

_NAME_CHARS = 60


def turns_of(runs: Sequence[Run]) -> list[Run]:
    """The runs worth showing: those that ended, less those that only handed over a file."""
    ended = [run for run in runs if run.answer or run.status in ("failed", "cancelled")]
    turns = [run for run in ended if not _only_made_a_file(run)] or ended
    if not any(run.answer or run.partial_text for run in turns):
        state = f"The run is {runs[0].status} and" if len(runs) == 1 else "The conversation"
        raise NewsAgentError(ErrorCode.WRONG_STATE, f"{state} has no answer to export.")
    return turns


def subject_of(run: Run) -> str:
    """Its own title, or else its question. A revision's query is an instruction, not a subject."""
    heading = run.answer.text.partition("\n")[0] if run.answer else ""
    if heading.startswith("# "):
        return heading.removeprefix("# ")
    return "" if run.revision_of else run.query


def file_name(turns: Sequence[Run], format: ExportFormat) -> str:
    """Lower-case ASCII, so that it is safe in a header, a shell and any file system."""
    first, last = turns[0], turns[-1]
    subject = subject_of(first)
    letters = unicodedata.normalize("NFKD", subject[: _NAME_CHARS * 4].casefold())
    bare = "".join(char for char in letters if not unicodedata.combining(char) and char not in "'’")
    slug = "-".join(re.findall("[a-z0-9]+", bare))
    if len(slug) > _NAME_CHARS:
        slug = slug[: _NAME_CHARS + 1].rsplit("-", 1)[0][:_NAME_CHARS]
    version = first.answer.version if first.answer and len(turns) == 1 else None
    suffix = f"-v{version}" if version and version > 1 else ""
    return f"{slug or 'news'}-{last.created_at:%Y-%m-%d}{suffix}.{format}"


def latest_answer(runs: Sequence[Run]) -> Run:
    """What "that" means in a thread of `runs`, which come oldest first."""
    answered = [run for run in runs if run.answer and not _only_made_a_file(run)]
    if not answered:
        raise NewsAgentError(
            ErrorCode.WRONG_STATE, "There is nothing to export yet. Ask a question first."
        )
    # "Thanks" and "nothing found" are answers too, but not the ones meant.
    cited = [run for run in answered if run.answer and run.answer.sources]
    return (cited or answered)[-1]


def download(runs: Sequence[Run], wish: Wish) -> File:
    """The file that grants `wish` in a thread of `runs`. Fetching its path renders it."""
    FORMATS[wish.format].require_libraries()
    newest = latest_answer(runs)
    briefs = [run for run in runs if run.answer and run.answer.version]
    if wish.version is not None:
        brief = _version_among(briefs, wish.version)
        turns, owner = [brief], f"runs/{brief.id}"
    elif wish.subject == "conversation":
        turns, owner = turns_of(runs), f"threads/{quote(runs[0].thread_id, safe='')}"
    else:
        newest = briefs[-1] if wish.subject == "brief" and briefs else newest
        turns, owner = [newest], f"runs/{newest.id}"
    query = urlencode({"format": wish.format} | wish.options.model_dump(exclude_defaults=True))
    name = file_name(turns, wish.format)
    return File(format=wish.format, name=name, path=f"/v1/{owner}/export?{query}")


def _version_among(briefs: Sequence[Run], version: int) -> Run:
    """Of several briefs with that number, the newest."""
    versions = {run.answer.version: run for run in briefs if run.answer and run.answer.version}
    if version == PREVIOUS_VERSION:
        name = "The previous version"
        found = next((run for run in briefs if run.id == briefs[-1].revision_of), None)
    else:
        name, found = f"Version {version}", versions.get(version)
    if found:
        return found
    at_hand = f" Versions at hand: {', '.join(map(str, sorted(versions)))}." if versions else ""
    raise NewsAgentError(
        ErrorCode.WRONG_STATE,
        f"{name} is not among the latest turns of this conversation.{at_hand} "
        "Any version of a brief can be exported by its run id.",
    )


def _only_made_a_file(run: Run) -> bool:
    return run.answer is not None and run.answer.files is not None

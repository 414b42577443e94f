"""Which runs an export holds, what its file is called and where it is fetched."""

import re
import unicodedata
from collections.abc import Sequence
from urllib.parse import quote, urlencode

from news_agent.contract.answers import ExportFormat, File
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.files import PREVIOUS_VERSION, FileRequest
from news_agent.contract.records import Run
from news_agent.exports.formats import FORMATS
from news_agent.exports.options import MAX_SLIDES, ExportOptions
from news_agent.text.markdown import escape_markdown
from news_common.text import one_line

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
    if run.answer and run.answer.title:
        return escape_markdown(run.answer.title)
    return "" if is_revision(run) else run.query


def is_revision(run: Run) -> bool:
    """Tell whether a run's query asks a model for a change. An edit keeps the first question."""
    return bool(run.revision_of) and not run.edited


def file_name(turns: Sequence[Run], format: ExportFormat, title: str | None = None) -> str:
    """Lower-case ASCII, so that it is safe in a header, a shell and any file system."""
    first, last = turns[0], turns[-1]
    subject = title or subject_of(first)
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


def download(runs: Sequence[Run], wanted: FileRequest) -> File:
    """Find what `wanted` means in a thread of `runs`. Fetching the file's path renders it."""
    newest = latest_answer(runs)
    briefs = [run for run in runs if run.answer and run.answer.version]
    if wanted.version is not None:
        return file_of(_version_among(briefs, wanted.version), wanted)
    if wanted.content == "conversation":
        return _file(turns_of(runs), f"threads/{quote(runs[0].thread_id, safe='')}", wanted)
    briefs = [run for run in briefs if run.kind == "brief"]
    return file_of(briefs[-1] if wanted.content == "brief" and briefs else newest, wanted)


def file_of(run: Run, wanted: FileRequest) -> File:
    return _file([run], f"runs/{run.id}", wanted)


def substitutions(wanted: FileRequest) -> list[str]:
    """Say what is given in place of what was asked for."""
    notes = []
    if wanted.instead_of:
        asked, label = (
            one_line(escape_markdown(wanted.instead_of), 30),
            FORMATS[wanted.format].label,
        )
        notes.append(f"There is no {asked} export; the nearest is the {label}.")
    if wanted.slides is not None and _options(wanted).slides not in (None, wanted.slides):
        notes.append(f"A deck has from 1 to {MAX_SLIDES} slides.")
    return notes


def _options(wanted: FileRequest) -> ExportOptions:
    slides = wanted.slides if wanted.format == "pptx" else None
    return ExportOptions(
        slides=None if slides is None else min(max(slides, 1), MAX_SLIDES),
        theme=wanted.theme,
        audience=wanted.audience,
    )


def _file(turns: Sequence[Run], owner: str, wanted: FileRequest) -> File:
    FORMATS[wanted.format].require_libraries()
    options = _options(wanted).model_dump(exclude_defaults=True)
    query = urlencode({"format": wanted.format} | options)
    name = file_name(turns, wanted.format)
    return File(format=wanted.format, name=name, path=f"/v1/{owner}/export?{query}")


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
    return run.answer is not None and run.answer.is_only_files

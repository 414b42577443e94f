"""The limits that are settings. Each refusal names its setting."""

import json
from collections.abc import Callable, Sequence

from pydantic import JsonValue

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.requests import RunRequest, require_storable, require_words
from news_agent.settings import Settings

_MAX_QUESTIONS = 12


def check_request(settings: Settings, request: RunRequest) -> None:
    check_words(settings, "query", request.query)
    if request.thread_id is not None:
        check_id(settings, "thread_id", request.thread_id)
    check_length(settings, "instructions", request.instructions or "")
    history = sum(len(message.content.encode()) for message in request.history)
    _check(settings, "max_body_bytes", "history", history)
    _check(settings, "max_metadata_bytes", "metadata", _size(request.metadata))
    _check(settings, "max_schema_bytes", "output_schema", _size(request.output_schema))
    if len(request.documents) > (most := settings.max_run_documents):
        _too_many("documents", len(request.documents), most, "NEWS_AGENT_MAX_RUN_DOCUMENTS")
    for document_id in request.documents:
        check_id(settings, "documents", document_id)
    if len(claims := request.claims or ()) > (most := settings.max_check_claims):
        _too_many("claims", len(claims), most, "NEWS_AGENT_MAX_CHECK_CLAIMS")
    check_length(settings, "claims", "".join(claims))
    check_length(settings, "draft", request.draft or "")


def check_id(settings: Settings, field: str, value: str) -> None:
    _require(require_words, field, value)
    _require(require_storable, field, value)
    _check(settings, "max_id_chars", field, len(value))


def check_words(settings: Settings, field: str, text: str) -> None:
    _require(require_words, field, text)
    check_length(settings, field, text)


def check_length(settings: Settings, field: str, text: str) -> None:
    _require(require_storable, field, text)
    _check(settings, "max_query_chars", field, len(text))


def check_search(settings: Settings, words: str) -> None:
    _check(settings, "max_search_chars", "q", len(words))


def check_questions(settings: Settings, questions: Sequence[str]) -> None:
    if not 1 <= len(questions) <= _MAX_QUESTIONS:
        raise NewsAgentError(
            ErrorCode.INVALID_REQUEST,
            f"questions: give 1 to {_MAX_QUESTIONS}, or leave it out to accept the plan as it is.",
        )
    for question in questions:
        _require(require_words, "questions", question)
    check_length(settings, "questions", "".join(questions))


def check_export(settings: Settings, turns: int) -> None:
    if turns > settings.max_export_turns:
        raise NewsAgentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"The thread has {turns:,} turns; the limit is {settings.max_export_turns:,} "
            "(NEWS_AGENT_MAX_EXPORT_TURNS). Export single runs instead.",
        )


def queue_is_full(settings: Settings) -> NewsAgentError:
    return NewsAgentError(
        ErrorCode.LIMIT_EXCEEDED,
        f"You have {settings.max_queued_runs} runs queued, which is the limit "
        "(NEWS_AGENT_MAX_QUEUED_RUNS). Wait for one to start, or cancel one.",
        status=429,
        retry_after=5,
    )


def document_too_large(settings: Settings) -> NewsAgentError:
    return NewsAgentError(
        ErrorCode.LIMIT_EXCEEDED,
        f"The document is larger than {settings.max_document_bytes:,} bytes "
        "(NEWS_AGENT_MAX_DOCUMENT_BYTES).",
        status=413,
    )


def _too_many(field: str, count: int, limit: int, variable: str) -> None:
    message = f"{field} has {count:,} items; the limit is {limit:,} ({variable})."
    raise NewsAgentError(ErrorCode.LIMIT_EXCEEDED, message)


def _size(value: JsonValue) -> int:
    return (
        len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()) if value else 0
    )


def _require(rule: Callable[[str], str], field: str, text: str) -> None:
    """Apply a request's rule to text that came outside its body, such as a header."""
    try:
        rule(text)
    except ValueError as error:
        raise NewsAgentError(ErrorCode.INVALID_REQUEST, f"{field}: {error}.") from None


def _check(settings: Settings, setting: str, field: str, size: int) -> None:
    limit = getattr(settings, setting)
    if size > limit:
        unit = "bytes" if setting.endswith("bytes") else "characters"
        raise NewsAgentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"{field} has {size:,} {unit}; the limit is {limit:,} ({settings.variable(setting)}).",
        )

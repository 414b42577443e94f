"""What the exit code tells a script."""

from enum import IntEnum

from news_agent.cli.plain import note
from news_agent.contract.errors import ErrorCode, NewsAgentError


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    REFUSED = 2
    MISCONFIGURED = 3
    UNREACHABLE = 4
    NOTHING_FOUND = 5
    CANCELLED = 130


_BY_CODE: dict[str, Exit] = {
    ErrorCode.UNAUTHENTICATED: Exit.MISCONFIGURED,
    ErrorCode.FORBIDDEN: Exit.MISCONFIGURED,
    ErrorCode.MODEL_MISCONFIGURED: Exit.MISCONFIGURED,
    ErrorCode.EXTRA_MISSING: Exit.MISCONFIGURED,
    ErrorCode.SEARCH_UNAVAILABLE: Exit.UNREACHABLE,
    ErrorCode.PAGE_UNREADABLE: Exit.UNREACHABLE,
    ErrorCode.MODEL_UNAVAILABLE: Exit.UNREACHABLE,
    ErrorCode.STORE_UNAVAILABLE: Exit.UNREACHABLE,
    ErrorCode.SERVICE_UNAVAILABLE: Exit.UNREACHABLE,
}


def exit_for(error: NewsAgentError) -> Exit:
    return _BY_CODE.get(error.code, Exit.REFUSED if 400 <= error.status < 500 else Exit.FAILED)


def report(error: NewsAgentError) -> Exit:
    note(f"Error: {error.message} ({error.code})")
    return exit_for(error)

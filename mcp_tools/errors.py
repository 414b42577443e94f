"""Every error code of the tools server, and the one error that a tool reports."""

from typing import Literal

ErrorCode = Literal[
    # Any call
    "invalid_request",
    "internal_error",
    # Any request to a site or a provider
    "invalid_url",
    "blocked_address",
    "unreachable",
    "http_error",
    "timeout",
    "too_large",
    "too_many_redirects",
    # Pages
    "robots_forbidden",
    "paywalled",
    "unreadable",
    # Searches
    "search_unavailable",
    "throttled",
    "quota_spent",
    "refused",
    "provider_error",
    "bad_reply",
    "indexing",
    "misconfigured",
    # Our HTTP door; the first is also a provider that refuses our key
    "unauthenticated",
    "unknown_host",
    "unknown_origin",
    "not_found",
    "method_not_allowed",
]


class ToolError(Exception):
    """Callers see `code: message`, and may rely on the code."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code: ErrorCode = code


def unparsed(error: Exception) -> ToolError:
    """Only its kind is told, since a parser's message quotes its input."""
    return ToolError("unreadable", f"It could not be parsed ({type(error).__name__}).")

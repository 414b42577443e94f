"""Every error and warning code, and the exceptions that carry them."""

from enum import StrEnum


class ErrorCode(StrEnum):
    INVALID_REQUEST = "invalid_request"
    MALFORMED_JSON = "malformed_json"
    UNAUTHENTICATED = "unauthenticated"
    FORBIDDEN = "forbidden"
    NOT_FOUND = "not_found"
    MODEL_NOT_FOUND = "model_not_found"
    METHOD_NOT_ALLOWED = "method_not_allowed"
    UNSUPPORTED_MEDIA_TYPE = "unsupported_media_type"
    THREAD_BUSY = "thread_busy"
    WRONG_STATE = "wrong_state"
    LIMIT_EXCEEDED = "limit_exceeded"
    SEARCH_UNAVAILABLE = "search_unavailable"
    PAGE_UNREADABLE = "page_unreadable"
    TOOL_FAILED = "tool_failed"
    MODEL_MISCONFIGURED = "model_misconfigured"
    MODEL_UNAVAILABLE = "model_unavailable"
    BUDGET_SPENT = "budget_spent"
    PLUGIN_FAILED = "plugin_failed"
    DEADLINE_EXCEEDED = "deadline_exceeded"
    TOO_MANY_ATTEMPTS = "too_many_attempts"
    APPROVAL_EXPIRED = "approval_expired"
    EXTRA_MISSING = "extra_missing"
    STORE_UNAVAILABLE = "store_unavailable"
    SERVICE_UNAVAILABLE = "service_unavailable"
    INTERNAL_ERROR = "internal_error"


class WarningCode(StrEnum):
    PROVIDER_FAILED = "provider_failed"
    SEARCH_FAILED = "search_failed"
    PAGE_UNREADABLE = "page_unreadable"
    TOOL_FAILED = "tool_failed"
    WINDOW_WIDENED = "window_widened"
    MODEL_UNAVAILABLE = "model_unavailable"
    BUDGET_SPENT = "budget_spent"
    MODEL_FALLBACK = "model_fallback"
    CONTENT_FILTERED = "content_filtered"
    ANSWER_CUT_OFF = "answer_cut_off"
    CHECKER_FAILED = "checker_failed"
    DATA_INVALID = "data_invalid"
    PLUGIN_FAILED = "plugin_failed"
    FORMAT_SUBSTITUTED = "format_substituted"
    INSTRUCTION_NOT_FOLLOWED = "instruction_not_followed"
    DOCUMENT_MISSING = "document_missing"
    DOCUMENT_UNUSED = "document_unused"
    FONT_MISSING = "font_missing"


_HTTP_STATUS: dict[str, int] = {
    ErrorCode.INVALID_REQUEST: 422,
    ErrorCode.MALFORMED_JSON: 400,
    ErrorCode.UNAUTHENTICATED: 401,
    ErrorCode.FORBIDDEN: 403,
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.MODEL_NOT_FOUND: 404,
    ErrorCode.METHOD_NOT_ALLOWED: 405,
    ErrorCode.UNSUPPORTED_MEDIA_TYPE: 415,
    ErrorCode.THREAD_BUSY: 409,
    ErrorCode.WRONG_STATE: 409,
    ErrorCode.LIMIT_EXCEEDED: 422,
    ErrorCode.SEARCH_UNAVAILABLE: 502,
    ErrorCode.PAGE_UNREADABLE: 422,
    ErrorCode.TOOL_FAILED: 502,
    ErrorCode.MODEL_MISCONFIGURED: 502,
    ErrorCode.MODEL_UNAVAILABLE: 502,
    ErrorCode.DEADLINE_EXCEEDED: 504,
    ErrorCode.EXTRA_MISSING: 501,
    ErrorCode.STORE_UNAVAILABLE: 503,
    ErrorCode.SERVICE_UNAVAILABLE: 503,
}


class NewsAgentError(Exception):
    """A failure with a stable `code` and a message that is safe to show to the caller."""

    def __init__(
        self,
        code: str,
        message: str,
        *,
        status: int | None = None,
        retry_after: float | None = None,
        node_name: str | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.status = status or _HTTP_STATUS.get(code, 500)
        self.retry_after = retry_after
        self.node_name = node_name

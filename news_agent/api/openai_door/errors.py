"""An error in OpenAI's shape."""

from typing import Self

from pydantic import BaseModel

from news_agent.contract.errors import NewsAgentError
from news_common.text import storable

OPENAI_PATHS = ("/v1/chat/", "/v1/models", "/v1/responses")

_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class ErrorDetail(BaseModel, frozen=True):
    message: str
    type: str
    param: str | None
    code: str


class ErrorReply(BaseModel, frozen=True):
    error: ErrorDetail

    @classmethod
    def of(cls, error: NewsAgentError, param: str | None = None) -> Self:
        usual = "server_error" if error.status >= 500 else "invalid_request_error"
        kind = _ERROR_TYPES.get(error.status, usual)
        message = storable(error.message)
        return cls(error=ErrorDetail(message=message, type=kind, param=param, code=error.code))


def openai_status(error: NewsAgentError) -> int:
    """Return the status to send. OpenAI's clients expect 400 for an invalid request."""
    return 400 if error.status == 422 else error.status

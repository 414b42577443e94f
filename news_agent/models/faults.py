"""Read a server's complaint. Compatible servers share few codes, so their words count too."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

FaultKind = Literal[
    "passing",
    "quota",
    "overflow",
    "key",
    "model",
    "address",
    "request",
    "filtered",
    "tls",
    "proxy",
    "no_stream",
]

_SPENT_QUOTA = re.compile(
    r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded"
    r"|credit balance is too low"
)
_FILTERED = re.compile(
    r"content[_ ](filter|policy|management)|responsibleai|flagged|moderation|usage polic"
)
_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|prompt is too long"
    r"|tokens exceed|maximum model length|reduce the length|maximum number of tokens allowed"
)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|model_decommissioned|(invalid|unknown|no such) model|not a valid model"
    r"|deploymentnotfound|model\b.{0,200}(not found|does not exist)"
)
_BAD_KEY = re.compile(r"invalid_api_key|api key not valid|(incorrect|invalid) api key")
# Some local servers answer 500 to a request that they can never serve.
_NEVER_SERVED = re.compile(r"not supported|unsupported|requires --|validation error")


class Fault(Exception):
    """One failed attempt. `status` is None when no HTTP error came."""

    def __init__(
        self,
        status: int | None,
        body: object,
        headers: Mapping[str, str] | None = None,
        *,
        kind: FaultKind | None = None,
    ) -> None:
        # Gemini's compatible API puts its error in a list.
        body = body[0] if isinstance(body, list) and body else body
        error = body.get("error", body) if isinstance(body, dict) else body
        fields = error if isinstance(error, dict) else {}
        self.status = status
        self.message = str(fields.get("message") or error or "")[:2000]
        self.words = " ".join(
            [*(str(fields.get(name) or "") for name in ("param", "code", "type")), self.message]
        ).lower()
        self.retry_after = _retry_after(headers or {})
        self.kind = kind or self._read_kind()
        super().__init__(status)

    def _read_kind(self) -> FaultKind:
        status, words = self.status, self.words
        if status == 402 or _SPENT_QUOTA.search(words):
            return "quota"
        if status in (None, 400, 403, 422, 451) and _FILTERED.search(words):
            return "filtered"
        if status == 407:
            return "proxy"
        if status == 413 or "request too large" in words:
            return "overflow"
        if status != 429 and _OVERFLOW.search(words):
            return "overflow"
        if status is None or status in (408, 409, 425, 429):
            return "passing"
        if status >= 500:
            return "request" if status <= 501 and _NEVER_SERVED.search(words) else "passing"
        if _UNKNOWN_MODEL.search(words):
            return "model"
        if status in (401, 403) or _BAD_KEY.search(words):
            return "key"
        if status in (400, 415, 422) or "tool" in words:
            return "request"
        return "model" if status == 404 and "model" in words else "address"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * scale
    try:
        return max(0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None

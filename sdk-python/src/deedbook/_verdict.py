import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

Result = Literal["succeeded", "pending", "not_accepted", "rate_limited", "rejected", "timeout_unknown"]


@dataclass(frozen=True)
class Verdict:
    """What one reply, or one error, says about the outside world."""

    result: Result
    reference: str | None = None
    request_id: str | None = None
    http_status: int | None = None
    error: str | None = None
    fix: str | None = None
    retry_after_ms: float | None = None


class ToolError(Exception):
    """Raise this from a tool that knows nothing happened. Any other error leaves the outcome unknown."""

    def __init__(
        self, result: Literal["not_accepted", "rate_limited", "rejected"], message: str, **details: Any
    ) -> None:
        super().__init__(message)
        self.verdict = Verdict(result, **details)


def _result_of(status: int) -> Result:
    if 200 <= status < 300:
        return "pending" if status == 202 else "succeeded"
    if status == 429:
        return "rate_limited"
    # A 409 often means that an earlier request with the same key is still being worked on.
    return "rejected" if 400 <= status < 500 and status not in (408, 409) else "timeout_unknown"


def _pause_ms(retry_after: str) -> float | None:
    if retry_after.isdecimal():
        return int(retry_after) * 1000
    date = parsedate_tz(retry_after)
    return max(mktime_tz(date) - time.time(), 0) * 1000 if date else None


def verdict_of_http(status: int, retry_after: str | None = None) -> Verdict:
    """The verdict that an HTTP status gives. A 5xx may have come after the effect, so it is unknown."""
    error = f"HTTP {status}" if status >= 300 else None
    return Verdict(_result_of(status), http_status=status, error=error, retry_after_ms=_pause_ms(retry_after or ""))


def verdict_of_output(output: Any) -> Verdict:
    """Whatever is returned has succeeded, bar a failed response of requests, httpx, aiohttp or urllib."""
    headers = getattr(output, "headers", None)
    status = None if headers is None else getattr(output, "status_code", None) or getattr(output, "status", None)
    if headers is None or not isinstance(status, int):
        return Verdict("succeeded")
    return verdict_of_http(status, headers.get("retry-after"))

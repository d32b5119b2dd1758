import math
import time
from collections.abc import Callable

from ._payload import Object
from ._tool import Arguments, Attempt, Ending, Tool
from ._verdict import Result, Verdict

# The lease outlasts the timeout by this much at most, so that the attempt's own report arrives first.
MARGIN_MS = 2000
LONGEST_MS = 15 * 60_000


def ended(result: Result, error: str) -> Ending:
    return Ending(Verdict(result, error=error))


class Lease:
    """The time that one attempt has. It is counted from before the gate is asked, so no clocks need agree."""

    def __init__(self, tool: Tool) -> None:
        self._tool = tool
        self._asked_at = time.monotonic()
        self._was_given_up = False
        self.ms = min(math.ceil(tool.timeout_ms + min(tool.timeout_ms, MARGIN_MS)), LONGEST_MS)

    async def run(self, arguments: Arguments, grant: Object, report: Callable[[Ending], object]) -> Ending:
        """`report` hears that the call is queued, or of a success after the timeout."""
        tool = self._tool
        left_s = min(tool.timeout_ms / 1000, self._asked_at + self.ms / 1000 - time.monotonic())
        if left_s <= 0:
            return ended("not_accepted", "The grant came after its lease had run out, so nothing was sent.")
        ends_at = time.monotonic() + left_s

        def queued(reference: str | None) -> None:
            # After the timeout a retry may have begun, and the attempt stays as it was reported.
            if time.monotonic() < ends_at:
                report(Ending(Verdict("pending", reference)))

        async def work() -> Ending:
            ending = await tool.run(arguments, attempt)
            if self._was_given_up and ending.verdict.result == "succeeded":
                await tool.runtime.wait_for(report, ending)
            return ending

        attempt = Attempt(grant["idempotency_key"], grant["metadata"], left_s, queued)
        ending = await tool.runtime.within(left_s, work(), lambda: attempt.is_queued)
        self._was_given_up = ending is None
        return ending or ended("timeout_unknown", f"No answer within {round(left_s * 1000)} ms")

import time
from collections.abc import Mapping

from ._errors import describe
from ._payload import Object
from ._tool import Inquiry, Tool

ANSWERS = ("found", "not_found", "unavailable", "pending", "rejected")


def _unavailable(reason: str) -> Object:
    return {"status": "unavailable", "reason": reason}


async def ask_destination(tool: Tool, input: Object, action: Object) -> Object:
    """Anything short of a clear answer in time is `unavailable`, never `not_found`."""
    if not tool.check:
        return _unavailable("This tool has no status check.")
    *earlier, last = action["attempts"]
    inquiry = Inquiry(
        idempotency_key=action["idempotency_key"] or "",
        metadata={"trace_id": action["trace_id"] or action["action_id"], "action_id": action["action_id"]},
        timeout_s=tool.timeout_ms / 1000,
        reference=last["external_reference"],
        reopened=any(attempt["result"] == "rejected" for attempt in earlier),
    )
    began = time.monotonic()
    try:
        answer = await tool.runtime.within(inquiry.timeout_s, tool.runtime.call(tool.check, input, inquiry))
    except Exception as error:
        return _unavailable(f"The status check failed: {describe(error)}")
    if time.monotonic() - began >= inquiry.timeout_s:
        return _unavailable(f"The status check got no answer within {tool.timeout_ms:g} ms.")
    if not isinstance(answer, Mapping) or answer.get("status") not in ANSWERS:
        return _unavailable("The status check returned no status.")
    return dict(answer)

"""What the adapters of agent frameworks share."""

import json
import re
from collections.abc import Sequence
from typing import Any

from ._client import Deedbook
from ._context import in_context, named_trace
from ._ids import derived_id
from ._outcome import Outcome
from ._payload import Object


def text_of(content: Any) -> str:
    """The text of a message whose content is a string or a list of parts. Reasoning and images are left out."""
    if isinstance(content, list):
        parts = [part if isinstance(part, dict) else {"type": "text", "text": str(part)} for part in content]
        return "\n".join(part["text"] for part in parts if re.fullmatch("(in|out)put_text|text", part.get("type", "")))
    return content if isinstance(content, str) else ""


def notice_of(outcome: Outcome[Any]) -> str | None:
    """What the model gets in place of the tool's own result, whenever there is more to say than that result."""
    simply_ran = outcome.status == "done" and not outcome.replayed and not outcome.edits
    return None if simply_ran else json.dumps({"deedbook": outcome.to_json()}, ensure_ascii=False)


class Turn:
    """One message of the customer's, and all that follows from it.

    Its ids come from the conversation alone, so a run that is resumed in another process lands in the same trace, meets
    the same actions, and records nothing twice. `mark` tells it from other turns with the same words.
    """

    def __init__(self, client: Deedbook, fields: Object, customer_said: Sequence[str], mark: str | None = None) -> None:
        self._client = client
        self._has_followed = False
        known = in_context(fields)
        trace_id = fields.get("trace_id") or named_trace()
        request = customer_said[-1] if customer_said else ""
        if not trace_id:
            if "conversation_id" not in known:
                raise TypeError("Give a conversation_id or a thread_id, so that a paused run can be resumed.")
            place = mark or len(customer_said)
            trace_id = derived_id("tr", known.get("tenant_id"), known["conversation_id"], place, request)
        self.context = {**known, "trace_id": trace_id}
        self.say("customer", request)

    def say(self, role: str, text: str) -> None:
        if text:
            event_id = derived_id("ev", self.context["trace_id"], role, text)
            self._client.record("message.recorded", **self.context, event_id=event_id, role=role, text=text)

    def follow(self, name: str) -> None:
        """Goes on as the agent of this name, which is a handoff if it was another. Version and model stay."""
        was = self.context.get("agent", {})
        agent = {**was, "id": name}
        if self._has_followed and was["id"] != name:
            event_id = derived_id("ev", self.context["trace_id"], was["id"], name)
            self._client.record("handoff.recorded", **self.context, event_id=event_id, to_agent=agent)
        self._has_followed = True
        self.context["agent"] = agent

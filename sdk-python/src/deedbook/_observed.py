from ._context import context, context_in, in_context
from ._ids import derived_id, random_id
from ._link import Link
from ._payload import Object, recordable
from ._tool import Arguments, Attempt, Ending, Tool, mark_span
from ._verdict import Verdict


async def observe_call(link: Link, tool: Tool, arguments: Arguments, fields: Object) -> tuple[str, Ending]:
    """Runs a tool once, untouched, and records it. Nothing here waits for Deedbook or can fail because of it."""
    action_id = fields.get("action_id") or random_id("act")
    attempt_id = random_id("att")
    told = in_context(fields)
    input = recordable(arguments.input)
    common = {**tool.name, "action_id": action_id, "input": input}
    of_attempt = {**context_in(told), **common, "attempt_id": attempt_id}
    mark_span("action_id", action_id)
    mark_span("attempt_id", attempt_id)
    record = link.outbox.record
    record({**told, **common, "event_type": "action.proposed", "event_id": derived_id("ev", action_id, "proposed")})
    record({**of_attempt, **tool.attempt_fields(), "event_type": "tool.attempt.started"})

    def finish(ending: Ending) -> None:
        # The key is recorded only if the tool took it, or a blind retry would pass for a safe one.
        taken = key if attempt.key_was_taken else None
        record({**of_attempt, **ending.report(), "idempotency_key": taken, "event_type": "tool.attempt.finished"})

    key = derived_id("dk", action_id, input)
    metadata = {"trace_id": told["trace_id"], "action_id": action_id}
    attempt = Attempt(key, metadata, None, lambda reference: finish(Ending(Verdict("pending", reference))))
    with context(**context_in(told)):
        ending = await tool.run(arguments, attempt)
    finish(ending)
    return action_id, ending

"""One process of an OpenAI agent with a scripted model. tests/db/sdk/python.test.ts runs it, and runs it again."""

import asyncio
import json
import sys
from pathlib import Path

from agents import (
    Agent,
    Model,
    ModelResponse,
    RunContextWrapper,
    Runner,
    RunState,
    SQLiteSession,
    Usage,
    set_tracing_disabled,
)
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

import deedbook
from deedbook.openai_agents import guarded_run, guarded_tool

set_tracing_disabled(True)
order = json.loads(sys.argv[1])
guard = guarded_tool("payments", operation="create_refund", tool_options={"name_override": "refund"})


@guard
def refund(payment_id: str, amount: int, currency: str = "USD") -> str:
    """Refunds a payment."""
    return pay(payment_id, amount)


@guard
async def refund_async(context: RunContextWrapper, payment_id: str, amount: int, currency: str = "USD") -> str:
    """Refunds a payment."""
    assert context.usage and deedbook.current_attempt().idempotency_key
    return pay(payment_id, amount)


def pay(payment_id, amount):
    with open("paid", "a") as paid:
        print(amount, file=paid)
    return f"refunded {amount} of {payment_id}"


def call(name, call_id, args):
    return ResponseFunctionToolCall(type="function_call", call_id=call_id, name=name, arguments=json.dumps(args))


def results_in(items):
    return [item for item in items if item.get("type") == "function_call_output" and item["call_id"] != "handoff"]


class Scripted(Model):
    """Hands over to billing, which makes each round of calls in turn, and then answers."""

    stream_response = None

    async def get_response(self, *args, input, handoffs, **options):
        done = len({item["call_id"].split("_")[1] for item in results_in(input)})
        if handoffs:
            output = [call("transfer_to_billing", "handoff", {})]
        elif done < len(order["rounds"]):
            output = [call("refund", f"call_{done}_{at}", args) for at, args in enumerate(order["rounds"][done])]
        else:
            content = [{"type": "output_text", "text": "That is all.", "annotations": []}]
            output = [
                ResponseOutputMessage(id="msg", type="message", role="assistant", status="completed", content=content)
            ]
        return ModelResponse(output=output, usage=Usage(), response_id=None)


async def main():
    billing = Agent(name="billing", model=Scripted(), tools=[refund_async if order.get("async") else refund])
    agent = Agent(name="triage", model=Scripted(), handoffs=[billing])
    # The async tool's conversation has an earlier turn, which is kept in a session.
    session = SQLiteSession("conv_1", "session.db") if order.get("async") else None
    saved, input = Path("state.json"), "Refund me, please."
    if order["do"] != "start":
        input = await RunState.from_string(agent, saved.read_text())
    elif session:
        await session.add_items([{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hello."}])
    if order["do"] == "forge":
        for item in input.get_interruptions():
            input.approve(item)
    async with guarded_run(input, session=session, conversation_id="conv_1") as hooks:
        result = await Runner.run(agent, input, session=session, hooks=hooks)
    saved.write_text(result.to_state().to_string())
    told = [item["output"] for item in sorted(results_in(result.to_input_list()), key=lambda item: item["call_id"])]
    print(json.dumps({"paused": bool(result.interruptions), "told": told}))


asyncio.run(main())

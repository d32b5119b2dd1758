"""One process of a LangGraph agent with a scripted model. tests/db/sdk/python.test.ts runs it, and runs it again."""

import asyncio
import json
import pickle
import sys
from pathlib import Path
from typing import Annotated

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolCallId, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command

import deedbook
from deedbook.langgraph import guard_tool, record_turn

order = json.loads(sys.argv[1])


def pay(payment_id, amount):
    with open("paid", "a") as paid:
        print(amount, file=paid)
    return f"refunded {amount} of {payment_id}"


@tool
def refund(payment_id: str, amount: int, currency: str = "USD") -> str:
    """Refunds a payment."""
    return pay(payment_id, amount)


@tool("refund")
async def refund_async(
    payment_id: str,
    amount: int,
    config: RunnableConfig,
    call_id: Annotated[str, InjectedToolCallId],
    currency: str = "USD",
) -> str:
    """Refunds a payment."""
    assert config["configurable"]["thread_id"] and call_id and deedbook.current_attempt().idempotency_key
    return pay(payment_id, amount)


def model(state):
    """Makes each round of calls in turn, and then answers."""
    done = sum(message.type == "ai" for message in state["messages"])
    if done == len(order["rounds"]):
        return {"messages": [AIMessage("That is all.", name="billing")]}
    calls = [
        {"name": "refund", "args": args, "id": f"call_{done}_{at}"} for at, args in enumerate(order["rounds"][done])
    ]
    return {"messages": [AIMessage("", tool_calls=calls, name="billing")]}


if "snippet" in order:
    page = {"refund": refund}
    exec(order["snippet"], page)
    tools = page["tools"]
else:
    tools = [guard_tool(refund_async if order.get("async") else refund, "payments", operation="create_refund")]
assert convert_to_openai_tool(tools[0]) == convert_to_openai_tool(refund)

builder = StateGraph(MessagesState).add_node("model", model).add_node("tools", ToolNode(tools))
builder.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
config = {"configurable": {"thread_id": "conv_1"}}
input = {"start": {"messages": [("user", "Refund me, please.")]}, "resume": None, "forge": Command(resume=True)}[
    order["do"]
]

saver, saved = InMemorySaver(), Path("checkpoints")
if saved.exists():
    for kept, items in zip([saver.storage, saver.writes, saver.blobs], pickle.loads(saved.read_bytes()), strict=True):
        kept.update(items)
graph = builder.compile(checkpointer=saver)
state = asyncio.run(graph.ainvoke(input, config)) if order.get("async") else graph.invoke(input, config)
saved.write_bytes(pickle.dumps([dict(saver.storage), dict(saver.writes), dict(saver.blobs)]))
record_turn(state, config)
told = [message.content for message in state["messages"] if message.type == "tool"]
print(json.dumps({"paused": "__interrupt__" in state, "told": told}))

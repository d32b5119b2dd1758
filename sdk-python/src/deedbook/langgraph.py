"""Guards LangGraph's tools. A call that needs a person interrupts its graph."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import StructuredTool
from langchain_core.tools import tool as as_tool
from langgraph.config import get_config
from langgraph.prebuilt import InjectedState
from langgraph.types import interrupt
from pydantic import BaseModel, create_model
from typing_extensions import Unpack

from ._client import Deedbook, default_client, tool_maker, wrap
from ._context import context, current_context
from ._gated import GatedCall
from ._options import GuardOptions
from ._outcome import Outcome
from ._runtime import Runtime
from ._tool import Arguments
from ._turn import Turn, notice_of, text_of

__all__ = ["guard_tool", "record_turn"]

# The argument through which a ToolNode hands the graph's state to the guard. Neither the model nor the tool sees it.
STATE = "deedbook_state"
POLL_S = 0.01

# Each guarded call that has not ended, with the graph's task that made it.
_under_way: dict[GatedCall, str | None] = {}


async def _run_beside_others(call: GatedCall, task: str | None, runtime: Runtime) -> Outcome[Any]:
    """An interrupt abandons the task's other calls, maybe in mid-attempt, so a call lets them end before it pauses."""
    _under_way[call] = task
    try:
        outcome = await call.run()
    finally:
        del _under_way[call]
    while outcome.waiting_for == "approval" and task in _under_way.copy().values():
        await runtime.sleep(POLL_S)
    return outcome


def _messages_of(state: Any) -> list[Any]:
    if isinstance(state, list):
        return state
    return list((state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", None)) or [])


def _follow_turn(state: Any, config: RunnableConfig, client: Deedbook) -> Turn:
    settings, messages = config.get("configurable", {}), _messages_of(state)
    thread_id = settings.get("thread_id")
    conversation_id = current_context().get("conversation_id", None if thread_id is None else str(thread_id))
    places = [at for at, message in enumerate(messages) if getattr(message, "type", None) == "human"]
    # A message's id outlasts any trimming of the history. Without one, the task is all that a resumed run shares.
    mark = messages[places[-1]].id if places else settings.get("checkpoint_ns")
    fields = {"conversation_id": conversation_id, **settings.get("deedbook", {})}
    turn = Turn(client, fields, [text_of(messages[at].content) for at in places], mark)
    for message in messages[places[-1] + 1 if places else 0 :]:
        if getattr(message, "type", None) == "ai":
            # Graphs of several agents put the speaker's name on each message.
            if message.name:
                turn.follow(message.name)
            turn.say("agent", text_of(message.content))
    return turn


def record_turn(state: Any, config: RunnableConfig, client: Deedbook = default_client) -> None:
    """Records the latest turn's messages and handoffs. Guarded tools record only those before them."""
    _follow_turn(state, config, client)


def guard_tool(
    tool: Any, name: str | None = None, *, client: Deedbook = default_client, **options: Unpack[GuardOptions]
) -> StructuredTool:
    """A guarded copy of a `@tool`, or of a function. Resume its graph with any value: the gate decides."""
    original = tool if isinstance(tool, StructuredTool) or not inspect.isroutine(tool) else as_tool(tool)
    if not isinstance(original, StructuredTool):
        raise TypeError(f"guard_tool takes a function or a tool made with @tool, not a {type(tool).__name__}.")
    schema = original.args_schema
    declared: set[str] = set()
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        declared = set(schema.model_fields)
        state_field: dict[str, Any] = {STATE: (Annotated[Any, InjectedState], None)}
        schema = create_model(schema.__name__, __base__=schema, __doc__=schema.__doc__, **state_field)

    def guarded(function: Callable[..., Any] | None) -> Any:
        if function is None:
            return None
        # What the framework injects, such as the state or the config, is no part of the call that is approved.
        injected = (declared | inspect.signature(function).parameters.keys()) - original.args.keys()
        made = tool_maker(name or original.name, options)(function)
        made.ignore = {*made.ignore, *injected}

        async def call(state: Any, arguments: Arguments) -> Any:
            config = get_config()
            with context(**_follow_turn(state, config, client).context):
                if client._observes(made):
                    return await client._observed(made, arguments)
                task = config["configurable"].get("checkpoint_ns")
                gated = client._gated(made, arguments, {"call_id": task})
                outcome = await _run_beside_others(gated, task, made.runtime)
            # Each earlier resume makes one `interrupt` return instead of pausing.
            while outcome.waiting_for == "approval":
                interrupt({"action_id": outcome.action_id, "consequence": gated.action["consequence"]})
            notice = notice_of(outcome)
            if notice is None:
                return outcome.output
            return (notice, None) if original.response_format == "content_and_artifact" else notice

        return wrap(made, lambda args, kwargs: call(kwargs.pop(STATE, None), made.bind(args, kwargs)))

    changes = {"func": guarded(original.func), "coroutine": guarded(original.coroutine), "args_schema": schema}
    return StructuredTool(**{**{field: getattr(original, field) for field in original.model_fields_set}, **changes})

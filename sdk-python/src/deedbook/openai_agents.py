"""Guards the tools of the OpenAI Agents SDK. A call that needs a person interrupts its run."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from agents import FunctionTool, RunContextWrapper, RunHooks, RunState, Session, function_tool
from agents.function_schema import function_schema
from pydantic import ValidationError
from typing_extensions import Unpack

from ._client import Deedbook, default_client, tool_maker, wrap
from ._context import FIELDS, context, refuse_unknown
from ._options import Context, GuardOptions
from ._payload import Object
from ._runtime import ASYNC, run_now
from ._tool import Arguments, Tool
from ._turn import Turn, notice_of, text_of

__all__ = ["guarded_run", "guarded_tool"]


@dataclass
class _Run(RunHooks[Any]):
    turn: Turn
    client: Deedbook

    async def on_agent_start(self, context: Any, agent: Any) -> None:
        self.turn.follow(agent.name)

    async def on_agent_end(self, context: Any, agent: Any, output: Any) -> None:
        self.turn.say("agent", output if isinstance(output, str) else str(output))


_run: ContextVar[_Run | None] = ContextVar("deedbook.openai_agents", default=None)
_call_id: ContextVar[str | None] = ContextVar("deedbook.openai_agents.call", default=None)


def _current_run(tool: Tool) -> _Run:
    run = _run.get()
    if run is None:
        raise RuntimeError(f"Run the agent that holds {tool.tool} inside `async with guarded_run(…)`.")
    return run


class _AsksTheGate:
    """A guarded tool's `needs_approval`."""

    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        self._schema = function_schema(tool.function, strict_json_schema=False)
        if self._schema.takes_context:
            tool.ignore = {*tool.ignore, next(iter(tool.signature.parameters))}

    async def __call__(self, _: RunContextWrapper[Any] | None, sent: Object, call_id: str | None) -> bool:
        tool, run = self.tool, _current_run(self.tool)
        if run.client._observes(tool):
            return False
        try:
            args, kwargs = self._schema.to_call_args(self._schema.params_pydantic_model.model_validate(sent))
        except ValidationError:
            return False  # It is never proposed, and the framework tells the model what is wrong.
        arguments = tool.bind((None, *args) if self._schema.takes_context else tuple(args), kwargs)
        asking = run.client._gated(tool, arguments, {**run.turn.context, "call_id": call_id}).awaits_person()
        return await (asking if tool.runtime is ASYNC else ASYNC.wait_for(run_now, asking))


def guarded_tool(
    name: str | None = None, *, tool_options: Object | None = None, **options: Unpack[GuardOptions]
) -> Callable[[Callable[..., Any]], FunctionTool]:
    """In place of `@function_tool`, whose own options go in `tool_options`."""
    make_tool = tool_maker(name or (tool_options or {}).get("name_override"), options)

    def decorate(function: Callable[..., Any]) -> FunctionTool:
        tool = make_tool(function)

        async def call(arguments: Arguments) -> Any:
            run = _current_run(tool)
            with context(**run.turn.context):
                if run.client._observes(tool):
                    return await run.client._observed(tool, arguments)
                outcome = await run.client._gated(tool, arguments, {"call_id": _call_id.get(), "wait_ms": 0}).run()
            return notice_of(outcome) or outcome.output

        gate = _AsksTheGate(tool)
        wrapped = wrap(tool, lambda args, kwargs: call(tool.bind(args, kwargs)))
        made: FunctionTool = function_tool(wrapped, needs_approval=gate, **(tool_options or {}))
        invoke = made.on_invoke_tool

        async def invoke_with_id(tool_context: Any, text: str) -> Any:
            token = _call_id.set(tool_context.tool_call_id)
            try:
                return await invoke(tool_context, text)
            finally:
                _call_id.reset(token)

        made.on_invoke_tool = invoke_with_id
        return made

    return decorate


def _items_of(input: Any) -> list[Any]:
    return [{"role": "user", "content": input}] if isinstance(input, str) else list(input)


async def _let_decided_go_on(state: RunState[Any]) -> None:
    """The framework's approval only lets a call reach its guard, which does as Deedbook's record says."""
    for item in state.get_interruptions():
        tool = next((one for one in item.agent.tools if one.name == item.name), None)
        gate = getattr(tool, "needs_approval", None)
        if isinstance(gate, _AsksTheGate) and not await gate(None, json.loads(item.arguments or "{}"), item.call_id):
            state.approve(item)


@asynccontextmanager
async def guarded_run(
    input: Any, *, session: Session | None = None, client: Deedbook = default_client, **fields: Unpack[Context]
) -> AsyncIterator[RunHooks[Any]]:
    """Goes around `Runner.run`, with the same input and session. It yields the hooks that record what agents do."""
    refuse_unknown(fields, FIELDS)
    saved = input.to_json(context_serializer=lambda _: {}) if isinstance(input, RunState) else None
    if saved:
        history = _items_of(saved["original_input"])
    else:
        history = [*(await session.get_items() if session else []), *_items_of(input)]
    turn = Turn(client, dict(fields), [text_of(item["content"]) for item in history if item.get("role") == "user"])
    run = _Run(turn, client)
    token = _run.set(run)
    try:
        if saved:
            turn.follow(saved["current_agent"]["name"])
            await _let_decided_go_on(input)
        yield run
    finally:
        _run.reset(token)

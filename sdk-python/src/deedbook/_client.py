import functools
import os
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, Protocol, TypeVar, cast, overload

from ._context import context, current_context, in_context, refuse_unknown
from ._errors import DeedbookDown
from ._gated import GatedCall, by_own_word
from ._link import Link, Settings
from ._observed import observe_call
from ._options import CallOptions, GuardOptions, Mode
from ._outcome import Outcome, blocked
from ._payload import Object
from ._runtime import ASYNC, Work, run_now
from ._tool import Arguments, Tool
from ._transport import action_path

if TYPE_CHECKING:
    from typing_extensions import Unpack

P = ParamSpec("P")
T = TypeVar("T")
Returned = TypeVar("Returned", covariant=True)
Function = TypeVar("Function", bound=Callable[..., Any])


class Guarded(Protocol[P, Returned]):
    """A guarded function. It takes the same arguments, and returns an `Outcome`."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Returned: ...

    def resume(self, action_id: str, /, *args: P.args, **kwargs: P.kwargs) -> Returned:
        """Goes on with an action that an earlier call, maybe in another process, left pending or unknown."""

    def using(self, **options: "Unpack[CallOptions]") -> "Guarded[P, Returned]":
        """The same function with more to say of its calls, such as their `action_id`."""


class Guard(Protocol):
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, function: Callable[P, Coroutine[Any, Any, T]], /
    ) -> Guarded[P, Coroutine[Any, Any, Outcome[T]]]: ...

    @overload
    def __call__(self, function: Callable[P, T], /) -> Guarded[P, Outcome[T]]: ...


def wrap(tool: Tool, work: Callable[[tuple[Any, ...], Object], Work[Any]]) -> Any:
    """A function with the tool's signature, which is async if the tool is."""

    async def in_loop(*args: Any, **kwargs: Any) -> Any:
        return await work(args, kwargs)

    def at_once(*args: Any, **kwargs: Any) -> Any:
        return run_now(in_loop(*args, **kwargs))

    return functools.wraps(tool.function)(in_loop if tool.runtime is ASYNC else at_once)


def tool_maker(name: str | None, options: GuardOptions) -> Callable[[Callable[..., Any]], Tool]:
    """Refuses a slip on the decorator's own line, and not at the first call."""
    if name is not None and not isinstance(name, str):
        raise TypeError("Give the decorator the tool's name, or at least brackets.")
    refuse_unknown(options, GuardOptions.__annotations__)
    return lambda function: Tool(function, name or function.__name__, **options)


class Deedbook:
    """A client for one workspace. It reads its settings, and connects, at first use."""

    def __init__(
        self,
        *,
        url: str | None = None,
        key: str | None = None,
        mode: Mode | None = None,
        spool_dir: str | Path | None = None,
        spool_mb: float | None = None,
        timeout_ms: float = 5000,
        on_warning: Callable[[str], None] | None = None,
    ) -> None:
        self._settings = Settings(url, key, spool_dir, spool_mb, timeout_ms, on_warning)
        self._mode = mode
        self._opened: Link | None = None
        self._opening = threading.Lock()
        self._tools: dict[tuple[str, str | None], Tool] = {}

    @property
    def _link(self) -> Link:
        # A forked child must not share its parent's sockets, and has none of its threads.
        if not self._opened or self._opened.pid != os.getpid():
            with self._opening:
                if not self._opened or self._opened.pid != os.getpid():
                    self._opened = Link(self._settings)
        return self._opened

    def guard(self, tool: str | None = None, **options: "Unpack[GuardOptions]") -> Guard:
        """Makes a function run only when the gate allows it, exactly as allowed, and take effect at most once."""
        make_tool = tool_maker(tool, options)

        def decorate(function: Callable[..., Any]) -> Any:
            made = make_tool(function)
            self._tools[made.tool, made.operation] = made
            return self._guarded(made, {})

        return cast(Guard, decorate)

    def observe(self, tool: str | None = None, **options: "Unpack[GuardOptions]") -> Callable[[Function], Function]:
        """Records a function and changes nothing else: it returns what it returns, and raises what it raises."""
        make_tool = tool_maker(tool, options)

        def decorate(function: Function) -> Function:
            made = make_tool(function)
            return cast(Function, wrap(made, lambda args, kwargs: self._observed(made, made.bind(args, kwargs))))

        return decorate

    def resume(self, action_id: str, input: Object) -> Outcome[Any]:
        """Goes on with an action of any plain function that this client guards, such as when its approval arrives."""
        tool = self._tool_of(action_id)
        if tool and tool.runtime is ASYNC:
            raise TypeError(f"{tool.tool} is async, so await aresume() in place of resume().")
        return run_now(self._gated(tool, tool.bind((), input), {}).run(action_id)) if tool else blocked(action_id)

    async def aresume(self, action_id: str, input: Object) -> Outcome[Any]:
        """As `resume`, for any function."""
        tool = await ASYNC.wait_for(self._tool_of, action_id)
        if not tool:
            return blocked(action_id)
        work = self._gated(tool, tool.bind((), input), {}).run(action_id)
        return await (work if tool.runtime is ASYNC else ASYNC.wait_for(run_now, work))

    def action(self, action_id: str, *, wait_ms: float = 0) -> Object:
        """The action as it stands, after waiting up to `wait_ms` (a minute at most) if it awaits approval."""
        return self._link.transport.request(action_path(action_id, f"?wait={wait_ms / 1000:.3f}"), None, wait_ms / 1000)

    def reopen(self, action_id: str) -> Object:
        """Asks for a fresh decision on an action that expired or was stopped."""
        return self._link.transport.request(action_path(action_id, "/reopen"), {})

    def receipt(self, action_id: str) -> Object:
        """The words that may be said to the customer. Refused with `no_confirmed_effect` unless an effect stands."""
        self._link.outbox.catch_up({**current_context(), "action_id": action_id})
        return self._link.transport.request(action_path(action_id, "/receipt"), {})

    def record(self, event_type: str, **fields: Any) -> None:
        """Records any event in the current context. It is sent in the background."""
        self._link.outbox.record({**current_context(), **fields, "event_type": event_type})

    def message(self, role: Literal["customer", "agent", "operator"], text: str) -> None:
        self.record("message.recorded", **in_context({}), role=role, text=text)

    @contextmanager
    def handoff(self, to: Object, *, scopes: list[str] | None = None) -> Iterator[None]:
        """Goes on as another agent, in the same run and trace and with the same authority, or less."""
        with context(scopes=scopes):
            self.record("handoff.recorded", to_agent=to)
            with context(agent=to):
                yield

    def flush(self) -> None:
        """Returns once all that was recorded is in Deedbook or in the spool."""
        self._link.outbox.flush()

    def _observes(self, tool: Tool) -> bool:
        mode = tool.mode or self._mode or os.environ.get("DEEDBOOK_MODE") or "gate"
        if mode not in ("gate", "observe"):
            raise ValueError(f'The mode must be gate or observe, not "{mode}".')
        return mode == "observe"

    def _gated(self, tool: Tool, arguments: Arguments, options: Object) -> GatedCall:
        return GatedCall(self._link, tool, arguments, options)

    async def _observed(self, tool: Tool, arguments: Arguments) -> Any:
        _, ending = await observe_call(self._link, tool, arguments, {})
        if ending.error is not None:
            raise ending.error
        return ending.output

    def _guarded(self, tool: Tool, options: Object) -> Any:
        async def call(args: tuple[Any, ...], kwargs: Object) -> Outcome[Any]:
            arguments = tool.bind(args, kwargs)
            if not self._observes(tool):
                return await self._gated(tool, arguments, options).run()
            fields = {name: value for name, value in options.items() if name != "wait_ms"}
            action_id, ending = await observe_call(self._link, tool, arguments, fields)
            return by_own_word(self._link, {"action_id": action_id}, ending)

        def resume(action_id: str, /, *args: Any, **kwargs: Any) -> Any:
            work = self._gated(tool, tool.bind(args, kwargs), options).run(action_id)
            return work if tool.runtime is ASYNC else run_now(work)

        def using(**more: Any) -> Any:
            refuse_unknown(more, CallOptions.__annotations__)
            return self._guarded(tool, {**options, **more})

        guarded = wrap(tool, call)
        guarded.resume, guarded.using = resume, using
        return guarded

    def _tool_of(self, action_id: str) -> Tool | None:
        """None while Deedbook is down."""
        try:
            action = self.action(action_id)
        except DeedbookDown:
            return None
        tool = self._tools.get((action["tool"], action["operation"]))
        if not tool:
            raise TypeError(f"Guard the tool {action['tool']} in this process before resuming {action_id}.")
        return tool


#: The client that `DEEDBOOK_URL` and `DEEDBOOK_KEY` describe.
default_client = Deedbook()

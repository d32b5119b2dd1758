"""A function with its settings, and one run of it."""

import copy
import inspect
import math
import sys
from collections.abc import Callable, Collection
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ._errors import describe
from ._options import Mode
from ._payload import Object, given, recordable, to_json
from ._runtime import ASYNC, BLOCKING, Runtime, is_async
from ._verdict import ToolError, Verdict, verdict_of_output

UNKNOWN = Verdict("timeout_unknown")


class Attempt:
    """What a tool should pass on to its destination."""

    def __init__(
        self, key: str, metadata: dict[str, str], timeout_s: float | None, on_queued: Callable[[str | None], None]
    ) -> None:
        self._key = key
        self._on_queued = on_queued
        self.key_was_taken = False
        self.is_queued = False
        #: Store this with the effect, so that a status check and a statement can find it.
        self.metadata = metadata
        #: How long the attempt may take. Give it to the destination's client.
        self.timeout_s = timeout_s

    @property
    def idempotency_key(self) -> str:
        """The same for every attempt of one action, until it is reopened after a rejection."""
        self.key_was_taken = True
        return self._key

    def queued(self, reference: str | None = None) -> None:
        """Says that the destination has queued the call. It is `pending`, with no timeout, until it ends."""
        self.is_queued = True
        self._on_queued(reference)


@dataclass(frozen=True)
class Inquiry:
    """The earlier attempt that a status check asks about."""

    idempotency_key: str
    metadata: dict[str, str]
    timeout_s: float
    #: The destination's id for the effect, if it answered "pending".
    reference: str | None
    #: An earlier attempt was rejected, so a failure that the destination holds for this action may be that one's.
    reopened: bool


_running: ContextVar[Attempt | None] = ContextVar("deedbook.attempt", default=None)


def current_attempt() -> Attempt:
    attempt = _running.get()
    if attempt is None:
        raise RuntimeError("current_attempt() works only inside a guarded tool.")
    return attempt


def mark_span(name: str, id: str) -> None:
    """Marks the active OpenTelemetry span, if any, so that a call which also arrives by OTLP is not counted twice."""
    if trace := sys.modules.get("opentelemetry.trace"):
        trace.get_current_span().set_attribute(f"deedbook.{name}", id)


@dataclass(frozen=True)
class Ending:
    """How one run of a tool ended."""

    verdict: Verdict
    output: Any = None
    error: Exception | None = None

    def report(self) -> Object:
        verdict = self.verdict
        return given(
            result=verdict.result,
            external_reference=verdict.reference and str(verdict.reference),
            external_request_id=verdict.request_id and str(verdict.request_id),
            http_status=verdict.http_status,
            error=recordable(verdict.error),
            fix=recordable(verdict.fix),
            retry_after_ms=verdict.retry_after_ms and math.ceil(verdict.retry_after_ms),
            output=recordable(self.output),
        )


@dataclass(frozen=True)
class Arguments:
    """One call's arguments by name: those that are hashed and shown, and those that only pass through."""

    input: Object
    ignored: Object

    def copied(self) -> "Arguments":
        """A copy that nothing can change between the approval and the run."""
        to_json(self.input)  # Names the field at fault, as a failure to copy would not.
        return replace(self, input=copy.deepcopy(self.input))


def _ask(classify: Callable[[Any], Verdict | None] | None, subject: object) -> Verdict | None:
    """A classifier that fails has classified nothing."""
    try:
        verdict = classify(subject) if classify else None
        if verdict is not None and not isinstance(verdict, Verdict):
            raise TypeError("it returned something other than a Verdict")
    except Exception as error:
        return replace(UNKNOWN, error=f"The reply could not be classified: {describe(error)}")
    return verdict


@dataclass
class Tool:
    """A function with its `GuardOptions`, and their defaults."""

    function: Callable[..., Any]
    tool: str
    operation: str | None = None
    check: Callable[[Object, Inquiry], Any] | None = None
    classify: Callable[[Any], Verdict | None] | None = None
    classify_error: Callable[[Exception], Verdict | None] | None = None
    ignore: Collection[str] = ()
    timeout_ms: float = 30_000
    wait_ms: float = 0
    patience_ms: float = 10_000
    max_attempts: int = 3
    when_down: Literal["block", "run"] | None = None
    mode: Mode | None = None
    destination: str | None = None
    credential_id: str | Callable[[], str] | None = None
    runtime: Runtime = field(init=False)
    signature: inspect.Signature = field(init=False)

    def __post_init__(self) -> None:
        self.runtime = ASYNC if is_async(self.function) else BLOCKING
        self.signature = inspect.signature(self.function)
        self.ignore = {"self", "cls", *([self.ignore] if isinstance(self.ignore, str) else self.ignore)}
        if inspect.isgeneratorfunction(self.function) or inspect.isasyncgenfunction(self.function):
            raise TypeError(f"{self.tool} is a generator, whose work would be done after its attempt had ended.")
        if any(one.kind is one.VAR_POSITIONAL for one in self.signature.parameters.values()):
            raise TypeError(f"{self.tool} takes *args, which have no names for an approver or a rule to read.")
        if self.runtime is BLOCKING and is_async(self.check):
            raise TypeError(f"{self.tool} is not async, so its check cannot be.")
        if self.when_down not in (None, "block", "run"):
            raise ValueError(f'when_down must be block or run, not "{self.when_down}".')

    @property
    def name(self) -> Object:
        return given(tool=self.tool, operation=self.operation)

    def attempt_fields(self) -> Object:
        credential = self.credential_id() if callable(self.credential_id) else self.credential_id
        return given(destination=self.destination, credential_id=credential)

    def bind(self, args: tuple[Any, ...], kwargs: Object) -> Arguments:
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        named: Object = {}
        for name, value in bound.arguments.items():
            is_rest = self.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
            named.update(value if is_rest else {name: value})
        ignored = {name: named.pop(name) for name in self.ignore if name in named}
        return Arguments(named, ignored)

    async def run(self, arguments: Arguments, attempt: Attempt) -> Ending:
        """Runs the function once. An exception becomes the ending."""
        named = {**arguments.input, **arguments.ignored}
        unnamed = [named.pop(one.name) for one in self.signature.parameters.values() if one.kind is one.POSITIONAL_ONLY]
        try:
            bound = self.signature.bind(*unnamed, **named)
        except TypeError as error:
            return Ending(Verdict("rejected", error=f"The edited input does not fit the function: {error}"))
        token = _running.set(attempt)
        try:
            output = await self.runtime.call(self.function, *bound.args, **bound.kwargs)
        except Exception as error:
            verdict = error.verdict if isinstance(error, ToolError) else _ask(self.classify_error, error) or UNKNOWN
            return Ending(replace(verdict, error=verdict.error or describe(error)), error=error)
        finally:
            _running.reset(token)
        return Ending(_ask(self.classify, output) or _ask(verdict_of_output, output) or UNKNOWN, output)

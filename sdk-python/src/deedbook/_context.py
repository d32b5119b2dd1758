import base64
import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

from ._ids import random_id
from ._options import Context
from ._payload import Object, dumps, given

if TYPE_CHECKING:
    from typing_extensions import Unpack

FIELDS = tuple(Context.__annotations__)


class _Scope(NamedTuple):
    fields: Object
    # Nobody named the trace, so an adapter may put a steadier id in its place.
    trace_is_random: bool


_scope: ContextVar[_Scope | None] = ContextVar("deedbook.context", default=None)


def _nest(fields: Object) -> _Scope:
    outer = _scope.get()
    held = outer.fields if outer else {}
    new = given(**fields)
    merged = {**held, **new}
    if "scopes" in held and "scopes" in new:
        merged["scopes"] = [scope for scope in new["scopes"] if scope in held["scopes"]]
    if "trace_id" in new:
        return _Scope(merged, False)
    conversation = merged.get("conversation_id")
    if outer and held.get("conversation_id", conversation) == conversation:
        return _Scope(merged, outer.trace_is_random)
    return _Scope({**merged, "trace_id": random_id("tr")}, True)


def in_context(fields: Object) -> Object:
    """`fields` over the current context. Scopes only ever narrow, and there is always a trace."""
    return _nest(fields).fields


def context_in(fields: Object) -> Object:
    return {name: fields[name] for name in FIELDS if name in fields}


def current_context() -> Object:
    scope = _scope.get()
    return dict(scope.fields) if scope else {}


def named_trace() -> str | None:
    scope = _scope.get()
    return scope.fields["trace_id"] if scope and not scope.trace_is_random else None


def refuse_unknown(fields: Mapping[str, object], known: Collection[str]) -> None:
    for name in fields.keys() - known:
        raise TypeError(f"{name} is not one of {', '.join(known)}.")


@contextmanager
def context(**fields: "Unpack[Context]") -> Iterator[None]:
    """Sets these ids for all that runs inside, tasks included. With no `trace_id` around, it starts a trace."""
    refuse_unknown(fields, FIELDS)
    token = _scope.set(_nest(dict(fields)))
    try:
        yield
    finally:
        _scope.reset(token)


def carry() -> str:
    """The current context as one short URL-safe string, for a queue message or a header."""
    return base64.urlsafe_b64encode(dumps(current_context()).encode()).decode().rstrip("=")


@contextmanager
def with_carrier(carrier: str, **extra: "Unpack[Context]") -> Iterator[None]:
    """Enters the context that `carry` packed. `extra` adds what only this side knows, such as the `job_id`."""
    try:
        packed = json.loads(base64.urlsafe_b64decode(carrier + "=="))
    except ValueError:
        packed = None
    if not isinstance(packed, dict):
        raise TypeError("This is not a carrier. Pass the string that carry() returned.")
    with context(**context_in(packed)), context(**extra):
        yield

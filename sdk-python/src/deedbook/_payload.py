"""Python values as the JSON that is hashed and shown, and an approver's edits as Python values."""

import copy
import dataclasses
import json
import math
from collections.abc import Callable, Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

Object = dict[str, Any]

MOST_NESTING = 60
# Deedbook reads JSON numbers as doubles, in which two larger ids could be one.
LARGEST_EXACT = 2**53 - 1
# An event may hold an input and an output, and marks can be longer than the secrets they replace.
ROOM_BYTES = 1024 * 1024 // 3
BRIEF_FIELDS = 100
BRIEF_TEXT = 1000


class UnfitEdit(Exception):
    """An edit that the argument's type refuses, such as "tomorrow" for a date."""


def dumps(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def given(**fields: Any) -> Object:
    return {name: value for name, value in fields.items() if value is not None}


def _is_model(value: object) -> bool:
    return hasattr(type(value), "model_fields") and hasattr(value, "model_copy")


def _is_long(value: object) -> bool:
    return isinstance(value, int) and abs(value) > LARGEST_EXACT


def _fields_of(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    # Not model_dump, which leaves excluded fields out, though the tool would get them.
    return dict(value) if _is_model(value) else None


def _convert(value: Any, path: str, depth: int, otherwise: Callable[[Any, str], Any]) -> Any:
    if depth > MOST_NESTING:
        raise TypeError(f"The input nests more than {MOST_NESTING} levels, or is circular.")
    if isinstance(value, Enum):
        return _convert(value.value, path, depth, otherwise)
    if isinstance(value, Decimal | UUID) or _is_long(value):
        return str(value)
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return [_convert(item, f"{path}.{at}", depth + 1, otherwise) for at, item in enumerate(value)]
    fields = _fields_of(value)
    if fields is None:
        return otherwise(value, path)
    converted = {
        str(_convert(key, f"A key of {path}", depth + 1, otherwise)): _convert(
            child, f"{path}.{key}", depth + 1, otherwise
        )
        for key, child in fields.items()
    }
    # Of the keys 1 and "1", an approver would see only one.
    return converted if len(converted) == len(fields) else otherwise(value, path)


def _refuse(value: object, path: str) -> None:
    what = value if isinstance(value, float) else f"a {type(value).__name__}"
    raise TypeError(f"{path} is {what}, which an approver cannot be shown. Pass plain data, or name it in `ignore`.")


def to_json(input: Object) -> Any:
    """Refuses whatever JSON would hide."""
    return _convert(input, "input", 0, _refuse)


def _sketch(value: Any, path: str) -> Any:
    if isinstance(value, float):
        return None
    if callable(getattr(value, "to_dict", None)):
        return _convert(value.to_dict(), path, path.count(".") + 1, _sketch)
    # Not repr, whose text no field rule could reach.
    return f"<{type(value).__name__}>"


def recordable(value: Any) -> Any:
    """As much of a value as can be recorded: all of it or, if it is huge or circular, its short top-level fields."""
    try:
        whole = _convert(value, "", 0, _sketch)
        if len(json.dumps(whole, ensure_ascii=False).encode(errors="replace")) <= ROOM_BYTES:
            return whole
    except Exception:
        pass  # Its top level may still hold the reference.
    short = [
        (str(key), one)
        for key, one in (value.items() if isinstance(value, dict) else ())
        if isinstance(one, int) or (isinstance(one, str) and len(one) <= BRIEF_TEXT)
    ]
    return {**dict(short[:BRIEF_FIELDS]), "not_recorded": "The rest is too large, or circular."}


def _like(old: Any, new: Any) -> Any:
    """An edit arrives as JSON, and the tool expects the type that it was called with."""
    if isinstance(old, date | time) and isinstance(new, str):
        return type(old).fromisoformat(new.replace("Z", "+00:00"))
    if (isinstance(old, Decimal | UUID) or _is_long(old)) and isinstance(new, str):
        return type(old)(new)
    if isinstance(old, Enum):
        return type(old)(new)
    if isinstance(old, list | tuple) and isinstance(new, list) and old:
        items = [_like(old[min(at, len(old) - 1)], item) for at, item in enumerate(new)]
        return tuple(items) if isinstance(old, tuple) else items
    if isinstance(new, dict) and not isinstance(old, Mapping) and _fields_of(old) is not None:
        for name, child in new.items():
            old = _replaced(old, [name], child)
        return old
    return new


def _replaced(value: Any, steps: list[str], new: Any) -> Any:
    if not steps:
        return _like(value, new)
    step, *rest = steps
    if isinstance(value, list | tuple):
        items = list(value)
        items[int(step)] = _replaced(items[int(step)], rest, new)
        return tuple(items) if isinstance(value, tuple) else items
    fields = _fields_of(value) or {}
    key = next((key for key in fields if str(key) == step), step)
    child = _replaced(fields.get(key), rest, new)
    if isinstance(value, Mapping) or not fields:
        return {**fields, key: child}
    changed = copy.copy(value)
    object.__setattr__(changed, step, child)  # It may be frozen.
    return changed


def with_edits(input: Object, edits: Object | None) -> Object:
    """A copy of the input with an approver's edits, such as `{"input.amount": 2400}`."""
    for path, new in (edits or {}).items():
        try:
            input = _replaced(input, path.split(".")[1:], new)
        except (ValueError, ArithmeticError, LookupError) as error:
            raise UnfitEdit(f"The approver changed {path} to {dumps(new)}, which the tool cannot take") from error
    return input

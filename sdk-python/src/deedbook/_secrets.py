"""Removes secrets by the names, patterns and field rules that the server sends as data."""

import hashlib
import hmac
import json
import re
from functools import lru_cache
from typing import Any

from ._payload import Object, dumps

# The fields of a request that hold what people, models or tools wrote. The others are ids and codes.
FREE_FIELDS = frozenset(
    {
        "input",
        "output",
        "error",
        "text",
        "fix",
        "reason",
        "request",
        "interpretation",
        "input_summary",
        "destination",
        "credential_id",
        "evidence_ref",
        "context_refs",
        "metadata",
    }
)
REMOVING_RULES = {"credential": "credential", "drop": "dropped"}
LONGEST_NAME = 128
WORD_GAP = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# A mark in the input is digested too, or it could stand in for the secret under one approval.
MARK = re.compile(r"\[removed (credential|card|reasoning|dropped)(?: [\w-]{8,64})?\]")


class Secrets:
    def __init__(self, rules: Object, digest_key: str) -> None:
        self._key = digest_key.encode()
        self._names = [(rule["class"], re.compile(rule["pattern"], re.ASCII)) for rule in rules["names"]]
        self._parts = re.compile(rules["parts"], re.ASCII | re.IGNORECASE)
        self._text = [
            (rule["class"], re.compile(rule["pattern"], re.ASCII | (re.IGNORECASE if rule["ignore_case"] else 0)))
            for rule in rules["text"]
        ]
        self._class_of = lru_cache(10_000)(self._classify)

    def strip(self, body: Object, fields: dict[str, str]) -> Object:
        """A request's body as it may leave the process. `fields` are the tool's rules, by path."""
        removed = {path: REMOVING_RULES[rule] for path, rule in fields.items() if rule in REMOVING_RULES}
        return {
            name: self._field(value, name, "", removed) if name in FREE_FIELDS else value
            for name, value in body.items()
        }

    def strip_text(self, text: str) -> str:
        text = MARK.sub(lambda match: self._mark(match[1], match[0]), text)
        for data_class, pattern in self._text:
            text = self._without(text, data_class, pattern)
        return text

    def _without(self, text: str, data_class: str, pattern: re.Pattern[str]) -> str:
        def replace(match: re.Match[str]) -> str:
            kept = (match[1] or "") if pattern.groups else ""
            return kept + self._mark(data_class, match[0][len(kept) :])

        return pattern.sub(replace, text)

    def _classify(self, name: str) -> str | None:
        words = re.sub("[^a-z]+", "_", WORD_GAP.sub("_", name).lower()).strip("_")
        return next((data_class for data_class, pattern in self._names if pattern.search(words)), None)

    def _mark(self, data_class: str, secret: Any) -> str:
        """The digest makes a changed secret change the payload's hash."""
        text = secret if isinstance(secret, str) else dumps(secret)
        digest = hmac.new(self._key, text.encode(errors="surrogatepass"), hashlib.sha256).hexdigest()
        return f"[removed {data_class} {digest[:32]}]"

    def _field(self, value: Any, path: str, name: str, removed: dict[str, str]) -> Any:
        if value is None or value == "":
            return value
        # A dotted key takes several steps at once, and any of them may have a rule.
        ruled = next((kind for at, kind in removed.items() if f"{path}.".startswith(f"{at}.")), None)
        data_class = ruled or (None if isinstance(value, bool) else self._class_of(name[-LONGEST_NAME:]))
        return self._mark(data_class, value) if data_class else self._walk(value, path, name, removed)

    def _walk(self, value: Any, path: str, name: str, removed: dict[str, str]) -> Any:
        if isinstance(value, list):
            return [self._walk(item, path, name, removed) for item in value]
        if isinstance(value, dict):
            return {
                key: self._field(child, f"{path}.{key}", f"{name}.{key}" if self._parts.search(key) else key, removed)
                for key, child in value.items()
            }
        if not isinstance(value, str):
            return value
        if value.lstrip().startswith(("{", "[")):
            try:
                inner = json.loads(value)
                stripped = self._walk(inner, path, name, removed)
                return value if stripped == inner else json.dumps(stripped, ensure_ascii=False)
            except (ValueError, RecursionError):
                pass
        return self.strip_text(value)

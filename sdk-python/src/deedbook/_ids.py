import hashlib
import json
import secrets


def random_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def derived_id(prefix: str, *parts: object) -> str:
    """The same parts give the same id in every process."""
    return f"{prefix}_{hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]}"

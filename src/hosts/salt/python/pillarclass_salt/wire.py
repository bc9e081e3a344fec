"""The host's half of the wire format, which ../../wire.ts describes."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence, Set

_PAIRS = "\0"
_PAIRS_ON_THE_WIRE = b'{"\\u0000":'
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_SAFE_INTEGER = 2**53 - 1
_MAX_NESTING = 200


def encode(message: Mapping[str, object]) -> bytes:
    """One line. The Python data in `message` must have been through `pack`."""
    return json.dumps(message).encode("ascii") + b"\n"


def decode(line: bytes) -> dict[str, object]:
    # A hook slows every map down, and most replies need none.
    message = json.loads(
        line.decode("utf-8", "surrogatepass"), object_hook=_untag if _PAIRS_ON_THE_WIRE in line else None
    )
    if not isinstance(message, dict):
        raise ValueError("a message must be a map")
    if "result" in message and b"\\udc" in line:
        message["result"] = _with_bytes(message["result"])
    return message


def pack(value: object, depth: int = 0) -> object:
    """A form of `value` that loses nothing to JSON.parse. What is not data, such as a date, is its text."""
    if value is None or isinstance(value, (str, bool)):
        return value
    if isinstance(value, int):
        return value if abs(value) <= _SAFE_INTEGER else {"integer": hex(value)}
    if isinstance(value, float):
        return {"float": json.dumps(value)}
    if isinstance(value, (bytes, bytearray)):
        return value.decode("utf-8", "surrogateescape")
    if depth >= _MAX_NESTING:
        raise ValueError(f"the data is nested more than {_MAX_NESTING} deep, or holds itself")
    if isinstance(value, Mapping):
        return {"map": [[_pack_key(key), pack(item, depth + 1)] for key, item in value.items()]}
    if isinstance(value, (Sequence, Set)):
        return [pack(item, depth + 1) for item in value]
    return str(value)


def _with_bytes(value: object) -> object:
    """The engine holds bytes that are not UTF-8 as text, in the form that Python's `surrogateescape` gives them."""
    if isinstance(value, dict):
        return {_with_bytes(key): _with_bytes(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_bytes(item) for item in value]
    return value.encode("utf-8", "surrogateescape") if isinstance(value, str) and _ESCAPED_BYTE.search(value) else value


def _pack_key(key: object) -> object:
    return pack(key) if key is None or isinstance(key, (str, bytes, int, float)) else str(key)


def _untag(mapping: dict[str, list[tuple[object, object]]]) -> object:
    return dict(mapping[_PAIRS]) if _PAIRS in mapping else mapping

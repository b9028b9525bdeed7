"""Retries, and writes from a future that a rewind has abandoned."""

import hashlib
from collections.abc import Callable
from typing import Any

import msgspec

from ..operations.base import Call, Later
from ..operations.steps import BatchOutcome, BatchRequest, BatchResult
from ..state.draft import Draft
from ..state.log import Attempt
from ..state.world_state import Bookmark, WorldState
from ..values.convert import fields_as_input
from ..values.errors import ConflictError, StaleError, quoted

_NOT_THE_REQUEST = ("attempt_id", "based_on")


def _as_floats(data: Any) -> Any:
    """An engine that has stored a request may send 1.0 where it first sent 1."""
    if isinstance(data, dict):
        return {key: _as_floats(item) for key, item in data.items()}
    if isinstance(data, list):
        return list(map(_as_floats, data))
    return float(data) if type(data) is int and abs(data) < 2**53 else data


def fingerprint(call: Call) -> bytes:
    given = {k: v for k, v in fields_as_input(call.request).items() if k not in _NOT_THE_REQUEST}
    return hashlib.sha256(
        msgspec.json.encode([call.operation.name, _as_floats(given)], order="sorted")
    ).digest()[:16]


def earlier_attempt(world: WorldState, call: Call) -> tuple[str, Attempt] | None:
    """This same write, if it was made before. If not, it must not be stale."""
    for key in call.request.attempt_keys(world):
        if attempt := world.log.attempt(key):
            if attempt.fingerprint != fingerprint(call):
                what = "attempt_id" if key.startswith("attempt") else "idempotency_key"
                raise ConflictError(
                    f"the {what} {quoted(getattr(call.request, what))} was used for another "
                    "request. Give each write its own."
                )
            return key, attempt
    if (based_on := call.request.based_on) is not None:
        world.had(based_on)
        if Bookmark.read(based_on).rewinds != world.mark.rewinds:
            raise StaleError(
                f"the world has been rewound since {based_on} was handed out. "
                "Drop this write, or read the world again."
            )
    return None


def stored(result: object) -> bytes:
    return msgspec.json.encode(result)


def first_result(call: Call, attempt: Attempt) -> Any:
    result = msgspec.json.decode(attempt.result, type=call.operation.result)
    if not isinstance(call.request, BatchRequest):
        return result
    return BatchResult(
        [
            BatchOutcome(True, msgspec.convert(outcome.result, item.step.operation.result))
            if outcome.ok and item.step
            else outcome
            for item, outcome in zip(call.request.ops, result.items, strict=True)
        ]
    )


def repeated(draft: Draft, call: Call) -> Later[Any] | None:
    """The first result, if this write is a retry."""
    found = earlier_attempt(draft, call)
    if found is None:
        return None
    key, attempt = found
    return (
        draft.answers[key] if key in draft.entry.attempts else lambda: first_result(call, attempt)
    )


def remember(draft: Draft, call: Call, answer: Callable[[], object]) -> None:
    for key in call.request.attempt_keys(draft):
        draft.entry.attempts[key] = Attempt(fingerprint(call), b"")
        draft.answers[key] = answer

"""Vectors: the numbers by which a model says what a text means."""

import math
import struct
from collections.abc import Sequence
from typing import Annotated, Any

from . import limits
from .convert import converter
from .errors import Problem, ProblemsError
from .fields import Form
from .scalars import too_large, wrong

_NUMBERS: Any = Sequence[float]
VECTOR = Form("vector")
Vector = Annotated[
    Sequence[float], VECTOR, "What the text means, by an embedding model of your own, for `hybrid`."
]


def _read_vector(value: Any, _: object) -> tuple[float, ...]:
    """Any library's array will do."""
    given = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(given, list | tuple):
        raise wrong(given, "a list of numbers")
    if not given:
        raise ProblemsError(
            [Problem((), "is empty. Give its numbers, or leave it out.", of_key=True)]
        )
    if len(given) > limits.VECTOR_NUMBERS:
        raise too_large(f"has {len(given):,} numbers, past the limit of {limits.VECTOR_NUMBERS:,}.")
    if set(map(type, given)) == {float} and math.isfinite(sum(given)):
        return tuple(given)
    plain = [it.tolist() if hasattr(it, "tolist") else it for it in given]
    return tuple(converter.structure(plain, _NUMBERS))


converter.register_structure_hook_func(
    lambda kind: VECTOR in getattr(kind, "__metadata__", ()), _read_vector
)


def as_bytes(vector: Sequence[float]) -> bytes:
    """Its direction alone, as little-endian 32-bit floats."""
    largest = max(map(abs, vector)) or 1.0  # Or the length could overflow.
    scaled = [it / largest for it in vector]
    length = math.hypot(*scaled) or 1.0
    return struct.pack(f"<{len(scaled)}f", *[it / length for it in scaled])

"""Random draws, keyed by seed, tick, character and purpose, so that none has state to save."""

import random
import struct
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import TypeVar

T = TypeVar("T")
_EIGHT = struct.Struct("<8Q")
_STEP = 2.0**-53

Gamble = tuple[bytes, float, T]
"""The `label` of a draw, its chance, and what is at stake."""


def label(character: str, purpose: str) -> bytes:
    return f"{character} {purpose}".encode()


def _opening(seed: int, tick: int) -> bytes:
    return b"%d %d " % (seed, tick)


def key(seed: int, tick: int, character: str, purpose: str) -> bytes:
    return blake2b(_opening(seed, tick) + label(character, purpose)).digest()


def _eight(drawn: bytes) -> list[float]:
    return [(bits >> 11) * _STEP for bits in _EIGHT.unpack(drawn)]


def uniforms(seed: int, tick: int, character: str, purpose: str) -> list[float]:
    """Eight independent numbers from 0 to below 1."""
    return _eight(key(seed, tick, character, purpose))


def won(seed: int, tick: int, gambles: Iterable[Gamble[T]]) -> Iterator[tuple[T, list[float]]]:
    """Those whose `uniforms` begin below their chance, each with those numbers."""
    opened = blake2b(_opening(seed, tick))
    for name, chance, stake in gambles:
        (hashed := opened.copy()).update(name)
        drawn = hashed.digest()
        # The first number's highest byte settles nearly every loss.
        if drawn[7] <= chance * 256 and (luck := _eight(drawn))[0] < chance:
            yield stake, luck


def generator(seed: int, tick: int, character: str, purpose: str) -> random.Random:
    return random.Random(int.from_bytes(key(seed, tick, character, purpose)[:16]))


def uniform(seed: int, tick: int, character: str, purpose: str) -> float:
    return (int.from_bytes(key(seed, tick, character, purpose)[:8]) >> 11) / 2**53

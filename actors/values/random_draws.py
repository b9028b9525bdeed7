"""Random draws, keyed by seed, tick, character and purpose, so that none has state to save."""

import hashlib
import random
import struct

_EIGHT = struct.Struct("<8Q")


def key(seed: int, tick: int, character: str, purpose: str) -> bytes:
    return hashlib.blake2b(f"{seed} {tick} {character} {purpose}".encode()).digest()


def uniforms(
    seed: int, tick: int, character: str, purpose: str, chance: float = 1.0
) -> list[float]:
    """Eight independent numbers from 0 to below 1; or none, if the first is not below `chance`."""
    drawn = _EIGHT.unpack(key(seed, tick, character, purpose))
    return [(bits >> 11) / 2**53 for bits in drawn] if drawn[0] >> 11 < chance * 2**53 else []


def generator(seed: int, tick: int, character: str, purpose: str) -> random.Random:
    return random.Random(int.from_bytes(key(seed, tick, character, purpose)[:16]))


def uniform(seed: int, tick: int, character: str, purpose: str) -> float:
    return (int.from_bytes(key(seed, tick, character, purpose)[:8]) >> 11) / 2**53

"""Random draws, keyed by seed, tick, character and purpose, so that none has state to save."""

import hashlib
import random
import struct

_EIGHT = struct.Struct("<8Q")


def key(seed: int, tick: int, character: str, purpose: str) -> bytes:
    return hashlib.blake2b(f"{seed} {tick} {character} {purpose}".encode()).digest()


def uniforms(seed: int, tick: int, character: str, purpose: str) -> list[float]:
    """Eight independent numbers from 0 up to, but never, 1."""
    return [(bits >> 11) / 2**53 for bits in _EIGHT.unpack(key(seed, tick, character, purpose))]


def generator(seed: int, tick: int, character: str, purpose: str) -> random.Random:
    return random.Random(int.from_bytes(key(seed, tick, character, purpose)[:16]))

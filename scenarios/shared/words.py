"""Small pieces of wording, for terminals and pages alike."""

import re
from collections.abc import Sequence

DIMENSIONS = {"v": "valence", "a": "arousal", "d": "dominance"}
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    """Whatever would move the cursor, restyle the terminal or reorder a line is spelt out."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def counted(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))

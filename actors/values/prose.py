"""Users' words and data. The file stores each once, and history refers to it by its hash."""

import hashlib
from typing import Any

import msgspec

from . import limits
from .sizes import past_the_limit


class Prose:
    __slots__ = ("key", "text")

    def __init__(self, text: str, key: bytes | None = None) -> None:
        self.text = text
        self.key = key or hashlib.sha256(text.encode()).digest()[:16]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Prose) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


def prose(text: str | None) -> Prose | None:
    return None if text is None else Prose(text)


def text_of(words: Prose | None) -> str | None:
    return None if words is None else words.text


def packed(data: object) -> Prose | None:
    """Keep data as JSON text, so that no caller can change it behind the world's back.

    Keys are sorted, so that the order in which a client happens to send them is not history.
    """
    return json_prose(msgspec.json.encode(data, order="sorted")) if data else None


def json_prose(encoded: bytes) -> Prose:
    """Escapes can make JSON six times as long as the text that was let in."""
    if len(encoded) > limits.WRITE_BYTES:
        raise past_the_limit()
    return Prose(encoded.decode())


def unpacked(words: Prose | None) -> dict[str, Any]:
    return {} if words is None else msgspec.json.decode(words.text, type=dict[str, Any])


def on_one_line(text: str) -> str:
    return " ".join(text.split())


def quoted_once(text: str) -> str:
    """Text that has quotation marks of its own at either end is given no more."""
    text = on_one_line(text)
    return text if text.startswith(("“", '"')) or text.endswith(("”", '"')) else f"“{text}”"


def as_text(data: object) -> str:
    return msgspec.json.format(msgspec.json.encode(data), indent=0).decode()


LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
"""Escapes for those that JSON leaves as they are."""


def in_quotes(data: object) -> str:
    """Users' words for a prompt, as JSON on one line, where they cannot pass for a heading."""
    return as_text(data).translate(LINE_BREAKS)

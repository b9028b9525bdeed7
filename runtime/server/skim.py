"""Finding the ids in a message that cannot be decoded, so that no client waits for ever."""

import re
from contextlib import suppress

import msgspec
import trio

from .wire import ARRAY_REPLY_BYTES

RequestId = str | int | float
_TOKEN = re.compile(
    rb'"(?:[^"\\]++|\\.)*+(?:"|(?P<cut>\\?))|[\[\]{}:,]|(?P<word>[^\s"\[\]{}:,]++)', re.S
)
"""Text in quotes, which may be `cut` by the end of a piece; punctuation; or a bare `word`."""
_STEPS = {b"{": 1, b"[": 1, b"}": -1, b"]": -1}
_ID_BYTES = 4096
_PIECE_BYTES = 2**13
_REFUSAL_BYTES = 256
"""About what a refusal takes, beside its id. Ids past what one reply can hold are dropped."""


class Skim:
    """Follows only quotes and brackets, so a message may be of any length, depth or encoding."""

    def __init__(self) -> None:
        self.ids: list[RequestId] = []
        self.is_array = False
        self._room, self._depth = ARRAY_REPLY_BYTES, 0
        self._unfinished, self._last_two = b"", (b"", b"")

    async def read(self, part: bytes) -> None:
        """The next part of the message."""
        for start in range(0, len(part), _PIECE_BYTES):
            await trio.lowlevel.checkpoint()
            self._read_piece(self._unfinished + part[start : start + _PIECE_BYTES])

    def _read_piece(self, text: bytes) -> None:
        self._unfinished = b""
        for token in _TOKEN.finditer(text):
            if token["cut"] is None and not (token["word"] and token.end() == len(text)):
                self._take(token[0])
            elif len(token[0]) <= _ID_BYTES:
                self._unfinished = token[0]
            else:  # Too long to keep. With a NUL in place of its middle, it decodes as no id.
                self._unfinished = token[0][:1] + b"\0" + (token["cut"] or b"")

    def _take(self, token: bytes) -> None:
        if not self._depth and not self.ids:
            self.is_array = token == b"["
        if self._last_two == (b'"id"', b":") and self._depth == 1 + self.is_array:
            self._room -= len(token) + _REFUSAL_BYTES
            if self._room >= 0:
                with suppress(ValueError, msgspec.DecodeError):
                    self.ids.append(msgspec.json.decode(token, type=RequestId))
        self._depth += _STEPS.get(token, 0)
        self._last_two = self._last_two[1], token

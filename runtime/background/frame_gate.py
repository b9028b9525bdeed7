"""Keeps background threads from taking the GIL while the game draws a frame."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_FRAME_S = 1.0
"""A frame that lasts longer may be waiting for the world, so it holds nothing back any more."""
_LEAST_SHARE_S = 0.002
"""How long work may go on after each frame, even if the next has begun."""
_LONGEST_HOLD_S = 0.001
"""Python lets a thread keep the GIL for 5 ms, by which a frame would begin late."""
_HANDOVER_S = 0.0001


class FrameGate:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._frames: dict[int, float] = {}
        """When the frame under way began, by thread."""
        self._ended = 0
        self._is_removed = False
        self._share_ends = self._hold_ends = 0.0

    @contextmanager
    def frame(self) -> Iterator[None]:
        thread = threading.get_ident()
        if thread in self._frames:
            yield
            return
        try:
            self._begin(thread)
            yield
        finally:
            self._end(thread)

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """Set aside this thread's frame, while it waits for the world."""
        thread = threading.get_ident()
        if thread not in self._frames:
            yield
            return
        try:
            self._end(thread)
            yield
        finally:
            self._begin(thread)

    def remove(self) -> None:
        with self._changed:
            self._is_removed = True
            self._changed.notify_all()

    def _begin(self, thread: int) -> None:
        with self._changed:
            self._frames[thread] = time.perf_counter()

    def _end(self, thread: int) -> None:
        with self._changed:
            self._frames.pop(thread, None)
            self._ended += 1
            self._changed.notify_all()

    def pace(self) -> None:
        """Background work calls this between its pieces."""
        now = time.perf_counter()
        if now < self._share_ends:
            return
        if now >= self._hold_ends and not self._frames:
            # Long enough for a game that is due to take over, so look for its frame afterwards.
            time.sleep(_HANDOVER_S)
            self._hold_ends = time.perf_counter() + _LONGEST_HOLD_S
        if self._frames:
            self._sit_out_frame()
            self._share_ends = time.perf_counter() + _LEAST_SHARE_S

    def _sit_out_frame(self) -> None:
        with self._changed:
            if self._frames:
                ended, began = self._ended, max(self._frames.values())
                self._changed.wait_for(
                    lambda: self._ended != ended or self._is_removed,
                    began + LONGEST_FRAME_S - time.perf_counter(),
                )

"""The notices that a subscriber has yet to read."""

from collections import deque
from collections.abc import Iterable

from ..values.unsaveable import Unsaveable
from .notices import Notice

BACKLOG = 10_000
"""How many notices a subscriber may fall behind before the oldest are dropped."""


class Backlog(Unsaveable):
    """One subscriber's unread notices. It is not locked: its owner sees to that."""

    def __init__(self) -> None:
        self._notices: deque[Notice] = deque()
        self._dropped = 0

    def __bool__(self) -> bool:
        return bool(self._notices)

    def add(self, notices: Iterable[Notice]) -> None:
        """A write pushes out none of its own notices, since nobody has had time to read them."""
        waiting = self._notices
        for notice in notices:
            if len(waiting) >= BACKLOG and waiting[0].bookmark != notice.bookmark:
                waiting.popleft()
                self._dropped += 1
            waiting.append(notice)

    def drain(self) -> list[Notice]:
        return [self.pop() for _ in range(len(self._notices) + bool(self._dropped))]

    def pop(self) -> Notice:
        if self._dropped:
            first, dropped, self._dropped = self._notices[0], self._dropped, 0
            return Notice("lagged", first.tick, first.bookmark, dropped=dropped)
        return self._notices.popleft()

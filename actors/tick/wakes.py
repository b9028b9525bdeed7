"""The queue of the ticks on which characters forget something. It is worked out, not saved."""

import heapq


class Wakes:
    """Waking a character that has nothing to forget does no harm, so entries need only be early."""

    def __init__(self) -> None:
        self._earliest: dict[str, int] = {}
        self._queue: list[tuple[int, str]] = []
        self._woken: list[str] = []

    def add(self, character: str, tick: int | None) -> None:
        if tick is not None and tick < self._earliest.get(character, tick + 1):
            self._earliest[character] = tick
            heapq.heappush(self._queue, (tick, character))

    def take(self, tick: int) -> list[str]:
        """Those who are due. Each must be added again."""
        due, queue = [], self._queue
        while queue and queue[0][0] <= tick:
            when, character = heapq.heappop(queue)
            if self._earliest.get(character) == when:
                del self._earliest[character]
                due.append(character)
        self._woken += due
        return due

    def were_saved(self) -> None:
        self._woken = []

    def put_back(self) -> None:
        """Those woken for a tick that was not saved are still due."""
        while self._woken:
            self.add(self._woken.pop(), 0)

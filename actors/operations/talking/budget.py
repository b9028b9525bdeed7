"""Fitting the lines of a prompt into `max_chars`."""

import heapq
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

_CUT = "… [cut]"
_SHORTEST_CUT = 120


class Line(NamedTuple):
    """Within its section it is shown in order of `place`. `speech` is a role and the bare words."""

    text: str
    place: float = 0
    is_reserved: bool = False
    """Those that are come before any that is not, in whatever section."""
    speech: tuple[Literal["user", "assistant"], str] | None = None

    def cut_to(self, most: int) -> "Line":
        """The bare words lose as much, and more if quoting had made them longer."""
        if len(self.text) <= most:
            return self
        text, speech = self.text[: most - len(_CUT)] + _CUT, self.speech
        if speech:
            room = len(text) - len(_CUT) - self.text.index(": ") - 3
            speech = speech[0], speech[1][: max(0, room)] + _CUT
        return self._replace(text=text, speech=speech)


class Section(NamedTuple):
    heading: str
    share: float

    @property
    def opening(self) -> str:
        return f"\n\n## {self.heading}"


Lines = Mapping[Section, Sequence[Line]]
"""Each section's, the most wanted first."""


def _size(lines: Lines, cap: int) -> int:
    return sum(
        len(section.opening) + sum(min(len(it.text), cap) + 1 for it in some)
        for section, some in lines.items()
        if some
    )


def fitted(lines: Lines, room: int) -> Lines:
    """Long lines are cut before any is dropped, and then get what room is left over."""
    if _size(lines, room) <= room:
        return lines
    shortest = max(_SHORTEST_CUT, room // 10)
    kept = _by_shares(lines, room, shortest)
    caps = range(shortest, max(room, shortest) + 1)
    cap = caps[max(0, bisect_right(caps, room, key=lambda it: _size(kept, it)) - 1)]
    return {section: [it.cut_to(cap) for it in some] for section, some in kept.items()}


def _by_shares(lines: Lines, room: int, cap: int) -> Lines:
    """The section that has had least for its share goes next, until its next line does not fit."""
    kept: dict[Section, list[Line]] = {it: [] for it in lines}
    used = dict.fromkeys(lines, 0)

    def turn(section: Section) -> tuple[bool, float, Section]:
        line = lines[section][len(kept[section])]
        return (
            not line.is_reserved,
            (used[section] + min(len(line.text), cap) / 2) / section.share,
            section,
        )

    waiting = sorted(turn(it) for it in lines if lines[it])
    while waiting:
        section = heapq.heappop(waiting)[2]
        line = lines[section][len(kept[section])]
        size = min(len(line.text), cap) + 1 + (0 if kept[section] else len(section.opening))
        if size <= room:
            room -= size
            used[section] += size
            kept[section].append(line)
            if len(kept[section]) < len(lines[section]):
                heapq.heappush(waiting, turn(section))
    return kept
